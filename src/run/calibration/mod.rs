//! Holds the comparison and the sequential test to their error rates, on bots of known strength.
//!
//! `CALIBRATION_RUNS=25 cargo test --lib calibration -- --nocapture` prints the manual's table.

mod model;
mod short_runs;

use super::openings;
use crate::game::{Cell, Dice, Mark, Rules};
use crate::record::{FaultKind, Gates, Header, Openings, SprtModel};
use crate::score::Tally;
use crate::score::summary::{Summary, Verdict};
use crate::score::test_games::{forfeit, game, header, test_of};
use crate::spec::openings::Source;
use model::{Model, Seating};
use std::collections::BTreeMap;

/// The distance between a test's bounds, one of which is the truth.
const BOUNDS_APART: f64 = 80.0;
const GAMES_FOR_AN_INTERVAL: u64 = 100;
const GAMES_FOR_A_TEST: u64 = 4_000;
const FORFEIT_CHANCE: f64 = 0.02;

#[derive(Debug, Clone, Copy)]
struct Mix {
    bots: &'static str,
    play: &'static str,
    openings: &'static str,
    forfeits: &'static str,
}

fn mixes() -> Vec<Mix> {
    let mut mixes = Vec::new();
    for bots in ["equal", "unequal"] {
        for play in ["random", "deterministic"] {
            for openings in ["none", "sorted", "random"] {
                for forfeits in ["none", "both", "subject", "opponent"] {
                    mixes.push(Mix { bots, play, openings, forfeits });
                }
            }
        }
    }
    mixes
}

/// How often something happened, and how often it could have.
#[derive(Debug, Clone, Copy, Default)]
struct Rate(u32, u32);

impl Rate {
    fn add(&mut self, has_happened: bool) {
        *self = Rate(self.0 + u32::from(has_happened), self.1 + 1);
    }

    fn percent(self) -> f64 {
        100.0 * f64::from(self.0) / f64::from(self.1)
    }

    /// 5%, with a point for the approximations in the formulas and three deviations for chance.
    fn is_at_most_five_percent(self) -> bool {
        let trials = f64::from(self.1);
        f64::from(self.0) <= 0.06 * trials + 3.0 * (0.06 * 0.94 * trials).sqrt() + 1.0
    }
}

#[derive(Debug, Clone, Copy, Default)]
struct Rates {
    false_passes: Rate,
    false_failures: Rate,
    undecided: Rate,
    missed_intervals: Rate,
}

struct Experiment {
    mix: Mix,
    /// With the subject as X, and as O.
    seatings: [Seating; 2],
    openings: Vec<Vec<Cell>>,
    /// In the table, and if the opponent never forfeited.
    true_elo: f64,
    elo_without_gifts: f64,
}

impl Experiment {
    fn new(mix: Mix, all_openings: &[Vec<Cell>]) -> Experiment {
        let bot = |alertness: f64, side: &str| Model {
            alertness,
            is_deterministic: mix.play == "deterministic",
            forfeit_chance: FORFEIT_CHANCE * f64::from(["both", side].contains(&mix.forfeits)),
        };
        let subject = bot(if mix.bots == "equal" { 0.3 } else { 0.6 }, "subject");
        let opponent = bot(0.3, "opponent");
        let openings = if mix.openings == "none" { vec![vec![]] } else { all_openings.to_vec() };
        let elo = |[as_x, as_o]: &mut [Seating; 2]| {
            let score = |opening: &Vec<Cell>| {
                let (x, o) = (as_x.expected_score(opening), 1.0 - as_o.expected_score(opening));
                x.midpoint(o)
            };
            let mean = openings.iter().map(score).sum::<f64>() / openings.len() as f64;
            (400.0 * (mean / (1.0 - mean)).log10()).clamp(-800.0, 800.0)
        };
        let against = |opponent| [Seating::new(subject, opponent), Seating::new(opponent, subject)];
        let mut seatings = against(opponent);
        let true_elo = elo(&mut seatings);
        let elo_without_gifts = match mix.forfeits {
            "opponent" => elo(&mut against(Model { forfeit_chance: 0.0, ..opponent })),
            _ => true_elo,
        };
        Experiment { mix, seatings, openings, true_elo, elo_without_gifts }
    }

    fn run(&self, seed: u64, games: u64, lower_bound: Option<f64>) -> Summary {
        let sprt = lower_bound.map(|elo| test_of(elo, elo + BOUNDS_APART, SprtModel::Logistic));
        let mut tally =
            Tally::new(&Header { swap: true, sprt, ..header(&["a", "b"]) }, Gates::default());
        let mut list = self.openings.clone();
        openings::shuffle(&mut list, seed);
        let mut dice = Dice::new(seed, &[1]);
        for index in 0..games {
            let (round, seating) = (index / 2, index % 2);
            let opening = match self.mix.openings {
                "random" => &list[Dice::new(seed, &[2, round]).below(list.len())],
                _ => &list[round as usize % list.len()],
            };
            let (x, o) = if seating == 0 { ("a", "b") } else { ("b", "a") };
            let mut played = game(index + 1, x, o, Default::default());
            (played.moves, played.forced) = (opening.clone(), opening.len());
            let at_fault: Option<Mark> =
                self.seatings[seating as usize].play(&mut played, &mut dice);
            if let Some(seat) = at_fault {
                played = forfeit(played, seat, FaultKind::HttpStatus);
            }
            tally.add(&played);
            if tally.is_decided() {
                break;
            }
        }
        tally.summary()
    }

    fn measure(&self, seed: u64, rates: &mut [&mut Rates]) {
        let verdict = |lower_bound| self.run(seed, GAMES_FOR_A_TEST, Some(lower_bound)).verdict();
        let at_lower_bound = verdict(self.elo_without_gifts);
        let at_upper_bound = verdict(self.elo_without_gifts - BOUNDS_APART);
        let comparison = self.run(seed, GAMES_FOR_AN_INTERVAL, None).comparison.unwrap();
        for rates in rates {
            rates.false_passes.add(at_lower_bound == Verdict::Passed);
            rates.false_failures.add(at_upper_bound == Verdict::Failed);
            rates.undecided.add(!matches!(at_upper_bound, Verdict::Passed | Verdict::Failed));
            if let (Some(elo), Some(error)) = (comparison.elo, comparison.elo_error) {
                rates.missed_intervals.add((elo - self.true_elo).abs() > error);
            }
        }
    }
}

#[test]
fn tests_err_as_rarely_as_they_say_and_intervals_hold_the_truth() {
    let runs: u64 = std::env::var("CALIBRATION_RUNS").map_or(8, |runs| runs.parse().unwrap());
    let Ok(Openings::List(all)) = openings::prepare(&Source::All(3), None, Rules::CLASSIC) else {
        panic!("3x3 has openings of three plies")
    };
    let mut rows: BTreeMap<[&str; 2], Rates> = BTreeMap::new();
    for (index, mix) in (0..).zip(mixes()) {
        let (experiment, mut own) = (Experiment::new(mix, &all), Rates::default());
        let keys = [
            ["bots", mix.bots],
            ["play", mix.play],
            ["openings", mix.openings],
            ["forfeits", mix.forfeits],
        ];
        for key in keys {
            rows.entry(key).or_default();
        }
        let shared = rows.iter_mut().filter(|(key, _)| keys.contains(key)).map(|(_, rates)| rates);
        let mut rates: Vec<&mut Rates> = shared.chain([&mut own]).collect();
        for run in 0..runs {
            experiment.measure(index * runs + run, &mut rates);
        }
        check(&format!("{mix:?}"), own);
        if (mix.play, mix.openings) == ("deterministic", "none") {
            assert!(own.undecided.percent() >= 80.0, "{mix:?} decided on repeats: {own:?}");
        }
    }
    for ([setting, value], rates) in &rows {
        let Rates { false_passes, false_failures, undecided, missed_intervals } = *rates;
        let [passes, failures, undecided, missed] =
            [false_passes, false_failures, undecided, missed_intervals].map(Rate::percent);
        let held = 100.0 - missed;
        println!(
            "| {setting}: {value} | {passes:.1}% | {failures:.1}% | {undecided:.0}% | {held:.1}% |"
        );
        check(&format!("{setting}: {value}"), *rates);
    }
    // A test that never decided, or an interval without end, would keep to every limit above.
    let random = rows[&["play", "random"]];
    assert!(random.undecided.percent() < 1.0 && random.false_passes.percent() > 1.0, "{random:?}");
    assert!(random.missed_intervals.percent() > 2.0, "{random:?}");
}

#[track_caller]
fn check(what: &str, rates: Rates) {
    let errors = [rates.false_passes, rates.false_failures, rates.missed_intervals];
    assert!(errors.into_iter().all(Rate::is_at_most_five_percent), "{what}: {rates:?}");
}
