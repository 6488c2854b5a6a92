//! What the targets under `fuzz/` call: one function a parser, which panics if a property fails.

mod class;
mod discovery;
mod examples;
mod files;
mod launched;
mod protocols;
mod specs;
mod web;

pub use class::{download, gradebook};
pub use discovery::{discovery, format};
pub use examples::{curl, har};
pub use files::{baseline, extension, openings, psq, record};
pub use launched::{codingame, process_status, python, script};
pub use protocols::{apl, apl_notice, board, dialect, gomocup, quiz};
pub use specs::{address, each, roster, secrets, template, values};
pub use web::{chat, kept_game, redirects, response};

use crate::game::{Position, Rules, Size, Variant};
use crate::protocol::http::Request;
use crate::protocol::{Answer, Failure};
use crate::record::FaultKind;
use crate::spec::{Address, BotSpec, Roster, WebAddress};
use crate::text::is_unsafe;
use std::path::PathBuf;

const BOARDS: [(&str, Variant); 13] = [
    ("3x3", Variant::Plain),
    ("2x3", Variant::Plain),
    ("15x15", Variant::Plain),
    ("4x4x4", Variant::Plain),
    ("1x1", Variant::Plain),
    ("32x32", Variant::Plain),
    ("9x9", Variant::Ultimate),
    ("6x7", Variant::Gravity),
    ("15x15", Variant::Renju),
    ("15x15", Variant::Caro),
    ("3x3", Variant::Gravity),
    ("4x4", Variant::Plain),
    ("3x3", Variant::Misere),
];

/// The first byte picks the board, so that `0` is 3x3; the parser gets the rest.
fn on_some_board(input: &[u8]) -> (Rules, &[u8]) {
    let (&choice, rest) = input.split_first().unwrap_or((&0, input));
    let (size, variant) = BOARDS[usize::from(choice) % BOARDS.len()];
    let size: Size = size.parse().unwrap();
    let k = (size == Size::CLASSIC).then_some(3);
    (Rules::of(variant, Some(size), k, false).unwrap(), rest)
}

fn bots_of(roster: &str) -> Vec<BotSpec> {
    Roster::parse("", roster, PathBuf::new()).unwrap().bots
}

fn web_of(bot: &BotSpec) -> &WebAddress {
    let Address::Web(web) = &bot.address else { unreachable!() };
    web
}

/// A request cannot break out of its line or its headers.
fn assert_well_formed(request: &Request) {
    let target = &request.target;
    assert!(target.starts_with('/'), "{target:?}");
    assert!(target.bytes().all(|byte| byte.is_ascii_graphic()), "{target:?}");
    for (name, value) in request.headers.iter() {
        assert!(!format!("{name}{value}").contains(['\r', '\n']), "{value:?}");
    }
}

/// The arbiter relies on a board's length, and a reader leaves the judging of moves to it.
fn assert_fits(answer: &Result<Answer, Failure>, size: Size) {
    match answer {
        Ok(Answer::Board(cells)) => assert_eq!(cells.len(), size.cells()),
        Ok(Answer::Marked(_, answer)) => assert_fits(&Ok((**answer).clone()), size),
        Ok(Answer::Cell(_) | Answer::Point(_)) => {}
        Err(failure) => {
            assert!(matches!(failure.kind(), Some(FaultKind::Malformed | FaultKind::Refused)))
        }
    }
}

/// A few moves in, so that both marks are on the board.
fn early_position(rules: Rules) -> Position {
    Position::from_moves(rules, &[1, 0]).unwrap_or_else(|_| Position::new(rules))
}

/// Nothing in `output` can steer a terminal, apart from the styles of a table.
fn assert_harmless(output: &str) {
    let mut pieces = output.split('\x1b');
    let is_plain = |text: &str| !text.contains(|c| c != '\n' && is_unsafe(c));
    let is_styled = |piece: &str| {
        let after_codes = piece
            .strip_prefix('[')
            .map(|codes| codes.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';'));
        after_codes.and_then(|text| text.strip_prefix('m')).is_some_and(is_plain)
    };
    assert!(pieces.next().is_some_and(is_plain) && pieces.all(is_styled), "{output:?}");
}
