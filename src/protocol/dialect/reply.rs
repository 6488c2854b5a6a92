//! Picks the move out of a reply, from the places that the dialect names. It never guesses.

use super::{Dialect, Selector, Symbols, plain, symbol};
use crate::game::notation::{parse_column_letters, parse_integer, parse_lettered, parse_point};
use crate::game::{Mark, Position};
use crate::protocol::{Answer, Coordinates, Failure, board, decode, malformed};
use crate::record::FaultKind;
use regex::Regex;
use serde_json::Value;

/// One shape of reply.
#[derive(Debug, Clone, PartialEq)]
pub struct Reply {
    pub selector: Selector,
    /// What it counts from, if the user said.
    pub base: Option<i64>,
    /// Its own, in place of the request's.
    pub symbols: Option<Symbols>,
    /// How many items after a board's cells are no part of it.
    pub trailing: usize,
}

/// The first of the dialect's shapes that can be read gives the move.
pub fn read_reply(
    dialect: &Dialect,
    order: Coordinates,
    position: &Position,
    body: &[u8],
) -> Result<Answer, Failure> {
    if dialect.error.as_ref().is_some_and(|error| error.0.is_match(&String::from_utf8_lossy(body)))
    {
        return Err(FaultKind::Refused.because("sent its error reply instead of a move").into());
    }
    let text = decode(body)?;
    let mut answers =
        dialect.replies.iter().map(|it| it.read(text, &dialect.symbols, order, position));
    let first = answers.next().unwrap_or_else(|| Err(malformed("sent no move")));
    first.or_else(|failure| answers.flatten().next().ok_or(failure))
}

/// The value at each pointer, under its name.
pub fn read_kept<'a>(
    keep: impl Iterator<Item = &'a (String, String)>,
    body: &[u8],
) -> Result<Vec<(String, String)>, Failure> {
    let read = |(name, pointer): &(String, String)| {
        Ok((name.clone(), plain(&pick(decode(body)?, pointer)?).trim().into()))
    };
    keep.map(read).collect()
}

fn pick(text: &str, pointer: &str) -> Result<Value, Failure> {
    match serde_json::from_str::<Value>(text) {
        // A board of digits would lose its length as a number.
        Ok(Value::Number(_)) | Err(_) if pointer.is_empty() => {
            Ok(text.trim_end_matches(['\r', '\n']).into())
        }
        Ok(mut reply) => (reply.pointer_mut(pointer).map(Value::take))
            .ok_or_else(|| malformed(format!("sent JSON with nothing at {pointer}"))),
        Err(_) => Err(malformed("sent something that is not JSON")),
    }
}

impl Reply {
    pub fn of(selector: Selector) -> Reply {
        Reply { selector, base: None, symbols: None, trailing: 0 }
    }

    /// `symbols` are the request's.
    pub fn read(
        &self,
        text: &str,
        symbols: &Symbols,
        order: Coordinates,
        position: &Position,
    ) -> Result<Answer, Failure> {
        let symbols = self.symbols.as_ref().unwrap_or(symbols);
        let reader = Reader { reply: self, symbols, order, position };
        let at = |pointer: &str| pick(text, pointer).map(|value| plain(&value).into_owned());
        match &self.selector {
            Selector::Whole => reader.board_text(text),
            Selector::Board(pointer) => reader.board(&pick(text, pointer)?),
            Selector::Cell(pointer) => reader.cell(&at(pointer)?),
            Selector::Column(pointer) => reader.column(&at(pointer)?),
            Selector::Point { layer, row, col } => {
                let layer = layer.as_deref().map(at).transpose()?;
                reader.point(layer.as_deref(), &at(row)?, &at(col)?)
            }
            Selector::Pattern(Some(pointer), pattern) => reader.matched(&pattern.0, &at(pointer)?),
            Selector::Pattern(None, pattern) => reader.matched(&pattern.0, text),
        }
    }
}

struct Reader<'a> {
    reply: &'a Reply,
    symbols: &'a Symbols,
    order: Coordinates,
    position: &'a Position,
}

impl Reader<'_> {
    fn matched(&self, pattern: &Regex, text: &str) -> Result<Answer, Failure> {
        let no_match = || malformed(format!("sent a reply that does not match {pattern}"));
        let groups = pattern.captures(text).ok_or_else(no_match)?;
        let group = |name: &str| groups.name(name).map(|group| group.as_str());
        let answer = match ["board", "cell", "column", "row", "col"].map(group) {
            [Some(board), ..] => self.board_text(board),
            [_, Some(cell), ..] => self.cell(cell),
            [_, _, Some(column), ..] => self.column(column),
            [.., Some(row), Some(col)] => self.point(group("layer"), row, col),
            _ => Err(no_match()),
        }?;
        Ok(match group("mark").and_then(|mark| self.content(mark)).flatten() {
            Some(mark) => Answer::Marked(mark, answer.into()),
            None => answer,
        })
    }

    fn board_text(&self, text: &str) -> Result<Answer, Failure> {
        let separator = self.symbols.separator.as_str();
        board::read_with(text, self.position.size(), |text| {
            if !separator.is_empty()
                && text.matches(separator).count() + 1 == self.position.cells().len()
            {
                return text.split(separator).map(|item| self.content(item)).collect();
            }
            text.chars().map(|c| self.content(c.encode_utf8(&mut [0; 4]))).collect()
        })
    }

    fn board(&self, value: &Value) -> Result<Answer, Failure> {
        let Some(items) = value.as_array() else { return self.board_text(&plain(value)) };
        let (items, mut cells) =
            (&items[..items.len().saturating_sub(self.reply.trailing)], Vec::new());
        match items.iter().try_for_each(|item| self.flatten(item, &mut cells)) {
            Some(()) if cells.len() == self.position.cells().len() => Ok(Answer::Board(cells)),
            Some(()) => Err(malformed(format!(
                "sent a board of {}, not {} cells",
                cells.len(),
                self.position.cells().len()
            ))),
            None => Err(malformed("sent a board with a cell that is none of its symbols")),
        }
    }

    fn flatten(&self, value: &Value, cells: &mut Vec<Option<Mark>>) -> Option<()> {
        match value {
            Value::Array(items) => items.iter().try_for_each(|item| self.flatten(item, cells)),
            _ => self.content(&plain(value)).map(|content| cells.push(content)),
        }
    }

    /// What a symbol stands for: exactly, or in the other case, or as a common sign for empty.
    fn content(&self, text: &str) -> Option<Option<Mark>> {
        let find = |is_same: fn(&str, &str) -> bool| {
            let stands_for = |&content: &Option<Mark>| {
                is_same(&plain(symbol(self.symbols, content, self.position.turn())), text)
            };
            [None, Some(Mark::X), Some(Mark::O)].into_iter().find(stands_for)
        };
        (find(|a, b| a == b).or_else(|| find(str::eq_ignore_ascii_case)))
            .or_else(|| ["", " ", "_", ".", "-", "null"].contains(&text).then_some(None))
            .or_else(|| {
                (self.symbols.is_numbered() && parse_integer(text).is_some()).then_some(None)
            })
    }

    /// A cell's number, `B2`, or `row,col` with or without brackets.
    fn cell(&self, text: &str) -> Result<Answer, Failure> {
        let base = self.reply.base;
        let size = self.position.size();
        let lettered = || {
            let [layer, row, col] = parse_lettered(text)?;
            Some([layer, row + 1 - base.unwrap_or(1), col])
        };
        let listed = || {
            let [layer, row, col] =
                parse_point(size, text.trim().trim_matches(['[', ']', '(', ')']))?
                    .map(|n| n - base.unwrap_or(0));
            Some([if size.is_flat() { 0 } else { layer }, row, col])
        };
        (self.number(text).map(Answer::Cell))
            .or_else(|| Some(Answer::Point(self.order.to_row_first(lettered().or_else(listed)?))))
            .ok_or_else(|| malformed("sent something that is not a cell"))
    }

    fn column(&self, text: &str) -> Result<Answer, Failure> {
        let column =
            self.number(text).ok_or_else(|| malformed("sent something that is not a column"))?;
        Ok(Answer::Point(self.position.point_in_column(column)))
    }

    fn point(&self, layer: Option<&str>, row: &str, col: &str) -> Result<Answer, Failure> {
        let letter = |text: &str| parse_column_letters(text.trim());
        let is_lettered = letter(row).or(letter(col)).is_some();
        // Beside a letter, numbers count from 1, as in A1.
        let shift = i64::from(is_lettered && self.reply.base.is_none());
        let axis = |text: &str| letter(text).or_else(|| Some(self.number(text)? - shift));
        match (layer.map_or(Some(0), axis), axis(row), axis(col)) {
            (Some(layer), Some(row), Some(col)) => {
                Ok(Answer::Point(self.order.to_row_first([layer, row, col])))
            }
            _ => Err(malformed("sent a row or column that is not a whole number")),
        }
    }

    fn number(&self, text: &str) -> Option<i64> {
        // Some JSON writers know no integers.
        Some(parse_integer(text.strip_suffix(".0").unwrap_or(text))? - self.reply.base.unwrap_or(0))
    }
}
