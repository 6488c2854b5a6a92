//! A bounded, fair sample of a run's games, the same in whatever order they finish.
//!
//! Each pairing and way of ending has its own group, so a rare loss is not crowded out by ties.
//! A group keeps the games with the lowest hashes. When memory runs out every group gets shorter,
//! and once each holds a single game whole groups go, those with a fault last. Nothing that was
//! dropped can come back, so the count of each game that is kept is exact.

use crate::record::{Fault, GameRecord};
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

const MAX_BYTES: usize = 4_000_000;
const MAX_GROUP_LENGTH: usize = 1000;
const MAX_RETRIES: usize = 5;

/// Ordered so that groups with a fault come first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct GroupKey {
    is_clean: bool,
    hash: u64,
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
    groups: BTreeMap<GroupKey, BTreeMap<u64, Kept>>,
    group_length: usize,
    /// This group and all after it have been dropped.
    first_dropped: Option<GroupKey>,
    bytes: usize,
}

impl GameSample {
    /// The seed decides which games are kept when not all can be.
    pub fn new(seed: u64) -> GameSample {
        let groups = BTreeMap::new();
        GameSample { seed, groups, group_length: MAX_GROUP_LENGTH, first_dropped: None, bytes: 0 }
    }

    pub fn add(&mut self, record: &GameRecord) {
        let (group_key, key) = self.keys(record);
        if self.first_dropped.is_some_and(|dropped| group_key >= dropped) {
            return;
        }
        let group = self.groups.entry(group_key).or_default();
        if let Some(kept) = group.get_mut(&key) {
            kept.times_played += 1;
            if record.game < kept.record.game {
                self.bytes -= bytes_of(&kept.record);
                kept.record = trimmed(record);
                self.bytes += bytes_of(&kept.record);
            }
        } else if group.len() < self.group_length || group.keys().next_back() > Some(&key) {
            let record = trimmed(record);
            self.bytes += bytes_of(&record);
            group.insert(key, Kept { record, times_played: 1 });
            self.bytes -= truncate(group, self.group_length);
        }
        while self.bytes > MAX_BYTES {
            self.make_room();
        }
    }

    /// The first game of every group, then the second of every group, and so on.
    pub(super) fn fairest_first(&self) -> Vec<&Kept> {
        let groups = self.groups.values();
        let mut games: Vec<_> = groups.flat_map(|group| group.values().enumerate()).collect();
        games.sort_by_key(|&(depth, _)| depth);
        games.into_iter().map(|(_, kept)| kept).collect()
    }

    fn keys(&self, record: &GameRecord) -> (GroupKey, u64) {
        let mut hasher = DefaultHasher::new();
        (self.seed, &record.x, &record.o, record.result).hash(&mut hasher);
        for (faults, is_forfeit) in [(&record.faults, true), (&record.retries, false)] {
            faults.first().map(|fault| (is_forfeit, fault.seat, fault.kind)).hash(&mut hasher);
        }
        let is_clean = record.faults.is_empty() && record.retries.is_empty();
        let group_key = GroupKey { is_clean, hash: hasher.finish() };
        record.moves.hash(&mut hasher);
        for line in &record.chat {
            line.text.hash(&mut hasher);
        }
        (group_key, hasher.finish())
    }

    fn make_room(&mut self) {
        if self.group_length > 1 {
            self.group_length = self.group_length * 7 / 8;
            for group in self.groups.values_mut() {
                self.bytes -= truncate(group, self.group_length);
            }
        } else if let Some((group_key, mut group)) = self.groups.pop_last() {
            self.bytes -= truncate(&mut group, 0);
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
        + record.chat.iter().map(|line| size_of_val(line) + line.text.len()).sum::<usize>()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::GameResult;
    use crate::report::test_data;

    fn sample(records: impl Iterator<Item = GameRecord>) -> GameSample {
        let mut sample = GameSample::new(1);
        for record in records {
            sample.add(&record);
        }
        sample
    }

    fn contents(sample: &GameSample) -> Vec<(u64, u64)> {
        sample.fairest_first().iter().map(|kept| (kept.record.game, kept.times_played)).collect()
    }

    /// One of 20,000 distinct games among 40 pairings.
    fn numbered(game: u64) -> GameRecord {
        let moves = vec![game as usize % 20_000; 30];
        GameRecord { game, moves, ..test_data::win(&format!("bot-{}", game % 40), "bob") }
    }

    #[test]
    fn equal_games_are_kept_once_under_the_lowest_number() {
        let records = [7, 3, 9].map(|game| GameRecord { game, ..test_data::win("ada", "bob") });
        assert_eq!(contents(&sample(records.into_iter())), [(3, 3)]);
    }

    #[test]
    fn a_full_sample_is_fair_exact_and_the_same_in_any_order() {
        let forwards = contents(&sample((1..=40_000).map(numbered)));
        assert_eq!(forwards, contents(&sample((1..=40_000).rev().map(numbered))));
        assert!((1_000..10_000).contains(&forwards.len()));
        assert!(forwards.iter().all(|&(_, times_played)| times_played == 2));
        let of_pairing = |bot| forwards.iter().filter(|(game, _)| game % 40 == bot).count();
        assert!((0..40).all(|bot| of_pairing(bot) == forwards.len() / 40));
    }

    #[test]
    fn a_rare_result_is_not_crowded_out() {
        let upset = GameRecord { result: GameResult::O, ..numbered(50_000) };
        let kept = contents(&sample((1..=20_000).map(numbered).chain([upset])));
        assert!(kept[..41].contains(&(50_000, 1)));
    }

    #[test]
    fn among_too_many_pairings_a_fault_comes_first() {
        let pairing = |game| GameRecord { game, ..test_data::win(&format!("bot-{game}"), "bob") };
        let forfeit = GameRecord { faults: vec![test_data::overwrite("bob")], ..pairing(30_000) };
        let kept = contents(&sample((1..=20_000).map(pairing).chain([forfeit])));
        assert!(kept.len() < 20_000);
        assert_eq!(kept[0], (30_000, 1));
    }
}
