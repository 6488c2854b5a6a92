//! `quiz`: the Ruby Quiz line protocol, from both ends.

use super::stream::{
    Conversation, Limits, Line, LineEnd, Lines, Reaction, Responder, Reuse, Seat, ServedBot,
};
use super::{Answer, Coordinates, Failure, Protocol, decode, malformed};
use crate::game::notation::{cell_text, parse_board, parse_point};
use crate::game::{Mark, Position, Rules, Size};
use crate::record::GameResult;
use crate::text::printable;
use async_trait::async_trait;

pub const PROTOCOL: Protocol = Protocol {
    name: "quiz",
    keys: &["coordinates"],
    names_size: true,
    assumes_k: true,
    retries: true,
    lines: Some(LINES),
    ..Protocol::BASE
};

pub const LINES: Lines = Lines {
    line_end: LineEnd::Lf,
    reuse: Reuse::Never,
    farewell: "",
    converse: |seat| Box::new(Server(seat)),
    respond: Some(|| Box::<Player>::default()),
};

/// What bots take k to be, since the protocol does not carry it.
pub const ASSUMED_K: usize = 3;
const INTRODUCTION: &str = "my name is ";

pub fn greeting(seat: Mark, size: Size) -> String {
    format!("referee tic-tac-toe server\n{seat} {size}\n")
}

struct Server(Seat);

impl Conversation for Server {
    fn greet(&self, out: &mut Vec<u8>, _is_reused: bool) {
        if self.0.options.told_mark.is_none() {
            out.extend(greeting(self.0.mark, self.0.rules.size).as_bytes());
        }
    }

    /// `___ _X_ ___`. A bot that is seated against the mark it was told sees the marks swapped.
    fn show(&mut self, out: &mut Vec<u8>, position: &Position) {
        let is_swapped = self.0.options.told_mark == Some(self.0.mark.other());
        let letter = |mark: Mark| if is_swapped { mark.other() } else { mark }.letter() as u8;
        for row in position.cells().chunks(position.size().cols()) {
            out.extend(row.iter().map(|cell| cell.map_or(b'_', letter)));
            out.push(b' ');
        }
        out.pop();
        out.push(b'\n');
    }

    fn ask(&mut self, out: &mut Vec<u8>, position: &Position, _: &Limits, is_retry: bool) {
        if !is_retry {
            self.show(out, position);
        }
        out.extend(b"move\n");
    }

    fn read(&mut self, line: &[u8]) -> Line {
        if line.trim_ascii().is_empty() {
            return Line::Ignored;
        }
        read_move(line, self.0.rules.size, self.0.options.coordinates)
            .map_or_else(Line::Bad, Line::Answer)
    }

    fn conclude(&mut self, out: &mut Vec<u8>, position: &Position, result: GameResult) {
        self.show(out, position);
        out.extend(
            match result {
                GameResult::Tie => "draw\n",
                _ if result.winner() == Some(self.0.mark) => "win\n",
                _ => "lose\n",
            }
            .as_bytes(),
        );
    }
}

pub fn read_move(line: &[u8], size: Size, order: Coordinates) -> Result<Answer, Failure> {
    let point = parse_point(size, &without_whitespace(decode(line)?));
    point.map(|point| Answer::Point(order.to_row_first(point))).ok_or_else(|| {
        let form = if size.is_flat() { "row,col" } else { "layer,row,col" };
        malformed(format!("sent something that is not a move of the form {form}"))
    })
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

#[derive(Default)]
struct Player {
    is_greeted: bool,
    announced: Option<Rules>,
    position: Option<Position>,
}

#[async_trait(?Send)]
impl Responder for Player {
    async fn respond(&mut self, line: &[u8], bot: &mut dyn ServedBot) -> Reaction {
        // The server's hello may be anything, so it is never read as protocol.
        if !self.is_greeted {
            self.is_greeted = true;
            return Reaction::Wait;
        }
        let rules = self.announced.unwrap_or(bot.default_rules());
        match (read_server_line(line), &self.position) {
            (ServerLine::Seat(size), _) => match bot.rules_on(size, Some(ASSUMED_K)) {
                Ok(rules) => {
                    self.announced = Some(rules);
                    Reaction::Reply(format!("hello {INTRODUCTION}{}", printable(bot.name())))
                }
                Err(problem) => Reaction::GiveUp(Some(problem.to_string())),
            },
            (ServerLine::State(cells), _) => {
                self.position = Position::from_cells(rules, &cells).ok();
                Reaction::Wait
            }
            (ServerLine::Prompt, Some(position)) => match bot.choose(position).await {
                Ok(cell) => Reaction::Reply(cell_text(rules.size, cell)),
                Err(_) => Reaction::GiveUp(None),
            },
            (ServerLine::Prompt, None) => {
                Reaction::GiveUp(Some("the server asked for a move without a valid board".into()))
            }
            (ServerLine::Verdict(verdict), last) => {
                bot.finish(last.as_ref()).await;
                Reaction::End(Some(verdict))
            }
            (ServerLine::Other, _) => Reaction::Wait,
        }
    }

    fn has_played(&self) -> bool {
        self.position.is_some()
    }
}

/// The name that a hello gives: what follows "my name is", or else the whole line.
pub fn name_in_hello(hello: &str) -> &str {
    let introduced = hello.to_ascii_lowercase().find(INTRODUCTION);
    introduced.map_or(hello, |at| &hello[at + INTRODUCTION.len()..]).trim()
}

fn without_whitespace(text: &str) -> String {
    text.chars().filter(|c| !c.is_whitespace()).collect()
}
