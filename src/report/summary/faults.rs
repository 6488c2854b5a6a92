//! Each kind of fault once for each bot, with its count and its first example.

use crate::game::Rules;
use crate::record::{FaultKind, RunKind};
use crate::report::document::{Document, Tone};
use crate::report::evidence;
use crate::report::table::Table;
use crate::score::summary::{FaultCount, Summary};
use crate::text::count;

/// Keeps the summary of a large tournament short enough to read and to post.
const MAX_EXAMPLES: usize = 40;
const FLUSH_HINT: &str =
    "If a silent bot prints its moves, they may never be flushed; flush after each line.";
const LOAD_HINT: &str =
    "Bots that share a machine can make each other late; if so, lower `--concurrency`.";
pub const CHECK_HINT: &str = "To find out what is wrong with a bot, run `referee check BOT`.";

pub fn document(summary: &Summary) -> Document {
    let mut document = Document::default();
    let all: Vec<_> = with_outcomes(summary).collect();
    if all.is_empty() {
        return document;
    }
    if summary.kind != RunKind::Match {
        document.heading(Tone::Plain, "Faults by bot");
        document.table(
            Table::default()
                .words("Bot", all.iter().map(|(faults, _)| &faults.bot))
                .words("Fault", all.iter().map(|(faults, _)| faults.example.label()))
                .figures("Count", all.iter().map(|(faults, _)| faults.count))
                .words("Outcome", all.iter().map(|(_, outcome)| outcome))
                .figures("First game", all.iter().map(|(faults, _)| faults.game)),
        );
    }
    for (faults, outcome) in all.iter().take(MAX_EXAMPLES) {
        document.append(example(faults, outcome, summary.rules));
    }
    if all.len() > MAX_EXAMPLES {
        document.hint("`--format json` holds the evidence for the rest.");
    }
    let is_silent = |faults: &FaultCount| {
        let never_moved =
            summary.standings.iter().any(|it| it.name == faults.bot && it.never_moved);
        faults.kind == FaultKind::Timeout && faults.example.reply.is_none() && never_moved
    };
    if summary.faults.iter().any(is_silent) {
        document.hint(FLUSH_HINT);
    } else if summary.faults.iter().any(|faults| faults.kind == FaultKind::Timeout) {
        document.hint(LOAD_HINT);
    }
    document.hint(CHECK_HINT);
    document
}

/// The forfeits, then the retries, each with a noun for what it led to.
pub fn with_outcomes(
    summary: &Summary,
) -> impl Iterator<Item = (&FaultCount, &'static str)> + Clone {
    let forfeits = summary.faults.iter().map(|faults| (faults, "forfeit"));
    forfeits.chain(summary.retries.iter().map(|faults| (faults, "retried move")))
}

pub fn example(faults: &FaultCount, outcome: &str, rules: Rules) -> Document {
    let mut document = Document::default();
    document.heading(Tone::Warning, title(faults, outcome));
    document.append(evidence::document(&faults.example, rules));
    document
}

pub fn title(faults: &FaultCount, outcome: &str) -> String {
    let FaultCount { bot, game, example, .. } = faults;
    let kind = example.label();
    let times = count(faults.count, outcome);
    let first = if faults.count == 1 { "in" } else { "first in" };
    format!("{bot}: {kind}, {times} ({first} game {game}, move {})", example.ply)
}
