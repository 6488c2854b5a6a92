//! Reads several records of one run as one, in roughly the order of the schedule.

use super::{GameRecord, GameSet, Header, Reader, Schedule, Shard};
use crate::error::{Error, Result};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::path::PathBuf;

pub struct Merge {
    /// Of the whole run, not of a shard.
    pub header: Header,
    /// Those of the records that are shards.
    pub shards: Vec<Shard>,
    pub seen: GameSet,
    /// Games that came more than once, and were given once.
    pub repeated: u64,
    schedule: Schedule,
    /// Each record with its next game.
    records: Vec<(Reader, Option<GameRecord>)>,
    lowest: BinaryHeap<Reverse<(u64, usize)>>,
}

impl Merge {
    pub fn open(paths: &[PathBuf]) -> Result<Merge> {
        let (mut whole, mut shards, mut records) =
            (None::<Header>, Vec::new(), Vec::<(Reader, _)>::new());
        for path in paths {
            let mut reader = Reader::open(path)?;
            let empty = || {
                Error::Usage(format!(
                    "{} holds no record; give a file written by --record",
                    path.display()
                ))
            };
            let mut header = reader.header()?.ok_or_else(empty)?;
            shards.extend(header.shard.take());
            let differences = header.differences(whole.as_ref().unwrap_or(&header));
            if let Some((first, _)) = records.first().filter(|_| !differences.is_empty()) {
                return Err(Error::Usage(format!(
                    "{} is of another run than {}: its {}; report them one at a time",
                    reader.name(),
                    first.name(),
                    differences.join(", and its ")
                )));
            }
            whole.get_or_insert(header);
            records.push((reader, None));
        }
        let header = whole.ok_or_else(|| Error::Usage("give at least one record".into()))?;
        let schedule = Schedule::new(&header);
        let mut merge = Merge {
            header,
            shards,
            seen: GameSet::default(),
            repeated: 0,
            schedule,
            records,
            lowest: BinaryHeap::new(),
        };
        (0..merge.records.len()).try_for_each(|index| merge.advance(index).map(drop))?;
        Ok(merge)
    }

    pub fn next_game(&mut self) -> Result<Option<GameRecord>> {
        while let Some(Reverse((number, index))) = self.lowest.pop() {
            let game = self.advance(index)?;
            if self.seen.insert(number) {
                return Ok(game);
            }
            self.repeated += 1;
        }
        Ok(None)
    }

    /// The records whose last line was cut short. Known once every game is read.
    pub fn torn(&self) -> impl Iterator<Item = &str> {
        self.records.iter().filter(|(reader, _)| reader.is_torn()).map(|(reader, _)| reader.name())
    }

    /// Reads ahead in one record, and returns the game that was next in it.
    fn advance(&mut self, index: usize) -> Result<Option<GameRecord>> {
        let (reader, next) = &mut self.records[index];
        let following = reader.game(&self.header, &self.schedule)?;
        self.lowest.extend(following.as_ref().map(|game| Reverse((game.game, index))));
        Ok(std::mem::replace(next, following))
    }
}
