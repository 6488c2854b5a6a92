//! The games of each ordered pair of bots. A thousand bots make a million pairs, so each is small.

use super::repeats::{Sample, Samples};
use super::summary::Pairing;
use crate::game::BySeat;
use serde::{Serialize, Serializer};
use std::fmt;
use std::rc::Rc;

/// For each bot, its pairings as X, sorted by opponent.
#[derive(Debug, Clone, Default)]
pub struct Pairings(Vec<Vec<PairingTally>>);

/// Each begins with the opponent, which as a field beside it would make it half as large again.
#[derive(Debug, Clone)]
enum PairingTally {
    /// With no sample if both bots forfeited.
    OneGame(u32, Option<Sample>),
    Several(u32, Box<(u32, Samples<3>)>),
}

impl Pairings {
    /// `sample` is from X's side, and `None` for a game that both forfeited.
    pub fn add(&mut self, bots: BySeat<usize>, sample: Option<Sample>) {
        if self.0.len() <= bots.x {
            self.0.resize_with(bots.x + 1, Vec::new);
        }
        let row = &mut self.0[bots.x];
        match row.binary_search_by_key(&bots.o, PairingTally::opponent) {
            Ok(index) => row[index].add(sample),
            Err(index) => row.insert(index, PairingTally::OneGame(bots.o as u32, sample)),
        }
    }

    /// The games in which `x` was X, by opponent. `place_of` renumbers and orders the opponents.
    pub fn of(&self, x: usize, place_of: &[usize]) -> Vec<(usize, Counts)> {
        let row = self.0.get(x).into_iter().flatten();
        let mut row: Vec<_> = row.map(|it| (place_of[it.opponent()], it.counts())).collect();
        row.sort_by_key(|&(o, _)| o);
        row
    }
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

impl PairingTally {
    fn opponent(&self) -> usize {
        let (PairingTally::OneGame(bot, _) | PairingTally::Several(bot, _)) = *self;
        bot as usize
    }

    fn counts(&self) -> Counts {
        match self {
            PairingTally::OneGame(_, None) => Counts { games: 1, ..Counts::default() },
            PairingTally::OneGame(_, Some(sample)) => {
                let results = [0, 1, 2].map(|points| u32::from(points == sample.half_points));
                Counts { games: 1, results, independent: 1, ..Counts::default() }
            }
            PairingTally::Several(_, several) => {
                let (games, samples) = &**several;
                Counts {
                    games: *games,
                    results: samples.all().map(|count| count as u32),
                    independent: samples.independent().iter().sum::<u64>() as u32,
                    only_repeats: samples.only_repeats(),
                    repeats_whole_games: samples.repeats_whole_games(),
                }
            }
        }
    }

    fn add(&mut self, sample: Option<Sample>) {
        if let PairingTally::OneGame(opponent, first) = *self {
            *self = PairingTally::Several(opponent, Box::default());
            self.add(first);
        }
        if let PairingTally::Several(_, several) = self {
            several.0 += 1;
            if let Some(sample) = sample {
                several.1.add(sample);
            }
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
