//! How the subject of a match compares with its opponent, and the sequential test of that.

use super::distinct::fingerprint;
use super::elo::Estimate;
use super::evidence::{half_points, is_evidence};
use super::samples::{Sample, Samples};
use super::sprt;
use super::summary::{Comparison, SprtState, Verdict};
use crate::game::Mark;
use crate::record::{GameRecord, Header, RunKind, Schedule, Shard, SprtSettings};
use crate::text::count;
use std::collections::BTreeMap;

/// This many repeats running, with nothing ever having varied, end a test.
const MOST_REPEATS: u64 = 100;

/// This many games from the start, with no evidence among them, end a test.
const MOST_WITHOUT_EVIDENCE: u64 = 200;

const GAME_SCORES: usize = 3;
const PAIR_SCORES: usize = 5;

/// One game from the subject's side. It has no sample if it is no evidence.
#[derive(Debug, Clone, Copy)]
struct Played {
    opening: u64,
    sample: Option<Sample>,
}

#[derive(Debug)]
pub struct MatchTally {
    subject: String,
    opponent: String,
    evidence: Evidence,
    test: Option<Test>,
}

impl MatchTally {
    /// `None` unless the run is a match. A test's own subject comes before `subject`.
    pub fn new(header: &Header, subject: &str) -> Option<MatchTally> {
        let (RunKind::Match, [first, second]) = (header.kind, &header.bots[..]) else {
            return None;
        };
        let subject = header.sprt.as_ref().map_or(subject, |settings| &settings.subject);
        let (subject, opponent) =
            if subject == second.name { (second, first) } else { (first, second) };
        let shard = header.shard.unwrap_or(Shard { index: 1, count: 1 });
        // The two games of a pair fall to different shards.
        let is_paired = Schedule::new(header).round_length() == 2 && shard.count == 1;
        Some(MatchTally {
            subject: subject.name.clone(),
            opponent: opponent.name.clone(),
            evidence: Evidence { is_paired, ..Evidence::default() },
            test: header.sprt.clone().map(|settings| Test {
                settings,
                next_game: shard.index,
                stride: shard.count,
                early: BTreeMap::new(),
                llr: 0.0,
                repeats_running: 0,
                has_evidence: false,
            }),
        })
    }

    pub fn add(&mut self, game: &GameRecord, opening: u64, digest: u16) {
        let seat = if game.x == self.subject { Mark::X } else { Mark::O };
        let sample = Sample { half_points: half_points(game, seat), digest };
        let played = Played { opening, sample: is_evidence(game, seat).then_some(sample) };
        match &mut self.test {
            Some(test) => test.add(game.game, played, &mut self.evidence),
            None => drop(self.evidence.add(game.game, played)),
        }
    }

    pub fn is_decided(&self) -> bool {
        self.test.as_ref().is_some_and(Test::is_over)
    }

    pub fn comparison(&self) -> Comparison {
        let samples = self.evidence.counts();
        let Estimate { elo, elo_error, normalized_elo, normalized_elo_error, los_percent } =
            Estimate::of(&samples);
        Comparison {
            subject: self.subject.clone(),
            opponent: self.opponent.clone(),
            samples,
            elo,
            elo_error,
            normalized_elo,
            normalized_elo_error,
            los_percent,
            sprt: self.test.as_ref().map(|test| test.state(&self.opponent, &self.evidence)),
        }
    }
}

/// The games that count, singly or in pairs.
#[derive(Debug, Default)]
struct Evidence {
    is_paired: bool,
    /// By round, the games whose partner has not come yet.
    halves: BTreeMap<u64, Option<Sample>>,
    samples: Samples<PAIR_SCORES>,
}

impl Evidence {
    /// If the game completes a sample, says whether that is more than a repeat.
    fn add(&mut self, game: u64, played: Played) -> Option<bool> {
        let sample = if self.is_paired { self.pair(game, played.sample) } else { played.sample };
        Some(self.samples.add(played.opening, sample?))
    }

    /// A pair with one game that is no evidence is dropped whole, to keep the seats balanced.
    fn pair(&mut self, game: u64, half: Option<Sample>) -> Option<Sample> {
        let round = game.div_ceil(2);
        let Some(partner) = self.halves.remove(&round) else {
            self.halves.insert(round, half);
            return None;
        };
        let (a, b) = (half?, partner?);
        let digest = fingerprint((a.digest.min(b.digest), a.digest.max(b.digest))) as u16;
        Some(Sample { half_points: a.half_points + b.half_points, digest })
    }

    fn counts(&self) -> Vec<u64> {
        let scores = if self.is_paired { PAIR_SCORES } else { GAME_SCORES };
        self.samples.independent()[..scores].to_vec()
    }
}

/// Takes games in schedule order, since those that finish first are the short ones.
#[derive(Debug)]
struct Test {
    settings: SprtSettings,
    next_game: u64,
    stride: u64,
    early: BTreeMap<u64, Played>,
    llr: f64,
    repeats_running: u64,
    has_evidence: bool,
}

impl Test {
    fn add(&mut self, game: u64, played: Played, evidence: &mut Evidence) {
        if self.is_over() {
            return;
        }
        self.early.insert(game, played);
        while !self.is_over()
            && let Some(played) = self.early.remove(&self.next_game)
        {
            match evidence.add(self.next_game, played) {
                Some(true) => {
                    self.llr = sprt::llr(&self.settings, &evidence.counts());
                    (self.repeats_running, self.has_evidence) = (0, true);
                }
                Some(false) => self.repeats_running += 1,
                None => {}
            }
            self.next_game += self.stride;
        }
    }

    fn is_over(&self) -> bool {
        let (lower, upper) = sprt::bounds(&self.settings);
        let is_hopeless = self.repeats_running >= MOST_REPEATS
            || (!self.has_evidence && self.next_game / self.stride > MOST_WITHOUT_EVIDENCE);
        self.llr <= lower || self.llr >= upper || is_hopeless
    }

    fn state(&self, opponent: &str, evidence: &Evidence) -> SprtState {
        let SprtSettings { subject, elo0, elo1, .. } = &self.settings;
        let (lower_bound, upper_bound) = sprt::bounds(&self.settings);
        let samples: u64 = evidence.counts().iter().sum();
        let noun = if evidence.is_paired { "pair" } else { "game" };
        let so_far = count(samples, noun);
        let leads_by = |likely: &f64, unlikely: &f64| {
            format!(
                "After {so_far}, {subject}'s lead over {opponent} \
                 is taken to be {likely} Elo rather than {unlikely}."
            )
        };
        let (verdict, message) = if self.llr >= upper_bound {
            (Verdict::Passed, leads_by(elo1, elo0))
        } else if self.llr <= lower_bound {
            (Verdict::Failed, leads_by(elo0, elo1))
        } else if samples == 0 {
            let message = format!("No {noun} was played out without a forfeit by {opponent}.");
            (Verdict::NoEvidence, message)
        } else if evidence.samples.only_repeats() {
            let message = format!(
                "The bots only repeat {so_far}, too few to decide; \
                 vary them with --openings, or use `referee audit`."
            );
            (Verdict::Undecided, message)
        } else {
            (Verdict::Undecided, format!("Undecided after {so_far}; allow more with --games."))
        };
        let settings = self.settings.clone();
        SprtState { settings, llr: self.llr, lower_bound, upper_bound, verdict, message }
    }
}
