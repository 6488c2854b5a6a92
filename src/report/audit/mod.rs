//! The results of an audit, in each format.

pub(super) mod positions;
pub(super) mod seats;

use super::document::{Document, Tone};
use super::junit::{case, gate_case, suite};
use super::summary::verdicts;
use super::{Format, data, evidence, game, markdown, terminal};
use crate::error::Result;
use crate::score::audit::{AuditSummary, BASELINE_GATE, Certainty, Finding};
use crate::score::summary::Verdict;
use crate::text::count;

pub(super) const ACCEPT_HINT: &str = "To accept the change, run the audit again with `--save` in \
                                      place of `--baseline`, and commit the file.";

/// Ends in a newline. A table holds ANSI styles.
pub fn summary(audit: &AuditSummary, format: Format) -> String {
    match format {
        Format::Table => terminal::styled(&document(audit)),
        Format::Markdown => markdown::render(&document(audit)),
        Format::Json => data::json(audit),
        Format::Csv => seats::csv(audit),
    }
}

/// A case for the audit itself, which holds the whole report, and one for each gate. `outcome` is
/// how the audit ended.
pub fn junit(audit: &AuditSummary, outcome: &Result<()>) -> String {
    let conclusion = audit.conclusion.join(" ");
    let whole = case(&audit.bot, "audit", Verdict::Passed, &conclusion, &document(audit));
    let gates = audit.gates.iter().map(|gate| match gate.gate {
        BASELINE_GATE => {
            case(&gate.subject, gate.gate, gate.verdict, &gate.message, &changes(audit))
        }
        _ => gate_case(gate, audit.rules),
    });
    suite(&title(audit), [whole].into_iter().chain(gates), outcome.as_ref().err())
}

pub(super) fn title(audit: &AuditSummary) -> String {
    format!("Audit of {}", audit.bot)
}

fn document(audit: &AuditSummary) -> Document {
    let mut document = Document::default();
    document
        .heading(Tone::Plain, format!("{} ({}, seed {})", title(audit), audit.rules, audit.seed));
    let has_got_worse = !audit.regressions.is_empty();
    if has_got_worse {
        document.append(changes(audit));
        document.heading(Tone::Plain, "The whole audit");
    }
    document.append(seats::document(audit));
    document.append(positions::blunders(audit));
    document.append(faults(audit));
    if !has_got_worse {
        document.append(replay(audit, &format!("The shortest game that beats {}", audit.bot)));
        document.append(changes(audit));
    }
    document.heading(Tone::Plain, "Verdict");
    document.append(conclusion(audit));
    // The baseline's game has been shown already.
    let mut gates = audit.gates.clone();
    for gate in gates.iter_mut().filter(|gate| gate.gate == BASELINE_GATE) {
        gate.example = None;
    }
    document.append(verdicts::gates(&gates, audit.rules));
    document
}

/// What has got worse since the baseline or, if nothing has, what has got better.
fn changes(audit: &AuditSummary) -> Document {
    let mut document = positions::changes(audit);
    if !audit.regressions.is_empty() {
        document.append(replay(audit, "A game that shows it"));
        document.hint(ACCEPT_HINT);
    }
    document
}

pub(super) fn conclusion(audit: &AuditSummary) -> Document {
    let tone = match (audit.finding, audit.certainty) {
        (Finding::Forfeits | Finding::Beatable, _) => Tone::Bad,
        (Finding::Blunders, _) | (_, Certainty::Partial) => Tone::Warning,
        (Finding::NoFlaw, _) => Tone::Good,
    };
    let mut document = Document::default();
    for (index, sentence) in audit.conclusion.iter().enumerate() {
        document.toned(if index == 0 { tone } else { Tone::Plain }, sentence);
    }
    document
}

fn faults(audit: &AuditSummary) -> Document {
    let mut document = Document::default();
    for faults in &audit.faults {
        let positions = count(faults.count, "position");
        document.heading(Tone::Warning, format!("Forfeits in {positions}: {}", faults.label()));
        document.append(evidence::document(&faults.example, audit.rules));
    }
    document
}

fn replay(audit: &AuditSummary, title: &str) -> Document {
    let mut document = Document::default();
    let Some((record, _)) = audit.game_to_replay() else { return document };
    document.heading(Tone::Plain, title);
    document.text(game::outcome(record, audit.rules));
    document.figure(game::draw_moves(audit.rules, &record.moves, |_| None));
    if let Some(command) = &audit.replay {
        document.hint(match audit.varied_positions {
            0 => "To play it again:",
            _ => "To try for it again, though the bot may choose other moves:",
        });
        document.fields(vec![("$", command.clone())]);
    }
    document
}
