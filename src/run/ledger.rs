//! Where each finished game goes: the record first, then the scores and the page.

use crate::console;
use crate::error::{Error, Result};
use crate::game::Mark;
use crate::record::{GameRecord, GameSet, Header, Writer};
use crate::report::html::GameSample;
use crate::score::{Gates, Tally};
use std::path::Path;

pub struct Ledger {
    pub tally: Tally,
    pub games: Option<GameSample>,
    writer: Option<Writer>,
    /// The bots that are no longer the ones that the record began with.
    changed_bots: Vec<String>,
}

impl Ledger {
    pub fn new(header: &Header, gates: Gates, wants_page: bool) -> Ledger {
        Ledger {
            tally: Tally::new(header, gates),
            games: wants_page.then(|| GameSample::new(header.seed)),
            writer: None,
            changed_bots: Vec::new(),
        }
    }

    pub fn record_to(&mut self, path: &Path, header: &Header) -> Result<()> {
        self.writer = Some(Writer::create(path, header)?);
        Ok(())
    }

    /// Scores the games that the record already holds, and returns their numbers.
    pub fn resume(&mut self, path: &Path, header: &Header) -> Result<GameSet> {
        let mut done = GameSet::default();
        let (writer, begun) = Writer::resume(path, header, |game| {
            if done.insert(game.game) {
                self.score(game);
            }
        })?;
        for (bot, what) in begun.changed_bots(header) {
            console::warn(&format!("{bot} has changed since {} was begun: {what}", path.display()));
            self.changed_bots.push(bot);
        }
        if begun.gates != header.gates {
            console::note(
                "the record keeps the gates that it was begun with, for `referee report`",
            );
        }
        self.writer = Some(writer);
        Ok(done)
    }

    /// A game that cannot be recorded is not scored, so the table never says more than the record.
    pub fn add(&mut self, game: &mut GameRecord) -> Result<()> {
        for seat in Mark::BOTH {
            if self.changed_bots.iter().any(|bot| bot == game.name(seat)) {
                game.changed.push(seat);
            }
        }
        if let Some(writer) = &mut self.writer {
            writer.append(game)?;
        }
        self.score(game);
        Ok(())
    }

    /// Closes the record of a run that ended with `outcome`.
    pub fn close(&mut self, outcome: Result<()>) -> Result<()> {
        let Some(writer) = self.writer.take() else { return outcome };
        if matches!(outcome, Err(Error::Run(_) | Error::Usage(_))) {
            writer.discard_if_unused();
        }
        outcome.and(writer.close())
    }

    fn score(&mut self, game: &GameRecord) {
        self.tally.add(game);
        self.games.iter_mut().for_each(|games| games.add(game));
    }
}
