//! Data on its way to a page's script.

use crate::report::data::escape_json;
use crate::text::{printable, shorten};
use serde::Serialize;
use serde_json::{Value, json};

/// Long enough for a board, and for all that a record keeps of a reply.
const MAX_TEXT_LENGTH: usize = 2048;

/// JSON whose strings are safe to show, and which cannot end a script element that holds it.
pub fn printable_json(data: impl Serialize) -> String {
    let mut value = json!(data);
    make_printable(&mut value);
    escape_json(&value.to_string(), |c| matches!(c, '<' | '>' | '&'))
}

fn make_printable(value: &mut Value) {
    match value {
        Value::String(text) => *text = printable(&shorten(text, MAX_TEXT_LENGTH)).into_owned(),
        Value::Array(items) => items.iter_mut().for_each(make_printable),
        Value::Object(fields) => fields.values_mut().for_each(make_printable),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}
