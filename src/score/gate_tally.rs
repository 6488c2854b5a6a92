//! Follows the subject of the gates through played games.

use super::gates::{Conduct, Gates, Lapses};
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
    conduct: Conduct,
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
        let conduct = Conduct::default();
        GateTally { gates, subject, rules, conduct, games: 0, scored_games: 0, half_points: 0 }
    }

    /// The subject's own lapses count in every game, even one that its opponent went on to forfeit.
    pub fn add(&mut self, game: &GameRecord) {
        let Some(seat) = Mark::BOTH.into_iter().find(|&seat| game.name(seat) == self.subject)
        else {
            return;
        };
        let (fault, half_points) = (game.fault(seat), game.half_points(seat));
        // A game that the opponent forfeited shows nothing in the subject's favour.
        let is_counted = game.fault(seat.other()).is_none();
        self.games += 1;
        if is_counted || fault.is_some() {
            self.scored_games += 1;
            self.half_points += u64::from(half_points);
        }
        let bad_moves = self.gates.max_blunders.map_or(0, |_| blunders(self.rules, game, seat));
        let conduct = &mut self.conduct;
        conduct.has_evidence |= is_counted;
        conduct.walkovers += u64::from(!is_counted);
        note(&mut conduct.losses, u64::from(half_points == 0), game);
        note(&mut conduct.forfeits, u64::from(fault.is_some()), game);
        note(&mut conduct.blunders, bad_moves + u64::from(fault.is_some()), game);
        let timed_out = fault.is_some_and(|fault| fault.kind == FaultKind::Timeout);
        note(&mut conduct.timeouts, u64::from(timed_out), game);
        let time = game.times_of(seat).max().map(Duration::from_micros);
        let holder = conduct.slowest_game.as_ref().map_or(0, |slowest| slowest.game);
        if (time, Reverse(game.game)) > (conduct.slowest_move, Reverse(holder)) {
            (conduct.slowest_move, conduct.slowest_game) = (time, Some(game.clone()));
        }
    }

    pub fn verdicts(&self) -> Vec<GateVerdict> {
        let share = (self.scored_games > 0)
            .then(|| self.half_points as f64 / (2 * self.scored_games) as f64);
        let mut verdicts =
            self.gates.judge(&self.subject, &Conduct { share, ..self.conduct.clone() });
        let counted = self.games - self.conduct.walkovers;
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
fn note(lapses: &mut Lapses, count: u64, game: &GameRecord) {
    lapses.count += count;
    if count > 0 && lapses.example.as_ref().is_none_or(|example| game.game < example.game) {
        lapses.example = Some(game.clone());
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
