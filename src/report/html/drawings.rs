//! Games and faults in the shapes that `web/src/report` draws.

use crate::game::notation::{board_text, move_text};
use crate::game::{BySeat, Cell, Look, Mark, Outcome, Position, Rules, Size};
use crate::record::{ChatLine, Fault, GameRecord, GameResult};
use crate::report::board::small_board_symbol;
use crate::report::evidence::{self, Boards};
use crate::report::game::{move_note, outcome, titled_faults};
use crate::strategy::solver;
use serde::Serialize;
use serde_json::{Value, json};

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Dimensions {
    layers: usize,
    rows: usize,
    cols: usize,
    look: Look,
}

impl From<Rules> for Dimensions {
    fn from(Rules { size, variant, .. }: Rules) -> Dimensions {
        let look = variant.look();
        Dimensions { layers: size.layers(), rows: size.rows(), cols: size.cols(), look }
    }
}

/// What the rules add to a board's marks, so that no script needs to know them.
#[derive(Debug, Default, PartialEq, Eq, Serialize)]
pub struct Overlay {
    #[serde(skip_serializing_if = "String::is_empty")]
    boards: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    forbidden: Vec<Cell>,
}

impl Overlay {
    pub fn of(position: &Position) -> Overlay {
        let boards = position.small_boards().into_iter().map(small_board_symbol).collect();
        Overlay { boards, forbidden: position.forbidden_points() }
    }

    /// One for the empty board and one after each move, or none where all would be blank.
    pub fn of_game(rules: Rules, moves: &[Cell]) -> Vec<Overlay> {
        if rules.variant.is_plain() {
            return Vec::new();
        }
        let mut position = Position::new(rules);
        let mut overlays = vec![Overlay::of(&position)];
        for &cell in moves {
            position = position.after(cell);
            overlays.push(Overlay::of(&position));
        }
        if overlays.iter().all(|it| *it == Overlay::default()) { Vec::new() } else { overlays }
    }
}

/// A move that made its player's prospects worse.
#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Mistake {
    /// From 1.
    pub ply: usize,
    pub message: String,
    pub better: Vec<Cell>,
}

/// The `Game` of `web/src/report/replay.js`.
#[derive(Debug, Default, Serialize)]
pub struct Replay {
    pub title: String,
    pub names: BySeat<String>,
    pub outcome: String,
    pub kind: String,
    pub moves: Vec<Cell>,
    pub notes: Vec<String>,
    pub line: Vec<Cell>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub overlays: Vec<Overlay>,
    pub mistake: Option<Mistake>,
    pub faults: Vec<Value>,
    pub chat: Vec<ChatLine>,
}

pub fn game(title: String, record: &GameRecord, rules: Rules) -> Replay {
    let position = Position::from_moves(rules, &record.moves).ok();
    let kind = match record.result {
        _ if !record.faults.is_empty() => "Forfeit",
        GameResult::X => "X wins",
        GameResult::O => "O wins",
        GameResult::Tie | GameResult::None => "Tie",
    };
    let notes = (0..record.moves.len()).map(|ply| move_note(record, ply).unwrap_or_default());
    let faults = titled_faults(record).map(|(title, it)| fault(&title, it, rules.size));
    Replay {
        title,
        names: BySeat::from_fn(|seat| record.name(seat).into()),
        outcome: outcome(record, rules),
        kind: kind.into(),
        moves: record.moves.clone(),
        notes: notes.collect(),
        line: position.as_ref().map(Position::winning_line).unwrap_or_default(),
        overlays: Overlay::of_game(rules, &record.moves),
        mistake: position.and_then(losing_move),
        faults: faults.collect(),
        chat: record.chat.clone(),
    }
}

/// The `Evidence` of `web/src/report/faults.js`.
pub fn fault(title: &str, fault: &Fault, size: Size) -> Value {
    let boards = Boards::of(fault, size);
    let marks = |cells: &Vec<Option<Mark>>| board_text(cells, ' ');
    json!({
        "title": title,
        "message": fault.message,
        "exchange": evidence::exchange(fault),
        "before": boards.as_ref().map(|boards| marks(&boards.before)),
        "after": boards.as_ref().and_then(|boards| boards.after.as_ref().map(marks)),
        "changed": boards.map(|boards| boards.changed).unwrap_or_default(),
    })
}

/// The move after which the loser never had another chance. None if it never had one at all,
/// or if the board cannot be solved.
fn losing_move(mut position: Position) -> Option<Mistake> {
    let Some(won @ Outcome::Won(winner)) = position.outcome() else { return None };
    loop {
        let (ply, cell) = (position.moves().len(), *position.moves().last()?);
        position.undo();
        if solver::value(&position)? != won {
            let (loser, cell) = (winner.other(), move_text(position.rules(), cell));
            let message = format!("Move {ply}, {loser} at {cell}, lost the game.");
            return Some(Mistake { ply, message, better: solver::best_moves(&position) });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mistake(size: &str, moves: &[Cell]) -> Option<(usize, Vec<Cell>)> {
        let rules = Rules::new(size.parse().unwrap(), Some(3), false).unwrap();
        let position = Position::from_moves(rules, moves).unwrap();
        assert!(position.outcome().is_some());
        losing_move(position).map(|mistake| (mistake.ply, mistake.better))
    }

    #[test]
    fn only_the_centre_answers_a_corner() {
        assert_eq!(mistake("3x3", &[0, 3, 1, 2, 4, 7, 8]), Some((2, vec![4])));
    }

    #[test]
    fn a_mistake_that_was_let_off_did_not_lose_the_game() {
        // X passes up the win at move 5 and is lost, but O then fails to take the middle row.
        assert_eq!(mistake("3x3", &[0, 3, 1, 4, 8, 6, 2]).unwrap().0, 6);
    }

    #[test]
    fn no_move_is_blamed_in_a_tie_or_on_an_unsolved_board() {
        assert_eq!(mistake("3x3", &[2, 1, 0, 6, 3, 4, 7, 5, 8]), None);
        assert_eq!(mistake("5x5", &[0, 5, 1, 6, 2]), None);
    }
}
