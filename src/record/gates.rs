//! The limits that a run's subject must keep. The record holds them, so that `report` agrees.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Gates {
    /// The first bot, if none is named.
    pub subject: Option<String>,
    pub max_losses: Option<u64>,
    pub max_forfeits: Option<u64>,
    pub max_blunders: Option<u64>,
    /// A share of the points, from 0 to 1.
    pub min_score: Option<f64>,
    pub max_move_time_us: Option<u64>,
}

impl Gates {
    /// Whether there is no limit. A subject alone is none.
    pub fn is_empty(&self) -> bool {
        Gates { subject: None, ..self.clone() } == Gates::default()
    }

    pub(super) fn is_default(&self) -> bool {
        *self == Gates::default()
    }
}
