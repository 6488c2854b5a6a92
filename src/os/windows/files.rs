//! Disks, locks and names of files.

use super::{check, own, wide};
use crate::text::pattern;
use regex::{Captures, Regex};
use std::borrow::Cow;
use std::fs::{File, Metadata};
use std::io;
use std::os::windows::io::AsRawHandle;
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::sync::LazyLock;
use windows_sys::Win32::Foundation::{ERROR_LOCK_VIOLATION, GENERIC_WRITE};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_SHARE_DELETE, FILE_SHARE_READ, FILE_SHARE_WRITE, GetDiskFreeSpaceExW, LockFile, ReOpenFile,
};

/// On the disk that holds `folder`.
pub fn free_bytes(folder: &Path) -> Option<u64> {
    let (folder, mut free) = (wide(folder), 0);
    // SAFETY: the name ends in a zero, and the other two figures may be left out.
    let asked = unsafe { GetDiskFreeSpaceExW(folder.as_ptr(), &mut free, null_mut(), null_mut()) };
    check(asked).ok().map(|()| free)
}

pub fn ordinary_files() -> tempfile::Builder<'static, 'static> {
    tempfile::Builder::new()
}

pub fn is_descriptor(_: &Path) -> bool {
    false
}

/// Each user has a temporary folder of their own.
pub fn private_folder() -> io::Result<tempfile::TempDir> {
    tempfile::Builder::new().prefix("referee-").tempdir()
}

pub fn is_executable(_: &Metadata) -> bool {
    false
}

pub fn make_executable(_: &File) -> io::Result<()> {
    Ok(())
}

/// Locks a file until it is closed, unless another program has. Nobody else can read what Windows
/// locks, so the lock is on one byte far past the end.
pub fn is_locked_by_another(file: &File) -> bool {
    // SAFETY: the handle is open.
    let locked = check(unsafe { LockFile(file.as_raw_handle(), 0, 1 << 30, 1, 0) });
    locked.is_err_and(|error| error.raw_os_error() == Some(ERROR_LOCK_VIOLATION as i32))
}

/// What to lock in place of a folder, which cannot be locked itself.
pub fn lock_for_folder(_: &Path) -> io::Result<File> {
    File::create(std::env::temp_dir().join("referee.lock"))
}

/// Cuts a file that is open for appending, which does not allow that here.
pub fn truncate(file: &File, length: u64) -> io::Result<()> {
    let shared = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    // SAFETY: the first handle is open, and the second is new.
    let writable = unsafe { own(ReOpenFile(file.as_raw_handle(), GENERIC_WRITE, shared, 0)) }?;
    File::from(writable).set_len(length)
}

/// A name that means one file in its folder: not a drive (`C:`), a device (`con.py`) or a path.
/// What would make it so, or is forbidden, is percent-encoded.
pub fn plain_file_name(name: &str) -> Cow<'_, str> {
    static SPECIAL: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"(?i)[\x00-\x1f<>:"\\|?*]|[. ]$|^(?:con(?:in\$|out\$)?|prn|aux|nul|(?:com|lpt)[\d¹²³]) *(?:\.|$)"#,
        )
    });
    SPECIAL.replace_all(name, |found: &Captures<'_>| {
        found[0].bytes().map(|byte| format!("%{byte:02X}")).collect::<String>()
    })
}

/// Without the `\\?\` that `canonicalize` puts first, which other paths and programs lack.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    dunce::canonicalize(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_from_a_download_is_no_drive_device_or_path() {
        for (name, plain) in [
            ("C:", "C%3A"),
            (r"..\a?.py", "..%5Ca%3F.py"),
            ("Con.py", "%43%6F%6E%2Epy"),
            ("nul", "%6E%75%6C"),
            ("bot.py ", "bot.py%20"),
            ("connect four.py", "connect four.py"),
        ] {
            assert_eq!(plain_file_name(name), plain);
        }
    }
}
