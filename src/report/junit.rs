//! JUnit XML. A case fails only where the exit code says so too.

use super::document::Document;
use super::{game, summary, terminal};
use crate::error::{Error, Result};
use crate::game::Rules;
use crate::score::summary::{GateVerdict, Summary, Verdict};
use crate::text::{count, printable};
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use std::io;

/// A check on one bot.
pub struct Case {
    bot: String,
    name: String,
    verdict: Verdict,
    message: String,
    details: String,
}

/// A case for each gate, for the sequential test, and for each bot's forfeits. `outcome` is how
/// the run ended.
pub fn junit(summary: &Summary, outcome: &Result<()>) -> String {
    let gates = summary.gates.iter().map(|gate| gate_case(gate, summary.rules));
    let sprt = summary.comparison.iter().flat_map(|comparison| &comparison.sprt).map(|sprt| {
        case(&sprt.settings.subject, "sprt", sprt.verdict, &sprt.message, &Document::default())
    });
    let forfeits = summary.standings.iter().map(|standing| {
        let mut details = Document::default();
        for faults in summary.faults.iter().filter(|faults| faults.bot == standing.name) {
            details.append(summary::faults::example(faults, "forfeit", summary.rules));
        }
        let results = standing.results;
        let message =
            format!("{} in {}.", count(results.forfeits, "forfeit"), count(results.games, "game"));
        case(&standing.name, "forfeits", Verdict::Passed, &message, &details)
    });
    suite(&summary::title(summary), gates.chain(sprt).chain(forfeits), outcome.as_ref().err())
}

/// The report of a run that ended before it had any result.
pub fn junit_failure(error: &Error) -> String {
    suite("referee", [], Some(error))
}

pub fn gate_case(gate: &GateVerdict, rules: Rules) -> Case {
    let example = gate.example.as_ref().map(|record| game::document(record, rules));
    case(&gate.subject, gate.gate, gate.verdict, &gate.message, &example.unwrap_or_default())
}

pub fn case(bot: &str, name: &str, verdict: Verdict, message: &str, details: &Document) -> Case {
    let [bot, name, message] = [bot, name, message].map(|text| printable(text).into_owned());
    Case { bot, name, verdict, message, details: terminal::plain(details) }
}

/// A whole XML file with one suite. An `error` that ended the run gets a case of its own.
pub fn suite(name: &str, cases: impl IntoIterator<Item = Case>, error: Option<&Error>) -> String {
    let mut cases: Vec<Case> = cases.into_iter().collect();
    if let Some(error) = error {
        let message = error.to_string();
        let mut lines = message.lines();
        let (first, mut details) = (lines.next().unwrap_or_default(), Document::default());
        details.fields(lines.map(|line| ("", line.into())).collect());
        cases.push(case("referee", "run", Verdict::NoEvidence, first, &details));
    }
    let mut xml = Writer::new_with_indent(Vec::new(), b' ', 4);
    write_suite(&mut xml, &printable(name), &cases).expect("XML goes to memory");
    String::from_utf8_lossy(&xml.into_inner()).into_owned() + "\n"
}

/// Jenkins's schema allows few attributes, and no count of skipped tests on the root.
fn write_suite(xml: &mut Writer<Vec<u8>>, name: &str, cases: &[Case]) -> io::Result<()> {
    let number_of = |element| cases.iter().filter(|case| case.element() == element).count();
    let counts =
        [cases.len(), number_of("failure"), number_of("error")].map(|count| count.to_string());
    let counts = [("tests", &*counts[0]), ("failures", &*counts[1]), ("errors", &*counts[2])];
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let root = xml.create_element("testsuites").with_attribute(("name", "referee"));
    root.with_attributes(counts).write_inner_content(|xml| {
        let suite = xml.create_element("testsuite").with_attribute(("name", name));
        (suite.with_attributes(counts).with_attribute(("skipped", "0")))
            .write_inner_content(|xml| cases.iter().try_for_each(|case| case.write(xml)))
            .map(drop)
    })?;
    Ok(())
}

impl Case {
    /// A check that could not be decided is an error, not a failure.
    fn element(&self) -> &'static str {
        match self.verdict {
            Verdict::Passed => "system-out",
            Verdict::Failed => "failure",
            Verdict::Undecided | Verdict::NoEvidence => "error",
        }
    }

    fn write(&self, xml: &mut Writer<Vec<u8>>) -> io::Result<()> {
        let text = format!("{}\n\n{}", self.message, self.details);
        let message = (self.verdict != Verdict::Passed).then_some(("message", &*self.message));
        let names = [("name", &*self.name), ("classname", &*self.bot)];
        xml.create_element("testcase").with_attributes(names).write_inner_content(|xml| {
            let element = xml.create_element(self.element()).with_attributes(message);
            element.write_text_content(BytesText::new(text.trim_end())).map(drop)
        })?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::test_data::{self, HOSTILE_NAMES};

    fn tags(xml: &str, name: &str) -> usize {
        let document = roxmltree::Document::parse(xml).unwrap();
        document.descendants().filter(|node| node.has_tag_name(name)).count()
    }

    #[test]
    fn only_a_failed_gate_is_a_failure() {
        let mut summary = test_data::summary(&["ada", "bob"]);
        assert!(junit(&summary, &Ok(())).contains("played a taken cell"));
        assert_eq!(tags(&junit(&summary, &Ok(())), "failure"), 0);
        summary.gates = [Verdict::Passed, Verdict::Failed, Verdict::NoEvidence]
            .map(|verdict| test_data::gate("bob", verdict))
            .into();
        let xml = junit(&summary, &Ok(()));
        assert_eq!(["testcase", "failure", "error"].map(|name| tags(&xml, name)), [5, 1, 1]);
    }

    #[test]
    fn hostile_names_stay_attribute_values() {
        let xml = junit(&test_data::summary(&HOSTILE_NAMES), &Ok(()));
        let document = roxmltree::Document::parse(&xml).unwrap();
        let names: Vec<_> =
            document.descendants().filter_map(|n| n.attribute("classname")).collect();
        assert_eq!(names, HOSTILE_NAMES.map(printable));
    }
}
