//! One person's results in a run.

use crate::game::Mark;
use crate::record::GameResult;
use serde::Serialize;

#[derive(Default, Serialize)]
pub struct Score {
    wins: u64,
    ties: u64,
    losses: u64,
}

impl Score {
    pub fn count(&mut self, result: GameResult, seat: Mark) {
        match result {
            GameResult::Tie => self.ties += 1,
            _ if result.winner() == Some(seat) => self.wins += 1,
            _ => self.losses += 1,
        }
    }
}
