//! The record file of a run: locked, appended to game by game, and never overwritten.

use super::extension::{EXTENDED_FORMAT, next_header, obstacles};
use super::{GameRecord, Header, Reader, Schedule};
use crate::console;
use crate::error::{Error, Result};
use crate::text::reason;
use std::fs::{File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

pub struct Writer {
    path: PathBuf,
    file: File,
    /// The length of its whole lines.
    length: u64,
    /// This run made the file, and has put no game in it.
    is_unused: bool,
    line: Vec<u8>,
}

impl Writer {
    pub fn create(path: &Path, header: &Header) -> Result<Writer> {
        let mut writer = Writer::open(path)?;
        if writer.length > 0 {
            let advice = "add --resume to continue it, or choose another file";
            return Err(Error::Usage(format!(
                "the record {} already exists; {advice}",
                path.display()
            )));
        }
        writer.write_line(header)?;
        Ok(writer)
    }

    /// Continues a record of the same run, or begins it. `played` gets the games that it holds.
    /// Also returns the header that it was begun with. `replaced` is given to extend it first.
    pub fn resume(
        path: &Path,
        header: &Header,
        replaced: Option<&[String]>,
        mut played: impl FnMut(&GameRecord) -> Result<()>,
    ) -> Result<(Writer, Header)> {
        let mut writer = Writer::open(path)?;
        if let Some(replaced) = replaced {
            writer.extend(header, replaced)?;
        }
        let mut reader = Reader::open(path)?;
        let Some(found) = (if writer.length > 0 { reader.header()? } else { None }) else {
            writer.cut_to(0)?;
            writer.write_line(header)?;
            return Ok((writer, header.clone()));
        };
        writer.refuse_another_run(&found.differences(header))?;
        let schedule = Schedule::new(header);
        while let Some(game) = reader.game(header, &schedule)? {
            played(&game)?;
        }
        writer.cut_to(reader.sound_length())?;
        writer.end_last_line().map_err(|error| writer.failure(&error))?;
        Ok((writer, found))
    }

    /// Adds a header for `wanted`, unless the record's last one is that already.
    fn extend(&mut self, wanted: &Header, replaced: &[String]) -> Result<()> {
        let mut reader = Reader::open(&self.path)?;
        let Some(found) = (if self.length > 0 { reader.header()? } else { None }) else {
            return Ok(());
        };
        self.refuse_another_run(&obstacles(&found, wanted))?;
        let Some(next) = next_header(reader.headers(), wanted, replaced) else { return Ok(()) };
        let schedule = Schedule::new(&found);
        while reader.game(&found, &schedule)?.is_some() {}
        self.cut_to(reader.sound_length())?;
        let prepared = self.end_last_line().and_then(|()| self.raise_format());
        prepared.map_err(|error| self.failure(&error))?;
        for bot in &next.bots {
            if found.bots.iter().any(|old| old.name == bot.name && old.edition != bot.edition) {
                console::note(&format!(
                    "{} has changed or is replaced, so it plays again",
                    bot.name
                ));
            }
        }
        self.write_line(&next)
    }

    /// One byte of the first header, so that an earlier release asks to be upgraded.
    fn raise_format(&self) -> io::Result<()> {
        const KEY: &[u8] = b"\"format\":";
        let (file, mut start) = (File::options().read(true).write(true).open(&self.path)?, [0; 64]);
        file.read_exact_at(&mut start, 0)?;
        let key = start.windows(KEY.len()).position(|bytes| bytes == KEY);
        let digit = key.and_then(|key| (key..start.len()).find(|&at| start[at].is_ascii_digit()));
        let digit =
            digit.ok_or_else(|| io::Error::other("its header does not start with `format`"))?;
        file.write_all_at(EXTENDED_FORMAT.to_string().as_bytes(), digit as u64)
    }

    fn refuse_another_run(&self, differences: &[String]) -> Result<()> {
        if differences.is_empty() {
            return Ok(());
        }
        Err(Error::Usage(format!(
            "the record {} is of another run: its {}; repeat the first command, or choose another file",
            self.path.display(),
            differences.join(", and its ")
        )))
    }

    fn open(path: &Path) -> Result<Writer> {
        let refuse =
            |problem: &str| Error::Usage(format!("the record {} {problem}", path.display()));
        let is_unused = !path.exists();
        let file = File::options().read(true).append(true).create(true).open(path);
        let file =
            file.map_err(|error| refuse(&format!("cannot be written: {}", reason(&error))))?;
        // A file system without locks is no reason to refuse the run.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(refuse(
                "is being written by another referee; wait for it, or choose another file",
            ));
        }
        let length = file.metadata().map_or(0, |metadata| metadata.len());
        Ok(Writer { path: path.into(), file, length, is_unused, line: Vec::new() })
    }

    /// In one write, so that the game outlives a crash of the referee.
    pub fn append(&mut self, game: &GameRecord) -> Result<()> {
        self.is_unused = false;
        self.write_line(game)
    }

    /// Waits for the disk, which may only now report that it is full.
    pub fn close(self) -> Result<()> {
        let is_file = self.file.metadata().is_ok_and(|metadata| metadata.is_file());
        if is_file { self.file.sync_data().map_err(|error| self.failure(&error)) } else { Ok(()) }
    }

    /// Removes a file that this run made and put no game in, so that the command can be run again.
    pub fn discard_if_unused(&self) {
        if self.is_unused {
            let _ = std::fs::remove_file(&self.path);
        }
    }

    fn write_line(&mut self, value: &impl serde::Serialize) -> Result<()> {
        self.line.clear();
        serde_json::to_writer(&mut self.line, value)
            .map_err(|error| self.failure(&error.into()))?;
        self.line.push(b'\n');
        if let Err(error) = self.file.write_all(&self.line) {
            let _ = self.file.set_len(self.length);
            return Err(self.failure(&error));
        }
        self.length += self.line.len() as u64;
        Ok(())
    }

    fn cut_to(&mut self, length: u64) -> Result<()> {
        if length < self.length {
            self.file.set_len(length).map_err(|error| self.failure(&error))?;
            self.length = length;
        }
        Ok(())
    }

    fn end_last_line(&mut self) -> io::Result<()> {
        let mut last = [0];
        self.file.seek(SeekFrom::End(-1))?;
        self.file.read_exact(&mut last)?;
        if last != *b"\n" {
            self.file.write_all(b"\n")?;
            self.length += 1;
        }
        Ok(())
    }

    fn failure(&self, error: &io::Error) -> Error {
        let (path, reason) = (self.path.display(), reason(error));
        Error::Run(format!(
            "the record {path} cannot be written: {reason}; make room, then add --resume"
        ))
    }
}
