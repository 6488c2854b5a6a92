//! The shape of a board and what wins on it.

use super::{Mark, RulesError, Variant};

use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

/// A cell's number: from 0, row by row, then layer by layer.
pub type Cell = usize;

/// Layer, row and column from 0. Signed, because a bot may name any point.
pub type Point = [i64; 3];

const MAX_CELLS: usize = 1024;

/// One of each pair of opposite directions; the four within a layer come first.
const DIRECTIONS: [Point; 13] = [
    [0, 0, 1],
    [0, 1, 0],
    [0, 1, 1],
    [0, 1, -1],
    [1, 0, 0],
    [1, 0, 1],
    [1, 0, -1],
    [1, 1, 0],
    [1, -1, 0],
    [1, 1, 1],
    [1, 1, -1],
    [1, -1, 1],
    [1, -1, -1],
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Size {
    layers: usize,
    rows: usize,
    cols: usize,
}

impl Size {
    pub const CLASSIC: Size = Size::flat(3, 3);
    pub const GOMOKU: Size = Size::flat(15, 15);

    pub(super) const fn flat(rows: usize, cols: usize) -> Size {
        Size { layers: 1, rows, cols }
    }

    pub fn new(layers: usize, rows: usize, cols: usize) -> Result<Size, RulesError> {
        match layers.saturating_mul(rows).saturating_mul(cols) {
            0 => Err(RulesError::NoCells),
            1..=MAX_CELLS => Ok(Size { layers, rows, cols }),
            _ => Err(RulesError::TooManyCells),
        }
    }

    pub fn layers(self) -> usize {
        self.layers
    }

    pub fn rows(self) -> usize {
        self.rows
    }

    pub fn cols(self) -> usize {
        self.cols
    }

    pub fn cells(self) -> usize {
        self.layers * self.rows * self.cols
    }

    pub fn is_flat(self) -> bool {
        self.layers == 1
    }

    /// The shortest side, at most 5.
    pub fn default_k(self) -> usize {
        let shortest = self.rows.min(self.cols).min(5);
        if self.is_flat() { shortest } else { shortest.min(self.layers) }
    }

    pub fn point(self, cell: Cell) -> Point {
        let line = cell / self.cols;
        [(line / self.rows) as i64, (line % self.rows) as i64, (cell % self.cols) as i64]
    }

    /// The cell at `point`, if that is on the board.
    pub fn cell(self, point: Point) -> Option<Cell> {
        let index = |axis: usize| usize::try_from(point[axis]).ok();
        let (layer, row, col) = (index(0)?, index(1)?, index(2)?);
        (layer < self.layers && row < self.rows && col < self.cols)
            .then(|| (layer * self.rows + row) * self.cols + col)
    }

    /// The directions that a line can take, leaving out their opposites.
    pub fn directions(self) -> &'static [Point] {
        if self.is_flat() { &DIRECTIONS[..4] } else { &DIRECTIONS }
    }

    /// The cells after `from` in one direction, up to the edge.
    pub fn ray(self, from: Point, step: Point) -> impl Iterator<Item = Cell> {
        (1..).map_while(move |n| {
            self.cell([from[0] + n * step[0], from[1] + n * step[1], from[2] + n * step[2]])
        })
    }
}

impl FromStr for Size {
    type Err = RulesError;

    fn from_str(text: &str) -> Result<Size, RulesError> {
        let sides: Result<Vec<usize>, _> =
            text.split(['x', 'X', '×']).map(|side| side.trim().parse()).collect();
        match sides.as_deref() {
            Ok(&[side]) => Size::new(1, side, side),
            Ok(&[rows, cols]) => Size::new(1, rows, cols),
            Ok(&[layers, rows, cols]) => Size::new(layers, rows, cols),
            _ => Err(RulesError::NotASize(text.into())),
        }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.is_flat() {
            write!(f, "{}x", self.layers)?;
        }
        write!(f, "{}x{}", self.rows, self.cols)
    }
}

impl TryFrom<String> for Size {
    type Error = RulesError;

    fn try_from(text: String) -> Result<Size, RulesError> {
        text.parse()
    }
}

impl From<Size> for String {
    fn from(size: Size) -> String {
        size.to_string()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Rules {
    pub size: Size,
    /// Marks in a row that end the game.
    pub k: usize,
    /// A row longer than `k` does not count.
    pub exact: bool,
    #[serde(rename = "rules", default, skip_serializing_if = "Variant::is_plain")]
    pub variant: Variant,
}

impl Rules {
    pub const CLASSIC: Rules =
        Rules { size: Size::CLASSIC, k: 3, exact: false, variant: Variant::Plain };

    /// The plain game.
    pub fn new(size: Size, k: Option<usize>, exact: bool) -> Result<Rules, RulesError> {
        Rules::of(Variant::Plain, Some(size), k, exact)
    }

    /// The rule set supplies what is not given.
    pub fn of(
        variant: Variant,
        size: Option<Size>,
        k: Option<usize>,
        exact: bool,
    ) -> Result<Rules, RulesError> {
        let rule_set = variant.rule_set();
        let size = size.unwrap_or(rule_set.default_size());
        let k = k.unwrap_or(rule_set.default_k(size));
        let rules = Rules { size, k, exact, variant };
        rule_set.check_board(rules)?;
        let longest = size.layers.max(size.rows).max(size.cols);
        if !(1..=longest).contains(&k) {
            return Err(RulesError::RowDoesNotFit { k, size, longest });
        }
        Ok(rules)
    }

    /// `3 in a row`.
    pub(super) fn row_text(self) -> String {
        format!("{}{} in a row", if self.exact { "exactly " } else { "" }, self.k)
    }

    /// For a player that knows nothing of the game.
    pub fn explanation(self) -> String {
        let rule_set = self.variant.rule_set();
        let fate = if rule_set.winner_by_row(Mark::X) == Mark::X { "wins" } else { "loses" };
        format!(
            "X and O take turns, X first, on a board of {}. Whoever first has {}, straight or diagonal, {fate}. {}",
            self.size,
            self.row_text(),
            rule_set.explain()
        )
    }

    /// Whether an unbroken row of `length` marks ends the game.
    pub fn is_row(self, length: usize) -> bool {
        length == self.k || (length > self.k && !self.exact)
    }

    /// Every run of exactly `k` cells.
    pub fn lines(self) -> Vec<Vec<Cell>> {
        let size = self.size;
        let directions = if self.k == 1 { &DIRECTIONS[..1] } else { size.directions() };
        let line = |cell: Cell, step: Point| -> Vec<Cell> {
            [cell].into_iter().chain(size.ray(size.point(cell), step)).take(self.k).collect()
        };
        (0..size.cells())
            .flat_map(|cell| directions.iter().map(move |&step| line(cell, step)))
            .filter(|line| line.len() == self.k)
            .collect()
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}", self.size, self.variant.rule_set().describe(*self))
    }
}
