//! Whether a bot is up, and so whether to ask it, wait for it or give up on it.
//!
//! All of a bot's games share one `Supervisor`, so that one outage is one wait however many games
//! meet it. The rules are in `standing.rs`, where they are tested without a clock.

mod standing;

pub use standing::{Action, Host, Observation, Policy, Standing};

use crate::game::{BySeat, Mark};
use std::cell::Cell;
use std::time::Instant;

#[derive(Debug, Default)]
pub struct Supervisor {
    pub policy: Policy,
    standing: Cell<Standing>,
    /// What one request was told to wait for holds for all.
    not_before: Cell<Option<Instant>>,
    /// Games in a row that it forfeited without an answer.
    silent_games: BySeat<Cell<u32>>,
}

impl Supervisor {
    pub fn new(policy: Policy) -> Supervisor {
        Supervisor { policy, ..Supervisor::default() }
    }

    pub fn observe(&self, seen: Observation) -> Action {
        // Nearly every observation is this one, and it needs no look at the clock.
        if self.standing.get() == Standing::Up
            && matches!(seen, Observation::Moved | Observation::Served)
        {
            return Action::Continue;
        }
        let mut standing = self.standing.get();
        let action = standing.observe(seen, self.policy, Instant::now());
        self.standing.set(standing);
        if let Action::Wait(until) = action {
            self.not_before.set(self.not_before.get().max(Some(until)));
        }
        action
    }

    pub fn is_starting(&self) -> bool {
        matches!(self.standing.get(), Standing::Starting { .. })
    }

    pub fn has_had_its_wait(&self) -> bool {
        matches!(self.standing.get(), Standing::New | Standing::Absent)
    }

    /// The end of the grace of a server that has stopped answering.
    pub fn down_until(&self) -> Option<Instant> {
        if let Standing::Down { until } = self.standing.get() { Some(until) } else { None }
    }

    /// The time before which no request is to be sent, if that is still to come.
    pub fn busy_until(&self) -> Option<Instant> {
        self.not_before.get().filter(|&time| Instant::now() < time)
    }

    pub fn silent_games(&self, seat: Mark) -> u32 {
        self.silent_games[seat].get()
    }

    pub fn note_game(&self, seat: Mark, has_answered: bool) {
        let games = &self.silent_games[seat];
        games.set(if has_answered { 0 } else { games.get().saturating_add(1) });
    }
}
