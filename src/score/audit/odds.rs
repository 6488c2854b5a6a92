//! A bot's exact chances against an opponent that picks any free cell.

use super::summary::Grade;
use crate::game::Mark;
use serde::{Serialize, Serializer};
use std::collections::BTreeMap;
use std::fmt;

/// In lowest terms.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Fraction {
    numerator: u128,
    denominator: u128,
}

impl Fraction {
    fn new(numerator: u128, denominator: u128) -> Fraction {
        let (mut divisor, mut rest) = (denominator, numerator);
        while rest != 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        Fraction { numerator: numerator / divisor, denominator: denominator / divisor }
    }

    pub fn share(self) -> f64 {
        self.numerator as f64 / self.denominator as f64
    }
}

impl fmt::Display for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.denominator {
            1 => write!(f, "{}", self.numerator),
            denominator => write!(f, "{}/{denominator}", self.numerator),
        }
    }
}

impl Serialize for Fraction {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Odds {
    pub win: Fraction,
    pub tie: Fraction,
    /// Forfeits included.
    pub loss: Fraction,
}

impl Odds {
    /// From all the games of a deterministic bot in `seat`, counted by length and result. Games of
    /// one length are equally likely, since the opponent had as many choices in each.
    pub fn of(games: &BTreeMap<(usize, Grade), u64>, seat: Mark, cells: usize) -> Option<Odds> {
        let &(longest, _) = games.keys().next_back()?;
        let choices_from = |start: usize| {
            let mut plies = (start..longest).filter(|&ply| Mark::after(ply) != seat);
            plies.try_fold(1u128, |product, ply| product.checked_mul((cells - ply) as u128))
        };
        let denominator = choices_from(0)?;
        let chance = |grades: &[Grade]| {
            let ways = (games.iter().filter(|((_, grade), _)| grades.contains(grade)))
                .map(|(&(plies, _), &count)| choices_from(plies)?.checked_mul(count.into()));
            Some(Fraction::new(ways.sum::<Option<u128>>()?, denominator))
        };
        Some(Odds {
            win: chance(&[Grade::Win])?,
            tie: chance(&[Grade::Tie])?,
            loss: chance(&[Grade::Loss, Grade::Forfeit])?,
        })
    }
}
