//! Time as it may fairly be charged to a bot.
//!
//! The thread that times bots can itself be held up, by a slow disk, a busy machine or Ctrl-Z.
//! A heartbeat on that thread measures such stalls, and every stopwatch leaves them out.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::pin;
use std::rc::Rc;
use std::task::Poll;
use std::time::{Duration, Instant};
use tokio::sync::Notify;

const BEAT: Duration = Duration::from_millis(10);
/// A gap between beats up to this long is ordinary scheduling, not a stall.
const MAX_GAP: Duration = Duration::from_millis(25);
/// Stands in for "no limit", so that adding it to an instant cannot overflow.
const FOREVER: Duration = Duration::from_secs(10 * 365 * 24 * 3600);
/// A reply within this is quick, and the next is polled for as long. It allows for waking two cores
/// of a virtual machine, or polling would never begin there.
const QUICK: Duration = Duration::from_micros(120);
/// If the core takes this long to come back, other programs want it, and sleeping is quicker.
const CROWDED: Duration = Duration::from_millis(2);
const PAUSE_WHEN_CROWDED: Duration = Duration::from_millis(30);

thread_local! {
    static POLL_UNTIL: Cell<Option<Instant>> = const { Cell::new(None) };
    static QUICK_REPLY: Rc<Notify> = Rc::default();
    static LAST_BEAT: Cell<Option<Instant>> = const { Cell::new(None) };
    static STALLED: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// Runs for as long as bots are timed on this thread.
pub async fn heartbeat() {
    loop {
        let now = Instant::now();
        STALLED.set(stalled_until(now));
        LAST_BEAT.set(Some(now));
        tokio::time::sleep(BEAT).await;
    }
}

/// Keeps the thread awake while replies come quickly: waking a sleeping core takes longer than an
/// instant bot's move. Runs for as long as bots are timed on this thread.
pub async fn poll_after_quick_replies() {
    let quick_reply = QUICK_REPLY.with(Rc::clone);
    loop {
        quick_reply.notified().await;
        while POLL_UNTIL.get().is_some_and(|until| Instant::now() < until) {
            let offered = Instant::now();
            // The bot may be waiting for this very core.
            std::thread::yield_now();
            if offered.elapsed() > CROWDED {
                tokio::time::sleep(PAUSE_WHEN_CROWDED).await;
            }
            // With a task ready to run, the runtime looks for input without sleeping.
            tokio::task::yield_now().await;
        }
        POLL_UNTIL.set(None);
    }
}

fn note_reply(waited: Duration) {
    if waited < QUICK {
        if POLL_UNTIL.get().is_none() {
            QUICK_REPLY.with(|quick_reply| quick_reply.notify_one());
        }
        POLL_UNTIL.set(Some(Instant::now() + QUICK));
    }
}

fn stalled_until(now: Instant) -> Duration {
    let gap = LAST_BEAT.get().map_or(Duration::ZERO, |beat| now - beat);
    STALLED.get() + gap.saturating_sub(MAX_GAP)
}

/// The present, on a clock that stands still during a stall.
fn fair_now() -> Instant {
    let now = Instant::now();
    now - stalled_until(now)
}

#[derive(Debug)]
pub struct Stopwatch {
    started: Cell<Instant>,
    paused_at: Cell<Option<Instant>>,
}

impl Stopwatch {
    pub fn start() -> Stopwatch {
        Stopwatch { started: Cell::new(fair_now()), paused_at: Cell::new(None) }
    }

    pub fn restart(&self) {
        self.started.set(fair_now());
    }

    pub fn elapsed(&self) -> Duration {
        self.paused_at.get().unwrap_or_else(fair_now) - self.started.get()
    }

    /// Waits for something that is not the bot's to pay for. `wait` needs a deadline of its own.
    pub async fn uncharged<T>(&self, wait: impl Future<Output = T>) -> T {
        let _pause = self.paused_at.get().is_none().then(|| Pause::new(self));
        wait.await
    }

    /// Goes back to what it read earlier.
    pub fn rewind_to(&self, elapsed: Duration) {
        self.started.set(self.started.get() + self.elapsed().saturating_sub(elapsed));
    }

    /// The result of `work`, unless it takes the watch past `limit`.
    pub async fn within<T>(
        &self,
        limit: Option<Duration>,
        work: impl Future<Output = T>,
    ) -> Option<T> {
        let limit = limit.unwrap_or(FOREVER);
        let mut work = pin!(work);
        let mut alarm = pin!(None::<tokio::time::Sleep>);
        poll_fn(|context| {
            let done = work.as_mut().poll(context);
            // The watch decides, not the timer: a flood of input can starve a timer.
            let Some(left) = limit.checked_sub(self.elapsed()) else { return Poll::Ready(None) };
            if done.is_ready() {
                if alarm.is_some() {
                    note_reply(limit - left);
                }
                return done.map(Some);
            }
            while alarm.as_mut().as_pin_mut().is_none_or(|sleep| sleep.poll(context).is_ready()) {
                alarm.set(Some(tokio::time::sleep(left.max(Duration::from_millis(1)))));
            }
            Poll::Pending
        })
        .await
    }
}

/// Holds a stopwatch still until dropped, so that a cancelled wait also lets it go on.
struct Pause<'a>(&'a Stopwatch);

impl Pause<'_> {
    fn new(watch: &Stopwatch) -> Pause<'_> {
        watch.paused_at.set(Some(fair_now()));
        Pause(watch)
    }
}

impl Drop for Pause<'_> {
    fn drop(&mut self) {
        if let Some(paused_at) = self.0.paused_at.take() {
            self.0.started.set(self.0.started.get() + (fair_now() - paused_at));
        }
    }
}
