//! The results of an audit, in each format.

mod positions;
pub(super) mod seats;

use super::document::{Document, Tone};
use super::junit::{case, gate_case, suite};
use super::summary::verdicts;
use super::{Format, data, evidence, game, markdown, terminal};
use crate::score::audit::{AuditSummary, Certainty, Finding};
use crate::score::summary::Verdict;
use crate::text::count;

/// Ends in a newline. A table holds ANSI styles.
pub fn summary(audit: &AuditSummary, format: Format) -> String {
    match format {
        Format::Table => terminal::styled(&document(audit)),
        Format::Markdown => markdown::render(&document(audit)),
        Format::Json => data::json(audit),
        Format::Csv => seats::csv(audit),
    }
}

/// A case for the audit itself, which holds the whole report, and one for each gate.
pub fn junit(audit: &AuditSummary) -> String {
    let conclusion = audit.conclusion.join(" ");
    let whole = case(&audit.bot, "audit", Verdict::Passed, &conclusion, &document(audit));
    let gates = audit.gates.iter().map(|gate| gate_case(gate, audit.rules));
    suite(&title(audit), [whole].into_iter().chain(gates))
}

pub(super) fn title(audit: &AuditSummary) -> String {
    format!("Audit of {}", audit.bot)
}

fn document(audit: &AuditSummary) -> Document {
    let mut document = Document::default();
    document
        .heading(Tone::Plain, format!("{} ({}, seed {})", title(audit), audit.rules, audit.seed));
    document.append(seats::document(audit));
    document.append(positions::blunders(audit));
    document.append(faults(audit));
    document.append(shortest_defeat(audit));
    document.heading(Tone::Plain, "Verdict");
    document.append(conclusion(audit));
    document.append(positions::regressions(audit));
    document.append(verdicts::gates(&audit.gates, audit.rules));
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
        document.heading(Tone::Warning, format!("Forfeits in {positions}: {}", faults.kind));
        document.append(evidence::document(&faults.example, audit.rules.size));
    }
    document
}

fn shortest_defeat(audit: &AuditSummary) -> Document {
    let mut document = Document::default();
    let Some(record) = &audit.shortest_defeat else { return document };
    document.heading(Tone::Plain, format!("The shortest game that beats {}", audit.bot));
    document.text(game::outcome(record));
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
