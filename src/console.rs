//! Progress, notes and warnings on stderr. A closed pipe is never an error.

use crate::text::printable;
use indicatif::{HumanCount, ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::cell::Cell;
use std::io::Write;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// The bar that is on show, which any thread's lines must go above.
fn shown_bar() -> MutexGuard<'static, Option<ProgressBar>> {
    static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);
    BAR.lock().unwrap_or_else(PoisonError::into_inner)
}

static IS_QUIET: AtomicBool = AtomicBool::new(false);

/// Leaves out progress and notes from now on.
pub fn be_quiet() {
    IS_QUIET.store(true, Ordering::Relaxed);
}

pub fn note(message: &str) {
    if !IS_QUIET.load(Ordering::Relaxed) {
        invite(message);
    }
}

/// Says where to connect. Even a quiet run is of no use without that.
pub fn invite(message: &str) {
    line(&printable(message));
}

/// A page that listens on every interface prints an address that no other machine can open.
pub fn note_if_wildcard(address: SocketAddr, host: &str) {
    if address.ip().is_unspecified() {
        note(&format!("Use this machine's name or address in place of {host}"));
    }
}

pub fn warn(message: &str) {
    line(&format!("\x1b[1;33mwarning:\x1b[0m {}", printable(message)));
}

pub fn error(message: &str) {
    let lines: Vec<_> = message.lines().map(printable).collect();
    line(&format!("\x1b[1;31merror:\x1b[0m {}", lines.join("\n  ")));
}

/// Writes text that is already safe to show, above the progress bar.
pub fn line(text: &str) {
    let write = || {
        let _ = anstream::stderr().write_all(format!("{text}\n").as_bytes());
    };
    shown_bar().as_ref().map_or_else(write, |bar| bar.suspend(write));
}

/// A log gets its first line of progress after this long, and each gap is longer than the last.
const FIRST_LOG_GAP: Duration = Duration::from_secs(10);
const LOG_GAP_GROWTH: f64 = 1.5;

/// While it lives: a bar on stderr if that is a terminal, or else a line now and then.
pub struct Progress {
    /// It is hidden in a log, and still counts and estimates.
    bar: ProgressBar,
    noun: &'static str,
    /// When the log got its last line, and how long after that the next is due.
    logged: Cell<(Instant, Duration)>,
}

impl Progress {
    pub fn new(noun: &'static str, done: u64, total: Option<u64>) -> Progress {
        let template = match total {
            Some(_) => {
                format!("{{bar:12}} {{human_pos}}/{{human_len}} {noun}, {{eta}} left  {{wide_msg}}")
            }
            None => format!("{{human_pos}} {noun}  {{wide_msg}}"),
        };
        let is_quiet = IS_QUIET.load(Ordering::Relaxed);
        let target =
            if is_quiet { ProgressDrawTarget::hidden() } else { ProgressDrawTarget::stderr() };
        let bar = ProgressBar::with_draw_target(total, target);
        let bar = bar.with_position(done);
        if let Ok(style) = ProgressStyle::with_template(&template) {
            bar.set_style(style);
        }
        // What was done before must be counted first, or it is taken for this run's speed.
        bar.tick();
        bar.reset_eta();
        if !bar.is_hidden() {
            *shown_bar() = Some(bar.clone());
        }
        Progress { bar, noun, logged: Cell::new((Instant::now(), FIRST_LOG_GAP)) }
    }

    /// `detail` says what is going on, and is called only if that will be shown.
    pub fn update(&self, done: u64, detail: impl FnOnce() -> String) {
        self.bar.set_position(done);
        let (last_line, gap) = self.logged.get();
        if !self.bar.is_hidden() {
            self.bar.set_message(printable(&detail()).into_owned());
        } else if last_line.elapsed() >= gap {
            self.logged.set((Instant::now(), gap.mul_f64(LOG_GAP_GROWTH)));
            note(&self.log_line(done, &detail()));
        }
    }

    pub fn advance(&self) {
        self.update(self.bar.position() + 1, String::new);
    }

    fn log_line(&self, done: u64, detail: &str) -> String {
        let elapsed = humantime::format_duration(Duration::from_secs(self.bar.elapsed().as_secs()));
        let total = self.bar.length().map(|total| format!("/{}", HumanCount(total)));
        let count = format!("{}{} {}", HumanCount(done), total.unwrap_or_default(), self.noun);
        let separator = if detail.is_empty() { "" } else { "; " };
        format!("After {elapsed}: {count}{separator}{detail}")
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(bar) = shown_bar().take() {
            bar.finish_and_clear();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn games_of_an_earlier_run_add_nothing_to_the_speed() {
        let progress = Progress::new("games", 1_000, Some(2_000));
        std::thread::sleep(Duration::from_millis(20));
        progress.update(1_001, String::new);
        // One game took 20 ms or more, so 999 take about 20 s or more.
        assert!(progress.bar.eta() > Duration::from_secs(10), "{:?}", progress.bar.eta());
    }
}
