//! Whole runs: a schedule of games, an audit, a check.

pub mod audit;
#[cfg(test)]
mod calibration;
pub mod check;
mod fingerprint;
mod ledger;
mod lineup;
pub mod openings;
mod play;
mod queue;
mod runtime;
mod withdrawal;

pub use ledger::Ledger;
pub use lineup::{Conditions, Lineup};
pub use play::play_schedule;
pub use runtime::{block_on, interruptible};
