//! What becomes of a format that had to be found, for every kind of bot.

use crate::console;
use crate::protocol::Failure;
use crate::record::FoundFormat;
use crate::spec::BotSpec;
use crate::text::shell_words;
use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::rc::Rc;

/// What the bots of a run share.
#[derive(Default)]
pub struct Discovery {
    /// A gate or a test guards the bot's format too, so that must be written down.
    pub must_be_saved: Cell<bool>,
    /// The run is about these few bots, so a URL that answers only 404 is most likely mistyped.
    pub excuses_wrong_path: Cell<bool>,
    /// Those that have yet to go into the record.
    pub found: RefCell<Vec<FoundFormat>>,
    /// The bots for which a search found nothing.
    pub unknown: RefCell<HashSet<String>>,
}

/// For one bot.
#[derive(Default)]
pub struct Finder {
    name: String,
    /// How its format can be saved. A submission has no entry of its own to save it in.
    advice: Option<String>,
    pub shared: Rc<Discovery>,
}

impl Finder {
    pub fn new(spec: &BotSpec, shared: Rc<Discovery>) -> Finder {
        let bot = format!("{}={}", spec.name, spec.public_address);
        let advice = match &spec.defined_at {
            Some(place) => format!("add those keys to its entry, at {place}"),
            None => format!(
                "save it with `{}`, then give --roster roster.toml and the bot's name",
                shell_words(["referee", "check", &bot, "--save", "roster.toml"])
            ),
        };
        let is_submission = spec.program().is_some_and(|it| it.submission.is_some());
        Finder { name: spec.name.clone(), advice: (!is_submission).then_some(advice), shared }
    }

    /// `keys` are lines of a roster entry.
    pub fn accept(&self, keys: String) -> Result<(), Failure> {
        let line = keys.trim_end().replace('\n', "; ");
        console::note(&format!("Found the format of {}: {line}", self.name));
        if let (Some(advice), true) = (&self.advice, self.shared.must_be_saved.get()) {
            return Err(Failure::Usage(format!(
                "has a format of its own, which must be saved before a gate or a test can guard it; {advice}"
            )));
        }
        self.shared.found.borrow_mut().push(FoundFormat { bot: self.name.clone(), keys });
        Ok(())
    }

    pub fn note_nothing_found(&self) {
        self.shared.unknown.borrow_mut().insert(self.name.clone());
    }
}
