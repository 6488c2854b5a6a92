//! What a run leaves behind: its header, its games, their faults, and the file that holds them.

mod bracket;
mod damage;
mod extension;
mod fault;
mod fingerprint;
mod game;
mod gates;
mod header;
mod merge;
mod moment;
mod reader;
mod record_file;
mod schedule;
mod writer;

pub use bracket::{Bracket, DecidedBy, Side, Tie};
pub use fault::{Fault, FaultKind, FaultReason};
pub use fingerprint::{Fingerprint, WrittenFile};
pub use game::{ChatLine, FoundFormat, GameRecord, GameResult, Tokens, is_zero};
pub use gates::Gates;
pub use header::{
    Clock, Entrant, FORMAT, Header, LATEST_FORMAT, MAX_BOTS, MAX_GAMES, Openings, RunKind, Seats,
    Shard, SprtModel, SprtSettings, Varied, format_for,
};
pub use merge::{Conflicts, Merge};
pub use moment::Moment;
pub use reader::Reader;
pub use schedule::{GameSet, Schedule};
pub use writer::Writer;
