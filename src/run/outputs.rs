//! Where every run's games go: the record first, then the scores and the page's games.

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
use tokio::task::spawn_blocking;

pub struct Outputs {
    pub events: Events,
    /// First, so that a game which cannot be recorded is not scored either.
    recorder: RefCell<Option<Recorder>>,
    pub tally: Rc<RefCell<Tally>>,
    pub games: Option<Rc<RefCell<GameSample>>>,
}

struct Recorder {
    writer: Writer,
    data_watch: DataWatch,
}

impl Outputs {
    pub fn new(header: &Header, gates: Gates, wants_page: bool) -> Outputs {
        let events = Events::default();
        Outputs {
            recorder: RefCell::default(),
            tally: events.subscribe(Tally::new(header, gates)),
            games: wants_page.then(|| events.subscribe(GameSample::new(header.seed))),
            events,
        }
    }

    pub fn record_to(&self, path: &Path, header: &Header, lineup: &Lineup) -> Result<()> {
        let (writer, data_watch) =
            (Writer::create(path, header)?, DataWatch::new(header, &lineup.specs));
        self.recorder.replace(Some(Recorder { writer, data_watch }));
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
        let data_watch = DataWatch::new(header, &lineup.specs);
        self.recorder.replace(Some(Recorder { writer, data_watch }));
        Ok(())
    }

    pub fn is_recorded(&self) -> bool {
        self.recorder.borrow().is_some()
    }

    pub fn add(&self, mut games: Vec<GameRecord>) -> Result<()> {
        let recorded =
            self.recorder.borrow_mut().as_mut().map_or(Ok(()), |it| it.record(&mut games));
        self.score(&games).and(recorded)
    }

    /// Waits for the disk on another thread. It must not be cancelled.
    pub async fn add_without_pausing(&self, mut games: Vec<GameRecord>) -> Result<()> {
        let Some(mut recorder) = self.recorder.take() else { return self.score(&games) };
        let recording = spawn_blocking(move || (recorder.record(&mut games), recorder, games));
        let (recorded, recorder, games) = recording.await.map_err(Error::bug)?;
        self.recorder.replace(Some(recorder));
        self.score(&games).and(recorded)
    }

    fn score(&self, games: &[GameRecord]) -> Result<()> {
        games.iter().try_for_each(|game| self.events.emit(&Event::Finished(game)))
    }

    /// Closes the record of a run that ended with `outcome`.
    pub fn close(&self, outcome: Result<()>) -> Result<()> {
        let Some(Recorder { writer, .. }) = self.recorder.take() else { return outcome };
        let has_failed = outcome.as_ref().is_err_and(|error| *error != Error::Interrupted);
        outcome.and(writer.close(has_failed))
    }
}

impl Recorder {
    /// Leaves in `games` those that are in the record.
    fn record(&mut self, games: &mut Vec<GameRecord>) -> Result<()> {
        for index in 0..games.len() {
            let game = &mut games[index];
            for seat in Mark::BOTH {
                game.written.extend(self.data_watch.take_written(game.name(seat)));
            }
            self.writer.append(game).inspect_err(|_| games.truncate(index))?;
        }
        Ok(())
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
