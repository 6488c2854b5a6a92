//! Where results go: stdout, and the files of `--junit` and `--html`.

use super::output_file::OutputFile;
use super::watch;
use crate::console;
use crate::error::{Error, Result};
use crate::live::LivePage;
use crate::report::{self, Format};
use crate::run::Outputs;
use crate::score::summary::{Halt, Summary, Verdict};
use crate::text::reason;
use clap::Args;
use std::io::{BufWriter, ErrorKind, Write};
use std::path::PathBuf;

#[derive(Debug, Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// What goes to stdout
    #[arg(long, value_enum, default_value = "table", ignore_case = true)]
    pub format: Format,
    #[command(flatten)]
    pub files: FileArgs,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Output")]
pub struct FileArgs {
    /// Write gates and forfeits as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write one self-contained page, with replays
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

pub struct Files {
    pub junit: Option<OutputFile>,
    pub html: Option<OutputFile>,
}

impl FileArgs {
    /// `others` are the other files that the run writes, which these must not replace.
    pub fn open<'a>(&'a self, others: impl IntoIterator<Item = &'a PathBuf>) -> Result<Files> {
        let mut others: Vec<&PathBuf> = others.into_iter().collect();
        let junit = self.junit.as_ref().map(|path| OutputFile::open(path, &others)).transpose()?;
        others.extend(&self.junit);
        Ok(Files {
            junit,
            html: self.html.as_ref().map(|path| OutputFile::open(path, &others)).transpose()?,
        })
    }
}

impl Files {
    /// `outcome` is how the run ended.
    pub fn write(self, summary: &Summary, outputs: &Outputs, outcome: &Result<()>) -> Result<()> {
        let junit = self.junit.map_or(Ok(()), |file| file.write(&report::junit(summary, outcome)));
        let page = self.html.zip(outputs.games.as_ref().map(|games| games.borrow()));
        junit.and(
            page.map_or(Ok(()), |(file, games)| {
                file.write(&report::html::run_page(summary, &games))
            }),
        )
    }

    /// For a run that ended before it had any result. CI still needs a report to show why.
    pub fn write_failure(self, error: Error) -> Error {
        let junit = self.junit.map(|it| it.write(&report::junit_failure(&error)));
        let page = self.html.map(|it| it.write(&report::html::failure_page(&error)));
        for problem in [junit, page].into_iter().flatten().filter_map(Result::err) {
            console::warn(&problem.to_string());
        }
        error
    }
}

/// Prints results. A reader that has seen enough and closed the pipe is no error.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = anstream::stdout().lock();
    written(stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()))
}

pub fn print_summary(summary: &Summary, format: Format) -> Result<()> {
    if format != Format::Json {
        return print(&report::summary(summary, format));
    }
    let mut stdout = BufWriter::new(std::io::stdout());
    written(report::write_json(&mut stdout, summary).and_then(|()| stdout.flush()))
}

pub fn written(outcome: std::io::Result<()>) -> Result<()> {
    match outcome {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::Run(format!("the results cannot be written to stdout: {}", reason(&error))))
        }
        _ => Ok(()),
    }
}

pub fn final_summary(outputs: &Outputs, outcome: &Result<()>) -> Summary {
    let halt = outcome.as_ref().err().map(|error| match error {
        Error::Interrupted => Halt::Interrupted,
        _ => Halt::Error,
    });
    Summary { halt, ..outputs.tally.borrow().summary() }
}

/// Closes the record and reports whatever was played, however the run ended.
pub async fn conclude(
    outcome: Result<()>,
    outputs: Outputs,
    format: Format,
    files: Files,
    mut page: Option<LivePage>,
) -> Result<Verdict> {
    let outcome = outputs.close(outcome);
    let summary = final_summary(&outputs, &outcome);
    let has_results = summary.games > 0
        || !summary.unplayed.is_empty()
        || matches!(outcome, Ok(()) | Err(Error::Interrupted));
    if let Some(page) = &mut page {
        page.show_result(&summary);
    }
    let verdict = if has_results {
        let saved = files.write(&summary, &outputs, &outcome);
        outcome.and(print_summary(&summary, format)).and(saved).map(|()| summary.verdict())
    } else {
        outcome.map(|()| Verdict::NoEvidence).map_err(|error| files.write_failure(error))
    };
    if let Some(page) = page {
        watch::close(page, verdict.is_ok()).await;
    }
    verdict
}
