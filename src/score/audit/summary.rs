//! The figures of an audit. Every output format is drawn from this one value; JSON is this value.

use super::odds::Odds;
use crate::game::{Cell, Mark, Outcome, Position, Rules};
use crate::record::GameRecord;
use crate::score::summary::{FaultCount, GateVerdict, MoveTimes, Results, Verdict};
use crate::strategy::solver;
use serde::{Deserialize, Serialize};
use std::fmt;

pub const BASELINE_GATE: &str = "baseline";

#[derive(Debug, Clone, Serialize)]
pub struct AuditSummary {
    pub format: u32,
    pub bot: String,
    #[serde(flatten)]
    pub rules: Rules,
    pub seed: u64,
    /// How often each question was to be asked.
    pub samples: u32,
    pub finding: Finding,
    pub certainty: Certainty,
    /// The finding and how far it can be trusted, in plain sentences.
    pub conclusion: Vec<String>,
    /// The positions that the bot answered.
    pub positions: u64,
    /// Those among them in which it gave more than one answer.
    pub varied_positions: u64,
    /// `None` for a seat that the bot cannot take.
    pub as_x: Option<SeatAudit>,
    pub as_o: Option<SeatAudit>,
    pub all_positions: Option<AllPositions>,
    /// The shorter of the two seats'. A forfeit is not among them.
    pub shortest_loss: Option<Vec<Cell>>,
    /// The game of `shortest_loss` or, if there is none, the shortest that the bot forfeits.
    pub shortest_defeat: Option<GameRecord>,
    /// A shell command that plays the game that fails the baseline again, or else `shortest_defeat`.
    pub replay: Option<String>,
    /// One for each position with a blunder: the worst first, then the earliest.
    pub blunders: Vec<Blunder>,
    /// Counted in positions, with the earliest as the example.
    pub faults: Vec<FaultCount>,
    pub move_times: MoveTimes,
    /// Where the bot does worse than its baseline.
    pub regressions: Vec<Change>,
    /// Where it does better.
    pub improvements: Vec<Change>,
    /// Those of `blunders` in positions that the baseline lacks, in a seat that got worse.
    pub new_blunders: Vec<Blunder>,
    pub gates: Vec<GateVerdict>,
}

impl AuditSummary {
    pub fn seats(&self) -> impl Iterator<Item = (Mark, &SeatAudit)> + Clone {
        let seats = [(Mark::X, &self.as_x), (Mark::O, &self.as_o)];
        seats.into_iter().filter_map(|(seat, audit)| Some((seat, audit.as_ref()?)))
    }

    /// The game that `replay` plays, and the bot's seat in it.
    pub fn game_to_replay(&self) -> Option<(&GameRecord, Mark)> {
        if let Some(first) = self.regressions.first() {
            let gate = self.gates.iter().find(|gate| gate.gate == BASELINE_GATE)?;
            return Some((gate.example.as_ref()?, first.seat));
        }
        let defeat = self.shortest_defeat.as_ref()?;
        Some((defeat, defeat.result.winner()?.other()))
    }

    pub fn verdict(&self) -> Verdict {
        Verdict::worst(self.gates.iter().map(|gate| gate.verdict))
    }
}

/// The worst thing found.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Finding {
    /// It can be made to forfeit.
    Forfeits,
    /// It can be beaten in a seat that perfect play does not lose, or on an unsolved board.
    Beatable,
    /// It loses only where perfect play does, but has blunders.
    Blunders,
    /// None of these, in the positions that were covered.
    NoFlaw,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Certainty {
    /// Everything was covered and no answer varied: a proof, if the bot is deterministic.
    Proof,
    /// The bot may have answers that were not seen.
    Evidence,
    /// The walk stopped before it had covered everything.
    Partial,
}

/// A result from the bot's side, worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    Forfeit,
    Loss,
    /// Not covered, or on a board that cannot be solved.
    Unknown,
    Tie,
    Win,
}

impl Grade {
    /// What `seat` gets from here if neither side makes a mistake.
    pub fn with_perfect_play(position: &Position, seat: Mark) -> Grade {
        Grade::of(solver::value(position), seat)
    }

    pub fn of(outcome: Option<Outcome>, seat: Mark) -> Grade {
        match outcome {
            Some(Outcome::Won(winner)) if winner == seat => Grade::Win,
            Some(Outcome::Won(_)) => Grade::Loss,
            Some(Outcome::Tie) => Grade::Tie,
            None => Grade::Unknown,
        }
    }
}

impl fmt::Display for Grade {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Every game that the bot can be drawn into in one seat.
#[derive(Debug, Clone, Serialize)]
pub struct SeatAudit {
    /// What perfect play gets in this seat.
    pub value: Grade,
    pub positions: u64,
    #[serde(flatten)]
    pub results: Results,
    /// `None` on a board that cannot be solved.
    pub blunders: Option<BlunderCounts>,
    pub shortest_loss_plies: Option<usize>,
    pub shortest_loss: Option<Vec<Cell>>,
    /// The same cells, under the name that says others may be as short.
    pub a_shortest_loss: Option<Vec<Cell>>,
    /// `None` unless every game was covered and the bot never varied.
    pub against_uniform_random: Option<Odds>,
}

/// Positions by the bot's worst answer there. On a solved board, the others add up to `asked`.
#[derive(Debug, Clone, Serialize)]
pub struct AllPositions {
    pub asked: u64,
    pub illegal: u64,
    pub best: Option<u64>,
    #[serde(flatten)]
    pub blunders: Option<BlunderCounts>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct BlunderCounts {
    pub win_to_tie: u64,
    pub win_to_loss: u64,
    pub tie_to_loss: u64,
}

impl BlunderCounts {
    pub fn of(kinds: impl Iterator<Item = BlunderKind>) -> BlunderCounts {
        let mut counts = BlunderCounts::default();
        for kind in kinds {
            match kind {
                BlunderKind::WinToLoss => counts.win_to_loss += 1,
                BlunderKind::TieToLoss => counts.tie_to_loss += 1,
                BlunderKind::WinToTie => counts.win_to_tie += 1,
            }
        }
        counts
    }

    pub fn total(self) -> u64 {
        self.win_to_tie + self.win_to_loss + self.tie_to_loss
    }
}

/// Worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum BlunderKind {
    WinToLoss,
    TieToLoss,
    WinToTie,
}

impl BlunderKind {
    pub fn of(before: Grade, after: Grade) -> Option<BlunderKind> {
        match (before, after) {
            (Grade::Win, Grade::Loss) => Some(BlunderKind::WinToLoss),
            (Grade::Tie, Grade::Loss) => Some(BlunderKind::TieToLoss),
            (Grade::Win, Grade::Tie) => Some(BlunderKind::WinToTie),
            _ => None,
        }
    }
}

impl fmt::Display for BlunderKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            BlunderKind::WinToLoss => "win to loss",
            BlunderKind::TieToLoss => "tie to loss",
            BlunderKind::WinToTie => "win to tie",
        })
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Blunder {
    pub seat: Mark,
    pub kind: BlunderKind,
    /// Before the move: a space, `X` or `O` for each cell.
    pub board: String,
    /// A way to that board.
    pub moves: Vec<Cell>,
    pub played: Cell,
    pub best: Vec<Cell>,
}

/// A position in which the bot does better or worse than its baseline.
#[derive(Debug, Clone, Serialize)]
pub struct Change {
    pub seat: Mark,
    /// Written like a blunder's.
    pub board: String,
    /// A way to that board.
    pub moves: Vec<Cell>,
    /// The bot's worst move there now, unless it forfeits.
    pub played: Option<Cell>,
    /// Its moves there in the baseline.
    pub played_before: Vec<Cell>,
    /// The moves that keep the position's value, on a board that can be solved.
    pub best: Vec<Cell>,
    /// Completes a sentence that starts with the bot's name.
    pub message: String,
}

impl Change {
    /// Whether the bot answers differently here, rather than further on.
    pub fn is_new_move(&self) -> bool {
        self.played.as_slice() != self.played_before
    }
}
