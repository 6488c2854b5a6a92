//! The rule sets. Each says how it differs from the plain game, and only `Position` asks it.

use super::{Cell, Mark, Outcome, Point, Position};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Variant {
    #[default]
    Plain,
}

impl Variant {
    pub(super) fn rule_set(self) -> &'static dyn RuleSet {
        match self {
            Variant::Plain => &Plain,
        }
    }

    pub fn is_plain(&self) -> bool {
        *self == Variant::Plain
    }
}

/// Each method's default is the plain rule.
pub(super) trait RuleSet {
    /// In cell order, in an unfinished position.
    fn legal_moves(&self, position: &Position) -> Vec<Cell> {
        position.free_cells().filter(|&cell| position.check(cell).is_ok()).collect()
    }

    /// Whether `mark` on `from` makes a row in the direction of `step` that wins.
    fn wins_along(&self, position: &Position, from: Point, step: Point, mark: Mark) -> bool {
        position.rules().wins_with(1 + position.run(from, step, mark).count())
    }

    /// How the game ends in a position that no row has won, if it does.
    fn outcome_without_a_row(&self, position: &Position) -> Option<Outcome> {
        (position.moves().len() == position.cells().len()).then_some(Outcome::Tie)
    }
}

struct Plain;

impl RuleSet for Plain {}
