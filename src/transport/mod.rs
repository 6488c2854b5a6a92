//! Moving bytes: HTTP, TCP and child processes, all bounded in size and time.

pub mod http;
mod launch;
pub mod load;
mod occupancy;
mod port;
pub mod process;
#[cfg_attr(not(target_os = "linux"), path = "no_sandbox.rs")]
pub mod sandbox;
pub mod server;
mod stopwatch;
pub mod system;
mod task;
pub mod tcp;
mod tracer;
mod wire;
mod wrong_port;

pub use occupancy::{Counted, Occupancy};
pub use port::ReservedPort;
pub use stopwatch::{Stopwatch, heartbeat, poll_after_quick_replies};
pub use task::spawn;
pub use tracer::{TracedStream, Tracer};
pub use wire::{Stream, Wire, hung_up};
