//! How long a bot gets to come up.

use std::cell::Cell;
use std::time::Duration;

/// The full `--wait`, until a bot has let it run out; then only a move's time, until it is back.
/// Otherwise a bot that has gone for good would cost the full wait in every game.
#[derive(Debug, Default)]
pub struct StartupLimit {
    pub wait: Duration,
    /// A move's time, or its stand-in where moves have no limit.
    pub timeout: Duration,
    has_run_out: Cell<bool>,
}

impl StartupLimit {
    pub fn new(wait: Duration, timeout: Duration) -> StartupLimit {
        StartupLimit { wait, timeout, has_run_out: Cell::new(false) }
    }

    pub fn start_up(&self) -> Duration {
        if self.has_run_out.get() { Duration::ZERO } else { self.wait }
    }

    /// For coming up and showing it.
    pub fn limit(&self) -> Duration {
        self.start_up().max(self.timeout)
    }

    pub fn note(&self, came_up: bool) {
        self.has_run_out.set(!came_up);
    }
}
