//! A knockout's part of the summary.

use crate::record::{Bracket, DecidedBy, Entrant, Side, Tie};
use serde::Serialize;

#[derive(Debug, Clone, Serialize)]
pub struct Knockout {
    /// `None` until the final is decided.
    pub winner: Option<String>,
    /// From the first round to the final.
    pub bracket: Vec<Round>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Round {
    pub name: String,
    /// From the top. The winners of two neighbours meet in the next round.
    pub ties: Vec<TieSummary>,
}

#[derive(Debug, Clone, Serialize)]
pub struct TieSummary {
    /// `None` until it is known, and for the empty place of a bye.
    pub sides: [Option<SideSummary>; 2],
    /// Those played so far.
    pub games: u64,
    pub first_game: Option<u64>,
    pub winner: Option<String>,
    pub decided_by: Option<DecidedBy>,
}

#[derive(Debug, Clone, Serialize)]
pub struct SideSummary {
    pub name: String,
    /// From 1.
    pub seed: usize,
    pub points: f64,
    pub forfeits: u64,
}

impl Knockout {
    pub fn of(bracket: &Bracket, bots: &[Entrant]) -> Knockout {
        let side = |side: Side| SideSummary {
            name: bots[side.bot].name.clone(),
            seed: side.bot + 1,
            points: side.half_points as f64 / 2.0,
            forfeits: side.forfeits,
        };
        let tie = |tie: &Tie| TieSummary {
            sides: tie.sides.map(|known| known.map(side)),
            games: tie.played,
            first_game: tie.games.clone().next(),
            winner: tie.result.map(|(bot, _)| bots[bot].name.clone()),
            decided_by: tie.result.map(|(_, reason)| reason),
        };
        let round = |ties: &[Tie]| Round {
            name: round_name(ties.len()),
            ties: ties.iter().map(tie).collect(),
        };
        let bracket: Vec<Round> = bracket.rounds().into_iter().map(round).collect();
        let winner = bracket.last().and_then(|last| last.ties[0].winner.clone());
        Knockout { winner, bracket }
    }

    /// As many as a page can show: those of up to 64 bots.
    pub fn last_rounds(&self) -> &[Round] {
        const MAX_ROUNDS: usize = 6;
        &self.bracket[self.bracket.len().saturating_sub(MAX_ROUNDS)..]
    }

    /// The earliest round that is not over.
    pub fn current_round(&self) -> Option<&Round> {
        self.bracket.iter().find(|round| round.ties.iter().any(|tie| tie.winner.is_none()))
    }
}

/// How many rounds each bot has come through.
pub fn rounds_survived(bracket: &Bracket, bots: usize) -> Vec<usize> {
    let mut rounds = vec![0; bots];
    for (bot, _) in bracket.rounds().into_iter().flatten().filter_map(|tie| tie.result) {
        rounds[bot] += 1;
    }
    rounds
}

fn round_name(ties: usize) -> String {
    match ties {
        1 => "Final".into(),
        2 => "Semi-finals".into(),
        4 => "Quarter-finals".into(),
        _ => format!("Round of {}", 2 * ties),
    }
}
