//! Why an exchange with a bot came to nothing, and whose doing that was.

use crate::error::Error;
use crate::record::{FaultKind, FaultReason};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Failure {
    /// The bot's doing: it forfeits.
    Bot(FaultReason, Option<Cause>),
    /// Not the bot's doing, though it concerns only this bot: its games are left unplayed.
    /// The text ends a sentence that starts with the bot's name, as it does for `Usage`.
    Unplayed(String),
    /// The user has to say more about the bot before it can be scored.
    Usage(String),
    /// The referee's own: the game is void and the run ends.
    Referee(String),
    /// A person gave up the whole run, as Ctrl-C does.
    Quit,
}

/// What other code needs to know about a fault, beyond its kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    ConnectionRefused,
    /// The board came back short, as it does when its spaces are trimmed.
    TrimmedBoard,
}

impl Failure {
    /// `None` unless it is the bot's doing.
    pub fn kind(&self) -> Option<FaultKind> {
        if let Failure::Bot(reason, _) = self { Some(reason.kind) } else { None }
    }

    /// For where no game is there to forfeit. `who` starts the sentence about a fault.
    pub fn into_error(self, who: &str) -> Error {
        match self {
            Failure::Bot(reason, _) => Error::Run(format!("{who} {}", reason.message)),
            Failure::Unplayed(cause) => Error::Unplayed { bot: who.into(), cause },
            Failure::Usage(problem) => Error::Usage(format!("{who} {problem}")),
            Failure::Referee(problem) => Error::Run(problem),
            Failure::Quit => Error::Interrupted,
        }
    }
}

impl From<FaultReason> for Failure {
    fn from(reason: FaultReason) -> Failure {
        Failure::Bot(reason, None)
    }
}
