//! The one place where a confined program may write.
//!
//! Where the system allows user namespaces, it is a file system in memory that only this launch
//! sees. It lies over `/dev/shm`, where the C library keeps semaphores, counts towards the cap on
//! memory, and goes with the last process. Elsewhere it is a folder on a disk.

use rustix::fs::{Mode, OFlags};
use rustix::mount::MountFlags;
use rustix::process::{getegid, geteuid};
use std::ffi::{CStr, CString};
use std::fs::Permissions;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use tempfile::TempDir;

pub const MOUNT_POINT: &str = "/dev/shm";
const MAX_FILES: u32 = 20_000;

/// All that a child needs to mount its own, since it may not allocate.
pub struct Mount {
    user: String,
    group: String,
    options: CString,
}

impl Mount {
    pub fn new(bytes: u64) -> io::Result<Mount> {
        Ok(Mount {
            user: format!("{0} {0} 1", geteuid().as_raw()),
            group: format!("{0} {0} 1", getegid().as_raw()),
            options: CString::new(format!("mode=700,size={bytes},nr_inodes={MAX_FILES}"))?,
        })
    }

    /// For a child, between fork and exec.
    #[allow(unsafe_code, reason = "rustix has no safe form of the call")]
    pub fn enter(&self) -> io::Result<()> {
        // SAFETY: it takes no pointer, and these flags leave the descriptors alone.
        if unsafe { libc::unshare(libc::CLONE_NEWUSER | libc::CLONE_NEWNS) } != 0 {
            return Err(io::Error::last_os_error());
        }
        write(c"/proc/self/setgroups", "deny")?;
        write(c"/proc/self/uid_map", &self.user)?;
        write(c"/proc/self/gid_map", &self.group)?;
        let flags = MountFlags::NOSUID | MountFlags::NODEV;
        Ok(rustix::mount::mount(c"tmpfs", MOUNT_POINT, c"tmpfs", flags, &*self.options)?)
    }
}

fn write(path: &CStr, text: &str) -> io::Result<()> {
    let file = rustix::fs::open(path, OFlags::WRONLY | OFlags::CLOEXEC, Mode::empty())?;
    Ok(rustix::io::write(file, text.as_bytes()).map(drop)?)
}

/// Tries it in a child, which reports success as an error of its own and so runs nothing.
#[allow(unsafe_code, reason = "only a child can try it")]
pub fn can_mount() -> bool {
    let Ok(mount) = Mount::new(1) else { return false };
    let attempt = move || mount.enter().and(Err(io::Error::from_raw_os_error(libc::ECANCELED)));
    let _launching = crate::os::while_launching();
    // SAFETY: between fork and exec it only makes system calls, and allocates nothing.
    let outcome = unsafe { Command::new("/").pre_exec(attempt).status() };
    outcome.is_err_and(|error| error.raw_os_error() == Some(libc::ECANCELED))
}

/// A private folder. It avoids a `/tmp` that is kept in memory, where files would pass the cap.
pub fn folder_on_disk() -> io::Result<TempDir> {
    let make_in = |parent: &Path| {
        let private = Permissions::from_mode(0o700);
        tempfile::Builder::new().prefix("referee-").permissions(private).tempdir_in(parent)
    };
    let usual = std::env::temp_dir();
    let is_in_memory = rustix::fs::statfs(&usual).is_ok_and(|it| it.f_type == libc::TMPFS_MAGIC);
    let elsewhere = is_in_memory.then(|| make_in(Path::new("/var/tmp")).ok()).flatten();
    elsewhere.map_or_else(|| make_in(&usual), Ok)
}
