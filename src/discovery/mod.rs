//! Finds out a bot's format by asking it about positions in one format after another.
//!
//! A format is accepted only when one way of reading the replies gives a legal move in some twenty
//! crowded positions, so a bot that does not read the board is never taken to have one.

mod asker;
mod candidate;
mod exam;
pub mod function;
mod guesses;
mod hints;
pub mod kept;
pub mod marks;
mod openapi;
mod paring;
mod probes;
mod readings;
mod request;
mod search;
mod site;
mod trial;

pub use search::{from_example, on_a_stream, over_http};
pub use site::{Page, Site};

use crate::game::Position;
use crate::protocol::Coordinates;
use crate::protocol::dialect::Dialect;
use crate::text::quoted;
use async_trait::async_trait;
use std::fmt;
use std::time::Duration;

/// With room for the redirects of the last one, and for the question that began the search.
pub const MAX_REQUESTS: usize = 290;
pub const MAX_TIME: Duration = Duration::from_secs(55);

/// The way to a bot. It has one question open at a time.
#[async_trait(?Send)]
pub trait Channel {
    /// `None` once the bot cannot be asked any more.
    async fn ask(&mut self, dialect: &Dialect, position: &Position) -> Option<Heard>;
}

#[derive(Debug, Clone, Default)]
pub struct Heard {
    /// 200 for whatever a bot prints on a stream, and 0 if no response came.
    pub status: u16,
    pub text: String,
}

impl Heard {
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }
}

impl fmt::Display for Heard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.status {
            0 => write!(f, "no response"),
            _ if self.is_success() => write!(f, "the reply {}", quoted(&self.text)),
            status => write!(f, "status {status} with {}", quoted(&self.text)),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Format {
    pub dialect: Dialect,
    pub coordinates: Coordinates,
}

pub enum Finding {
    Found(Box<Format>),
    /// Both fit, and they give different games.
    Two(Box<[Format; 2]>),
    /// It understands `board` after all, and its first answer was a slip.
    SpeaksBoard,
    /// With a sentence on what came closest.
    Nothing(String),
}

/// The end of a sentence that starts with a bot's name. `entries` are lines of TOML.
pub fn in_doubt(entries: [String; 2]) -> String {
    let [first, second] = entries;
    format!(
        "fits two formats, which give different games. Put the right one in a roster:\n\n{first}\n{second}"
    )
}

impl Format {
    /// As a roster entry has them. `request_key` is `body`, or on a stream `send`.
    pub fn keys(&self, request_key: &str) -> String {
        self.dialect.keys(request_key) + self.coordinates.roster_line()
    }
}
