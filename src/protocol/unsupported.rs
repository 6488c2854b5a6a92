//! Why a bot cannot play a game.

use crate::game::{Cell, Rules, Size, Variant};
use crate::strategy::TooLarge;

/// The end of a sentence that starts with the bot's name.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unsupported {
    #[error("speaks a protocol that cannot carry --rules {0}; it plays only {only}", only = list(.1))]
    Variant(Variant, &'static [Variant]),
    #[error(transparent)]
    Unsolvable(#[from] TooLarge),
    #[error("names cell {0}, which is off the {1} board")]
    ScriptedCell(Cell, Size),
    #[error("speaks apl, whose two-digit moves reach 100 cells, not {0}; try --size 4x4x4")]
    Apl(usize),
    #[error("speaks codingame, which is plain 3x3 or --rules ultimate, not {0}")]
    CodinGame(Rules),
    #[error("is a console game, which is played on plain 3x3, not {0}")]
    NotClassic(Rules),
    #[error("speaks gomocup, which is five in a row on a flat board, not {0}; try --size 15x15")]
    Gomocup(Rules),
    #[error("speaks connectx, which is Connect Four; give --rules gravity, without --exact")]
    ConnectX,
    #[error("plays only on square boards, not on {0}")]
    NotSquare(Size),
    #[error("needs a `layer` in its `reply` to play on {0}")]
    NoLayer(Size),
    #[error(
        "cannot tell which small board is due in {0}; add {{legal}} or {{last}} to its request"
    )]
    NoHistory(Variant),
    #[error("has a `body` that is not valid JSON; a string needs quotes, as in \"{{board}}\"")]
    InvalidJson,
}

fn list(variants: &[Variant]) -> String {
    match variants {
        [Variant::Plain] => "the plain rules, so leave out --rules".into(),
        _ => variants.iter().map(Variant::to_string).collect::<Vec<_>>().join(", "),
    }
}
