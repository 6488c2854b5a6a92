//! Questions for a TCP socket, few of which Windows answers.

use socket2::SockRef;
use std::io::ErrorKind;
use std::mem::MaybeUninit;
use std::net::{SocketAddr, TcpStream};
use std::os::windows::io::{AsRawSocket, AsSocket, BorrowedSocket};
use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};

/// Asks the socket itself, which knows before the event loop does. The socket must not block.
pub fn has_hung_up(socket: impl AsSocket) -> bool {
    match SockRef::from(&socket).peek(&mut [MaybeUninit::uninit()]) {
        Ok(length) => length == 0,
        Err(error) => error.kind() != ErrorKind::WouldBlock,
    }
}

/// With a full backlog Windows refuses a call, and drops no message.
pub fn has_unconfirmed(_: impl AsSocket) -> bool {
    false
}

pub fn acknowledge(_: impl AsSocket) {}

/// A child may inherit an accepted socket, and would hold its connection open.
pub fn keep_from_children(socket: impl AsSocket) {
    // SAFETY: the socket is open.
    unsafe {
        SetHandleInformation(socket.as_socket().as_raw_socket() as _, HANDLE_FLAG_INHERIT, 0)
    };
}

/// A socket that a library owns and does not hand out. Windows has no safe way to look for one.
#[derive(Debug, Clone, Copy)]
pub enum ForeignSocket {}

impl ForeignSocket {
    pub fn find(_local: SocketAddr, _remote: SocketAddr) -> Option<ForeignSocket> {
        None
    }

    pub fn copy(self) -> Option<TcpStream> {
        match self {}
    }

    pub fn is_open(self) -> bool {
        match self {}
    }
}

impl AsSocket for ForeignSocket {
    fn as_socket(&self) -> BorrowedSocket<'_> {
        match *self {}
    }
}
