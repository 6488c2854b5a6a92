//! Counting different games in bounded memory.

use std::hash::{DefaultHasher, Hash, Hasher};

const MAX_FINGERPRINTS: usize = 1_500_000;
const SHELF_BITS: u32 = 13;
/// A shelf grows by this many at a time, since doubling would waste a third of the memory.
const GROWTH: usize = 16;

pub fn fingerprint(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Keeps the smallest fingerprints. Once some are dropped, how closely the rest lie gives the count.
#[derive(Debug)]
pub struct Distinct {
    /// Sorted, and divided by their first bits, so that adding one never takes long.
    shelves: Vec<Vec<u64>>,
    kept: usize,
    capacity: usize,
    is_exact: bool,
}

impl Default for Distinct {
    fn default() -> Distinct {
        let shelves = vec![Vec::new(); 1 << SHELF_BITS];
        Distinct { shelves, kept: 0, capacity: MAX_FINGERPRINTS, is_exact: true }
    }
}

impl Distinct {
    pub fn add(&mut self, fingerprint: u64) {
        let number = (fingerprint >> (u64::BITS - SHELF_BITS)) as usize;
        let Some(shelf) = self.shelves.get_mut(number) else { return };
        let Err(place) = shelf.binary_search(&fingerprint) else { return };
        if shelf.len() == shelf.capacity() {
            shelf.reserve_exact(GROWTH);
        }
        shelf.insert(place, fingerprint);
        if self.kept < self.capacity {
            self.kept += 1;
        } else {
            self.drop_largest();
        }
    }

    /// Shelves above the largest go too, so what belongs on them is turned away at once.
    fn drop_largest(&mut self) {
        self.is_exact = false;
        while self.shelves.last_mut().is_some_and(|shelf| shelf.pop().is_none()) {
            self.shelves.pop();
        }
    }

    pub fn is_exact(&self) -> bool {
        self.is_exact
    }

    pub fn count(&self) -> u64 {
        let kept = self.kept as u64;
        match self.shelves.iter().flatten().next_back() {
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
        assert_eq!(distinct.shelves.concat(), all[..2_500]);
    }
}
