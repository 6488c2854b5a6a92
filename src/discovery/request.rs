//! The parts of a request, in which both hints and candidates are put.

use serde_json::Value;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Carrier {
    Json,
    Query,
    Form,
    /// The board is the whole body, or the whole line.
    Bare,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Role {
    Board,
    Own,
    Opponent,
    /// A name such as `player`, which bots use for either side.
    Either,
    /// The side that `Either` is not.
    Counterpart,
    Fixed(Value),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Key {
    pub name: String,
    pub role: Role,
    /// It goes in the query even if the others go in the body.
    pub is_in_query: bool,
}

/// What a server's response is about.
pub struct Sent<'a> {
    pub method: &'static str,
    pub carrier: Carrier,
    pub keys: &'a [Key],
    pub marks: &'a [Value; 2],
}
