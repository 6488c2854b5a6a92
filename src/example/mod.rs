//! Reads the requests of a game from curl commands or a HAR file, and finds the parts of them that
//! change from move to move. It sends nothing.

mod board;
mod curl;
mod har;
mod outline;
mod request;
mod sketch;
mod words;

pub use outline::Outline;
pub use request::Request;
pub use sketch::{Sketch, Variable};

const MAX_REQUESTS: usize = 5_000;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ExampleError {
    #[error(
        "holds no curl command and is no HAR file; in a browser's network panel, choose \"Copy as cURL\" or \"Save all as HAR\""
    )]
    Empty,
    #[error("holds more than {MAX_REQUESTS} requests; record just one game")]
    TooMany,
    #[error("is not a whole HAR file: {0}")]
    Har(String),
    #[error("line {0}: a quote is not closed")]
    Quote(usize),
    #[error("line {0}: the command has no http:// or https:// address")]
    NoAddress(usize),
    #[error("line {0}: the command reads its body from a file; write the body into the command")]
    File(usize),
    #[error("uses the shell variable ${0}; write its value in its place")]
    ShellVariable(String),
    #[error(
        "holds no request with a board or a move; give the one that the bot answers with its move, and --size if the board is not 3x3"
    )]
    NoMove,
    #[error("holds moves for both {0} and {1}; keep those of one server")]
    TwoServers(String, String),
    #[error(
        "sets the bot's level in a request of its own, to {0}, which an entry cannot send; set the level yourself, and leave that request out"
    )]
    Setting(String),
}

/// In the order in which they stand.
pub fn read(text: &str) -> Result<Vec<Request>, ExampleError> {
    let requests =
        if text.trim_start().starts_with('{') { har::read(text)? } else { curl::read(text)? };
    match requests.len() {
        0 => Err(ExampleError::Empty),
        1..=MAX_REQUESTS => Ok(requests),
        _ => Err(ExampleError::TooMany),
    }
}
