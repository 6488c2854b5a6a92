//! Counting different games in bounded memory.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

/// At about 15 bytes each.
const MAX_FINGERPRINTS: usize = 1_500_000;

pub fn fingerprint(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Keeps the smallest fingerprints. Once some are dropped, how closely the rest lie gives the count.
#[derive(Debug)]
pub struct Distinct {
    smallest: BTreeSet<u64>,
    capacity: usize,
    is_exact: bool,
}

impl Default for Distinct {
    fn default() -> Distinct {
        Distinct { smallest: BTreeSet::new(), capacity: MAX_FINGERPRINTS, is_exact: true }
    }
}

impl Distinct {
    pub fn add(&mut self, fingerprint: u64) {
        self.smallest.insert(fingerprint);
        if self.smallest.len() > self.capacity {
            self.smallest.pop_last();
            self.is_exact = false;
        }
    }

    pub fn is_exact(&self) -> bool {
        self.is_exact
    }

    pub fn count(&self) -> u64 {
        let kept = self.smallest.len() as u64;
        match self.smallest.last() {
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
}
