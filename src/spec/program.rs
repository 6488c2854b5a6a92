//! A command that the referee runs for a bot.

use super::address_error::AddressError;
use crate::text::split_command;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use tempfile::TempDir;
use tokio::sync::OnceCell;

#[derive(Debug, Clone)]
pub struct Program {
    /// Never empty.
    pub words: Vec<String>,
    /// So many of the first words are the referee's own code, in which nothing is filled in.
    pub host_words: usize,
    pub dir: Option<PathBuf>,
    /// Added to its environment.
    pub env: Vec<(String, String)>,
    /// Variables that it must not inherit, since they are meant for other bots.
    pub withheld: Vec<String>,
    pub submission: Option<Arc<Submission>>,
    /// The files of the submission that `each` matched.
    pub sources: Vec<PathBuf>,
    /// Shared by every copy, so that it runs once.
    pub build: Option<Arc<Build>>,
    pub sandbox: Option<Arc<Sandbox>>,
    /// It gets a pseudo-terminal in place of pipes.
    pub has_terminal: bool,
}

/// What one student handed in. A bot and its build share it.
#[derive(Debug)]
pub struct Submission {
    /// The student's folder, or their one file in a folder of everyone's.
    pub root: PathBuf,
    /// What `each` matched: `root`, or something in it.
    pub matched: PathBuf,
    /// Folders that hold the work of others and the teacher's files.
    pub surroundings: Vec<PathBuf>,
    /// Where a single file is built and run in the sandbox, once that has begun.
    pub copy: OnceLock<TempDir>,
}

/// How one bot's processes are confined.
#[derive(Debug, Default)]
pub struct Sandbox {
    /// In bytes, for one launch.
    pub memory: u64,
    /// It calls its port, rather than listening on it.
    pub dials: bool,
    /// The referee calls it at a loopback address, so no other machine needs to reach it.
    pub is_on_loopback: bool,
    pub is_for_build: bool,
    /// How many games are waiting for the bot. While none is, it may be paused.
    pub askers: AtomicUsize,
}

/// What must run before a program can.
#[derive(Debug)]
pub struct Build {
    pub program: Program,
    pub limit: Duration,
    /// Once it has run: how it failed, if it did.
    pub problem: OnceCell<Option<FailedBuild>>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct FailedBuild {
    /// The end of a sentence about the bot.
    pub message: String,
    /// The first lines that the build printed.
    pub output: String,
}

impl Build {
    pub fn failure(&self) -> Option<&FailedBuild> {
        self.problem.get()?.as_ref()
    }
}

impl Program {
    pub fn new(words: Vec<String>) -> Program {
        Program {
            words,
            host_words: 0,
            dir: None,
            env: Vec::new(),
            withheld: Vec::new(),
            submission: None,
            sources: Vec::new(),
            build: None,
            sandbox: None,
            has_terminal: false,
        }
    }

    /// Splits a command as a shell would, but runs no shell.
    pub fn parse(command: &str) -> Result<Program, AddressError> {
        match split_command(command) {
            None => Err(AddressError::OpenQuote),
            Some(words) if words.is_empty() => Err(AddressError::NoCommand),
            Some(words) => Ok(Program::new(words)),
        }
    }

    /// Where it runs. The empty path is the referee's own folder.
    pub fn folder(&self) -> &Path {
        self.dir.as_deref().unwrap_or(Path::new(""))
    }

    /// The `PATH` that it runs with.
    pub fn search_path(&self) -> Option<OsString> {
        let own = self.env.iter().rev().find(|(name, _)| name == "PATH");
        own.map(|(_, path)| path.into()).or_else(|| std::env::var_os("PATH"))
    }

    /// Keeps these variables from it and from its build.
    pub fn withhold(&mut self, names: Vec<String>) {
        if let Some(build) = self.build.as_mut().and_then(Arc::get_mut) {
            build.program.withheld.clone_from(&names);
        }
        self.withheld = names;
    }

    /// What looks like the file that an interpreter is to run: `bot.py` in `python3 -u bot.py`.
    pub fn script(&self) -> Option<&Path> {
        let argument = Path::new(self.words[1..].iter().find(|word| !word.starts_with('-'))?);
        let extension = argument.extension()?.to_str()?;
        let is_code = argument.to_str()?.contains([';', '(', '\n', '$']);
        (!is_code
            && (1..=4).contains(&extension.len())
            && extension.chars().all(char::is_alphabetic))
        .then_some(argument)
    }
}
