//! Moving bytes: HTTP, TCP and child processes, all bounded in size and time.

pub mod http;
mod port;
pub mod process;
pub mod server;
mod stopwatch;
pub mod system;
mod tap;
pub mod tcp;
mod vigil;
mod wire;

pub use port::ReservedPort;
pub use stopwatch::{Stopwatch, heartbeat};
pub use tap::Tap;
pub use vigil::vigil;
pub use wire::{Stream, Wire, hung_up};

use crate::error::Error;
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

impl Failure {
    /// For where no game is there to forfeit. `who` starts the sentence about a flaw.
    pub fn into_error(self, who: &str) -> Error {
        match self {
            Failure::Bot(flaw) => Error::Run(format!("{who} {}", flaw.message)),
            Failure::Referee(problem) => Error::Run(problem),
            Failure::Quit => Error::Interrupted,
        }
    }
}

impl From<Flaw> for Failure {
    fn from(flaw: Flaw) -> Failure {
        Failure::Bot(flaw)
    }
}
