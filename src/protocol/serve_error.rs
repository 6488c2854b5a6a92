//! Why `serve` has no move for the other side, which is told so in these words.

use super::Unsupported;
use crate::error::Error;
use crate::game::{BoardError, IllegalMove, Mark, RulesError};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ServeError {
    #[error(transparent)]
    Rules(#[from] RulesError),
    #[error(transparent)]
    Board(#[from] BoardError),
    #[error(transparent)]
    Move(#[from] IllegalMove),
    #[error("a move was asked for in a finished game")]
    Finished,
    #[error("{0} {1}")]
    Unsupported(String, Unsupported),
    #[error("{0} cannot play {1}")]
    Seat(String, Mark),
    #[error("{0} cannot start from a position")]
    MidGame(String),
    #[error("{0}")]
    Forfeit(String),
    #[error(transparent)]
    Void(Error),
    #[error("send START first")]
    NotStarted,
    #[error("that cell is off the board")]
    OffBoard,
    #[error("that cell is taken")]
    Taken,
    #[error("{0} does not play rule {1}; give 0, 1, 4, 8 or 9")]
    RuleNumber(String, i64),
    #[error("k and size are numbers")]
    NotANumber,
    #[error("invalid variant: {0}")]
    RulesName(String),
    #[error("a board does not show which small board is due")]
    NoHistory,
    #[error("a move is not MARK-ROW-COLUMN on the board")]
    NotAMove,
}
