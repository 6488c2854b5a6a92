//! Counting results so that a game which deterministic bots only repeat is counted once.

use std::collections::BTreeMap;

/// With more openings than this, replays are too rare to be worth the memory of spotting them.
const MOST_OPENINGS: usize = 100_000;

/// How a game, or a pair of games, came out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sample {
    pub half_points: u8,
    /// Enough of the moves' fingerprint to notice that a replay went another way.
    pub digest: u16,
}

/// Samples by their half points, of which there are `SCORES` different numbers.
#[derive(Debug, Clone)]
pub struct Samples<const SCORES: usize> {
    all: [u64; SCORES],
    /// One for each opening.
    firsts: [u32; SCORES],
    /// Dropped as soon as any opening has come out in two ways.
    unvaried: Option<ByOpening>,
}

/// The first entry is held in place, since most of a tournament's pairings have no other.
#[derive(Debug, Clone, Default)]
struct ByOpening {
    first: Option<(u64, Sample)>,
    others: BTreeMap<u64, Sample>,
}

impl ByOpening {
    /// How this opening came out the first time, which may be now.
    fn first_sample(&mut self, opening: u64, sample: Sample) -> Sample {
        match *self.first.get_or_insert((opening, sample)) {
            (first, earlier) if first == opening => earlier,
            _ => *self.others.entry(opening).or_insert(sample),
        }
    }

    fn len(&self) -> usize {
        usize::from(self.first.is_some()) + self.others.len()
    }
}

impl<const SCORES: usize> Default for Samples<SCORES> {
    fn default() -> Self {
        Samples { all: [0; SCORES], firsts: [0; SCORES], unvaried: Some(ByOpening::default()) }
    }
}

impl<const SCORES: usize> Samples<SCORES> {
    /// Returns whether the sample adds anything, rather than being one more repeat.
    pub fn add(&mut self, opening: u64, sample: Sample) -> bool {
        self.all[usize::from(sample.half_points)] += 1;
        let Some(openings) = &mut self.unvaried else { return true };
        let known = openings.len();
        if openings.first_sample(opening, sample) != sample || openings.len() > MOST_OPENINGS {
            self.unvaried = None;
            return true;
        }
        let is_first = openings.len() > known;
        self.firsts[usize::from(sample.half_points)] += u32::from(is_first);
        is_first
    }

    /// Every sample, repeats included.
    pub fn all(&self) -> [u64; SCORES] {
        self.all
    }

    /// Whether openings were replayed, and always came out the same.
    pub fn only_repeats(&self) -> bool {
        self.independent() != self.all
    }

    /// The counts for intervals and tests: one sample for each opening, if none has varied.
    pub fn independent(&self) -> [u64; SCORES] {
        if self.unvaried.is_some() { self.firsts.map(u64::from) } else { self.all }
    }
}
