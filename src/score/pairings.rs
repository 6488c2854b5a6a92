//! The games of each ordered pair of bots. A thousand bots make a million pairs, so each is small.

use super::repeats::{Sample, Samples};
use super::summary::Pairing;
use crate::game::BySeat;
use serde::{Serialize, Serializer};
use std::fmt;
use std::rc::Rc;

#[derive(Debug, Clone, Default)]
pub struct Pairings {
    /// For each bot, its opponents when it was X, sorted.
    rows: Vec<Vec<(u32, Entry)>>,
    tallies: Vec<PairingTally>,
}

#[derive(Debug, Clone, Copy)]
enum Entry {
    /// With no sample if both bots forfeited.
    OneGame(Option<Sample>),
    /// An index into `tallies`. A pointer would make every entry half as large again.
    Several(u32),
}

#[derive(Debug, Clone, Default)]
struct PairingTally {
    games: u32,
    samples: Samples<3>,
}

/// What the games of one pairing come to.
#[derive(Debug, Clone, Copy, Default)]
pub struct Counts {
    pub games: u32,
    /// O's wins, ties, X's wins.
    pub results: [u32; 3],
    /// How many of those are more than repeats.
    pub independent: u32,
    pub only_repeats: bool,
    pub repeats_whole_games: bool,
}

const _: () = assert!(size_of::<(u32, Entry)>() == 16);

impl Pairings {
    /// `sample` is from X's side, and `None` for a game that both forfeited.
    pub fn add(&mut self, bots: BySeat<usize>, sample: Option<Sample>) {
        if self.rows.len() <= bots.x {
            self.rows.resize_with(bots.x + 1, Vec::new);
        }
        let (row, opponent) = (&mut self.rows[bots.x], bots.o as u32);
        let entry = match row.binary_search_by_key(&opponent, |(bot, _)| *bot) {
            Ok(index) => &mut row[index].1,
            Err(index) => return row.insert(index, (opponent, Entry::OneGame(sample))),
        };
        match *entry {
            Entry::Several(index) => self.tallies[index as usize].add(sample),
            Entry::OneGame(first) => {
                let mut tally = PairingTally::default();
                tally.add(first);
                tally.add(sample);
                *entry = Entry::Several(self.tallies.len() as u32);
                self.tallies.push(tally);
            }
        }
    }

    /// The games in which `x` was X, by opponent. `place_of` renumbers and orders the opponents.
    pub fn of(&self, x: usize, place_of: &[usize]) -> Vec<(usize, Counts)> {
        let row = self.rows.get(x).into_iter().flatten();
        let mut row: Vec<_> =
            row.map(|&(o, entry)| (place_of[o as usize], self.counts(entry))).collect();
        row.sort_by_key(|&(o, _)| o);
        row
    }

    fn counts(&self, entry: Entry) -> Counts {
        match entry {
            Entry::OneGame(None) => Counts { games: 1, ..Counts::default() },
            Entry::OneGame(Some(sample)) => {
                let results = [0, 1, 2].map(|points| u32::from(points == sample.half_points));
                Counts { games: 1, results, independent: 1, ..Counts::default() }
            }
            Entry::Several(index) => self.tallies[index as usize].counts(),
        }
    }
}

impl PairingTally {
    fn add(&mut self, sample: Option<Sample>) {
        self.games += 1;
        if let Some(sample) = sample {
            self.samples.add(sample);
        }
    }

    fn counts(&self) -> Counts {
        let samples = &self.samples;
        Counts {
            games: self.games,
            results: samples.all().map(|count| count as u32),
            independent: samples.independent().iter().sum::<u64>() as u32,
            only_repeats: samples.only_repeats(),
            repeats_whole_games: samples.repeats_whole_games(),
        }
    }
}

/// The pairings of a summary. A million would be too large to hold, so each row is made when read.
#[derive(Clone)]
pub struct PairingList {
    bots: usize,
    row: Rc<dyn Fn(usize) -> Vec<Pairing>>,
}

impl PairingList {
    /// `row` gives the pairings in which a bot was X.
    pub fn new(bots: usize, row: impl Fn(usize) -> Vec<Pairing> + 'static) -> PairingList {
        PairingList { bots, row: Rc::new(row) }
    }

    pub fn iter(&self) -> impl Iterator<Item = Pairing> {
        (0..self.bots).flat_map(&*self.row)
    }
}

impl Serialize for PairingList {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl fmt::Debug for PairingList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
