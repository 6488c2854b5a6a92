//! What a protocol on a stream has to say about itself. `bot/lines/` and `serve/streams.rs` do
//! the rest: connecting, timing, launching again, evidence and closing.
//!
//! A protocol ends the lines that it writes with LF; they go out with its `line_end`.

use super::dialect::Dialect;
use super::function::Calling;
use super::{Answer, Coordinates, Failure};
use super::{ServeError, Unsupported};
use crate::game::{Cell, Dice, Mark, Position, Rules, RulesError, Size, Variant};
use crate::record::GameResult;
use async_trait::async_trait;
use std::cell::OnceCell;
use std::rc::Rc;
use std::time::Duration;

/// A row of `PROTOCOLS`.
#[derive(Debug)]
pub struct Protocol {
    pub name: &'static str,
    /// As an address writes them.
    pub transports: &'static [&'static str],
    pub default_port: u16,
    /// The roster keys that it takes, beyond those of every bot.
    pub keys: &'static [&'static str],
    pub variants: &'static [Variant],

    pub supports: fn(Rules) -> Result<(), Unsupported>,
    /// The board that `check` tries.
    pub default_size: &'static str,
    /// The bot is told the size of the board.
    pub names_size: bool,
    /// Its bots take k to be 3, since they are not told.
    pub assumes_k: bool,
    /// In place of the usual `--timeout`.
    pub default_limits: Option<DefaultLimits>,
    /// The bot knows its time, and may use all of it.
    pub tells_limit: bool,
    pub is_column_first: bool,
    pub from_position: bool,
    pub sees_history: bool,
    /// It asks again after a bad move.
    pub retries: bool,
    /// A peer that plays a person is most likely a person too.
    pub is_for_people: bool,
    /// A host of ours runs it, so every question gets exactly one line, and a bad one leaves
    /// nothing behind for the next game.
    pub is_function: bool,
    /// `None` for `apl` and `console`, whose messages are not lines. Each has a session of its own.
    pub lines: Option<Lines>,
}

/// With the addresses that would do.
#[derive(Debug, thiserror::Error)]
#[error("runs over {} only", .0.join(" or "))]
pub struct WrongTransport(Vec<String>);

/// For a bot's first move in a game, and for each after it.
#[derive(Debug, Clone, Copy)]
pub struct DefaultLimits {
    pub first: Duration,
    pub later: Duration,
}

#[derive(Debug)]
pub struct Lines {
    pub line_end: LineEnd,
    pub reuse: Reuse,
    /// Sent before the referee hangs up.
    pub farewell: &'static str,
    /// The referee's side of one game.
    pub converse: fn(Seat) -> Box<dyn Conversation>,
    /// The bot's side of one connection, if `serve` can take it.
    pub respond: Option<fn() -> Box<dyn Responder>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LineEnd {
    Lf,
    CrLf,
}

/// What becomes of a connection, or a process, after a game.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reuse {
    Never,
    /// Nor is the process left to exit: it is not told that the game is over, and may spin.
    Ended,
    /// It is kept for as long as it accepts the greeting for a further game.
    Greeted,
    /// The bot keeps no state, so it may hang up or exit after any reply. A child is kept.
    Stateless,
}

/// What a roster entry says about how to talk to a bot.
#[derive(Debug, Clone, Default)]
pub struct LineOptions {
    pub coordinates: Coordinates,
    pub line_end: Option<LineEnd>,
    /// For a `board` bot with lines of its own. The body is the line that it is sent.
    pub format: Option<Dialect>,
    /// Settings for an engine.
    pub info: Vec<(String, String)>,
    /// For a function, once that has been settled.
    pub calling: Rc<OnceCell<Calling>>,
    /// It gets a new process for each game.
    pub restart: bool,
    /// For a guest of the lobby, which has been greeted already: the mark that it was told.
    pub told_mark: Option<Mark>,
}

pub struct Seat {
    pub game: u64,
    pub mark: Mark,
    pub rules: Rules,
    /// From the seed, the game's number and the seat.
    pub dice: Dice,
    pub options: Rc<LineOptions>,
}

/// What a bot has when it is asked for a move. None of it includes the margin.
#[derive(Debug, Clone, Default)]
pub struct Limits {
    /// For each move.
    pub per_move: Option<Duration>,
    /// The game clock as it started, and what is left on it.
    pub per_game: Option<Duration>,
    pub left: Option<Duration>,
    /// What is left of its `Overage`.
    pub overage: Option<Duration>,
    /// Further limits, which the manager of a served bot has set.
    pub info: Vec<(String, String)>,
}

/// Kaggle's limits: what a move takes beyond `per_move` comes out of a bank for the whole game.
#[derive(Debug, Clone, Copy)]
pub struct Overage {
    pub per_move: Duration,
    pub bank: Duration,
}

impl Limits {
    pub fn for_this_move(&self) -> Option<Duration> {
        self.per_move.into_iter().chain(self.left).min()
    }
}

/// What a line from a bot means.
pub enum Line {
    Answer(Answer),
    Ignored,
    /// Passed over, but it is the fault if no move follows.
    Stray(Failure),
    Bad(Failure),
}

/// The referee's side of one game. Each method writes to `out` what is to be sent, if anything.
pub trait Conversation {
    /// `is_reused`: the bot has played an earlier game on this connection.
    fn greet(&self, _out: &mut Vec<u8>, _is_reused: bool) {}

    /// Whether `line` is the answer to the greeting. Those before it are passed over, and so is a
    /// refusal that the answer follows at once.
    fn accepts_greeting(&self, _line: &[u8]) -> Result<bool, Failure> {
        Ok(true)
    }

    /// On the opponent's turn.
    fn show(&mut self, _out: &mut Vec<u8>, _position: &Position) {}

    /// `is_retry`: the last answer in this position was not accepted.
    fn ask(&mut self, out: &mut Vec<u8>, position: &Position, limits: &Limits, is_retry: bool);

    /// Called on either side's turn.
    fn read(&mut self, line: &[u8]) -> Line;

    /// After an answer on the bot's own turn.
    fn confirm(&mut self, _out: &mut Vec<u8>) {}

    /// What the bot had to say about the move that it has just made.
    fn take_message(&mut self) -> Option<Vec<u8>> {
        None
    }

    /// The last question and its answer, where their bytes would mean nothing to the bot's author.
    fn in_own_terms(&self) -> Option<(String, Option<String>)> {
        None
    }

    fn conclude(&mut self, _out: &mut Vec<u8>, _position: &Position, _result: GameResult) {}
}

/// The bot's side of one connection.
#[async_trait(?Send)]
pub trait Responder {
    async fn respond(&mut self, line: &[u8], bot: &mut dyn ServedBot) -> Reaction;

    /// Whether the connection got as far as a game.
    fn has_played(&self) -> bool;
}

pub enum Reaction {
    /// One line, without its end.
    Reply(String),
    Wait,
    /// The connection is done with, perhaps after a verdict to show.
    End(Option<&'static str>),
    /// The game cannot go on, perhaps for a reason that has yet to be shown.
    GiveUp(Option<String>),
}

/// The bot behind a `Responder`.
#[async_trait(?Send)]
pub trait ServedBot {
    fn name(&self) -> &str;

    /// What `serve` was given, for a protocol that does not name the board.
    fn default_rules(&self) -> Rules;

    /// The same on another board, with `assumed_k` unless `--k` was given.
    fn rules_on(&self, size: Size, assumed_k: Option<usize>) -> Result<Rules, RulesError>;

    fn supports(&self, rules: Rules) -> Result<(), ServeError>;

    /// In place of its own, from now on.
    fn set_limits(&mut self, limits: Limits);

    /// A legal move. What keeps the bot from making one is also shown as a warning.
    async fn choose(&mut self, position: &Position) -> Result<Cell, ServeError>;

    /// Ends the game, at `last` if that follows from it.
    async fn finish(&mut self, last: Option<&Position>);
}

impl PartialEq for Protocol {
    fn eq(&self, other: &Protocol) -> bool {
        self.name == other.name
    }
}

impl Protocol {
    /// What a row starts from.
    pub(super) const BASE: Protocol = Protocol {
        name: "",
        transports: &["tcp://", "listen://", "exec:", "stdio"],
        default_port: 1276,
        keys: &[],
        variants: &[Variant::Plain],
        supports: |_| Ok(()),
        default_limits: None,
        default_size: "3x3",
        names_size: false,
        assumes_k: false,
        tells_limit: false,
        is_column_first: false,
        from_position: true,
        sees_history: false,
        retries: false,
        is_for_people: false,
        is_function: false,
        lines: None,
    };

    /// Whether its bots may remember the game that they are in.
    pub fn keeps_state(&self) -> bool {
        self.lines.as_ref().is_none_or(|lines| lines.reuse != Reuse::Stateless)
    }

    pub fn check_transport(&self, transport: &str) -> Result<(), WrongTransport> {
        if self.transports.contains(&transport) {
            return Ok(());
        }
        Err(WrongTransport(
            self.transports.iter().map(|it| format!("{}+{it}", self.name)).collect(),
        ))
    }
}
