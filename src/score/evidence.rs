//! What one game says about one of its players.

use crate::game::Mark;
use crate::record::{GameRecord, GameResult};

/// 2 for a win, also by forfeit, and 1 for a tie.
pub fn half_points(game: &GameRecord, seat: Mark) -> u8 {
    match game.result {
        GameResult::Tie => 1,
        result => 2 * u8::from(result.winner() == Some(seat)),
    }
}

/// A game that the opponent forfeited shows nothing in favour of the bot in `seat`.
pub fn is_evidence(game: &GameRecord, seat: Mark) -> bool {
    game.fault(seat.other()).is_none()
}
