//! One score for each bot: the share of an exam's positions in which its move keeps the best result.

use super::Gates;
use super::audit::{AuditSummary, Certainty, Grade};
use super::elo::Z_95;
use super::skills::{Marked, Marks, Skill};
use super::summary::{GateVerdict, Unplayed, Verdict};
use crate::game::Rules;
use crate::record::{FaultKind, Seats, Tokens};
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Debug, Serialize)]
pub struct Grades {
    pub format: u32,
    #[serde(flatten)]
    pub rules: Rules,
    pub seed: u64,
    pub by: Basis,
    /// The exam is a sample of the board's positions.
    pub is_sample: bool,
    /// What a bot that picks any legal move can expect in the whole exam.
    pub random_score: f64,
    /// Best first, and those without a score last.
    pub grades: Vec<BotGrade>,
    /// The bots that could not be graded, through no fault of their own.
    pub unplayed: Vec<Unplayed>,
    pub gates: Vec<GateVerdict>,
}

/// Which positions count.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    Positions,
    Games,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Graded,
    Missing,
    DidNotBuild,
    DidNotLoad,
    UnknownFormat,
}

impl Status {
    /// The others get no score, since a zero would claim more than the referee knows.
    pub fn is_scored(self) -> bool {
        !matches!(self, Status::Missing | Status::UnknownFormat)
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct BotGrade {
    pub name: String,
    pub id: Option<String>,
    pub status: Status,
    /// Why it has that status, unless it is `Graded`: a sentence without its subject.
    pub problem: Option<String>,
    pub late: Option<bool>,
    /// From 0 to 1.
    pub score: Option<f64>,
    #[serde(flatten)]
    pub marks: Marks,
    /// Fewer than `positions` if it was given up.
    pub asked: u64,
    pub skills: BTreeMap<Skill, Marks>,
    pub seats: Seats,
    pub whole_games: bool,
    /// Whether an opponent can make it lose or forfeit where perfect play does not. `None` if it
    /// never played, or if no way was found but not every game was covered.
    pub beatable: Option<bool>,
    pub commonest_fault: Option<FaultKind>,
    /// From a sample: where its score in all positions lies, with 95% confidence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<[f64; 2]>,
    /// What a language model used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens: Option<Tokens>,
}

impl BotGrade {
    /// For one that sat no exam of these `positions`.
    pub fn without_exam(name: &str, status: Status, problem: String, positions: u64) -> BotGrade {
        BotGrade {
            name: name.into(),
            id: None,
            status,
            problem: Some(problem),
            late: None,
            score: status.is_scored().then_some(0.0),
            marks: Marks { right: 0, positions },
            asked: 0,
            skills: BTreeMap::new(),
            seats: Seats::Both,
            whole_games: false,
            beatable: None,
            commonest_fault: None,
            interval: None,
            tokens: None,
        }
    }

    pub fn new(marked: &Marked, summary: &AuditSummary) -> BotGrade {
        let right = marked.skills.values().map(|marks| marks.right).sum();
        let positions = marked.skills.values().map(|marks| marks.positions).sum();
        let marks = Marks { right, positions };
        let is_beaten = right == 0
            || summary.seats().any(|(_, seat)| {
                seat.results.forfeits > 0 || (seat.results.losses > 0 && seat.value != Grade::Loss)
            });
        let commonest = summary.faults.iter().rev().max_by_key(|faults| faults.count);
        BotGrade {
            problem: None,
            score: Some(marks.share()),
            marks,
            asked: summary.positions,
            skills: marked.skills.clone(),
            beatable: (is_beaten || summary.certainty != Certainty::Partial).then_some(is_beaten),
            commonest_fault: commonest.map(|faults| faults.kind),
            ..BotGrade::without_exam(&summary.bot, Status::Graded, String::new(), 0)
        }
    }

    pub fn percent(&self) -> Option<String> {
        self.score.map(|_| self.marks.percent())
    }

    /// `ada scored 58.6%`
    pub fn sentence(&self) -> String {
        match self.percent() {
            Some(percent) => format!("{} scored {percent}", self.name),
            None => format!("{} has no grade", self.name),
        }
    }

    /// `--min-score`, which here is about the grade.
    pub fn gate(&self, gates: &Gates) -> Option<GateVerdict> {
        let limit = gates.min_score?;
        let has_passed = self.score.is_some_and(|score| score >= limit);
        Some(GateVerdict {
            gate: "min-score",
            subject: self.name.clone(),
            limit,
            measured: self.score,
            verdict: if has_passed { Verdict::Passed } else { Verdict::Failed },
            message: format!("{}; the least is {:.1}%.", self.sentence(), limit * 100.0),
            example: None,
        })
    }
}

/// Wilson's interval, which also holds for a score near 0 or 1.
pub fn interval(marks: Marks) -> [f64; 2] {
    let (right, all) = (marks.right as f64, marks.positions as f64);
    let squared = Z_95 * Z_95;
    let spread = Z_95 * (right * (all - right) / all + squared / 4.0).sqrt();
    [-spread, spread]
        .map(|offset| ((right + squared / 2.0 + offset) / (all + squared)).clamp(0.0, 1.0))
}

/// All that is known about one bot's grade, for its author.
pub struct Feedback {
    pub grade: BotGrade,
    pub marked: Marked,
    /// `None` if it was asked nothing.
    pub audit: Option<AuditSummary>,
    pub gates: Vec<GateVerdict>,
    /// It talks on stdin and stdout, and is no function.
    pub is_program: bool,
}

impl Feedback {
    pub fn without_exam(grade: BotGrade) -> Feedback {
        Feedback {
            grade,
            marked: Marked::default(),
            audit: None,
            gates: Vec::new(),
            is_program: false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From Newcombe, "Two-sided confidence intervals for the single proportion" (1998), table II.
    #[test]
    fn the_interval_is_the_published_one() {
        for (right, positions, expected) in [(81, 263, [0.2553, 0.3662]), (0, 20, [0.0, 0.1611])] {
            let found = interval(Marks { right, positions });
            assert_eq!(found.map(|end| (end * 1e4).round() / 1e4), expected);
        }
    }
}
