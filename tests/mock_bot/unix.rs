//! What the mock does in Unix's own way.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

/// It inherits the pipes, and ignores TERM.
pub fn grandchild(is_daemon: bool) -> io::Result<Child> {
    let mut command = Command::new("sh");
    if is_daemon {
        command.process_group(0);
    }
    command.args(["-c", "trap '' TERM; exec sleep 600"]).spawn()
}

pub fn stdout() -> io::Result<File> {
    io::stdout().as_fd().try_clone_to_owned().map(File::from)
}
