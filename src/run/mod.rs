//! Whole runs: a schedule of games, an audit, a check.

mod absences;
pub mod audit;
#[cfg(test)]
mod calibration;
mod capacity;
pub mod check;
pub mod class;
pub mod fingerprint;
mod held_games;
pub mod input;
mod knockout;
pub mod learn;
mod lineup;
pub mod openings;
mod outputs;
mod play;
mod prepare;
mod progress;
mod round_robin;
mod runtime;
mod scheduler;
mod workers;

pub use lineup::{Conditions, Lineup};
pub use outputs::Outputs;
pub use play::{Manner, play_schedule, scheduler_for};
pub use runtime::{block_on, interruptible};
pub use scheduler::Scheduler;
pub use workers::Workers;
