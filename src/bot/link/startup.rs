//! How long a bot gets to come up.

use crate::bot::Turn;
use crate::protocol::{Answer, Failure};
use crate::record::FaultKind;
use crate::text::duration;
use crate::transport::Stopwatch;
use crate::transport::process::Process;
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
    /// For a bot that the referee does not launch: it has answered a question.
    is_ready: Cell<bool>,
    /// Time for a first answer was given in vain. From then on a new process gets only twice what
    /// an earlier one needed, or a bot that hangs would cost the full wait in every game.
    has_failed_to_answer: Cell<bool>,
    slowest_first_answer: Cell<Duration>,
}

impl StartupLimit {
    pub fn new(wait: Duration, timeout: Duration) -> StartupLimit {
        StartupLimit { wait, timeout, ..StartupLimit::default() }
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

    /// The time for its first answer; `None` if it is ready, or gets no more time than for any move.
    pub fn for_first_answer(&self, process: Option<&Process>) -> Option<Duration> {
        let is_ready = process.map_or(&self.is_ready, |process| &process.is_ready).get();
        let limit = match self.has_failed_to_answer.get() {
            true => self.wait.min(2 * self.slowest_first_answer.get()),
            false => self.wait,
        };
        (!is_ready && !limit.is_zero()).then_some(limit.max(self.timeout))
    }

    /// `took` is `None` if no answer came.
    pub fn note_first_answer(&self, process: Option<&Process>, took: Option<Duration>) {
        match took {
            Some(took) => {
                process.map_or(&self.is_ready, |process| &process.is_ready).set(true);
                self.slowest_first_answer.set(self.slowest_first_answer.get().max(took));
            }
            None => self.has_failed_to_answer.set(true),
        }
    }

    /// For a bot that keeps no state and is not ready: puts the question once unscored, within
    /// `limit`, and then in earnest. `ask` is told which of the two it is.
    pub async fn ask_twice(
        &self,
        limit: Duration,
        process: Option<&Process>,
        turn: &Turn<'_>,
        mut ask: impl AsyncFnMut(&Turn<'_>, Purpose) -> Result<Answer, Failure>,
    ) -> Result<Answer, Failure> {
        let mut outcome = FirstAnswer { startup: self, process, took: None };
        let watch = Stopwatch::start();
        let unscored = Turn { watch: &watch, ..*turn };
        let limit = limit.max(turn.limits.for_this_move().unwrap_or_default());
        let asking = watch.within(Some(limit), ask(&unscored, Purpose::Unscored));
        let Some(first) = turn.watch.uncharged(asking).await else {
            let message =
                format!("did not answer its first question within {} (--wait)", duration(limit));
            return Err(FaultKind::Timeout.because(message).into());
        };
        let took = watch.elapsed();
        let answer = match first {
            Err(failure) if failure.kind() != Some(FaultKind::HttpStatus) => Err(failure),
            _ => ask(turn, Purpose::Scored).await,
        };
        outcome.took = Some(took);
        answer
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Unscored,
    Scored,
}

/// Noted when dropped, since a question that runs out of time is dropped.
struct FirstAnswer<'a> {
    startup: &'a StartupLimit,
    process: Option<&'a Process>,
    took: Option<Duration>,
}

impl Drop for FirstAnswer<'_> {
    fn drop(&mut self) {
        self.startup.note_first_answer(self.process, self.took);
    }
}
