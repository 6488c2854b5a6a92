//! Answers the system calls that a filter cannot judge alone, on a thread for each launch.
//!
//! A call whose arguments are plain numbers is checked and let through. One that names a path or
//! an address is made here, on a copy, since the caller could change its own after the check.

use super::caller::Caller;
use super::calls::{RENAMEAT, SIGNALLING};
use super::memory::SharedMappings;
use super::scratch::MOUNT_POINT;
use crate::os::{Group, Status};
use landlock::ABI;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{AtFlags, CWD, Mode, OFlags, RenameFlags};
use rustix::io::{Errno, IoSlice, IoSliceMut};
use rustix::net::{self, AddressFamily, RecvAncillaryMessage, SendAncillaryMessage};
use seccompiler::BpfProgram;
use std::io;
use std::mem::MaybeUninit;
use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Each waiting connection may hold data that is charged to nobody.
const MAX_LOCAL_BACKLOG: i32 = 64;

/// What one launch may do.
pub struct Supervisor {
    pub port: Option<u16>,
    pub dials: bool,
    pub is_on_loopback: bool,
    /// The real paths of the folders in which it may write.
    pub writable: Vec<PathBuf>,
    pub has_mount: bool,
    pub mappings: Arc<SharedMappings>,
}

enum Outcome {
    LetThrough,
    Done,
}

/// Applies a filter that asks, and returns where its questions arrive.
#[allow(unsafe_code, reason = "seccompiler cannot ask for a listener")]
pub fn listen(filter: &BpfProgram, landlock: ABI) -> io::Result<OwnedFd> {
    let program =
        libc::sock_fprog { len: filter.len() as u16, filter: filter.as_ptr().cast_mut().cast() };
    // Keeps a signal from restarting a call that has been made. Both came with Linux 5.19.
    let waits = if landlock >= ABI::V2 { libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV } else { 0 };
    let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | waits;
    // SAFETY: the kernel only reads the program, and what it returns is a new descriptor.
    unsafe {
        match libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program) {
            -1 => Err(io::Error::last_os_error()),
            listener => Ok(OwnedFd::from_raw_fd(listener as i32)),
        }
    }
}

/// For a child, between fork and exec.
pub fn hand_over(listener: OwnedFd, channel: &UnixStream) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let listeners = [listener.as_fd()];
    let mut control = net::SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&listeners));
    net::sendmsg(channel, &[IoSlice::new(&[0])], &mut control, net::SendFlags::empty())?;
    Ok(())
}

fn take_over(channel: &UnixStream) -> io::Result<OwnedFd> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = net::RecvAncillaryBuffer::new(&mut space);
    let flags = net::RecvFlags::CMSG_CLOEXEC | net::RecvFlags::DONTWAIT;
    net::recvmsg(channel, &mut [IoSliceMut::new(&mut [0])], &mut control, flags)?;
    let listener = control.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
        _ => None,
    });
    listener.ok_or(Errno::MFILE.into())
}

impl Supervisor {
    /// Answers until the last process of `group` has gone.
    pub fn start(self, channel: &UnixStream, group: Group) -> io::Result<()> {
        let listener = take_over(channel)?;
        let serve = move || {
            loop {
                let mut waited = [PollFd::new(&listener, PollFlags::IN)];
                match poll(&mut waited, None) {
                    Ok(_) if waited[0].revents().contains(PollFlags::IN) => {
                        self.answer_next(&listener, group);
                    }
                    Err(Errno::INTR) => {}
                    _ => return,
                }
            }
        };
        std::thread::Builder::new().stack_size(256 << 10).spawn(serve).map(drop)
    }

    /// Either request fails if the caller has gone, which needs no answer.
    #[allow(unsafe_code, reason = "no crate offers these requests without a C library")]
    fn answer_next(&self, listener: &OwnedFd, group: Group) {
        let listener = listener.as_raw_fd();
        // SAFETY: it is plain numbers, and the kernel wants them zeroed.
        let mut call: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: the request writes one such value.
        if unsafe { libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut call) } != 0 {
            return;
        }
        let caller = Caller(call.pid as i32);
        let (error, flags) = match self.answer(caller, group, call.data.nr.into(), call.data.args) {
            Ok(Outcome::LetThrough) => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Ok(Outcome::Done) => (0, 0),
            Err(error) => (-error.raw_os_error().unwrap_or(libc::EPERM), 0),
        };
        let mut answer = libc::seccomp_notif_resp { id: call.id, val: 0, error, flags };
        // SAFETY: the request reads one such value.
        unsafe { libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_SEND, &raw mut answer) };
    }

    fn answer(
        &self,
        caller: Caller,
        group: Group,
        call: i64,
        args: [u64; 6],
    ) -> io::Result<Outcome> {
        let [first, second, third, ..] = args;
        match call {
            _ if SIGNALLING.contains(&call) => signal(group, first as i32),
            libc::SYS_mmap => {
                self.mappings.add(group, second);
                Ok(Outcome::LetThrough)
            }
            libc::SYS_bind => self.bind(caller.socket(first)?, &caller.read(second, third)?),
            libc::SYS_listen => self.listen(caller.socket(first)?, second as i32),
            libc::SYS_connect => self.connect(caller, first, &caller.read(second, third)?),
            libc::SYS_fchmod => self.change_mode(caller, &caller.descriptor(first as i32), second),
            libc::SYS_fchmodat => {
                self.change_mode(caller, &caller.path(first as i32, second)?, third)
            }
            #[cfg(target_arch = "x86_64")]
            libc::SYS_chmod => {
                self.change_mode(caller, &caller.path(libc::AT_FDCWD, first)?, second)
            }
            libc::SYS_utimensat => self.change_times(caller, args),
            // Whatever is not done here is left to Landlock.
            _ => self.move_file(caller, call, args).unwrap_or(Ok(Outcome::LetThrough)),
        }
    }

    /// Renames or links within the caller's own folders, which the first Landlock cannot allow.
    fn move_file(&self, caller: Caller, call: i64, args: [u64; 6]) -> Option<io::Result<Outcome>> {
        #[cfg(target_arch = "x86_64")]
        let here = libc::AT_FDCWD as u64;
        let (call, [from_folder, from, to_folder, to, flags, _]) = match call {
            #[cfg(target_arch = "x86_64")]
            libc::SYS_rename => (RENAMEAT, [here, args[0], here, args[1], 0, 0]),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_link => (libc::SYS_linkat, [here, args[0], here, args[1], 0, 0]),
            _ => (call, args),
        };
        let entry = |folder: u64, address| {
            let path = caller.path(folder as i32, address).ok()?;
            Some((self.own_file(caller, path.parent()?).ok()?, path.file_name()?.to_owned()))
        };
        let ((from_folder, from), (to_folder, to)) =
            (entry(from_folder, from)?, entry(to_folder, to)?);
        let rename = |flags| rustix::fs::renameat_with(&from_folder, &from, &to_folder, &to, flags);
        let done = match (call, flags as u32) {
            (RENAMEAT, _) | (libc::SYS_renameat2, 0) => rename(RenameFlags::empty()),
            (libc::SYS_renameat2, libc::RENAME_NOREPLACE) => rename(RenameFlags::NOREPLACE),
            (libc::SYS_linkat, 0) => {
                rustix::fs::linkat(&from_folder, &from, &to_folder, &to, AtFlags::empty())
            }
            _ => return None,
        };
        Some(done.map(|()| Outcome::Done).map_err(io::Error::from))
    }

    fn bind(&self, socket: OwnedFd, address: &[u8]) -> io::Result<Outcome> {
        // A local socket is a new file, which Landlock guards.
        if is_local(&socket)? {
            return Ok(Outcome::LetThrough);
        }
        let is_own = |address: &SocketAddr| !self.dials && Some(address.port()) == self.port;
        net::bind(socket, &internet_address(address).filter(is_own).ok_or(Errno::ACCESS)?)?;
        Ok(Outcome::Done)
    }

    fn listen(&self, socket: OwnedFd, backlog: i32) -> io::Result<Outcome> {
        if is_local(&socket)? {
            net::listen(socket, backlog.clamp(0, MAX_LOCAL_BACKLOG))?;
            return Ok(Outcome::Done);
        }
        // One that is not bound would be given any port.
        let address = SocketAddr::try_from(net::getsockname(&socket)?)?;
        if Some(address.port()) != self.port {
            return Err(Errno::ACCESS.into());
        }
        let socket = tokio::net::TcpSocket::from_std_stream(socket.into());
        if self.is_on_loopback && socket.device()?.is_none() {
            socket.bind_device(Some(b"lo"))?;
        }
        net::listen(socket, backlog)?;
        Ok(Outcome::Done)
    }

    fn connect(&self, caller: Caller, descriptor: u64, address: &[u8]) -> io::Result<Outcome> {
        let socket = caller.socket(descriptor)?;
        if is_local(&socket)? {
            let path = caller.resolve(libc::AT_FDCWD, address.get(2..).unwrap_or_default());
            let file = self.own_file(caller, &path)?;
            net::connect(socket, &net::SocketAddrUnix::new(path_of(&file))?)?;
        } else {
            let is_own = |address: &SocketAddr| {
                self.dials && Some(address.port()) == self.port && is_this_machine(address.ip())
            };
            net::connect(socket, &internet_address(address).filter(is_own).ok_or(Errno::ACCESS)?)?;
        }
        Ok(Outcome::Done)
    }

    fn change_mode(&self, caller: Caller, path: &Path, mode: u64) -> io::Result<Outcome> {
        let file = self.own_file(caller, path)?;
        // Without the bits that would run a program as its owner.
        rustix::fs::chmod(path_of(&file), Mode::from_raw_mode(mode as u32 & 0o1777))?;
        Ok(Outcome::Done)
    }

    fn change_times(
        &self,
        caller: Caller,
        [folder, path, times, ..]: [u64; 6],
    ) -> io::Result<Outcome> {
        let path = match path {
            0 => caller.descriptor(folder as i32),
            _ => caller.path(folder as i32, path)?,
        };
        let file = self.own_file(caller, &path)?;
        rustix::fs::utimensat(CWD, path_of(&file), &caller.times(times)?, AtFlags::empty())?;
        Ok(Outcome::Done)
    }

    /// Holds on to the file, if it lies where the caller may write.
    fn own_file(&self, caller: Caller, path: &Path) -> io::Result<OwnedFd> {
        let file = rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
        let real = path_of(&file).read_link()?;
        let mount = || rustix::fs::stat(caller.resolve(libc::AT_FDCWD, MOUNT_POINT.as_bytes()));
        let is_own = self.writable.iter().any(|folder| real.starts_with(folder))
            || (self.has_mount && mount()?.st_dev == rustix::fs::fstat(&file)?.st_dev);
        if is_own { Ok(file) } else { Err(Errno::ACCESS.into()) }
    }
}

fn signal(group: Group, target: i32) -> io::Result<Outcome> {
    let is_own = match target {
        0 => true,
        1.. => Status::of(target).ok_or(Errno::SRCH)?.group == group,
        _ => target == -group.id(),
    };
    if is_own { Ok(Outcome::LetThrough) } else { Err(Errno::PERM.into()) }
}

fn path_of(file: &OwnedFd) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

fn is_local(socket: &OwnedFd) -> io::Result<bool> {
    Ok(net::sockopt::socket_domain(socket)? == AddressFamily::UNIX)
}

fn is_this_machine(address: IpAddr) -> bool {
    UdpSocket::bind((address.to_canonical(), 0)).is_ok()
}

/// Reads a `sockaddr_in` or a `sockaddr_in6`.
fn internet_address(bytes: &[u8]) -> Option<SocketAddr> {
    let (family, rest) = bytes.split_first_chunk()?;
    let (port, rest) = rest.split_first_chunk()?;
    let address = match u16::from_ne_bytes(*family).into() {
        libc::AF_INET => IpAddr::from(*rest.first_chunk::<4>()?),
        libc::AF_INET6 => IpAddr::from(*rest.get(4..)?.first_chunk::<16>()?),
        _ => return None,
    };
    Some(SocketAddr::new(address, u16::from_be_bytes(*port)))
}
