//! Where results go: stdout, and the files of `--junit` and `--html`.

use crate::error::{Error, Result};
use crate::report::{self, Format};
use crate::run::Ledger;
use crate::score::summary::{Summary, Verdict};
use crate::text::reason;
use clap::Args;
use std::fs::{self, File};
use std::io::{BufWriter, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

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
    /// `others` are the files that the run reads or records to, which these must not replace.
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
    pub fn write(self, summary: &Summary, ledger: &Ledger) -> Result<()> {
        let junit = self.junit.map_or(Ok(()), |file| file.write(&report::junit(summary)));
        let page = self.html.zip(ledger.gallery.as_ref());
        junit.and(page.map_or(Ok(()), |(file, gallery)| file.write(&gallery.page(summary))))
    }
}

/// Opened before the work, so that a wrong path costs no games, and left as it was until written.
pub struct OutputFile {
    path: PathBuf,
    /// This run made it, and removes it again unless it is written.
    is_new: bool,
}

impl OutputFile {
    pub fn open(path: &Path, others: &[&PathBuf]) -> Result<OutputFile> {
        let refuse = |problem: &str| {
            Error::Usage(format!("{} {problem}; choose another file", path.display()))
        };
        let is_new = !path.exists();
        File::options()
            .append(true)
            .create(true)
            .open(path)
            .map_err(|error| refuse(&format!("cannot be written: {}", reason(&error))))?;
        let file = OutputFile { path: path.into(), is_new };
        let real_path = path.canonicalize().ok().filter(|path| path.is_file());
        if real_path.is_some() && others.iter().any(|other| other.canonicalize().ok() == real_path)
        {
            return Err(refuse("is given for two purposes"));
        }
        if real_path.is_some_and(|path| is_record(&path)) {
            return Err(refuse("is a record, which is never overwritten"));
        }
        Ok(file)
    }

    pub fn write(mut self, text: &str) -> Result<()> {
        self.is_new = false;
        fs::write(&self.path, text).map_err(|error| {
            Error::Run(format!("{} cannot be written: {}", self.path.display(), reason(&error)))
        })
    }
}

impl Drop for OutputFile {
    fn drop(&mut self) {
        if self.is_new {
            let _ = fs::remove_file(&self.path);
        }
    }
}

fn is_record(path: &Path) -> bool {
    let mut start = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(64).read_to_end(&mut start));
    let start = String::from_utf8_lossy(&start);
    start.contains("{\"format\":") && start.contains(",\"referee\":")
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

/// Closes the record and reports whatever was played, however the run ended.
pub fn conclude(
    outcome: Result<()>,
    mut ledger: Ledger,
    format: Format,
    files: Files,
) -> Result<Verdict> {
    let outcome = ledger.close(outcome);
    if ledger.tally.games() == 0 && !matches!(outcome, Ok(()) | Err(Error::Interrupted)) {
        return outcome.map(|()| Verdict::NoEvidence);
    }
    let summary = ledger.tally.summary();
    let saved = files.write(&summary, &ledger);
    outcome.and(print_summary(&summary, format)).and(saved).map(|()| summary.verdict())
}
