//! Ranking: points, then head to head, Sonneborn-Berger and wins.

use super::summary::{RankedBy, Results};
use crate::game::{BySeat, Mark};
use std::ops::Add;

impl Results {
    pub fn points(self) -> f64 {
        self.wins as f64 + self.ties as f64 / 2.0
    }

    /// Points for each game played.
    pub fn share(self) -> Option<f64> {
        (self.games > 0).then(|| self.points() / self.games as f64)
    }
}

impl Add for Results {
    type Output = Results;

    fn add(self, other: Results) -> Results {
        Results {
            games: self.games + other.games,
            wins: self.wins + other.wins,
            ties: self.ties + other.ties,
            losses: self.losses + other.losses,
            forfeits: self.forfeits + other.forfeits,
        }
    }
}

/// The games between two bots in one seating.
pub struct Meeting {
    pub bots: BySeat<usize>,
    pub games: u64,
    pub points: BySeat<f64>,
}

pub struct Place {
    pub bot: usize,
    pub rank: usize,
    pub sonneborn_berger: f64,
}

/// Best first. Bots that stay level keep their order in `totals`. A knockout has no tie-breaks.
pub fn rank(
    totals: &[Results],
    scores: &[f64],
    meetings: impl Iterator<Item = Meeting>,
    by: RankedBy,
) -> Vec<Place> {
    let score = |bot: usize| scores[bot];
    let mut sonneborn_berger = vec![0.0; totals.len()];
    // Points and games against the bots with the same score.
    let mut among_level = vec![(0.0, 0); totals.len()];
    for meeting in meetings.filter(|meeting| meeting.bots.x != meeting.bots.o) {
        for seat in Mark::BOTH {
            let (bot, opponent) = (meeting.bots[seat], meeting.bots[seat.other()]);
            sonneborn_berger[bot] += meeting.points[seat] * totals[opponent].points();
            if score(bot) == score(opponent) {
                among_level[bot].0 += meeting.points[seat];
                among_level[bot].1 += meeting.games;
            }
        }
    }
    let head_to_head = |bot: usize| match (by, among_level[bot]) {
        (RankedBy::Points | RankedBy::Round, (points, _)) => points,
        (RankedBy::Share, (_, 0)) => 0.5,
        (RankedBy::Share, (points, games)) => points / games as f64,
    };
    let key = |bot: usize| match by {
        RankedBy::Round => [score(bot), 0.0, 0.0, 0.0],
        _ => [score(bot), head_to_head(bot), sonneborn_berger[bot], totals[bot].wins as f64],
    };
    let place = |(bot, rank)| Place { bot, rank, sonneborn_berger: sonneborn_berger[bot] };
    in_order(totals.len(), key).into_iter().map(place).collect()
}

/// Each bot with its rank, the highest key first. Bots with equal keys share a rank.
pub fn in_order<K: PartialOrd>(bots: usize, key: impl Fn(usize) -> K) -> Vec<(usize, usize)> {
    let mut order: Vec<usize> = (0..bots).collect();
    order.sort_by(|&a, &b| key(b).partial_cmp(&key(a)).unwrap_or(std::cmp::Ordering::Equal));
    let mut places = Vec::with_capacity(bots);
    for level in order.chunk_by(|&a, &b| key(a) == key(b)) {
        let rank = places.len() + 1;
        places.extend(level.iter().map(|&bot| (bot, rank)));
    }
    places
}
