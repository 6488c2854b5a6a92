//! The positions in which a bot went wrong: the first few drawn, and more of them listed.

use crate::game::notation::cell_text;
use crate::game::{Cell, Position, Rules};
use crate::report::document::{Document, Tone};
use crate::report::table::Table;
use crate::report::{board, layout};
use crate::score::audit::{AuditSummary, BlunderCounts};
use crate::text::count;

const MOST_DRAWN: usize = 4;
const MOST_LISTED: usize = 20;

pub fn blunders(audit: &AuditSummary) -> Document {
    let mut document = Document::default();
    let (blunders, size) = (&audit.blunders, audit.rules.size);
    if blunders.is_empty() {
        return document;
    }
    let BlunderCounts { win_to_tie, win_to_loss, tie_to_loss } =
        BlunderCounts::of(blunders.iter().map(|blunder| blunder.kind));
    document.heading(Tone::Warning, format!("{}, worst first", count(blunders.len(), "blunder")));
    document.text(format!(
        "Win to loss: {win_to_loss}. Tie to loss: {tie_to_loss}. Win to tie: {win_to_tie}."
    ));
    let drawings = (blunders.iter().take(MOST_DRAWN)).filter_map(|blunder| {
        draw(audit.rules, &blunder.kind.to_string(), &blunder.moves, Some(blunder.played))
    });
    document.figure(layout::side_by_side(&drawings.collect::<Vec<_>>()));
    let listed = || blunders.iter().take(MOST_LISTED);
    let cells =
        |cells: &[Cell]| cells.iter().map(|&c| cell_text(size, c)).collect::<Vec<_>>().join(" ");
    document.table(
        Table::default()
            .words("Position", listed().map(|blunder| dotted(&blunder.board)))
            .words("Seat", listed().map(|blunder| blunder.seat))
            .words("Blunder", listed().map(|blunder| blunder.kind))
            .words("Played", listed().map(|blunder| cell_text(size, blunder.played)))
            .words("Best", listed().map(|blunder| cells(&blunder.best))),
    );
    point_to_the_rest(&mut document, blunders.len());
    document
}

pub fn regressions(audit: &AuditSummary) -> Document {
    let mut document = Document::default();
    let regressions = &audit.regressions;
    if regressions.is_empty() {
        return document;
    }
    let positions = count(regressions.len(), "position");
    document.heading(Tone::Bad, format!("Worse than the baseline in {positions}"));
    let drawings = (regressions.iter().take(MOST_DRAWN))
        .filter_map(|it| draw(audit.rules, &format!("as {}", it.seat), &it.moves, it.played));
    document.figure(layout::side_by_side(&drawings.collect::<Vec<_>>()));
    let listed = || regressions.iter().take(MOST_LISTED);
    document.table(
        Table::default()
            .words("Position", listed().map(|regression| dotted(&regression.board)))
            .words("Seat", listed().map(|regression| regression.seat))
            .words("The bot", listed().map(|regression| &regression.message)),
    );
    point_to_the_rest(&mut document, regressions.len());
    document
}

/// The board after `moves`, with the bot's own move marked.
fn draw(rules: Rules, caption: &str, moves: &[Cell], played: Option<Cell>) -> Option<String> {
    let position = Position::from_moves(rules, &[moves, played.as_slice()].concat()).ok()?;
    let drawing = board::draw_cells(rules.size, position.cells(), played.as_slice());
    Some(board::captioned(caption, &drawing))
}

/// As a baseline writes it, so that it can be searched for there.
fn dotted(board: &str) -> String {
    board.replace(' ', ".")
}

fn point_to_the_rest(document: &mut Document, positions: usize) {
    if positions > MOST_LISTED {
        document.hint("`--format json` lists them all.");
    }
}
