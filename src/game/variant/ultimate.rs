//! Ultimate tic-tac-toe, as CodinGame plays it: nine small boards, and three of them in a line win.

use super::{Look, RuleSet};
use crate::game::{BySeat, Cell, Mark, Outcome, Position, Rules, RulesError, Size};
use std::cmp::Ordering;

const SIZE: Size = Size::flat(9, 9);

/// Places on a 3x3 board, a bit each, row by row. They are cells, or else small boards.
type Places = u16;

const ALL: Places = 0o777;
const LINES: [Places; 8] = [0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124];

const NAMES: [&str; 9] = [
    "top left",
    "top middle",
    "top right",
    "middle left",
    "centre",
    "middle right",
    "bottom left",
    "bottom middle",
    "bottom right",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SmallBoard {
    /// The next move may be in it.
    Due,
    Open,
    Won(Mark),
    Full,
}

pub struct Ultimate;

impl RuleSet for Ultimate {
    fn explain(&self) -> &'static str {
        "The board is nine small 3x3 boards, and the row that wins is one of small boards that \
         you have won. The place of a move in its small board picks the opponent's small board; \
         if that is won or full, any will do. With no such row, whoever has won more small \
         boards wins."
    }

    fn default_size(&self) -> Size {
        SIZE
    }

    fn default_k(&self, _size: Size) -> usize {
        3
    }

    fn check_board(&self, rules: Rules) -> Result<(), RulesError> {
        if rules.size != SIZE {
            Err(RulesError::UltimateSize(rules.size))
        } else if rules.k != 3 || rules.exact {
            Err(RulesError::UltimateRow)
        } else {
            Ok(())
        }
    }

    fn describe(&self, _rules: Rules) -> String {
        "ultimate".into()
    }

    fn look(&self) -> Look {
        Look::SmallBoards
    }

    fn places_freely(&self) -> bool {
        false
    }

    fn forbids(&self, position: &Position, cell: Cell) -> Option<String> {
        let board = board_of(cell);
        match due_board(position) {
            _ if position.cells()[cell].is_some() => None,
            Some(due) if due == board => None,
            Some(due) => Some(format!("the {} was due", name(due))),
            None => winner(position, board).map(|it| format!("{it} has won the {}", name(board))),
        }
    }

    fn legal_moves(&self, position: &Position) -> Vec<Cell> {
        let mut moves = Vec::with_capacity(9);
        let mut add = |board: usize| {
            let cells = (0..9).map(|place| cell_at(board, place));
            moves.extend(cells.filter(|&cell| position.cells()[cell].is_none()));
        };
        match due_board(position) {
            Some(due) => add(due),
            None => (0..9).filter(|&board| is_open(position, board)).for_each(add),
        }
        moves.sort_unstable();
        moves
    }

    fn state_off_the_board(&self, position: &Position) -> Option<u16> {
        due_board(position).map(|board| board as u16)
    }

    fn makes_row(&self, position: &Position, cell: Cell, mark: Mark) -> bool {
        let board = board_of(cell);
        line_in(marks(position, board)[mark] | 1 << place_of(cell)).is_some()
            && line_in(boards_won(position, mark) | 1 << board).is_some()
    }

    fn final_row(&self, position: &Position, _last: Cell, mark: Mark) -> Vec<Cell> {
        let mut cells = Vec::new();
        for board in each(line_in(boards_won(position, mark))) {
            let line = line_in(marks(position, board)[mark]);
            cells.extend(each(line).map(|place| cell_at(board, place)));
        }
        cells
    }

    fn outcome_without_a_row(&self, position: &Position) -> Option<Outcome> {
        if (0..9).any(|board| is_open(position, board)) {
            return None;
        }
        let [x, o] = Mark::BOTH.map(|mark| boards_won(position, mark).count_ones());
        Some(match x.cmp(&o) {
            Ordering::Greater => Outcome::Won(Mark::X),
            Ordering::Less => Outcome::Won(Mark::O),
            Ordering::Equal => Outcome::Tie,
        })
    }

    fn explain_end(&self, position: &Position) -> Option<String> {
        let [x, o] = Mark::BOTH.map(|mark| boards_won(position, mark).count_ones());
        (position.final_row().is_empty())
            .then(|| format!("With no line, the small boards decide: X has {x} and O has {o}."))
    }

    fn small_boards(&self, position: &Position) -> Vec<SmallBoard> {
        let legal = position.legal_moves();
        let state = |board: usize| match winner(position, board) {
            Some(mark) => SmallBoard::Won(mark),
            None if legal.iter().any(|&cell| board_of(cell) == board) => SmallBoard::Due,
            None if is_open(position, board) => SmallBoard::Open,
            None => SmallBoard::Full,
        };
        (0..9).map(state).collect()
    }
}

fn cell_at(board: usize, place: usize) -> Cell {
    (board / 3 * 3 + place / 3) * 9 + board % 3 * 3 + place % 3
}

fn board_of(cell: Cell) -> usize {
    cell / 27 * 3 + cell % 9 / 3
}

fn place_of(cell: Cell) -> usize {
    cell / 9 % 3 * 3 + cell % 3
}

fn name(board: usize) -> String {
    let [row, col] = [board / 3 * 3, board % 3 * 3].map(|first| format!("{first}-{}", first + 2));
    format!("{} small board (rows {row}, columns {col})", NAMES[board])
}

fn each(places: Option<Places>) -> impl Iterator<Item = usize> {
    (0..9).filter(move |place| places.unwrap_or(0) >> place & 1 == 1)
}

fn line_in(places: Places) -> Option<Places> {
    LINES.into_iter().find(|&line| places & line == line)
}

fn marks(position: &Position, board: usize) -> BySeat<Places> {
    let mut marks = BySeat::<Places>::default();
    for place in 0..9 {
        let held = position.cells()[cell_at(board, place)];
        marks.x |= Places::from(held == Some(Mark::X)) << place;
        marks.o |= Places::from(held == Some(Mark::O)) << place;
    }
    marks
}

fn winner(position: &Position, board: usize) -> Option<Mark> {
    let marks = marks(position, board);
    Mark::BOTH.into_iter().find(|&mark| line_in(marks[mark]).is_some())
}

fn is_open(position: &Position, board: usize) -> bool {
    let BySeat { x, o } = marks(position, board);
    x | o != ALL && line_in(x).is_none() && line_in(o).is_none()
}

fn boards_won(position: &Position, mark: Mark) -> Places {
    (0..9).filter(|&board| winner(position, board) == Some(mark)).map(|board| 1 << board).sum()
}

/// `None` where the choice is free: at the start, and after a move that points to a closed board.
fn due_board(position: &Position) -> Option<usize> {
    let board = place_of(*position.moves().last()?);
    is_open(position, board).then_some(board)
}
