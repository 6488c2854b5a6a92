//! How much can go wrong for a bot from a position on, given the answers in a baseline.

use super::baseline::Baseline;
use super::summary::Grade;
use crate::game::{Mark, Position};
use std::collections::HashMap;

/// Far above rounding errors, and far below the chance of any one game on a solvable board.
const ROUNDING: f64 = 1e-12;

/// Where a bot has several answers, each figure is that of the worst.
#[derive(Debug, Clone, Copy, Default)]
pub struct Risk {
    /// Games that it loses or forfeits.
    pub defeats: u64,
    pub forfeits: u64,
    /// Of a defeat, against an opponent that picks any legal move.
    pub chance: f64,
    /// Each is counted once for every way to it.
    pub blunders: u64,
}

impl Risk {
    const LOSS: Risk = Risk { defeats: 1, forfeits: 0, chance: 1.0, blunders: 0 };
    const FORFEIT: Risk = Risk { forfeits: 1, ..Risk::LOSS };

    pub fn is_likelier_than(self, other: Risk) -> bool {
        self.chance > other.chance + ROUNDING
    }

    pub fn is_worse_than(self, other: Risk) -> bool {
        // A forfeit ends a game early, so playing on instead can only add games that are lost.
        let loses_more = self.defeats > other.defeats && self.forfeits >= other.forfeits;
        let blunders_more = self.blunders > other.blunders && self.defeats == other.defeats;
        self.is_likelier_than(other) || loses_more || blunders_more
    }

    fn max(self, other: Risk) -> Risk {
        Risk {
            defeats: self.defeats.max(other.defeats),
            forfeits: self.forfeits.max(other.forfeits),
            chance: self.chance.max(other.chance),
            blunders: self.blunders.max(other.blunders),
        }
    }
}

pub struct Risks<'a> {
    baseline: &'a Baseline,
    known: HashMap<String, Option<Risk>>,
}

impl<'a> Risks<'a> {
    pub fn new(baseline: &'a Baseline) -> Risks<'a> {
        Risks { baseline, known: HashMap::new() }
    }

    /// For the bot in `seat`. `None` if the baseline lacks a position that play can reach.
    pub fn from(&mut self, position: &Position, seat: Mark) -> Option<Risk> {
        match Grade::of(position.outcome(), seat) {
            Grade::Loss => Some(Risk::LOSS),
            Grade::Unknown if position.turn() == seat => self.on_own_turn(position),
            Grade::Unknown => self.on_opponents_turn(position),
            _ => Some(Risk::default()),
        }
    }

    fn on_own_turn(&mut self, position: &Position) -> Option<Risk> {
        let key = Baseline::key(position);
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        let risk = self.of_worst_answer(position);
        self.known.insert(key, risk);
        risk
    }

    fn of_worst_answer(&mut self, position: &Position) -> Option<Risk> {
        let (entry, seat) = (self.baseline.entry(position)?, position.turn());
        let forfeits = entry.leaves == Grade::Forfeit;
        let mut worst = if forfeits { Risk::FORFEIT } else { Risk::default() };
        for &cell in &entry.plays {
            position.check(cell).ok()?;
            worst = worst.max(self.from(&position.after(cell), seat)?);
        }
        worst.blunders += u64::from(entry.leaves < Grade::with_perfect_play(position, seat));
        Some(worst)
    }

    fn on_opponents_turn(&mut self, position: &Position) -> Option<Risk> {
        let (mut replies, seat) = (Vec::new(), position.turn().other());
        position.for_each_next(|next| replies.push(self.from(next, seat)));
        let (mut sum, choices) = (Risk::default(), replies.len() as f64);
        for risk in replies {
            let risk = risk?;
            sum.defeats = sum.defeats.saturating_add(risk.defeats);
            sum.forfeits = sum.forfeits.saturating_add(risk.forfeits);
            sum.blunders = sum.blunders.saturating_add(risk.blunders);
            sum.chance += risk.chance / choices;
        }
        Some(sum)
    }
}
