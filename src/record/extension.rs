//! A record that grows. Each extension adds a header, and the last one defines the run. A game
//! under an earlier header counts if that run has it too, between the same editions of its bots.

use super::{Entrant, FoundFormat, GameRecord, Header, RunKind, Schedule, WrittenFile};
use crate::game::BySeat;
use std::collections::{HashMap, HashSet};

/// The format of a record with more than one header.
const EXTENDED_FORMAT: u32 = 2;

/// The header to add so that a record holds `wanted`, if it needs one. Bots that have changed, or
/// are `replaced`, get a new edition.
pub fn next_header(
    earlier: &[Header],
    wanted: &Header,
    replaced: &[String],
    written: &HashSet<WrittenFile>,
) -> Option<Header> {
    let latest: HashMap<&str, &Entrant> = earlier
        .iter()
        .flat_map(|header| &header.bots)
        .map(|bot| (bot.name.as_str(), bot))
        .collect();
    let mut next = Header { format: wanted.format.max(EXTENDED_FORMAT), ..wanted.clone() };
    for bot in &mut next.bots {
        let Some(&before) = latest.get(bot.name.as_str()) else { continue };
        let is_new = replaced.contains(&bot.name) || before.change(bot, written).is_some();
        let version = |bot: &Entrant| bot.fingerprint.as_ref().map(|it| it.version);
        if !is_new && version(before) == version(bot) {
            // Files that have appeared since are the bot's own output.
            bot.fingerprint.clone_from(&before.fingerprint);
        }
        bot.edition = before.edition.saturating_add(is_new.into());
    }
    let last = earlier.last()?;
    (next.bots != last.bots || !last.differences(&next).is_empty()).then_some(next)
}

/// How `wanted` differs from a record's run in what no extension may change.
pub fn obstacles(found: &Header, wanted: &Header) -> Vec<String> {
    let (bots, gauntlet) = (found.bots.clone(), found.gauntlet.clone());
    found.differences(&Header { bots, gauntlet, games: found.games, ..wanted.clone() })
}

/// Which games `next` would take out of the table, though their bots are entered and unchanged.
pub fn hidden_games(last: &Header, next: &Header) -> Option<String> {
    let is_shorter = match next.kind {
        RunKind::Match => next.games < last.games,
        _ => next.rounds() < last.rounds(),
    };
    if is_shorter {
        let given = if last.kind == RunKind::Match { last.games? } else { last.rounds() };
        return Some(format!("it has --games {given}; give at least that, or leave --games out"));
    }
    let narrows = next.gauntlet.is_some() && next.gauntlet != last.gauntlet;
    let is_kept = |bot: &&Entrant| {
        Some(&bot.name) != next.gauntlet.as_ref()
            && last.bots.iter().any(|old| old.name == bot.name && old.edition == bot.edition)
    };
    let kept: Vec<&str> = next.bots.iter().filter(is_kept).map(|bot| bot.name.as_str()).collect();
    let have_met = last.gauntlet.as_deref().is_none_or(|name| kept.contains(&name));
    (narrows && have_met && kept.len() >= 2)
        .then(|| "it has games that this --gauntlet leaves out; leave out --gauntlet".into())
}

/// Gives the games of earlier headers their numbers under the last.
pub struct Renumbering {
    last: Header,
    /// Each bot's index under the last header.
    indices: HashMap<String, usize>,
    /// The first game of each pairing.
    firsts: HashMap<(usize, usize), u64>,
    /// Those that were found in games which no longer count.
    formats: Vec<FoundFormat>,
}

impl Renumbering {
    pub fn new(last: &Header) -> Renumbering {
        let schedule = Schedule::new(last);
        let pairing = |game| {
            let BySeat { x, o } = schedule.bots(game);
            ((x, o), game)
        };
        Renumbering {
            last: last.clone(),
            indices: last.bots.iter().map(|bot| bot.name.clone()).zip(0..).collect(),
            firsts: (1..=schedule.round_length()).map(pairing).collect(),
            formats: Vec::new(),
        }
    }

    /// `None` if the game no longer counts. `header` and `schedule` are those it was played under.
    pub fn apply(
        &mut self,
        mut game: GameRecord,
        header: &Header,
        schedule: &Schedule,
    ) -> Option<GameRecord> {
        let Renumbering { last, indices, firsts, formats } = self;
        let index = |bot: &Entrant| {
            indices.get(&bot.name).copied().filter(|&index| last.bots[index].edition == bot.edition)
        };
        let is_current = |found: &FoundFormat| {
            header.bots.iter().any(|bot| bot.name == found.bot && index(bot).is_some())
        };
        formats.extend(game.formats.drain(..).filter(is_current));
        let bots = schedule.bots(game.game).map(|bot| index(&header.bots[bot]));
        let number =
            firsts.get(&(bots.x?, bots.o?))? + schedule.round(game.game) * firsts.len() as u64;
        (number <= last.games?).then(|| GameRecord {
            game: number,
            played_as: Some(game.game),
            formats: std::mem::take(formats),
            ..game
        })
    }
}
