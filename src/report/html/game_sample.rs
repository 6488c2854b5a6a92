//! A bounded, fair sample of a run's games, the same in whatever order they finish.
//!
//! Each pairing and way of ending has its own group, so a rare loss is not crowded out by ties.
//! A group keeps the games with the lowest hashes. When memory runs out every group gets shorter,
//! and once each holds a single game whole groups go, those with a fault last. Nothing that was
//! dropped can come back, so the count of each game that is kept is exact.

use crate::game::Mark;
use crate::record::{Fault, FaultKind, GameRecord};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

/// About 10,000 games on 3x3.
const MAX_BYTES: usize = 7_000_000;
const MAX_GROUP_LENGTH: usize = 16_000;
/// Of one game. `report --game` prints its logs whole.
const MAX_LOG_BYTES: usize = 200_000;
const MAX_RETRIES: usize = 5;
const MAX_FIRST_FAULTS: usize = 300;
/// Up to this number, a game can be found through an equal one that stands for it.
const MAX_INDEXED_GAME: u64 = 50_000;

/// Ordered so that groups with a fault come first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GroupKey {
    is_clean: bool,
    hash: u64,
}

#[derive(Debug, Default)]
struct Group {
    played: u64,
    games: BTreeMap<u64, Kept>,
}

#[derive(Debug)]
pub struct Kept {
    /// The lowest-numbered of the equal games.
    pub record: Box<GameRecord>,
    pub times_played: u64,
}

#[derive(Debug)]
pub struct GameSample {
    seed: u64,
    groups: BTreeMap<GroupKey, Group>,
    group_length: usize,
    /// This group and all after it have been dropped.
    first_dropped: Option<GroupKey>,
    bytes: usize,
    /// The number of each early game, and its key in its group.
    index: Vec<(u64, u64)>,
    /// The game that the summary names for a bot's forfeits (`true`) or retries of one kind.
    first_faults: BTreeMap<(String, FaultKind, bool), Box<GameRecord>>,
}

impl GameSample {
    /// The seed decides which games are kept when not all can be.
    pub fn new(seed: u64) -> GameSample {
        GameSample {
            seed,
            groups: BTreeMap::new(),
            group_length: MAX_GROUP_LENGTH,
            first_dropped: None,
            bytes: 0,
            index: Vec::new(),
            first_faults: BTreeMap::new(),
        }
    }

    pub fn add(&mut self, record: &GameRecord) {
        self.keep_if_first_fault(record);
        let (group_key, key) = self.keys(record);
        if self.first_dropped.is_some_and(|dropped| group_key >= dropped) {
            return;
        }
        if record.game <= MAX_INDEXED_GAME {
            self.index.push((record.game, key));
        }
        let Group { played, games } = self.groups.entry(group_key).or_default();
        *played += 1;
        if let Some(kept) = games.get_mut(&key) {
            kept.times_played += 1;
            if record.game < kept.record.game {
                self.bytes -= bytes_of(&kept.record);
                kept.record = trimmed(record);
                self.bytes += bytes_of(&kept.record);
            }
        } else if games.len() < self.group_length || games.keys().next_back() > Some(&key) {
            let record = trimmed(record);
            self.bytes += bytes_of(&record);
            games.insert(key, Kept { record, times_played: 1 });
            self.bytes -= truncate(games, self.group_length);
        }
        while self.bytes > MAX_BYTES {
            self.make_room();
        }
    }

    /// A game of every two bots, then the first of every other group, then the second of every
    /// group, and so on.
    pub(super) fn fairest_first(&self) -> Vec<&Kept> {
        let (mut games, mut pairs) = (Vec::new(), HashSet::new());
        for group in self.groups.values() {
            for (depth, kept) in group.games.values().enumerate() {
                let GameRecord { x, o, .. } = &*kept.record;
                let is_new_pair = pairs.insert((x.min(o), x.max(o)));
                games.push((if is_new_pair { 0 } else { depth + 1 }, kept));
            }
        }
        games.sort_by_key(|&(round, _)| round);
        games.into_iter().map(|(_, kept)| kept).collect()
    }

    pub(super) fn first_faults(&self) -> impl Iterator<Item = &GameRecord> {
        self.first_faults.values().map(|record| &**record)
    }

    pub(super) fn equal_to(&self, record: &GameRecord) -> Option<&Kept> {
        let (group_key, key) = self.keys(record);
        self.groups.get(&group_key)?.games.get(&key)
    }

    /// A game's group, and how many games that had: 0 if it was dropped.
    pub(super) fn group_of(&self, record: &GameRecord) -> (GroupKey, u64) {
        let (key, _) = self.keys(record);
        (key, self.groups.get(&key).map_or(0, |group| group.played))
    }

    /// From the number of a kept game to the numbers of the others that it stands for.
    pub(super) fn equal_games(&self) -> HashMap<u64, Vec<u64>> {
        let kept = self.groups.values().flat_map(|group| &group.games);
        let numbers: HashMap<u64, u64> = kept.map(|(&key, kept)| (key, kept.record.game)).collect();
        let mut equal = HashMap::<u64, Vec<u64>>::new();
        for (game, key) in &self.index {
            if let Some(first) = numbers.get(key)
                && first != game
            {
                equal.entry(*first).or_default().push(*game);
            }
        }
        for games in equal.values_mut() {
            games.sort_unstable();
        }
        equal
    }

    fn keep_if_first_fault(&mut self, record: &GameRecord) {
        for (faults, is_forfeit) in [(&record.faults, true), (&record.retries, false)] {
            for fault in faults {
                let key = (fault.bot.clone(), fault.kind, is_forfeit);
                if self.first_faults.get(&key).is_none_or(|first| record.game < first.game) {
                    self.first_faults.insert(key, trimmed(record));
                }
                if self.first_faults.len() > MAX_FIRST_FAULTS {
                    self.first_faults.pop_last();
                }
            }
        }
    }

    /// Games are equal if nothing but their times and requests tells them apart.
    fn keys(&self, record: &GameRecord) -> (GroupKey, u64) {
        let mut hasher = DefaultHasher::new();
        (self.seed, &record.x, &record.o, record.result).hash(&mut hasher);
        let retries = &record.retries[..record.retries.len().min(MAX_RETRIES)];
        for faults in [&record.faults, retries] {
            let kind_in = |seat| faults.iter().find(|it| it.seat == seat).map(|it| it.kind);
            Mark::BOTH.map(kind_in).hash(&mut hasher);
        }
        let is_clean = record.faults.is_empty() && retries.is_empty();
        let group_key = GroupKey { is_clean, hash: hasher.finish() };
        (&record.moves, record.forced).hash(&mut hasher);
        for Fault { ply, message, reply, stderr, exit, .. } in record.faults.iter().chain(retries) {
            (ply, message, reply, stderr, exit).hash(&mut hasher);
        }
        for line in &record.chat {
            line.text.hash(&mut hasher);
        }
        (group_key, hasher.finish())
    }

    fn make_room(&mut self) {
        if self.group_length > 1 {
            self.group_length = self.group_length * 7 / 8;
            for group in self.groups.values_mut() {
                self.bytes -= truncate(&mut group.games, self.group_length);
            }
        } else if let Some((group_key, mut group)) = self.groups.pop_last() {
            self.bytes -= truncate(&mut group.games, 0);
            self.first_dropped = Some(group_key);
        }
    }
}

/// Returns the bytes that it freed.
fn truncate(group: &mut BTreeMap<u64, Kept>, length: usize) -> usize {
    let excess = group.len().saturating_sub(length);
    (0..excess).filter_map(|_| group.pop_last()).map(|(_, kept)| bytes_of(&kept.record)).sum()
}

fn trimmed(record: &GameRecord) -> Box<GameRecord> {
    let mut record = record.clone();
    record.retries.truncate(MAX_RETRIES);
    record.retries.shrink_to_fit();
    let room = MAX_LOG_BYTES / record.logs.len().max(1);
    for log in &mut record.logs {
        *log = crate::text::without_middle(log, room).into();
    }
    record.faults.iter_mut().for_each(|fault| fault.log = None);
    Box::new(record)
}

/// Roughly the memory that a kept game takes, with its share of a group.
fn bytes_of(record: &GameRecord) -> usize {
    const GROUP_SHARE: usize = 200;
    let fault = |fault: &Fault| {
        let Fault { bot, message, board, sent, reply, returned, stderr, .. } = fault;
        let optional = [sent, reply, returned, stderr].into_iter().flatten();
        size_of::<Fault>() + optional.chain([bot, message, board]).map(String::len).sum::<usize>()
    };
    GROUP_SHARE
        + size_of::<GameRecord>()
        + (record.x.len() + record.o.len())
        + (size_of_val(&*record.moves) + size_of_val(&*record.times_us))
        + record.faults.iter().chain(&record.retries).map(fault).sum::<usize>()
        + record.messages.iter().chain(&record.logs).map(String::len).sum::<usize>()
        + record.chat.iter().map(|line| size_of_val(line) + line.text.len()).sum::<usize>()
}
