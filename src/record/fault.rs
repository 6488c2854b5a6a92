//! What a bot did wrong, with the evidence.

use crate::game::{Cell, Mark};
use serde::{Deserialize, Serialize};
use std::fmt;

/// In order of precedence: where several fit, the first is reported.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FaultKind {
    Unreachable,
    Disconnected,
    Timeout,
    Oversized,
    HttpStatus,
    Refused,
    Malformed,
    OutOfTurn,
    OutOfRange,
    Overwrite,
    Erased,
    NoMove,
    ManyMoves,
    WrongMark,
    Forbidden,
    Withdrawn,
}

impl FaultKind {
    /// Whether the bot gave no answer at all.
    pub fn is_silence(self) -> bool {
        matches!(self, Self::Unreachable | Self::Disconnected | Self::Timeout | Self::Withdrawn)
    }

    /// Whether the bot answered in a way that it can be told of, and asked again after.
    pub fn is_bad_move(self) -> bool {
        matches!(self, Self::Malformed | Self::OutOfRange | Self::Overwrite | Self::Forbidden)
    }

    /// Whether the bot's reply could be read as a move or a board, which the rules do not allow.
    pub fn is_wrong_move(self) -> bool {
        (Self::OutOfTurn..=Self::Forbidden).contains(&self)
    }

    /// For people who have not read the manual. It completes a sentence about the bot.
    pub fn words(self) -> &'static str {
        match self {
            Self::Unreachable => "could not be reached",
            Self::Disconnected => "hung up",
            Self::Timeout => "ran out of time",
            Self::Oversized => "sent too much",
            Self::HttpStatus => "sent an HTTP error",
            Self::Refused => "reported an error",
            Self::Malformed => "sent no move",
            Self::OutOfTurn => "moved out of turn",
            Self::OutOfRange => "played off the board",
            Self::Overwrite => "played a taken cell",
            Self::Erased => "erased a mark",
            Self::NoMove => "made no move",
            Self::ManyMoves => "made several moves",
            Self::WrongMark => "played the wrong mark",
            Self::Forbidden => "made a forbidden move",
            Self::Withdrawn => "was withdrawn",
        }
    }

    pub fn because(self, message: impl Into<String>) -> FaultReason {
        FaultReason { kind: self, message: message.into() }
    }
}

impl fmt::Display for FaultKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A fault before the arbiter has attached its evidence.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FaultReason {
    pub kind: FaultKind,
    /// Completes a sentence that starts with the bot's name: "did not answer within 5s".
    pub message: String,
}

/// Every string here may hold whatever a bot sent: escape it before showing it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    pub bot: String,
    pub seat: Mark,
    pub kind: FaultKind,
    /// The move that was due, from 1.
    pub ply: usize,
    /// One plain sentence.
    pub message: String,
    /// The board before that move: a space, `X` or `O` for each cell.
    pub board: String,
    /// The last thing sent to the bot.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sent: Option<String>,
    /// The start of the reply, as received.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reply: Option<String>,
    /// The board read from the reply, written like `board`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub returned: Option<String>,
    /// The cell read from the reply, if it is on the board.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cell: Option<Cell>,
    /// The end of a launched bot's stderr.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stderr: Option<String>,
    /// For the move that a model forfeited, its transcript.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
    /// How a launched bot ended: "exit status 1", "signal 11" or, on Windows, "exception 0xC0000005".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exit: Option<String>,
    /// The first lines that its build printed, if that failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub build_output: Option<String>,
}

impl Fault {
    pub fn is_segmentation_fault(&self) -> bool {
        let exit = self.exit.as_deref().unwrap_or_default();
        exit.starts_with("signal 11") || exit.starts_with("exception 0xC0000005")
    }

    /// What tables call it: its `cause`, with the name of any exception.
    pub fn label(&self) -> String {
        match self.exception() {
            Some(name) => format!("raised {name}"),
            None => self.cause().into(),
        }
    }

    /// Its kind's words, or closer ones. Nothing in them comes from the bot.
    pub fn cause(&self) -> &'static str {
        let has_died = self.exit.as_ref().is_some_and(|exit| exit != "exit status 0");
        match self.kind {
            FaultKind::Withdrawn => self.kind.words(),
            _ if self.build_output.is_some() => "did not compile",
            _ if self.exception().is_some() => "raised an exception",
            FaultKind::Unreachable if self.exit.is_some() || self.says("could not be started") => {
                "did not start"
            }
            FaultKind::Disconnected if has_died => "crashed",
            FaultKind::Disconnected if self.exit.is_some() => "exited",
            FaultKind::Disconnected if self.says("left the game") => "left the game",
            kind => kind.words(),
        }
    }

    /// The message after the bot's name.
    fn predicate(&self) -> &str {
        self.message.strip_prefix(&self.bot).unwrap_or_default().trim_start()
    }

    fn says(&self, start: &str) -> bool {
        self.predicate().starts_with(start)
    }

    /// A record keeps it only in the message.
    fn exception(&self) -> Option<&str> {
        let rest = self.predicate().strip_prefix("raised ")?;
        rest.split(['.', ',']).next().filter(|_| self.kind == FaultKind::Refused)
    }
}
