//! One way in which a bot may want to be asked, and the ways that differ from it only in who is who.

use super::marks;
use super::request::{Carrier, Key, Role, Sent};
use crate::protocol::dialect::{Dialect, Encoding, Preset, Symbols, Template};
use serde_json::{Value, json};
use std::rc::Rc;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Text,
    Barred,
    /// With this between the cells.
    Joined(&'static str),
    /// The key again for each cell, with this after its name.
    Repeated(&'static str),
    Flat,
    Nested,
    /// The cells and then the side to move.
    FlatWithSide,
    TextWithSide,
}

/// It holds every key that the bot might want. Those that it does not are taken out later.
#[derive(Debug, Clone, PartialEq)]
pub struct Candidate {
    pub method: &'static str,
    pub carrier: Carrier,
    pub shape: Shape,
    pub symbols: Symbols,
    pub keys: Vec<Key>,
    /// What `Role::Either` stands for.
    pub either_is_own: bool,
    /// A request that is written out already, and whether it tells the bot a side.
    pub example: Option<(Rc<Dialect>, bool)>,
}

impl Candidate {
    pub fn new(carrier: Carrier, symbols: Symbols) -> Candidate {
        let (method, shape, keys) = ("POST", Shape::Text, Vec::new());
        Candidate { method, carrier, shape, symbols, keys, either_is_own: true, example: None }
    }

    pub fn dialect(&self) -> Dialect {
        let Some((example, _)) = &self.example else { return self.guessed_dialect() };
        let mut symbols = self.symbols.clone();
        if !self.either_is_own {
            symbols.sides.get_or_insert_with(|| self.symbols.marks.clone()).reverse();
        }
        Dialect { symbols, ..Dialect::clone(example) }
    }

    fn guessed_dialect(&self) -> Dialect {
        let (in_query, in_body): (Vec<&Key>, Vec<&Key>) =
            self.keys.iter().partition(|key| key.is_in_query || self.carrier == Carrier::Query);
        let body = match (self.carrier, self.shape) {
            (Carrier::Query, _) => None,
            (Carrier::Form, _) => Some((self.pairs(&in_body, Carrier::Form), Encoding::Form)),
            (Carrier::Json, _) => {
                Some((format!("{{{}}}", self.pairs(&in_body, Carrier::Json)), Encoding::Json))
            }
            (Carrier::Bare, Shape::Flat | Shape::Nested) => {
                Some((self.board(Carrier::Bare), Encoding::Json))
            }
            (Carrier::Bare, _) => Some((self.board(Carrier::Bare), Encoding::Text)),
        };
        let separator = match self.shape {
            Shape::Joined(separator) => separator.into(),
            Shape::Repeated(suffix) => format!("&{}{suffix}=", self.keys[0].name),
            Shape::FlatWithSide => ",".into(),
            _ => String::new(),
        };
        let implied = if body.is_some() { "POST" } else { "GET" };
        let query = (!in_query.is_empty()).then(|| self.pairs(&in_query, Carrier::Query));
        Dialect {
            method: (self.method != implied).then_some(self.method),
            query: query.map(|query| Template::lenient(&query)),
            body: body.map(|(body, encoding)| (Template::lenient(&body), encoding)),
            symbols: Symbols { separator, ..self.symbols.clone() },
            ..Preset::Board.dialect()
        }
    }

    fn board(&self, carrier: Carrier) -> String {
        match self.shape {
            Shape::Text | Shape::Joined(_) | Shape::Repeated(_) => string("{board}", carrier),
            Shape::Barred if matches!(carrier, Carrier::Query | Carrier::Form) => {
                "%7C{board}%7C".into()
            }
            Shape::Barred => string("|{board}|", carrier),
            Shape::Flat => "{cells}".into(),
            Shape::Nested => "{rows}".into(),
            Shape::FlatWithSide => format!("[{{board}}, {}]", self.side("{me}", carrier)),
            Shape::TextWithSide => string("{board} {me}", carrier),
        }
    }

    fn side(&self, slot: &str, carrier: Carrier) -> String {
        let sides = self.symbols.sides.as_ref().unwrap_or(&self.symbols.marks);
        if sides[0].is_string() { string(slot, carrier) } else { slot.into() }
    }

    fn pairs(&self, keys: &[&Key], carrier: Carrier) -> String {
        let (equals, and) = if carrier == Carrier::Json { (": ", ", ") } else { ("=", "&") };
        let pair = |key: &&Key| {
            let value = match &key.role {
                Role::Board => self.board(carrier),
                Role::Either if !self.either_is_own => self.side("{opponent}", carrier),
                Role::Counterpart if self.either_is_own => self.side("{opponent}", carrier),
                Role::Own | Role::Either | Role::Counterpart => self.side("{me}", carrier),
                Role::Opponent => self.side("{opponent}", carrier),
                Role::Fixed(Value::String(text)) => string(text, carrier),
                Role::Fixed(value) => value.to_string(),
            };
            let suffix = match (self.shape, &key.role) {
                (Shape::Repeated(suffix), Role::Board) => suffix,
                _ => "",
            };
            format!("{}{suffix}{equals}{value}", string(&key.name, carrier))
        };
        keys.iter().map(pair).collect::<Vec<_>>().join(and)
    }

    pub fn sent(&self) -> Sent<'_> {
        Sent {
            method: self.method,
            carrier: self.carrier,
            keys: &self.keys,
            marks: &self.symbols.marks,
        }
    }

    /// With only the likeliest of the keys that hold the same, which is enough for a message.
    pub fn in_brief(&self) -> Candidate {
        let mut brief = self.clone();
        brief.keys.dedup_by(|later, first| later.role == first.role);
        brief
    }

    pub fn without(&self, keys: &[Key]) -> Candidate {
        let keys = self.keys.iter().filter(|key| !keys.contains(key)).cloned().collect();
        Candidate { keys, ..self.clone() }
    }

    pub fn has_board(&self) -> bool {
        self.keys.iter().any(|key| key.role == Role::Board)
    }

    pub fn with_marks(&self, marks: [Value; 2]) -> Candidate {
        Candidate { symbols: Symbols { marks, ..self.symbols.clone() }, ..self.clone() }
    }

    /// With each other spelling of the marks that its shape can hold, first those that `reply` shows.
    pub fn respellings(&self, reply: &str) -> Vec<Candidate> {
        let own = &self.symbols.marks;
        let twins = own.each_ref().map(marks::twin);
        let mut others = vec![twins.clone(), [twins[1].clone(), twins[0].clone()]];
        let is_one_letter = |mark: &Value| mark.as_str().is_some_and(|it| it.chars().count() == 1);
        let is_text = matches!(self.shape, Shape::Text | Shape::Barred | Shape::TextWithSide);
        let mut words: Vec<_> =
            marks::words().filter(|it| !is_text || it.iter().all(is_one_letter)).collect();
        words.sort_by_key(|pair| !marks::is_shown(&pair[1], reply));
        others.extend(words.into_iter().chain(marks::numbers()).filter(|it| *it != twins));
        others.retain(|it| !it.iter().all(|mark| own.contains(mark)));
        others.retain(|it| {
            !it.iter().any(|mark| {
                mark.to_string().trim_matches('"')
                    == self.symbols.empty.to_string().trim_matches('"')
            })
        });
        others.retain(|it| !(is_text && it.contains(&json!(-1))));
        others.into_iter().map(|marks| self.with_marks(marks)).collect()
    }

    /// The same symbols under each idea that a bot may have of who it is.
    pub fn identities(&self) -> Vec<Candidate> {
        let [first, second] = self.symbols.marks.clone();
        let with =
            |marks: [&Value; 2], is_relative: bool| Candidate {
                symbols: Symbols {
                    marks: marks.map(Value::clone),
                    is_relative,
                    sides: self.symbols.sides.clone().map(|[x, o]| {
                        if is_relative && *marks[0] == second { [o, x] } else { [x, o] }
                    }),
                    ..self.symbols.clone()
                },
                ..self.clone()
            };
        let mut all = vec![
            with([&first, &second], false),
            with([&second, &first], true),
            with([&first, &second], true),
        ];
        if first.is_number() || self.example.is_some() && !["X", "x"].iter().any(|x| first == *x) {
            all.push(with([&second, &first], false));
        }
        let tells_side = self.example.as_ref().is_some_and(|(_, tells_side)| *tells_side);
        if tells_side || self.keys.iter().any(|key| key.role == Role::Either) {
            all.insert(1, Candidate { either_is_own: !self.either_is_own, ..all[0].clone() });
        }
        // A name such as `playerSymbol` mostly means the opponent, but not always.
        if self.keys.iter().any(|key| key.role == Role::Opponent) {
            for mut identity in [with([&first, &second], false), with([&second, &first], true)] {
                for key in identity.keys.iter_mut().filter(|key| key.role == Role::Opponent) {
                    key.role = Role::Own;
                }
                all.push(identity);
            }
        }
        all
    }
}

fn string(text: &str, carrier: Carrier) -> String {
    if carrier == Carrier::Json { format!("\"{text}\"") } else { text.into() }
}
