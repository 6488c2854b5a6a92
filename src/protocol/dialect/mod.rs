//! HTTP bots in any dialect: fills in the request's templates, and picks the move out of the reply.

mod format;
mod keys;
mod preset;
mod reply;
mod request;
mod template;

pub use format::{Call, Dialect, Encoding, MoveSlot, Pattern, Selector, Slot, Symbols};
pub use preset::Preset;
pub use reply::{Reply, read_kept, read_reply};
pub use request::{Question, Requests, ends_inside_string};
#[cfg(fuzzing)]
pub use template::Placeholder;
pub use template::{Template, UnknownPlaceholder};

use crate::game::Mark;
use serde_json::Value;
use std::borrow::Cow;

/// The symbol for a cell, as the bot in seat `me` writes it.
fn symbol(symbols: &Symbols, cell: Option<Mark>, me: Mark) -> &Value {
    let first = if symbols.is_relative { me } else { Mark::X };
    cell.map_or(&symbols.empty, |mark| &symbols.marks[usize::from(mark != first)])
}

/// A JSON value as it stands in text: a string without its quotes.
fn plain(value: &Value) -> Cow<'_, str> {
    value.as_str().map_or_else(|| value.to_string().into(), Cow::Borrowed)
}
