//! Misère: the plain game, but whoever makes a row loses.

use super::{Plain, RuleSet};
use crate::game::{Cell, Mark, Outcome, Position, Rules};

pub struct Misere;

impl RuleSet for Misere {
    fn describe(&self, rules: Rules) -> String {
        format!("misere, {} loses", rules.row_text())
    }

    fn legal_moves(&self, position: &Position) -> Vec<Cell> {
        Plain.legal_moves(position)
    }

    fn winner_by_row(&self, maker: Mark) -> Mark {
        maker.other()
    }

    fn explain_end(&self, position: &Position) -> Option<String> {
        let Outcome::Won(winner) = position.outcome()? else { return None };
        Some(format!("{} made {}, which loses.", winner.other(), position.rules().row_text()))
    }
}
