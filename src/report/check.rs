//! What `referee check` found.

use super::document::{Document, Tone};
use super::{Format, data, evidence, markdown, terminal};
use crate::game::{Cell, Rules};
use crate::protocol::Cause;
use crate::record::{FORMAT, Fault};
use crate::text::printable;
use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    Failed,
    #[default]
    Skipped,
}

#[derive(Debug, Default, Serialize)]
pub struct Step {
    pub name: &'static str,
    pub status: Status,
    pub message: String,
    pub board: Option<String>,
    pub sent: Option<String>,
    pub reply: Option<String>,
    pub cell: Option<Cell>,
    pub fault: Option<Fault>,
    #[serde(skip)]
    pub cause: Option<Cause>,
}

/// The steps at one address.
#[derive(Debug, Serialize)]
pub struct Trial {
    pub address: String,
    pub steps: Vec<Step>,
    pub advice: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Check {
    format: u32,
    #[serde(flatten)]
    rules: Rules,
    pub passed: bool,
    #[serde(flatten)]
    trial: Trial,
    /// Addresses that were tried before this one.
    tried: Vec<String>,
    /// Another address at which the same bot passes.
    also_works: Option<String>,
    /// The roster entry, for a bot that turned out to need another protocol or a format.
    entry: Option<String>,
}

impl Step {
    pub fn new(name: &'static str, status: Status, message: String) -> Step {
        Step { name, status, message, ..Step::default() }
    }
}

impl Trial {
    pub fn has_passed(&self) -> bool {
        self.steps.iter().all(|step| step.status != Status::Failed)
    }

    pub fn has_connected(&self) -> bool {
        self.steps.len() > 1
    }

    /// Whether the bot took any question in the way that it was meant, right answer or wrong.
    pub fn was_understood(&self) -> bool {
        self.steps.iter().any(|step| {
            step.cell.is_some()
                || step.cause == Some(Cause::TrimmedBoard)
                || step.fault.as_ref().is_some_and(|fault| fault.kind.is_wrong_move())
        })
    }
}

impl Check {
    pub fn new(
        rules: Rules,
        trial: Trial,
        tried: Vec<String>,
        also_works: Option<String>,
        entry: Option<String>,
    ) -> Check {
        Check { format: FORMAT, rules, passed: trial.has_passed(), trial, tried, also_works, entry }
    }

    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Table => terminal::styled(&self.document()),
            Format::Markdown => markdown::render(&self.document()),
            Format::Json => data::json(self),
            Format::Csv => {
                let row = |step: &Step| {
                    [step.name.into(), label(step.status).1.into(), data::csv_text(&step.message)]
                };
                data::csv(["step", "status", "message"], self.trial.steps.iter().map(row))
            }
        }
    }

    fn document(&self) -> Document {
        let mut document = Document::default();
        document.heading(Tone::Plain, format!("Check of {} ({})", self.trial.address, self.rules));
        if !self.tried.is_empty() {
            document.text(format!("It did not work as {}.", self.tried.join(" or as ")));
        }
        for step in &self.trial.steps {
            let (tone, word) = label(step.status);
            document.heading(tone, format!("{word}: {}", step.name));
            if let Some(fault) = &step.fault {
                document.append(evidence::document(fault, self.rules.size));
                continue;
            }
            let exchange = [("sent", &step.sent), ("reply", &step.reply)].into_iter();
            document.fields(
                exchange
                    .filter_map(|(name, text)| Some((name, format!("\"{}\"", text.as_ref()?))))
                    .collect(),
            );
            if !step.message.is_empty() {
                document.text(&step.message);
            }
        }
        if self.passed {
            document.heading(Tone::Good, format!("This address works: {}", self.trial.address));
        } else {
            document.heading(Tone::Bad, "The check failed");
        }
        for advice in &self.trial.advice {
            document.text(advice);
        }
        if let Some(address) = &self.also_works {
            document.text(format!("As it is, it works at this address: {address}"));
        }
        if let Some(entry) = &self.entry {
            document
                .hint("This roster entry describes it, and `--save FILE` adds that to a roster:");
            document.figure(entry.lines().map(printable).collect::<Vec<_>>().join("\n"));
        }
        document
    }
}

fn label(status: Status) -> (Tone, &'static str) {
    match status {
        Status::Passed => (Tone::Good, "ok"),
        Status::Failed => (Tone::Bad, "FAILED"),
        Status::Skipped => (Tone::Plain, "skipped"),
    }
}
