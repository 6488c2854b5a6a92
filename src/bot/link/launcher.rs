//! Runs a roster entry's `start` command.

use crate::bot::Evidence;
use crate::os::Exit;
use crate::protocol::Failure;
use crate::protocol::error_output::last_error_start;
use crate::record::{FaultKind, FaultReason};
use crate::spec::Program;
use crate::text::printable;
use crate::transport::Tracer;
use crate::transport::process::Process;
use std::cell::RefCell;
use std::rc::Rc;

pub struct Launcher {
    program: Program,
    tracer: Tracer,
    latest: RefCell<Option<Rc<Process>>>,
}

impl Launcher {
    pub fn new(program: Program, tracer: Tracer) -> Launcher {
        Launcher { program, tracer, latest: RefCell::default() }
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

    pub fn is_confined(&self) -> bool {
        self.program.sandbox.is_some()
    }

    pub fn launch(&self, port: u16) -> Result<Rc<Process>, Failure> {
        let process = Rc::new(Process::on_port(&self.program, port, &self.tracer)?);
        self.latest.replace(Some(process.clone()));
        Ok(process)
    }

    pub async fn unreachable(&self, process: &Process, problem: &str) -> FaultReason {
        unreachable(process, problem, &self.tracer).await
    }

    pub async fn exited_early(&self, process: &Process, exit: Exit, before: &str) -> FaultReason {
        let exit = process.describe(exit);
        self.unreachable(process, &format!("ended with {exit} before it {before}")).await
    }
}

/// Says that a bot `problem`, with the error that it printed, or else with its last words.
pub async fn unreachable(process: &Process, problem: &str, tracer: &Tracer) -> FaultReason {
    let tail = process.tail(tracer).await.unwrap_or_default();
    let lines: Vec<&str> = tail.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let error = last_error_start(tail.as_bytes()).and_then(|start| tail[start..].lines().next());
    let mut words =
        error.map_or_else(|| lines[lines.len().saturating_sub(3)..].to_vec(), |it| vec![it]);
    // Python names the place on the lines before its error.
    let place = lines.iter().rev().find(|line| line.starts_with("File \""));
    words.extend(place.filter(|_| error.is_some()));
    let note = process.denial_note(&tail).filter(|_| error.is_some()).map(|it| format!(" {it}"));
    FaultKind::Unreachable.because(match words.join(" / ") {
        words if words.is_empty() => problem.into(),
        words => {
            format!("{problem}; it said \"{}\"{}", printable(&words), note.unwrap_or_default())
        }
    })
}

/// Adds what is known of a bot's process. One that has hung up gets a moment to finish dying.
pub async fn add_process_evidence(
    evidence: &mut Evidence,
    process: &Process,
    has_hung_up: bool,
    tracer: &Tracer,
) {
    let exit = if has_hung_up { process.exit_soon().await } else { process.exit() };
    evidence.exit = exit.map(|exit| process.describe(exit));
    evidence.stderr = process.tail(tracer).await;
}
