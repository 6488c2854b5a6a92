//! Two referees say "alive" every second, so that a link which has gone silent is noticed.

use std::time::Duration;
use tokio::time::{Instant, sleep_until};

const BEAT: Duration = Duration::from_secs(1);
/// Less than the margin of a person's move, so that a silent link is never a loss on time.
const MAX_SILENCE: Duration = Duration::from_secs(4);

pub struct Pulse {
    sent: Instant,
    heard: Instant,
}

impl Pulse {
    pub fn new() -> Pulse {
        Pulse { sent: Instant::now(), heard: Instant::now() }
    }

    pub fn note_sent(&mut self) {
        self.sent = Instant::now();
    }

    pub fn note_heard(&mut self) {
        self.heard = Instant::now();
    }

    pub async fn beat_is_due(&self) {
        sleep_until(self.sent + BEAT).await;
    }

    pub async fn has_stopped(&self) {
        sleep_until(self.heard + MAX_SILENCE).await;
    }
}
