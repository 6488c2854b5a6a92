//! The signals that the referee itself is sent.

use rustix::process::{self as os, Signal};
use std::io;
use tokio::signal::unix::{SignalKind, signal};

/// Whether it was typed at a shell, which makes each command a job. A script's commands share one.
pub fn is_own_job() -> bool {
    os::getpgrp() == os::getpid()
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

/// Whether HUP is being ignored.
#[allow(unsafe_code, reason = "no crate offers this request safely")]
fn is_under_nohup() -> bool {
    // SAFETY: zeros are a valid action, and without a new one the call only reads the present one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &raw mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}
