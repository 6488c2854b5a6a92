//! All that differs between operating systems.
//!
//! No other module names a system's own interfaces, so a port to another system changes only this.

#[cfg_attr(not(target_os = "linux"), path = "no_sandbox.rs")]
pub mod sandbox;
mod unix;

pub use unix::*;
