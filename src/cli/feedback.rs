//! The folder of `--feedback`, with a page for each student.

use super::output_file::OutputFile;
use crate::error::{Error, Result};
use crate::os;
use crate::report::html::feedback_owner;
use crate::text::{encode_value, hex, printable, reason};
use crate::text_file::start_of;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// Well within what any file system allows.
const MAX_NAME_BYTES: usize = 200;

pub struct FeedbackFolder {
    path: PathBuf,
    written: BTreeSet<String>,
}

impl FeedbackFolder {
    /// Tries the folder before the work, so that a wrong one costs no grading.
    pub fn open(path: &Path) -> Result<FeedbackFolder> {
        fs::create_dir_all(path).and_then(|()| tempfile::tempfile_in(path)).map_err(|error| {
            Error::Usage(format!(
                "--feedback: {} cannot be written: {}",
                path.display(),
                reason(&error)
            ))
        })?;
        Ok(FeedbackFolder { path: path.into(), written: BTreeSet::new() })
    }

    pub fn write(&mut self, name: &str, page: &str) -> Result<()> {
        OutputFile::open(&self.path.join(file_name(name)), &[])?.write(page)?;
        self.written.insert(name.into());
        Ok(())
    }

    /// Removes the pages that an earlier run wrote and this one did not. A page that has been
    /// renamed is the teacher's.
    pub fn remove_stale(&self) {
        let current: BTreeSet<String> = self.written.iter().map(|name| file_name(name)).collect();
        for entry in self.path.read_dir().into_iter().flatten().flatten() {
            let file = entry.file_name().to_string_lossy().into_owned();
            if current.contains(&file) || !entry.file_type().is_ok_and(|it| it.is_file()) {
                continue;
            }
            let start = start_of(&entry.path(), 4096);
            if feedback_owner(&String::from_utf8_lossy(&start))
                .is_some_and(|it| file_name(&it) == file)
            {
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    /// Each student's name, and the address of their page as seen from `page`.
    pub fn links_from(&self, page: &Path) -> Vec<(String, String)> {
        let [here, page] = [&self.path, page].map(|it| std::path::absolute(it).unwrap_or_default());
        let folder = pathdiff::diff_paths(&here, page.parent().unwrap_or(&page)).unwrap_or(here);
        let link = |name: &String| {
            let path = folder.join(file_name(name));
            let parts: Vec<_> =
                path.iter().map(|part| encode_value(&part.to_string_lossy())).collect();
            (name.clone(), parts.join("/"))
        };
        self.written.iter().map(link).collect()
    }
}

fn file_name(student: &str) -> String {
    let name = printable(student).replace('%', "%25").replace('/', "%2F");
    let name = os::plain_file_name(&name).into_owned();
    if name.len() <= MAX_NAME_BYTES {
        return name + ".html";
    }
    let start: String =
        name.char_indices().take_while(|(at, _)| *at < MAX_NAME_BYTES).map(|it| it.1).collect();
    let digest = ring::digest::digest(&ring::digest::SHA256, name.as_bytes());
    let code = hex(&digest.as_ref()[..4]);
    format!("{start}-{code}.html")
}
