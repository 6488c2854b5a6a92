//! Moving bytes: HTTP, TCP and child processes, all bounded in size and time.

mod stopwatch;

pub use stopwatch::{Stopwatch, heartbeat};

use crate::record::Flaw;

/// Why an exchange with a bot came to nothing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Failure {
    /// The bot's doing: it forfeits.
    Bot(Flaw),
    /// The referee's own: the game is void and the run ends.
    Referee(String),
    /// A person gave up the whole run, as Ctrl-C does.
    Quit,
}

impl From<Flaw> for Failure {
    fn from(flaw: Flaw) -> Failure {
        Failure::Bot(flaw)
    }
}
