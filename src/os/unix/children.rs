//! Starting, signalling and collecting child processes, and their pipes.
//!
//! `tokio::process` waits only for the children that it started. The referee also adopts what a
//! bot orphans, so it waits for any child, and the two cannot share a program.

use super::process_table::{Status, processes};
use rustix::buffer::spare_capacity;
use rustix::fs::{Mode, OFlags};
use rustix::process::{self as os, Pid, Signal, WaitOptions};
use rustix::{pty, termios};
use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use tokio::net::unix::pipe;
use tokio::signal::unix::{SignalKind, signal};

pub use pipe::{Receiver as PipeReader, Sender as PipeWriter};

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

/// Starts a program in a group of its own. `reap` collects it.
pub fn spawn(mut command: Command, has_terminal: bool) -> io::Result<Spawned> {
    // The pipes are made ready first, so that a failure leaves no child behind.
    let (stderr, child_stderr) = io::pipe()?;
    let stderr = PipeReader::from_owned_fd(OwnedFd::from(stderr))?;
    let (stdin, stdout) = if has_terminal {
        let (ours, theirs) = terminal()?;
        command.stdin(theirs.try_clone()?).stdout(theirs.try_clone()?).stderr(theirs);
        let stdin = PipeWriter::from_owned_fd_unchecked(ours.try_clone()?)?;
        (stdin, PipeReader::from_owned_fd_unchecked(ours)?)
    } else {
        let ((child_stdin, stdin), (stdout, child_stdout)) = (io::pipe()?, io::pipe()?);
        command.stdin(Stdio::from(child_stdin)).stdout(child_stdout).stderr(child_stderr);
        (PipeWriter::from_owned_fd(stdin.into())?, PipeReader::from_owned_fd(stdout.into())?)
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

/// Reads into the spare room of `buffer`. A short read is taken to have emptied the pipe, as it is
/// for a socket, which saves a system call on every move.
pub async fn read_pipe(pipe: &PipeReader, buffer: &mut Vec<u8>) -> io::Result<usize> {
    let room = buffer.capacity() - buffer.len();
    loop {
        std::future::poll_fn(|context| pipe.poll_read_ready(context)).await?;
        let mut length = None;
        let tried = pipe.try_io(|| {
            length = Some(rustix::io::read(pipe, spare_capacity(buffer))?);
            if length < Some(room) { Err(ErrorKind::WouldBlock.into()) } else { Ok(()) }
        });
        match (length, tried) {
            (Some(length), _) => return Ok(length),
            (None, Err(error)) if error.kind() != ErrorKind::WouldBlock => return Err(error),
            _ => {}
        }
    }
}

/// Reads what the pipe holds at this moment, as far as `buffer` has room.
pub fn read_pipe_now(pipe: &PipeReader, buffer: &mut Vec<u8>) {
    // An empty pipe is an error to a read that may not wait.
    let _ = rustix::io::read(pipe, spare_capacity(buffer));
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

/// Whether the other end has yet to read what was written to a pipe, where the system tells.
pub fn has_unread(pipe: impl AsFd) -> bool {
    rustix::io::ioctl_fionread(pipe).is_ok_and(|bytes| bytes > 0)
}
