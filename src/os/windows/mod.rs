//! Windows. It has no signals, no sandbox and no pseudo-terminals.

#![allow(unsafe_code, reason = "the standard library lacks these calls")]

mod children;
mod files;
mod pipes;
mod programs;
mod sockets;

pub use children::*;
pub use files::*;
pub use pipes::{PipeReader, PipeWriter, has_unread, read_pipe, read_pipe_now};
pub use programs::*;
pub use sockets::*;

use std::io;
use std::os::windows::io::{FromRawHandle, OwnedHandle};
use std::process::ExitCode;
use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
use windows_sys::Win32::Foundation::{self as errors, HANDLE, INVALID_HANDLE_VALUE};
use windows_sys::Win32::Media::timeBeginPeriod;
use windows_sys::Win32::Networking::WinSock::{WSAEADDRINUSE, WSAEMFILE, WSAENOBUFS};

pub(super) const WHEN_SHORT: &str = "lower --concurrency";

/// Runs the program with the stack and the timers that Unix gives it. Windows starts it with an
/// eighth of that stack, and with timers that tick every 16 ms.
pub fn run_main(main: fn() -> ExitCode) -> ExitCode {
    // SAFETY: it takes a number, and lasts until the program ends.
    unsafe { timeBeginPeriod(1) };
    let thread = std::thread::Builder::new().stack_size(8 << 20).spawn(main);
    let ended = thread.expect("a program can start one thread").join();
    ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Whether the machine, not a bot, has run out of something.
pub fn is_shortage(error: &io::Error) -> bool {
    let shortages = [
        errors::ERROR_TOO_MANY_OPEN_FILES as i32,
        errors::ERROR_NO_SYSTEM_RESOURCES as i32,
        errors::ERROR_COMMITMENT_LIMIT as i32,
        WSAEMFILE,
    ];
    matches!(error.kind(), io::ErrorKind::OutOfMemory | io::ErrorKind::StorageFull)
        || is_out_of_ports(error)
        || error.raw_os_error().is_some_and(|code| shortages.contains(&code))
}

/// How long a closed connection holds its port.
pub const PORT_HELD_SECONDS: u64 = 120;

/// Whether a call failed because no local port was free.
pub fn is_out_of_ports(error: &io::Error) -> bool {
    matches!(error.raw_os_error(), Some(WSAEADDRINUSE | WSAENOBUFS))
}

pub fn raise_descriptor_limit() {}

/// It is fixed.
pub fn descriptor_limit() -> usize {
    1 << 24
}

/// A command that was typed cannot be told from one in a batch file, which must not be held up.
pub fn is_own_job() -> bool {
    false
}

pub fn survive_file_size_limit() -> io::Result<()> {
    Ok(())
}

/// Listens from now on; the future ends at the first Ctrl-C or Ctrl-Break, or when the window closes.
pub fn interruption() -> io::Result<impl Future<Output = ()>> {
    // Windows ends the program at once if nothing listens, so they outlive the first event.
    let listeners = Box::leak(Box::new((ctrl_c()?, ctrl_break()?, ctrl_close()?)));
    Ok(async move {
        tokio::select! {
            _ = listeners.0.recv() => {}
            _ = listeners.1.recv() => {}
            _ = listeners.2.recv() => {}
        }
    })
}

/// For a call that returns zero if it fails.
fn check(result: i32) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// # Safety
///
/// `handle` comes straight from a call that makes one.
unsafe fn own(handle: HANDLE) -> io::Result<OwnedHandle> {
    if handle.is_null() || handle == INVALID_HANDLE_VALUE {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: it is open, and nothing else holds it.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

/// A name as Windows takes it.
fn wide(name: impl AsRef<std::ffi::OsStr>) -> Vec<u16> {
    std::os::windows::ffi::OsStrExt::encode_wide(name.as_ref()).chain([0]).collect()
}
