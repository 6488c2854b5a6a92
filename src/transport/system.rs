//! All that is particular to the operating system: Unix, with extra care on Linux.

use crate::protocol::Failure;
use crate::text::reason;
use rustix::buffer::spare_capacity;
use rustix::io::Errno;
use rustix::net::RecvFlags;
use rustix::process::{self as os, Pid, Resource, Rlimit, Signal, WaitOptions};
use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd, RawFd};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use tokio::net::unix::pipe;
use tokio::signal::unix::{SignalKind, signal};

pub use pipe::{Receiver as PipeReader, Sender as PipeWriter};

/// Whether the machine, not a bot, has run out of something.
pub fn is_shortage(error: &io::Error) -> bool {
    use Errno as E;
    let shortages = [E::MFILE, E::NFILE, E::NOMEM, E::NOBUFS, E::NOSPC, E::AGAIN, E::ADDRNOTAVAIL];
    Errno::from_io_error(error).is_some_and(|errno| shortages.contains(&errno))
}

pub fn own_failure(error: &io::Error) -> Option<Failure> {
    is_shortage(error).then(|| {
        Failure::Referee(format!(
            "this machine ran short ({}); lower --concurrency, or raise the limit (ulimit)",
            reason(error)
        ))
    })
}

/// Whether it was typed at a shell, which makes each command a job. A script's commands share one.
pub fn is_own_job() -> bool {
    os::getpgrp() == os::getpid()
}

/// Takes as many descriptors as the system allows.
pub fn raise_descriptor_limit() {
    let Rlimit { current, maximum } = os::getrlimit(Resource::Nofile);
    // Children inherit the limit, and some close every descriptor below it as they start.
    let enough = |most: u64| Some(maximum.map_or(most, |maximum| maximum.min(most)));
    // macOS refuses more than 10,240 whatever it reports.
    for wanted in [enough(65_536), enough(10_240)] {
        let is_enough = current.is_none() || current >= wanted;
        if is_enough || os::setrlimit(Resource::Nofile, Rlimit { current: wanted, maximum }).is_ok()
        {
            return;
        }
    }
}

pub fn descriptor_limit() -> usize {
    os::getrlimit(Resource::Nofile).current.map_or(usize::MAX, |limit| limit as usize)
}

/// From now on, passing a limit on file size is a failed write and not sudden death.
pub fn survive_file_size_limit() -> io::Result<()> {
    signal(SignalKind::from_raw(Signal::XFSZ.as_raw())).map(drop)
}

/// Listens from now on; the future ends at the first INT, TERM, QUIT or HUP.
pub fn interruption() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut quit = signal(SignalKind::quit())?;
    let mut hang_up = if is_under_nohup() {
        signal(SignalKind::terminate())
    } else {
        signal(SignalKind::hangup())
    }?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            _ = quit.recv() => {}
            _ = hang_up.recv() => {}
        }
    })
}

/// Whether HUP was ignored at the start, where the system tells.
fn is_under_nohup() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    ignored
        .and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok())
        .is_some_and(|mask| mask & 1 == 1)
}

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
pub struct Group(Pid);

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
pub fn spawn(mut command: Command) -> io::Result<Spawned> {
    // The pipes are made ready first, so that a failure leaves no child behind.
    let (child_stdin, stdin) = io::pipe()?;
    let (stdout, child_stdout) = io::pipe()?;
    let (stderr, child_stderr) = io::pipe()?;
    let stdin = PipeWriter::from_owned_fd(OwnedFd::from(stdin))?;
    let stdout = PipeReader::from_owned_fd(OwnedFd::from(stdout))?;
    let stderr = PipeReader::from_owned_fd(OwnedFd::from(stderr))?;
    let tether = cfg!(target_os = "linux").then(Tether::new).transpose()?;
    command.stdin(Stdio::from(child_stdin)).stdout(child_stdout).stderr(child_stderr);
    let id = command.process_group(0).spawn()?.id();
    let group = Group(Pid::from_raw(id as i32).ok_or(ErrorKind::InvalidData)?);
    // A system that only imitates Linux may refuse, and can still play.
    let tether = tether.filter(|tether| tether.tie(group).is_ok());
    Ok(Spawned { group, tether, stdin, stdout, stderr })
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

/// How a process ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Status(i32),
    Signal(i32),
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

/// The referee's children as Linux lists them, adopted ones included. Elsewhere, none.
pub fn children() -> Vec<i32> {
    let is_child =
        |pid: &i32| Status::of(*pid).is_some_and(|status| status.parent == std::process::id());
    processes().filter(is_child).collect()
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Of the whole machine, as Linux counts. Elsewhere, zeros.
pub struct Threads {
    /// Running, or waiting for a core.
    pub running: usize,
    pub total: usize,
    /// The id of the one that was started last.
    pub newest: usize,
}

pub fn threads() -> Threads {
    let load = std::fs::read_to_string("/proc/loadavg").unwrap_or_default();
    let mut fields = load.trim().split([' ', '/']).skip(3);
    let mut next = || fields.next().and_then(|field| field.parse().ok()).unwrap_or(0);
    Threads { running: next(), total: next(), newest: next() }
}

/// For each process of a `wanted` group, its threads that are running or waiting for a core.
pub fn running_threads_by_group(wanted: impl Fn(Group) -> bool) -> Vec<(Group, usize)> {
    let running = |pid: i32| {
        let group = Status::of(pid).map(|status| status.group).filter(|&group| wanted(group))?;
        let threads = std::fs::read_dir(format!("/proc/{pid}/task")).ok()?.flatten();
        let statuses = threads.filter_map(|thread| Status::read(thread.path()));
        Some((group, statuses.filter(|status| status.is_running).count()))
    };
    processes().filter_map(running).collect()
}

pub fn processes() -> impl Iterator<Item = i32> {
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

/// Of a process or a thread.
pub struct Status {
    is_running: bool,
    parent: u32,
    pub group: Group,
    /// Processor time, with that of its children that have ended.
    pub ticks: u64,
    pub threads: u64,
}

impl Status {
    pub fn of(pid: i32) -> Option<Status> {
        Status::read(format!("/proc/{pid}"))
    }

    fn read(folder: impl AsRef<Path>) -> Option<Status> {
        Status::parse(&std::fs::read(folder.as_ref().join("stat")).ok()?)
    }

    pub fn parse(stat: &[u8]) -> Option<Status> {
        // The name, in brackets, is the program's to choose and need not be text.
        let stat = String::from_utf8_lossy(stat);
        let fields: Vec<&str> = stat.rsplit_once(')')?.1.split_whitespace().collect();
        let number = |index: usize| fields.get(index)?.parse::<u64>().ok();
        Some(Status {
            is_running: *fields.first()? == "R",
            parent: number(1)?.try_into().ok()?,
            group: Group(Pid::from_raw(number(2)?.try_into().ok()?)?),
            ticks: (11..=14).filter_map(number).sum(),
            threads: number(17)?,
        })
    }
}

pub fn kill(child: i32) {
    if let Some(pid) = Pid::from_raw(child) {
        let _ = os::kill_process(pid, Signal::KILL);
    }
}

/// Asks the socket itself, which knows before the event loop does.
pub fn has_hung_up(socket: impl AsFd) -> bool {
    let peeked = rustix::net::recv(socket, &mut [0; 1], RecvFlags::PEEK | RecvFlags::DONTWAIT);
    matches!(peeked, Ok((0, _)) | Err(Errno::CONNRESET))
}

/// Whether the system at the other end of a socket has yet to confirm what was sent, where this
/// one tells.
#[allow(unsafe_code, reason = "no crate offers this request safely")]
pub fn has_unconfirmed(socket: impl AsFd) -> bool {
    let mut bytes: libc::c_int = 0;
    // SAFETY: the descriptor is open, and the request writes one `int`.
    let status = unsafe { libc::ioctl(socket.as_fd().as_raw_fd(), libc::TIOCOUTQ, &raw mut bytes) };
    status == 0 && bytes > 0
}

/// Confirms what has arrived now, where the system would wait 40 ms. A server that writes a reply
/// in parts holds each back until the one before is confirmed.
pub fn acknowledge(_socket: impl AsFd) {
    #[cfg(target_os = "linux")]
    let _ = rustix::net::sockopt::set_tcp_quickack(_socket, true);
}

/// Has the system ask a silent peer whether it is still there, so that reading ends if it is not.
pub fn probe_when_silent(socket: impl AsFd) {
    const SILENCE: std::time::Duration = std::time::Duration::from_secs(5);
    // These fail only on a connection that is already dead, which the next read reports.
    let _ = rustix::net::sockopt::set_tcp_keepidle(&socket, SILENCE);
    let _ = rustix::net::sockopt::set_socket_keepalive(&socket, true);
}

/// A socket that a library owns and does not hand out.
#[derive(Debug, Clone, Copy)]
pub struct ForeignSocket {
    descriptor: RawFd,
    local: SocketAddr,
    remote: SocketAddr,
}

impl ForeignSocket {
    pub fn find(local: SocketAddr, remote: SocketAddr) -> Option<ForeignSocket> {
        let descriptors = 0..descriptor_limit().min(65_536) as RawFd;
        descriptors
            .map(|descriptor| ForeignSocket { descriptor, local, remote })
            .find(|socket| socket.is_open())
    }

    /// Whether its descriptor still joins the same two addresses.
    pub fn is_open(self) -> bool {
        rustix::net::getsockname(self).is_ok_and(|name| name == self.local.into())
            && rustix::net::getpeername(self).is_ok_and(|name| name == Some(self.remote.into()))
    }
}

impl AsFd for ForeignSocket {
    #[allow(unsafe_code, reason = "reqwest gives no access to its sockets")]
    fn as_fd(&self) -> BorrowedFd<'_> {
        // SAFETY: it is only asked for its addresses and told to acknowledge, which fails or does
        // no harm on a descriptor that is closed or has been given to something else.
        unsafe { BorrowedFd::borrow_raw(self.descriptor) }
    }
}

/// Whether the other end has yet to read what was written to a pipe, where the system tells.
pub fn has_unread(pipe: impl AsFd) -> bool {
    rustix::io::ioctl_fionread(pipe).is_ok_and(|bytes| bytes > 0)
}
