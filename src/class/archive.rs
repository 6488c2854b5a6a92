//! Lists and copies the files of a folder or a zip, trusting neither their names nor their sizes.

use crate::os;
use crate::text::{quoted, reason};
use std::cell::Cell;
use std::fs::{self, File};
use std::io::{self, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use walkdir::WalkDir;
use zip::ZipArchive;

const MAX_ENTRIES: usize = 60_000;
const MAX_STUDENTS_FILES: usize = 5_000;
pub const MAX_STUDENTS_BYTES: u64 = 50_000_000;
/// Zips within a student's submission, one inside the other.
const MAX_NESTING: usize = 3;
const MAX_PATH_PARTS: usize = 40;
const MAX_INDEX_BYTES_PER_ENTRY: u64 = 400;

/// What editors, Python and macOS leave among a student's files.
const LITTER: [&str; 5] = ["__MACOSX", "__pycache__", "venv", "Thumbs.db", "desktop.ini"];

/// Each ends a sentence about a submission or a download.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ArchiveError {
    #[error("holds more than {0} files")]
    TooManyFiles(usize),
    #[error("holds more than {} MB once unpacked", MAX_STUDENTS_BYTES / 1_000_000)]
    TooLarge,
    #[error("has zips nested more than {MAX_NESTING} deep")]
    TooDeep,
    #[error("has a file whose path leads out of its folder, or is too long: {}", quoted(.0))]
    BadPath(String),
    #[error("could not be unpacked: {0}")]
    Unreadable(String),
    /// The one that is not the student's doing.
    #[error("could not be unpacked, because the disk is full; make room in the temporary folder")]
    DiskFull,
}

impl From<io::Error> for ArchiveError {
    fn from(error: io::Error) -> ArchiveError {
        match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => ArchiveError::DiskFull,
            _ => ArchiveError::Unreadable(reason(&error)),
        }
    }
}

impl From<zip::result::ZipError> for ArchiveError {
    fn from(error: zip::result::ZipError) -> ArchiveError {
        ArchiveError::Unreadable(error.to_string())
    }
}

#[derive(Debug, Clone)]
pub struct Item {
    /// As they are written, so they may hold `..`. Never empty.
    pub parts: Vec<String>,
    pub content: Content,
}

#[derive(Debug, Clone)]
pub enum Content {
    /// Listed so that a student whose folder is empty still has a row.
    Folder,
    File(PathBuf),
    Entry(usize),
}

impl Item {
    pub fn is_file(&self) -> bool {
        !matches!(self.content, Content::Folder)
    }

    pub fn is_in_folder(&self) -> bool {
        self.parts.len() > 1 || !self.is_file()
    }
}

/// What one student may still unpack.
pub struct Allowance {
    pub bytes: u64,
    files: usize,
}

impl Default for Allowance {
    fn default() -> Allowance {
        Allowance { bytes: MAX_STUDENTS_BYTES, files: MAX_STUDENTS_FILES }
    }
}

#[derive(Default)]
pub struct Archive(Option<ZipArchive<Metered>>);

impl Archive {
    /// A folder, a zip, or one file. `ignored` are real paths that are no submissions.
    pub fn open(path: &Path, ignored: &[PathBuf]) -> Result<(Archive, Vec<Item>), ArchiveError> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if path.is_dir() {
            Ok((Archive::default(), list_folder(&path.canonicalize()?, ignored)?))
        } else if is_zip(&name) {
            Archive::of_zip(File::open(path)?, MAX_ENTRIES)
        } else {
            let item = Item { parts: vec![name.into()], content: Content::File(path.into()) };
            Ok((Archive::default(), vec![item]))
        }
    }

    fn of_zip(mut file: File, most: usize) -> Result<(Archive, Vec<Item>), ArchiveError> {
        if declared_entries(&mut file)? > most {
            return Err(ArchiveError::TooManyFiles(most));
        }
        let left = Rc::new(Cell::new(MAX_INDEX_BYTES_PER_ENTRY * most as u64 + (1 << 20)));
        let zip = ZipArchive::new(Metered { file: BufReader::new(file), left: left.clone() });
        if left.replace(u64::MAX) == 0 || zip.as_ref().is_ok_and(|zip| zip.len() > most) {
            return Err(ArchiveError::TooManyFiles(most));
        }
        let (zip, mut items) = (zip?, Vec::new());
        for index in 0..zip.len() {
            let entry = zip.by_index_data(index)?;
            // macOS writes UTF-8 without the flag that says so.
            let name =
                str::from_utf8(entry.name_raw()).map(Into::into).or_else(|_| entry.name())?;
            let parts = name.split(['/', '\\']).filter(|part| !["", "."].contains(part));
            let parts: Vec<String> = parts.take(MAX_PATH_PARTS + 3).map(String::from).collect();
            let is_folder = name.ends_with(['/', '\\']);
            if !(parts.is_empty() || entry.is_symlink() || parts.iter().any(|it| is_litter(it))) {
                let content = if is_folder { Content::Folder } else { Content::Entry(index) };
                items.push(Item { parts, content });
            }
        }
        Ok((Archive(Some(zip)), items))
    }

    /// The start of a file.
    pub fn text(&mut self, item: &Item, max_bytes: u64) -> String {
        let mut bytes = Vec::new();
        if let Ok((reader, ..)) = self.reader(item) {
            let _ = reader.take(max_bytes).read_to_end(&mut bytes);
        }
        encoding_rs::UTF_8.decode(&bytes).0.into()
    }

    /// With the size that it claims, and whether it is a program.
    fn reader(&mut self, item: &Item) -> Result<(Box<dyn Read + '_>, u64, bool), ArchiveError> {
        Ok(match (&item.content, &mut self.0) {
            (Content::Entry(index), Some(zip)) => {
                let entry = zip.by_index(*index)?;
                let (size, mode) = (entry.size(), entry.unix_mode().unwrap_or(0));
                (Box::new(entry), size, mode & 0o100 != 0)
            }
            (Content::File(path), _) => {
                let metadata = path.metadata()?;
                (Box::new(File::open(path)?), metadata.len(), os::is_executable(&metadata))
            }
            _ => (Box::new(io::empty()), 0, false),
        })
    }

    /// Writes the files into `folder`, with each zip among them replaced by what it holds.
    pub fn unpack(
        &mut self,
        items: &[Item],
        folder: &Path,
        allowance: &mut Allowance,
        nesting: usize,
    ) -> Result<(), ArchiveError> {
        // Loose files come last, so that they replace their namesakes from a zip.
        let mut files: Vec<&Item> = items.iter().filter(|item| item.is_file()).collect();
        files.sort_by_key(|item| !item.parts.last().is_some_and(|name| is_zip(name)));
        for item in files {
            let bad_path = || ArchiveError::BadPath(item.parts.join("/"));
            let path = folder.join(safe_path(&item.parts).ok_or_else(bad_path)?);
            let parent = path.parent().unwrap_or(folder);
            fs::create_dir_all(parent)?;
            if !is_zip(&path.to_string_lossy()) {
                self.copy(item, &mut File::create(&path)?, allowance)?;
                continue;
            }
            if nesting == MAX_NESTING {
                return Err(ArchiveError::TooDeep);
            }
            let mut file = tempfile::tempfile_in(parent)?;
            self.copy(item, &mut file, allowance)?;
            let (mut inner, mut items) = Archive::of_zip(file, MAX_STUDENTS_FILES)?;
            while look_past_folder(&mut items) {}
            inner.unpack(&items, parent, allowance, nesting + 1)?;
        }
        Ok(())
    }

    fn copy(
        &mut self,
        item: &Item,
        to: &mut File,
        left: &mut Allowance,
    ) -> Result<(), ArchiveError> {
        let too_many = ArchiveError::TooManyFiles(MAX_STUDENTS_FILES);
        left.files = left.files.checked_sub(1).ok_or(too_many)?;
        let (reader, claimed, is_executable) = self.reader(item)?;
        if claimed > left.bytes {
            return Err(ArchiveError::TooLarge);
        }
        let written = io::copy(&mut reader.take(left.bytes + 1), to)?;
        left.bytes = left.bytes.checked_sub(written).ok_or(ArchiveError::TooLarge)?;
        if is_executable {
            os::make_executable(to)?;
        }
        Ok(())
    }
}

/// If all items are in one folder, makes their paths relative to it.
pub fn look_past_folder(items: &mut Vec<Item>) -> bool {
    let Some(first) = items.first().map(|item| item.parts[0].clone()) else { return false };
    let is_lone = first != ".." && items.iter().all(|it| it.is_in_folder() && it.parts[0] == first);
    if is_lone {
        items.iter_mut().for_each(|item| drop(item.parts.remove(0)));
        items.retain(|item| !item.parts.is_empty());
    }
    is_lone
}

/// A relative path that stays inside the folder that it is joined to.
pub fn safe_path(parts: &[String]) -> Option<PathBuf> {
    let is_plain = |part: &String| {
        !["", ".", ".."].contains(&part.as_str()) && !part.contains(['/', '\0']) && part.len() < 256
    };
    let is_safe = (1..=MAX_PATH_PARTS).contains(&parts.len()) && parts.iter().all(is_plain);
    is_safe.then(|| parts.iter().map(|part| os::plain_file_name(part).into_owned()).collect())
}

pub fn is_zip(name: &str) -> bool {
    name.to_lowercase().ends_with(".zip")
}

fn is_litter(name: &str) -> bool {
    (name.starts_with('.') && name != "..") || LITTER.contains(&name)
}

/// Links are left out, since they may lead to the teacher's files.
fn list_folder(folder: &Path, ignored: &[PathBuf]) -> Result<Vec<Item>, ArchiveError> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        !is_litter(&entry.file_name().to_string_lossy())
            && !ignored.iter().any(|it| it == entry.path())
    };
    let walk = WalkDir::new(folder).min_depth(1).max_depth(MAX_PATH_PARTS).sort_by_file_name();
    let mut items = Vec::new();
    for entry in walk.into_iter().filter_entry(is_wanted) {
        // What cannot be read is listed as a file, so that copying it fails for its student alone.
        let (path, content) = match entry {
            Ok(it) if it.file_type().is_file() => (it.path().into(), Content::File(it.into_path())),
            Ok(it) if it.depth() == 1 || it.file_type().is_dir() => {
                (it.into_path(), Content::Folder)
            }
            Ok(_) => continue,
            Err(error) => match error.path().filter(|path| *path != folder) {
                Some(path) => (path.join("unreadable"), Content::File(path.into())),
                None => return Err(io::Error::from(error).into()),
            },
        };
        let parts = path.strip_prefix(folder).unwrap_or(&path).iter();
        items.push(Item { parts: parts.map(|it| it.to_string_lossy().into()).collect(), content });
        if items.len() > 5 * MAX_ENTRIES {
            return Err(ArchiveError::TooManyFiles(5 * MAX_ENTRIES));
        }
    }
    Ok(items)
}

/// From a zip's last record. The library reserves memory for that many before it reads any.
fn declared_entries(file: &mut File) -> io::Result<usize> {
    const MAX_RECORD_BYTES: u64 = 22 + u16::MAX as u64;
    let mut end = Vec::new();
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(MAX_RECORD_BYTES)))?;
    file.read_to_end(&mut end)?;
    let last = |mark: &[u8], length| end.windows(length).rev().find(|it| it.starts_with(mark));
    let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |sum, &it| sum << 8 | usize::from(it));
    let wide = last(b"PK\x06\x06", 40).map(|record| number(&record[32..]));
    Ok(wide.or(last(b"PK\x05\x06", 12).map(|record| number(&record[10..]))).unwrap_or(0))
}

/// Stops the reading of an index that would fill the memory.
struct Metered {
    file: BufReader<File>,
    left: Rc<Cell<u64>>,
}

impl Read for Metered {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = (&mut self.file).take(self.left.get()).read(buffer)?;
        self.left.update(|left| left - length as u64);
        Ok(length)
    }
}

impl Seek for Metered {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }

    fn stream_position(&mut self) -> io::Result<u64> {
        self.file.stream_position()
    }
}
