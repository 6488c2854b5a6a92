//! Elo ratings by maximum likelihood, in Davidson's model of ties with an advantage for X.
//!
//! With `lead` = X's rating + the advantage − O's rating, in logits, a win for O, a tie and a win
//! for X have the odds `exp(−lead / 2) : exp(tie) : exp(lead / 2)`.

use super::cholesky::{Cholesky, dot};
use super::elo::{ELO_PER_LOGIT, Z_95};
use crate::game::BySeat;

/// A wide normal prior on every parameter keeps a perfect score's rating finite.
const PRIOR_DEVIATION_ELO: f64 = 800.0;
const PRIOR_VARIANCE: f64 =
    (PRIOR_DEVIATION_ELO / ELO_PER_LOGIT) * (PRIOR_DEVIATION_ELO / ELO_PER_LOGIT);

/// The fit takes time cubic in the bots, and a lobby can see any number of names.
const MOST_BOTS: usize = 1000;

/// The games between two bots in one seating.
pub struct Encounter {
    pub bots: BySeat<usize>,
    /// O's wins, ties, X's wins.
    pub counts: [u64; 3],
}

#[derive(Debug, Clone, Copy)]
pub struct Rating {
    pub elo: f64,
    /// Half the width of the 95% interval.
    pub error: f64,
}

#[derive(Debug)]
pub struct Ratings {
    /// Against the average of the rated bots. A bot without a rated game has none.
    pub bots: Vec<Option<Rating>>,
    pub first_move_elo: Option<f64>,
}

impl Ratings {
    pub fn none(bots: usize) -> Ratings {
        Ratings { bots: vec![None; bots], first_move_elo: None }
    }

    pub fn fit(bots: usize, encounters: impl Iterator<Item = Encounter>) -> Ratings {
        // Each rated bot gets a parameter, in order of appearance.
        let mut parameter_of = vec![None; bots];
        let mut rated = 0;
        let mut renumber = |bot: usize| {
            *parameter_of[bot].get_or_insert_with(|| {
                rated += 1;
                rated - 1
            })
        };
        let encounters = encounters
            .filter(|Encounter { bots, counts }| bots.x != bots.o && *counts != [0; 3])
            .map(|Encounter { bots, counts }| Encounter { bots: bots.map(&mut renumber), counts })
            .collect();
        if rated > MOST_BOTS {
            return Ratings::none(bots);
        }
        let model = Model { encounters, advantage: rated, tie: rated + 1 };
        let (best, curvature) = model.maximize();
        let rating = |parameter: usize| {
            // Games say nothing about the average rating, so its prior variance is no one's error.
            let variance = curvature.inverse_diagonal(parameter) - PRIOR_VARIANCE / rated as f64;
            let error = Z_95 * variance.max(0.0).sqrt();
            Rating { elo: to_elo(best[parameter]), error: to_elo(error) }
        };
        // When no bot changes seats, only the prior parts the advantage from the ratings.
        let mut seats = vec![BySeat::<bool>::default(); rated];
        for Encounter { bots, .. } in &model.encounters {
            (seats[bots.x].x, seats[bots.o].o) = (true, true);
        }
        let can_tell = seats.iter().any(|played| played.x && played.o);
        Ratings {
            bots: parameter_of.into_iter().map(|parameter| parameter.map(rating)).collect(),
            first_move_elo: can_tell.then(|| to_elo(best[model.advantage])),
        }
    }
}

/// To a hundredth, so that equal bots get equal figures and nobody gets minus zero.
fn to_elo(logits: f64) -> f64 {
    (logits * ELO_PER_LOGIT * 100.0).round() / 100.0 + 0.0
}

/// The parameters are the bots' ratings and then two more, whose indices these are.
struct Model {
    encounters: Vec<Encounter>,
    advantage: usize,
    tie: usize,
}

impl Model {
    /// Newton's method, halving any step that overshoots. The function is strictly concave.
    fn maximize(&self) -> (Vec<f64>, Cholesky) {
        const MOST_STEPS: usize = 100;
        const MOST_HALVINGS: i32 = 30;
        let mut point = vec![0.0; self.tie + 1];
        let (mut gradient, mut curvature) = self.derivatives(&point);
        for _ in 0..MOST_STEPS {
            let step = curvature.solve(&gradient);
            if dot(&step, &gradient) < 1e-12 {
                break;
            }
            let height = self.log_posterior(&point);
            let along = |halvings: i32| -> Vec<f64> {
                point.iter().zip(&step).map(|(at, by)| at + by / 2f64.powi(halvings)).collect()
            };
            match (0..MOST_HALVINGS).map(along).find(|next| self.log_posterior(next) > height) {
                Some(higher) => point = higher,
                None => break,
            }
            (gradient, curvature) = self.derivatives(&point);
        }
        (point, curvature)
    }

    /// In the order of `Encounter::counts`.
    fn log_chances(&self, point: &[f64], bots: BySeat<usize>) -> [f64; 3] {
        let lead = point[bots.x] + point[self.advantage] - point[bots.o];
        let logits = [-lead / 2.0, point[self.tie], lead / 2.0];
        let largest = logits.into_iter().fold(f64::MIN, f64::max);
        let total: f64 = logits.iter().map(|logit| (logit - largest).exp()).sum();
        logits.map(|logit| logit - largest - total.ln())
    }

    fn log_posterior(&self, point: &[f64]) -> f64 {
        let likelihood = |encounter: &Encounter| {
            dot(&encounter.counts.map(|n| n as f64), &self.log_chances(point, encounter.bots))
        };
        self.encounters.iter().map(likelihood).sum::<f64>()
            - dot(point, point) / (2.0 * PRIOR_VARIANCE)
    }

    /// The gradient of the log posterior, and its Hessian negated.
    fn derivatives(&self, point: &[f64]) -> (Vec<f64>, Cholesky) {
        let mut gradient: Vec<f64> = point.iter().map(|value| -value / PRIOR_VARIANCE).collect();
        let mut curvature: Vec<Vec<f64>> = (0..point.len()).map(|i| vec![0.0; i + 1]).collect();
        (0..point.len()).for_each(|i| curvature[i][i] = 1.0 / PRIOR_VARIANCE);
        for &Encounter { bots, counts } in &self.encounters {
            let counts = counts.map(|n| n as f64);
            let games: f64 = counts.iter().sum();
            let chances = self.log_chances(point, bots).map(f64::exp);
            // How each parameter moves the three logits, less how it moves their average.
            let slopes = [
                (bots.x, [-0.5, 0.0, 0.5]),
                (bots.o, [0.5, 0.0, -0.5]),
                (self.advantage, [-0.5, 0.0, 0.5]),
                (self.tie, [0.0, 1.0, 0.0]),
            ]
            .map(|(parameter, slope)| (parameter, slope.map(|s| s - dot(&slope, &chances))));
            for (i, a) in slopes {
                gradient[i] += dot(&counts, &a);
                for (j, b) in slopes.iter().filter(|(j, _)| *j <= i) {
                    let covariance: f64 = (0..3).map(|n| chances[n] * a[n] * b[n]).sum();
                    curvature[i][*j] += games * covariance;
                }
            }
        }
        (gradient, Cholesky::new(curvature))
    }
}
