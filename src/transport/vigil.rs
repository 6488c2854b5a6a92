//! Keeps the thread awake for a moment while replies come quickly.
//!
//! Waking a sleeping core takes longer than an instant bot's move. Slower bots never set this off.

use std::cell::Cell;
use std::rc::Rc;
use std::time::{Duration, Instant};
use tokio::sync::Notify;

/// A reply within this is quick, and the next is watched for as long.
const MOMENT: Duration = Duration::from_micros(60);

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
    // On a single core the bot could not move until the referee slept.
    let has_spare_core = || std::thread::available_parallelism().is_ok_and(|cores| cores.get() > 1);
    let roused = ROUSED.with(Rc::clone);
    roused.notified().await;
    if !has_spare_core() {
        return;
    }
    loop {
        while AWAKE_UNTIL.get().is_some_and(|until| Instant::now() < until) {
            // With a task ready to run, the runtime looks for input without sleeping.
            tokio::task::yield_now().await;
        }
        AWAKE_UNTIL.set(None);
        roused.notified().await;
    }
}
