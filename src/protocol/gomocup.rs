//! `gomocup`: the Piskvork brain protocol, from both ends. Moves are `column,row`.

use super::decode;
use crate::game::notation::parse_integer;
use crate::game::{Cell, Point, Position, Rules, Size};
use std::io::Write;
use std::time::Duration;

pub const K: usize = 5;
pub const RESTART: &str = "RESTART\r\n";
pub const END: &str = "END\r\n";
/// What stands for "no limit" in milliseconds.
const UNLIMITED: u128 = i32::MAX as u128;

pub fn supports(rules: Rules) -> Result<(), String> {
    if rules.size.is_flat() && rules.k == K {
        return Ok(());
    }
    Err(format!(
        "speaks gomocup, which is five in a row on a flat board, not {rules}; try --size 15x15"
    ))
}

pub fn start(size: Size) -> String {
    if size.rows() == size.cols() {
        format!("START {}\r\n", size.rows())
    } else {
        format!("RECTSTART {},{}\r\n", size.cols(), size.rows())
    }
}

/// Never 0, which a brain reads as "at once" or as "no limit".
pub fn millis(limit: Option<Duration>) -> u128 {
    limit.map_or(UNLIMITED, |limit| limit.as_millis().clamp(1, UNLIMITED))
}

pub fn write_info(out: &mut Vec<u8>, key: &str, value: u128) {
    let _ = write!(out, "INFO {key} {value}\r\n");
}

/// Asks for a move from a brain that knows the first `known` moves.
pub fn write_request(out: &mut Vec<u8>, position: &Position, known: usize) {
    let (size, moves) = (position.size(), position.moves());
    match moves[known..] {
        [] => out.extend(b"BEGIN\r\n"),
        [cell] => write_point(out, "TURN ", size.point(cell), ""),
        _ => {
            out.extend(b"BOARD\r\n");
            for (ply, &cell) in moves.iter().enumerate() {
                let owner = if (moves.len() - ply) % 2 == 0 { ",1" } else { ",2" };
                write_point(out, "", size.point(cell), owner);
            }
            out.extend(b"DONE\r\n");
        }
    }
}

pub fn write_point(out: &mut Vec<u8>, before: &str, [_, row, col]: Point, after: &str) {
    let _ = write!(out, "{before}{col},{row}{after}\r\n");
}

/// A line from a brain.
#[derive(Debug, PartialEq, Eq)]
pub enum BrainLine {
    /// Blank, `MESSAGE` or `DEBUG`.
    Noise,
    Ok,
    /// `ERROR` or `UNKNOWN`.
    Refusal,
    Move(Point),
    Suggest(Point),
    Other,
}

pub fn read_brain_line(line: &[u8]) -> BrainLine {
    // Messages come in any encoding, so only the first word has to be text.
    let (word, rest) = split_word(line);
    let is = |known: &str| word.eq_ignore_ascii_case(known.as_bytes());
    match read_point(line) {
        Some(point) => BrainLine::Move(point),
        None if is("") || is("MESSAGE") || is("DEBUG") => BrainLine::Noise,
        None if is("OK") => BrainLine::Ok,
        None if is("ERROR") || is("UNKNOWN") => BrainLine::Refusal,
        None if is("SUGGEST") => read_point(rest).map_or(BrainLine::Other, BrainLine::Suggest),
        None => BrainLine::Other,
    }
}

/// A line from a manager.
#[derive(Debug, PartialEq, Eq)]
pub enum Command {
    Start(Result<Size, String>),
    Restart,
    /// Whether exactly five win.
    Rule {
        exact: bool,
    },
    Begin,
    Turn(Point),
    Board,
    Stone {
        point: Point,
        own: bool,
    },
    Done,
    TakeBack(Point),
    About,
    End,
    Ignored,
    Unknown,
}

pub fn read_command(line: &[u8]) -> Command {
    let (word, rest) = split_word(line);
    let number = |text: &[u8]| parse_integer(decode(text).ok()?);
    let start = |[_, rows, cols]: Point| {
        let [rows, cols] = [rows, cols].map(|side| usize::try_from(side).unwrap_or(0));
        Command::Start(Size::new(1, rows, cols))
    };
    let stone = || {
        let comma = line.iter().rposition(|&byte| byte == b',')?;
        let own = number(&line[comma + 1..])? == 1;
        Some(Command::Stone { point: read_point(&line[..comma])?, own })
    };
    let command = match word.to_ascii_uppercase().as_slice() {
        b"" => Some(Command::Ignored),
        b"START" => number(rest).map(|side| start([0, side, side])),
        b"RECTSTART" => read_point(rest).map(start),
        b"RESTART" => Some(Command::Restart),
        b"INFO" => match split_word(rest) {
            (key, value) if key.eq_ignore_ascii_case(b"rule") => {
                number(value).map(|flags| Command::Rule { exact: flags & 1 == 1 })
            }
            _ => Some(Command::Ignored),
        },
        b"BEGIN" => Some(Command::Begin),
        b"TURN" => read_point(rest).map(Command::Turn),
        b"BOARD" => Some(Command::Board),
        b"DONE" => Some(Command::Done),
        b"TAKEBACK" => read_point(rest).map(Command::TakeBack),
        b"ABOUT" => Some(Command::About),
        b"END" => Some(Command::End),
        _ => stone(),
    };
    command.unwrap_or(Command::Unknown)
}

pub fn move_text(size: Size, cell: Cell) -> String {
    let [_, row, col] = size.point(cell);
    format!("{col},{row}")
}

fn split_word(line: &[u8]) -> (&[u8], &[u8]) {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
    line.split_at(line.iter().position(|byte| b" \t:".contains(byte)).unwrap_or(line.len()))
}

fn read_point(text: &[u8]) -> Option<Point> {
    let (col, row) = decode(text).ok()?.split_once(',')?;
    Some([0, parse_integer(row)?, parse_integer(col)?])
}
