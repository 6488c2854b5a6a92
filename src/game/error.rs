//! Why a size, a game or a board cannot be.

use super::{Size, Variant};
use crate::text::quoted;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum RulesError {
    #[error("{} is not a size; write ROWSxCOLUMNS or LAYERSxROWSxCOLUMNS, as in 3x3 or 4x4x4", quoted(.0))]
    NotASize(String),
    #[error("every side of a board must be at least 1, as in 3x3")]
    NoCells,
    #[error("a board may have at most 1,024 cells, such as 32x32 or 10x10x10")]
    TooManyCells,
    #[error("nobody can get {k} in a row on {size}; give --k from 1 to {longest}")]
    RowDoesNotFit { k: usize, size: Size, longest: usize },
    #[error("gravity needs a flat board, not {0}; give a --size such as 6x7")]
    GravityNotFlat(Size),
    #[error("ultimate is played on 9x9, not {0}; leave out --size")]
    UltimateSize(Size),
    #[error("ultimate is won by 3 small boards in a line; leave out --k and --exact")]
    UltimateRow,
    #[error("in renju X needs exactly five and O five or more; leave out --exact")]
    RenjuExact,
    #[error(
        "{variant} needs a flat board of at least {side}x{side}, not {size}; \
         leave out --size for 15x15"
    )]
    NoRoomForFive { variant: Variant, side: usize, size: Size },
    #[error("{0} is won by 5 in a row, not {1}; leave out --k")]
    NotFive(Variant, usize),
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum BoardError {
    #[error("{0} cells do not fill a {1} board")]
    WrongLength(usize, Size),
    #[error("no game has {xs} X and {os} O")]
    Unbalanced { xs: usize, os: usize },
}
