//! Disks, locks, permissions and special paths.

use std::borrow::Cow;
use std::fs::{File, Metadata, Permissions, TryLockError};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// On the disk that holds `folder`.
pub fn free_bytes(folder: &Path) -> Option<u64> {
    rustix::fs::statvfs(folder).ok().map(|disk| disk.f_bavail * disk.f_frsize)
}

/// Makes temporary files with the permissions of any new file, where the default is private.
pub fn ordinary_files() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.permissions(Permissions::from_mode(0o666));
    builder
}

/// Such a path may lead to a file that the shell has opened, and goes on writing to.
pub fn is_descriptor(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|start| path.starts_with(start))
}

/// A temporary folder that no other user can look into.
pub fn private_folder() -> io::Result<tempfile::TempDir> {
    tempfile::Builder::new().prefix("referee-").permissions(Permissions::from_mode(0o700)).tempdir()
}

pub fn is_executable(file: &Metadata) -> bool {
    file.permissions().mode() & 0o100 != 0
}

pub fn make_executable(file: &File) -> io::Result<()> {
    file.set_permissions(Permissions::from_mode(0o755))
}

/// Locks a file until it is closed, unless another program has.
pub fn is_locked_by_another(file: &File) -> bool {
    matches!(file.try_lock(), Err(TryLockError::WouldBlock))
}

pub fn lock_for_folder(folder: &Path) -> io::Result<File> {
    File::open(folder)
}

pub fn truncate(file: &File, length: u64) -> io::Result<()> {
    file.set_len(length)
}

/// Any name without a slash means one file in its folder.
pub fn plain_file_name(name: &str) -> Cow<'_, str> {
    name.into()
}

pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize()
}
