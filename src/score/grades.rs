//! One score for each bot: the share of an exam's positions in which its move keeps the best result.

use super::Gates;
use super::audit::{Audit, AuditSummary, Certainty};
use super::summary::Unplayed;
use super::summary::{GateVerdict, Verdict};
use crate::game::Rules;
use crate::record::{FaultKind, Seats};
use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Grades {
    pub format: u32,
    #[serde(flatten)]
    pub rules: Rules,
    pub seed: u64,
    /// The board has too many positions, so the exam is a sample of them.
    pub is_sample: bool,
    /// Best first.
    pub grades: Vec<BotGrade>,
    /// The bots that could not be graded, through no fault of their own.
    pub unplayed: Vec<Unplayed>,
    pub gates: Vec<GateVerdict>,
}

#[derive(Debug, Serialize)]
pub struct BotGrade {
    pub name: String,
    /// From 0 to 1.
    pub score: f64,
    pub right: u64,
    pub positions: u64,
    /// Fewer than `positions` if it was given up.
    pub asked: u64,
    pub seats: Seats,
    pub whole_games: bool,
    /// Whether an opponent can make it lose or forfeit where perfect play does not. `None` if no
    /// way was found, but not every game was covered.
    pub beatable: Option<bool>,
    pub commonest_fault: Option<FaultKind>,
}

impl BotGrade {
    pub fn new(audit: &Audit, summary: &AuditSummary, seats: Seats, whole_games: bool) -> BotGrade {
        let (right, asked) = (audit.right_answers(), summary.positions);
        // A bot that varies cannot be led to every position, which is not held against it.
        let positions = if audit.is_finished { asked } else { audit.tree.questions() as u64 };
        let is_beaten = right == 0
            || summary.seats().any(|(_, seat)| {
                let may_lose = seat.value == super::audit::Grade::Loss;
                seat.results.forfeits > 0 || (seat.results.losses > 0 && !may_lose)
            });
        let commonest = summary.faults.iter().rev().max_by_key(|faults| faults.count);
        BotGrade {
            name: audit.bot.clone(),
            score: right as f64 / positions.max(1) as f64,
            right,
            positions,
            asked,
            seats,
            whole_games,
            beatable: (is_beaten || summary.certainty != Certainty::Partial).then_some(is_beaten),
            commonest_fault: commonest.map(|faults| faults.kind),
        }
    }

    /// Rounded down, so that only a faultless bot shows 100%.
    pub fn percent(&self) -> String {
        let tenths = self.right * 1_000 / self.positions.max(1);
        format!("{}.{}%", tenths / 10, tenths % 10)
    }

    /// `--min-score`, which here is about the grade.
    pub fn gate(&self, gates: &Gates) -> Option<GateVerdict> {
        let limit = gates.min_score?;
        Some(GateVerdict {
            gate: "min-score",
            subject: self.name.clone(),
            limit,
            measured: Some(self.score),
            verdict: if self.score >= limit { Verdict::Passed } else { Verdict::Failed },
            message: format!(
                "{} scored {}; the least is {:.1}%.",
                self.name,
                self.percent(),
                limit * 100.0
            ),
            example: None,
        })
    }
}
