//! What the terminal and the browser have in common as seats for a person.

use super::{Abilities, Ending, Game};
use crate::game::{Cell, IllegalMove, Mark, Position};
use crate::record::{FaultReason, GameResult};

pub fn abilities() -> Abilities {
    Abilities { games_at_once: Some(1), is_person: true, variants: None, ..Abilities::default() }
}

/// Why a move is asked for again.
pub fn rejection(reason: &FaultReason) -> String {
    format!("You {}. Try again.", reason.message)
}

/// Why the rules forbid a cell, if they do. A person is told so, and not forfeited.
pub fn objection(position: &Position, cell: Cell) -> Option<String> {
    let Err(IllegalMove::Forbidden(_, reason)) = position.check(cell) else { return None };
    Some(format!("That is not allowed: {reason}. Try again."))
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
    let explanation = ending.position.end_explanation();
    forfeits.chain([&*result]).chain(explanation.as_deref()).collect::<Vec<_>>().join(" ")
}
