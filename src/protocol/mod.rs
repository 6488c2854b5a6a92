//! Wire formats, one file a protocol: bytes to messages and back. No I/O, and no judging.

use crate::game::{Mark, Point};

/// What a bot said, unchecked.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Answer {
    /// A cell's number.
    Cell(i64),
    Point(Point),
    /// As many cells as the board has.
    Board(Vec<Option<Mark>>),
}
