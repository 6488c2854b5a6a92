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
                .words("Fault", all.iter().map(|(faults, _)| faults.label()))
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
    let of_programs = || summary.faults.iter().filter(|it| !summary.people.contains(&it.bot));
    if of_programs().any(is_silent) {
        document.hint(FLUSH_HINT);
    } else if of_programs().any(|faults| faults.kind == FaultKind::Timeout) {
        document.hint(LOAD_HINT);
    }
    if needs_check(summary) {
        document.hint(CHECK_HINT);
    }
    document
}

/// Whether any fault is a program's. There is nothing to check in a person.
pub fn needs_check(summary: &Summary) -> bool {
    with_outcomes(summary).any(|(faults, _)| !summary.people.contains(&faults.bot))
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
    let kind = faults.label();
    let times = count(faults.count, outcome);
    let first = if faults.count == 1 { "in" } else { "first in" };
    format!("{bot}: {kind}, {times} ({first} game {game}, move {})", example.ply)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::Fault;
    use crate::report::test_data;

    #[test]
    fn an_exception_is_named_but_does_not_stand_for_others() {
        let raised = |name: &str| Fault {
            kind: FaultKind::Refused,
            message: format!("bob raised {name}."),
            ..test_data::overwrite("bob")
        };
        let mut faults = FaultCount::new(3, &raised("IndexError"));
        faults.add(3, &raised("IndexError"));
        assert_eq!(
            title(&faults, "forfeit"),
            "bob: raised IndexError, 1 forfeit (in game 3, move 2)"
        );
        faults.add(2, &raised("KeyError"));
        assert_eq!(faults.label(), "raised KeyError or similar");
        assert_eq!(faults.example.cause(), "raised an exception");
    }
}
