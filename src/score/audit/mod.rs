//! Judging a bot by its answers to every question, rather than by a sample of games.

mod analysis;
mod baseline;
mod conclusion;
mod odds;
mod summary;
#[cfg(test)]
mod tests;
mod tree;
mod verdicts;

pub use baseline::Baseline;
pub use odds::Fraction;
pub use summary::{
    AllPositions, AuditSummary, Blunder, BlunderCounts, BlunderKind, Certainty, Finding, Grade,
    Regression, SeatAudit,
};
pub use tree::{Reply, Scope, Tree};
pub use verdicts::{Audit, OPPONENT};
