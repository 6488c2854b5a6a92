//! Where each finished game goes: the record first, then the scores and the page.

use crate::error::{Error, Result};
use crate::record::{GameRecord, GameSet, Header, Writer};
use crate::report::html::Gallery;
use crate::score::{Gates, Tally};
use std::path::Path;

pub struct Ledger {
    pub tally: Tally,
    pub gallery: Option<Gallery>,
    writer: Option<Writer>,
}

impl Ledger {
    pub fn new(header: &Header, gates: Gates, wants_page: bool) -> Ledger {
        Ledger {
            tally: Tally::new(header, gates),
            gallery: wants_page.then(|| Gallery::new(header)),
            writer: None,
        }
    }

    pub fn record_to(&mut self, path: &Path, header: &Header) -> Result<()> {
        self.writer = Some(Writer::create(path, header)?);
        Ok(())
    }

    /// Scores the games that the record already holds, and returns their numbers.
    pub fn resume(&mut self, path: &Path, header: &Header) -> Result<GameSet> {
        let mut done = GameSet::default();
        let writer = Writer::resume(path, header, |game| {
            if done.insert(game.game) {
                self.score(game);
            }
        })?;
        self.writer = Some(writer);
        Ok(done)
    }

    /// A game that cannot be recorded is not scored, so the table never says more than the record.
    pub fn add(&mut self, game: &GameRecord) -> Result<()> {
        self.writer.iter_mut().try_for_each(|writer| writer.append(game))?;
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
        self.gallery.iter_mut().for_each(|gallery| gallery.add(game));
    }
}
