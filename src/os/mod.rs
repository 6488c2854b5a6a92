//! All that differs between operating systems.
//!
//! No other module names a system's own interfaces, so a port to another system changes only this.
//! `unix` and `windows` offer the same names.

pub mod files;
mod launch_lock;
#[cfg_attr(not(target_os = "linux"), path = "no_sandbox.rs")]
pub mod sandbox;
#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod system;

pub use launch_lock::*;
pub use system::*;

use crate::protocol::Failure;
use crate::text::reason;
use std::io;

/// Of the whole machine, as Linux counts. Elsewhere, zeros.
pub struct Threads {
    /// Running, or waiting for a core.
    pub running: usize,
    pub total: usize,
    /// The id of the one that was started last.
    pub newest: usize,
}

pub fn threads() -> Threads {
    let load = cfg!(target_os = "linux").then(|| std::fs::read_to_string("/proc/loadavg").ok());
    let load = load.flatten().unwrap_or_default();
    let mut fields = load.trim().split([' ', '/']).skip(3);
    let mut next = || fields.next().and_then(|field| field.parse().ok()).unwrap_or(0);
    Threads { running: next(), total: next(), newest: next() }
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

pub fn own_failure(error: &io::Error) -> Option<Failure> {
    is_shortage(error).then(|| {
        Failure::Referee(format!("this machine ran short ({}); {WHEN_SHORT}", reason(error)))
    })
}

/// Has the system ask a silent peer whether it is still there, so that reading ends if it is not.
pub fn probe_when_silent(socket: &tokio::net::TcpStream) {
    let probes = socket2::TcpKeepalive::new().with_time(std::time::Duration::from_secs(5));
    // It fails only on a connection that is already dead, which the next read reports.
    let _ = socket2::SockRef::from(socket).set_tcp_keepalive(&probes);
}

/// Lets a listener take a port whose closed connections linger. Windows always allows that, and
/// the same option would there let it take a port that is in use.
pub fn reuse_address(socket: &tokio::net::TcpSocket) -> io::Result<()> {
    socket.set_reuseaddr(cfg!(unix))
}
