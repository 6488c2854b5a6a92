//! The Elo difference that a match shows, and how sure it is.

use std::f64::consts::{LN_10, SQRT_2};

/// Standard errors to either side of a 95% interval.
pub const Z_95: f64 = 1.959_963_984_540_054;

/// Elo for each unit of the natural logarithm of the odds.
pub const ELO_PER_LOGIT: f64 = 400.0 / LN_10;

/// Normalized Elo for each standard deviation of one game's score.
pub const NORMALIZED_ELO_PER_DEVIATION: f64 = 800.0 / LN_10;

/// How much the samples vary is known only once this many differ from the commonest.
const MIN_UNUSUAL_SAMPLES: u64 = 6;

/// From this many samples on, their variance is taken as exact, as other tools take it.
const MANY_SAMPLES: f64 = 100.0;

pub fn expected_score(elo: f64) -> f64 {
    1.0 / (1.0 + (-elo / ELO_PER_LOGIT).exp())
}

fn elo_of(score: f64) -> Option<f64> {
    (score > 0.0 && score < 1.0).then(|| ELO_PER_LOGIT * (score / (1.0 - score)).ln())
}

/// The scores, from 0 to 1, of a sample with this many outcomes: three for a game, five for a pair.
pub fn scores(outcomes: usize) -> impl Iterator<Item = f64> + Clone {
    (0..outcomes).map(move |outcome| outcome as f64 / (outcomes - 1) as f64)
}

pub fn games_per_sample(outcomes: usize) -> f64 {
    (outcomes / 2) as f64
}

/// The mean and the variance of the score, given a weight for each outcome.
pub fn moments(weights: &[f64]) -> (f64, f64) {
    let total: f64 = weights.iter().sum();
    let weighted = || weights.iter().zip(scores(weights.len()));
    let mean = weighted().map(|(weight, score)| weight * score).sum::<f64>() / total;
    let squares: f64 = weighted().map(|(weight, score)| weight * (score - mean).powi(2)).sum();
    (mean, squares / total)
}

/// Each figure is `None` where the samples leave it undefined, or are too few to vouch for it.
#[derive(Debug, Default, PartialEq)]
pub struct Estimate {
    pub elo: Option<f64>,
    pub elo_error: Option<f64>,
    pub normalized_elo: Option<f64>,
    pub normalized_elo_error: Option<f64>,
    pub los_percent: Option<f64>,
}

impl Estimate {
    /// `counts` holds the number of samples with each outcome, worst first.
    pub fn of(counts: &[u64]) -> Estimate {
        let weights: Vec<f64> = counts.iter().map(|&count| count as f64).collect();
        let samples: f64 = weights.iter().sum();
        if samples == 0.0 {
            return Estimate::default();
        }
        let (mean, variance) = moments(&weights);
        let elo = elo_of(mean);
        let commonest = counts.iter().max().unwrap_or(&0);
        if counts.iter().sum::<u64>() - commonest < MIN_UNUSUAL_SAMPLES {
            return Estimate { elo, ..Estimate::default() };
        }
        // Three fewer give the spread of Student's t, which allows for a variance low by chance.
        let error =
            (variance / if samples < MANY_SAMPLES { samples - 3.0 } else { samples }).sqrt();
        let interval = elo_of(mean - Z_95 * error).zip(elo_of(mean + Z_95 * error));
        let deviation = (variance * games_per_sample(counts.len())).sqrt();
        let normalized = |score: f64| score / deviation * NORMALIZED_ELO_PER_DEVIATION;
        Estimate {
            elo,
            elo_error: interval.map(|(low, high)| (high - low) / 2.0),
            normalized_elo: Some(normalized(mean - 0.5)),
            normalized_elo_error: Some(normalized(Z_95 * error)),
            los_percent: Some(50.0 * libm::erfc((0.5 - mean) / error / SQRT_2)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::score::test_games::reference_cases;

    #[test]
    fn the_reference_cases_are_reproduced() {
        let cases = reference_cases("elo_cases");
        assert_eq!(cases.len(), 6);
        for (case, counts) in cases {
            let estimate = Estimate::of(&counts);
            let figures = [
                ("elo", estimate.elo),
                ("elo_error", estimate.elo_error),
                ("nelo", estimate.normalized_elo),
                ("nelo_error", estimate.normalized_elo_error),
                ("los_percent", estimate.los_percent),
            ];
            for (key, figure) in figures {
                let off = |source: &str| Some((case[source][key].as_f64()? - figure?).abs());
                assert!(off("recomputed").unwrap() < 1e-5, "{key} of {counts:?}");
                assert!(off("published").is_none_or(|off| off < 0.01), "{key} of {counts:?}");
            }
        }
    }

    #[test]
    fn what_the_games_leave_undefined_has_no_figure() {
        for counts in [[0, 0, 0], [0, 0, 9], [9, 0, 0]] {
            assert_eq!(Estimate::of(&counts), Estimate::default());
        }
        assert_eq!(Estimate::of(&[0, 9, 0]), Estimate { elo: Some(0.0), ..Estimate::default() });
        let lopsided = Estimate::of(&[1, 0, 9]);
        assert!(lopsided.elo.is_some() && lopsided.elo_error.is_none());
        assert_eq!(Estimate::of(&[2, 3, 90]).los_percent, None);
    }

    #[test]
    fn few_samples_give_the_likelihood_of_students_t() {
        // These twenty scores have t = 2.1794 with 19 degrees of freedom, which is 97.9%.
        let likelihood = Estimate::of(&[4, 4, 12]).los_percent.unwrap();
        assert!((likelihood - 97.9).abs() < 0.2, "{likelihood}");
    }
}
