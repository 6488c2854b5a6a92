//! Progress, notes and warnings on stderr. A closed pipe is never an error.

use crate::text::printable;
use indicatif::{ProgressBar, ProgressStyle};
use std::cell::RefCell;
use std::io::{IsTerminal, Write, stderr};

thread_local! {
    static PROGRESS: RefCell<Option<ProgressBar>> = const { RefCell::new(None) };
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
    PROGRESS.with_borrow(|bar| bar.as_ref().map_or_else(write, |bar| bar.suspend(write)));
}

/// A bar on stderr while it lives, if that is a terminal.
pub struct Progress(Option<ProgressBar>);

impl Progress {
    pub fn new(noun: &str, done: u64, total: Option<u64>) -> Progress {
        let template = match total {
            Some(_) => format!("{{bar:30}} {{human_pos}}/{{human_len}} {noun}, {{eta}} left"),
            None => format!("{{human_pos}} {noun}"),
        };
        let bar = ProgressStyle::with_template(&template).ok().filter(|_| stderr().is_terminal());
        let bar = bar.map(|style| {
            total
                .map_or_else(ProgressBar::no_length, ProgressBar::new)
                .with_style(style)
                .with_position(done)
        });
        PROGRESS.set(bar.clone());
        Progress(bar)
    }

    pub fn advance(&self) {
        if let Some(bar) = &self.0 {
            bar.inc(1);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(bar) = PROGRESS.take() {
            bar.finish_and_clear();
        }
    }
}
