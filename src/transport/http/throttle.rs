//! Waits for a server that says it is busy or still starting.

use super::Exchange;
use crate::transport::Stopwatch;
use std::cell::Cell;
use std::time::Duration;
use tokio::sync::{Mutex, MutexGuard};
use tokio::time::{Instant, sleep_until};

const TOO_MANY_REQUESTS: u16 = 429;
/// What a gateway says while the program behind it starts.
const UNAVAILABLE: [u16; 2] = [502, 503];
/// Without a `Retry-After`, the pause doubles from the first to the second.
const MIN_PAUSE: Duration = Duration::from_millis(10);
const MAX_PAUSE: Duration = Duration::from_secs(1);

/// Shared by all of a bot's requests.
#[derive(Default)]
pub struct Throttle {
    /// Waiting requests go in turn, or one could lose every race for the next free place.
    queue: Mutex<()>,
    not_before: Cell<Option<Instant>>,
    /// Since when no request has been let through.
    busy_since: Cell<Option<Instant>>,
    /// Each wait in vain halves the next, so that a bot which is never ready in some position does
    /// not cost the whole wait in every game.
    vain_waits: Cell<u32>,
}

/// How long one request may wait for its server.
#[derive(Clone, Copy)]
pub struct MaxWait {
    pub unavailable: Duration,
    /// A server that answers 429 is up, even if it has yet to move.
    pub rate_limited: Duration,
}

/// Of one request.
pub struct Attempts<'a> {
    throttle: &'a Throttle,
    max_wait: MaxWait,
    vain_waits: u32,
    /// Its place at the head of the queue, and since when it has had that.
    turn: Option<(MutexGuard<'a, ()>, Instant)>,
}

impl Throttle {
    pub fn attempts(&self, max_wait: MaxWait) -> Attempts<'_> {
        Attempts { throttle: self, max_wait, vain_waits: self.vain_waits.get(), turn: None }
    }
}

impl Attempts<'_> {
    pub async fn await_turn(&mut self, watch: &Stopwatch) {
        let Throttle { queue, not_before, .. } = self.throttle;
        let pending = || not_before.get().filter(|&time| Instant::now() < time);
        if self.turn.is_none() && pending().is_some() {
            self.turn = Some((watch.uncharged(queue.lock()).await, Instant::now()));
        }
        if let Some(time) = pending() {
            watch.uncharged(sleep_until(time)).await;
        }
    }

    /// Takes note of the response, and returns whether the request is to be sent again.
    pub fn note_response(&mut self, exchange: &mut Exchange) -> bool {
        let (throttle, status) = (self.throttle, exchange.response.status);
        if (200..300).contains(&status) {
            throttle.busy_since.set(None);
            if exchange.waits > 0 {
                throttle.vain_waits.set(0);
            }
        }
        // Only 429 says for certain that nothing was done.
        let may_repeat = exchange.request.is_repeatable && UNAVAILABLE.contains(&status);
        if status != TOO_MANY_REQUESTS && !may_repeat {
            return false;
        }
        let now = Instant::now();
        let busy_since = throttle.busy_since.get().unwrap_or(now);
        throttle.busy_since.set(Some(busy_since));
        let since = self.turn.as_ref().map_or(busy_since, |&(_, since)| since.min(busy_since));
        let MaxWait { unavailable, rate_limited } = self.max_wait;
        let max_wait = if status == TOO_MANY_REQUESTS { rate_limited } else { unavailable };
        let left = (max_wait / (1 << self.vain_waits.min(30))).saturating_sub(now - since);
        let own_pause = (MIN_PAUSE * (1 << exchange.waits.min(10))).min(MAX_PAUSE).min(left);
        let pause = exchange.response.retry_after.unwrap_or(own_pause).max(MIN_PAUSE);
        if pause > left {
            if exchange.waits > 0 {
                throttle.vain_waits.set(self.vain_waits + 1);
            }
            return false;
        }
        throttle.not_before.set(throttle.not_before.get().max(Some(now + pause)));
        exchange.waits += 1;
        true
    }
}
