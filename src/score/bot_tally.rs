//! One bot's results, times and faults.

use super::summary::{FaultCount, ModelUse, Results};
use super::times::Times;
use crate::game::{BySeat, Mark};
use crate::record::{Fault, FaultKind, GameRecord, Tokens};
use std::collections::BTreeMap;
use std::rc::Rc;

#[derive(Debug, Default)]
pub struct BotTally {
    pub name: Rc<str>,
    pub results: BySeat<Results>,
    pub has_moved: bool,
    pub has_changed: bool,
    /// The roster keys of the format that it was found to have.
    pub format: Option<String>,
    pub tokens: Option<Tokens>,
    pub times: Times,
    pub waits: u64,
    pub faults: BTreeMap<FaultKind, FaultCount>,
    pub retries: BTreeMap<FaultKind, FaultCount>,
}

impl BotTally {
    pub fn model_use(&self) -> Option<ModelUse> {
        let faults = self.faults.values().chain(self.retries.values());
        let bad_moves = faults.filter(|it| it.kind.is_bad_move()).map(|it| it.count).sum();
        let replies = self.times.summary(&self.name).moves + bad_moves;
        Some(ModelUse { name: self.name.to_string(), replies, bad_moves, tokens: self.tokens? })
    }

    /// A bot that was never asked has no forfeit, and may well be able to move.
    pub fn never_moved(&self) -> bool {
        !self.has_moved && !self.faults.is_empty()
    }

    /// A win by forfeit goes only to a bot that can move. Otherwise both have forfeited.
    pub fn results(&self) -> BySeat<Results> {
        if !self.never_moved() {
            return self.results;
        }
        self.results.map(|it| Results { wins: 0, forfeits: it.forfeits + it.wins, ..it })
    }

    pub fn total(&self) -> Results {
        let BySeat { x, o } = self.results();
        x + o
    }

    pub fn add(&mut self, game: &GameRecord, seat: Mark) {
        if let Some(tokens) = game.tokens[seat] {
            *self.tokens.get_or_insert_default() += tokens;
        }
        self.has_moved |= game.has_moved(seat);
        self.has_changed |= game.changed.contains(&seat);
        let results = &mut self.results[seat];
        results.games += 1;
        if let Some(fault) = game.fault(seat) {
            results.forfeits += 1;
            count_fault(&mut self.faults, game.game, fault);
        } else {
            match game.result.winner() {
                Some(winner) if winner == seat => results.wins += 1,
                Some(_) => results.losses += 1,
                None => results.ties += 1,
            }
        }
        for retry in game.retries.iter().filter(|retry| retry.seat == seat) {
            count_fault(&mut self.retries, game.game, retry);
        }
        self.waits += u64::from(game.waits[seat]);
        game.times_of(seat).for_each(|micros| self.times.add(micros));
    }
}

fn count_fault(counts: &mut BTreeMap<FaultKind, FaultCount>, game: u64, fault: &Fault) {
    counts.entry(fault.kind).or_insert_with(|| FaultCount::new(game, fault)).add(game, fault);
}
