//! The page of an audit.

use super::drawings::{self, Overlay, Remark, Replay};
use super::page::{Page, left_out};
use crate::game::notation::cell_text;
use crate::game::{BySeat, Cell, Mark};
use crate::report::audit::{ACCEPT_HINT, conclusion, positions, seats, title};
use crate::report::document::{Block, Document};
use crate::report::summary::verdicts;
use crate::score::audit::{AuditSummary, BASELINE_GATE, Blunder, BlunderKind, Change, OPPONENT};
use crate::text::count;

pub fn audit_page(audit: &AuditSummary) -> String {
    let mut page = Page::new(audit.rules);
    let mut verdict = conclusion(audit);
    for gate in &audit.gates {
        verdict.append(verdicts::gate_line(gate));
    }
    let mut changes = positions::changes(audit);
    if !audit.regressions.is_empty() {
        // The replays draw these boards.
        changes.blocks.retain(|block| !matches!(block, Block::Figure(_)));
        changes.hint(ACCEPT_HINT);
    }
    page.section("changes", "Since the baseline", &changes);
    page.section("verdict", "Verdict", &verdict);
    add_findings(&mut page, audit);
    page.finish(&title(audit), &format!("{}, seed {}", audit.rules, audit.seed))
}

/// The bot's results, mistakes and faults.
fn add_findings(page: &mut Page, audit: &AuditSummary) {
    page.section("seats", "Results by seat", &seats::document(audit));
    let place = if audit.regressions.is_empty() { page.next_place() } else { 0 };
    let examples = audit.faults.iter().map(|faults| {
        let title = format!("{}, in {}", faults.label(), count(faults.count, "position"));
        drawings::fault(&title, &faults.example, audit.rules.size)
    });
    // `check` asks only a few questions, so it would pass a bot that answers most.
    let never_moves = audit.move_times.moves == 0;
    page.faults(examples, audit.faults.len(), never_moves);
    add_replays(page, place, audit);
}

fn add_replays(page: &mut Page, place: usize, audit: &AuditSummary) {
    let title = if audit.regressions.is_empty() { "Shortest defeat" } else { "New failure" };
    let defeat = (audit.game_to_replay().into_iter())
        .map(|(game, _)| Replay { title: Some(title.into()), ..drawings::game(game, audit.rules) });
    let all = defeat.len() + audit.regressions.len() + audit.blunders.len();
    if all == 0 {
        return;
    }
    let regressions = audit.regressions.iter().zip(1..).map(|(it, nth)| regression(audit, it, nth));
    let blunders = audit.blunders.iter().zip(1..).map(|(it, nth)| blunder(audit, it, nth));
    // The game follows the first regression, which it shows, so that no number of others hides it.
    let replays = regressions.clone().take(1).chain(defeat).chain(regressions.skip(1));
    let numbered = replays.chain(blunders).zip(1..).map(|(it, number)| Replay { number, ..it });
    let shown = page.fit(numbered.clone(), usize::MAX);
    let mut document = Document::default();
    if !audit.regressions.is_empty() {
        for gate in audit.gates.iter().filter(|gate| gate.gate == BASELINE_GATE) {
            document.append(verdicts::gate_line(gate));
        }
    }
    document.append(left_out(shown, all, "positions"));
    if let Some(command) = &audit.replay {
        document.text(format!("To play the {} again:", title.to_lowercase()));
        document.fields(vec![("$", command.clone())]);
    }
    if audit.blunders.len() > 1 {
        document.hint("Blunders are listed worst first.");
    }
    page.section_at(place, "games", "Where it goes wrong", &document);
    page.drawings("games", numbered.take(shown));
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
    let (ply, better) = (moves.len(), blunder.best.clone());
    Replay {
        title: Some(format!("Blunder {number}")),
        names: names(audit, blunder.seat),
        outcome: outcome.into(),
        kind,
        remark: Some(Remark { ply, message, is_mistake: true, better, ..Remark::default() }),
        overlays: Overlay::of_game(audit.rules, &moves),
        moves,
        ..Replay::default()
    }
}

fn regression(audit: &AuditSummary, change: &Change, number: usize) -> Replay {
    let [old, best] = [&change.played_before, &change.best]
        .map(|cells| positions::cells(audit.rules.size, cells));
    let mut moves = change.moves.clone();
    let mut remark = Remark { better: change.best.clone(), ..Remark::default() };
    if change.is_new_move() {
        moves.extend(change.played);
        let is_solved = !change.best.is_empty();
        remark.is_mistake = change.played.is_some_and(|it| is_solved && !change.best.contains(&it));
        remark.former = change.played_before.clone();
        remark.message = format!("Old move: {old}.");
    } else {
        // Its move is left off the board, where it would look like the cause.
        remark.message = format!("It still plays {old} here, and goes wrong later.");
    }
    if !change.best.is_empty() {
        remark.message += &format!(" Best: {best}.");
    }
    Replay {
        title: Some(format!("Regression {number}")),
        names: names(audit, change.seat),
        outcome: format!("{} {}.", audit.bot, change.message),
        kind: "Worse than the baseline",
        remark: Some(Remark { ply: moves.len(), ..remark }),
        overlays: Overlay::of_game(audit.rules, &moves),
        moves,
        ..Replay::default()
    }
}

fn names(audit: &AuditSummary, bots_seat: Mark) -> BySeat<String> {
    BySeat::from_fn(|seat| if seat == bots_seat { &audit.bot } else { OPPONENT }.into())
}
