//! Reads several records of one run as one, in roughly the order of the schedule.

use super::{GameRecord, Header, Reader, Schedule, Shard};
use crate::console;
use crate::error::{Error, Result};
use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

const GAMES_PER_BLOCK: u64 = 256;
const MAX_CONFLICTS_LISTED: usize = 20;

/// Games of which there are different copies.
#[derive(Debug, Clone, serde::Serialize)]
pub struct Conflicts {
    pub games: u64,
    /// The lowest of their numbers.
    pub first: Vec<u64>,
}

pub struct Merge {
    /// Of the whole run, not of a shard.
    pub header: Header,
    /// Those of the records that are shards.
    pub shards: Vec<Shard>,
    /// Of each record.
    headers: Vec<Header>,
    /// Games that came more than once alike, and were given once.
    pub repeated: u64,
    conflicting: BTreeSet<u64>,
    /// A digest of each game so far, in blocks by its number. 0 is no game.
    digests: HashMap<u64, Box<[u16; GAMES_PER_BLOCK as usize]>>,
    schedule: Schedule,
    /// Each record with its next game.
    records: Vec<(Reader, Option<GameRecord>)>,
    lowest: BinaryHeap<Reverse<(u64, usize)>>,
}

impl Merge {
    pub fn open(paths: &[PathBuf]) -> Result<Merge> {
        let (mut whole, mut shards, mut records) =
            (None::<Header>, Vec::new(), Vec::<(Reader, _)>::new());
        let mut headers = Vec::new();
        // Of two copies of a game the first is counted, and the order given must not choose it.
        let mut paths = paths.to_vec();
        paths.sort_unstable();
        for path in &paths {
            let mut reader = Reader::open(path)?;
            let empty = || {
                Error::Usage(format!(
                    "{} holds no record; give a file written by --record",
                    path.display()
                ))
            };
            let mut header = reader.header()?.ok_or_else(empty)?;
            shards.extend(header.shard.take());
            if let (Some(whole), Some((first, _))) = (&whole, records.first()) {
                let (name, first) = (reader.name(), first.name());
                let differences = header.differences(whole);
                if !differences.is_empty() {
                    return Err(Error::Usage(format!(
                        "{name} is of another run than {first}: its {}; report them one at a time",
                        differences.join(", and its ")
                    )));
                }
            }
            whole.get_or_insert_with(|| header.clone());
            headers.push(header);
            records.push((reader, None));
        }
        let header = whole.ok_or_else(|| Error::Usage("give at least one record".into()))?;
        let schedule = Schedule::new(&header);
        let mut merge = Merge {
            header,
            shards,
            headers,
            repeated: 0,
            conflicting: BTreeSet::new(),
            digests: HashMap::new(),
            schedule,
            records,
            lowest: BinaryHeap::new(),
        };
        (0..merge.records.len()).try_for_each(|index| merge.advance(index).map(drop))?;
        Ok(merge)
    }

    pub fn next_game(&mut self) -> Result<Option<GameRecord>> {
        while let Some(Reverse((number, index))) = self.lowest.pop() {
            let Some(game) = self.advance(index)? else { continue };
            let block = self.digests.entry(number / GAMES_PER_BLOCK);
            let block = block.or_insert_with(|| Box::new([0; _]));
            let (known, digest) = (&mut block[(number % GAMES_PER_BLOCK) as usize], digest(&game));
            if *known == 0 {
                *known = digest;
                return Ok(Some(game));
            }
            if *known == digest {
                self.repeated += 1;
            } else {
                self.conflicting.insert(number);
            }
        }
        Ok(None)
    }

    pub fn has_given(&self, game: u64) -> bool {
        let block = self.digests.get(&(game / GAMES_PER_BLOCK));
        block.is_some_and(|block| block[(game % GAMES_PER_BLOCK) as usize] != 0)
    }

    pub fn conflicts(&self) -> Option<Conflicts> {
        let first: Vec<u64> = self.conflicting.iter().copied().take(MAX_CONFLICTS_LISTED).collect();
        (!first.is_empty()).then_some(Conflicts { games: self.conflicting.len() as u64, first })
    }

    /// Warns of the bots that are not the same in all records. Known once every game is read.
    pub fn changed_bots(&self) -> BTreeSet<String> {
        let readers = || self.records.iter().map(|(reader, _)| reader);
        let written = readers().flat_map(|reader| reader.written.iter().cloned()).collect();
        let (first, mut changed) = (self.records[0].0.name(), BTreeSet::new());
        for (name, header) in readers().map(Reader::name).zip(&self.headers) {
            for (bot, what) in self.header.changed_bots(header, &written) {
                console::warn(&format!("{bot} is not the same in {first} and {name}: {what}"));
                changed.insert(bot);
            }
        }
        changed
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

/// Never 0. Times are left out, since they differ each time that a game is played.
fn digest(game: &GameRecord) -> u16 {
    let mut hasher = DefaultHasher::new();
    (&game.moves, game.result).hash(&mut hasher);
    (hasher.finish() as u16).max(1)
}
