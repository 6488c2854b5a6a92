//! The state of a run in progress. Unlike a summary, it is quick to make however many bots play.

use super::knockout::Knockout;
use super::summary::{Comparison, RankedBy, Results};

#[derive(Debug, Clone)]
pub struct Interim {
    pub games: u64,
    pub ranked_by: RankedBy,
    /// Best first. No tie-break is applied, so bots with the same score share a rank.
    pub standings: Vec<InterimStanding>,
    pub comparison: Option<Comparison>,
    pub knockout: Option<Knockout>,
}

#[derive(Debug, Clone)]
pub struct InterimStanding {
    pub rank: usize,
    pub name: String,
    pub results: Results,
}

/// A sequential test's log-likelihood ratios. It passes once both are at its upper bound.
#[derive(Debug, Clone, Copy, Default)]
pub struct Ratios {
    /// With a forfeit as a loss and a win.
    pub all: f64,
    /// Of the games without a forfeit.
    pub played_out: f64,
}
