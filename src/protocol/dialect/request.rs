//! Writes the target and the body of a request.

use super::{plain, symbol};
use crate::game::notation::column_letters;
use crate::game::{Dice, Mark, Position, Rules};
use crate::spec::{Dialect, Encoding, MoveSlot, Slot, Template, WebAddress};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use std::fmt::Write;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub struct Question<'a> {
    pub position: &'a Position,
    pub game: u64,
    /// Gives the game's `{uuid}`.
    pub nonce: u64,
}

/// An address with its templates made ready.
pub struct Requests {
    pub web: WebAddress,
    /// The preset's query and its addition for larger boards, unless the user placed the position.
    query: Option<[Template<Slot>; 2]>,
}

impl Requests {
    pub fn new(web: WebAddress) -> Requests {
        let parse = |text: &str| Template::parse(text, Slot::NAMED).expect("a preset is valid");
        let needs_query = !web.slots().any(Slot::shows_position);
        let query = needs_query.then(|| [web.dialect.query, web.dialect.larger_query].map(parse));
        Requests { web, query }
    }

    pub fn uses(&self, slot: Slot) -> bool {
        self.web
            .slots()
            .chain(self.query.iter().flatten().flat_map(Template::slots))
            .any(|used| used == slot)
    }

    pub fn method(&self) -> &str {
        let dialect = &self.web.dialect;
        dialect.method.as_deref().unwrap_or(if dialect.body.is_some() { "POST" } else { "GET" })
    }

    /// The user's headers, after the defaults that they do not replace.
    pub fn headers(&self) -> Vec<(String, String)> {
        let given = &self.web.dialect.headers;
        let content_type = self.web.dialect.body.as_ref().map(|(_, encoding)| match encoding {
            Encoding::Json => "application/json",
            Encoding::Form => "application/x-www-form-urlencoded",
            Encoding::Text => "text/plain; charset=utf-8",
        });
        let defaults = [
            ("User-Agent", Some(concat!("referee/", env!("CARGO_PKG_VERSION")))),
            ("Accept", Some("*/*")),
            ("Content-Type", content_type),
        ];
        (defaults.into_iter())
            .filter(|(name, _)| !given.iter().any(|(given, _)| given.eq_ignore_ascii_case(name)))
            .filter_map(|(name, value)| Some((name.into(), value?.into())))
            .chain(given.iter().cloned())
            .collect()
    }

    /// The path and query, percent-encoded.
    pub fn target(&self, question: &Question<'_>) -> String {
        let mut target = String::with_capacity(128);
        self.fill(&mut target, &self.web.target, Encoding::Form, question);
        let Some([query, larger_query]) = &self.query else { return target };
        if !target.ends_with(['?', '&']) {
            target.push(if target.contains('?') { '&' } else { '?' });
        }
        self.fill(&mut target, query, Encoding::Form, question);
        let rules = question.position.rules();
        if rules != Rules::CLASSIC {
            self.fill(&mut target, larger_query, Encoding::Form, question);
        }
        if rules.exact {
            target.push_str("&exact=1");
        }
        target
    }

    pub fn body(&self, question: &Question<'_>) -> Option<String> {
        let (template, encoding) = self.web.dialect.body.as_ref()?;
        let mut body = String::new();
        self.fill(&mut body, template, *encoding, question);
        Some(body)
    }

    fn fill(
        &self,
        out: &mut String,
        template: &Template<Slot>,
        encoding: Encoding,
        question: &Question<'_>,
    ) {
        template.write(out, |out, slot| {
            let value = value(slot, &self.web.dialect, question);
            match encoding {
                Encoding::Form => out.extend(utf8_percent_encode(&value, RESERVED)),
                Encoding::Json | Encoding::Text => out.push_str(&value),
            }
        });
    }
}

fn value(slot: Slot, dialect: &Dialect, question: &Question<'_>) -> String {
    let position = question.position;
    let (size, me) = (position.size(), position.turn());
    let symbol = |cell: Option<Mark>| symbol(&dialect.symbols, cell, me);
    let cells = || position.cells().iter().map(|&cell| symbol(cell));
    let nest = |items: Vec<Value>, length: usize| {
        items.chunks(length).map(Value::from).collect::<Vec<_>>()
    };
    match slot {
        Slot::Board => cells().map(plain).collect(),
        Slot::Cells => Value::from_iter(cells().cloned()).to_string(),
        Slot::Rows => {
            let rows = nest(cells().cloned().collect(), size.cols());
            Value::from(if size.is_flat() { rows } else { nest(rows, size.rows()) }).to_string()
        }
        Slot::Me => plain(symbol(Some(me))).into(),
        Slot::Opponent => plain(symbol(Some(me.other()))).into(),
        Slot::Moves => history(dialect, position),
        Slot::Uuid => uuid(question),
        Slot::Game => question.game.to_string(),
        Slot::Size => size.to_string(),
        Slot::Height => size.rows().to_string(),
        Slot::Width => size.cols().to_string(),
        Slot::K => position.rules().k.to_string(),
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
