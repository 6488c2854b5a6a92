//! Holds a game back for a moment if a bot vanished from it.
//!
//! A scheduler ends a job by signalling each of its processes, and the bots may get theirs first.
//! If the referee's follows, the games that are held here are dropped with the run.

use crate::record::{FaultKind, GameRecord};
use std::collections::VecDeque;
use std::time::Duration;
use tokio::time::{Instant, sleep_until};

const HOLD: Duration = Duration::from_millis(250);

/// Later games queue behind a held one, so that the order stays the same.
#[derive(Default)]
pub struct HeldGames(VecDeque<(Option<Instant>, GameRecord)>);

impl HeldGames {
    pub fn push(&mut self, game: GameRecord) {
        let mut kinds = game.faults.iter().map(|fault| fault.kind);
        let has_vanished =
            kinds.any(|kind| matches!(kind, FaultKind::Unreachable | FaultKind::Disconnected));
        self.0.push_back((has_vanished.then(|| Instant::now() + HOLD), game));
    }

    pub fn pop_settled(&mut self) -> Option<GameRecord> {
        let is_settled = self.0.front()?.0.is_none_or(|until| until <= Instant::now());
        if is_settled { self.0.pop_front().map(|(_, game)| game) } else { None }
    }

    /// Returns when the first game is settled, or `None` at once if there is none. Safe to cancel.
    pub async fn settling(&self) -> Option<()> {
        if let Some(until) = self.0.front()?.0 {
            sleep_until(until).await;
        }
        Some(())
    }
}
