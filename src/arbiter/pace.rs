//! Slows a game down for an audience.

use std::time::Duration;
use tokio::time::{Instant, sleep_until};

pub struct Pace {
    gap: Duration,
    /// `None` at full speed, where no move should pay for reading the time.
    last: Option<Instant>,
}

impl Pace {
    pub fn new(gap: Duration) -> Pace {
        Pace { gap, last: (!gap.is_zero()).then(Instant::now) }
    }

    /// Returns once the gap has passed since it last did. A bot's thinking counts towards it.
    pub async fn wait(&mut self) {
        if let Some(last) = &mut self.last {
            Box::pin(sleep_until(*last + self.gap)).await;
            *last = Instant::now();
        }
    }
}
