//! Tells a board from any other value, and lists what its symbols may mean.

use super::request::{Part, Place};
use crate::discovery::marks;
use crate::game::Size;
use crate::protocol::dialect::Symbols;
use crate::text::{encode_value, pattern};
use regex::Regex;
use serde_json::Value;
use std::sync::LazyLock;

const EMPTIES: [&str; 14] =
    ["", " ", "null", "-", "_", ".", "0", "?", "*", "+", "E", "e", "empty", "EMPTY"];

#[derive(Debug, Clone)]
pub struct Board {
    /// With its placeholder.
    pub template: String,
    /// In JSON it is a string.
    pub is_string: bool,
    pub separator: String,
    pub cells: Vec<Value>,
}

pub fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

impl Board {
    pub fn of(place: Place<'_>, value: &Value, size: Size) -> Option<Board> {
        static KEY: LazyLock<Regex> =
            LazyLock::new(|| pattern("(?i)board|state|grid|cells|squares|field"));
        let board = |template: &str, is_string: bool, separator: &str, cells: Vec<Value>| Board {
            template: template.into(),
            is_string,
            separator: separator.into(),
            cells,
        };
        let count = size.cells();
        let found = match value {
            Value::Array(items) if place.part == Part::Pairs => {
                board("{board}", true, &format!("&{}=", encode_value(place.key)), items.clone())
            }
            Value::Array(items) if items.len() == count => {
                board("{cells}", false, "", items.clone())
            }
            Value::Array(items) if items.len() == count + 1 => {
                board("{cells_from_1}", false, "", items[1..].into())
            }
            Value::Array(rows) if rows.len() == size.rows() => board(
                "{rows}",
                false,
                "",
                rows.iter().filter_map(Value::as_array).flatten().cloned().collect(),
            ),
            Value::Object(fields) if fields.len() == count => {
                let cells =
                    (1..=count).filter_map(|number| fields.get(&number.to_string()).cloned());
                board("{cells_by_number}", false, "", cells.collect())
            }
            Value::String(text) => match serde_json::from_str(text) {
                Ok(list @ Value::Array(_)) => {
                    return Some(Board {
                        is_string: true,
                        ..Board::of(Place { part: Part::Json, ..place }, &list, size)?
                    });
                }
                _ => {
                    let separator = [",", ";", "|", " "].into_iter().find(|it| {
                        text.matches(it).count() + 1 == count
                            && text.trim_matches('|').chars().count() != count
                    });
                    let inside = text.strip_prefix('|').and_then(|text| text.strip_suffix('|'));
                    let letters = |text: &str| text.chars().map(|c| c.to_string().into()).collect();
                    let found = match (separator, inside) {
                        (Some(it), _) => {
                            board("{board}", true, it, text.split(it).map(Value::from).collect())
                        }
                        (None, Some(inside)) => board("|{board}|", true, "", letters(inside)),
                        (None, None) => board("{board}", true, "", letters(text)),
                    };
                    let is_usual = |c: char| "XOxo012 -_.,;|?*+Ee".contains(c);
                    (KEY.is_match(place.key)
                        || text.chars().all(is_usual)
                        || found.numbering().is_some())
                    .then_some(found)?
                }
            },
            _ => return None,
        };
        let is_plain = found.cells.len() == count
            && found.cells.iter().all(|it| !it.is_array() && !it.is_object());
        (is_plain && found.symbols().len() <= 3).then_some(found)
    }

    /// What `empty` is if several cells hold their own number, and no other holds a number.
    fn numbering(&self) -> Option<&'static str> {
        let numbers: Vec<_> = (self.cells.iter().enumerate())
            .filter_map(|(at, cell)| {
                Some((at, text(cell).parse::<usize>().ok()?, cell.is_string()))
            })
            .collect();
        let names = [["{cell}", "{cell_text}"], ["{number}", "{number_text}"]];
        let base = (0..2)
            .find(|base| numbers.len() > 1 && numbers.iter().all(|it| it.0 + base == it.1))?;
        Some(names[base][usize::from(numbers[0].2)])
    }

    /// Each once.
    fn symbols(&self) -> Vec<Value> {
        let (numbering, mut symbols) = (self.numbering(), Vec::new());
        for cell in &self.cells {
            let own_number = numbering.filter(|_| text(cell).parse::<usize>().is_ok());
            let symbol = own_number.map_or_else(|| cell.clone(), Value::from);
            if !symbols.contains(&symbol) && symbols.len() < 4 {
                symbols.push(symbol);
            }
        }
        symbols
    }
}

/// The usual pairs of marks, with numbers as numbers or as text.
pub fn usual_pairs() -> impl Iterator<Item = [Value; 2]> {
    let as_text = marks::numbers().map(|pair| pair.map(|mark| text(&mark).into()));
    marks::words().chain(marks::numbers()).chain(as_text)
}

/// What the symbols of `boards` may mean, likeliest first. An example seldom shows all three.
pub fn spellings(boards: &[Board]) -> Vec<Symbols> {
    let mut seen: Vec<Value> = Vec::new();
    for symbol in boards.iter().flat_map(Board::symbols) {
        if !seen.contains(&symbol) && seen.len() < 3 {
            seen.push(symbol);
        }
    }
    let is_empty = |it: &Value| EMPTIES.contains(&&*text(it)) || text(it).starts_with('{');
    let mut empties = seen.clone();
    empties.sort_by_key(|it| (!is_empty(it), text(it) == "0"));
    empties.retain(|empty| !marks::words().take(2).flatten().any(|mark| mark == *empty));
    let mut all = Vec::new();
    for empty in empties {
        let marks: Vec<Value> = seen.iter().filter(|it| **it != empty).cloned().collect();
        let fits =
            |pair: &[Value; 2]| !pair.contains(&empty) && marks.iter().all(|it| pair.contains(it));
        let mut pairs: Vec<_> = usual_pairs().filter(fits).collect();
        pairs.sort_by_key(|pair| pair[0].is_number() != empty.is_number());
        pairs.extend(<[Value; 2]>::try_from(marks).ok().filter(|_| pairs.is_empty()));
        let separator = &boards[0].separator;
        all.extend(pairs.into_iter().map(|pair| Symbols {
            separator: separator.clone(),
            ..Symbols::new(empty.clone(), pair)
        }));
    }
    all
}
