//! A position that shows up a bot which swaps rows and columns, or counts from 1.

use crate::game::{Cell, Dice, Mark, Position, Rules, Size};

const TRIES: u64 = 300;

/// Every free cell, read in either wrong way, is taken or off the board. Where the board cannot
/// be filled that far without a win, it is only a few moves in.
pub fn position(rules: Rules, mover: Mark) -> Option<Position> {
    let cells = rules.size.cells();
    let mut free = telltale_cells(rules.size);
    if Mark::after(cells - free.len()) != mover {
        free.pop();
    }
    let to_fill: Vec<Cell> = (0..cells).filter(|cell| !free.contains(cell)).collect();
    let crowded =
        || (0..TRIES).find_map(|attempt| fill(rules, to_fill.clone(), Dice::new(attempt, &[])));
    let few_moves = if mover == Mark::X { &[1, 2][..] } else { &[1, 2, 0] };
    if !rules.variant.places_freely() {
        return early(rules, few_moves.len());
    }
    (!free.is_empty())
        .then(crowded)
        .flatten()
        .or_else(|| Position::from_moves(rules, few_moves).ok())
}

/// After so many moves, each on the first cell that the rules allow.
pub fn early(rules: Rules, moves: usize) -> Option<Position> {
    let mut position = Position::new(rules);
    for _ in 0..moves {
        position.play(*position.legal_moves().first()?).ok()?;
    }
    Some(position)
}

/// Cells above the diagonal, none of them one step before another.
fn telltale_cells(size: Size) -> Vec<Cell> {
    let mut chosen = Vec::new();
    for cell in (0..size.cells()).rev() {
        let [layer, row, col] = size.point(cell);
        let counted_from_one =
            [Some(cell + 1), size.cell([layer + i64::from(!size.is_flat()), row + 1, col + 1])];
        if col > row && !counted_from_one.iter().flatten().any(|other| chosen.contains(other)) {
            chosen.push(cell);
        }
    }
    chosen
}

fn fill(rules: Rules, mut cells: Vec<Cell>, mut dice: Dice) -> Option<Position> {
    let mut position = Position::new(rules);
    while !cells.is_empty() {
        let start = dice.below(cells.len());
        let quiet = (start..cells.len())
            .chain(0..start)
            .find(|&index| !position.makes_row(cells[index], position.turn()))?;
        position.play(cells.swap_remove(quiet)).ok()?;
    }
    Some(position)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_free_cell_survives_a_wrong_reading() {
        for size in ["3x3", "3x4", "4x3", "4x4", "15x15"] {
            let rules = Rules::new(size.parse().unwrap(), None, false).unwrap();
            for mover in Mark::BOTH {
                let position = position(rules, mover).unwrap();
                assert_eq!((position.turn(), position.outcome()), (mover, None));
                let is_free = |point| {
                    rules.size.cell(point).is_some_and(|cell| position.cells()[cell].is_none())
                };
                for [_, row, col] in position.free_cells().map(|cell| rules.size.point(cell)) {
                    assert!(!is_free([0, col, row]) && !is_free([0, row + 1, col + 1]), "{size}");
                }
            }
        }
    }
}
