//! Tells whether a bot is still the one that a record began with, and keeps none of its secrets.
//!
//! A bot is its settings, its code, and the data that its code names. Code cannot show whether it
//! reads a file or writes it, so the run watches those files, and the record notes the written ones.

mod own_files;
mod version_1;

use crate::record::{Fingerprint, Header, WrittenFile};
use crate::spec::BotSpec;
use crate::text::hex;
use own_files::OwnFiles;
use ring::digest::{Context, SHA256};
use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

const VERSION: u32 = 2;
/// So few that a secret under an unusual name has countless others with the same digest.
const SETTINGS_BYTES: usize = 2;
const FILE_BYTES: usize = 8;

pub fn of(spec: &BotSpec) -> Fingerprint {
    let files = spec.program().map(OwnFiles::of).unwrap_or_default();
    let code = files.code.iter().map(|file| files.folder.join(file));
    let data = files.data.iter().filter_map(|file| {
        Some((file.display().to_string(), digest_of_files(&[files.folder.join(file)])?))
    });
    Fingerprint {
        settings: digest_of_settings(&spec.settings.lines),
        program: digest_of_files(&code.collect::<Vec<_>>()),
        data: data.collect(),
        version: Some(VERSION),
        in_version_1: Some(version_1::of(spec).into()),
    }
}

/// The data files of each bot that it has not yet been seen to write.
#[derive(Default)]
pub struct DataWatch(HashMap<String, Vec<WatchedFile>>);

struct WatchedFile {
    name: String,
    path: PathBuf,
    state: Option<(SystemTime, u64)>,
}

impl DataWatch {
    pub fn new(header: &Header, specs: &[BotSpec]) -> DataWatch {
        let watch = |spec: &BotSpec, name: &String| {
            let path = spec.program().map_or(name.into(), |program| program.folder().join(name));
            WatchedFile { name: name.clone(), state: state(&path), path }
        };
        let of_bots = header.bots.iter().zip(specs).map(|(bot, spec)| {
            let names = bot.fingerprint.iter().flat_map(|it| it.data.keys());
            (bot.name.clone(), names.map(|name| watch(spec, name)).collect())
        });
        DataWatch(of_bots.collect())
    }

    /// Those that have changed since the run began. Each is given once.
    pub fn take_written(&mut self, bot: &str) -> Vec<WrittenFile> {
        let Some(files) = self.0.get_mut(bot) else { return Vec::new() };
        let written = files.extract_if(.., |file| state(&file.path) != file.state);
        written.map(|file| WrittenFile { bot: bot.into(), file: file.name }).collect()
    }
}

fn state(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

fn digest_of_settings(lines: &[String]) -> String {
    let mut digest = Context::new(&SHA256);
    for line in lines {
        digest.update(line.as_bytes());
        digest.update(b"\0");
    }
    hex(&digest.finish().as_ref()[..SETTINGS_BYTES])
}

fn digest_of_files(paths: &[PathBuf]) -> Option<String> {
    /// A submission may hold a sparse file of any length.
    const MAX_BYTES: u64 = 256 << 20;
    let mut digest = Context::new(&SHA256);
    for path in paths {
        let file = File::open(path).ok()?;
        let mut file = BufReader::new(file.take(MAX_BYTES));
        while let chunk @ [_, ..] = file.fill_buf().ok()? {
            digest.update(chunk);
            let length = chunk.len();
            file.consume(length);
        }
    }
    (!paths.is_empty()).then(|| hex(&digest.finish().as_ref()[..FILE_BYTES]))
}
