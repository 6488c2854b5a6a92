//! A run in progress, in a few words.

use super::figures;
use crate::score::interim::Interim;
use crate::score::summary::{Comparison, RankedBy, Results};
use crate::text::shorten;

const MAX_NAME: usize = 16;

/// `ada +10 =5 -3, Elo +143 ±150, LLR 1.23 (-2.94, 2.94)`, or who leads, or the round in play.
pub fn score(interim: &Interim) -> Option<String> {
    if let Some(knockout) = &interim.knockout {
        return knockout.current_round().map(|round| round.name.clone());
    }
    if interim.games == 0 {
        return None;
    }
    let Some(comparison) = &interim.comparison else { return leader(interim) };
    let subject = interim.standings.iter().find(|bot| bot.name == comparison.subject)?;
    let Results { wins, ties, losses, forfeits, .. } = subject.results;
    let score =
        format!("{} +{wins} ={ties} -{}", shorten(&subject.name, MAX_NAME), losses + forfeits);
    Some(match test(comparison) {
        Some(test) => format!("{score}, {test}"),
        None => score,
    })
}

/// `Elo +143 ±150, LLR 1.23 (-2.94, 2.94)`, for a match that is a sequential test.
fn test(comparison: &Comparison) -> Option<String> {
    let test = comparison.sprt.as_ref()?;
    let (llr, lower, upper) = (test.llr, test.lower_bound, test.upper_bound);
    Some(format!("{}, LLR {llr:.2} ({lower:.2}, {upper:.2})", elo(comparison)))
}

/// `Elo +143 ±150`.
pub fn elo(comparison: &Comparison) -> String {
    let elo = format!("Elo {}", figures::elo(comparison.elo));
    match comparison.elo_error {
        Some(error) => format!("{elo} {}", figures::margin(Some(error))),
        None => elo,
    }
}

fn leader(interim: &Interim) -> Option<String> {
    let first = interim.standings.first()?;
    let score = match interim.ranked_by {
        RankedBy::Share => figures::percent(first.results.share()),
        _ => first.results.points().to_string(),
    };
    Some(match interim.standings.iter().take_while(|bot| bot.rank == 1).count() {
        1 => format!("{} leads with {score}", shorten(&first.name, MAX_NAME)),
        level => format!("{level} bots lead with {score}"),
    })
}
