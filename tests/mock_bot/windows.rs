//! What the mock does in Windows' own way.

use std::fs::File;
use std::io;
use std::os::windows::io::AsHandle;
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};

/// It inherits the pipes, and has this mock's arguments, by which a test can find it.
pub fn grandchild(is_daemon: bool) -> io::Result<Child> {
    const DETACHED_PROCESS: u32 = 8;
    let mut command = Command::new(std::env::current_exe()?);
    command
        .args(["board", "stdio", "quirk=none", "pids=NUL", "slow-start=600000"])
        .args(std::env::args());
    command.creation_flags(if is_daemon { DETACHED_PROCESS } else { 0 }).spawn()
}

pub fn stdout() -> io::Result<File> {
    io::stdout().as_handle().try_clone_to_owned().map(File::from)
}
