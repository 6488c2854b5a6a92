//! Wire formats, one file a protocol: bytes to messages and back. No I/O, and no judging.
//!
//! A fault's message never quotes the reply, which may echo a secret: the evidence carries it.

pub mod apl;
pub mod board;
pub mod chat;
pub mod codingame;
pub mod console;
pub mod dialect;
pub mod error_output;
mod failure;
pub mod function;
pub mod gomocup;
pub mod http;
pub mod page;
pub mod quiz;
mod serve_error;
pub mod stream;
mod unsupported;

pub use failure::{Cause, Failure};
pub use serve_error::ServeError;
pub use stream::Protocol;
pub use unsupported::Unsupported;

use crate::game::notation::parse_integer;
use crate::game::{Cell, Look, Mark, Point, Position};
use crate::record::FaultKind;

/// The protocols that run over a stream of bytes.
pub const PROTOCOLS: [&Protocol; 6] = [
    &board::PROTOCOL,
    &quiz::PROTOCOL,
    &apl::PROTOCOL,
    &gomocup::PROTOCOL,
    &codingame::PROTOCOL,
    &console::PROTOCOL,
];

/// The most bytes in one reply or line.
pub const MAX_REPLY: usize = 64 * 1024;

/// What a bot said, unchecked.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Answer {
    /// A cell's number.
    Cell(i64),
    Point(Point),
    /// As many cells as the board has.
    Board(Vec<Option<Mark>>),
    /// A move that also says which mark it places.
    Marked(Mark, Box<Answer>),
}

impl From<Cell> for Answer {
    fn from(cell: Cell) -> Answer {
        Answer::Cell(cell as i64)
    }
}

/// The order in which a bot writes a row and a column.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Coordinates {
    #[default]
    RowCol,
    ColRow,
}

impl Coordinates {
    /// Empty for the default.
    pub fn roster_line(self) -> &'static str {
        match self {
            Coordinates::RowCol => "",
            Coordinates::ColRow => "coordinates = \"col,row\"\n",
        }
    }

    pub fn to_row_first(self, [layer, first, second]: Point) -> Point {
        match self {
            Coordinates::RowCol => [layer, first, second],
            Coordinates::ColRow => [layer, second, first],
        }
    }
}

/// A move that is given as one number: a column where marks fall, and otherwise a cell.
fn numbered_move(position: &Position, text: &str) -> Option<Answer> {
    let number = parse_integer(text)?;
    Some(match position.rules().variant.look() {
        Look::Columns => Answer::Point(position.point_in_column(number)),
        _ => Answer::Cell(number),
    })
}

pub fn oversized(limit: usize) -> Failure {
    FaultKind::Oversized.because(format!("sent more than {} KiB in one reply", limit / 1024)).into()
}

pub fn malformed(message: impl Into<String>) -> Failure {
    FaultKind::Malformed.because(message).into()
}

/// A reply as text, without a byte order mark.
fn decode(bytes: &[u8]) -> Result<&str, Failure> {
    let text =
        str::from_utf8(bytes).map_err(|_| malformed("sent bytes that are not UTF-8 text"))?;
    Ok(text.strip_prefix('\u{feff}').unwrap_or(text))
}
