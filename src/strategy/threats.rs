//! A board that keeps track, move by move, of what each cell would do for each side.

use super::rows::{Row, rows};
use crate::game::{BySeat, Cell, Mark, Position};

/// What the rows through one cell offer one side.
#[derive(Debug, Clone, Copy, Default)]
pub struct Potential {
    /// The summed worth of the rows that the side can still finish.
    pub worth: i32,
    /// The rows that a mark here finishes.
    pub wins: i32,
    /// The rows that a mark here leaves one short, which forces a reply.
    pub threats: i32,
}

/// One side's count of one row.
#[derive(Debug, Clone, Copy, Default)]
struct RowCount {
    marks: i32,
    /// The opponent's marks in the row, and its own that would make the row too long.
    obstacles: i32,
}

pub struct Threats {
    k: i32,
    rows: Vec<Row>,
    /// For each cell, the rows that it is in and those that it can make too long.
    rows_through: Vec<Vec<usize>>,
    rows_beside: Vec<Vec<usize>>,
    counts: Vec<BySeat<RowCount>>,
    potentials: BySeat<Vec<Potential>>,
    worth: BySeat<i32>,
    is_free: Vec<bool>,
    /// The cells read or written so far: a measure of time that is the same on every machine.
    pub work: usize,
}

impl Threats {
    pub fn new(position: &Position) -> Threats {
        let (rules, cells) = (position.rules(), position.size().cells());
        let rows = rows(rules);
        let (mut rows_through, mut rows_beside) = (vec![vec![]; cells], vec![vec![]; cells]);
        for (index, row) in rows.iter().enumerate() {
            for &cell in &row.cells {
                rows_through[cell].push(index);
            }
            for &cell in &row.overline_cells {
                rows_beside[cell].push(index);
            }
        }
        let mut board = Threats {
            k: rules.k as i32,
            counts: vec![BySeat::default(); rows.len()],
            rows,
            rows_through,
            rows_beside,
            potentials: BySeat::from_fn(|_| vec![Potential::default(); cells]),
            worth: BySeat::default(),
            is_free: vec![true; cells],
            work: 0,
        };
        for row in 0..board.rows.len() {
            for side in Mark::BOTH {
                board.spread(row, side, Potential::default());
            }
        }
        for (ply, &cell) in position.moves().iter().enumerate() {
            board.place(cell, Mark::after(ply));
        }
        board.work = 0;
        board
    }

    pub fn place(&mut self, cell: Cell, side: Mark) {
        self.change(cell, side, 1);
    }

    pub fn lift(&mut self, cell: Cell, side: Mark) {
        self.change(cell, side, -1);
    }

    /// How much more the open rows of `side` are worth than its opponent's.
    pub fn lead(&self, side: Mark) -> i32 {
        self.worth[side] - self.worth[side.other()]
    }

    /// Each free cell, with its potential for `side` and then for its opponent.
    pub fn free_cells(&mut self, side: Mark) -> impl Iterator<Item = (Cell, Potential, Potential)> {
        self.work += self.is_free.len();
        let potentials = self.potentials[side].iter().zip(&self.potentials[side.other()]);
        (potentials.zip(&self.is_free).enumerate())
            .filter(|(_, (_, is_free))| **is_free)
            .map(|(cell, ((own, other), _))| (cell, *own, *other))
    }

    fn change(&mut self, cell: Cell, side: Mark, by: i32) {
        self.is_free[cell] = by < 0;
        for index in 0..self.rows_through[cell].len() {
            let row = self.rows_through[cell][index];
            self.adjust(row, side, |count| count.marks += by);
            self.adjust(row, side.other(), |count| count.obstacles += by);
        }
        for index in 0..self.rows_beside[cell].len() {
            self.adjust(self.rows_beside[cell][index], side, |count| count.obstacles += by);
        }
    }

    fn adjust(&mut self, row: usize, side: Mark, change: impl FnOnce(&mut RowCount)) {
        let before = self.potential(row, side);
        change(&mut self.counts[row][side]);
        self.spread(row, side, before);
    }

    /// Passes the change in a row's potential on to its cells.
    fn spread(&mut self, row: usize, side: Mark, before: Potential) {
        let now = self.potential(row, side);
        self.work += 1;
        if now.worth == before.worth {
            return;
        }
        self.work += self.rows[row].cells.len();
        self.worth[side] += now.worth - before.worth;
        let potentials = &mut self.potentials[side];
        for &cell in &self.rows[row].cells {
            potentials[cell].worth += now.worth - before.worth;
            potentials[cell].wins += now.wins - before.wins;
            potentials[cell].threats += now.threats - before.threats;
        }
    }

    /// Every mark adds to a row's worth, and each of the last three multiplies it by four.
    fn potential(&self, row: usize, side: Mark) -> Potential {
        let RowCount { marks, obstacles } = self.counts[row][side];
        if obstacles > 0 {
            return Potential::default();
        }
        let missing = self.k - marks;
        Potential {
            worth: (marks + 1).pow(2) << (2 * (4 - missing).max(0)),
            wins: i32::from(missing == 1),
            threats: i32::from(missing == 2),
        }
    }
}
