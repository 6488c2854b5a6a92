//! Runs a roster entry's `build`.

use super::tools;
use crate::os::sandbox;
use crate::os::{self, Exit};
use crate::protocol::Failure;
use crate::spec::{BotSpec, Build, Program, Sandbox};
use crate::text::{duration, printable, shorten};
use crate::transport::Tracer;
use crate::transport::process::Process;
use std::sync::{Arc, LazyLock};
use tokio::sync::Semaphore;

const MAX_WORDS: usize = 800;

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
) -> Result<Option<String>, Failure> {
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
            return Ok(Some(format!("could not be built: its build {}", reason.message)));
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
    let words = words.split_whitespace().collect::<Vec<_>>().join(" ");
    Ok(Some(match printable(&shorten(&words, MAX_WORDS)) {
        words if words.is_empty() => format!("could not be built: {problem}"),
        words => format!("could not be built: {problem}, and said \"{words}\"{note}"),
    }))
}
