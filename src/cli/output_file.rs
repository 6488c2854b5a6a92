//! A file of results, which is replaced whole or not at all.

use crate::error::{Error, Result};
use crate::os;
use crate::text::reason;
use crate::text_file::start_of;
use same_file::is_same_file;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

/// Tried before the work, so that a wrong path costs no games, and left as it was until written.
pub struct OutputFile {
    path: PathBuf,
    /// The file that `path` leads to. `None` for a stream, such as `/dev/stdout`.
    target: Option<PathBuf>,
}

impl OutputFile {
    /// `others` are the files that the run also writes, which may not exist yet.
    pub fn open(path: &Path, others: &[&PathBuf]) -> Result<OutputFile> {
        let is_new = !path.exists();
        File::options()
            .append(true)
            .create(true)
            .open(path)
            .map_err(|error| refusal(path, &format!("cannot be written: {}", reason(&error))))?;
        let is_stream = !path.is_file() || os::is_descriptor(path);
        let target = if is_stream { None } else { path.canonicalize().ok() };
        let is_distinct = check_distinct(path, others);
        match &target {
            Some(target) if is_new => drop(fs::remove_file(target)),
            Some(target) if is_distinct.is_ok() && is_record(target) => {
                return Err(refusal(path, "is a record, which is never overwritten"));
            }
            _ => {}
        }
        is_distinct.map(|()| OutputFile { path: path.into(), target })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn write(self, text: &str) -> Result<()> {
        let written = match self.target.map(|target| replace(&target, text)) {
            None => (File::options().append(true).open(&self.path))
                .and_then(|mut stream| stream.write_all(text.as_bytes())),
            // A file that is mounted on its own, or lies in a closed folder, cannot be replaced.
            Some(Err(error))
                if matches!(
                    error.kind(),
                    ErrorKind::ResourceBusy | ErrorKind::PermissionDenied
                ) =>
            {
                fs::write(&self.path, text)
            }
            Some(outcome) => outcome,
        };
        written.map_err(|error| {
            Error::Run(format!("{} cannot be written: {}", self.path.display(), reason(&error)))
        })
    }
}

/// Refuses an output that is one of `others`, under any name or link.
pub fn check_distinct(output: &Path, others: &[impl AsRef<Path>]) -> Result<()> {
    let is_output = |other: &Path| other.is_file() && is_same_file(output, other).unwrap_or(false);
    if output.is_file() && others.iter().any(|other| is_output(other.as_ref())) {
        return Err(refusal(output, "is given for two purposes"));
    }
    Ok(())
}

fn refusal(path: &Path, problem: &str) -> Error {
    Error::Usage(format!("{} {problem}; choose another file", path.display()))
}

fn replace(target: &Path, text: &str) -> io::Result<()> {
    let folder = target.parent().unwrap_or(target);
    let mut draft = os::ordinary_files().tempfile_in(folder)?;
    if let Ok(old) = target.metadata() {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file_mut().write_all(text.as_bytes())?;
    draft.as_file().sync_data()?;
    draft.persist(target).map(drop).map_err(|failure| failure.error)
}

fn is_record(path: &Path) -> bool {
    let start = start_of(path, 64);
    let start = String::from_utf8_lossy(&start);
    start.contains("{\"format\":") && start.contains(",\"referee\":")
}
