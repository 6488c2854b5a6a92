//! The ways in which a bot may want to be asked, likeliest first.

use super::hints::Hints;
use super::request::{Carrier, Key, Role};
use crate::protocol::dialect::{Dialect, Encoding, Preset, Symbols, Template};
use serde_json::{Value, json};

const BOARD_KEYS: &str = "board state grid gameBoard squares cells game_board boardState \
    board_state gameState game_state currentBoard current_board tiles matrix field gameboard";
const OWN_KEYS: &str = "turn mark symbol side computer bot ai botSymbol bot_symbol aiSymbol \
    ai_symbol aiPlayer ai_player currentPlayer current_player nextPlayer next_player to_move me";
const OPPONENT_KEYS: &str = "opponent human humanSymbol human_symbol humanPlayer human_player \
    playerSymbol player_symbol";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Shape {
    Text,
    Barred,
    /// With this between the cells.
    Joined(&'static str),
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
    shape: Shape,
    pub symbols: Symbols,
    pub keys: Vec<Key>,
    /// What `Role::Either` stands for.
    pub either_is_own: bool,
}

impl Candidate {
    pub fn dialect(&self) -> Dialect {
        let is_json = self.carrier == Carrier::Json;
        let string = |text: &str| if is_json { format!("\"{text}\"") } else { text.into() };
        let mark =
            |slot| if self.symbols.marks[0].is_string() { string(slot) } else { slot.into() };
        let board = match self.shape {
            Shape::Text | Shape::Joined(_) => string("{board}"),
            Shape::Barred if matches!(self.carrier, Carrier::Query | Carrier::Form) => {
                "%7C{board}%7C".into()
            }
            Shape::Barred => string("|{board}|"),
            Shape::Flat => "{cells}".into(),
            Shape::Nested => "{rows}".into(),
            Shape::FlatWithSide => format!("[{{board}}, {}]", mark("{me}")),
            Shape::TextWithSide => string("{board} {me}"),
        };
        let pair = |key: &Key| {
            let value = match &key.role {
                Role::Board => board.clone(),
                Role::Either if !self.either_is_own => mark("{opponent}"),
                Role::Counterpart if self.either_is_own => mark("{opponent}"),
                Role::Own | Role::Either | Role::Counterpart => mark("{me}"),
                Role::Opponent => mark("{opponent}"),
                Role::Fixed(Value::String(text)) => string(text),
                Role::Fixed(value) => value.to_string(),
            };
            format!("{}{}{value}", string(&key.name), if is_json { ": " } else { "=" })
        };
        let pairs: Vec<String> = self.keys.iter().map(pair).collect();
        let (query, body) = match (self.carrier, self.shape) {
            (Carrier::Query, _) => (Some(pairs.join("&")), None),
            (Carrier::Form, _) => (None, Some((pairs.join("&"), Encoding::Form))),
            (Carrier::Json, _) => {
                (None, Some((format!("{{{}}}", pairs.join(", ")), Encoding::Json)))
            }
            (Carrier::Bare, Shape::Flat | Shape::Nested) => (None, Some((board, Encoding::Json))),
            (Carrier::Bare, _) => (None, Some((board, Encoding::Text))),
        };
        let separator = match self.shape {
            Shape::Joined(separator) => separator,
            Shape::FlatWithSide => ",",
            _ => "",
        };
        let implied = if body.is_some() { "POST" } else { "GET" };
        Dialect {
            method: (self.method != implied).then_some(self.method),
            query: query.map(|query| Template::lenient(&query)),
            body: body.map(|(body, encoding)| (Template::lenient(&body), encoding)),
            symbols: Symbols { separator: separator.into(), ..self.symbols.clone() },
            ..Preset::Board.dialect()
        }
    }

    pub fn without(&self, keys: &[Key]) -> Candidate {
        let keys = self.keys.iter().filter(|key| !keys.contains(key)).cloned().collect();
        Candidate { keys, ..self.clone() }
    }

    /// The keys that hold the board, and the rest.
    pub fn board_and_other_keys(&self) -> (Vec<Key>, Vec<Key>) {
        self.keys.iter().cloned().partition(|key| key.role == Role::Board)
    }

    /// A bot that reads numbers and is told no side mostly takes itself for 2, or for -1.
    pub fn is_untold_second_number(&self) -> bool {
        let own = &self.symbols.marks[0];
        self.symbols.is_relative
            && (*own == 2 || *own == -1)
            && self.board_and_other_keys().1.is_empty()
    }

    /// With the other usual spelling of its marks: letters in the other case, or -1 for 2.
    pub fn respelled(&self) -> Candidate {
        let twins = [[json!("X"), json!("x")], [json!("O"), json!("o")], [json!(2), json!(-1)]];
        let mut other = self.clone();
        for mark in &mut other.symbols.marks {
            if let Some([first, second]) = twins.iter().find(|pair| pair.contains(mark)) {
                *mark = if mark == first { second.clone() } else { first.clone() };
            }
        }
        other
    }

    /// The same symbols under each idea that a bot may have of who it is.
    pub fn identities(&self) -> Vec<Candidate> {
        let [first, second] = self.symbols.marks.clone();
        let with = |marks: [&Value; 2], is_relative: bool| Candidate {
            symbols: Symbols {
                marks: marks.map(Value::clone),
                is_relative,
                ..self.symbols.clone()
            },
            ..self.clone()
        };
        let mut all = vec![
            with([&first, &second], false),
            with([&second, &first], true),
            with([&first, &second], true),
        ];
        if first.is_number() {
            all.push(with([&second, &first], false));
        }
        if self.keys.iter().any(|key| key.role == Role::Either) {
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

/// Shapes with their symbols, likeliest first.
fn spellings(carrier: Carrier) -> Vec<(Shape, Symbols)> {
    let letters = |empties: Value, marks: [&str; 2]| -> Vec<Value> {
        empties.as_array().into_iter().flatten().map(|it| json!([it, marks[0], marks[1]])).collect()
    };
    let numbers = || vec![json!([0, 1, 2]), json!([0, 1, -1])];
    let in_text = [
        letters(json!([" ", "-", "_", "."]), ["X", "O"]),
        vec![json!([0, 1, 2])],
        letters(json!([" ", "-", "_", ".", "?"]), ["x", "o"]),
        letters(json!(["?", "0", "E"]), ["X", "O"]),
    ]
    .concat();
    let in_lists = [
        letters(json!(["", " ", null]), ["X", "O"]),
        numbers(),
        letters(json!(["-", "_"]), ["X", "O"]),
        letters(json!(["", " ", null, "-", "_"]), ["x", "o"]),
        letters(json!([".", "?", 0]), ["X", "O"]),
        letters(json!([".", "?", 0]), ["x", "o"]),
        vec![json!([null, 1, 2]), json!([null, 1, -1]), json!([-1, 0, 1]), json!(["0", "1", "2"])],
    ]
    .concat();
    let joined = [numbers(), letters(json!(["", " ", "-"]), ["X", "O"])].concat();
    let first = |count: usize| in_lists[..count].to_vec();
    let mut shapes = vec![(Shape::Text, in_text.clone()), (Shape::Joined(","), joined.clone())];
    shapes.extend(match carrier {
        Carrier::Json => vec![
            (Shape::Flat, in_lists.clone()),
            (Shape::Nested, in_lists.clone()),
            (Shape::FlatWithSide, first(7)),
        ],
        Carrier::Bare => vec![(Shape::Flat, first(4)), (Shape::Nested, first(4))],
        Carrier::Query | Carrier::Form => vec![(Shape::Flat, first(2))],
    });
    shapes.push((Shape::Barred, first(2).split_off(1)));
    interleave(
        shapes.into_iter().map(|(shape, all)| all.iter().map(|it| (shape, symbols(it))).collect()),
    )
}

fn symbols(triple: &Value) -> Symbols {
    Symbols::new(triple[0].clone(), [triple[1].clone(), triple[2].clone()])
}

/// The first of each list, then the second of each, and so on.
fn interleave<T>(lists: impl Iterator<Item = Vec<T>>) -> Vec<T> {
    let mut ranked: Vec<(usize, T)> = lists.flat_map(|list| list.into_iter().enumerate()).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, item)| item).collect()
}

/// Every spelling is tried with the likeliest keys before any is tried with others.
pub fn over_http(hints: &Hints) -> Vec<Candidate> {
    let guessed = |names: &str, role: Role| -> Vec<Key> {
        let unknown = names.split_whitespace().filter(|name| !hints.knows(name));
        unknown.map(|name| Key { name: name.into(), role: role.clone() }).collect()
    };
    let sides = [
        guessed("player", Role::Either),
        guessed(OWN_KEYS, Role::Own),
        guessed(OPPONENT_KEYS, Role::Opponent),
    ]
    .concat();
    let mut key_sets: Vec<Vec<Key>> = Vec::new();
    for known in hints.key_sets() {
        let has_board = known.iter().any(|key| key.role == Role::Board);
        let boards = if has_board { Vec::new() } else { guessed(BOARD_KEYS, Role::Board) };
        let all = [&boards[..], &known, &sides].concat();
        // A strict server refuses keys that it does not know.
        let few = [&boards[..boards.len().min(1)], &known].concat();
        key_sets.extend(if hints.are_complete { vec![few] } else { vec![all, few] });
    }
    let mut passes: Vec<(&[Key], bool, bool)> =
        key_sets.iter().map(|keys| (&keys[..], true, false)).collect();
    passes.insert(1, (&key_sets[0], false, false));
    passes.push((&key_sets[0], true, true));

    let pass = |(keys, either_is_own, is_always_x): (&[Key], bool, bool)| {
        let has_either = keys.iter().any(|key| key.role == Role::Either);
        interleave(hints.routes().into_iter().map(|(method, carrier)| {
            let candidate = |(shape, symbols): (Shape, Symbols)| Candidate {
                method,
                carrier,
                shape,
                symbols: Symbols { is_relative: is_always_x, ..symbols },
                keys: if carrier == Carrier::Bare { Vec::new() } else { keys.to_vec() },
                either_is_own: either_is_own || !has_either || carrier == Carrier::Bare,
            };
            spellings(carrier).into_iter().map(candidate).collect()
        }))
    };
    passes.into_iter().flat_map(pass).collect()
}

pub fn on_a_stream() -> Vec<Candidate> {
    let mut all = spellings(Carrier::Bare);
    for triple in [json!(["-", "X", "O"]), json!([".", "X", "O"]), json!(["_", "X", "O"])] {
        all.extend(
            [Shape::Joined(" "), Shape::TextWithSide].map(|shape| (shape, symbols(&triple))),
        );
    }
    all.push((Shape::Joined(" "), symbols(&json!([0, 1, 2]))));
    let candidate = |(shape, symbols)| Candidate {
        method: "POST",
        carrier: Carrier::Bare,
        shape,
        symbols,
        keys: Vec::new(),
        either_is_own: true,
    };
    all.into_iter().map(candidate).collect()
}
