//! What shows that a line of a record is not as the referee wrote it.

use super::GameResult;
use crate::game::{IllegalMove, RulesError};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Damage {
    #[error(transparent)]
    Rules(#[from] RulesError),
    #[error("its `{0}` has been changed")]
    ChangedField(&'static str),
    #[error("it schedules no games")]
    NoGames,
    #[error(transparent)]
    Move(#[from] IllegalMove),
    #[error("it has more forced or timed moves than moves")]
    TooFewMoves,
    #[error("a fault names a bot or a move that is not in the game")]
    StrayFault,
    #[error("a fault shows a board that is not the game's")]
    StrayBoard,
    #[error("it says \"{said}\", but its moves give \"{found}\"")]
    WrongResult { said: GameResult, found: GameResult },
    #[error("its moves stop before the game is over")]
    Unfinished,
    #[error("its faults do not fit its moves")]
    WrongFaults,
    #[error("the run has no game of that number")]
    NoSuchGame,
    #[error("the games before it lead to no such game")]
    NotInBracket,
    #[error("the schedule has {x} as X and {o} as O")]
    WrongBots { x: String, o: String },
    #[error("it does not start from its opening")]
    WrongOpening,
}
