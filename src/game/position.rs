//! A position that legal play has reached. No other kind can be built.
//!
//! It knows no rules itself. What is legal, what makes a row and who has then won are asked of the
//! rule set, so that the judge, the solver and the pages cannot disagree.

use super::variant::RuleSet;
use super::{BoardError, BySeat, Cell, Dice, Mark, Point, Rules, Size, SmallBoard};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Outcome {
    Won(Mark),
    Tie,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum IllegalMove {
    #[error("cell {0} is played after the game has ended")]
    GameOver(Cell),
    #[error("cell {0} is off the board")]
    OffBoard(Cell),
    #[error("cell {0} is already taken")]
    Taken(Cell, Mark),
    /// With the rule set's reason.
    #[error("cell {0} is played, but {1}")]
    Forbidden(Cell, String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Position {
    rules: Rules,
    cells: Vec<Option<Mark>>,
    moves: Vec<Cell>,
    outcome: Option<Outcome>,
}

impl Position {
    pub fn new(rules: Rules) -> Position {
        let (cells, moves) =
            (vec![None; rules.size.cells()], Vec::with_capacity(rules.size.cells()));
        Position { rules, cells, moves, outcome: None }
    }

    pub fn from_moves(rules: Rules, moves: &[Cell]) -> Result<Position, IllegalMove> {
        let mut position = Position::new(rules);
        moves.iter().try_for_each(|&cell| position.play(cell))?;
        Ok(position)
    }

    /// The position with these marks, finished or not. The order of its moves is made up, so
    /// a game in which the last move matters needs `from_moves`.
    pub fn from_cells(rules: Rules, cells: &[Option<Mark>]) -> Result<Position, BoardError> {
        if cells.len() != rules.size.cells() {
            return Err(BoardError::WrongLength(cells.len(), rules.size));
        }
        let held = BySeat::from_fn(|mark| -> Vec<Cell> {
            (0..cells.len()).filter(|&cell| cells[cell] == Some(mark)).collect()
        });
        let (xs, os) = (held.x.len(), held.o.len());
        if xs != os && xs != os + 1 {
            return Err(BoardError::Unbalanced { xs, os });
        }
        let moves = (0..xs + os).map(|ply| held[Mark::after(ply)][ply / 2]).collect();
        let mut position = Position { rules, cells: cells.to_vec(), moves, outcome: None };
        let has_row = |&mark: &Mark| held[mark].iter().any(|&cell| position.makes_row(cell, mark));
        position.outcome = position.outcome_given(Mark::BOTH.into_iter().find(has_row));
        Ok(position)
    }

    /// The position in which `mover`'s marks are to move, whichever mark really began.
    pub fn from_sides(
        rules: Rules,
        cells: &[Option<Mark>],
        mover: Mark,
    ) -> Result<Position, BoardError> {
        let turn = Mark::after(cells.iter().flatten().count());
        let seat = |mark: Mark| if mark == mover { turn } else { turn.other() };
        Position::from_cells(rules, &cells.iter().map(|cell| cell.map(seat)).collect::<Vec<_>>())
    }

    pub fn rules(&self) -> Rules {
        self.rules
    }

    pub fn size(&self) -> Size {
        self.rules.size
    }

    pub fn cells(&self) -> &[Option<Mark>] {
        &self.cells
    }

    pub fn moves(&self) -> &[Cell] {
        &self.moves
    }

    pub fn into_moves(self) -> Vec<Cell> {
        self.moves
    }

    pub fn turn(&self) -> Mark {
        Mark::after(self.moves.len())
    }

    pub fn outcome(&self) -> Option<Outcome> {
        self.outcome
    }

    pub fn free_cells(&self) -> impl Iterator<Item = Cell> + '_ {
        (0..self.cells.len()).filter(|&cell| self.cells[cell].is_none())
    }

    /// In cell order. None once the game is over.
    pub fn legal_moves(&self) -> Vec<Cell> {
        if self.outcome.is_some() { Vec::new() } else { self.rule_set().legal_moves(self) }
    }

    /// In an unfinished position.
    pub fn random_move(&self, dice: &mut Dice) -> Cell {
        dice.pick(&self.legal_moves()).expect("an unfinished position has a move")
    }

    pub fn first_legal_move(&self) -> Option<Cell> {
        self.free_cells().find(|&cell| self.check(cell).is_ok())
    }

    /// Says why the side to move may not play `cell`.
    pub fn check(&self, cell: Cell) -> Result<(), IllegalMove> {
        if self.outcome.is_some() {
            return Err(IllegalMove::GameOver(cell));
        }
        let held = self.cells.get(cell).ok_or(IllegalMove::OffBoard(cell))?;
        if let Some(reason) = self.rule_set().forbids(self, cell) {
            return Err(IllegalMove::Forbidden(cell, reason));
        }
        held.map_or(Ok(()), |holder| Err(IllegalMove::Taken(cell, holder)))
    }

    /// The few free cells that the side to move may not play, in a game that allows most.
    pub fn forbidden_points(&self) -> Vec<Cell> {
        if !self.rules.variant.places_freely() {
            return Vec::new();
        }
        let is_forbidden =
            |&cell: &Cell| matches!(self.check(cell), Err(IllegalMove::Forbidden(..)));
        self.free_cells().filter(is_forbidden).collect()
    }

    /// Row by row. Empty in a game that has none.
    pub fn small_boards(&self) -> Vec<SmallBoard> {
        self.rule_set().small_boards(self)
    }

    /// A sentence on the result, if the board does not make it plain.
    pub fn end_explanation(&self) -> Option<String> {
        self.outcome.and_then(|_| self.rule_set().explain_end(self))
    }

    pub fn play(&mut self, cell: Cell) -> Result<(), IllegalMove> {
        self.check(cell)?;
        let mark = self.turn();
        self.cells[cell] = Some(mark);
        self.moves.push(cell);
        let has_row = self.moves.len().div_ceil(2) >= self.rules.k && self.makes_row(cell, mark);
        self.outcome = self.outcome_given(has_row.then_some(mark));
        Ok(())
    }

    /// The position after a move that is known to be legal.
    pub fn after(&self, cell: Cell) -> Position {
        let mut next = self.clone();
        next.play(cell).expect("the move is one of the legal ones");
        next
    }

    /// Shows `visit` the position after each legal move.
    pub fn for_each_next(&self, mut visit: impl FnMut(&Position)) {
        let mut next = self.clone();
        for cell in self.legal_moves() {
            next.play(cell).expect("the move is one of the legal ones");
            visit(&next);
            next.undo();
        }
    }

    /// The same for every order of moves that leads to this position.
    pub fn key(&self) -> Box<[u16]> {
        let plies = self.moves.iter().enumerate();
        let mut key: Vec<u16> = plies.map(|(ply, cell)| (2 * cell + ply % 2) as u16).collect();
        key.sort_unstable();
        key.extend(self.rule_set().state_off_the_board(self));
        key.into()
    }

    /// Takes back the last move, if there is one.
    pub fn undo(&mut self) {
        if let Some(cell) = self.moves.pop() {
            self.cells[cell] = None;
            self.outcome = None;
        }
    }

    /// Whether `mark` on `cell` ends the game with a row, whether or not it may be played there.
    pub fn makes_row(&self, cell: Cell, mark: Mark) -> bool {
        self.rule_set().makes_row(self, cell, mark)
    }

    /// Whether it makes a row, and that wins.
    pub fn wins_at(&self, cell: Cell, mark: Mark) -> bool {
        self.rule_set().winner_by_row(mark) == mark && self.makes_row(cell, mark)
    }

    /// The legal moves on which `mark` would win, whoever is to move.
    pub fn winning_cells(&self, mark: Mark) -> Vec<Cell> {
        self.legal_moves().into_iter().filter(|&cell| self.wins_at(cell, mark)).collect()
    }

    /// Whether it makes a row, and that loses.
    pub fn loses_at(&self, cell: Cell, mark: Mark) -> bool {
        self.rule_set().winner_by_row(mark) != mark && self.makes_row(cell, mark)
    }

    /// The row with which the last move ended the game, in cell order; empty if it made none.
    pub fn final_row(&self) -> Vec<Cell> {
        let Some(&last) = self.moves.last() else { return Vec::new() };
        let mut line = self.rule_set().final_row(self, last, self.turn().other());
        line.sort_unstable();
        line
    }

    fn rule_set(&self) -> &'static dyn RuleSet {
        self.rules.variant.rule_set()
    }

    fn outcome_given(&self, maker_of_row: Option<Mark>) -> Option<Outcome> {
        match maker_of_row {
            Some(maker) => Some(Outcome::Won(self.rule_set().winner_by_row(maker))),
            None => self.rule_set().outcome_without_a_row(self),
        }
    }

    /// The unbroken marks on both sides of `from` along one line.
    pub(super) fn run(
        &self,
        from: Point,
        step: Point,
        mark: Mark,
    ) -> impl Iterator<Item = Cell> + '_ {
        let side = move |step: Point| {
            self.size().ray(from, step).take_while(move |&cell| self.cells[cell] == Some(mark))
        };
        side(step).chain(side([-step[0], -step[1], -step[2]]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::Value;
    use std::collections::HashMap;

    /// Plies are counted until one has more positions than this.
    const QUICK: usize = 30_000;

    #[test]
    fn counts_match_the_reference_enumeration() {
        let reference: Value =
            serde_json::from_str(include_str!("../../fixtures/reference/rules.json")).unwrap();
        for board in reference["boards"].as_array().unwrap() {
            let size = board["size"].as_str().unwrap().parse().unwrap();
            let rules = Rules::new(size, board["k"].as_u64().map(|k| k as usize), false).unwrap();
            assert_eq!(board["lines"], rules.lines().len(), "{rules}");
            let mut level = vec![(Position::new(rules), 1u64)];
            let mut games = 0;
            for (ply, positions) in board["positions"].as_array().into_iter().flatten().enumerate()
            {
                if positions.as_u64().unwrap() as usize > QUICK {
                    break;
                }
                level = next_ply(level);
                let sequences = |wanted: fn(Option<Outcome>) -> bool| -> u64 {
                    level.iter().filter(|(p, _)| wanted(p.outcome())).map(|(_, n)| n).sum()
                };
                assert_eq!(*positions, level.len(), "{rules}, ply {ply}");
                assert_eq!(board["sequences"][ply], sequences(|_| true), "{rules}, ply {ply}");
                assert_eq!(board["wins"][ply], sequences(|o| matches!(o, Some(Outcome::Won(_)))));
                if ply + 1 == size.cells() {
                    assert_eq!(board["ties"], sequences(|o| o == Some(Outcome::Tie)));
                }
                games += sequences(|o| o.is_some());
            }
            assert!(rules != Rules::CLASSIC || games == 255_168);
        }
    }

    fn next_ply(level: Vec<(Position, u64)>) -> Vec<(Position, u64)> {
        let mut next = HashMap::new();
        for (position, sequences) in level {
            position.for_each_next(|child| {
                next.entry(child.key()).or_insert_with(|| (child.clone(), 0)).1 += sequences;
            });
        }
        next.into_values().collect()
    }

    #[test]
    fn a_space_diagonal_wins() {
        let rules = Rules::new("3x3x3".parse().unwrap(), None, false).unwrap();
        let position = Position::from_moves(rules, &[2, 0, 24, 1, 13]).unwrap();
        assert_eq!(position.outcome(), Some(Outcome::Won(Mark::X)));
        assert_eq!(position.final_row(), [2, 13, 24]);
    }

    #[test]
    fn a_longer_row_wins_unless_the_rule_is_exact() {
        for (exact, outcome) in [(false, Some(Outcome::Won(Mark::X))), (true, None)] {
            let rules = Rules::new("2x6".parse().unwrap(), Some(3), exact).unwrap();
            let position = Position::from_moves(rules, &[0, 6, 1, 8, 3, 10, 2]).unwrap();
            assert_eq!(position.outcome(), outcome);
        }
    }
}
