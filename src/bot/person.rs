//! What the terminal and the browser have in common as seats for a person.

use super::{Abilities, Ending, Game};
use crate::game::Mark;
use crate::record::{Flaw, GameResult};

pub fn abilities() -> Abilities {
    Abilities { games_at_once: Some(1), is_person: true, ..Abilities::default() }
}

/// Why a move is asked for again.
pub fn rejection(flaw: &Flaw) -> String {
    format!("You {}. Try again.", flaw.message)
}

/// The result, after the reason for any forfeit. `reader` is the one seat that will see it, if any.
pub fn outcome(game: &Game, ending: &Ending<'_>, reader: Option<Mark>) -> String {
    let result = match ending.result.winner() {
        Some(seat) if Some(seat) == reader => format!("You win as {seat}."),
        Some(seat) => format!("{} wins as {seat}.", game.names[seat]),
        None if ending.result == GameResult::Tie => "It is a tie.".into(),
        None => "Nobody wins.".into(),
    };
    let forfeits = Mark::BOTH.into_iter().filter_map(|seat| ending.forfeits[seat]);
    forfeits.chain([&*result]).collect::<Vec<_>>().join(" ")
}
