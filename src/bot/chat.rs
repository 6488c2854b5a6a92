//! The chat of one game: recorded, shown to people, and never passed from one bot to another.

use crate::game::Mark;
use crate::protocol::apl::Alphabet;
use crate::record::ChatLine;
use crate::text;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use tokio::sync::Notify;

const MAX_LINES: usize = 50;
const MAX_LINE: usize = 300;
/// Leaves room for their name, so that the other end keeps all that was sent.
const MAX_PERSONS_LINE: usize = 200;

#[derive(Debug, Clone)]
pub struct Said {
    /// Counts the game's lines from 1.
    pub number: u64,
    pub by_person: bool,
    pub line: ChatLine,
}

/// Keeps the latest lines only.
#[derive(Debug, Default)]
pub struct Chat {
    lines: RefCell<VecDeque<Said>>,
    changed: Notify,
    carrier: Cell<Option<Alphabet>>,
}

impl Chat {
    pub fn say(&self, seat: Mark, words: &str) {
        self.add(seat, text::shorten(words.trim(), MAX_LINE).into_owned(), false);
    }

    /// Keeps and returns the words as they will be sent. `None` if nothing carries them.
    pub fn say_as_person(&self, seat: Mark, words: &str) -> Option<String> {
        let sent = self.carrier.get()?.spell(&text::shorten(words.trim(), MAX_PERSONS_LINE));
        self.add(seat, sent.clone(), true);
        Some(sent)
    }

    fn add(&self, seat: Mark, text: String, by_person: bool) {
        if text.is_empty() {
            return;
        }
        let mut lines = self.lines.borrow_mut();
        let number = lines.back().map_or(1, |last| last.number + 1);
        if lines.len() == MAX_LINES {
            lines.pop_front();
        }
        lines.push_back(Said { number, by_person, line: ChatLine { seat, text } });
        self.changed.notify_waiters();
    }

    /// The first line still held whose number is above `seen`.
    pub fn after(&self, seen: u64) -> Option<Said> {
        self.lines.borrow().iter().find(|said| said.number > seen).cloned()
    }

    /// Waits for `after(seen)`. Safe to cancel.
    pub async fn next(&self, seen: u64) -> Said {
        loop {
            match self.after(seen) {
                Some(said) => return said,
                None => self.changed.notified().await,
            }
        }
    }

    /// Notes that one seat's protocol carries chat. Sessions call it as they are made.
    pub fn carry(&self, alphabet: Alphabet) {
        self.carrier.set(Some(alphabet));
    }

    pub fn is_carried(&self) -> bool {
        self.carrier.get().is_some()
    }

    pub fn lines(&self) -> Vec<ChatLine> {
        self.lines.borrow().iter().map(|said| said.line.clone()).collect()
    }
}
