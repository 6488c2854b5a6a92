//! The ways a command can fail. What a bot does wrong is a fault, never an error.

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The command line or a file is wrong: exit 2.
    #[error("{0}")]
    Usage(String),
    /// The referee could not run or finish: exit 3.
    #[error("{0}")]
    Run(String),
    /// What went wrong is not the bot's own doing, so its games are not scored: exit 3.
    #[error("{bot} {cause}")]
    Unplayed { bot: String, cause: String },
    /// A signal arrived, or a person gave up: exit 130.
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    pub fn usage(problem: impl std::fmt::Display) -> Error {
        Error::Usage(problem.to_string())
    }

    /// For what cannot happen unless the referee's own code is wrong.
    pub fn bug(cause: impl std::fmt::Display) -> Error {
        Error::Run(format!("this is a bug in referee: {cause}"))
    }
}

pub type Result<T, E = Error> = std::result::Result<T, E>;
