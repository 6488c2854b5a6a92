//! Counting different games in bounded memory.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

const MAX_FINGERPRINTS: usize = 1_500_000;
const BATCHES: usize = 50;

pub fn fingerprint(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Keeps the smallest fingerprints. Once some are dropped, how closely the rest lie gives the count.
#[derive(Debug)]
pub struct Distinct {
    /// A list takes half the memory of a tree, so new ones wait in a small tree and join it together.
    sorted: Vec<u64>,
    recent: BTreeSet<u64>,
    capacity: usize,
    is_exact: bool,
}

impl Default for Distinct {
    fn default() -> Distinct {
        let (sorted, recent) = Default::default();
        Distinct { sorted, recent, capacity: MAX_FINGERPRINTS, is_exact: true }
    }
}

impl Distinct {
    pub fn add(&mut self, fingerprint: u64) {
        if self.sorted.binary_search(&fingerprint).is_err() {
            self.recent.insert(fingerprint);
        }
        if self.kept() > self.capacity {
            self.is_exact = false;
            if self.sorted.last() > self.recent.last() {
                self.sorted.pop();
            } else {
                self.recent.pop_last();
            }
        }
        if self.recent.len() > self.capacity / BATCHES {
            self.sorted.extend(std::mem::take(&mut self.recent));
            // The stable sort merges two sorted runs in one pass.
            self.sorted.sort();
        }
    }

    fn kept(&self) -> usize {
        self.sorted.len() + self.recent.len()
    }

    pub fn is_exact(&self) -> bool {
        self.is_exact
    }

    pub fn count(&self) -> u64 {
        let kept = self.kept() as u64;
        match self.sorted.last().max(self.recent.last()) {
            Some(&largest) if !self.is_exact => {
                let share_kept = largest as f64 / u64::MAX as f64;
                (((kept - 1) as f64 / share_kept) as u64).max(kept + 1)
            }
            _ => kept,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counted_twice_over(values: u64) -> Distinct {
        let mut distinct = Distinct { capacity: 2_500, ..Distinct::default() };
        (0..2 * values).for_each(|value| distinct.add(fingerprint(value % values)));
        distinct
    }

    #[test]
    fn the_count_is_exact_up_to_the_capacity_and_close_beyond_it() {
        let full = counted_twice_over(2_500);
        assert_eq!((full.count(), full.is_exact()), (2_500, true));
        let overfull = counted_twice_over(30_000);
        assert!(!overfull.is_exact());
        // Four standard errors, each one part in the square root of the capacity.
        assert!(overfull.count().abs_diff(30_000) < 2_400, "{}", overfull.count());
    }

    #[test]
    fn exactly_the_smallest_are_kept() {
        let distinct = counted_twice_over(30_000);
        let mut all: Vec<u64> = (0..30_000_u64).map(fingerprint).collect();
        all.sort_unstable();
        let mut kept = [distinct.sorted, Vec::from_iter(distinct.recent)].concat();
        kept.sort_unstable();
        assert_eq!(kept, all[..2_500]);
    }
}
