//! How likely it is that a bot which plays at random only seems to have changed.

/// An audit of 3x3 has up to 4,520 positions, so that this errs in under one audit of 100.
pub const NEGLIGIBLE: f64 = 1e-6;

/// After this many answers, a bot that picks evenly from more than `seen` moves would have shown
/// another: 21 for one move, 37 for two, 70 for four.
pub fn answers_to_see_all(seen: usize) -> u32 {
    let (seen, choices) = (seen as f64, seen as f64 + 1.0);
    ((NEGLIGIBLE / choices).ln() / (seen / choices).ln()).ceil() as u32
}

/// How many of a position's answers were of some kind.
#[derive(Debug, Clone, Copy)]
pub struct Share {
    pub hits: u64,
    pub answers: u64,
}

/// The shares of one position in the baseline and now. For an unchanged bot, the hits fall at
/// random among the answers of both.
#[derive(Debug, Clone, Copy)]
pub struct Shift {
    pub before: Share,
    pub now: Share,
}

impl Shift {
    /// That so many hits or more are among the new answers: Fisher's exact test.
    pub fn chance(self) -> f64 {
        let Shift { before, now } = self;
        let hits = before.hits + now.hits;
        let all = ln_choose(before.answers + now.answers, hits);
        let exactly = |new| ln_choose(now.answers, new) + ln_choose(before.answers, hits - new);
        (now.hits..=hits.min(now.answers)).map(|new| (exactly(new) - all).exp()).sum()
    }

    /// How many more new hits there are than expected, and the variance of that.
    pub fn excess(self) -> (f64, f64) {
        let (old, new) = (self.before.answers as f64, self.now.answers as f64);
        let rate = (self.before.hits + self.now.hits) as f64 / (old + new);
        (self.now.hits as f64 - new * rate, old * new * rate * (1.0 - rate) / (old + new - 1.0))
    }
}

fn ln_choose(all: u64, some: u64) -> f64 {
    let ln_factorial = |number: u64| libm::lgamma(number as f64 + 1.0);
    ln_factorial(all) - ln_factorial(some) - ln_factorial(all - some)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_coin_needs_21_throws_to_show_both_sides() {
        // 2 × (1/2)^21 is the first such power below a millionth, and 3 × (2/3)^37 likewise.
        assert_eq!([1, 2].map(answers_to_see_all), [21, 37]);
    }

    #[test]
    fn the_chances_are_those_of_fishers_tea_tasting() {
        let of_four = |hits| Share { hits, answers: 4 };
        for (right, in_70) in [(4, 1.0), (3, 17.0), (0, 70.0)] {
            let shift = Shift { before: of_four(4 - right), now: of_four(right) };
            assert!((shift.chance() * 70.0 - in_70).abs() < 1e-9, "{shift:?}");
        }
    }
}
