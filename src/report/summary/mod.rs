//! The summary of a run for people: what it says, and in which order.

pub mod bracket;
pub mod cross_table;
pub mod faults;
pub mod notes;
pub mod standings;
pub mod verdicts;

use super::document::{Document, Tone};
use super::game;
use super::headline::Headline;
use crate::record::RunKind;
use crate::score::summary::Summary;
use crate::text::count;

pub fn document(summary: &Summary) -> Document {
    let mut document = Document::default();
    document.heading(Tone::Plain, format!("{} ({})", title(summary), setting(summary)));
    document.append(Headline::of(summary).document());
    if summary.kind == RunKind::Match {
        document.table(standings::with_times(summary));
        document.append(notes::document(summary));
    } else if let Some(knockout) = &summary.knockout {
        document.table(standings::with_times(summary));
        document.append(notes::document(summary));
        document.append(bracket::document(knockout));
    } else {
        document.table(standings::with_ratings(summary));
        document.append(notes::document(summary));
        document.append(cross_table::document(summary));
        document.heading(Tone::Plain, "Results by seat, and move times");
        document.hint(standings::SEATS_LEGEND);
        document.table(standings::by_seat(summary));
    }
    let is_shown_by_a_gate = summary.gates.iter().any(|gate| gate.example.is_some());
    if let Some(record) = &summary.only_game
        && !is_shown_by_a_gate
    {
        document.append(game::course(record, summary.rules));
    }
    document.append(faults::document(summary));
    document.append(verdicts::document(summary));
    document
}

pub fn title(summary: &Summary) -> String {
    run_title(summary.kind, summary.standings.len())
}

pub fn run_title(kind: RunKind, bots: usize) -> String {
    match kind {
        RunKind::Match => "Match".into(),
        RunKind::Tournament => format!("Tournament of {}", count(bots, "bot")),
        RunKind::Knockout => format!("Knockout of {}", count(bots, "bot")),
        RunKind::Lobby => format!("Lobby of {}", count(bots, "player")),
    }
}

/// The rules, the seed and the shard.
pub fn setting(summary: &Summary) -> String {
    let shard = summary.shard.map(|shard| format!(", shard {shard}")).unwrap_or_default();
    format!("{}, seed {}{shard}", summary.rules, summary.seed)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::test_data::{self, HOSTILE_NAMES};
    use crate::report::{layout, terminal};
    use crate::score::summary::Verdict;

    fn crowd(bots: usize) -> String {
        let names: Vec<_> = (1..=bots).map(|number| format!("student-{number}")).collect();
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        terminal::plain(&document(&test_data::summary(&names)))
    }

    #[test]
    fn any_number_of_bots_fits_in_80_columns() {
        for bots in [2, 3, 12, 30, 45] {
            let shown = crowd(bots);
            assert!(shown.lines().all(|line| layout::width(line) <= 80), "{shown}");
        }
    }

    #[test]
    fn a_cross_table_says_when_it_leaves_bots_out() {
        assert!(crowd(31).contains("first 30 of 31 bots"));
        assert!(!crowd(30).contains("first 30"));
    }

    #[test]
    fn a_failed_gate_comes_last_with_its_game() {
        let mut summary = test_data::summary(&["ada", "bob"]);
        summary.gates = [Verdict::Failed, Verdict::Passed]
            .map(|verdict| test_data::gate("bob", verdict))
            .into();
        let shown = terminal::plain(&document(&summary));
        let at = |text| shown.find(text).unwrap_or_else(|| panic!("no {text} in {shown}"));
        assert!(at("played a taken cell") < at("Passed") && at("Passed") < at("Game 1"));
        assert!(shown.ends_with("Failed --max-losses: bob lost 1 game.\n"), "{shown}");
    }

    #[test]
    fn no_escape_sequence_from_a_bot_reaches_the_terminal() {
        let shown = terminal::styled(&document(&test_data::summary(&HOSTILE_NAMES)));
        assert!(!shown.contains("\x1b[2J") && !shown.contains(['\r', '\u{9b}', '\u{202e}']));
        assert!(shown.contains("\\u{1b}[2J"));
    }
}
