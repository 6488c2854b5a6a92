//! Progress, notes and warnings on stderr. A closed pipe is never an error.

use crate::text::printable;
use indicatif::{ProgressBar, ProgressStyle};
use std::io::{IsTerminal, Write, stderr};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// The bar that is on show, which any thread's lines must go above.
fn shown_bar() -> MutexGuard<'static, Option<ProgressBar>> {
    static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);
    BAR.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn note(message: &str) {
    line(&printable(message));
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

/// A bar on stderr while it lives, if that is a terminal.
pub struct Progress {
    bar: Option<ProgressBar>,
    shown_at: Instant,
}

impl Progress {
    pub fn new(noun: &str, done: u64, total: Option<u64>) -> Progress {
        let (bar, template) = match total {
            Some(total) => (
                ProgressBar::new(total),
                format!("{{bar:30}} {{human_pos}}/{{human_len}} {noun}, {{eta}} left  {{msg}}"),
            ),
            None => (ProgressBar::no_length(), format!("{{human_pos}} {noun}")),
        };
        let bar = match ProgressStyle::with_template(&template) {
            Ok(style) if stderr().is_terminal() => Some(bar.with_style(style).with_position(done)),
            _ => None,
        };
        shown_bar().clone_from(&bar);
        Progress { bar, shown_at: Instant::now() }
    }

    /// Says what is going on, as often as anyone could read it.
    pub fn show(&mut self, detail: impl FnOnce() -> String) {
        if let Some(bar) = &self.bar
            && self.shown_at.elapsed() > Duration::from_millis(200)
        {
            bar.set_message(detail());
            self.shown_at = Instant::now();
        }
    }

    pub fn advance(&self) {
        if let Some(bar) = &self.bar {
            bar.inc(1);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(bar) = shown_bar().take() {
            bar.finish_and_clear();
        }
    }
}
