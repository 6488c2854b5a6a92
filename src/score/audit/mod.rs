//! Judging a bot by its answers to every question, rather than by a sample of games.

mod analysis;
mod baseline;
mod chance;
mod changes;
mod conclusion;
mod luck;
#[cfg(test)]
mod mutation_tests;
mod odds;
mod risk;
mod summary;
#[cfg(test)]
mod tests;
mod tree;
mod verdicts;

pub use baseline::Baseline;
pub use odds::Fraction;
pub use summary::{
    AllPositions, AuditSummary, BASELINE_GATE, Blunder, BlunderCounts, BlunderKind, Certainty,
    Change, Finding, Grade, SeatAudit,
};
pub use tree::{History, Reply, Scope, Tree};
pub use verdicts::{Audit, OPPONENT};
