//! How the subject of a match compares with its opponent.

use super::elo::Estimate;
use super::interim::Ratios;
use super::match_samples::MatchSamples;
use super::repeats::Sample;
use super::sequential::SequentialTest;
use super::summary::Comparison;
use crate::game::Mark;
use crate::record::{GameRecord, Header, RunKind, Schedule};

#[derive(Debug)]
pub struct MatchTally {
    subject: String,
    opponent: String,
    samples: MatchSamples,
    test: Option<SequentialTest>,
}

impl MatchTally {
    /// `None` unless the run is a match. A test's own subject comes before `subject`.
    pub fn new(header: &Header, schedule: &Schedule, subject: &str) -> Option<MatchTally> {
        let (RunKind::Match, [first, second]) = (header.kind, &header.bots[..]) else {
            return None;
        };
        let subject = header.sprt.as_ref().map_or(subject, |settings| &settings.subject);
        let (subject, opponent) =
            if subject == second.name { (second, first) } else { (first, second) };
        // The two games of a pair fall to different shards.
        let is_whole = header.shard.is_none_or(|shard| shard.count == 1);
        Some(MatchTally {
            subject: subject.name.clone(),
            opponent: opponent.name.clone(),
            samples: MatchSamples::new(is_whole && schedule.round_length() == 2),
            test: (header.sprt.clone())
                .map(|settings| SequentialTest::new(settings, header.openings.is_some())),
        })
    }

    /// `sample` is the game's, from X's side.
    pub fn add(&mut self, game: &GameRecord, sample: Sample) {
        let seat = if game.x == self.subject { Mark::X } else { Mark::O };
        let game = MatchSamples::game(game, sample, seat);
        match &mut self.test {
            Some(test) => test.add(game, &mut self.samples),
            None => self.samples.add(game),
        }
    }

    pub fn is_decided(&self) -> bool {
        self.test.as_ref().is_some_and(SequentialTest::is_over)
    }

    pub fn ratios(&self) -> Option<Ratios> {
        self.test.as_ref().map(|test| test.ratios(&self.samples))
    }

    /// `is_rated` is false if either bot never moved, which leaves nothing to compare.
    pub fn comparison(&self, is_rated: bool) -> Comparison {
        let (samples, only_seat) = (self.samples.counts(), self.samples.only_seat());
        // From one seat, a lead may be only that of the first move.
        let is_fair = is_rated && only_seat.is_none();
        let mut estimate = if is_fair { Estimate::of(&samples) } else { Estimate::default() };
        // A test stops just when chance has made a lead look clearest.
        if self.test.as_ref().is_some_and(SequentialTest::has_reached_a_bound) {
            estimate = Estimate {
                elo: estimate.elo,
                normalized_elo: estimate.normalized_elo,
                ..Estimate::default()
            };
        }
        Comparison {
            subject: self.subject.clone(),
            opponent: self.opponent.clone(),
            only_seat,
            samples,
            left_out: self.samples.left_out(),
            elo: estimate.elo,
            elo_error: estimate.elo_error,
            normalized_elo: estimate.normalized_elo,
            normalized_elo_error: estimate.normalized_elo_error,
            los_percent: estimate.los_percent,
            sprt: self.test.as_ref().map(|test| test.state(&self.opponent, &self.samples)),
        }
    }
}
