//! JUnit XML. A case fails only where the exit code says so too.

use super::document::Document;
use super::{game, summary, terminal};
use crate::game::Rules;
use crate::score::summary::{GateVerdict, Summary, Verdict};
use crate::text::{count, printable};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

/// A case for each gate, for the sequential test, and for each bot's forfeits.
pub fn junit(summary: &Summary) -> String {
    let gates = summary.gates.iter().map(|gate| gate_case(gate, summary.rules));
    let sprt = summary.comparison.iter().flat_map(|comparison| &comparison.sprt).map(|sprt| {
        case(&sprt.settings.subject, "sprt", sprt.verdict, &sprt.message, &Document::default())
    });
    let forfeits = summary.standings.iter().map(|standing| {
        let mut details = Document::default();
        for faults in summary.faults.iter().filter(|faults| faults.bot == standing.name) {
            details.append(summary::faults::example(faults, "forfeit", summary.rules.size));
        }
        let results = standing.results;
        let message =
            format!("{} in {}.", count(results.forfeits, "forfeit"), count(results.games, "game"));
        case(&standing.name, "forfeits", Verdict::Passed, &message, &details)
    });
    suite(&summary::title(summary), gates.chain(sprt).chain(forfeits))
}

pub fn gate_case(gate: &GateVerdict, rules: Rules) -> TestCase {
    let example = gate.example.as_ref().map(|record| game::document(record, rules));
    case(&gate.subject, gate.gate, gate.verdict, &gate.message, &example.unwrap_or_default())
}

/// A check on one bot. One that could not be decided is an error, not a failure.
pub fn case(
    bot: &str,
    name: &str,
    verdict: Verdict,
    message: &str,
    details: &Document,
) -> TestCase {
    let mut status = match verdict {
        Verdict::Passed => TestCaseStatus::success(),
        Verdict::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Verdict::Undecided | Verdict::NoEvidence => {
            TestCaseStatus::non_success(NonSuccessKind::Error)
        }
    };
    let message = printable(message);
    let output = format!("{message}\n\n{}", terminal::plain(details));
    status.set_message(message).set_description(output.trim_end());
    let mut case = TestCase::new(printable(name), status);
    case.set_classname(printable(bot));
    if verdict == Verdict::Passed {
        case.set_system_out(output.trim_end());
    }
    case
}

/// A whole XML file with one suite.
pub fn suite(name: &str, cases: impl IntoIterator<Item = TestCase>) -> String {
    let mut suite = TestSuite::new(printable(name));
    suite.add_test_cases(cases);
    let mut report = Report::new("referee");
    report.add_test_suite(suite);
    report.to_string().expect("XML goes to memory")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::samples::{self, HOSTILE_NAMES};

    fn tags(xml: &str, name: &str) -> usize {
        let document = roxmltree::Document::parse(xml).unwrap();
        document.descendants().filter(|node| node.has_tag_name(name)).count()
    }

    #[test]
    fn only_a_failed_gate_is_a_failure() {
        let mut summary = samples::summary(&["ada", "bob"]);
        assert!(junit(&summary).contains("overwrite"));
        assert_eq!(tags(&junit(&summary), "failure"), 0);
        summary.gates = [Verdict::Passed, Verdict::Failed, Verdict::NoEvidence]
            .map(|verdict| samples::gate("bob", verdict))
            .into();
        let xml = junit(&summary);
        assert_eq!(["testcase", "failure", "error"].map(|name| tags(&xml, name)), [5, 1, 1]);
    }

    #[test]
    fn hostile_names_stay_attribute_values() {
        let xml = junit(&samples::summary(&HOSTILE_NAMES));
        let document = roxmltree::Document::parse(&xml).unwrap();
        let names: Vec<_> =
            document.descendants().filter_map(|n| n.attribute("classname")).collect();
        assert_eq!(names, HOSTILE_NAMES.map(printable));
    }
}
