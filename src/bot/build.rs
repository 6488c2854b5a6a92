//! Runs a roster entry's `build`.

use super::tools;
use crate::os::sandbox;
use crate::os::{self, Exit};
use crate::protocol::Failure;
use crate::protocol::error_output::is_error_line;
use crate::spec::{BotSpec, Build, FailedBuild, Program, Sandbox};
use crate::text::{duration, printable, shorten};
use crate::transport::Tracer;
use crate::transport::process::Process;
use std::sync::{Arc, LazyLock};
use tokio::sync::Semaphore;

const MAX_QUOTED: usize = 200;

/// One build a core, so that a build's time limit is not spent on the others.
static CORES: LazyLock<Semaphore> = LazyLock::new(|| Semaphore::new(os::cores()));

/// Builds the bot unless that has been done. If that fails by the bot's own doing, so does every
/// launch. The error is for what this machine lacks.
pub async fn build(spec: &BotSpec, options: &super::BotOptions) -> Result<(), Failure> {
    let Some(program) = spec.program() else { return Ok(()) };
    if let Some(build) = &program.build {
        let running = async || run(build, program.sandbox.as_deref(), &options.tracer(spec)).await;
        if build.problem.get_or_try_init(running).await?.is_some() {
            return Ok(());
        }
    }
    tools::check_installed(program)
}

async fn run(
    build: &Build,
    bots_sandbox: Option<&Sandbox>,
    tracer: &Tracer,
) -> Result<Option<FailedBuild>, Failure> {
    tools::check_installed(&build.program)?;
    let _core = CORES.acquire().await;
    let for_build =
        |bots: &Sandbox| Sandbox { memory: bots.memory, is_for_build: true, ..Sandbox::default() };
    let program =
        Program { sandbox: bots_sandbox.map(for_build).map(Arc::new), ..build.program.clone() };
    let _awake = program.sandbox.as_ref().map(sandbox::wake);
    let process = match Process::without_input(&program, tracer) {
        Ok(process) => process,
        Err(Failure::Bot(reason, _)) => {
            let message = format!("did not compile: its build {}", reason.message);
            return Ok(Some(FailedBuild { message, output: String::new() }));
        }
        Err(failure) => return Err(failure),
    };
    let ended = tokio::time::timeout(build.limit, process.exited()).await;
    process.end().await;
    let problem = match ended {
        Ok(Exit::Status(0)) => return Ok(None),
        Ok(exit) => format!("its build ended with {}", process.describe(exit)),
        Err(_) => format!("its build took more than {} (build_timeout)", duration(build.limit)),
    };
    let words = process.output(tracer).await.unwrap_or_default();
    if let Some(failure) = tools::missing_tool_in(&words, &program) {
        return Err(failure);
    }
    tools::check_disk(&words, &program)?;
    let note = process.denial_note(&words).map(|note| format!(" {note}")).unwrap_or_default();
    let output = process.first_output(tracer);
    let lines = || output.lines().filter(|line| !line.trim().is_empty());
    let message = match lines().find(|line| is_error_line(line)).or(lines().next()) {
        Some(line) => {
            let line = shorten(line.trim(), MAX_QUOTED);
            format!("did not compile: {problem}, and said \"{}\"{note}", printable(&line))
        }
        None => format!("did not compile: {problem}"),
    };
    Ok(Some(FailedBuild { message, output }))
}
