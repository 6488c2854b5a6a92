//! The usual spellings of the two marks, and which of them a reply shows.

use serde_json::{Value, json};

/// X's or the person's first, then O's or the computer's.
const WORDS: [[&str; 2]; 14] = [
    ["X", "O"],
    ["x", "o"],
    ["human", "ai"],
    ["❌", "⭕"],
    ["player", "computer"],
    ["cross", "circle"],
    ["human", "computer"],
    ["player", "ai"],
    ["cross", "nought"],
    ["user", "bot"],
    ["HUMAN", "AI"],
    ["H", "C"],
    ["P", "C"],
    ["X", "0"],
];

pub fn words() -> impl Iterator<Item = [Value; 2]> {
    WORDS.into_iter().map(|pair| pair.map(Value::from))
}

pub fn numbers() -> impl Iterator<Item = [Value; 2]> {
    [[1, 2], [1, -1], [0, 1]].into_iter().map(|pair| pair.map(Value::from))
}

/// Letters in the other case, or -1 for 2.
pub fn twin(mark: &Value) -> Value {
    let twins = [[json!("X"), json!("x")], [json!("O"), json!("o")], [json!(2), json!(-1)]];
    match twins.into_iter().find(|pair| pair.contains(mark)) {
        Some([first, second]) if first == *mark => second,
        Some([first, _]) => first,
        None => mark.clone(),
    }
}

/// Whether `reply` has this mark as a value, in quotes, or in a board that is a string.
pub fn is_shown(mark: &Value, reply: &str) -> bool {
    let Some(mark) = mark.as_str() else { return false };
    let shows = |text: &str| {
        let is_board = !text.replace(mark, "").contains(|c| !"XOxo -_.|,\n".contains(c));
        let is_quoted = ["'", "\"", "`"].iter().any(|it| text.contains(&format!("{it}{mark}{it}")));
        (is_board && text.contains(mark)) || is_quoted
    };
    any_string(&serde_json::from_str(reply).unwrap_or_else(|_| reply.into()), &shows)
}

fn any_string(value: &Value, test: &impl Fn(&str) -> bool) -> bool {
    match value {
        Value::String(text) => test(text),
        Value::Array(items) => items.iter().any(|item| any_string(item, test)),
        Value::Object(fields) => fields.values().any(|item| any_string(item, test)),
        _ => false,
    }
}
