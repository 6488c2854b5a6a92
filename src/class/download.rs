//! Reads a download into a private folder for each student.

use super::archive::{
    Allowance, Archive, ArchiveError, MAX_STUDENTS_BYTES, is_zip, look_past_folder,
};
use super::layout::{Layout, Share};
use super::names::Person;
use super::program::{self, NoProgram, Way};
use crate::error::{Error, Result};
use crate::os;
use crate::record::MAX_BOTS;
use crate::text::{reason, shorten};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use tempfile::TempDir;

const MAX_BYTES: u64 = 4_000_000_000;
/// Leaves room for an id within the limit on a bot's name.
const MAX_NAME: usize = 70;

pub struct Student {
    pub person: Person,
    /// Unlike that of any other student.
    pub name: String,
    pub is_late: Option<bool>,
    pub folder: PathBuf,
    /// How their program may be run, likeliest first. Never empty.
    pub ways: Result<Vec<Way>, NoProgram>,
}

#[derive(Clone, Copy, Default)]
pub struct Reading<'a> {
    /// The file to look for in each submission.
    pub entry: Option<&'a str>,
    /// Whatever the path holds is one student's.
    pub is_single: bool,
    /// The teacher's own files and folders, which may lie among the submissions.
    pub ignored: &'a [PathBuf],
}

/// The students' folders last as long as it does.
pub struct Class {
    pub students: Vec<Student>,
    /// What belongs to no student.
    pub left_out: Vec<String>,
    /// It was one submission, and not a whole class.
    pub is_single: bool,
    /// Where the download is, and where its copy is. No student may read either.
    pub surroundings: Vec<PathBuf>,
    _copy: TempDir,
}

impl Class {
    pub fn read(path: &Path, reading: Reading<'_>) -> Result<Class> {
        let refuse =
            |problem: &dyn std::fmt::Display| Error::Usage(format!("{} {problem}", path.display()));
        let ignored: Vec<_> = reading.ignored.iter().flat_map(|it| it.canonicalize()).collect();
        let (mut archive, items) = Archive::open(path, &ignored).map_err(|it| refuse(&it))?;
        let real = path.canonicalize().unwrap_or(path.into());
        let name = real.file_stem().unwrap_or_default().to_string_lossy();
        let is_one_file = path.is_file() && !is_zip(&path.to_string_lossy());
        let mut layout = match reading.is_single {
            true => Layout::single(&name, items),
            false if is_one_file && super::names::read(&items[0].parts[0]).is_none() => {
                Layout::single(&name, items)
            }
            false => Layout::of(&mut archive, items, &name, reading.entry),
        };
        match layout.shares.len() {
            0 => return Err(refuse(&"holds no submissions")),
            1..=MAX_BOTS => layout.left_out.dedup(),
            _ => return Err(refuse(&"holds more than 1,000 submissions; split it")),
        }
        let copy = os::private_folder().map_err(|it| {
            Error::Run(format!("no temporary folder can be made: {}", reason(&it)))
        })?;
        let (names, mut students, mut bytes) = (distinct_names(&layout.shares), Vec::new(), 0);
        for (Share { person, is_late, mut items }, name) in layout.shares.into_iter().zip(names) {
            let folder = copy.path().join(format!("submission{}", students.len()));
            let mut allowance = Allowance::default();
            while look_past_folder(&mut items) {}
            let ways = match archive.unpack(&items, &folder, &mut allowance, 0) {
                Ok(()) => {
                    bytes += MAX_STUDENTS_BYTES - allowance.bytes;
                    program::ways(&folder, reading.entry)
                }
                Err(full @ ArchiveError::DiskFull) => {
                    return Err(Error::Run(refuse(&full).to_string()));
                }
                Err(problem) => {
                    let _ = std::fs::remove_dir_all(&folder);
                    Err(NoProgram::Archive(problem))
                }
            };
            if bytes > MAX_BYTES {
                return Err(refuse(&"holds more than 4 GB once unpacked; split it"));
            }
            students.push(Student { person, name, is_late, folder, ways });
        }
        let home = if real.is_dir() { &real } else { real.parent().unwrap_or(&real) };
        let surroundings = vec![home.into(), copy.path().into()];
        let (left_out, is_single) = (layout.left_out, layout.is_single || is_one_file);
        Ok(Class { students, left_out, is_single, surroundings, _copy: copy })
    }
}

/// Namesakes are told apart by their ids.
fn distinct_names(shares: &[Share]) -> Vec<String> {
    let own = |share: &Share| match share.person.name.trim() {
        "" => "student".to_string(),
        name => shorten(name, MAX_NAME).into(),
    };
    let mut counts: HashMap<String, usize> = HashMap::new();
    shares.iter().for_each(|share| *counts.entry(own(share).to_lowercase()).or_default() += 1);
    let mut taken = HashSet::new();
    let name = |share: &Share| {
        let name = match (own(share), &share.person.id) {
            (name, Some(id)) if counts[&name.to_lowercase()] > 1 => {
                format!("{name}-{}", shorten(id, 20))
            }
            (name, _) => name,
        };
        let numbered = (2..).map(|number| format!("{name}-{number}"));
        let mut names = [name.clone()].into_iter().chain(numbered);
        names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
    };
    shares.iter().map(name).collect()
}
