//! Reads a small file as people really save it.

use crate::error::{Error, Result};
use std::fs::File;
use std::io::Read;
use std::path::Path;

pub const MIB: u64 = 1 << 20;

/// The text of a file of at most `most_mib` MiB, with LF line ends and no byte order mark.
/// `what` names its purpose in errors.
pub fn read(path: &Path, what: &str, most_mib: u64) -> Result<String> {
    let fail = |problem: String| Error::Usage(format!("{what} {}: {problem}", path.display()));
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(most_mib * MIB + 1).read_to_end(&mut bytes))
        .map_err(|error| fail(format!("cannot be read: {}", crate::text::reason(&error))))?;
    if bytes.len() as u64 > most_mib * MIB {
        return Err(fail(format!("is larger than the limit of {most_mib} MiB")));
    }
    decode(&bytes).map_err(fail)
}

fn decode(bytes: &[u8]) -> Result<String, String> {
    let text = match bytes {
        [0xff, 0xfe, ..] | [1..=0xff, 0, ..] => utf16(bytes, u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=0xff, ..] => utf16(bytes, u16::from_be_bytes)?,
        _ => str::from_utf8(bytes).map(String::from).map_err(|error| {
            let line = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
            format!("line {line} is not UTF-8 text; save the file as UTF-8")
        })?,
    };
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, String> {
    let (pairs, rest) = bytes.as_chunks();
    let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
    (String::from_utf16(&units).ok().filter(|_| rest.is_empty()))
        .ok_or_else(|| "is neither UTF-8 nor UTF-16 text; save it as UTF-8".into())
}
