//! Connect Four, on any flat board: a mark falls to the lowest free cell of its column.

use super::{Look, RuleSet};
use crate::game::notation::cell_text;
use crate::game::{Cell, Point, Position, Rules, RulesError, Size};

pub struct Gravity;

impl RuleSet for Gravity {
    fn explain(&self) -> &'static str {
        "A mark is dropped into a column, and falls to its free cell with the highest row \
         number."
    }

    fn default_size(&self) -> Size {
        Size::flat(6, 7)
    }

    fn default_k(&self, _size: Size) -> usize {
        4
    }

    fn check_board(&self, rules: Rules) -> Result<(), RulesError> {
        if rules.size.is_flat() {
            return Ok(());
        }
        Err(RulesError::GravityNotFlat(rules.size))
    }

    fn describe(&self, rules: Rules) -> String {
        format!("gravity, {}", rules.row_text())
    }

    fn look(&self) -> Look {
        Look::Columns
    }

    fn places_freely(&self) -> bool {
        false
    }

    fn forbids(&self, position: &Position, cell: Cell) -> Option<String> {
        let col = cell % position.size().cols();
        match position.lowest_free_cell(col) {
            None => Some(format!("column {col} is full")),
            Some(lowest) if cell < lowest => Some(format!(
                "the mark would float; in column {col} it falls to {}",
                cell_text(position.size(), lowest)
            )),
            Some(_) => None,
        }
    }

    fn legal_moves(&self, position: &Position) -> Vec<Cell> {
        let mut moves = Vec::with_capacity(position.size().cols());
        moves.extend((0..position.size().cols()).filter_map(|col| position.lowest_free_cell(col)));
        moves.sort_unstable();
        moves
    }
}

impl Position {
    /// The point that a player means by naming a column: where a mark lands or, in a column that
    /// is full or off the board, its top, which the judge will refuse.
    pub fn point_in_column(&self, col: i64) -> Point {
        let top = [0, 0, col];
        let lowest = self.size().cell(top).and_then(|col| self.lowest_free_cell(col));
        lowest.map_or(top, |cell| self.size().point(cell))
    }

    fn lowest_free_cell(&self, col: usize) -> Option<Cell> {
        let (rows, cols) = (self.size().rows(), self.size().cols());
        (0..rows).rev().map(|row| row * cols + col).find(|&cell| self.cells()[cell].is_none())
    }
}
