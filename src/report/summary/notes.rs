//! The sentences under the standings, which say how far the table can be trusted.

use crate::record::RunKind;
use crate::report::document::{Document, Tone};
use crate::report::figures;
use crate::score::summary::{Comparison, Missing, RankedBy, Summary, Verdict};
use crate::text::count;

const MOST_LISTED: usize = 12;

pub fn document(summary: &Summary) -> Document {
    let mut document = Document::default();
    let about = if summary.distinct_games_exact { "" } else { "about " };
    let distinct = count(summary.distinct_games, "distinct game");
    document.text(format!("{} played, {about}{distinct}.", count(summary.games, "game")));
    if let Some(shortfall) = shortfall(summary) {
        document.toned(Tone::Warning, shortfall);
    }
    if summary.ranked_by == RankedBy::Share {
        document.text("Ranked by share of points, since the bots play unequal numbers of games.");
    }
    if let Some(sentence) = summary.comparison.as_ref().and_then(strength) {
        document.text(sentence);
    }
    if summary.kind != RunKind::Match && summary.first_move_elo.is_some() {
        let worth = figures::elo(summary.first_move_elo);
        document.text(format!("Elo is against the average bot. Moving first is worth {worth}."));
    }
    if let Some(repeats) = repeats(summary) {
        document.toned(Tone::Warning, repeats);
        document.hint("Vary the games with `--openings`, or try every one with `referee audit`.");
    }
    document
}

fn shortfall(summary: &Summary) -> Option<String> {
    if let Some(missing) = summary.missing.as_ref().filter(|missing| missing.games > 0) {
        return Some(missing_games(missing));
    }
    let sprt = summary.comparison.as_ref().and_then(|comparison| comparison.sprt.as_ref());
    let is_decided = sprt.is_some_and(|t| matches!(t.verdict, Verdict::Passed | Verdict::Failed));
    let scheduled = summary.scheduled_games.filter(|&due| summary.games < due && !is_decided)?;
    Some(format!("Unfinished: {} of {} played.", summary.games, count(scheduled, "game")))
}

fn missing_games(missing: &Missing) -> String {
    let ranges = &missing.ranges[..missing.ranges.len().min(MOST_LISTED)];
    let listed: u64 = ranges.iter().map(|[first, last]| last - first + 1).sum();
    let range = |&[first, last]: &[u64; 2]| {
        if first == last { first.to_string() } else { format!("{first}-{last}") }
    };
    let games = list(ranges.iter().map(range), listed < missing.games);
    let mut sentence = format!("{} missing: {games}.", count(missing.games, "game"));
    if !missing.shards.is_empty() {
        let shards = missing.shards.iter().take(MOST_LISTED).map(ToString::to_string);
        let shards = list(shards, missing.shards.len() > MOST_LISTED);
        sentence += &format!(" No record was given for shard {shards}.");
    }
    sentence
}

fn list(items: impl Iterator<Item = String>, has_more: bool) -> String {
    items.collect::<Vec<_>>().join(", ") + if has_more { " and more" } else { "" }
}

/// Nothing where the games are too few or too alike for any figure.
fn strength(comparison: &Comparison) -> Option<String> {
    let Comparison { subject, opponent, elo, elo_error, los_percent, samples, .. } = comparison;
    if samples.iter().sum::<u64>() < 2 || elo.or(*los_percent).is_none() {
        return None;
    }
    let mut difference = figures::or_dash(*elo, |elo| format!("{:+.1}", elo + 0.0));
    if let Some(error) = elo_error {
        difference += &format!(" ± {error:.1}");
    }
    let los = figures::percent(los_percent.map(|percent| percent / 100.0));
    Some(format!(
        "{subject} against {opponent}: Elo {difference}, likelihood of superiority {los}."
    ))
}

fn repeats(summary: &Summary) -> Option<String> {
    let repeating = summary.pairings.iter().filter(|pairing| pairing.repeats).count();
    let scope = match summary.pairings.len() {
        _ if repeating == 0 => return None,
        all if all == repeating => "Every replay".into(),
        all => format!("In {repeating} of {all} pairings every replay"),
    };
    Some(format!("{scope} came out the same, so the statistics count each such game once."))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::Shard;
    use crate::report::samples;

    #[test]
    fn missing_games_and_shards_are_named() {
        let shards = vec![Shard { index: 2, count: 3 }];
        let missing = Missing { games: 9, ranges: vec![[2, 2], [5, 7]], shards };
        let expected = "9 games missing: 2, 5-7 and more. No record was given for shard 2/3.";
        assert_eq!(missing_games(&missing), expected);
    }

    #[test]
    fn a_run_that_stops_early_is_unfinished() {
        let mut summary = samples::summary(&["ada", "bob"]);
        assert_eq!(shortfall(&summary), None);
        summary.scheduled_games = Some(10);
        assert_eq!(shortfall(&summary).unwrap(), "Unfinished: 2 of 10 games played.");
    }
}
