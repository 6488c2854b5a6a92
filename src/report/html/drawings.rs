//! Games and faults in the shapes that `web/src/report` draws.

use crate::game::notation::{board_text, move_text};
use crate::game::{BySeat, Cell, Look, Mark, Outcome, Position, Rules, Size};
use crate::record::{ChatLine, Fault, FaultKind, GameRecord, GameResult, is_zero};
use crate::report::board::small_board_symbol;
use crate::report::evidence::{self, Boards, with_spaces_for_tabs};
use crate::report::game::{move_note, outcome, titled_faults};
use crate::score::summary::{FaultCount, Summary};
use crate::strategy::solver;
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::HashMap;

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

/// What a replay points out at one of its steps.
#[derive(Debug, Default, PartialEq, Eq, Serialize)]
pub struct Remark {
    /// How many moves are on the board.
    pub ply: usize,
    pub message: String,
    /// Whether the last of those moves made its player's prospects worse.
    pub is_mistake: bool,
    pub better: Vec<Cell>,
    /// What the bot played in its baseline.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub former: Vec<Cell>,
}

/// The `Game` of `web/src/report/replay.js`. A page holds thousands, so empty fields are left out.
#[derive(Debug, Default, Serialize)]
pub struct Replay {
    /// What `#game=` calls it.
    pub number: u64,
    /// In place of "Game" and its number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    pub names: BySeat<String>,
    pub outcome: String,
    pub kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub winner: Option<Mark>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub forfeited: Vec<Mark>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub retried: Vec<Mark>,
    /// How many other games were equal to it, and the numbers of those that can be asked for.
    #[serde(skip_serializing_if = "is_zero")]
    pub repeats: u64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub equal: Vec<u64>,
    /// How many games with the same players and ending the page leaves out. Only one replay says.
    #[serde(skip_serializing_if = "is_zero")]
    pub left_out: u64,
    pub moves: Vec<Cell>,
    pub notes: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub thoughts: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub line: Vec<Cell>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub overlays: Vec<Overlay>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remark: Option<Remark>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub chat: Vec<ChatLine>,
}

/// By bot, the commonest of the faults that lead to a withdrawal.
pub struct Silences<'a>(HashMap<&'a str, &'a FaultCount>);

impl<'a> Silences<'a> {
    pub fn of(summary: &'a Summary) -> Silences<'a> {
        let is_cause = |it: &&FaultCount| it.kind.is_silence() && it.kind != FaultKind::Withdrawn;
        let mut causes: Vec<_> = summary.faults.iter().filter(is_cause).collect();
        causes.sort_by_key(|faults| faults.count);
        Silences(causes.into_iter().map(|faults| (&*faults.bot, faults)).collect())
    }

    /// Leads from the `evidence` for a withdrawal to the fault behind it.
    pub fn explain(&self, fault: &Fault, evidence: &mut Value) {
        if let (FaultKind::Withdrawn, Some(cause)) = (fault.kind, self.0.get(&*fault.bot)) {
            evidence["cause"] = json!({"label": cause.label(), "game": cause.game});
        }
    }
}

pub fn game(record: &GameRecord, rules: Rules) -> Replay {
    let position = Position::from_moves(rules, &record.moves).ok();
    let kind = match record.result {
        _ if !record.faults.is_empty() => "Forfeit",
        GameResult::X => "X wins",
        GameResult::O => "O wins",
        GameResult::Tie | GameResult::None => "Tie",
    };
    let notes = (0..record.moves.len()).map(|ply| move_note(record, ply).unwrap_or_default());
    let faults = titled_faults(record).map(|(title, it)| fault(&title, it, rules.size));
    let seats = |faults: &[Fault]| {
        Mark::BOTH.into_iter().filter(|&seat| faults.iter().any(|it| it.seat == seat)).collect()
    };
    Replay {
        number: record.game,
        names: BySeat::from_fn(|seat| record.name(seat).into()),
        outcome: outcome(record, rules),
        kind,
        winner: record.result.winner(),
        forfeited: seats(&record.faults),
        retried: seats(&record.retries),
        moves: record.moves.clone(),
        notes: notes.collect(),
        thoughts: super::thoughts::of(record),
        line: position.as_ref().map(Position::final_row).unwrap_or_default(),
        overlays: Overlay::of_game(rules, &record.moves),
        remark: position.and_then(|end| losing_move(end, record.forced)),
        faults: faults.collect(),
        chat: record.chat.clone(),
        ..Replay::default()
    }
}

/// The `Evidence` of `web/src/report/faults.js`.
pub fn fault(title: &str, fault: &Fault, size: Size) -> Value {
    let boards = Boards::of(fault, size);
    let marks = |cells: &Vec<Option<Mark>>| board_text(cells, ' ');
    let lines = |text: &str| text.lines().map(with_spaces_for_tabs).collect::<Vec<_>>();
    let whole = evidence::shortened_parts(fault).into_iter();
    json!({
        "title": title,
        "message": fault.message,
        "exchange": evidence::exchange(fault),
        "whole": whole.map(|(label, text)| (label, lines(text))).collect::<Vec<_>>(),
        "before": boards.as_ref().map(|boards| marks(&boards.before)),
        "after": boards.as_ref().and_then(|boards| boards.after.as_ref().map(marks)),
        "changed": boards.map(|boards| boards.changed).unwrap_or_default(),
    })
}

/// The move after which the loser never had another chance, unless it was among the first `forced`.
/// None if it never had one at all, or if the board cannot be solved.
fn losing_move(mut position: Position, forced: usize) -> Option<Remark> {
    let Some(won @ Outcome::Won(winner)) = position.outcome() else { return None };
    let loser = winner.other();
    loop {
        let (ply, cell) = (position.moves().len(), *position.moves().last()?);
        position.undo();
        if solver::value(&position)? == won {
            continue;
        }
        if ply <= forced {
            let message = format!("The opening left {loser} a lost position.");
            return Some(Remark { ply: forced, message, ..Remark::default() });
        }
        let cell = move_text(position.rules(), cell);
        let message = format!("Move {ply}, {loser} at {cell}, lost the game.");
        let better = solver::best_moves(&position);
        return Some(Remark { ply, message, is_mistake: true, better, ..Remark::default() });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mistake(size: &str, moves: &[Cell]) -> Option<(usize, Vec<Cell>)> {
        let rules = Rules::new(size.parse().unwrap(), Some(3), false).unwrap();
        let position = Position::from_moves(rules, moves).unwrap();
        assert!(position.outcome().is_some());
        losing_move(position, 0).map(|mistake| (mistake.ply, mistake.better))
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
    fn a_forced_move_is_not_blamed() {
        let end = Position::from_moves(Rules::CLASSIC, &[0, 3, 1, 2, 4, 7, 8]).unwrap();
        let is_blamed = |forced| losing_move(end.clone(), forced).unwrap().is_mistake;
        assert_eq!([1, 2, 3].map(is_blamed), [true, false, false]);
    }

    #[test]
    fn no_move_is_blamed_in_a_tie_or_on_an_unsolved_board() {
        assert_eq!(mistake("3x3", &[2, 1, 0, 6, 3, 4, 7, 5, 8]), None);
        assert_eq!(mistake("5x5", &[0, 5, 1, 6, 2]), None);
    }
}
