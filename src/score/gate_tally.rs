//! Follows the subject of the gates through played games.

use super::gates::{Gates, Measurements, Occurrences};
use super::summary::GateVerdict;
use crate::game::{Mark, Position, Rules};
use crate::record::{FaultKind, GameRecord};
use crate::strategy::solver;
use crate::text::count;
use std::cmp::Reverse;
use std::time::Duration;

#[derive(Debug)]
pub struct GateTally {
    gates: Gates,
    subject: String,
    rules: Rules,
    measurements: Measurements,
    games: u64,
    scored_games: u64,
    half_points: u64,
}

impl GateTally {
    pub fn new(gates: Gates, subject: String, rules: Rules) -> GateTally {
        if gates.max_blunders.is_some() {
            // The longest search is done now, while no bot's clock is running.
            solver::best_moves(&Position::new(rules));
        }
        let measurements = Measurements::default();
        GateTally { gates, subject, rules, measurements, games: 0, scored_games: 0, half_points: 0 }
    }

    /// The subject's own occurrences count in every game, even one that its opponent went on to forfeit.
    pub fn add(&mut self, game: &GameRecord) {
        let Some(seat) = Mark::BOTH.into_iter().find(|&seat| game.name(seat) == self.subject)
        else {
            return;
        };
        // A bad move that was asked for again would have forfeited anywhere else.
        let retried = game.retries.iter().find(|fault| fault.seat == seat);
        let fault = game.fault(seat).or(retried);
        let half_points = if fault.is_some() { 0 } else { game.half_points(seat) };
        // A game that the opponent forfeited shows nothing in the subject's favour.
        let is_counted = game.fault(seat.other()).is_none();
        self.games += 1;
        if is_counted || fault.is_some() {
            self.scored_games += 1;
            self.half_points += u64::from(half_points);
        }
        let bad_moves = self.gates.max_blunders.map_or(0, |_| blunders(self.rules, game, seat));
        let measurements = &mut self.measurements;
        measurements.has_evidence |= is_counted;
        measurements.uncounted_games += u64::from(!is_counted);
        measurements.retried_games += u64::from(retried.is_some() && game.fault(seat).is_none());
        note(&mut measurements.losses, u64::from(half_points == 0), game);
        note(&mut measurements.forfeits, u64::from(fault.is_some()), game);
        note(&mut measurements.blunders, bad_moves + u64::from(fault.is_some()), game);
        let timed_out = fault.is_some_and(|fault| fault.kind == FaultKind::Timeout);
        note(&mut measurements.timeouts, u64::from(timed_out), game);
        let time = game.times_of(seat).max().map(Duration::from_micros);
        let holder = measurements.slowest_game.as_ref().map_or(0, |slowest| slowest.game);
        if (time, Reverse(game.game)) > (measurements.slowest_move, Reverse(holder)) {
            (measurements.slowest_move, measurements.slowest_game) = (time, Some(game.clone()));
        }
    }

    pub fn verdicts(&self) -> Vec<GateVerdict> {
        let share = (self.scored_games > 0)
            .then(|| self.half_points as f64 / (2 * self.scored_games) as f64);
        let mut verdicts =
            self.gates.judge(&self.subject, &Measurements { share, ..self.measurements.clone() });
        let counted = self.games - self.measurements.uncounted_games;
        if 2 * counted < self.games {
            for verdict in &mut verdicts {
                let games = count(self.games, "game");
                verdict.withhold_pass(&format!("only {counted} of its {games} could be counted"));
            }
        }
        verdicts
    }
}

/// Keeps the lowest-numbered game as the example, so that the order of play does not show.
fn note(occurrences: &mut Occurrences, count: u64, game: &GameRecord) {
    occurrences.count += count;
    if count > 0 && occurrences.example.as_ref().is_none_or(|example| game.game < example.game) {
        occurrences.example = Some(game.clone());
    }
}

/// How many of the moves that `seat` chose gave away some of the position's value.
fn blunders(rules: Rules, game: &GameRecord, seat: Mark) -> u64 {
    let mut position = Position::new(rules);
    let mut blunders = 0;
    for (ply, &cell) in game.moves.iter().enumerate() {
        let is_chosen = ply >= game.forced && position.turn() == seat;
        let before = is_chosen.then(|| solver::value(&position));
        if position.play(cell).is_err() {
            break;
        }
        blunders += u64::from(before.is_some_and(|before| before != solver::value(&position)));
    }
    blunders
}
