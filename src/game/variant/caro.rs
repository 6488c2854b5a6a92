//! Caro, as Gomocup plays it: a five that the opponent has shut in at both ends does not win.

use super::{RuleSet, check_five_in_a_row};
use crate::game::{Mark, Point, Position, Rules, RulesError, Size};

pub struct Caro;

impl RuleSet for Caro {
    fn explain(&self) -> &'static str {
        "A mark may go on any free cell. A row of five does not win if the opponent holds both \
         of its ends."
    }

    fn default_size(&self) -> Size {
        Size::GOMOKU
    }

    fn check_board(&self, rules: Rules) -> Result<(), RulesError> {
        check_five_in_a_row(rules, 5)
    }

    fn describe(&self, rules: Rules) -> String {
        format!("caro, {}", rules.row_text())
    }

    fn is_race_to_a_row(&self) -> bool {
        true
    }

    fn makes_row_along(&self, position: &Position, from: Point, step: Point, mark: Mark) -> bool {
        let (rules, length) = (position.rules(), 1 + position.run(from, step, mark).count());
        // The edge of the board does not block.
        let is_blocked = |step: Point| {
            let mut marks = rules.size.ray(from, step).map(|cell| position.cells()[cell]);
            marks.find(|&held| held != Some(mark)) == Some(Some(mark.other()))
        };
        let is_shut_in = || is_blocked(step) && is_blocked(step.map(|n| -n));
        rules.is_row(length) && (length > rules.k || !is_shut_in())
    }
}
