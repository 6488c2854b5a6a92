//! What the targets under `fuzz/` call: one function a parser, which panics if a property fails.

mod files;
mod protocols;
mod specs;

pub use files::{baseline, openings, record};
pub use protocols::{apl, board, dialect, gomocup, http, quiz};
pub use specs::{address, roster, template};

use crate::game::{Position, Rules};
use crate::text::is_unsafe;

const SIZES: [&str; 6] = ["3x3", "2x3", "15x15", "4x4x4", "1x1", "32x32"];

/// The first byte picks the board, so that `0` is 3x3; the parser gets the rest.
fn on_some_board(input: &[u8]) -> (Rules, &[u8]) {
    let (&choice, rest) = input.split_first().unwrap_or((&0, input));
    let size = SIZES[usize::from(choice) % SIZES.len()].parse().unwrap();
    (Rules::new(size, None, false).unwrap(), rest)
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
