//! The places where a game can be won.

use crate::game::{Cell, Rules};

/// `k` cells in a line.
pub struct Row {
    pub cells: Vec<Cell>,
    /// The cells at either end, where one more mark would make the row too long to win.
    pub overline_cells: Vec<Cell>,
}

pub fn rows(rules: Rules) -> Vec<Row> {
    let size = rules.size;
    let beyond = |end: Cell, inner: Cell| {
        let (end, inner) = (size.point(end), size.point(inner));
        size.cell([0, 1, 2].map(|axis| 2 * end[axis] - inner[axis]))
    };
    let row = |cells: Vec<Cell>| {
        let k = cells.len();
        let overline_cells = if rules.exact && k > 1 {
            [beyond(cells[0], cells[1]), beyond(cells[k - 1], cells[k - 2])]
        } else {
            [None; 2]
        };
        Row { cells, overline_cells: overline_cells.into_iter().flatten().collect() }
    };
    rules.lines().into_iter().map(row).collect()
}
