//! The one way by which a bot's bytes reach a trace or a record: with the run's secrets hidden.

use crate::console;
use crate::secrets::Redactor;
use crate::text::{printable, shorten};
use std::rc::Rc;

const MAX_EXCERPT: usize = 2048;

#[derive(Debug, Clone, Default)]
pub struct Tracer {
    pub name: Rc<str>,
    /// What trace lines start with, when tracing is on.
    label: Option<Rc<str>>,
    redactor: Rc<Redactor>,
}

impl Tracer {
    pub fn new(name: &str, trace: bool, redactor: Rc<Redactor>) -> Tracer {
        Tracer { name: name.into(), label: trace.then(|| printable(name).into()), redactor }
    }

    /// The same tracer, labelled with a game's number.
    pub fn in_game(&self, game: u64) -> Tracer {
        let label = self.label.as_ref().map(|name| format!("game {game} {name}").into());
        Tracer { name: self.name.clone(), label, redactor: self.redactor.clone() }
    }

    pub fn is_on(&self) -> bool {
        self.label.is_some()
    }

    /// A whole message. `direction` is `<-` to the bot, `->` from it, or `!` for its stderr.
    pub fn trace(&self, direction: &str, bytes: &[u8]) {
        self.trace_start(direction, bytes, bytes.len());
    }

    fn trace_start(&self, direction: &str, bytes: &[u8], length: usize) {
        if let Some(label) = &self.label
            && length > 0
        {
            let text = self.redactor.hide_part(bytes, 0..length);
            console::line(&format!("{label} {direction} \"{}\"", printable(&text)));
        }
    }

    pub fn hide(&self, text: &str) -> String {
        self.redactor.hide(text)
    }

    pub fn hide_from(&self, bytes: &[u8], start: usize) -> String {
        self.redactor.hide_part(bytes, start..bytes.len())
    }

    /// `bytes` from `start` on, as far as evidence goes.
    pub fn excerpt(&self, bytes: &[u8], start: usize) -> Option<String> {
        let text = self.hide_from(bytes, start);
        (!text.is_empty()).then(|| shorten(&text, MAX_EXCERPT).into())
    }
}

/// Traces bytes as they are read. What may be the start of a secret waits for the next read.
#[derive(Debug)]
pub struct TracedStream {
    pub tracer: Tracer,
    direction: &'static str,
    held: Vec<u8>,
}

impl TracedStream {
    pub fn new(tracer: Tracer, direction: &'static str) -> TracedStream {
        TracedStream { tracer, direction, held: Vec::new() }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        if self.tracer.label.is_some() {
            self.held.extend(bytes);
            let length = self.tracer.redactor.settled_length(&self.held);
            self.tracer.trace_start(self.direction, &self.held, length);
            self.held.drain(..length);
        }
    }

    /// For the end of a message.
    pub fn flush(&mut self) {
        self.tracer.trace(self.direction, &std::mem::take(&mut self.held));
    }
}

impl Drop for TracedStream {
    fn drop(&mut self) {
        self.flush();
    }
}
