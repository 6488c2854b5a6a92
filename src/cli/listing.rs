//! What `report` prints of single games.

use super::output::written;
use crate::bot::BotOptions;
use crate::error::{Error, Result};
use crate::game::Mark;
use crate::record::{GameRecord, Header};
use crate::run::{Conditions, Lineup, input};
use crate::spec::{BotSpec, Roster};
use std::collections::BTreeMap;
use std::io::{BufWriter, Stdout, Write};
use std::time::Duration;

/// Prints games in the order of the schedule, though a record has them as they finished.
pub struct Listing {
    out: BufWriter<Stdout>,
    next: u64,
    waiting: BTreeMap<u64, String>,
}

impl Listing {
    pub fn new() -> Listing {
        Listing { out: BufWriter::new(std::io::stdout()), next: 1, waiting: BTreeMap::new() }
    }

    pub fn add(&mut self, game: u64, text: String) -> Result<()> {
        self.waiting.insert(game, text);
        while let Some(text) = self.waiting.remove(&self.next) {
            written(self.out.write_all(text.as_bytes()))?;
            self.next += 1;
        }
        Ok(())
    }

    /// Prints those that came after a missing one.
    pub fn finish(mut self) -> Result<()> {
        for text in self.waiting.values() {
            written(self.out.write_all(text.as_bytes()))?;
        }
        written(self.out.flush())
    }
}

/// The bot is made only to know its protocol and its limits. It is never started.
pub fn print_input(header: &Header, game: &GameRecord, seat: Mark, roster: &Roster) -> Result<()> {
    let name = game.name(seat);
    let entrant = header.bots.iter().find(|bot| bot.name == name);
    let entrant = entrant
        .ok_or_else(|| Error::usage("a lobby's record does not say what its players were sent"))?;
    let entry = roster.bots.iter().find(|bot| bot.name == name).cloned();
    let spec = entry.map_or_else(|| BotSpec::at(&entrant.address), Ok).map_err(Error::usage)?;
    let [timeout, margin] =
        [entrant.timeout_us, entrant.margin_us].map(|it| it.map(Duration::from_micros));
    let spec = BotSpec { name: name.into(), timeout, margin, clock: entrant.clock, ..spec };
    let conditions = Conditions {
        timeout: None,
        margin: None,
        has_clock: header.clock.is_some(),
        sandbox: None,
        memory: None,
        options: BotOptions::new(None, Duration::ZERO, false, Default::default()),
    };
    let sent = input::of(&Lineup::new(vec![spec], &conditions)?, header, game, seat)?;
    written(std::io::stdout().write_all(&sent))
}
