//! Starting, signalling and collecting child processes.
//!
//! `tokio::process` waits only for the children that it started. The referee also adopts what a
//! bot orphans, so it waits for any child, and the two cannot share a program.

use super::pipes::{PipeReader, PipeWriter};
use super::process_table::{Status, processes};
use rustix::fs::{Mode, OFlags};
use rustix::process::{self as os, Pid, Signal, WaitOptions};
use rustix::{pty, termios};
use std::ffi::OsStr;
use std::io::{self, ErrorKind};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use tokio::signal::unix::{SignalKind, signal};

pub const HAS_TERMINALS: bool = true;

/// Yields whenever a child may have ended.
pub struct ChildEvents(tokio::signal::unix::Signal);

impl ChildEvents {
    /// On Linux this also makes the referee the parent of whatever its children orphan.
    pub fn listen() -> io::Result<ChildEvents> {
        #[cfg(target_os = "linux")]
        let _ = os::set_child_subreaper(Some(os::getpid()));
        signal(SignalKind::child()).map(ChildEvents)
    }

    pub async fn next(&mut self) {
        self.0.recv().await;
    }
}

/// A launched program and the descendants that stay in its process group.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Group(pub(super) Pid);

impl Group {
    pub fn id(self) -> i32 {
        self.0.as_raw_nonzero().get()
    }

    pub fn ask_to_end(self) {
        let _ = os::kill_process_group(self.0, Signal::TERM);
    }

    pub fn kill(self) {
        let _ = os::kill_process_group(self.0, Signal::KILL);
    }

    pub fn pause(self) {
        let _ = os::kill_process_group(self.0, Signal::STOP);
    }

    pub fn resume(self) {
        let _ = os::kill_process_group(self.0, Signal::CONT);
    }

    pub fn members(self) -> impl Iterator<Item = i32> {
        processes().filter(move |&pid| Status::of(pid).is_some_and(|it| it.group == self))
    }

    pub fn is_empty(self) -> bool {
        os::test_kill_process_group(self.0).is_err()
    }
}

/// Has Linux kill a group when this is dropped, or when the referee ends in any way, even by KILL.
///
/// It is a pipe of which the referee holds both ends. Each is set to send the group KILL when the
/// other closes, so the order in which they do so does not matter.
#[derive(Debug)]
pub struct Tether([OwnedFd; 2]);

impl Tether {
    fn new() -> io::Result<Tether> {
        io::pipe().map(|(reader, writer)| Tether([reader.into(), writer.into()]))
    }

    #[allow(unsafe_code, reason = "no crate offers these requests safely")]
    fn tie(&self, group: Group) -> io::Result<()> {
        const F_SETSIG: libc::c_int = 10;
        let requests = [
            (libc::F_SETOWN, -group.id()),
            (F_SETSIG, libc::SIGKILL),
            (libc::F_SETFL, libc::O_ASYNC),
        ];
        for end in &self.0 {
            for (request, value) in requests {
                // SAFETY: the descriptor is open, and each request takes one number.
                if unsafe { libc::fcntl(end.as_raw_fd(), request, value) } == -1 {
                    return Err(io::Error::last_os_error());
                }
            }
        }
        Ok(())
    }
}

pub struct Spawned {
    pub group: Group,
    pub tether: Option<Tether>,
    pub stdin: PipeWriter,
    pub stdout: PipeReader,
    pub stderr: PipeReader,
}

/// On the `search` path, or from `dir` if the name is a path.
pub fn find_program(name: &str, search: Option<&OsStr>, dir: &Path) -> Option<PathBuf> {
    which::which_in(name, search, dir).ok()
}

/// For a program that is to run in `dir`.
pub fn command(name: &str, _search: Option<&OsStr>, dir: Option<&Path>) -> Command {
    // Systems differ on whether a relative path is found before or after changing folder.
    match dir {
        Some(dir) if name.contains('/') => Command::new(dir.join(name)),
        _ => Command::new(name),
    }
}

/// Starts a program in a group of its own. `reap` collects it.
pub fn spawn(mut command: Command, has_terminal: bool) -> io::Result<Spawned> {
    // Elsewhere a pipe is inheritable for a moment, and another thread's child could keep it open.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _alone = cfg!(not(target_os = "linux")).then(|| ONE_AT_A_TIME.lock());
    // The pipes are made ready first, so that a failure leaves no child behind.
    let (stderr, child_stderr) = io::pipe()?;
    let stderr = PipeReader::from_owned_fd(OwnedFd::from(stderr))?;
    let (stdin, stdout) = if has_terminal {
        let (ours, theirs) = terminal()?;
        command.stdin(theirs.try_clone()?).stdout(theirs.try_clone()?).stderr(theirs);
        (PipeWriter::to_terminal(ours.try_clone()?)?, PipeReader::from_owned_fd_unchecked(ours)?)
    } else {
        let ((child_stdin, stdin), (stdout, child_stdout)) = (io::pipe()?, io::pipe()?);
        let stdin = PipeWriter::new(stdin, &child_stdin)?;
        command.stdin(Stdio::from(child_stdin)).stdout(child_stdout).stderr(child_stderr);
        (stdin, PipeReader::from_owned_fd(stdout.into())?)
    };
    let tether = cfg!(target_os = "linux").then(Tether::new).transpose()?;
    let id = command.process_group(0).spawn()?.id();
    let group = Group(Pid::from_raw(id as i32).ok_or(ErrorKind::InvalidData)?);
    // A system that only imitates Linux may refuse, and can still play.
    let tether = tether.filter(|tether| tether.tie(group).is_ok());
    Ok(Spawned { group, tether, stdin, stdout, stderr })
}

/// The two ends of a pseudo-terminal. It does not echo, so all that it shows is the program's.
fn terminal() -> io::Result<(OwnedFd, OwnedFd)> {
    let ours = pty::openpt(pty::OpenptFlags::RDWR | pty::OpenptFlags::NOCTTY)?;
    rustix::io::fcntl_setfd(&ours, rustix::io::FdFlags::CLOEXEC)?;
    pty::grantpt(&ours).and_then(|()| pty::unlockpt(&ours))?;
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let theirs = rustix::fs::open(pty::ptsname(&ours, Vec::new())?, flags, Mode::empty())?;
    let mut settings = termios::tcgetattr(&theirs)?;
    settings.local_modes.remove(termios::LocalModes::ECHO);
    termios::tcsetattr(&theirs, termios::OptionalActions::Now, &settings)?;
    let size = termios::Winsize { ws_row: 50, ws_col: 120, ws_xpixel: 0, ws_ypixel: 0 };
    termios::tcsetwinsize(&theirs, size)?;
    rustix::io::ioctl_fionbio(&ours, true)?;
    Ok((ours, theirs))
}

/// How a process ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Status(i32),
    Signal(i32),
}

impl Exit {
    pub fn is_for_file_size(self) -> bool {
        self == Exit::Signal(Signal::XFSZ.as_raw())
    }
}

impl std::fmt::Display for Exit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Exit::Status(status) => write!(f, "exit status {status}"),
            Exit::Signal(number) => write!(f, "signal {number}"),
        }
    }
}

/// Collects one child that has ended, with the group that it would lead.
pub fn reap() -> Option<(Group, Exit)> {
    let (pid, status) = os::wait(WaitOptions::NOHANG).ok()??;
    let signal = || Exit::Signal(status.terminating_signal().unwrap_or_default());
    Some((Group(pid), status.exit_status().map_or_else(signal, Exit::Status)))
}

pub fn kill(child: i32) {
    if let Some(pid) = Pid::from_raw(child) {
        let _ = os::kill_process(pid, Signal::KILL);
    }
}
