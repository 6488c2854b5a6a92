//! Standard input, shared by every seat that a person takes at this terminal.

use crate::protocol::MAX_REPLY;
use std::io::{BufRead, Read, stdin};
use tokio::sync::mpsc;

#[derive(Default)]
pub struct Keyboard {
    lines: Option<mpsc::Receiver<String>>,
    unread: Option<String>,
}

impl Keyboard {
    /// The next line, trimmed, or `None` at the end of input. Safe to cancel.
    pub async fn line(&mut self) -> Option<String> {
        match self.unread.take() {
            Some(line) => Some(line),
            None => self.lines.get_or_insert_with(read_in_background).recv().await,
        }
    }

    /// Makes `line` the next one again.
    pub fn put_back(&mut self, line: String) {
        self.unread = Some(line);
    }
}

/// A read from stdin cannot be cancelled, so it gets a plain thread that nothing waits for at exit.
fn read_in_background() -> mpsc::Receiver<String> {
    let (sender, receiver) = mpsc::channel(1);
    std::thread::spawn(move || {
        loop {
            let mut bytes = Vec::new();
            let read = stdin().lock().take(MAX_REPLY as u64).read_until(b'\n', &mut bytes);
            let line = String::from_utf8_lossy(&bytes).trim().to_owned();
            if !matches!(read, Ok(1..)) || sender.blocking_send(line).is_err() {
                return;
            }
        }
    });
    receiver
}
