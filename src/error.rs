//! The ways a command can fail. What a bot does wrong is a fault, never an error.

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The command line or a file is wrong: exit 2.
    #[error("{0}")]
    Usage(String),
    /// The referee could not run or finish: exit 3.
    #[error("{0}")]
    Run(String),
    /// A signal arrived, or a person gave up: exit 130.
    #[error("interrupted")]
    Interrupted,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;
