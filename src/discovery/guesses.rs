//! The ways in which a bot may want to be asked, likeliest first.

use super::candidate::{Candidate, Shape};
use super::hints::Hints;
use super::marks;
use super::request::{Carrier, Key, Role};
use crate::protocol::dialect::Symbols;
use serde_json::{Value, json};

const BOARD_KEYS: &str = "board state grid gameBoard squares cells game_board boardState \
    board_state gameState game_state currentBoard current_board tiles matrix field gameboard";
const OWN_KEYS: &str = "turn mark symbol side computer bot ai botSymbol bot_symbol aiSymbol \
    ai_symbol aiPlayer ai_player currentPlayer current_player nextPlayer next_player to_move me";
const OPPONENT_KEYS: &str = "opponent human humanSymbol human_symbol humanPlayer human_player \
    playerSymbol player_symbol";

/// Shapes with their symbols, likeliest first. `named` are marks that the server has used.
fn spellings(carrier: Carrier, named: &[[Value; 2]]) -> Vec<(Shape, Symbols)> {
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
    let with_empties = |[x, o]: [Value; 2]| [json!(["", x, o]), json!([null, x, o])];
    let in_lists = [
        named.iter().cloned().flat_map(with_empties).collect(),
        letters(json!(["", " ", null]), ["X", "O"]),
        numbers(),
        letters(json!(["-", "_"]), ["X", "O"]),
        letters(json!(["", " ", null, "-", "_"]), ["x", "o"]),
        letters(json!(["{cell}"]), ["X", "O"]),
        // The last two items are the sides.
        vec![json!([0, 1, -1, "X", "O"]), json!([0, 1, -1, "x", "o"]), json!([0, 1, 2, "X", "O"])],
        letters(json!([".", "?", 0]), ["X", "O"]),
        letters(json!([".", "?", 0]), ["x", "o"]),
        vec![json!([null, 1, 2]), json!([null, 1, -1]), json!([-1, 0, 1]), json!(["0", "1", "2"])],
        letters(json!(["{number}", "{number_text}", "{cell_text}"]), ["X", "O"]),
        marks::words().skip(2).take(4).flat_map(with_empties).collect(),
        vec![json!(["", "X", "O", 1, 2])],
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
        Carrier::Query | Carrier::Form => vec![
            (Shape::Flat, first(2)),
            (Shape::Repeated("[]"), first(4)),
            (Shape::Repeated(""), first(4)),
        ],
    });
    shapes.push((Shape::Barred, letters(json!([" "]), ["X", "O"])));
    interleave(
        shapes.into_iter().map(|(shape, all)| all.iter().map(|it| (shape, symbols(it))).collect()),
    )
}

fn symbols(items: &Value) -> Symbols {
    let sides = items.get(3).map(|x| [x.clone(), items[4].clone()]);
    Symbols { sides, ..Symbols::new(items[0].clone(), [items[1].clone(), items[2].clone()]) }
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
        unknown
            .map(|name| Key { name: name.into(), role: role.clone(), is_in_query: false })
            .collect()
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
            let candidate = |(shape, symbols): (Shape, Symbols)| {
                let mut keys = if carrier == Carrier::Bare { Vec::new() } else { keys.to_vec() };
                if let Shape::Repeated(_) = shape {
                    // The separator holds the key's name, so there can be only one.
                    keys.sort_by_key(|key| key.role != Role::Board);
                    keys.dedup_by(|later, _| later.role == Role::Board);
                }
                Candidate {
                    method,
                    shape,
                    keys,
                    either_is_own: either_is_own || !has_either || carrier == Carrier::Bare,
                    ..Candidate::new(carrier, Symbols { is_relative: is_always_x, ..symbols })
                }
            };
            spellings(carrier, &hints.marks).into_iter().map(candidate).collect()
        }))
    };
    passes.into_iter().flat_map(pass).collect()
}

pub fn on_a_stream() -> Vec<Candidate> {
    let mut all = spellings(Carrier::Bare, &[]);
    for triple in [json!(["-", "X", "O"]), json!([".", "X", "O"]), json!(["_", "X", "O"])] {
        all.extend(
            [Shape::Joined(" "), Shape::TextWithSide].map(|shape| (shape, symbols(&triple))),
        );
    }
    all.push((Shape::Joined(" "), symbols(&json!([0, 1, 2]))));
    let candidate =
        |(shape, symbols)| Candidate { shape, ..Candidate::new(Carrier::Bare, symbols) };
    all.into_iter().map(candidate).collect()
}
