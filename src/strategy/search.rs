//! An opponent for boards too large to solve: alpha-beta over the most promising cells, which
//! follows threats further than other moves. It counts work and not time, so a seed repeats it.

use super::solver;
use super::threats::Threats;
use crate::game::{Cell, Dice, Mark, Position};
use std::cmp::Reverse;

/// In the units of `Threats::work`: about 50 ms in a release build.
const BUDGET: usize = 12_000_000;

/// What asking the rules about a move costs, in the same units.
const WORK_PER_CHECK: usize = 500;

/// How many cells are tried for the move itself, and in each position after it.
const ROOT_WIDTH: usize = 20;
const WIDTH: usize = 8;

/// How many threats in a row are followed past the end of the first pass. Each pass adds one.
const FIRST_THREATS: i32 = 2;

/// Less the plies it takes, and beyond any lead.
const WIN: i32 = 1 << 30;
const DECIDED: i32 = WIN - (1 << 12);

pub fn choose(position: &Position, dice: &mut Dice) -> Cell {
    let side = position.turn();
    let exceptions = (!position.rules().variant.is_plain()).then(|| position.clone());
    let mut search = Search { board: Threats::new(position), exceptions, horizon: 0 };
    let mut candidates = search.candidates(position, dice);
    let free = position.free_cells().count() as i32;
    for depth in 0..free {
        if candidates.len() == 1 {
            break;
        }
        search.horizon = -(FIRST_THREATS + depth);
        if search.put_best_first(&mut candidates, side, depth).is_none_or(|v| v.abs() > DECIDED) {
            break;
        }
    }
    candidates[0]
}

struct Search {
    board: Threats,
    /// The same position, under rules that forbid some moves or let some rows not win.
    exceptions: Option<Position>,
    /// Below depth 0 only threats are tried, and at this depth not even those.
    horizon: i32,
}

impl Search {
    /// A win, else a block, else the most promising cells, with equals in random order.
    fn candidates(&mut self, position: &Position, dice: &mut Dice) -> Vec<Cell> {
        let (sound, side) = (solver::sound_moves(position), position.turn());
        let mut cells: Vec<_> = (self.board.free_cells(side))
            .filter(|(cell, ..)| sound.contains(cell))
            .map(|(cell, own, other)| {
                let [wins, blocks] = [side, side.other()].map(|it| position.wins_at(cell, it));
                (wins, blocks, own.worth + other.worth, dice.roll(), cell)
            })
            .collect();
        cells.sort_unstable_by_key(|&cell| Reverse(cell));
        let (wins, blocks, ..) = cells[0];
        let width = if wins || blocks { 1 } else { ROOT_WIDTH };
        cells.into_iter().take(width).map(|(.., cell)| cell).collect()
    }

    /// One pass. Returns the best value, or `None` if the budget ran out, in which case the
    /// first cell is still the best of those searched.
    fn put_best_first(&mut self, cells: &mut [Cell], side: Mark, depth: i32) -> Option<i32> {
        let mut best = -WIN;
        for index in 0..cells.len() {
            let value = self.try_cell(cells[index], side, depth, 1, (best, WIN))?;
            if value > best {
                best = value;
                cells[..=index].rotate_right(1);
            }
        }
        Some(best)
    }

    fn try_cell(
        &mut self,
        cell: Cell,
        side: Mark,
        depth: i32,
        ply: i32,
        (alpha, beta): (i32, i32),
    ) -> Option<i32> {
        if let Some(position) = &mut self.exceptions {
            self.board.work += WORK_PER_CHECK;
            if position.play(cell).is_err() {
                // A forbidden move loses. Any other error means that the game has ended in a tie.
                return Some(if position.outcome().is_some() { 0 } else { ply - WIN });
            }
        }
        self.board.place(cell, side);
        let value = self.value(side.other(), depth, ply + 1, (-beta, -alpha));
        self.board.lift(cell, side);
        if let Some(position) = &mut self.exceptions {
            position.undo();
        }
        Some(-value?)
    }

    /// The value for `side`, which is to move.
    fn value(&mut self, side: Mark, depth: i32, ply: i32, window: (i32, i32)) -> Option<i32> {
        if self.board.work > BUDGET {
            return None;
        }
        let (mut blocks, mut cells, mut is_full) = (Vec::new(), Vec::new(), true);
        let (horizon, exceptions) = (self.horizon, self.exceptions.as_ref());
        let row_wins = |cell, mark| exceptions.is_none_or(|position| position.wins_at(cell, mark));
        for (cell, own, other) in self.board.free_cells(side) {
            is_full = false;
            if own.wins > 0 && row_wins(cell, side) {
                return Some(WIN - ply);
            } else if other.wins > 0 && row_wins(cell, side.other()) {
                blocks.push(cell);
            } else if depth > 0 || (own.threats > 0 && depth > horizon) {
                cells.push((Reverse(own.worth + other.worth), cell));
            }
        }
        match blocks[..] {
            [] if is_full => return Some(0),
            [] => {}
            // A forced reply costs no depth.
            [cell] => return self.try_cell(cell, side, depth, ply, window),
            _ => return Some(ply + 1 - WIN),
        }
        if cells.len() > WIDTH {
            cells.select_nth_unstable(WIDTH);
            cells.truncate(WIDTH);
        }
        cells.sort_unstable();
        let (alpha, beta) = window;
        let mut best = if depth > 0 { -WIN } else { self.board.lead(side) };
        for (_, cell) in cells {
            if best >= beta {
                break;
            }
            best = best.max(self.try_cell(cell, side, depth - 1, ply, (alpha.max(best), beta))?);
        }
        Some(best)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::{Rules, Variant};

    fn chosen(size: &str, k: usize, exact: bool, moves: &[Cell]) -> Cell {
        let rules = Rules::new(size.parse().unwrap(), Some(k), exact).unwrap();
        choose(&Position::from_moves(rules, moves).unwrap(), &mut Dice::new(1, &[]))
    }

    #[test]
    fn it_wins_before_it_blocks() {
        assert_eq!(chosen("4x4x4", 4, false, &[0, 4, 21, 5, 42, 6]), 63);
        assert_eq!(chosen("4x4x4", 4, false, &[0, 4, 21, 5, 43, 6]), 7);
    }

    #[test]
    fn it_makes_a_fork_and_stops_one() {
        // X holds 1 and 2 of the top row, and 4 and 8 of the left column. They meet in cell 0.
        assert_eq!(chosen("4x4x4", 4, false, &[1, 23, 2, 45, 4, 30, 8, 59]), 0);
        // An open three on 15x15 becomes an open four unless O plays at one end.
        assert!([110, 114].contains(&chosen("15x15", 5, false, &[111, 0, 112, 14, 113])));
    }

    #[test]
    fn a_row_that_would_be_too_long_is_no_win() {
        // Cell 3 gives X six in a row, and cell 24 blocks O's five.
        let moves = [0, 20, 1, 21, 2, 22, 4, 23, 5, 99];
        assert_eq!(chosen("10x10", 5, false, &moves), 3);
        assert_eq!(chosen("10x10", 5, true, &moves), 24);
    }

    #[test]
    fn it_follows_the_exceptions_of_renju_and_caro() {
        let chosen = |variant, moves: &[Cell]| {
            let rules = Rules::of(variant, "9x9".parse().ok(), None, false).unwrap();
            choose(&Position::from_moves(rules, moves).unwrap(), &mut Dice::new(1, &[]))
        };
        // Cell 3 would give X six in a row, so it blocks O's four instead.
        assert_eq!(chosen(Variant::Renju, &[0, 18, 1, 19, 2, 20, 4, 21, 5, 80]), 22);
        // Cell 5 would give X five between two of O's marks.
        assert_eq!(chosen(Variant::Caro, &[1, 0, 2, 6, 3, 18, 4, 19, 80, 20, 78, 21]), 22);
    }

    #[test]
    fn it_plays_out_odd_boards() {
        for (size, k) in [("1x1", 1), ("1x18", 2), ("20x20", 1), ("3x3", 3), ("3x3x3", 3)] {
            let rules = Rules::new(size.parse().unwrap(), Some(k), true).unwrap();
            let (mut position, mut dice) = (Position::new(rules), Dice::new(2, &[]));
            while position.outcome().is_none() {
                position.play(choose(&position, &mut dice)).unwrap();
            }
        }
    }
}
