//! Writes the request that asks for a move.

use super::template::Gap;
use super::{Call, Dialect, Encoding, MoveSlot, Preset, Slot, Template, plain, symbol};
use crate::game::notation::column_letters;
use crate::game::{Dice, Mark, Position, Rules};
use crate::protocol::http::Request;
use crate::text::{encode_for_url, encode_value};
use percent_encoding::{CONTROLS, utf8_percent_encode};
use serde_json::Value;
use std::borrow::Cow;
use std::fmt::Write;
use std::rc::Rc;

pub struct Question<'a> {
    pub position: &'a Position,
    pub game: u64,
    /// Gives the game's `{uuid}`.
    pub nonce: u64,
    /// Of the placeholders that only some bots have, by name.
    pub values: &'a [(String, String)],
}

impl<'a> Question<'a> {
    pub fn new(position: &'a Position, game: u64, nonce: u64) -> Question<'a> {
        Question { position, game, nonce, values: &[] }
    }

    /// The template with its placeholders filled in as they are.
    pub fn text(&self, template: &Template<Slot>, dialect: &Dialect) -> String {
        let mut text = String::new();
        template.write_all(&mut text, |text, gap| text.push_str(&self.value(&gap, dialect)));
        text
    }

    fn value(&self, gap: &Gap<'_, Slot>, dialect: &Dialect) -> String {
        match *gap {
            Gap::Slot(slot) => value(slot, dialect, self),
            Gap::Other(name) => (self.values.iter().find(|(known, _)| known == name))
                .map_or_else(|| format!("{{{name}}}"), |(_, value)| value.clone()),
        }
    }
}

impl Call {
    /// `target` and `dialect` are those of the request for a move.
    pub fn requests(&self, target: &Template<Slot>, dialect: &Dialect) -> Requests {
        let own = Dialect {
            method: Some(self.method),
            query: Some(Template::lenient("")),
            body: self.body.clone(),
            replies: self.replies.clone(),
            ..dialect.clone()
        };
        Requests::new(self.path.as_ref().unwrap_or(target).clone(), Preset::Board, own)
    }
}

/// An address and a dialect, made ready.
pub struct Requests {
    pub dialect: Dialect,
    target: Template<Slot>,
    /// The preset's query and its additions, unless the user placed the position.
    query: Option<[Template<Slot>; 3]>,
    /// The defaults that the user's headers do not replace, then those.
    headers: Vec<(String, Template<Slot>)>,
    /// The same as text, if none has a placeholder.
    fixed_headers: Option<Rc<[(String, String)]>>,
}

impl Requests {
    pub fn new(target: Template<Slot>, preset: Preset, dialect: Dialect) -> Requests {
        let in_body = dialect.body.iter().flat_map(|(body, _)| body.slots());
        let is_placed = target.slots().chain(in_body).any(Slot::shows_position);
        let needs_query = !is_placed && dialect.query.is_none() && !dialect.keeps_the_game();
        let query = needs_query.then(|| preset.queries().map(Template::lenient));
        let mut defaults =
            vec![("User-Agent", concat!("referee/", env!("CARGO_PKG_VERSION"))), ("Accept", "*/*")];
        defaults.extend(dialect.body.as_ref().map(|(_, encoding)| match encoding {
            Encoding::Json => ("Content-Type", "application/json"),
            Encoding::Form => ("Content-Type", "application/x-www-form-urlencoded"),
            Encoding::Text => ("Content-Type", "text/plain; charset=utf-8"),
        }));
        let given = &dialect.headers;
        let headers: Vec<_> = (defaults.into_iter())
            .filter(|(name, _)| !given.iter().any(|(given, _)| given.eq_ignore_ascii_case(name)))
            .map(|(name, value)| (name.into(), Template::lenient(value)))
            .chain(given.iter().cloned())
            .collect();
        let is_fixed = headers.iter().all(|(_, value)| value.is_fixed());
        let as_text = headers.iter().map(|(name, value)| (name.clone(), value.to_string()));
        let fixed_headers = is_fixed.then(|| as_text.collect());
        Requests { dialect, target, query, headers, fixed_headers }
    }

    /// Under some rules at least.
    pub fn uses(&self, slot: Slot) -> bool {
        let for_other_rules = self.query.iter().flat_map(|[.., query]| query.slots());
        self.needs(slot) || for_other_rules.into_iter().any(|used| used == slot)
    }

    /// Under the plain rules too.
    pub fn needs(&self, slot: Slot) -> bool {
        let body = self.dialect.body.iter().map(|(body, _)| body);
        let headers = self.headers.iter().map(|(_, value)| value);
        let queries = self.query.iter().flat_map(|all| &all[..2]).chain(&self.dialect.query);
        let templates = queries.chain([&self.target]).chain(body).chain(headers);
        templates.flat_map(Template::slots).any(|used| used == slot)
    }

    pub fn has_invalid_json(&self, question: &Question<'_>) -> bool {
        let is_json = matches!(self.dialect.body, Some((_, Encoding::Json)));
        let is_invalid = |body: String| serde_json::from_str::<Value>(&body).is_err();
        is_json && self.request(question).body.is_some_and(is_invalid)
    }

    pub fn request(&self, question: &Question<'_>) -> Request {
        let header = |(name, template): &(String, Template<Slot>)| {
            let text = question.text(template, &self.dialect);
            (name.clone(), utf8_percent_encode(&text, CONTROLS).to_string())
        };
        let body = self.dialect.body.as_ref().map(|(template, encoding)| {
            let mut body = String::new();
            self.fill(&mut body, template, *encoding, question);
            body
        });
        Request {
            method: self.dialect.method.unwrap_or(if body.is_some() { "POST" } else { "GET" }),
            target: self.target(question),
            headers: (self.fixed_headers.clone())
                .unwrap_or_else(|| self.headers.iter().map(header).collect()),
            body,
            max_reply: crate::protocol::MAX_REPLY,
            is_repeatable: true,
            has_own_headers: !self.dialect.headers.is_empty(),
        }
    }

    fn target(&self, question: &Question<'_>) -> String {
        let mut target = String::with_capacity(128);
        self.fill(&mut target, &self.target, Encoding::Form, question);
        let query = match (&self.dialect.query, &self.query) {
            (Some(own), _) if !own.to_string().is_empty() => own,
            (_, Some([query, ..])) => query,
            _ => return target,
        };
        if !target.ends_with(['?', '&']) {
            target.push(if target.contains('?') { '&' } else { '?' });
        }
        self.fill(&mut target, query, Encoding::Form, question);
        let Some([_, larger_query, rules_query]) = &self.query else { return target };
        let rules = question.position.rules();
        if rules != Rules::CLASSIC {
            self.fill(&mut target, larger_query, Encoding::Form, question);
        }
        if !rules.variant.is_plain() {
            self.fill(&mut target, rules_query, Encoding::Form, question);
        }
        if rules.exact {
            target.push_str("&exact=1");
        }
        target
    }

    fn fill(
        &self,
        out: &mut String,
        template: &Template<Slot>,
        encoding: Encoding,
        question: &Question<'_>,
    ) {
        let separator = self.dialect.symbols.separator.as_str();
        let is_joined = !separator.is_empty();
        template.write_all(out, |out, gap| {
            let value = question.value(&gap, &self.dialect);
            match encoding {
                // A separator such as `&board=` makes each cell a value of its own.
                Encoding::Form
                    if separator.starts_with('&')
                        && separator.ends_with('=')
                        && matches!(gap, Gap::Slot(Slot::Board)) =>
                {
                    let cells: Vec<String> = value.split(separator).map(encode_value).collect();
                    out.push_str(&cells.join(&encode_for_url(separator)));
                }
                Encoding::Form => out.push_str(&encode_value(&value)),
                Encoding::Json if ends_inside_string(out) => {
                    // A roster may have done the escaping of its `moves` itself.
                    let is_escaped = matches!(gap, Gap::Slot(Slot::Moves))
                        && serde_json::from_str::<String>(&format!("\"{value}\"")).is_ok();
                    let quoted = Value::from(value.as_str()).to_string();
                    out.push_str(if is_escaped { &value } else { &quoted[1..quoted.len() - 1] });
                }
                // Outside a string, joined cells are items of a list that holds more.
                Encoding::Json if is_joined && matches!(gap, Gap::Slot(Slot::Board)) => {
                    let cells = question.value(&Gap::Slot(Slot::Cells), &self.dialect);
                    out.push_str(&cells[1..cells.len() - 1]);
                }
                Encoding::Json | Encoding::Text => out.push_str(&value),
            }
        });
    }
}

pub fn ends_inside_string(json: &str) -> bool {
    let (mut is_inside, mut is_escaped) = (false, false);
    for byte in json.bytes() {
        is_inside ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
    }
    is_inside
}

fn value(slot: Slot, dialect: &Dialect, question: &Question<'_>) -> String {
    let position = question.position;
    let (size, me) = (position.size(), position.turn());
    let (last, base) = (position.moves().last().copied(), dialect.last_base);
    let symbol = |cell: Option<Mark>| symbol(&dialect.symbols, cell, me);
    let is_numbered = dialect.symbols.is_numbered();
    let content = |(cell, mark): (usize, &Option<Mark>)| match mark {
        None if is_numbered => Cow::Owned(dialect.symbols.of_free_cell(cell)),
        mark => Cow::Borrowed(symbol(*mark)),
    };
    let contents = || position.cells().iter().enumerate().map(content);
    let cells = || contents().map(Cow::into_owned);
    let side = |mark: Mark| {
        let own = dialect.symbols.sides.as_ref().map(|sides| {
            let first = if dialect.symbols.is_relative { me } else { Mark::X };
            &sides[usize::from(mark != first)]
        });
        plain(own.unwrap_or(symbol(Some(mark)))).into_owned()
    };
    let nest = |items: Vec<Value>, length: usize| {
        items.chunks(length).map(Value::from).collect::<Vec<_>>()
    };
    match slot {
        Slot::Board => {
            let contents: Vec<_> = contents().collect();
            let texts: Vec<_> = contents.iter().map(|cell| plain(cell)).collect();
            texts.join(&dialect.symbols.separator)
        }
        Slot::Cells => Value::from_iter(cells()).to_string(),
        Slot::CellsFrom1 => {
            let unused = if is_numbered { 0.into() } else { dialect.symbols.empty.clone() };
            Value::from_iter([unused].into_iter().chain(cells())).to_string()
        }
        Slot::CellsByNumber => {
            Value::from_iter((1..).map(|number: usize| number.to_string()).zip(cells())).to_string()
        }
        Slot::Free => position.cells().iter().filter(|cell| cell.is_none()).count().to_string(),
        Slot::Rows => {
            let rows = nest(cells().collect(), size.cols());
            Value::from(if size.is_flat() { rows } else { nest(rows, size.rows()) }).to_string()
        }
        Slot::Me => side(me),
        Slot::Opponent => side(me.other()),
        Slot::Moves => history(dialect, position),
        Slot::Uuid => uuid(question),
        Slot::Game => question.game.to_string(),
        Slot::Size => size.to_string(),
        Slot::Height => size.rows().to_string(),
        Slot::Width => size.cols().to_string(),
        Slot::K => position.rules().k.to_string(),
        Slot::Last => last.map_or(-1, |cell| cell as i64 + base).to_string(),
        Slot::LastRow => last.map_or(-1, |cell| size.point(cell)[1] + base).to_string(),
        Slot::LastCol => last.map_or(-1, |cell| size.point(cell)[2] + base).to_string(),
        Slot::Ply => position.moves().len().to_string(),
        Slot::Legal => Value::from(position.legal_moves()).to_string(),
        Slot::Rules => position.rules().variant.to_string(),
    }
}

fn history(dialect: &Dialect, position: &Position) -> String {
    let mut text = String::new();
    for (ply, &cell) in position.moves().iter().enumerate() {
        if ply > 0 {
            text.push_str(&dialect.move_separator);
        }
        let [layer, row, col] = position.size().point(cell);
        let mark = symbol(&dialect.symbols, Some(Mark::after(ply)), position.turn());
        dialect.move_item.write(&mut text, |text, slot| {
            let number = match slot {
                MoveSlot::Mark => return text.push_str(&plain(mark)),
                MoveSlot::Letter => return text.push_str(&column_letters(col)),
                MoveSlot::RowLetter => return text.push_str(&column_letters(row)),
                MoveSlot::Cell => cell as i64,
                MoveSlot::Layer => layer,
                MoveSlot::Row => row,
                MoveSlot::Col => col,
            };
            let _ = write!(text, "{}", number + dialect.move_base);
        });
    }
    text
}

/// In the layout of a version 4 UUID.
fn uuid(question: &Question<'_>) -> String {
    let mut dice = Dice::new(question.nonce, &[question.game]);
    let hex = format!("{:016x}{:016x}", dice.roll(), dice.roll());
    format!("{}-{}-4{}-8{}-{}", &hex[..8], &hex[8..12], &hex[13..16], &hex[17..20], &hex[20..])
}
