//! The threads on which bots are timed, and how a signal ends their work.

use crate::error::{Error, Result};
use crate::os;
use crate::text::reason;
use crate::transport::{heartbeat, poll_after_quick_replies, process, reaper};
use futures_util::FutureExt;
use futures_util::future::{LocalBoxFuture, Shared};
use std::cell::OnceCell;
use std::io;
use tokio::runtime::{Builder, LocalOptions};
use tokio::task::spawn_local;

thread_local! {
    static INTERRUPTION: OnceCell<Shared<LocalBoxFuture<'static, ()>>> = const { OnceCell::new() };
}

/// Runs a command's `work`, then ends every process that it started, even if it panics.
pub fn block_on<T: 'static>(work: LocalBoxFuture<'static, Result<T>>) -> Result<T> {
    os::raise_descriptor_limit();
    let outcome = time_bots(Box::pin(async {
        os::survive_file_size_limit().map_err(cannot_start)?;
        work.await
    }));
    reaper::end_strays();
    outcome
}

/// Runs `work` on this thread, then ends the processes that it launched, even if it panics.
pub fn time_bots<T: 'static>(work: LocalBoxFuture<'static, Result<T>>) -> Result<T> {
    let runtime = Builder::new_current_thread()
        .enable_all()
        .build_local(LocalOptions::default())
        .map_err(cannot_start)?;
    let outcome = runtime.block_on(async {
        spawn_local(heartbeat());
        spawn_local(poll_after_quick_replies());
        // As a task of its own, waking it costs no system call.
        let outcome = spawn_local(work).await;
        process::end_all().await;
        outcome.map_err(Error::bug)?
    });
    // A stuck lookup or a search in progress must not hold up the exit.
    runtime.shutdown_background();
    outcome
}

/// Drops `work` at the first INT, TERM, QUIT or HUP. Until the first call, those end the referee at once.
pub async fn interruptible<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let interruption = match INTERRUPTION.with(|known| known.get().cloned()) {
        Some(interruption) => interruption,
        None => {
            let interruption = os::interruption().map_err(cannot_start)?.boxed_local().shared();
            INTERRUPTION.with(|known| known.get_or_init(|| interruption).clone())
        }
    };
    tokio::select! {
        biased;
        () = interruption => Err(Error::Interrupted),
        outcome = work => outcome,
    }
}

fn cannot_start(error: io::Error) -> Error {
    Error::Run(format!(
        "cannot start: {}; raise the limit on open files (ulimit -n)",
        reason(&error)
    ))
}
