//! How long a bot gets to connect and to answer its greeting.

use crate::transport::process::Process;
use std::cell::Cell;
use std::time::Duration;

#[derive(Debug, Default)]
pub struct StartupLimit {
    wait: Duration,
    /// For it to listen or to dial in. A server that the user started is expected to be there.
    pub wait_to_connect: Duration,
    /// A move's time, or its stand-in where moves have no limit.
    pub timeout: Duration,
    /// Otherwise a bot that has gone for good would cost the whole wait in every game.
    has_run_out: Cell<bool>,
    /// For a bot that the referee does not launch.
    is_warm: Cell<bool>,
}

impl StartupLimit {
    pub fn new(wait: Duration, wait_to_connect: Duration, timeout: Duration) -> StartupLimit {
        StartupLimit { wait, wait_to_connect, timeout, ..StartupLimit::default() }
    }

    /// The whole `--wait`, until a bot has let it run out; then none, until it has come up again.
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

    /// Whether this process, or else the bot's own server, has answered a request.
    pub fn is_warm(&self, process: Option<&Process>) -> bool {
        process.map_or(&self.is_warm, |process| &process.is_ready).get()
    }

    pub fn note_warm(&self, process: Option<&Process>) {
        process.map_or(&self.is_warm, |process| &process.is_ready).set(true);
    }

    /// For a greeting or another request that is not a move.
    pub fn for_request(&self, process: Option<&Process>) -> Duration {
        if self.is_warm(process) { self.timeout } else { self.limit() }
    }

    /// Notes whether such a request was answered within that time.
    pub fn note_request(&self, process: Option<&Process>, was_answered: bool) {
        if !self.is_warm(process) {
            self.note(was_answered);
        }
        if was_answered {
            self.note_warm(process);
        }
    }
}
