//! Whole runs: a schedule of games, an audit, a check.

pub mod audit;
#[cfg(test)]
mod calibration;
pub mod check;
pub mod fingerprint;
mod knockout;
mod lineup;
pub mod openings;
mod outputs;
mod play;
mod progress;
mod round_robin;
mod runtime;
mod scheduler;
mod unsettled;
mod withdrawal;

pub use lineup::{Conditions, Lineup};
pub use outputs::Outputs;
pub use play::{Speed, play_schedule};
pub use runtime::{block_on, interruptible};
pub use scheduler::{Scheduler, scheduler_for};
