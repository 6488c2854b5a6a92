//! A bounded, fair sample of a run's games, the same in whatever order they finish.
//!
//! Each pairing and way of ending has its own shelf, so a rare loss is not crowded out by ties.
//! A shelf keeps the games with the lowest hashes. When memory runs out every shelf gets shorter,
//! and once each holds a single game whole shelves go, those with a fault last. Nothing that was
//! dropped can come back, so the count of each game that is kept is exact.

use crate::record::{Fault, GameRecord, Header};
use crate::score::summary::Summary;
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

const MOST_BYTES: usize = 4_000_000;
const LONGEST_SHELF: usize = 1000;
const MOST_RETRIES: usize = 5;

/// Ordered so that shelves with a fault come first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Label {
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
pub struct Gallery {
    seed: u64,
    shelves: BTreeMap<Label, BTreeMap<u64, Kept>>,
    shelf_length: usize,
    /// This shelf and all after it have been dropped.
    first_dropped: Option<Label>,
    bytes: usize,
}

impl Gallery {
    pub fn new(header: &Header) -> Gallery {
        Gallery::seeded(header.seed)
    }

    /// The seed decides which games are kept when not all can be.
    fn seeded(seed: u64) -> Gallery {
        let shelves = BTreeMap::new();
        Gallery { seed, shelves, shelf_length: LONGEST_SHELF, first_dropped: None, bytes: 0 }
    }

    pub fn add(&mut self, record: &GameRecord) {
        let (label, key) = self.place(record);
        if self.first_dropped.is_some_and(|dropped| label >= dropped) {
            return;
        }
        let shelf = self.shelves.entry(label).or_default();
        if let Some(kept) = shelf.get_mut(&key) {
            kept.times_played += 1;
            if record.game < kept.record.game {
                self.bytes -= weight(&kept.record);
                kept.record = trimmed(record);
                self.bytes += weight(&kept.record);
            }
        } else if shelf.len() < self.shelf_length || shelf.keys().next_back() > Some(&key) {
            let record = trimmed(record);
            self.bytes += weight(&record);
            shelf.insert(key, Kept { record, times_played: 1 });
            self.bytes -= truncate(shelf, self.shelf_length);
        }
        while self.bytes > MOST_BYTES {
            self.make_room();
        }
    }

    /// The page for the run whose games these are.
    pub fn page(&self, summary: &Summary) -> String {
        super::run::page(summary, &self.fairest_first())
    }

    /// The first game of every shelf, then the second of every shelf, and so on.
    fn fairest_first(&self) -> Vec<&Kept> {
        let shelves = self.shelves.values();
        let mut games: Vec<_> = shelves.flat_map(|shelf| shelf.values().enumerate()).collect();
        games.sort_by_key(|&(depth, _)| depth);
        games.into_iter().map(|(_, kept)| kept).collect()
    }

    fn place(&self, record: &GameRecord) -> (Label, u64) {
        let mut hasher = DefaultHasher::new();
        (self.seed, &record.x, &record.o, record.result).hash(&mut hasher);
        for (faults, is_forfeit) in [(&record.faults, true), (&record.retries, false)] {
            faults.first().map(|fault| (is_forfeit, fault.seat, fault.kind)).hash(&mut hasher);
        }
        let is_clean = record.faults.is_empty() && record.retries.is_empty();
        let label = Label { is_clean, hash: hasher.finish() };
        record.moves.hash(&mut hasher);
        record.chat.iter().for_each(|line| line.text.hash(&mut hasher));
        (label, hasher.finish())
    }

    fn make_room(&mut self) {
        if self.shelf_length > 1 {
            self.shelf_length = self.shelf_length * 7 / 8;
            for shelf in self.shelves.values_mut() {
                self.bytes -= truncate(shelf, self.shelf_length);
            }
        } else if let Some((label, mut shelf)) = self.shelves.pop_last() {
            self.bytes -= truncate(&mut shelf, 0);
            self.first_dropped = Some(label);
        }
    }
}

/// Returns the bytes that it freed.
fn truncate(shelf: &mut BTreeMap<u64, Kept>, length: usize) -> usize {
    let excess = shelf.len().saturating_sub(length);
    (0..excess).filter_map(|_| shelf.pop_last()).map(|(_, kept)| weight(&kept.record)).sum()
}

fn trimmed(record: &GameRecord) -> Box<GameRecord> {
    let mut record = record.clone();
    record.retries.truncate(MOST_RETRIES);
    record.retries.shrink_to_fit();
    Box::new(record)
}

/// Roughly the memory that a kept game takes, with its share of a shelf.
fn weight(record: &GameRecord) -> usize {
    const SHELF_SHARE: usize = 200;
    let fault = |fault: &Fault| {
        let Fault { bot, message, board, sent, reply, returned, stderr, .. } = fault;
        let optional = [sent, reply, returned, stderr].into_iter().flatten();
        size_of::<Fault>() + optional.chain([bot, message, board]).map(String::len).sum::<usize>()
    };
    SHELF_SHARE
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
    use crate::report::samples;

    fn gallery(records: impl Iterator<Item = GameRecord>) -> Gallery {
        let mut gallery = Gallery::seeded(1);
        records.for_each(|record| gallery.add(&record));
        gallery
    }

    fn contents(gallery: &Gallery) -> Vec<(u64, u64)> {
        gallery.fairest_first().iter().map(|kept| (kept.record.game, kept.times_played)).collect()
    }

    /// One of 20,000 distinct games among 40 pairings.
    fn numbered(game: u64) -> GameRecord {
        let moves = vec![game as usize % 20_000; 30];
        GameRecord { game, moves, ..samples::win(&format!("bot-{}", game % 40), "bob") }
    }

    #[test]
    fn equal_games_are_kept_once_under_the_lowest_number() {
        let records = [7, 3, 9].map(|game| GameRecord { game, ..samples::win("ada", "bob") });
        assert_eq!(contents(&gallery(records.into_iter())), [(3, 3)]);
    }

    #[test]
    fn a_full_gallery_is_fair_exact_and_the_same_in_any_order() {
        let forwards = contents(&gallery((1..=40_000).map(numbered)));
        assert_eq!(forwards, contents(&gallery((1..=40_000).rev().map(numbered))));
        assert!((1_000..10_000).contains(&forwards.len()));
        assert!(forwards.iter().all(|&(_, times_played)| times_played == 2));
        let of_pairing = |bot| forwards.iter().filter(|(game, _)| game % 40 == bot).count();
        assert!((0..40).all(|bot| of_pairing(bot) == forwards.len() / 40));
    }

    #[test]
    fn a_rare_result_is_not_crowded_out() {
        let upset = GameRecord { result: GameResult::O, ..numbered(50_000) };
        let kept = contents(&gallery((1..=20_000).map(numbered).chain([upset])));
        assert!(kept[..41].contains(&(50_000, 1)));
    }

    #[test]
    fn among_too_many_pairings_a_fault_comes_first() {
        let pairing = |game| GameRecord { game, ..samples::win(&format!("bot-{game}"), "bob") };
        let forfeit = GameRecord { faults: vec![samples::overwrite("bob")], ..pairing(30_000) };
        let kept = contents(&gallery((1..=20_000).map(pairing).chain([forfeit])));
        assert!(kept.len() < 20_000);
        assert_eq!(kept[0], (30_000, 1));
    }
}
