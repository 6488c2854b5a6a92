//! The one trait that the arbiter plays against, and the adapters behind it.
//!
//! A bot stays on the thread that made it and times it, so it is not `Send` and may not block.

mod apl;
mod browser;
mod build;
mod builtin;
mod chat;
mod console;
mod factory;
mod finder;
mod game;
mod human;
mod lines;
mod link;
mod person;
mod tools;
mod web;

pub use apl::next_message as next_apl_message;
pub use build::build;
pub use chat::{Chat, Said};
pub use factory::{
    BotOptions, DEFAULT_MODEL_TIMEOUT, DEFAULT_TIMEOUT, line_options, make, make_guest,
};
pub use game::{Game, SeatState};
pub use tools::blame_missing_tool;

use crate::discovery::Site;
use crate::game::{BySeat, Cell, Mark, Position, Rules, Variant};
use crate::protocol::Unsupported;
use crate::protocol::function::Calling;
use crate::protocol::stream::{Limits, LineEnd, Overage, Reuse};
use crate::protocol::{Answer, Failure, Protocol};
use crate::record::{FaultReason, GameRecord, GameResult, Seats, Tokens};
use crate::report::headline::Headline;
use crate::spec::RosterError;
use crate::transport::Stopwatch;
use async_trait::async_trait;
use std::rc::Rc;

/// What a bot can do, known before play.
#[derive(Debug, Clone, Copy)]
pub struct Abilities {
    pub seats: Seats,
    /// The rule sets that it can be told; `None` for all.
    pub variants: Option<&'static [Variant]>,
    /// It can take over a game at any position.
    pub from_position: bool,
    /// It is told the order of the moves, so two ways to one board are two questions.
    pub sees_history: bool,
    /// Its protocol asks again after a bad move.
    pub retries: bool,
    pub games_at_once: Option<usize>,
    /// It has no time limit unless one is given, and is asked again without end.
    pub is_person: bool,
    /// False for the built-in players: their time is the referee's own.
    pub is_timed: bool,
    /// It can be asked the same question again.
    pub is_stateless: bool,
    pub is_told_limit: bool,
    pub is_column_first: bool,
}

impl Default for Abilities {
    fn default() -> Abilities {
        Abilities {
            seats: Seats::Both,
            variants: Some(&[Variant::Plain]),
            from_position: true,
            sees_history: false,
            retries: false,
            games_at_once: None,
            is_person: false,
            is_timed: true,
            is_stateless: false,
            is_told_limit: false,
            is_column_first: false,
        }
    }
}

impl Abilities {
    /// Says why it cannot be told this rule set, as the end of a sentence that starts with its name.
    pub fn check_variant(&self, variant: Variant) -> Result<(), Unsupported> {
        match self.variants {
            Some(variants) if !variants.contains(&variant) => {
                Err(Unsupported::Variant(variant, variants))
            }
            _ => Ok(()),
        }
    }

    fn of(protocol: &Protocol, link: &link::Link) -> Abilities {
        let Protocol { from_position, sees_history, retries, .. } = *protocol;
        Abilities {
            from_position,
            sees_history,
            retries,
            games_at_once: link.games_at_once(),
            variants: Some(protocol.variants),
            is_told_limit: protocol.tells_limit,
            is_column_first: protocol.is_column_first,
            is_stateless: protocol
                .lines
                .as_ref()
                .is_some_and(|lines| lines.reuse == Reuse::Stateless),
            ..Abilities::default()
        }
    }
}

/// What has been found out about a bot, so that its twin on another thread need not find it again.
#[derive(Debug, Clone, Default)]
pub struct Settled {
    line_end: Option<LineEnd>,
    calling: Option<Calling>,
    prints_stray_lines: bool,
    is_reusable: bool,
}

/// A request for one move.
pub struct Turn<'a> {
    pub position: &'a Position,
    /// Running since the move was first asked for.
    pub watch: &'a Stopwatch,
    pub limits: &'a Limits,
    /// Why the last answer to this same request was not accepted.
    pub rejected: Option<&'a Rejection>,
}

pub struct Rejection {
    pub reason: FaultReason,
    /// The cell that the answer named, if it is on the board.
    pub cell: Option<Cell>,
}

/// How a game ended, for telling its players.
pub struct Ending<'a> {
    pub position: &'a Position,
    pub result: GameResult,
    /// The sentence for each seat that forfeited.
    pub forfeits: BySeat<Option<&'a str>>,
    /// The bot being told forfeited, so its connection is not to be trusted with another game.
    pub is_at_fault: bool,
    /// It forfeited by silence or by a flood, and is not waited for.
    pub is_stuck: bool,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Usage {
    /// How often its server had a question wait.
    pub waits: u32,
    /// For a language model.
    pub tokens: Option<Tokens>,
}

/// The last exchange with a bot.
#[derive(Debug, Clone, Default)]
pub struct Evidence {
    pub sent: Option<String>,
    pub reply: Option<String>,
    pub stderr: Option<String>,
    pub exit: Option<String>,
}

#[async_trait(?Send)]
pub trait Bot {
    fn abilities(&self) -> Abilities;

    /// Says why it cannot play on this board, as the end of a sentence that starts with its name.
    fn supports(&self, _rules: Rules) -> Result<(), Unsupported> {
        Ok(())
    }

    /// Launches the bot, or waits for it, before its first game.
    async fn start(&self, _rules: Rules) -> Result<(), Failure> {
        Ok(())
    }

    /// Kaggle's limits, if it has turned out to be one of its agents.
    fn overage(&self, _rules: Rules) -> Option<Overage> {
        None
    }

    /// Whether its next game would meet a server or a process that has yet to move, and that will
    /// play many games.
    fn is_cold(&self) -> bool {
        false
    }

    /// Called when a warm-up got no legal move. Returns whether it is to be asked in another way.
    async fn change_format(self: Rc<Self>, _rules: Rules) -> Result<bool, Failure> {
        Ok(false)
    }

    /// The way to its server for unscored requests, if it is a web bot.
    fn site(&self) -> Option<Box<dyn Site>> {
        None
    }

    /// Its format is now settled.
    fn end_warm_up(&self) {}

    /// `None` while it has to stay on this thread.
    fn settled(&self) -> Option<Settled> {
        None
    }

    /// Makes it the twin of a bot on another thread, in place of `start`.
    fn take_on(&self, _settled: &Settled) {}

    /// Holds it to the format that a record gives as `keys`, or else to the one that it has.
    fn keep_format(&self, _keys: Option<&str>) -> Result<(), RosterError> {
        Ok(())
    }

    /// Tells it of a game that it played before the run was resumed.
    fn recall(&self, _game: &GameRecord, _seat: Mark) {}

    /// What a language model has used so far.
    fn tokens(&self) -> Option<Tokens> {
        None
    }

    /// Tells a person what the run came to.
    fn announce(&self, _headline: &Headline) {}

    /// A session for one game. Nothing is asked of the bot until `Session::begin`.
    fn session(self: Rc<Self>, game: Rc<Game>, seat: Mark) -> Box<dyn Session>;

    /// Ends whatever `start` or the games left running. Bounded in time.
    async fn stop(&self) {}
}

/// One bot in one seat of one game. Dropping it abandons the game.
#[async_trait(?Send)]
pub trait Session {
    /// Connects and greets, within its own deadline. None of this is charged to a move.
    async fn begin(&mut self) -> Result<(), Failure> {
        Ok(())
    }

    /// Checks that the bot is up, for bots that `begin` does not reach.
    async fn probe(&mut self) -> Result<(), Failure> {
        Ok(())
    }

    /// Shows the bot the position on its opponent's turn, and listens until the future is dropped.
    /// Returns only if the bot does something that cannot wait for its own turn.
    async fn observe(&mut self, _position: &Position) -> Failure {
        std::future::pending().await
    }

    /// Asks for a move. The arbiter drops the future at the deadline, and never asks again.
    async fn play(&mut self, turn: &Turn<'_>) -> Result<Answer, Failure>;

    /// What it had to say about the move that it has just made.
    fn take_message(&mut self) -> Option<String> {
        None
    }

    /// What it has printed since its last move, or a model's transcript of this one.
    fn take_log(&mut self) -> String {
        String::new()
    }

    /// Called at the deadline. Returns what it sent in place of a move, if that was its answer.
    fn give_up(&mut self) -> Option<FaultReason> {
        None
    }

    /// So far in this game.
    fn usage(&self) -> Usage {
        Usage::default()
    }

    /// What was last sent and received, and how a launched bot died.
    async fn evidence(&mut self) -> Evidence {
        Evidence::default()
    }

    /// Passes on the move that ended the game, if a referee at the other end judges it too. Fails
    /// if that one cannot be known to have it.
    async fn deliver_last_move(&mut self, _position: &Position) -> Result<(), Failure> {
        Ok(())
    }

    /// Tells the bot the result, within its own deadline. Nothing it does now is a fault.
    async fn finish(&mut self, _ending: &Ending<'_>) {}
}
