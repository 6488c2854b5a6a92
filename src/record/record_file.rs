//! The file under a record: locked, appended to line by line, and kept at its path.
//!
//! An editor or a sync tool saves a file by putting a copy in its place, after which the referee
//! would write to a file that has no name. The open one holds every game, so it is put back.

use crate::error::{Error, Result};
use crate::os::files::{is_locked_by_another, truncate};
use crate::text::reason;
use same_file::Handle;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const BETWEEN_CHECKS: Duration = Duration::from_millis(100);

pub struct RecordFile {
    pub path: PathBuf,
    file: File,
    /// The length of its whole lines.
    length: u64,
    checked_at: Instant,
}

impl RecordFile {
    pub fn open(path: &Path) -> Result<RecordFile> {
        let refuse =
            |problem: &str| Error::Usage(format!("the record {} {problem}", path.display()));
        let file = File::options().read(true).append(true).create(true).open(path);
        let file =
            file.map_err(|error| refuse(&format!("cannot be written: {}", reason(&error))))?;
        // A file system without locks is no reason to refuse the run.
        if is_locked_by_another(&file) {
            return Err(refuse(
                "is being written by another referee; wait for it, or choose another file",
            ));
        }
        let length = file.metadata().map_or(0, |metadata| metadata.len());
        Ok(RecordFile { path: path.into(), file, length, checked_at: Instant::now() })
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// In one write, so that the line outlives a crash of the referee.
    pub fn append(&mut self, line: &[u8]) -> Result<()> {
        if let Err(error) = self.file.write_all(line) {
            let _ = truncate(&self.file, self.length);
            return Err(self.failure(&error));
        }
        self.length += line.len() as u64;
        if self.checked_at.elapsed() >= BETWEEN_CHECKS { self.keep_in_place() } else { Ok(()) }
    }

    /// Drops what a crash left after `length`, and ends the last line.
    pub fn cut_to(&mut self, length: u64) -> Result<()> {
        if length < self.length {
            truncate(&self.file, length).map_err(|error| self.failure(&error))?;
            self.length = length;
        }
        let mut last = *b"\n";
        if !self.is_empty() {
            let read = self.file.seek(SeekFrom::End(-1)).and(self.file.read_exact(&mut last));
            read.map_err(|error| self.failure(&error))?;
        }
        if last == *b"\n" { Ok(()) } else { self.append(b"\n") }
    }

    /// Waits for the disk, which may only now report that it is full.
    pub fn close(mut self) -> Result<()> {
        self.keep_in_place()?;
        let is_file = self.file.metadata().is_ok_and(|metadata| metadata.is_file());
        if is_file { self.file.sync_data().map_err(|error| self.failure(&error)) } else { Ok(()) }
    }

    fn keep_in_place(&mut self) -> Result<()> {
        self.checked_at = Instant::now();
        let Some(ours) = self.file.metadata().ok().filter(|it| it.is_file()) else { return Ok(()) };
        if !self.path.is_file() || self.is_replaced().unwrap_or(false) {
            return self.put_back();
        }
        if ours.len() == self.length {
            return Ok(());
        }
        Err(Error::Run(format!(
            "another program has written to the record {} during the run, so it may lack games; \
             add --resume to play them",
            self.path.display()
        )))
    }

    /// Fails if no descriptor is free, which says nothing about the file.
    fn is_replaced(&self) -> io::Result<bool> {
        Ok(Handle::from_file(self.file.try_clone()?)? != Handle::from_path(&self.path)?)
    }

    /// A file in its place that holds anything else is not ours to overwrite.
    fn put_back(&mut self) -> Result<()> {
        let mut copy = RecordFile::open(&self.path).ok();
        let is_same = |copy: &mut RecordFile| self.starts_with(&copy.file).unwrap_or(false);
        let Some(mut copy) = copy.take_if(is_same) else { return Err(self.save_beside()) };
        let rest = self.file.seek(SeekFrom::Start(copy.length));
        rest.and(io::copy(&mut self.file, &mut copy.file)).map_err(|error| self.failure(&error))?;
        self.file = copy.file;
        Ok(())
    }

    fn starts_with(&self, other: &File) -> io::Result<bool> {
        (&self.file).rewind()?;
        let mut ours = BufReader::new(&self.file).bytes();
        for byte in BufReader::new(other).bytes() {
            if ours.next().transpose()? != Some(byte?) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn save_beside(&mut self) -> Error {
        let folder = self.path.parent().filter(|it| it.is_dir()).unwrap_or(Path::new("."));
        let mut save = || {
            let draft =
                tempfile::Builder::new().prefix("rescued-").suffix(".jsonl").tempfile_in(folder);
            let (mut file, path) = draft?.keep()?;
            self.file.rewind()?;
            io::copy(&mut self.file, &mut file).map(|_| path)
        };
        match save() {
            Ok(saved) => Error::Run(format!(
                "the record {} was replaced by another file during the run; its games are in {}, \
                 so give that as --record, with --resume",
                self.path.display(),
                saved.display()
            )),
            Err(error) => self.failure(&error),
        }
    }

    fn failure(&self, error: &io::Error) -> Error {
        let (path, reason) = (self.path.display(), reason(error));
        Error::Run(format!(
            "the record {path} cannot be written: {reason}; make room, then add --resume"
        ))
    }
}
