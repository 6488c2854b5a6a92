//! What the terminal and the browser have in common as seats for a person.

use super::{Abilities, Ending, Game, Rejection, Turn};
use crate::game::{IllegalMove, Mark};
use crate::record::GameResult;

pub fn abilities() -> Abilities {
    Abilities { games_at_once: Some(1), is_person: true, variants: None, ..Abilities::default() }
}

/// Why the move is asked for again, if it is.
pub fn rejection(turn: &Turn<'_>) -> Option<String> {
    let Rejection { reason, cell } = turn.rejected?;
    Some(match cell.map(|cell| turn.position.check(cell)) {
        Some(Err(IllegalMove::Forbidden(_, why))) => {
            format!("That is not allowed: {why}. Try again.")
        }
        _ => format!("You {}. Try again.", reason.message),
    })
}

/// `Game 2 of 3`.
pub fn title(game: &Game) -> String {
    match game.total {
        Some(total @ 2..) => format!("Game {} of {total}", game.number),
        _ => format!("Game {}", game.number),
    }
}

pub struct Outcome {
    /// A few words.
    pub result: String,
    /// The result, after the reason for any forfeit.
    pub in_full: String,
}

/// `reader` is the one seat that will see it, if any.
pub fn outcome(game: &Game, ending: &Ending<'_>, reader: Option<Mark>) -> Outcome {
    let mut explanation = ending.position.end_explanation();
    let is_in_doubt =
        |loser: Mark| ending.forfeits[loser].is_some() && game.seats[loser].is_unconfirmed.get();
    let result = match ending.result.winner() {
        Some(seat) if is_in_doubt(seat.other()) => {
            explanation = Some(format!(
                "This end counts that as a win for {seat}. The other end has not said which board \
                 and clock it uses, and may count it differently."
            ));
            "The game was broken off.".into()
        }
        Some(seat) if Some(seat) == reader => format!("You win as {seat}."),
        Some(seat) => format!("{} wins as {seat}.", game.names[seat]),
        None if ending.result == GameResult::Tie => "It is a tie.".into(),
        None => "Nobody wins.".into(),
    };
    let forfeits = Mark::BOTH.into_iter().filter_map(|seat| ending.forfeits[seat]);
    let sentences: Vec<_> = forfeits.chain([&*result]).chain(explanation.as_deref()).collect();
    Outcome {
        in_full: game.with_own_names(&sentences.join(" ")),
        result: game.with_own_names(&result),
    }
}
