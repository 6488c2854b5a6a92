//! Keeps the thread awake for a moment while replies come quickly.
//!
//! Waking a sleeping core takes longer than an instant bot's move. Slower bots never set this off.

use std::cell::Cell;
use std::rc::Rc;
use std::time::{Duration, Instant};
use tokio::sync::Notify;

/// A reply within this is quick, and the next is watched for as long.
const MOMENT: Duration = Duration::from_micros(60);
/// If the core takes this long to come back, other programs want it, and sleeping is quicker.
const CROWDED: Duration = Duration::from_millis(2);
const REST: Duration = Duration::from_millis(30);

thread_local! {
    static AWAKE_UNTIL: Cell<Option<Instant>> = const { Cell::new(None) };
    static ROUSED: Rc<Notify> = Rc::default();
}

pub fn note_reply(waited: Duration) {
    if waited < MOMENT && AWAKE_UNTIL.replace(Some(Instant::now() + MOMENT)).is_none() {
        ROUSED.with(|roused| roused.notify_one());
    }
}

/// Runs for as long as bots are timed on this thread.
pub async fn vigil() {
    let roused = ROUSED.with(Rc::clone);
    loop {
        roused.notified().await;
        while AWAKE_UNTIL.get().is_some_and(|until| Instant::now() < until) {
            let offered = Instant::now();
            // The bot may be waiting for this very core.
            std::thread::yield_now();
            if offered.elapsed() > CROWDED {
                tokio::time::sleep(REST).await;
            }
            // With a task ready to run, the runtime looks for input without sleeping.
            tokio::task::yield_now().await;
        }
        AWAKE_UNTIL.set(None);
    }
}
