//! A bot's exact chances against an opponent that picks any legal move.

use serde::{Serialize, Serializer};
use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Odds {
    pub win: Fraction,
    pub tie: Fraction,
    /// Forfeits included.
    pub loss: Fraction,
}

/// Its arithmetic gives `None` where the numbers grow too large.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Fraction {
    numerator: u128,
    denominator: u128,
}

impl Fraction {
    pub const ZERO: Fraction = Fraction { numerator: 0, denominator: 1 };
    pub const ONE: Fraction = Fraction { numerator: 1, denominator: 1 };

    pub fn divided_by(self, divisor: usize) -> Option<Fraction> {
        Some(Fraction { denominator: self.denominator.checked_mul(divisor as u128)?, ..self })
    }

    pub fn plus(self, other: Fraction) -> Option<Fraction> {
        let common = greatest_common_divisor(self.denominator, other.denominator);
        let denominator = (self.denominator / common).checked_mul(other.denominator)?;
        let [a, b] = [self, other].map(|it| it.numerator.checked_mul(denominator / it.denominator));
        Some(Fraction { numerator: a?.checked_add(b?)?, denominator })
    }

    pub fn share(self) -> f64 {
        self.numerator as f64 / self.denominator as f64
    }
}

fn greatest_common_divisor(a: u128, b: u128) -> u128 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

/// In lowest terms.
impl fmt::Display for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let common = greatest_common_divisor(self.denominator, self.numerator);
        match self.denominator / common {
            1 => write!(f, "{}", self.numerator / common),
            denominator => write!(f, "{}/{denominator}", self.numerator / common),
        }
    }
}

impl Serialize for Fraction {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
