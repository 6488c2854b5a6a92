//! Why an exchange with a bot came to nothing, and whose doing that was.

use crate::error::Error;
use crate::record::{FaultKind, Flaw};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Failure {
    /// The bot's doing: it forfeits.
    Bot(Flaw, Option<Cause>),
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
        if let Failure::Bot(flaw, _) = self { Some(flaw.kind) } else { None }
    }

    /// For where no game is there to forfeit. `who` starts the sentence about a flaw.
    pub fn into_error(self, who: &str) -> Error {
        match self {
            Failure::Bot(flaw, _) => Error::Run(format!("{who} {}", flaw.message)),
            Failure::Referee(problem) => Error::Run(problem),
            Failure::Quit => Error::Interrupted,
        }
    }
}

impl From<Flaw> for Failure {
    fn from(flaw: Flaw) -> Failure {
        Failure::Bot(flaw, None)
    }
}
