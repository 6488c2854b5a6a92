//! Runs the sequential test over a match's games, and says what it found.

use super::interim::Ratios;
use super::match_samples::{MatchSamples, SubjectGame};
use super::sprt;
use super::summary::{SprtState, Verdict};
use crate::record::SprtSettings;
use crate::text::count;
use std::collections::HashMap;

/// A test is given up after this many samples in a row that only repeat.
const MAX_REPEATS: u64 = 100;

/// And after this many games in a row with a forfeit by the opponent in every sample.
const MAX_FORFEITED_GAMES: u64 = 200;

/// Takes games in schedule order, since those that finish first are the short ones.
#[derive(Debug)]
pub struct SequentialTest {
    settings: SprtSettings,
    has_openings: bool,
    next_game: u32,
    early: HashMap<u32, SubjectGame>,
    llr: f64,
    /// The table alone would pass, so the games without a forfeit have the last word.
    is_held_back: bool,
    /// The most independent samples that there have been, and the games since.
    most_samples: u64,
    games_without_news: u64,
    is_given_up: bool,
}

impl SequentialTest {
    pub fn new(settings: SprtSettings, has_openings: bool) -> SequentialTest {
        SequentialTest {
            settings,
            has_openings,
            next_game: 1,
            early: HashMap::new(),
            llr: 0.0,
            is_held_back: false,
            most_samples: 0,
            games_without_news: 0,
            is_given_up: false,
        }
    }

    pub fn add(&mut self, game: SubjectGame, samples: &mut MatchSamples) {
        if self.is_over() {
            return;
        }
        self.early.insert(game.sample.game, game);
        while !self.is_over()
            && let Some(game) = self.early.remove(&self.next_game)
        {
            samples.add(game);
            if u64::from(self.next_game) % samples.games_per_sample() == 0 {
                self.update(samples);
            }
            self.next_game += 1;
        }
    }

    /// A forfeit is a loss and a win, which is fair between bots that both forfeit. So that no
    /// test passes on the opponent's forfeits, the games that were played out must pass it too.
    fn update(&mut self, samples: &MatchSamples) {
        let (counts, upper) = (samples.counts(), sprt::bounds(&self.settings).1);
        let by_table = sprt::llr(&self.settings, &counts);
        self.llr = by_table;
        if by_table >= upper {
            self.llr = by_table.min(sprt::llr(&self.settings, &samples.played_out_counts()));
        }
        self.is_held_back = by_table >= upper && self.llr < upper;

        let total = counts.iter().sum();
        if samples.only_repeats() && total <= self.most_samples {
            self.games_without_news += samples.games_per_sample();
        } else {
            self.games_without_news = 0;
        }
        self.most_samples = self.most_samples.max(total);
        let only_repeats = self.games_without_news >= MAX_REPEATS * samples.games_per_sample();
        self.is_given_up = (only_repeats && samples.has_sound_opponent())
            || samples.games_without_sound_opponent() >= MAX_FORFEITED_GAMES;
    }

    pub fn ratios(&self, samples: &MatchSamples) -> Ratios {
        let [all, played_out] = [samples.counts(), samples.played_out_counts()]
            .map(|it| sprt::llr(&self.settings, &it));
        Ratios { all, played_out }
    }

    pub fn is_over(&self) -> bool {
        self.has_reached_a_bound() || self.is_given_up
    }

    pub fn has_reached_a_bound(&self) -> bool {
        let (lower, upper) = sprt::bounds(&self.settings);
        self.llr <= lower || self.llr >= upper
    }

    pub fn state(&self, opponent: &str, samples: &MatchSamples) -> SprtState {
        let SprtSettings { subject, elo0, elo1, .. } = &self.settings;
        let (lower_bound, upper_bound) = sprt::bounds(&self.settings);
        let noun = if samples.games_per_sample() == 2 { "pair" } else { "game" };
        let so_far = count(samples.counts().iter().sum::<u64>(), noun);
        let leads_by = |lead: String| {
            let mut message = format!(
                "After {so_far}, {subject}'s lead over {opponent} \
                 is judged to be {lead}."
            );
            if self.is_held_back {
                message += " That leaves out forfeited games, which cannot make a test pass.";
            }
            message
        };
        let (verdict, message) = if samples.only_seat().is_some() {
            let message = "The bots kept their seats, so the test cannot say which is stronger.";
            (Verdict::Undecided, message.into())
        } else if self.llr >= upper_bound {
            (Verdict::Passed, leads_by(format!("{elo1} Elo or more, rather than {elo0} or less")))
        } else if self.llr <= lower_bound {
            (Verdict::Failed, leads_by(format!("{elo0} Elo or less, rather than {elo1} or more")))
        } else if !samples.has_sound_opponent() {
            let message = format!("No {noun} was played out without a forfeit by {opponent}.");
            (Verdict::NoEvidence, message)
        } else {
            (Verdict::Undecided, self.why_undecided(opponent, &so_far, samples))
        };
        let settings = self.settings.clone();
        SprtState { settings, llr: self.llr, lower_bound, upper_bound, verdict, message }
    }

    fn why_undecided(&self, opponent: &str, so_far: &str, samples: &MatchSamples) -> String {
        if samples.games_without_sound_opponent() >= MAX_FORFEITED_GAMES {
            format!("The test was stopped after {so_far}, because {opponent} keeps forfeiting.")
        } else if samples.only_repeats() {
            let remedy = match self.has_openings {
                true => "they need more different openings",
                false => "vary the games with --openings",
            };
            format!("The bots keep repeating {so_far}, which is too little to decide; {remedy}.")
        } else if self.is_held_back {
            format!(
                "Undecided after {so_far}: the lead rests on {opponent}'s forfeits, \
                 and the other games are too few to decide."
            )
        } else {
            format!("Undecided after {so_far}; allow more with --games.")
        }
    }
}
