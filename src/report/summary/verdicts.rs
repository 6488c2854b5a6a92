//! The sequential test and the gates. Failures come last, where a CI log shows them.

use crate::game::Rules;
use crate::report::document::{Block, Document, Tone};
use crate::report::game;
use crate::score::summary::{Comparison, GateVerdict, PAIR_SCORES, SprtState, Summary, Verdict};

pub fn document(summary: &Summary) -> Document {
    let mut document = Document::default();
    if let Some(Comparison { sprt: Some(state), samples, .. }) = &summary.comparison {
        let mut test = sprt(state);
        if samples.len() == PAIR_SCORES {
            let seats = "The bots alternate seats: a pair is one game in each, from one opening.";
            test.blocks.insert(1, Block::Hint(seats));
        }
        document.append(test);
    }
    document.append(gates(&summary.gates, summary.rules));
    document
}

pub fn sprt(state: &SprtState) -> Document {
    let SprtState { settings, llr, lower_bound, upper_bound, .. } = state;
    let mut document = Document::default();
    let (tone, word) = wording(state.verdict);
    document.heading(tone, format!("SPRT of Elo {} against {}", settings.elo0, settings.elo1));
    document.text(format!(
        "Log-likelihood ratio {llr:.2}, bounds {lower_bound:.2} and {upper_bound:.2} \
         (alpha {}, beta {}).",
        settings.alpha, settings.beta
    ));
    document.toned(tone, format!("{word}: {}", state.message));
    document
}

/// The gates that passed, a game for each that did not, and then why they did not.
pub fn gates(gates: &[GateVerdict], rules: Rules) -> Document {
    let mut document = Document::default();
    let (passed, failed): (Vec<_>, Vec<_>) =
        gates.iter().partition(|g| g.verdict == Verdict::Passed);
    if !passed.is_empty() {
        document.heading(Tone::Plain, "Gates");
        passed.into_iter().for_each(|gate| document.append(gate_line(gate)));
    }
    let mut shown = Vec::new();
    for record in failed.iter().filter_map(|gate| gate.example.as_ref()) {
        if !shown.contains(&record) {
            document.append(game::course(record, rules));
            shown.push(record);
        }
    }
    if !failed.is_empty() {
        document.heading(Tone::Bad, "Gates not passed");
        failed.into_iter().for_each(|gate| document.append(gate_line(gate)));
    }
    document
}

pub fn gate_line(gate: &GateVerdict) -> Document {
    let mut document = Document::default();
    let (tone, word) = wording(gate.verdict);
    document.toned(tone, format!("{word} --{}: {}", gate.gate, gate.message));
    document
}

fn wording(verdict: Verdict) -> (Tone, &'static str) {
    match verdict {
        Verdict::Passed => (Tone::Good, "Passed"),
        Verdict::Failed => (Tone::Bad, "Failed"),
        Verdict::Undecided => (Tone::Warning, "Undecided"),
        Verdict::NoEvidence => (Tone::Warning, "No evidence"),
    }
}
