//! Seeded randomness. Resumed and sharded runs rely on these sequences never changing.

use super::Mark;
use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;

#[derive(Debug, Clone)]
pub struct Dice(Pcg32);

impl Dice {
    /// An independent sequence for each seed and path, such as a game's number and a seat.
    pub fn new(seed: u64, path: &[u64]) -> Dice {
        let state = path.iter().fold(scramble(seed), |state, &step| scramble(state ^ step));
        Dice(Pcg32::new(state, scramble(state)))
    }

    /// All the randomness of one seat in one game.
    pub fn for_seat(seed: u64, game: u64, seat: Mark) -> Dice {
        Dice::new(seed, &[game, seat as u64])
    }

    pub fn roll(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// A number in `0..bound`. The bias, `bound` in 2^64, is far too small to observe.
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.roll()) * bound as u128) >> 64) as usize
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> Option<T> {
        choices.get(self.below(choices.len())).copied()
    }
}

/// The SplitMix64 finaliser: PCG streams with neighbouring seeds are correlated without it.
fn scramble(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}
