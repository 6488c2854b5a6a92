//! Work that goes on beside its caller, on the same thread.

use futures_util::FutureExt;
use tokio::task::{JoinHandle, spawn_local};

/// The work is boxed so that the runtime's code for a task is compiled once, not for each caller.
pub fn spawn(work: impl Future<Output = ()> + 'static) -> JoinHandle<()> {
    spawn_local(work.boxed_local())
}
