//! The page of an audit.

use super::drawings::{self, Mistake, Overlay, Replay};
use super::page::{MAX_REPLAY_BYTES, MAX_REPLAYS, Page, left_out};
use crate::game::notation::cell_text;
use crate::game::{BySeat, Cell, Mark};
use crate::report::audit::{ACCEPT_HINT, conclusion, positions, seats, title};
use crate::report::summary::verdicts;
use crate::score::audit::{AuditSummary, Blunder, BlunderKind, Change, OPPONENT};
use crate::text::count;

pub fn audit_page(audit: &AuditSummary) -> String {
    let mut page = Page::new(audit.rules);
    let mut verdict = conclusion(audit);
    for gate in &audit.gates {
        verdict.append(verdicts::gate_line(gate));
    }
    let mut changes = positions::changes(audit);
    if !audit.regressions.is_empty() {
        changes.hint(ACCEPT_HINT);
    }
    page.section("changes", "Since the baseline", &changes);
    page.section("verdict", "Verdict", &verdict);
    add_findings(&mut page, audit);
    page.finish(&title(audit), &format!("{}, seed {}", audit.rules, audit.seed))
}

/// The bot's results, mistakes and faults.
pub(super) fn add_findings(page: &mut Page, audit: &AuditSummary) {
    page.section("seats", "Results by seat", &seats::document(audit));
    add_replays(page, audit);
    let examples = audit.faults.iter().map(|faults| {
        let title = format!("{}, in {}", faults.kind, count(faults.count, "position"));
        drawings::fault(&title, &faults.example, audit.rules.size)
    });
    // `check` asks only a few questions, so it would pass a bot that answers most.
    let never_moves = audit.move_times.moves == 0;
    page.faults(examples, audit.faults.len(), never_moves);
}

fn add_replays(page: &mut Page, audit: &AuditSummary) {
    let title = if audit.regressions.is_empty() { "Shortest defeat" } else { "New failure" };
    let defeat = (audit.game_to_replay().into_iter())
        .map(|(record, _)| drawings::game(title.into(), record, audit.rules));
    let all = defeat.len() + audit.regressions.len() + audit.blunders.len();
    if all == 0 {
        return;
    }
    let regressions = audit.regressions.iter().zip(1..).map(|(it, nth)| regression(audit, it, nth));
    let blunders = audit.blunders.iter().zip(1..).map(|(it, nth)| blunder(audit, it, nth));
    let replays = defeat.chain(regressions).chain(blunders).take(MAX_REPLAYS);
    let shown = page.fit(replays, MAX_REPLAY_BYTES);
    let mut document = left_out(shown.len(), all, "positions");
    if let Some(command) = &audit.replay {
        document.text(format!("To play the {} again:", title.to_lowercase()));
        document.fields(vec![("$", command.clone())]);
    }
    if audit.blunders.len() > 1 {
        document.hint("Blunders are listed worst first.");
    }
    page.section("games", "Where it goes wrong", &document);
    page.drawings("games", &shown);
}

fn blunder(audit: &AuditSummary, blunder: &Blunder, number: usize) -> Replay {
    let (kind, outcome) = match blunder.kind {
        BlunderKind::WinToLoss => ("Win to loss", "a won game is now lost."),
        BlunderKind::TieToLoss => ("Tie to loss", "a tied game is now lost."),
        BlunderKind::WinToTie => ("Win to tie", "a won game is now tied."),
    };
    let name = |cell: &Cell| cell_text(audit.rules.size, *cell);
    let best: Vec<_> = blunder.best.iter().map(name).collect();
    let message = format!("It played {} instead of {}.", name(&blunder.played), best.join(" or "));
    let moves = [&blunder.moves[..], &[blunder.played]].concat();
    Replay {
        title: format!("Blunder {number}"),
        names: names(audit, blunder.seat),
        outcome: outcome.into(),
        kind: kind.into(),
        mistake: Some(Mistake { ply: moves.len(), message, better: blunder.best.clone() }),
        moves,
        ..Replay::default()
    }
}

fn regression(audit: &AuditSummary, regression: &Change, number: usize) -> Replay {
    let [old, best] = [&regression.played_before, &regression.best]
        .map(|cells| positions::cells(audit.rules.size, cells));
    let moves = [&regression.moves[..], regression.played.as_slice()].concat();
    Replay {
        title: format!("Regression {number}"),
        names: names(audit, regression.seat),
        outcome: format!("{} {}. Old move: {old}. Best: {best}.", audit.bot, regression.message),
        kind: "Worse than the baseline".into(),
        overlays: Overlay::of_game(audit.rules, &moves),
        moves,
        ..Replay::default()
    }
}

fn names(audit: &AuditSummary, bots_seat: Mark) -> BySeat<String> {
    BySeat::from_fn(|seat| if seat == bots_seat { &audit.bot } else { OPPONENT }.into())
}
