//! All that differs between operating systems: Unix, with extra care on Linux.
//!
//! No other module names a system's own interfaces, so a port to another system changes only this.

mod children;
mod files;
mod limits;
mod process_table;
#[cfg_attr(not(target_os = "linux"), path = "no_sandbox.rs")]
pub mod sandbox;
mod signals;
mod sockets;

pub use children::*;
pub use files::*;
pub use limits::*;
pub use process_table::*;
pub use signals::*;
pub use sockets::*;
