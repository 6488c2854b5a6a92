//! The sequential probability ratio test, by Michel Van den Bergh's generalized likelihood ratio.

use super::elo::{self, NORMALIZED_ELO_PER_DEVIATION};
use crate::record::{SprtModel, SprtSettings};

/// Stands in for a count of zero, so that every outcome stays possible.
const RARE: f64 = 0.001;

/// Beyond these, a hypothesis expects a score too close to 0 or 1 to be fitted.
const MOST_LOGISTIC_ELO: f64 = 1000.0;
const MOST_NORMALIZED_ELO: f64 = 200.0;

/// Refuses settings that cannot give a finite figure.
pub fn check(settings: &SprtSettings) -> Result<(), String> {
    let SprtSettings { elo0, elo1, alpha, beta, model, .. } = *settings;
    let (most, name) = match model {
        SprtModel::Logistic => (MOST_LOGISTIC_ELO, "logistic"),
        SprtModel::Normalized => (MOST_NORMALIZED_ELO, "normalized"),
    };
    if ![elo0, elo1].iter().all(|elo| elo.abs() <= most) {
        return Err(format!(
            "the {name} model takes --sprt bounds from -{most} to {most}, not {elo0},{elo1}"
        ));
    }
    if elo0 >= elo1 {
        return Err(format!(
            "--sprt {elo0},{elo1} needs the lower bound first: \
             0,5 asks \"is it better\" and -5,0 \"is it no worse\""
        ));
    }
    for (flag, rate) in [("--alpha", alpha), ("--beta", beta)] {
        if !(rate.is_normal() && (0.0..0.5).contains(&rate)) {
            return Err(format!("{flag} is an error rate above 0 and below 0.5, such as 0.05"));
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
    const MOST_ROUNDS: usize = 100;
    let outcomes = observed.len();
    let deviations = elo / NORMALIZED_ELO_PER_DEVIATION * elo::games_per_sample(outcomes).sqrt();
    let mut fitted = vec![1.0 / outcomes as f64; outcomes];
    for _ in 0..MOST_ROUNDS {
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
