//! `gomocup`: the Piskvork brain protocol, from both ends. Moves are `column,row`.

pub mod served;

use super::Unsupported;
use super::stream::{Conversation, Limits, Line, LineEnd, Lines, Reuse, Seat};
use super::{Answer, Failure, Protocol, decode, malformed};
use crate::game::notation::parse_integer;
use crate::game::{Point, Position, Rules, Variant};
use crate::record::FaultKind;
use std::fmt::Display;
use std::io::Write;
use std::time::Duration;

pub const PROTOCOL: Protocol = Protocol {
    name: "gomocup",
    variants: &[Variant::Plain, Variant::Renju, Variant::Caro],
    supports,
    default_size: "15x15",
    keys: &["info", "line_end"],
    names_size: true,
    tells_limit: true,
    is_column_first: true,
    sees_history: true,
    lines: Some(Lines {
        line_end: LineEnd::CrLf,
        reuse: Reuse::Greeted,
        farewell: "END\n",
        converse: |seat| {
            Box::new(Manager { seat, known: 0, told: None, message: None, suggested: None })
        },
        respond: Some(|| Box::<served::Brain>::default()),
    }),
    ..Protocol::BASE
};

/// The `INFO` keys that the referee sends by itself.
pub const OWN_INFO: [&str; 4] = ["timeout_turn", "timeout_match", "time_left", "rule"];
const K: usize = 5;
/// What stands for "no limit" in milliseconds.
const UNLIMITED: u128 = i32::MAX as u128;

fn supports(rules: Rules) -> Result<(), Unsupported> {
    if rules.size.is_flat() && rules.k == K {
        return Ok(());
    }
    Err(Unsupported::Gomocup(rules))
}

/// The values of `INFO rule`, each with its rule set and whether only exactly five win.
const RULES: [(i64, Variant, bool); 5] = [
    (0, Variant::Plain, false),
    (1, Variant::Plain, true),
    (4, Variant::Renju, false),
    (8, Variant::Caro, false),
    (9, Variant::Caro, true),
];

fn rule_number(rules: Rules) -> i64 {
    let is_ours = |&(_, variant, exact): &(i64, Variant, bool)| {
        (variant, exact) == (rules.variant, rules.exact)
    };
    RULES.into_iter().find(is_ours).map_or(0, |(number, ..)| number)
}

struct Manager {
    seat: Seat,
    /// How many of the game's moves the brain knows.
    known: usize,
    told: Option<Limits>,
    /// The last `MESSAGE` since it was asked.
    message: Option<Vec<u8>>,
    /// Some brains answer `PLAY` with the move again, and some do not.
    suggested: Option<Point>,
}

impl Conversation for Manager {
    fn greet(&self, out: &mut Vec<u8>, is_reused: bool) {
        let _ = match (self.seat.rules.size.cols(), self.seat.rules.size.rows()) {
            // As in `ask`, the first line is there to be lost.
            _ if is_reused => writeln!(out, "INFO time_left {UNLIMITED}\nRESTART"),
            (cols, rows) if cols == rows => writeln!(out, "START {rows}"),
            (cols, rows) => writeln!(out, "RECTSTART {cols},{rows}"),
        };
    }

    fn accepts_greeting(&self, line: &[u8]) -> Result<bool, Failure> {
        match read_brain_line(line) {
            BrainLine::Refusal => {
                Err(FaultKind::Refused.because("refused to start a game on this board").into())
            }
            line => Ok(line == BrainLine::Ok),
        }
    }

    fn ask(&mut self, out: &mut Vec<u8>, position: &Position, limits: &Limits, _: bool) {
        // Rapfi drops a word that comes just after its move, so each request starts with this line.
        if self.told.is_some() {
            write_info(out, "time_left", millis(limits.left));
        }
        let per_move = limits.per_move.or(limits.per_game);
        let told = self.told.as_ref().map(|told| (told.per_move, told.per_game, &told.info));
        if told != Some((limits.per_move, limits.per_game, &limits.info)) {
            write_info(out, "timeout_turn", millis(per_move));
            write_info(out, "timeout_match", limits.per_game.map_or(0, |time| millis(Some(time))));
            write_info(out, "rule", rule_number(self.seat.rules));
            for (key, value) in self.seat.options.info.iter().chain(&limits.info) {
                write_info(out, key, value);
            }
            write_info(out, "time_left", millis(limits.left));
            self.told = Some(limits.clone());
        }
        write_request(out, position, self.known);
        (self.known, self.message) = (position.moves().len() + 1, None);
    }

    fn take_message(&mut self) -> Option<Vec<u8>> {
        self.message.take()
    }

    fn read(&mut self, line: &[u8]) -> Line {
        match read_brain_line(line) {
            BrainLine::Noise | BrainLine::Ok => Line::Ignored,
            BrainLine::Message(text) => {
                self.message = Some(text.into());
                Line::Ignored
            }
            BrainLine::Move(point) => {
                let is_echo = self.suggested == Some(point);
                self.suggested = None;
                if is_echo { Line::Ignored } else { Line::Answer(Answer::Point(point)) }
            }
            BrainLine::Suggest(point) => {
                self.suggested = Some(point);
                Line::Answer(Answer::Point(point))
            }
            BrainLine::Refusal => {
                Line::Stray(FaultKind::Refused.because("sent an error instead of a move").into())
            }
            BrainLine::Other => {
                Line::Stray(malformed("sent something that is not a move of the form x,y"))
            }
        }
    }

    fn confirm(&mut self, out: &mut Vec<u8>) {
        if let Some(point) = self.suggested {
            write_point(out, "PLAY ", point, "");
        }
    }
}

/// Never 0, which a brain reads as "at once" or as "no limit".
fn millis(limit: Option<Duration>) -> u128 {
    limit.map_or(UNLIMITED, |limit| limit.as_millis().clamp(1, UNLIMITED))
}

fn write_info(out: &mut Vec<u8>, key: &str, value: impl Display) {
    let _ = writeln!(out, "INFO {key} {value}");
}

/// Asks for a move from a brain that knows the first `known` moves.
fn write_request(out: &mut Vec<u8>, position: &Position, known: usize) {
    let (size, moves) = (position.size(), position.moves());
    match moves[known..] {
        [] => out.extend(b"BEGIN\n"),
        [cell] => write_point(out, "TURN ", size.point(cell), ""),
        _ => {
            out.extend(b"BOARD\n");
            for (ply, &cell) in moves.iter().enumerate() {
                let owner = if (moves.len() - ply) % 2 == 0 { ",1" } else { ",2" };
                write_point(out, "", size.point(cell), owner);
            }
            out.extend(b"DONE\n");
        }
    }
}

pub fn write_point(out: &mut Vec<u8>, before: &str, [_, row, col]: Point, after: &str) {
    let _ = writeln!(out, "{before}{col},{row}{after}");
}

/// A line from a brain.
#[derive(Debug, PartialEq, Eq)]
pub enum BrainLine<'a> {
    /// Blank, or `DEBUG`.
    Noise,
    Message(&'a [u8]),
    Ok,
    /// `ERROR` or `UNKNOWN`.
    Refusal,
    Move(Point),
    Suggest(Point),
    Other,
}

pub fn read_brain_line(line: &[u8]) -> BrainLine<'_> {
    // Messages come in any encoding, so only the first word has to be text.
    let (word, rest) = split_word(line);
    let is = |known: &str| word.eq_ignore_ascii_case(known.as_bytes());
    match read_point(line) {
        Some(point) => BrainLine::Move(point),
        None if is("MESSAGE") => {
            BrainLine::Message(rest.strip_prefix(b":").unwrap_or(rest).trim_ascii())
        }
        None if is("") || is("DEBUG") => BrainLine::Noise,
        None if is("OK") => BrainLine::Ok,
        None if is("ERROR") || is("UNKNOWN") => BrainLine::Refusal,
        None if is("SUGGEST") => read_point(rest).map_or(BrainLine::Other, BrainLine::Suggest),
        None => BrainLine::Other,
    }
}

fn split_word(line: &[u8]) -> (&[u8], &[u8]) {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
    line.split_at(line.iter().position(|byte| b" \t:".contains(byte)).unwrap_or(line.len()))
}

fn read_point(text: &[u8]) -> Option<Point> {
    let (col, row) = decode(text).ok()?.split_once(',')?;
    Some([0, parse_integer(row)?, parse_integer(col)?])
}
