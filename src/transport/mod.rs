//! Moving bytes: HTTP, TCP and child processes, all bounded in size and time.

pub mod http;
mod launch;
mod occupancy;
mod port;
pub mod process;
pub mod reaper;
pub mod server;
mod stopwatch;
pub mod tcp;
mod tracer;
mod wire;

pub use occupancy::{Counted, Occupancy};
pub use port::ReservedPort;
pub use stopwatch::{Stopwatch, heartbeat, poll_after_quick_replies};
pub use tracer::{TracedStream, Tracer};
pub use wire::{Stream, Wire, hung_up};
