//! From a `Program` to a running child: its command, variables, folder and sandbox.

use super::Tracer;
use super::reaper::{self, Notices};
use crate::os::sandbox::{Confinement, SetupError};
use crate::os::{self, Spawned};
use crate::protocol::Failure;
use crate::record::FaultKind;
use crate::spec::Program;
use crate::text;
use std::io;
use std::process::Command;

/// Every program may use these, so they belong to no one entry of a roster.
const ORDINARY_VARIABLES: [&str; 14] = [
    "PATH",
    "HOME",
    "USER",
    "LANG",
    "LC_ALL",
    "TZ",
    "TMPDIR",
    "APPDATA",
    "LOCALAPPDATA",
    "SYSTEMROOT",
    "TEMP",
    "TMP",
    "USERNAME",
    "USERPROFILE",
];

pub fn launch(
    program: &Program,
    port: Option<u16>,
    tracer: &Tracer,
    owner: Notices,
) -> Result<(Spawned, Option<Confinement>), Failure> {
    if program.has_terminal && !os::HAS_TERMINALS {
        let problem =
            "is a console game, which cannot be played on Windows; run the referee in WSL";
        return Err(Failure::Unplayed(problem.into()));
    }
    let confine = |sandbox| Confinement::new(program, sandbox, port);
    let mut confinement = program.sandbox.as_ref().map(confine).transpose().map_err(unconfined)?;
    let command = command(program, port, confinement.as_mut()).map_err(unconfined)?;
    let spawned = reaper::spawn(command, program.has_terminal, owner)
        .map_err(|error| not_started(program, &error, tracer))?;
    if let Some(Err(error)) = confinement.as_mut().map(|it| it.watch(spawned.group)) {
        spawned.group.kill();
        return Err(unconfined(error));
    }
    Ok((spawned, confinement))
}

fn command(
    program: &Program,
    port: Option<u16>,
    confinement: Option<&mut Confinement>,
) -> io::Result<Command> {
    let port = port.map(|port| port.to_string());
    let fill =
        |word: &String| port.as_ref().map_or(word.clone(), |port| word.replace("{port}", port));
    let name = fill(&program.words[0]);
    let dir = confinement.as_deref().and_then(Confinement::dir).or(program.dir.as_deref());
    let mut command = os::command(&name, program.search_path().as_deref(), dir);
    if let Some(dir) = dir {
        command.current_dir(dir);
    }
    for name in &program.withheld {
        if !ORDINARY_VARIABLES.iter().any(|ordinary| ordinary.eq_ignore_ascii_case(name)) {
            command.env_remove(name);
        }
    }
    if let Some(confinement) = confinement {
        confinement.apply(&mut command, program)?;
    }
    command.args(program.words[1..].iter().map(fill)).envs(port.iter().map(|port| ("PORT", port)));
    command.envs(program.env.iter().cloned());
    Ok(command)
}

fn unconfined(error: impl Into<SetupError>) -> Failure {
    match error.into() {
        SetupError::System(error) => os::own_failure(&error).unwrap_or_else(|| {
            Failure::Referee(format!("the sandbox cannot be made: {}", text::reason(&error)))
        }),
        problem => {
            FaultKind::Unreachable.because(format!("could not be started: {problem}")).into()
        }
    }
}

fn not_started(program: &Program, error: &io::Error, tracer: &Tracer) -> Failure {
    os::own_failure(error).unwrap_or_else(|| {
        let name = match &program.dir {
            Some(dir) if !dir.is_dir() => format!("its folder {}", dir.display()),
            _ => text::quoted(&tracer.hide(&program.words[0])),
        };
        let is_denied =
            program.sandbox.is_some() && error.kind() == io::ErrorKind::PermissionDenied;
        let hint =
            if is_denied { "; it is not executable, or lies outside the sandbox" } else { "" };
        let message = format!("could not be started: {name}: {}{hint}", text::reason(error));
        FaultKind::Unreachable.because(message).into()
    })
}
