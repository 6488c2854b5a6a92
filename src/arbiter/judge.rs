//! Whether an answer is a legal move, and if not, what is wrong with it.

use crate::game::notation::{cell_text, point_text};
use crate::game::{Cell, IllegalMove, Mark, Position, Size};
use crate::protocol::Answer;
use crate::record::{FaultKind, FaultReason};

pub fn judge(position: &Position, answer: &Answer) -> Result<Cell, FaultReason> {
    let size = position.size();
    let off_the_board = |named: String| {
        Err(FaultKind::OutOfRange.because(format!("played {named}, which is off the {size} board")))
    };
    match (answer, named_cell(size, answer)) {
        (Answer::Board(returned), _) => judge_board(position, returned),
        (Answer::Marked(mark, placed), _) => match judge(position, placed)? {
            cell if *mark == position.turn() => Ok(cell),
            cell => Err(wrong_mark(position, cell)),
        },
        (Answer::Cell(number), None) => off_the_board(format!("cell {number}")),
        (Answer::Point(point), None) => off_the_board(point_text(size, *point)),
        (_, Some(cell)) => judge_cell(position, cell),
    }
}

fn judge_cell(position: &Position, cell: Cell) -> Result<Cell, FaultReason> {
    let Err(illegal) = position.check(cell) else { return Ok(cell) };
    let at = cell_text(position.size(), cell);
    Err(match illegal {
        IllegalMove::Taken(_, holder) => {
            FaultKind::Overwrite.because(format!("played {at}, which {holder} already holds"))
        }
        IllegalMove::Forbidden(_, reason) => {
            FaultKind::Forbidden.because(format!("played {at}, but {reason}"))
        }
        IllegalMove::GameOver(_) | IllegalMove::OffBoard(_) => {
            FaultKind::OutOfRange.because(format!("played {at}, but {illegal}"))
        }
    })
}

/// The cell that an answer names, if it names one on the board.
pub fn named_cell(size: Size, answer: &Answer) -> Option<Cell> {
    match *answer {
        Answer::Cell(number) => usize::try_from(number).ok().filter(|&cell| cell < size.cells()),
        Answer::Point(point) => size.cell(point),
        Answer::Board(_) => None,
        Answer::Marked(_, ref placed) => named_cell(size, placed),
    }
}

fn judge_board(position: &Position, returned: &[Option<Mark>]) -> Result<Cell, FaultReason> {
    let (before, mover) = (position.cells(), position.turn());
    if returned.len() != before.len() {
        return Err(FaultKind::Malformed.because("returned a board of another size"));
    }
    let at = |cell: Cell| cell_text(position.size(), cell);
    let (mut added, mut erased) = (Vec::new(), None);
    for (cell, change) in before.iter().zip(returned).enumerate() {
        match change {
            (Some(old), Some(new)) if old != new => {
                let message = format!("changed the {old} at {} to {new}", at(cell));
                return Err(FaultKind::Overwrite.because(message));
            }
            (Some(old), None) => erased = erased.or(Some((cell, old))),
            (None, Some(new)) => added.push((cell, *new)),
            _ => {}
        }
    }
    Err(match (erased, added.as_slice()) {
        (Some((cell, old)), _) => {
            FaultKind::Erased.because(format!("erased the {old} at {}", at(cell)))
        }
        (None, &[(cell, mark)]) if mark == mover => return judge_cell(position, cell),
        (None, &[(cell, _)]) => wrong_mark(position, cell),
        (None, []) => FaultKind::NoMove.because("returned the board unchanged"),
        (None, several) => {
            FaultKind::ManyMoves.because(format!("added {} marks at once", several.len()))
        }
    })
}

fn wrong_mark(position: &Position, cell: Cell) -> FaultReason {
    let (mover, at) = (position.turn(), cell_text(position.size(), cell));
    FaultKind::WrongMark.because(format!("added an {} at {at}, but plays {mover}", mover.other()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Rules;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    const CONTENTS: [Option<Mark>; 3] = [None, Some(Mark::X), Some(Mark::O)];

    fn unfinished(size: &str, picks: &[usize]) -> Position {
        let mut position = Position::new(Rules::new(size.parse().unwrap(), None, false).unwrap());
        for pick in picks {
            let free = position.legal_moves();
            position.play(free[pick % free.len()]).unwrap();
            if position.outcome().is_some() {
                position.undo();
            }
        }
        position
    }

    /// The cell whose marking turns `position` into `board`, found by trying them all.
    fn legal_successor(position: &Position, board: &[Option<Mark>]) -> Option<Cell> {
        position.free_cells().find(|&cell| position.after(cell).cells() == board)
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn accepts_exactly_the_legal_successors(
            size in prop::sample::select(&["3x3", "3x4", "5x5", "3x3x3"][..]),
            picks in prop::collection::vec(0..99usize, 0..12),
            edits in prop::collection::vec((0..99usize, 0..3usize), 0..4),
        ) {
            let position = unfinished(size, &picks);
            let mut board = position.cells().to_vec();
            for (cell, content) in edits {
                board[cell % position.size().cells()] = CONTENTS[content];
            }
            let expected = legal_successor(&position, &board);
            prop_assert_eq!(judge(&position, &Answer::Board(board)).ok(), expected);
        }
    }

    #[test]
    fn of_all_3x3_boards_only_the_successors_pass() {
        let position = Position::from_moves(Rules::CLASSIC, &[4, 0, 8]).unwrap();
        let accepted: Vec<_> = (0..3usize.pow(9))
            .map(|code| (0..9).map(|cell| CONTENTS[code / 3usize.pow(cell) % 3]).collect())
            .filter_map(|board| judge(&position, &Answer::Board(board)).ok())
            .collect();
        assert_eq!(accepted, [1, 2, 3, 5, 6, 7]);
    }
}
