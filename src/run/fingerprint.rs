//! Tells whether a bot is still the one that a record began with, and keeps none of its secrets.

use crate::record::Fingerprint;
use crate::spec::{BotSpec, Program};
use ring::digest::{Context, SHA256};
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

/// So few that every secret in the settings has countless others with the same digest.
const SETTINGS_BYTES: usize = 2;
const PROGRAM_BYTES: usize = 8;

pub fn of(spec: &BotSpec) -> Fingerprint {
    let mut settings = Context::new(&SHA256);
    for setting in &spec.settings {
        settings.update(setting.as_bytes());
        settings.update(b"\0");
    }
    Fingerprint {
        settings: hex(settings, SETTINGS_BYTES),
        program: spec.program().and_then(digest_of_files),
    }
}

fn digest_of_files(program: &Program) -> Option<String> {
    let paths: Vec<PathBuf> = own_files(program).filter(|path| path.is_file()).collect();
    let mut digest = Context::new(&SHA256);
    for path in &paths {
        let mut file = BufReader::new(File::open(path).ok()?);
        while let chunk @ [_, ..] = file.fill_buf().ok()? {
            digest.update(chunk);
            let length = chunk.len();
            file.consume(length);
        }
    }
    (!paths.is_empty()).then(|| hex(digest, PROGRAM_BYTES))
}

/// A program that is given by its path, and the script or Java class that an interpreter is given.
/// Other arguments may name files that the bot writes.
fn own_files(program: &Program) -> impl Iterator<Item = PathBuf> {
    let folder = program.dir.as_deref().unwrap_or(Path::new(""));
    let command = &program.words[0];
    let mut files = program.sources.clone();
    if let Some(build) = &program.build {
        // What it builds is not there yet when a run begins, so its sources stand for it.
        let is_source = |word: &&String| {
            word.contains('.') && program.words.iter().all(|run| !run.ends_with(*word))
        };
        files.extend(build.program.words.iter().filter(is_source).map(PathBuf::from));
    } else if command.contains('/') {
        files.push(command.into());
    }
    let is_own_program = command.starts_with('.');
    if !is_own_program && program.build.is_none() {
        files.extend(program.script().map(PathBuf::from));
        files.extend(program.words[1..].iter().map(|word| format!("{word}.class").into()));
    }
    files.into_iter().map(move |file| folder.join(file))
}

fn hex(digest: Context, bytes: usize) -> String {
    digest.finish().as_ref()[..bytes].iter().map(|byte| format!("{byte:02x}")).collect()
}
