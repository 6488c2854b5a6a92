//! Questions and settings for a TCP socket that the standard library lacks.

use super::limits::descriptor_limit;
use rustix::io::Errno;
use rustix::net::RecvFlags;
use std::net::{SocketAddr, TcpStream};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, RawFd};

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

/// Every socket is closed in a child already.
pub fn keep_from_children(_: impl AsFd) {}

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

    /// It keeps the connection open for as long as it lives.
    pub fn copy(self) -> Option<TcpStream> {
        self.as_fd().try_clone_to_owned().ok().map(Into::into)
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
        // SAFETY: it is only looked at, copied and told to acknowledge, which fails or does
        // no harm on a descriptor that is closed or has been given to something else.
        unsafe { BorrowedFd::borrow_raw(self.descriptor) }
    }
}
