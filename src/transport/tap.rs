//! The one way by which a bot's bytes reach a trace or a record: with its secrets hidden.

use crate::console;
use crate::secrets::Secrets;
use crate::text::{from_bytes, printable, shorten};
use std::rc::Rc;

const LONGEST_EXCERPT: usize = 2048;

#[derive(Debug, Clone, Default)]
pub struct Tap {
    /// What trace lines start with, when tracing is on.
    label: Option<Rc<str>>,
    secrets: Rc<Secrets>,
}

impl Tap {
    pub fn new(name: &str, trace: bool, secrets: Secrets) -> Tap {
        Tap { label: trace.then(|| printable(name).into()), secrets: Rc::new(secrets) }
    }

    /// The same tap, labelled with a game's number.
    pub fn in_game(&self, game: u64) -> Tap {
        let label = self.label.as_ref().map(|name| format!("game {game} {name}").into());
        Tap { label, secrets: self.secrets.clone() }
    }

    /// `direction` is `<-` to the bot, `->` from it, or `!` for its stderr.
    pub fn trace(&self, direction: &str, bytes: &[u8]) {
        if let Some(label) = self.label.as_ref().filter(|_| !bytes.is_empty()) {
            let text = self.hide(&from_bytes(bytes));
            console::line(&format!("{label} {direction} \"{}\"", printable(&text)));
        }
    }

    pub fn hide(&self, text: &str) -> String {
        self.secrets.hide(text)
    }

    /// The start of `bytes`, for evidence.
    pub fn excerpt(&self, bytes: &[u8]) -> Option<String> {
        (!bytes.is_empty()).then(|| shorten(&self.hide(&from_bytes(bytes)), LONGEST_EXCERPT).into())
    }
}
