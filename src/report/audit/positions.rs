//! The positions in which a bot went wrong: the first few drawn, and more of them listed.

use crate::game::notation::cell_text;
use crate::game::{Cell, Position, Rules, Size};
use crate::report::document::{Document, Tone};
use crate::report::figures::UNDEFINED;
use crate::report::table::Table;
use crate::report::{board, layout};
use crate::score::audit::{AuditSummary, Blunder, BlunderCounts};
use crate::text::count;

const MAX_DRAWN: usize = 4;
const MAX_LISTED: usize = 20;

pub fn blunders(audit: &AuditSummary) -> Document {
    let mut document = Document::default();
    let blunders = &audit.blunders;
    if blunders.is_empty() {
        return document;
    }
    let BlunderCounts { win_to_tie, win_to_loss, tie_to_loss } =
        BlunderCounts::of(blunders.iter().map(|blunder| blunder.kind));
    document.heading(Tone::Warning, format!("{}, worst first", count(blunders.len(), "blunder")));
    document.text(format!(
        "Win to loss: {win_to_loss}. Tie to loss: {tie_to_loss}. Win to tie: {win_to_tie}."
    ));
    list_blunders(&mut document, blunders, audit.rules);
    document
}

fn list_blunders(document: &mut Document, blunders: &[Blunder], rules: Rules) {
    let size = rules.size;
    let drawings = (blunders.iter().take(MAX_DRAWN)).filter_map(|blunder| {
        draw(rules, &blunder.kind.to_string(), &blunder.moves, Some(blunder.played))
    });
    document.figure(layout::side_by_side(&drawings.collect::<Vec<_>>()));
    let listed = || blunders.iter().take(MAX_LISTED);
    document.table(
        Table::default()
            .words("Position", listed().map(|blunder| dotted(&blunder.board)))
            .words("Seat", listed().map(|blunder| blunder.seat))
            .words("Blunder", listed().map(|blunder| blunder.kind))
            .words("Played", listed().map(|blunder| cell_text(size, blunder.played)))
            .words("Best", listed().map(|blunder| cells(size, &blunder.best))),
    );
    point_to_the_rest(document, blunders.len());
}

/// The regressions with the new blunders behind them or, if there are none, the improvements.
pub fn changes(audit: &AuditSummary) -> Document {
    let mut document = Document::default();
    let (tone, word, changes) = match (&audit.regressions[..], &audit.improvements[..]) {
        ([], []) => return document,
        ([], better) => (Tone::Good, "Better", better),
        (worse, _) => (Tone::Bad, "Worse", worse),
    };
    let (positions, size) = (count(changes.len(), "position"), audit.rules.size);
    document.heading(tone, format!("{word} than the baseline in {positions}"));
    let drawings = (changes.iter().take(MAX_DRAWN).filter(|it| it.is_new_move()))
        .filter_map(|it| draw(audit.rules, &format!("as {}", it.seat), &it.moves, it.played));
    document.figure(layout::side_by_side(&drawings.collect::<Vec<_>>()));
    let listed = || changes.iter().take(MAX_LISTED);
    document.table(
        Table::default()
            .words("Position", listed().map(|change| dotted(&change.board)))
            .words("Seat", listed().map(|change| change.seat))
            .words("The bot", listed().map(|change| &change.message))
            .words("Old move", listed().map(|change| cells(size, &change.played_before)))
            .words("Best", listed().map(|change| cells(size, &change.best))),
    );
    point_to_the_rest(&mut document, changes.len());
    if !audit.new_blunders.is_empty() {
        let blunders = count(audit.new_blunders.len(), "blunder");
        document.heading(tone, format!("{blunders} in lines that the baseline never reached"));
        list_blunders(&mut document, &audit.new_blunders, audit.rules);
    }
    document
}

pub fn cells(size: Size, cells: &[Cell]) -> String {
    if cells.is_empty() {
        return UNDEFINED.into();
    }
    cells.iter().map(|&cell| cell_text(size, cell)).collect::<Vec<_>>().join(" ")
}

/// The board after `moves`, with the bot's own move marked.
fn draw(rules: Rules, caption: &str, moves: &[Cell], played: Option<Cell>) -> Option<String> {
    let position = Position::from_moves(rules, &[moves, played.as_slice()].concat()).ok()?;
    let drawing = board::draw_cells(rules.into(), position.cells(), played.as_slice());
    Some(board::captioned(caption, &drawing))
}

/// As a baseline writes it, so that it can be searched for there.
fn dotted(board: &str) -> String {
    board.replace(' ', ".")
}

fn point_to_the_rest(document: &mut Document, positions: usize) {
    if positions > MAX_LISTED {
        document.hint("`--format json` lists them all.");
    }
}
