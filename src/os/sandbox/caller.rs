//! Reads what a confined thread means by the arguments of a system call.

use rustix::fs::{Timespec, Timestamps, UTIME_NOW};
use rustix::io::Errno;
use rustix::process::{Pid, PidfdFlags, PidfdGetfdFlags, pidfd_getfd, pidfd_open};
use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

/// The thread that waits for the answer.
#[derive(Clone, Copy)]
pub struct Caller(pub i32);

impl Caller {
    /// As much as there is, and no more than a path can be long.
    pub fn read(self, address: u64, length: u64) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; (length as u32).min(libc::PATH_MAX as u32) as usize];
        let length = File::open(format!("/proc/{}/mem", self.0))?.read_at(&mut bytes, address)?;
        bytes.truncate(length);
        Ok(bytes)
    }

    pub fn path(self, folder: i32, address: u64) -> io::Result<PathBuf> {
        Ok(self.resolve(folder, &self.read(address, u64::MAX)?))
    }

    /// A path by which the referee finds what the caller means by this C string.
    pub fn resolve(self, folder: i32, text: &[u8]) -> PathBuf {
        let text = text.split(|&byte| byte == 0).next().unwrap_or_default();
        let (path, own) = (Path::new(OsStr::from_bytes(text)), format!("/proc/{}", self.0));
        match (path.strip_prefix("/proc/self"), path.strip_prefix("/")) {
            (Ok(rest), _) => Path::new(&own).join(rest),
            (_, Ok(rest)) => Path::new(&own).join("root").join(rest),
            _ if folder == libc::AT_FDCWD => Path::new(&own).join("cwd").join(path),
            _ => self.descriptor(folder).join(path),
        }
    }

    /// Two `timespec`s, or the present if there is no address.
    pub fn times(self, address: u64) -> io::Result<Timestamps> {
        let mut numbers = [0, UTIME_NOW, 0, UTIME_NOW];
        if address != 0 {
            let bytes = self.read(address, 32)?;
            let parts = <[[u8; 8]; 4]>::try_from(bytes.as_chunks().0).map_err(|_| Errno::FAULT)?;
            numbers = parts.map(i64::from_ne_bytes);
        }
        let time = |at: usize| Timespec { tv_sec: numbers[at], tv_nsec: numbers[at + 1] };
        Ok(Timestamps { last_access: time(0), last_modification: time(2) })
    }

    pub fn descriptor(self, number: i32) -> PathBuf {
        format!("/proc/{}/fd/{number}", self.0).into()
    }

    pub fn socket(self, number: u64) -> io::Result<OwnedFd> {
        let status = std::fs::read(format!("/proc/{}/status", self.0))?;
        let process = super::memory::field(&String::from_utf8_lossy(&status), "Tgid:");
        let process = Pid::from_raw(process.unwrap_or(0) as i32).ok_or(Errno::SRCH)?;
        let process = pidfd_open(process, PidfdFlags::empty())?;
        Ok(pidfd_getfd(process, number as i32, PidfdGetfdFlags::empty())?)
    }
}
