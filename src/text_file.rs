//! Reads a small file as people really save it.

use crate::error::{Error, Result};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub const MIB: u64 = 1 << 20;

/// The text of a file of at most `max_mib` MiB, with LF line ends and no byte order mark.
/// `what` names its purpose in errors.
pub fn read(path: &Path, what: &str, max_mib: u64) -> Result<String> {
    read_from(File::open(path), &format!("{what} {}", path.display()), max_mib)
}

pub fn read_stdin(what: &str, max_mib: u64) -> Result<String> {
    read_from(Ok(io::stdin()), &format!("{what} on stdin"), max_mib)
}

/// Up to `max_bytes` of any file, as far as it can be read.
pub fn start_of(path: &Path, max_bytes: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(max_bytes).read_to_end(&mut bytes));
    bytes
}

fn read_from(source: io::Result<impl Read>, name: &str, max_mib: u64) -> Result<String> {
    let fail = |problem: String| Error::Usage(format!("{name}: {problem}"));
    let mut bytes = Vec::new();
    source
        .and_then(|file| file.take(max_mib * MIB + 1).read_to_end(&mut bytes))
        .map_err(|error| fail(format!("cannot be read: {}", crate::text::reason(&error))))?;
    if bytes.len() as u64 > max_mib * MIB {
        return Err(fail(format!("is larger than the limit of {max_mib} MiB")));
    }
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let is_not_text = |c: char| c == '\0' || (is_malformed && c == char::REPLACEMENT_CHARACTER);
    match text.lines().position(|line| line.contains(is_not_text)) {
        Some(at) => Err(fail(format!("line {} is not UTF-8 text; save the file as UTF-8", at + 1))),
        None => Ok(text),
    }
}
