//! Tells what this machine lacks, such as a compiler or an interpreter, from a bot that is broken.

use crate::os;
use crate::protocol::Failure;
use crate::spec::{BotSpec, Program};
use crate::text::{pattern, quoted};
use crate::text_file::start_of;
use regex::Regex;
use std::path::Path;
use std::sync::LazyLock;

/// A bot writes its own output, so that can excuse it only for one of these.
const COMMON_TOOLS: [&str; 28] = [
    "bash", "bun", "c++", "cargo", "cc", "clang", "clang++", "cmake", "deno", "dotnet", "g++",
    "gcc", "ghc", "go", "java", "javac", "kotlinc", "lua", "make", "node", "npm", "perl", "php",
    "python", "python3", "ruby", "rustc", "tsc",
];

/// As a shell, `env`, `make` and `cmd` put it.
static NOT_FOUND: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"([\w+]+)(?:['’]?: (?:(?:[Cc]ommand )?not found|No such file or directory)|' is not recognized as)",
    )
});

/// Refuses a command that needs a program which this machine lacks.
pub fn check_installed(program: &Program) -> Result<(), Failure> {
    let command = &program.words[0];
    let file = program.folder().join(command);
    let needed = match Path::new(command).components().count() {
        1 => Some(command.clone()),
        // A submission's command is the teacher's, and only its own folder is the student's.
        _ if program.submission.is_some() && Path::new(command).is_absolute() => {
            Some(command.clone())
        }
        _ => interpreter_of(&file).filter(|it| is_common(it)),
    };
    needed.filter(|tool| !is_installed(tool, program)).map_or(Ok(()), |tool| Err(missing(&tool)))
}

/// The failure, if `output` says truly that a common tool is not installed.
pub fn missing_tool_in(output: &str, program: &Program) -> Option<Failure> {
    let mut named = NOT_FOUND.captures_iter(output).map(|found| found[1].to_string());
    named.find(|tool| is_common(tool) && !is_installed(tool, program)).map(|tool| missing(&tool))
}

/// Takes the blame for a failed start off a bot whose script could not find its interpreter.
pub fn blame_missing_tool(spec: &BotSpec, started: Result<(), Failure>) -> Result<(), Failure> {
    match (&started, spec.program()) {
        (Err(Failure::Bot(reason, _)), Some(program)) => {
            missing_tool_in(&reason.message, program).map_or(started, Err)
        }
        _ => started,
    }
}

/// Refuses to blame a build for a disk that is really full.
pub fn check_disk(output: &str, program: &Program) -> Result<(), Failure> {
    const ENOUGH_BYTES: u64 = 16 << 20;
    let is_full = |folder: &Path| os::free_bytes(folder).is_some_and(|free| free < ENOUGH_BYTES);
    let folders = [program.dir.clone().unwrap_or(".".into()), std::env::temp_dir()];
    match output.contains("No space left on device") && folders.iter().any(|it| is_full(it)) {
        true => {
            Err(Failure::Unplayed("could not be built, because the disk is full; make room".into()))
        }
        false => Ok(()),
    }
}

fn missing(tool: &str) -> Failure {
    let tool = quoted(tool);
    Failure::Unplayed(format!(
        "needs {tool}, which is not installed; install it, or put it on the PATH"
    ))
}

fn is_common(tool: &str) -> bool {
    COMMON_TOOLS.contains(&tool.rsplit('/').next().unwrap_or_default())
}

fn is_installed(tool: &str, program: &Program) -> bool {
    let dir = program.dir.as_deref().unwrap_or(Path::new("."));
    os::find_program(tool, program.search_path().as_deref(), dir).is_some()
}

/// From a script's first line: `#!/bin/bash`, or `#!/usr/bin/env node`.
fn interpreter_of(script: &Path) -> Option<String> {
    let start = script.is_file().then(|| start_of(script, 200))?;
    let start = String::from_utf8_lossy(&start);
    let mut words = start.strip_prefix("#!")?.lines().next()?.split_whitespace();
    words.find(|word| !word.ends_with("/env") && !word.starts_with('-')).map(String::from)
}
