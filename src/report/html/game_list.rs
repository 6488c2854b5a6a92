//! The games of a run's page: which of them it holds, and what it says about the rest.

use super::drawings::{self, Replay, Silences};
use super::game_sample::{GameSample, Kept};
use super::markup::MAX_ROWS;
use super::page::Page;
use crate::record::GameRecord;
use crate::report::document::Document;
use crate::report::game::titled_faults;
use crate::score::summary::{Summary, Verdict};
use crate::text::count;
use std::collections::{HashMap, HashSet};

/// A game that the page would like to hold.
struct Candidate<'a> {
    record: &'a GameRecord,
    /// `None` for a game that the page refers to, but that the sample did not keep.
    kept: Option<&'a Kept>,
    failed_gate: Option<&'static str>,
}

impl Candidate<'_> {
    fn times_played(&self) -> u64 {
        self.kept.map_or(1, |kept| kept.times_played)
    }
}

/// Takes all the room that the page has left.
pub fn add_games(page: &mut Page, place: usize, summary: &Summary, sample: &GameSample) {
    if summary.games == 0 {
        return;
    }
    let results: Vec<_> =
        summary.standings.iter().take(MAX_ROWS).map(|bot| (&bot.name, bot.results)).collect();
    page.drawing("results", results);
    let equal_games = sample.equal_games();
    let silences = Silences::of(summary);
    let replay = |game: &Candidate, left_out: u64| {
        let mut replay = drawings::game(game.record, summary.rules);
        for ((_, fault), evidence) in titled_faults(game.record).zip(&mut replay.faults) {
            silences.explain(fault, evidence);
        }
        Replay {
            title: (game.failed_gate)
                .map(|gate| format!("Game {}, which fails --{gate}", game.record.game)),
            repeats: game.times_played() - 1,
            equal: equal_games.get(&game.record.game).cloned().unwrap_or_default(),
            left_out,
            ..replay
        }
    };

    // What a group leaves out is known only once the page is full, so room is kept for the most.
    let mut games = candidates(summary, sample);
    let mut seen = HashSet::new();
    let largest = games.iter().map(|game| {
        let (group, played) = sample.group_of(game.record);
        replay(
            game,
            if seen.insert(group) { played.saturating_sub(game.times_played()) } else { 0 },
        )
    });
    let fitting = page.fit(largest, usize::MAX);
    games.truncate(fitting);
    games.sort_by_key(|game| (game.failed_gate.is_none(), game.record.game));

    let mut left_out = HashMap::new();
    for game in &games {
        let (group, played) = sample.group_of(game.record);
        let rest = left_out.entry(group).or_insert(played);
        *rest = rest.saturating_sub(game.times_played());
    }
    let replays = games.iter().map(|game| {
        let rest = left_out.remove(&sample.group_of(game.record).0);
        replay(game, rest.unwrap_or(0))
    });
    let covered = games.iter().map(Candidate::times_played).sum();
    page.section_at(place, "games", "Games", &coverage(games.len(), covered, summary.games));
    page.drawing("played", summary.games);
    page.drawings("games", replays);
}

/// Each game once, in the order in which they deserve a place: first those that the page names.
fn candidates<'a>(summary: &'a Summary, sample: &'a GameSample) -> Vec<Candidate<'a>> {
    let named = |record: &'a GameRecord, failed_gate| {
        let kept = sample.equal_to(record);
        Candidate { record: kept.map_or(record, |kept| &kept.record), kept, failed_gate }
    };
    let failed_gates = summary.gates.iter().filter(|gate| gate.verdict == Verdict::Failed);
    let mut games: Vec<_> = failed_gates
        .filter_map(|gate| Some(named(gate.example.as_ref()?, Some(gate.gate))))
        .chain(sample.first_faults().map(|record| named(record, None)))
        .collect();
    for kept in sample.fairest_first() {
        games.push(Candidate { record: &kept.record, kept: Some(kept), failed_gate: None });
    }
    let mut seen = HashSet::new();
    games.retain(|game| seen.insert(game.record.game));
    games
}

fn coverage(replays: usize, covered: u64, played: u64) -> Document {
    let mut document = Document::default();
    if covered < played {
        document.text(format!(
            "This page holds {covered} of {} and leaves out {}. It takes games from each pairing \
             and result in turn, faults first.",
            count(played, "game"),
            played - covered
        ));
        document.hint("`referee report RECORD --game N` shows any game of a record.");
    } else if replays as u64 == played {
        document.hint("Every game is here.");
    } else {
        document.hint("Every game is here. Equal games are listed once, with a count.");
    }
    document
}
