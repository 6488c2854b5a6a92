//! The fingerprints of records in format 2, so that their bots are recognised and not played again.

use super::{digest_of_files, digest_of_settings};
use crate::record::Fingerprint;
use crate::spec::{BotSpec, Program};
use std::path::PathBuf;

pub fn of(spec: &BotSpec) -> Fingerprint {
    Fingerprint {
        settings: digest_of_settings(&spec.settings.lines_in_version_1),
        program: spec.program().and_then(|program| digest_of_files(&files(program))),
        ..Fingerprint::default()
    }
}

fn files(program: &Program) -> Vec<PathBuf> {
    let folder = program.folder();
    let command = &program.words[0];
    let mut files = program.sources.clone();
    if let Some(build) = &program.build {
        let is_source = |word: &&String| {
            word.contains('.') && program.words.iter().all(|run| !run.ends_with(*word))
        };
        files.extend(build.program.words.iter().filter(is_source).map(PathBuf::from));
    } else if command.contains('/') {
        files.push(command.into());
    }
    if !command.starts_with('.') && program.build.is_none() {
        files.extend(program.script().map(PathBuf::from));
        files.extend(program.words[1..].iter().map(|word| format!("{word}.class").into()));
    }
    files.into_iter().map(|file| folder.join(file)).filter(|path| path.is_file()).collect()
}
