//! One game, move by move.

use super::document::{Document, Tone};
use super::layout::{self, Style};
use super::table::Table;
use super::{board, evidence};
use crate::game::notation::{move_text, moves_text};
use crate::game::{Cell, Mark, Position, Rules};
use crate::record::{Fault, GameRecord, GameResult};
use crate::text::{self, count};
use std::time::Duration;

/// A larger board is drawn once, after its list of moves, and not after each of them.
const MAX_CELLS_IN_A_STRIP: usize = 16;

pub fn document(record: &GameRecord, rules: Rules) -> Document {
    let mut document = course(record, rules);
    document.append(super::thoughts::document(record, rules));
    for (title, fault) in titled_faults(record) {
        document.heading(Tone::Warning, title);
        document.append(evidence::document(fault, rules));
        document.figure(
            super::thoughts::printable_lines(fault.log.as_deref().unwrap_or_default()).join("\n"),
        );
    }
    document
}

/// The players, the moves, the result and the chat, without the evidence for any fault.
pub fn course(record: &GameRecord, rules: Rules) -> Document {
    let mut document = Document::default();
    let GameRecord { game, x, o, moves, chat, .. } = record;
    document.heading(Tone::Plain, format!("Game {game}: {x} as X, {o} as O"));
    document.text(outcome(record, rules));
    if !moves.is_empty() {
        document.fields(vec![("cells", moves_text(moves))]);
    }
    document.figure(draw_moves(rules, moves, |ply| move_note(record, ply)));
    if !chat.is_empty() {
        let speakers =
            Table::default().words("From", chat.iter().map(|line| record.name(line.seat)));
        document.table(speakers.words("Chat", chat.iter().map(|line| &line.text)));
    }
    document
}

/// The retried moves, then the forfeits.
pub fn titled_faults(record: &GameRecord) -> impl Iterator<Item = (String, &Fault)> {
    let retries = record.retries.iter().map(|fault| ("Asked again", fault));
    let forfeits = record.faults.iter().map(|fault| ("Forfeit", fault));
    (retries.chain(forfeits))
        .map(|(what, fault)| (format!("{what} at move {}: {}", fault.ply, fault.label()), fault))
}

/// How long a ply, from 0, took, or that the opening forced it.
pub fn move_note(record: &GameRecord, ply: usize) -> Option<String> {
    let Some(timed) = ply.checked_sub(record.forced) else { return Some("opening".into()) };
    record.times_us.get(timed).map(|&micros| text::duration(Duration::from_micros(micros)))
}

/// How the game ended, as one sentence, or two where the board does not show why.
pub fn outcome(record: &GameRecord, rules: Rules) -> String {
    let moves = count(record.moves.len(), "move");
    let result = match record.result.winner() {
        Some(seat) if record.faults.is_empty() => format!("{} wins in {moves}.", record.name(seat)),
        Some(seat) => format!("{} wins by forfeit after {moves}.", record.name(seat)),
        None if record.result == GameResult::Tie => format!("A tie after {moves}."),
        None => format!("Both forfeit after {moves}."),
    };
    match Position::from_moves(rules, &record.moves).ok().and_then(|end| end.end_explanation()) {
        Some(explanation) => format!("{result} {explanation}"),
        None => result,
    }
}

/// Moves and the boards that they make. `note` gives a word of our own on each ply, from 0.
pub fn draw_moves(rules: Rules, moves: &[Cell], note: impl Fn(usize) -> Option<String>) -> String {
    let is_strip = rules.size.cells() <= MAX_CELLS_IN_A_STRIP;
    let digits = if is_strip { 0 } else { moves.len().to_string().len() };
    let mut position = Position::new(rules);
    let mut panels = Vec::new();
    for (ply, &cell) in moves.iter().enumerate() {
        if position.play(cell).is_err() {
            break;
        }
        let label =
            format!("{:>digits$}. {} {}", ply + 1, Mark::after(ply), move_text(rules, cell));
        let note = note(ply).map(|note| Style::DIM.paint(&note)).unwrap_or_default();
        panels.push(if is_strip {
            board::captioned(&label, &format!("{}\n   {note}", board::draw(&position)))
        } else {
            format!("{} {note}", layout::pad(&label, digits + 9))
        });
    }
    let panels = layout::side_by_side(&panels);
    if is_strip || moves.is_empty() {
        return panels.trim_end().into();
    }
    format!("{panels}\n\n{}", board::draw(&position))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::{terminal, test_data};

    #[test]
    fn a_small_board_is_drawn_after_every_move() {
        let shown = terminal::plain(&document(&test_data::win("ada", "bob"), Rules::CLASSIC));
        assert!(shown.contains("ada wins in 5 moves."), "{shown}");
        assert!(shown.contains("1. X 0,0") && shown.contains("5. X 0,2"), "{shown}");
        assert_eq!((shown.matches("[X]").count(), shown.matches("[O]").count()), (3, 2));
    }

    #[test]
    fn a_large_board_is_drawn_once() {
        let rules = Rules::new("15x15".parse().unwrap(), None, false).unwrap();
        let moves = [0, 15, 1, 16, 2, 17, 3, 18, 4];
        let shown = layout::unstyled(&draw_moves(rules, &moves, |_| None));
        assert!(shown.contains("8. O 1,3") && shown.contains("(X)(X)(X)(X)[X]"), "{shown}");
        assert_eq!(shown.matches('[').count(), 1);
    }
}
