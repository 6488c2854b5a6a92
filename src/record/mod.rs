//! What a run leaves behind: its header, its games, their faults, and the file that holds them.

mod fault;
mod game;
mod header;
mod schedule;

pub use fault::{Fault, FaultKind, Flaw};
pub use game::{ChatLine, GameRecord, GameResult};
pub use header::{
    Clock, Entrant, FORMAT, Header, Openings, RunKind, Seats, Shard, SprtModel, SprtSettings,
};
pub use schedule::{GameSet, Schedule};
