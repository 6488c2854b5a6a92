//! A dialect as the keys of a roster entry.

use super::{Dialect, Preset, Reply, Selector, Symbols};
use crate::text::toml_key;
use serde_json::Value;

impl Dialect {
    /// A line for each key of the request and the reply that is not as in `board`. `headers` may
    /// hold secrets and is left out. `request_key` is `body`, or on a stream `send`.
    pub fn keys(&self, request_key: &str) -> String {
        let (board, mut lines) = (Preset::Board.dialect(), Vec::new());
        lines.extend(self.method.map(|method| toml_key("method", method)));
        lines.extend(self.query.as_ref().map(|query| toml_key("query", query.to_string())));
        lines.extend(self.body.as_ref().map(|(body, _)| toml_key(request_key, body.to_string())));
        if self.symbols != board.symbols {
            lines.push(format!("symbols = {}", symbols(&self.symbols)));
        }
        if let Some([x, o]) = &self.symbols.sides {
            lines.push(format!("sides = {{ {}, {} }}", symbol("x", x), symbol("o", o)));
        }
        if (&self.move_item, &self.move_separator, self.move_base)
            != (&board.move_item, &board.move_separator, 0)
        {
            let (item, separator) = (
                toml_key("item", self.move_item.to_string()),
                toml_key("separator", self.move_separator.as_str()),
            );
            lines.push(format!("moves = {{ {item}, {separator}, base = {} }}", self.move_base));
        }
        if self.last_base != 0 {
            lines.push(format!("last_base = {}", self.last_base));
        }
        let error = self.error.as_ref().map(|error| toml_key("error", error.0.as_str()));
        let replies: Vec<String> = self.replies.iter().map(|it| reply(it, error.clone())).collect();
        lines.push(match &replies[..] {
            [only] => format!("reply = {only}"),
            several => format!("reply = [{}]", several.join(", ")),
        });
        lines.join("\n") + "\n"
    }
}

fn symbol(name: &str, symbol: &Value) -> String {
    match symbol {
        Value::String(text) => toml_key(name, text.as_str()),
        Value::Number(number) => format!("{name} = {number}"),
        _ => format!("{name} = {{ {} }}", toml_key("json", symbol.to_string())),
    }
}

fn symbols(symbols: &Symbols) -> String {
    let [first, second] = if symbols.is_relative { ["own", "opponent"] } else { ["x", "o"] };
    let mut keys = vec![
        symbol("empty", &symbols.empty),
        symbol(first, &symbols.marks[0]),
        symbol(second, &symbols.marks[1]),
    ];
    if !symbols.separator.is_empty() {
        keys.push(toml_key("separator", symbols.separator.as_str()));
    }
    format!("{{ {} }}", keys.join(", "))
}

fn reply(reply: &Reply, error: Option<String>) -> String {
    let mut keys = match &reply.selector {
        Selector::Whole => Vec::new(),
        Selector::Board(pointer) => vec![toml_key("board", pointer.as_str())],
        Selector::Cell(pointer) => vec![toml_key("cell", pointer.as_str())],
        Selector::Column(pointer) => vec![toml_key("column", pointer.as_str())],
        Selector::Point { layer, row, col } => {
            let layer = layer.iter().map(|layer| toml_key("layer", layer.as_str()));
            layer.chain([toml_key("row", row.as_str()), toml_key("col", col.as_str())]).collect()
        }
        Selector::Pattern(pointer, pattern) => {
            let pointer = pointer.iter().map(|pointer| toml_key("cell", pointer.as_str()));
            pointer.chain([toml_key("pattern", pattern.0.as_str())]).collect()
        }
    };
    keys.extend(reply.base.map(|base| format!("base = {base}")));
    keys.extend(reply.symbols.as_ref().map(|own| format!("symbols = {}", symbols(own))));
    if reply.trailing > 0 {
        keys.push(format!("trailing = {}", reply.trailing));
    }
    keys.extend(error);
    format!("{{ {} }}", keys.join(", "))
}
