//! The games of a match from its subject's side, singly or in pairs.

use super::distinct::fingerprint;
use super::repeats::{Sample, Samples};
use super::summary::{GAME_SCORES, LeftOut, PAIR_SCORES};
use crate::game::{BySeat, Mark};
use crate::record::GameRecord;
use std::collections::HashMap;

#[derive(Debug, Clone, Copy)]
pub struct SubjectGame {
    pub sample: Sample,
    pub seat: Mark,
    pub subject_forfeited: bool,
    pub opponent_forfeited: bool,
}

#[derive(Debug, Default)]
pub struct MatchSamples {
    is_paired: bool,
    /// By round, the games whose partner has not come yet.
    halves: HashMap<u32, SubjectGame>,
    /// Scored as in the table, where a forfeit is a loss and a win.
    scored: Samples<PAIR_SCORES>,
    /// Those of them without a forfeit.
    played_out: Samples<PAIR_SCORES>,
    has_taken: BySeat<bool>,
    both_forfeited: u64,
    partners_of_those: u64,
    /// Whether there is a sample in which the opponent did not forfeit, and the games since.
    has_sound_opponent: bool,
    games_without_sound_opponent: u64,
}

impl MatchSamples {
    pub fn new(is_paired: bool) -> MatchSamples {
        MatchSamples { is_paired, ..MatchSamples::default() }
    }

    pub fn game(game: &GameRecord, sample: Sample, seat: Mark) -> SubjectGame {
        SubjectGame {
            sample: Sample { half_points: game.half_points(seat), ..sample },
            seat,
            subject_forfeited: game.fault(seat).is_some(),
            opponent_forfeited: game.fault(seat.other()).is_some(),
        }
    }

    pub fn add(&mut self, game: SubjectGame) {
        self.has_taken[game.seat] = true;
        let round = game.sample.game.div_ceil(2);
        if !self.is_paired {
            self.count(&[game], game.sample);
        } else if let Some(partner) = self.halves.remove(&round) {
            self.count(&[game, partner], pair(game.sample, partner.sample));
        } else {
            self.halves.insert(round, game);
        }
    }

    fn count(&mut self, games: &[SubjectGame], sample: Sample) {
        if games.iter().any(|game| game.opponent_forfeited) {
            self.games_without_sound_opponent += games.len() as u64;
        } else {
            (self.has_sound_opponent, self.games_without_sound_opponent) = (true, 0);
        }
        let void = games.iter().filter(|it| it.subject_forfeited && it.opponent_forfeited).count();
        if void > 0 {
            // A pair goes whole, to keep the seats balanced.
            self.both_forfeited += void as u64;
            self.partners_of_those += (games.len() - void) as u64;
            return;
        }
        self.scored.add(sample);
        if !sample.has_forfeit {
            self.played_out.add(sample);
        }
    }

    /// The number of independent samples with each score, worst first.
    pub fn counts(&self) -> Vec<u64> {
        self.scored.independent()[..self.scores()].to_vec()
    }

    pub fn played_out_counts(&self) -> Vec<u64> {
        self.played_out.independent()[..self.scores()].to_vec()
    }

    fn scores(&self) -> usize {
        if self.is_paired { PAIR_SCORES } else { GAME_SCORES }
    }

    pub fn games_per_sample(&self) -> u64 {
        1 + u64::from(self.is_paired)
    }

    pub fn only_repeats(&self) -> bool {
        self.scored.only_repeats()
    }

    pub fn has_sound_opponent(&self) -> bool {
        self.has_sound_opponent
    }

    pub fn games_without_sound_opponent(&self) -> u64 {
        self.games_without_sound_opponent
    }

    /// The subject's seat, if it has taken no other.
    pub fn only_seat(&self) -> Option<Mark> {
        let is_only = |&seat: &Mark| self.has_taken[seat] && !self.has_taken[seat.other()];
        if self.is_paired { None } else { Mark::BOTH.into_iter().find(is_only) }
    }

    pub fn left_out(&self) -> LeftOut {
        let sum = |counts: [u64; PAIR_SCORES]| counts.iter().sum::<u64>();
        let repeats = sum(self.scored.all()) - sum(self.scored.independent());
        LeftOut {
            both_forfeited: self.both_forfeited,
            unpaired: self.partners_of_those + self.halves.len() as u64,
            repeats: repeats * self.games_per_sample(),
        }
    }
}

fn pair(a: Sample, b: Sample) -> Sample {
    let (first, second) = if a.game < b.game { (a, b) } else { (b, a) };
    Sample {
        digest: fingerprint((first.digest, second.digest)) as u16,
        half_points: a.half_points + b.half_points,
        has_forfeit: a.has_forfeit || b.has_forfeit,
        ..first
    }
}
