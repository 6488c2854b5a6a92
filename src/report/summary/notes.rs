//! The sentences under the standings, which say how far the table can be trusted.

use crate::record::{Conflicts, RunKind};
use crate::report::document::{Document, Tone};
use crate::report::figures;
use crate::score::summary::{
    Comparison, FixedSeats, LeftOut, Missing, ModelUse, RankedBy, Summary,
};
use crate::strategy::solver;
use crate::text::count;

const MAX_LISTED: usize = 12;

pub fn document(summary: &Summary) -> Document {
    let mut document = Document::default();
    let about = if summary.distinct_games_exact { "" } else { "about " };
    let distinct = count(summary.distinct_games, "distinct game");
    document.text(format!("{} played, {about}{distinct}.", count(summary.games, "game")));
    if let Some(shortfall) = shortfall(summary) {
        document.toned(Tone::Warning, shortfall);
    }
    for unplayed in summary.unplayed.iter().take(MAX_LISTED) {
        let games = count(unplayed.count, "game");
        document.toned(Tone::Warning, format!("{games} unplayed: {}", unplayed.cause));
    }
    if let Some(found) = &summary.conflicts {
        document.toned(Tone::Warning, conflicts(found));
    }
    if !summary.changed_bots.is_empty() {
        let bots = names(summary.changed_bots.iter());
        let sentence = format!("Changed during the run, so the results mix two versions: {bots}.");
        document.toned(Tone::Warning, sentence);
    }
    let never_moved = summary.standings.iter().filter(|bot| bot.never_moved).map(|bot| &bot.name);
    if never_moved.clone().next().is_some() {
        let bots = names(never_moved);
        let sentence =
            format!("Never made a legal move: {bots}. Such a bot gets no wins and no rating.");
        document.toned(Tone::Warning, sentence);
    }
    for ModelUse { name, replies, bad_moves, tokens } in summary.models.iter().take(MAX_LISTED) {
        document.text(format!(
            "{name} gave {} in {replies} replies, for {tokens}.",
            count(*bad_moves, "bad move")
        ));
    }
    let waited_for = summary.move_times.iter().filter(|bot| bot.waits > 0);
    let waits: Vec<_> =
        waited_for.map(|bot| format!("{} for {}", count(bot.waits, "wait"), bot.name)).collect();
    if !waits.is_empty() {
        document.text(format!(
            "Servers that were busy or starting were waited for, uncharged: {}.",
            names(waits.iter())
        ));
    }
    if summary.ranked_by == RankedBy::Share {
        document.text("Ranked by share of points, since the bots play unequal numbers of games.");
    }
    if summary.ranked_by == RankedBy::Round {
        document.text("Ranked by how far each bot came.");
    }
    if let Some(reason) = summary.fixed_seats {
        document.hint(how_to_compare(reason));
    }
    if let Some(comparison) = &summary.comparison
        && let Some(sentence) = strength(comparison)
    {
        document.text(sentence);
        if let Some(sentence) = left_out(comparison, summary.games) {
            document.text(sentence);
        }
    }
    if summary.kind != RunKind::Match && summary.first_move_elo.is_some() {
        let worth = figures::elo(summary.first_move_elo);
        document
            .text(format!("Elo is against the average bot. Moving first is worth {worth} Elo."));
    }
    if let Some(repeats) = repeats(summary) {
        document.toned(Tone::Warning, repeats);
    }
    if summary.needs_openings {
        document.hint(match solver::can_solve(summary.rules) {
            true => "Vary the games with `--openings`, or try every one with `referee audit`.",
            false => "Vary the games with `--openings`.",
        });
    }
    document
}

pub fn conflicts(Conflicts { games, first }: &Conflicts) -> String {
    let numbers = list(first.iter().map(u64::to_string), *games > first.len() as u64);
    format!(
        "The records hold different copies of {}: {numbers}. The table counts one copy of each.",
        count(*games, "game")
    )
}

fn names<'a>(names: impl Iterator<Item = &'a String> + Clone) -> String {
    list(names.clone().take(MAX_LISTED).cloned(), names.count() > MAX_LISTED)
}

fn shortfall(summary: &Summary) -> Option<String> {
    if let Some(missing) = summary.missing.as_ref().filter(|missing| missing.games > 0) {
        return Some(missing_games(missing));
    }
    if !summary.is_unfinished {
        return None;
    }
    let scheduled = summary.scheduled_games?;
    Some(format!("Unfinished: {} of {} played.", summary.games, count(scheduled, "game")))
}

fn missing_games(missing: &Missing) -> String {
    let ranges = &missing.ranges[..missing.ranges.len().min(MAX_LISTED)];
    let listed: u64 = ranges.iter().map(|[first, last]| last - first + 1).sum();
    let range = |&[first, last]: &[u64; 2]| {
        if first == last { first.to_string() } else { format!("{first}-{last}") }
    };
    let games = list(ranges.iter().map(range), listed < missing.games);
    let mut sentence = format!("{} missing: {games}.", count(missing.games, "game"));
    if !missing.shards.is_empty() {
        let shards = missing.shards.iter().take(MAX_LISTED).map(ToString::to_string);
        let shards = list(shards, missing.shards.len() > MAX_LISTED);
        sentence += &format!(" No record was given for shard {shards}.");
    }
    sentence
}

fn list(items: impl Iterator<Item = String>, has_more: bool) -> String {
    items.collect::<Vec<_>>().join(", ") + if has_more { " and more" } else { "" }
}

fn how_to_compare(reason: FixedSeats) -> &'static str {
    match reason {
        FixedSeats::NotSwapped => "X always moved first. To compare the bots fairly, add `--swap`.",
        FixedSeats::Required => {
            "Seats are fixed. To compare bots fairly, give them the same seat and opponent."
        }
        FixedSeats::SoFar => "To compare the bots fairly, each needs games in both seats.",
    }
}

/// Nothing where the games are too few or too alike for any figure.
fn strength(comparison: &Comparison) -> Option<String> {
    let Comparison { subject, opponent, elo, elo_error, los_percent, samples, .. } = comparison;
    let elo = elo.filter(|_| samples.iter().sum::<u64>() > 1)? + 0.0;
    let error = elo_error.map(|error| format!(" ± {error:.1}")).unwrap_or_default();
    let certainty = match los_percent {
        Some(it) => format!(", likelihood of superiority {}", figures::percent(Some(it / 100.0))),
        None if comparison.sprt.is_some() => String::new(),
        None => ", from games too few or too alike to say how sure that is".into(),
    };
    Some(format!("{subject} against {opponent}: Elo {elo:+.1}{error}{certainty}."))
}

/// The games of the table that the Elo figure does not count.
pub fn left_out(comparison: &Comparison, games: u64) -> Option<String> {
    let LeftOut { both_forfeited, unpaired, repeats } = comparison.left_out;
    let games_per_sample = comparison.samples.len() as u64 / 2;
    let counted = comparison.samples.iter().sum::<u64>() * games_per_sample;
    let reasons = [
        (both_forfeited, "that both bots forfeited"),
        (unpaired, "with no counted game in the other seat to make a pair"),
        (repeats, "that only repeated an opening"),
        (games - counted - both_forfeited - unpaired - repeats, "that the test did not reach"),
    ];
    let phrases: Vec<String> = (reasons.iter().filter(|(games, _)| *games > 0))
        .map(|(games, reason)| format!("{} {reason}", count(*games, "game")))
        .collect();
    (!phrases.is_empty()).then(|| format!("Left out of that figure: {}.", phrases.join("; ")))
}

fn repeats(summary: &Summary) -> Option<String> {
    let repeating = summary.pairings.iter().filter(|pairing| pairing.repeats).count();
    let scope = match summary.pairings.iter().count() {
        _ if repeating == 0 => return None,
        all if all == repeating => "The bots".into(),
        all => format!("In {repeating} of {all} pairings the bots"),
    };
    Some(format!("{scope} kept repeating their games, so the statistics leave out the repeats."))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::Shard;
    use crate::report::test_data;

    #[test]
    fn missing_games_and_shards_are_named() {
        let shards = vec![Shard { index: 2, count: 3 }];
        let missing = Missing { games: 9, ranges: vec![[2, 2], [5, 7]], shards };
        let expected = "9 games missing: 2, 5-7 and more. No record was given for shard 2/3.";
        assert_eq!(missing_games(&missing), expected);
    }

    #[test]
    fn a_run_that_stops_early_is_unfinished() {
        let mut summary = test_data::summary(&["ada", "bob"]);
        assert_eq!(shortfall(&summary), None);
        (summary.scheduled_games, summary.is_unfinished) = (Some(10), true);
        assert_eq!(shortfall(&summary).unwrap(), "Unfinished: 2 of 10 games played.");
    }
}
