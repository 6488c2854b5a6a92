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
}
