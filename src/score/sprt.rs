//! The sequential probability ratio test, by Michel Van den Bergh's generalized likelihood ratio.

use super::elo::{self, NORMALIZED_ELO_PER_DEVIATION};
use crate::record::{SprtModel, SprtSettings};

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum SettingsError {
    #[error("the {name} model takes --sprt bounds from -{most} to {most}, not {elo0},{elo1}")]
    Range { name: &'static str, most: f64, elo0: f64, elo1: f64 },
    #[error(
        "--sprt {0},{1} needs the lower bound first: \
         0,5 asks \"is it better\" and -5,0 \"is it no worse\""
    )]
    Order(f64, f64),
    #[error("{0} is an error rate above 0 and below 0.5, such as 0.05")]
    Rate(&'static str),
}

/// Stands in for a count of zero, so that every outcome stays possible.
const RARE: f64 = 0.001;

/// Beyond these, a hypothesis expects a score too close to 0 or 1 to be fitted.
const MAX_LOGISTIC_ELO: f64 = 1000.0;
const MAX_NORMALIZED_ELO: f64 = 200.0;

/// Refuses settings that cannot give a finite figure.
pub fn check(settings: &SprtSettings) -> Result<(), SettingsError> {
    let SprtSettings { elo0, elo1, alpha, beta, model, .. } = *settings;
    let (most, name) = match model {
        SprtModel::Logistic => (MAX_LOGISTIC_ELO, "logistic"),
        SprtModel::Normalized => (MAX_NORMALIZED_ELO, "normalized"),
    };
    if ![elo0, elo1].iter().all(|elo| elo.abs() <= most) {
        return Err(SettingsError::Range { name, most, elo0, elo1 });
    }
    if elo0 >= elo1 {
        return Err(SettingsError::Order(elo0, elo1));
    }
    for (flag, rate) in [("--alpha", alpha), ("--beta", beta)] {
        if !(rate.is_normal() && (0.0..0.5).contains(&rate)) {
            return Err(SettingsError::Rate(flag));
        }
    }
    Ok(())
}

/// The log-likelihood ratios at which the test accepts `elo0`, and `elo1`.
pub fn bounds(settings: &SprtSettings) -> (f64, f64) {
    let SprtSettings { alpha, beta, .. } = *settings;
    ((beta / (1.0 - alpha)).ln(), ((1.0 - beta) / alpha).ln())
}

/// The log-likelihood ratio of `elo1` to `elo0`, given the number of samples with each outcome.
pub fn llr(settings: &SprtSettings, counts: &[u64]) -> f64 {
    if counts.iter().all(|&count| count == 0) {
        return 0.0;
    }
    let counts: Vec<f64> = counts.iter().map(|&count| (count as f64).max(RARE)).collect();
    let total: f64 = counts.iter().sum();
    let observed: Vec<f64> = counts.iter().map(|count| count / total).collect();
    let [null, alternative] = [settings.elo0, settings.elo1].map(|elo| match settings.model {
        SprtModel::Logistic => fit_logistic(&observed, elo),
        SprtModel::Normalized => fit_normalized(&observed, elo),
    });
    let ratio: f64 = (0..counts.len()).map(|i| counts[i] * (alternative[i] / null[i]).ln()).sum();
    // Only a record edited to hold settings that `check` refuses can get here without a number.
    if ratio.is_finite() { ratio } else { 0.0 }
}

/// The likeliest distribution whose mean is the expected score of `elo`.
fn fit_logistic(observed: &[f64], elo: f64) -> Vec<f64> {
    let expected = elo::expected_score(elo);
    tilt(observed, elo::scores(observed.len()).map(|score| score - expected).collect())
}

/// The likeliest distribution whose mean lies `elo`'s number of deviations above one half.
fn fit_normalized(observed: &[f64], elo: f64) -> Vec<f64> {
    const MAX_ROUNDS: usize = 100;
    let outcomes = observed.len();
    let deviations = elo / NORMALIZED_ELO_PER_DEVIATION * elo::games_per_sample(outcomes).sqrt();
    let mut fitted = vec![1.0 / outcomes as f64; outcomes];
    for _ in 0..MAX_ROUNDS {
        let (mean, variance) = elo::moments(&fitted);
        let offset = |score: f64| {
            let spread = 1.0 + (score - mean).powi(2) / variance;
            score - 0.5 - deviations * variance.sqrt() * spread / 2.0
        };
        let next = tilt(observed, elo::scores(outcomes).map(offset).collect());
        let is_settled = next.iter().zip(&fitted).all(|(a, b)| (a - b).abs() <= 1e-10 * a);
        fitted = next;
        if is_settled {
            break;
        }
    }
    fitted
}

/// The likeliest distribution, given the observed one, under which `offsets` average zero.
fn tilt(observed: &[f64], offsets: Vec<f64>) -> Vec<f64> {
    let tilted = |by: f64| observed.iter().zip(&offsets).map(move |(p, d)| p / (1.0 + by * d));
    let mut low = -1.0 / offsets.iter().copied().fold(f64::MIN, f64::max);
    let mut high = -1.0 / offsets.iter().copied().fold(f64::MAX, f64::min);
    for _ in 0..u64::BITS {
        let middle = low.midpoint(high);
        let mean: f64 = tilted(middle).zip(&offsets).map(|(p, d)| p * d).sum();
        if mean > 0.0 { low = middle } else { high = middle }
    }
    tilted(low.midpoint(high)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Dice;
    use crate::score::test_games::{draw, reference_cases, test_of};
    use SprtModel::{Logistic, Normalized};

    #[test]
    fn the_reference_cases_are_reproduced() {
        let mut checked = 0;
        for (case, counts) in reference_cases("sprt_cases") {
            let Ok(model) = serde_json::from_value(case["model"].clone()) else { continue };
            let number = |path: &str| case.pointer(path).unwrap().as_f64().unwrap();
            let settings = test_of(number("/elo0"), number("/elo1"), model);
            let (ratio, (lower, upper)) = (llr(&settings, &counts), bounds(&settings));
            assert!((ratio - number("/published/llr")).abs() < number("/tolerance"), "{case}");
            assert!((ratio - number("/recomputed/llr")).abs() < 1e-3, "{ratio} for {case}");
            assert!((lower - number("/recomputed/lower_bound")).abs() < 1e-5);
            assert!((upper - number("/recomputed/upper_bound")).abs() < 1e-5);
            checked += 1;
        }
        assert_eq!(checked, 10);
    }

    #[test]
    fn a_lopsided_score_points_the_right_way_at_the_widest_bounds() {
        let losing: [&[u64]; 5] = [
            &[1, 0, 0],
            &[9_999_999, 0, 0],
            &[144, 3, 1, 0, 0],
            &[9_999_999, 0, 0, 0, 0],
            &[9, 1, 0],
        ];
        for (model, most) in [(Logistic, MAX_LOGISTIC_ELO), (Normalized, MAX_NORMALIZED_ELO)] {
            for (elo0, elo1) in [(-most, most), (0.0, most), (most - 1.0, most), (0.0, 5.0)] {
                let (settings, mirrored) =
                    (test_of(elo0, elo1, model), test_of(-elo1, -elo0, model));
                assert_eq!(check(&settings), Ok(()));
                for counts in losing {
                    let winning: Vec<u64> = counts.iter().rev().copied().collect();
                    assert!(llr(&settings, counts) < 0.0, "{settings:?} {counts:?}");
                    assert!(llr(&mirrored, &winning) > 0.0, "{mirrored:?} {winning:?}");
                }
                assert!(elo0 < 0.0 || llr(&settings, &[0, 500, 0]) < 0.0, "{settings:?}");
                assert_eq!(llr(&settings, &[0, 0, 0]), 0.0);
            }
        }
    }

    #[test]
    fn settings_that_give_no_figure_are_refused() {
        let sound = test_of(0.0, 5.0, Logistic);
        let unsound = [
            test_of(-1500.0, -500.0, Normalized),
            test_of(0.0, f64::INFINITY, Logistic),
            test_of(f64::NAN, 5.0, Logistic),
            test_of(5.0, 5.0, Logistic),
            SprtSettings { alpha: 0.0, ..sound.clone() },
            SprtSettings { beta: 0.5, ..sound.clone() },
            SprtSettings { beta: f64::NAN, ..sound.clone() },
        ];
        assert_eq!(check(&sound), Ok(()));
        for settings in unsound {
            assert!(check(&settings).is_err(), "{settings:?}");
        }
    }

    #[test]
    fn simulated_tests_err_about_as_often_as_alpha_and_beta_allow() {
        const RUNS: usize = 400;
        let settings = SprtSettings { alpha: 0.05, beta: 0.2, ..test_of(0.0, 70.44, Logistic) };
        let (lower, upper) = bounds(&settings);
        let mut dice = Dice::new(1, &[]);
        let mut passes = |chances: [f64; 3]| {
            let mut counts = [0; 3];
            loop {
                counts[draw(&mut dice, &chances)] += 1;
                match llr(&settings, &counts) {
                    ratio if ratio >= upper => return true,
                    ratio if ratio <= lower => return false,
                    _ => {}
                }
            }
        };
        // 70.44 Elo is a score of 60%.
        let false_passes = (0..RUNS).filter(|_| passes([0.35, 0.3, 0.35])).count();
        let false_failures = (0..RUNS).filter(|_| !passes([0.25, 0.3, 0.45])).count();
        assert!((8..=32).contains(&false_passes), "{false_passes} of {RUNS}");
        assert!((56..=104).contains(&false_failures), "{false_failures} of {RUNS}");
    }
}
