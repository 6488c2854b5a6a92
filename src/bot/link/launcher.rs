//! Runs a roster entry's `start` command.

use crate::bot::Evidence;
use crate::record::{FaultKind, Flaw};
use crate::spec::Program;
use crate::text::{from_bytes, printable};
use crate::transport::process::Process;
use crate::transport::system::Exit;
use crate::transport::{Failure, Tap};
use std::cell::RefCell;
use std::rc::Rc;

pub struct Launcher {
    program: Program,
    tap: Tap,
    latest: RefCell<Option<Rc<Process>>>,
}

impl Launcher {
    pub fn new(program: Program, tap: Tap) -> Launcher {
        Launcher { program, tap, latest: RefCell::default() }
    }

    /// The latest process, alive or not.
    pub fn process(&self) -> Option<Rc<Process>> {
        self.latest.borrow().clone()
    }

    /// Ends the latest process, and waits until nothing of it can hold a port.
    pub async fn end(&self) {
        if let Some(process) = self.process() {
            process.end().await;
        }
    }

    pub fn launch(&self, port: u16) -> Result<Rc<Process>, Failure> {
        let process = Rc::new(Process::on_port(&self.program, port, &self.tap)?);
        self.latest.replace(Some(process.clone()));
        Ok(process)
    }

    pub async fn unreachable(&self, process: &Process, problem: &str) -> Flaw {
        unreachable(process, problem, &self.tap).await
    }

    pub async fn exited_early(&self, process: &Process, exit: Exit, before: &str) -> Flaw {
        self.unreachable(process, &format!("ended with {exit} before it {before}")).await
    }
}

/// Says that a bot `problem`, with its last words, which most often say why.
pub async fn unreachable(process: &Process, problem: &str, tap: &Tap) -> Flaw {
    let tail = tap.hide(&from_bytes(&process.tail().await));
    let lines: Vec<&str> = tail.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    FaultKind::Unreachable.because(match lines[lines.len().saturating_sub(3)..].join(" / ") {
        words if words.is_empty() => problem.into(),
        words => format!("{problem}; its last output was \"{}\"", printable(&words)),
    })
}

/// Whether a process that hung up has ended for a reason other than the request that it was sent.
pub async fn has_ended_apart(process: &Process, took_request: bool) -> bool {
    process.exit_soon().await.is_some_and(|exit| !took_request || exit == Exit::Status(0))
}

/// Adds what is known of a bot's process. One that has hung up gets a moment to finish dying.
pub async fn add_post_mortem(
    evidence: &mut Evidence,
    process: &Process,
    has_hung_up: bool,
    tap: &Tap,
) {
    let exit = if has_hung_up { process.exit_soon().await } else { process.exit() };
    evidence.exit = exit.map(|exit| exit.to_string());
    evidence.stderr = tap.excerpt(&process.tail().await);
}
