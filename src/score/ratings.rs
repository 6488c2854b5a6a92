//! Elo ratings on the scale of a match: a difference gives the expected score.
//!
//! With `lead` = X's rating + the first move's worth − O's rating, in logits, X expects to score
//! `1 / (1 + exp(−lead))`. The fit gives each bot the points that it took, as Ordo's does.

use super::cholesky::{Cholesky, dot};
use super::elo::{self, ELO_PER_LOGIT, Z_95};
use crate::game::BySeat;

/// A wide normal prior on every parameter keeps a perfect score's rating finite.
const PRIOR_DEVIATION_ELO: f64 = 800.0;
const PRIOR_VARIANCE: f64 =
    (PRIOR_DEVIATION_ELO / ELO_PER_LOGIT) * (PRIOR_DEVIATION_ELO / ELO_PER_LOGIT);

/// The fit takes time cubic in the bots, and a lobby can see any number of names.
const MAX_BOTS: usize = 1000;

/// A bot with fewer games than this, not counting repeats, gets no interval.
const MIN_GAMES: u64 = 20;

/// The games between two bots in one seating.
pub struct Encounter {
    pub bots: BySeat<usize>,
    /// O's wins, ties, X's wins.
    pub counts: [u32; 3],
    /// How many of the games are more than repeats.
    pub independent: u32,
}

impl Encounter {
    fn games(&self) -> f64 {
        self.counts.iter().sum::<u32>() as f64
    }

    fn x_points(&self) -> f64 {
        self.counts[2] as f64 + self.counts[1] as f64 / 2.0
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Rating {
    pub elo: f64,
    /// Half the width of the 95% interval.
    pub error: Option<f64>,
}

#[derive(Debug)]
pub struct Ratings {
    /// Against the average bot. A bot without a rated game has none.
    pub bots: Vec<Option<Rating>>,
    pub first_move_elo: Option<f64>,
}

impl Ratings {
    pub fn none(bots: usize) -> Ratings {
        Ratings { bots: vec![None; bots], first_move_elo: None }
    }

    /// `encounters` is gone through many times, since a million would be too large to hold.
    pub fn fit(bots: usize, encounters: impl Iterator<Item = Encounter> + Clone) -> Ratings {
        // Each rated bot gets a parameter, in order of appearance.
        let mut parameter_of = vec![None; bots];
        let mut rated = 0;
        let encounters = encounters.filter(|it| it.bots.x != it.bots.o && it.games() > 0.0);
        for bot in encounters.clone().flat_map(|it| [it.bots.x, it.bots.o]) {
            if parameter_of[bot].is_none() {
                parameter_of[bot] = Some(rated);
                rated += 1;
            }
        }
        let renumber = |bot: usize| parameter_of[bot].unwrap_or_default();
        let encounters = encounters.map(|it| Encounter { bots: it.bots.map(renumber), ..it });
        let mut games = vec![BySeat::<u64>::default(); rated];
        for Encounter { bots, independent, .. } in encounters.clone() {
            games[bots.x].x += u64::from(independent);
            games[bots.o].o += u64::from(independent);
        }
        // When no bot changes seats, nothing parts the first move's worth from the ratings.
        if rated > MAX_BOTS || !games.iter().any(|games| games.x > 0 && games.o > 0) {
            return Ratings::none(bots);
        }
        let independent: f64 = encounters.clone().map(|it| it.independent as f64).sum();
        let game_weight = independent / encounters.clone().map(|it| it.games()).sum::<f64>();
        let model = Model { encounters, advantage: rated, game_weight };
        let (best, curvature) = model.maximize();
        let (weights, spread) = (model.average_weights(&best), model.spread(&best));
        let rating = |bot: usize| {
            let mut from_average: Vec<f64> = weights.iter().map(|weight| -weight).collect();
            from_average[bot] += 1.0;
            let variance = spread.quadratic_form(&curvature.solve(&from_average));
            let has_enough = games[bot].x + games[bot].o >= MIN_GAMES;
            let error = has_enough.then(|| to_elo(Z_95 * variance.sqrt()));
            Rating { elo: to_elo(dot(&from_average, &best)), error }
        };
        Ratings {
            bots: parameter_of.iter().map(|parameter| parameter.map(rating)).collect(),
            first_move_elo: Some(to_elo(best[model.advantage])),
        }
    }
}

/// To a hundredth, so that equal bots get equal figures and nobody gets minus zero.
fn to_elo(logits: f64) -> f64 {
    (logits * ELO_PER_LOGIT * 100.0).round() / 100.0 + 0.0
}

/// The parameters are the bots' ratings and then the first move's worth.
struct Model<E> {
    encounters: E,
    /// The index of that last parameter.
    advantage: usize,
    /// Below 1 where games repeat, so that repeating them does not outweigh the prior.
    game_weight: f64,
}

impl<E: Iterator<Item = Encounter> + Clone> Model<E> {
    /// Newton's method, halving any step that overshoots. The function is strictly concave.
    fn maximize(&self) -> (Vec<f64>, Cholesky) {
        const MAX_STEPS: usize = 100;
        const MAX_HALVINGS: i32 = 30;
        let mut point = vec![0.0; self.advantage + 1];
        let (mut gradient, mut curvature) = self.derivatives(&point);
        for _ in 0..MAX_STEPS {
            let step = curvature.solve(&gradient);
            if dot(&step, &gradient) < 1e-12 {
                break;
            }
            let height = self.log_posterior(&point);
            let along = |halvings: i32| -> Vec<f64> {
                point.iter().zip(&step).map(|(at, by)| at + by / 2f64.powi(halvings)).collect()
            };
            match (0..MAX_HALVINGS).map(along).find(|next| self.log_posterior(next) > height) {
                Some(higher) => point = higher,
                None => break,
            }
            // Two of these at once would be the peak of a large tournament's memory.
            drop(curvature);
            (gradient, curvature) = self.derivatives(&point);
        }
        (point, curvature)
    }

    /// Each parameter's part in the average rating. Only the prior places a bot that the main
    /// field always beats, or never does, so its doubt is kept out of everyone else's interval.
    fn average_weights(&self, point: &[f64]) -> Vec<f64> {
        let mut bots: Vec<usize> = (0..self.advantage).collect();
        bots.sort_by(|&a, &b| point[a].total_cmp(&point[b]));
        let median = bots[bots.len() / 2];
        let (below, above) = (self.chained(median, false), self.chained(median, true));
        let field: Vec<usize> = bots.iter().copied().filter(|&b| below[b] && above[b]).collect();
        let field = if field.len() > 1 { field } else { bots };
        let mut weights = vec![0.0; point.len()];
        field.iter().for_each(|&bot| weights[bot] = 1.0 / field.len() as f64);
        weights
    }

    /// Which bots `start` took points from, which they took points from, and so on; or the reverse.
    fn chained(&self, start: usize, is_reversed: bool) -> Vec<bool> {
        let mut links = vec![vec![false; self.advantage]; self.advantage];
        for Encounter { bots: BySeat { x, o }, counts: [o_wins, ties, x_wins], .. } in
            self.encounters.clone()
        {
            for (scorer, other, scored) in [(x, o, x_wins + ties), (o, x, o_wins + ties)] {
                let (from, to) = if is_reversed { (other, scorer) } else { (scorer, other) };
                links[from][to] |= scored > 0;
            }
        }
        let (mut is_reached, mut pending) = (vec![false; self.advantage], vec![start]);
        is_reached[start] = true;
        while let Some(from) = pending.pop() {
            for to in (0..self.advantage).filter(|&to| links[from][to]) {
                if !std::mem::replace(&mut is_reached[to], true) {
                    pending.push(to);
                }
            }
        }
        is_reached
    }

    fn lead(&self, point: &[f64], bots: BySeat<usize>) -> f64 {
        point[bots.x] + point[self.advantage] - point[bots.o]
    }

    fn expected_score(&self, point: &[f64], bots: BySeat<usize>) -> f64 {
        elo::expected_score(self.lead(point, bots) * ELO_PER_LOGIT)
    }

    /// How each parameter moves the lead.
    fn slopes(&self, bots: BySeat<usize>) -> [(usize, f64); 3] {
        [(bots.x, 1.0), (bots.o, -1.0), (self.advantage, 1.0)]
    }

    fn log_posterior(&self, point: &[f64]) -> f64 {
        let likelihood = |encounter: Encounter| {
            let lead = self.lead(point, encounter.bots);
            // ln(1 + exp(lead)), in a form that cannot overflow.
            let log_total = lead.max(0.0) + (-lead.abs()).exp().ln_1p();
            encounter.x_points() * lead - encounter.games() * log_total
        };
        self.game_weight * self.encounters.clone().map(likelihood).sum::<f64>()
            - dot(point, point) / (2.0 * PRIOR_VARIANCE)
    }

    /// The gradient of the log posterior, and its Hessian negated.
    fn derivatives(&self, point: &[f64]) -> (Vec<f64>, Cholesky) {
        let mut gradient: Vec<f64> = point.iter().map(|value| -value / PRIOR_VARIANCE).collect();
        for encounter in self.encounters.clone() {
            let expected = encounter.games() * self.expected_score(point, encounter.bots);
            for (parameter, slope) in self.slopes(encounter.bots) {
                gradient[parameter] += slope * self.game_weight * (encounter.x_points() - expected);
            }
        }
        let curvature = self.matrix(|encounter| {
            let expected = self.expected_score(point, encounter.bots);
            self.game_weight * encounter.games() * expected * (1.0 - expected)
        });
        (gradient, curvature)
    }

    /// The covariance of the gradient. It is measured from the games, since ties narrow it and
    /// repeats do not.
    fn spread(&self, point: &[f64]) -> Cholesky {
        self.matrix(|encounter| {
            let expected = self.expected_score(point, encounter.bots);
            let squares = (encounter.counts.iter().zip(elo::scores(3)))
                .map(|(&count, score)| count as f64 * (score - expected).powi(2));
            let (games, independent) = (encounter.games(), encounter.independent as f64);
            // One made-up game that cannot tie keeps a few equal results from looking certain.
            let variance = (squares.sum::<f64>() / games * independent
                + expected * (1.0 - expected))
                / (independent + 1.0);
            (self.game_weight * games).powi(2) * variance / independent
        })
    }

    /// The prior's precision, plus each encounter's weight times the products of its slopes.
    fn matrix(&self, weight: impl Fn(&Encounter) -> f64) -> Cholesky {
        let mut rows: Vec<Vec<f64>> = (0..=self.advantage).map(|i| vec![0.0; i + 1]).collect();
        for (i, row) in rows.iter_mut().enumerate() {
            row[i] = 1.0 / PRIOR_VARIANCE;
        }
        for encounter in self.encounters.clone() {
            let (weight, slopes) = (weight(&encounter), self.slopes(encounter.bots));
            for (i, a) in slopes {
                for (j, b) in slopes.into_iter().filter(|&(j, _)| j <= i) {
                    rows[i][j] += weight * a * b;
                }
            }
        }
        Cholesky::new(rows)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Dice;
    use crate::score::test_games::draw;

    fn fit(bots: usize, results: &[(usize, usize, [u32; 3])]) -> Ratings {
        let encounter = |&(x, o, counts): &(_, _, [u32; 3])| Encounter {
            bots: BySeat { x, o },
            counts,
            independent: counts.iter().sum(),
        };
        Ratings::fit(bots, results.iter().map(encounter))
    }

    /// The expected figures are from SciPy: Nelder-Mead on the model as the docs state it,
    /// with errors from a finite-difference Hessian. Bot 3 loses every game, so the average is
    /// that of the other three.
    #[test]
    fn ratings_agree_with_an_independent_fit() {
        let results = [
            (0, 1, [3, 10, 17]),
            (1, 0, [9, 12, 9]),
            (0, 2, [1, 5, 24]),
            (2, 0, [14, 9, 7]),
            (1, 2, [6, 8, 16]),
            (2, 1, [8, 11, 11]),
            (3, 0, [4, 0, 0]),
            (2, 3, [0, 0, 6]),
        ];
        let ratings = fit(5, &results);
        let expected =
            [(96.18, Some(36.47)), (-15.53, Some(36.07)), (-80.65, Some(37.18)), (-721.57, None)];
        for (rating, (elo, error)) in ratings.bots.iter().flatten().zip(expected) {
            assert!((rating.elo - elo).abs() < 0.05, "{rating:?}");
            assert_eq!(rating.error.is_some(), error.is_some(), "{rating:?}");
            assert!(rating.error.zip(error).is_none_or(|(ours, it)| (ours - it).abs() < 0.05));
        }
        assert!(ratings.bots[..4].iter().all(Option::is_some) && ratings.bots[4].is_none());
        assert!((ratings.first_move_elo.unwrap() - 95.58).abs() < 0.05);
    }

    #[test]
    fn about_95_percent_of_the_intervals_hold_the_true_strength() {
        let strengths = [-250.0, -120.0, -30.0, 40.0, 100.0, 260.0];
        let mut dice = Dice::new(1, &[]);
        let mut held = 0;
        for _ in 0..100 {
            let mut results = Vec::new();
            for (x, o) in (0..36).map(|n| (n / 6, n % 6)).filter(|(x, o)| x != o) {
                let [ours, theirs] =
                    [strengths[x] + 60.0, strengths[o]].map(|r| 10f64.powf(r / 400.0));
                // Ties take the same from both sides, which leaves the expected score as it is.
                let (mut counts, tied) = ([0; 3], 0.7 * ours.min(theirs));
                for _ in 0..40 {
                    counts[draw(&mut dice, &[theirs - tied, 2.0 * tied, ours - tied])] += 1;
                }
                results.push((x, o, counts));
            }
            let ratings = fit(6, &results).bots.into_iter().flatten().zip(strengths);
            held += ratings
                .filter(|(rating, truth)| (rating.elo - truth).abs() < rating.error.unwrap())
                .count();
        }
        assert!((552..=588).contains(&held), "{held} of 600");
    }

    #[test]
    fn one_sided_results_give_finite_ratings() {
        for games in [1, 1_000_000_000] {
            for (counts, sign) in
                [([0, 0, games], 1.0), ([0, games, 0], 0.0), ([games, 0, 0], -1.0)]
            {
                let [losses, ties, wins] = counts;
                let ratings = fit(2, &[(0, 1, counts), (1, 0, [wins, ties, losses])]);
                let Rating { elo, error } = ratings.bots[0].unwrap();
                assert!(elo.abs() < 5_000.0 && error < Some(5_000.0), "{ratings:?}");
                assert_eq!(error.is_some(), games > 1);
                assert!(error != Some(0.0) || ties > 1, "{ratings:?}");
                assert_eq!(elo.clamp(-1.0, 1.0), sign);
            }
        }
    }

    #[test]
    fn nothing_is_rated_unless_a_bot_changes_seats() {
        let ratings = fit(3, &[(0, 1, [1, 2, 7]), (0, 2, [3, 2, 5])]);
        assert!(ratings.first_move_elo.is_none() && ratings.bots.iter().all(Option::is_none));
    }
}
