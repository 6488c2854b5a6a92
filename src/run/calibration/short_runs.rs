//! Holds intervals and likelihoods to their error rates from 2 games to 100.

use super::model::{Model, Seating};
use super::{Experiment, Mix, Rate};
use crate::game::Dice;
use crate::record::{Gates, Header, RunKind};
use crate::score::Tally;
use crate::score::test_games::{game, header};

const GAMES: [u64; 10] = [2, 4, 6, 10, 14, 20, 30, 40, 60, 100];

fn runs() -> u64 {
    20 * std::env::var("CALIBRATION_RUNS").map_or(10, |runs| runs.parse().unwrap())
}

#[test]
fn a_match_of_any_length_claims_no_more_than_it_knows() {
    for bots in ["equal", "unequal"] {
        let mix = Mix { bots, play: "random", openings: "none", forfeits: "none" };
        let experiment = Experiment::new(mix, &[]);
        for games in GAMES {
            let [mut shown, mut missed, mut superior] = [Rate::default(); 3];
            for seed in 0..runs() {
                let it = experiment.run(games << 32 | seed, games, None).comparison.unwrap();
                let off_by = it.elo.map(|elo| (elo - experiment.true_elo).abs());
                shown.add(it.elo_error.is_some());
                missed.add(it.elo_error.is_some() && off_by > it.elo_error);
                superior.add(it.los_percent.is_some_and(|los| (los - 50.0).abs() > 47.5));
            }
            let rates = [shown, missed, superior].map(Rate::percent);
            println!("match, {bots}, {games} games: shown, missed, superior {rates:.1?}");
            assert!(missed.is_at_most_five_percent(), "{bots}, {games}: {missed:?}");
            assert!(bots != "equal" || superior.is_at_most_five_percent(), "{games}: {superior:?}");
            assert!(games < 40 || shown.percent() > 90.0, "{bots}, {games}: {shown:?}");
            assert!(games < 100 || bots == "equal" || superior.percent() > 25.0, "{superior:?}");
        }
    }
}

/// Equal bots all have the rating 0.
#[test]
fn the_ratings_of_a_short_tournament_claim_no_more_than_they_know() {
    const NAMES: [&str; 11] = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k"];
    let sizes = [(2, 1), (2, 5), (2, 10), (2, 50), (3, 1), (3, 5), (3, 15), (6, 2), (11, 1)];
    for alertness in [0.0, 1.0] {
        let bot = Model { alertness, is_deterministic: false, forfeit_chance: 0.0 };
        let mut seating = Seating::new(bot, bot);
        seating.expected_score(&[]);
        for (bots, rounds) in sizes {
            let names = &NAMES[..bots];
            let header = Header { kind: RunKind::Tournament, ..header(names) };
            let pairs = names.iter().flat_map(|x| names.iter().map(move |o| (x, o)));
            let pairs: Vec<_> = pairs.filter(|(x, o)| x != o).collect();
            let [mut shown, mut missed] = [Rate::default(); 2];
            for seed in 0..runs() {
                let mut tally = Tally::new(&header, Gates::default());
                let mut dice = Dice::new(seed, &[bots as u64, rounds as u64]);
                for (number, (x, o)) in (1..).zip(pairs.repeat(rounds)) {
                    let mut played = game(number, x, o, Default::default());
                    played.moves.clear();
                    seating.play(&mut played, &mut dice);
                    tally.add(&played);
                }
                let a = tally.summary().standings.into_iter().find(|it| it.name == "a").unwrap();
                shown.add(a.elo_error.is_some());
                missed.add(a.elo_error.is_some() && a.elo.map(f64::abs) > a.elo_error);
            }
            let (games, rates) = (2 * (bots - 1) * rounds, [shown, missed].map(Rate::percent));
            println!("{bots} bots, {games} games each, alertness {alertness}: {rates:.1?}");
            assert!(missed.is_at_most_five_percent(), "{bots} bots, {games} games: {missed:?}");
            assert!(games < 40 || shown.percent() > 90.0, "{bots} bots: {shown:?}");
        }
    }
}
