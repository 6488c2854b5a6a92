//! The subscribers that every run has: the record first, then the scores and the page's games.

use super::fingerprint::DataWatch;
use super::{Lineup, Scheduler};
use crate::arbiter::{Event, Events, Subscriber};
use crate::console;
use crate::error::{Error, Result};
use crate::game::Mark;
use crate::record::{GameRecord, Gates, Header, Writer};
use crate::report::html::GameSample;
use crate::score::Tally;
use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

pub struct Outputs {
    pub events: Events,
    /// First, so that a game which cannot be recorded is not scored either.
    writer: Rc<RefCell<Option<Writer>>>,
    pub tally: Rc<RefCell<Tally>>,
    pub games: Option<Rc<RefCell<GameSample>>>,
    data_watch: RefCell<DataWatch>,
}

impl Outputs {
    pub fn new(header: &Header, gates: Gates, wants_page: bool) -> Outputs {
        let events = Events::default();
        Outputs {
            writer: events.subscribe(None),
            tally: events.subscribe(Tally::new(header, gates)),
            games: wants_page.then(|| events.subscribe(GameSample::new(header.seed))),
            events,
            data_watch: RefCell::default(),
        }
    }

    pub fn record_to(&self, path: &Path, header: &Header, lineup: &Lineup) -> Result<()> {
        self.writer.replace(Some(Writer::create(path, header)?));
        self.data_watch.replace(DataWatch::new(header, &lineup.specs));
        Ok(())
    }

    /// Replays the games that the record already holds, and then records to it. `replaced` is
    /// given to extend it first.
    pub fn resume(
        &self,
        path: &Path,
        header: &Header,
        replaced: Option<&[String]>,
        lineup: &Lineup,
        scheduler: &mut dyn Scheduler,
    ) -> Result<()> {
        let (writer, begun) =
            Writer::resume(path, header, replaced, |game| match scheduler.replay(game) {
                true => lineup.recall(game).and_then(|()| self.events.emit(&Event::Finished(game))),
                false => Ok(()),
            })?;
        self.data_watch.replace(DataWatch::new(header, &lineup.specs));
        if let (Some(_), Some(due)) = (replaced, header.games) {
            let held = self.tally.borrow().games();
            console::note(&format!(
                "The record has {held} of the {due} games; {} to play",
                due - held
            ));
        }
        if begun.gates != header.gates {
            console::note("the record keeps the gates that it began with, for `referee report`");
        }
        self.writer.replace(Some(writer));
        Ok(())
    }

    pub fn is_recorded(&self) -> bool {
        self.writer.borrow().is_some()
    }

    pub fn add(&self, game: &mut GameRecord) -> Result<()> {
        for seat in Mark::BOTH {
            let written = self.data_watch.borrow_mut().take_written(game.name(seat));
            game.written.extend(written);
        }
        self.events.emit(&Event::Finished(game))
    }

    /// Closes the record of a run that ended with `outcome`.
    pub fn close(&self, outcome: Result<()>) -> Result<()> {
        let Some(writer) = self.writer.take() else { return outcome };
        let has_failed = outcome.as_ref().is_err_and(|error| *error != Error::Interrupted);
        outcome.and(writer.close(has_failed))
    }
}

impl Subscriber for Option<Writer> {
    fn notify(&mut self, event: &Event<'_>) -> Result<()> {
        match (self, event) {
            (Some(writer), Event::Finished(game)) => writer.append(game),
            _ => Ok(()),
        }
    }
}

impl Subscriber for Tally {
    fn notify(&mut self, event: &Event<'_>) -> Result<()> {
        if let Event::Finished(game) = event {
            self.add(game);
        }
        Ok(())
    }
}

impl Subscriber for GameSample {
    fn notify(&mut self, event: &Event<'_>) -> Result<()> {
        if let Event::Finished(game) = event {
            self.add(game);
        }
        Ok(())
    }
}
