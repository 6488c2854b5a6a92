//! `quiz`: the Ruby Quiz line protocol, from both ends.

use super::{Answer, decode, malformed};
use crate::game::notation::{cell_text, parse_board, parse_point};
use crate::game::{Cell, Mark, Position, Size};
use crate::record::{Flaw, GameResult};
use crate::spec::Coordinates;

/// What bots take k to be, since the protocol does not carry it.
pub const ASSUMED_K: usize = 3;
const INTRODUCTION: &str = "my name is ";
pub const PROMPT: &str = "move\n";

pub fn greeting(seat: Mark, size: Size) -> String {
    format!("referee tic-tac-toe server\n{seat} {size}\n")
}

/// `___ _X_ ___`, with X and O the other way round if `is_swapped`.
pub fn write_state(out: &mut Vec<u8>, position: &Position, is_swapped: bool) {
    let letter = |mark: Mark| if is_swapped { mark.other() } else { mark }.letter() as u8;
    for row in position.cells().chunks(position.size().cols()) {
        out.extend(row.iter().map(|cell| cell.map_or(b'_', letter)));
        out.push(b' ');
    }
    out.pop();
    out.push(b'\n');
}

pub fn verdict(result: GameResult, seat: Mark) -> &'static str {
    match result {
        GameResult::Tie => "draw\n",
        _ if result.winner() == Some(seat) => "win\n",
        _ => "lose\n",
    }
}

pub fn read_move(line: &[u8], size: Size, order: Coordinates) -> Result<Answer, Flaw> {
    let point = parse_point(size, &without_whitespace(decode(line)?));
    point.map(|point| Answer::Point(order.to_row_first(point))).ok_or_else(|| {
        let form = if size.is_flat() { "row,col" } else { "layer,row,col" };
        malformed(format!("sent something that is not a move of the form {form}"))
    })
}

pub fn write_move(size: Size, cell: Cell) -> String {
    cell_text(size, cell) + "\n"
}

/// A line from a server, as a player reads it.
#[derive(Debug, PartialEq, Eq)]
pub enum ServerLine {
    /// `X 3x3`. The mark also follows from each state.
    Seat(Size),
    State(Vec<Option<Mark>>),
    Prompt,
    Verdict(&'static str),
    Other,
}

pub fn read_server_line(line: &[u8]) -> ServerLine {
    let text = without_whitespace(decode(line).unwrap_or_default()).to_ascii_lowercase();
    let seat = || {
        let (mark, size) = text.split_at_checked(1)?;
        matches!(mark, "x" | "o").then_some(ServerLine::Seat(size.parse().ok()?))
    };
    let verdict = ["win", "lose", "draw"].into_iter().find(|&word| word == text);
    match text.as_str() {
        "" => ServerLine::Other,
        "move" => ServerLine::Prompt,
        _ => (verdict.map(ServerLine::Verdict).or_else(seat))
            .or_else(|| parse_board(&text).map(ServerLine::State))
            .unwrap_or(ServerLine::Other),
    }
}

pub fn hello(name: &str) -> String {
    format!("hello {INTRODUCTION}{}\n", crate::text::printable(name))
}

/// The name that a hello gives: what follows "my name is", or else the whole line.
pub fn name_in_hello(hello: &str) -> &str {
    let introduced = hello.to_ascii_lowercase().find(INTRODUCTION);
    introduced.map_or(hello, |at| &hello[at + INTRODUCTION.len()..]).trim()
}

fn without_whitespace(text: &str) -> String {
    text.chars().filter(|c| !c.is_whitespace()).collect()
}
