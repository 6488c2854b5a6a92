//! The rule sets. Each says how it differs from the plain game, and only `game` asks it.

mod caro;
mod gravity;
mod misere;
#[cfg(test)]
mod reference_tests;
mod renju;
mod ultimate;

pub use ultimate::SmallBoard;

use super::{Cell, Mark, Outcome, Point, Position, Rules, RulesError, Size};
use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Variant {
    /// Any free cell, and k in a row wins
    #[default]
    Plain,
    /// Nine small boards on 9x9, where each move picks the opponent's board
    Ultimate,
    /// Connect Four: a mark falls down its column; 6x7 and four in a row
    Gravity,
    /// Five in a row on 15x15, with shapes that X may not make
    Renju,
    /// Five in a row on 15x15, unless the opponent holds both ends
    Caro,
    /// Any free cell, and k in a row loses
    Misere,
}

impl Variant {
    pub const ALL: &[Variant] = &[
        Variant::Plain,
        Variant::Ultimate,
        Variant::Gravity,
        Variant::Renju,
        Variant::Caro,
        Variant::Misere,
    ];

    pub(super) fn rule_set(self) -> &'static dyn RuleSet {
        match self {
            Variant::Plain => &Plain,
            Variant::Ultimate => &ultimate::Ultimate,
            Variant::Gravity => &gravity::Gravity,
            Variant::Renju => &renju::Renju,
            Variant::Caro => &caro::Caro,
            Variant::Misere => &misere::Misere,
        }
    }

    pub fn is_plain(&self) -> bool {
        *self == Variant::Plain
    }

    pub fn look(self) -> Look {
        self.rule_set().look()
    }

    /// Whether nearly any free cell may be played.
    pub fn places_freely(self) -> bool {
        self.rule_set().places_freely()
    }

    /// Whether the game is a race to a row on the whole board, with marks placed freely. Only then
    /// may a player judge a position by its open rows and threats.
    pub fn is_race_to_a_row(self) -> bool {
        self.rule_set().is_race_to_a_row()
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// How the players of a game draw its board, and name a move on it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Look {
    Grid,
    SmallBoards,
    Columns,
    Stones,
}

/// Each method's default is the plain rule, but for shortcuts, which a rule set must ask for.
pub(super) trait RuleSet {
    fn default_size(&self) -> Size {
        Size::CLASSIC
    }

    fn default_k(&self, size: Size) -> usize {
        size.default_k()
    }

    /// Refuses a board that the game is not played on, and says what would be right.
    fn check_board(&self, _rules: Rules) -> Result<(), RulesError> {
        Ok(())
    }

    /// What follows the size in the name of a game.
    fn describe(&self, rules: Rules) -> String {
        rules.row_text()
    }

    /// What a player needs to be told beyond what a row does.
    fn explain(&self) -> &'static str {
        "A mark may go on any free cell."
    }

    fn look(&self) -> Look {
        Look::Grid
    }

    fn places_freely(&self) -> bool {
        true
    }

    fn is_race_to_a_row(&self) -> bool {
        false
    }

    /// Why the side to move may not play `cell`, other than that it is taken. It follows a "but".
    fn forbids(&self, _position: &Position, _cell: Cell) -> Option<String> {
        None
    }

    /// In cell order, in an unfinished position.
    fn legal_moves(&self, position: &Position) -> Vec<Cell> {
        position.free_cells().filter(|&cell| position.check(cell).is_ok()).collect()
    }

    /// What the legal moves depend on besides the marks on the board.
    fn state_off_the_board(&self, _position: &Position) -> Option<u16> {
        None
    }

    /// Whether `mark` on `from` makes a row in the direction of `step` that ends the game.
    fn makes_row_along(&self, position: &Position, from: Point, step: Point, mark: Mark) -> bool {
        position.rules().is_row(1 + position.run(from, step, mark).count())
    }

    fn makes_row(&self, position: &Position, cell: Cell, mark: Mark) -> bool {
        let (size, from) = (position.size(), position.size().point(cell));
        size.directions().iter().any(|&step| self.makes_row_along(position, from, step, mark))
    }

    /// The row that `mark` has made by playing `last`; empty if it has made none.
    fn final_row(&self, position: &Position, last: Cell, mark: Mark) -> Vec<Cell> {
        let (size, from) = (position.size(), position.size().point(last));
        (size.directions().iter())
            .find(|&&step| self.makes_row_along(position, from, step, mark))
            .map(|&step| position.run(from, step, mark).chain([last]).collect())
            .unwrap_or_default()
    }

    /// Who has won once `maker` has made a row.
    fn winner_by_row(&self, maker: Mark) -> Mark {
        maker
    }

    /// How the game ends in a position without a row, if it does.
    fn outcome_without_a_row(&self, position: &Position) -> Option<Outcome> {
        (position.moves().len() == position.cells().len()).then_some(Outcome::Tie)
    }

    /// A sentence on why a finished game went as it did, where the board does not make it plain.
    fn explain_end(&self, _position: &Position) -> Option<String> {
        None
    }

    /// Row by row, in a game that has them.
    fn small_boards(&self, _position: &Position) -> Vec<SmallBoard> {
        Vec::new()
    }
}

struct Plain;

impl RuleSet for Plain {
    fn is_race_to_a_row(&self) -> bool {
        true
    }

    fn legal_moves(&self, position: &Position) -> Vec<Cell> {
        let mut moves = Vec::with_capacity(position.cells().len());
        moves.extend(position.free_cells());
        moves
    }
}

/// For the relatives of gomoku, whose board has no side shorter than `min_side`.
fn check_five_in_a_row(rules: Rules, min_side: usize) -> Result<(), RulesError> {
    let Rules { size, k, variant, .. } = rules;
    if !size.is_flat() || size.rows().min(size.cols()) < min_side {
        return Err(RulesError::NoRoomForFive { variant, side: min_side, size });
    }
    if k != 5 {
        return Err(RulesError::NotFive(variant, k));
    }
    Ok(())
}
