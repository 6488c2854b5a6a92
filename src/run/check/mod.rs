//! `referee check`: does a bot speak its protocol, and if not, why.

mod diagnosis;
mod lopsided;
mod script;
mod whole_games;

pub use script::find_format;

use super::Lineup;
use super::prepare::FailedStart;
use crate::arbiter::{Player, Solo, Stop, Terms};
use crate::bot::Game;
use crate::error::Result;
use crate::game::notation::{board_text, cell_text};
use crate::game::{Mark, Position, Rules};
use crate::protocol::Cause;
use crate::record::FaultKind;
use crate::report::check::{Status, Step, Trial};
use crate::text::duration;
use std::time::Duration;

/// Takes the one bot of `lineup` through the steps.
pub async fn try_out(lineup: &Lineup, rules: Rules, seed: u64) -> Result<Trial> {
    let player = &*lineup.players[0];
    let mut trial =
        Trial { address: player.address.clone(), steps: Vec::new(), advice: Vec::new() };
    if let Some(FailedStart { problem, cause, .. }) = lineup.prepare(0, rules, Mark::X).await? {
        if cause == Some(Cause::ConnectionRefused) {
            trial
                .advice
                .push("Start the bot first, or give --wait if it is slow to come up.".into());
        }
        trial.steps.push(Step::new("connects", Status::Failed, problem));
        return Ok(trial);
    }
    trial.steps.push(Step::new("connects", Status::Passed, String::new()));

    let spec = &lineup.specs[0];
    let mut checker = Checker {
        player,
        is_on_stream: spec.address.protocol().is_some(),
        is_function: spec.is_function(),
        seed,
        games: 0,
        slowest: None,
        advice: Vec::new(),
    };
    let lopsided_seat = if player.abilities.seats.allows(Mark::O) { Mark::O } else { Mark::X };
    for (name, position) in [
        ("moves as X", Some(Position::new(rules))),
        ("moves as O", lopsided::early(rules, 1)),
        ("moves in a lopsided position", lopsided::position(rules, lopsided_seat)),
    ] {
        trial.steps.push(checker.ask(name, position).await?);
    }
    trial.steps.extend(checker.whole_games(spec, rules).await?);
    trial.steps.push(checker.timing(&trial.steps));
    trial.advice = checker.advice;
    trial.advice.extend(diagnosis::of_seats(&trial.steps[1], &trial.steps[2]));
    trial.advice.sort_unstable();
    trial.advice.dedup();
    Ok(trial)
}

struct Checker<'a> {
    player: &'a Player,
    is_on_stream: bool,
    is_function: bool,
    seed: u64,
    games: u64,
    slowest: Option<Duration>,
    advice: Vec<String>,
}

impl Checker<'_> {
    /// Asks for one move, in a game of its own.
    async fn ask(&mut self, name: &'static str, position: Option<Position>) -> Result<Step> {
        let skip = |reason: &str| Ok(Step::new(name, Status::Skipped, reason.into()));
        let Some(position) = position.filter(|position| position.outcome().is_none()) else {
            return skip("This board has no such position.");
        };
        let (abilities, seat) = (self.player.abilities, position.turn());
        if !abilities.seats.allows(seat) {
            return skip("It does not take this seat.");
        }
        if !abilities.from_position && position.moves().len() > 1 {
            return skip("It cannot start from a position.");
        }
        self.games += 1;
        let names = self.player.against("check", seat);
        let game = Game::new(self.games, position.rules(), self.seed, names);
        let mut solo = Solo::new(self.player, game, seat, Terms::default());
        let asked = solo.ask(&position).await;
        let board = Some(board_text(position.cells(), ' '));
        match asked {
            Ok(chosen) => {
                let evidence = solo.contestant.evidence().await;
                solo.finish(&position).await;
                self.slowest = self.slowest.max(Some(chosen.time));
                let point = cell_text(position.size(), chosen.cell);
                let message = format!("Read as {point} (cell {}).", chosen.cell);
                let (sent, reply, cell) = (evidence.sent, evidence.reply, Some(chosen.cell));
                Ok(Step { board, sent, reply, cell, ..Step::new(name, Status::Passed, message) })
            }
            Err(Stop::Forfeit(fault)) => {
                let (contestant, cause) = (&solo.contestant, solo.contestant.cause());
                let advice = diagnosis::of_fault(&fault, contestant, &position, self.is_on_stream);
                // Advice on lateness is about flushing, which a function need not do.
                let applies = !(self.is_function && fault.kind == FaultKind::Timeout);
                self.advice.extend(advice.filter(|_| applies));
                let (sent, reply, cell) = (fault.sent.clone(), fault.reply.clone(), fault.cell);
                let step = Step::new(name, Status::Failed, fault.message.clone());
                Ok(Step { board, sent, reply, cell, fault: Some(*fault), cause, ..step })
            }
            Err(Stop::Void(error)) => Err(error),
        }
    }

    fn timing(&self, steps: &[Step]) -> Step {
        let limit = self.player.timeout.map_or("none".into(), duration);
        let was_late = steps
            .iter()
            .filter_map(|step| step.fault.as_ref())
            .any(|fault| fault.kind == FaultKind::Timeout);
        let (status, message) = match self.slowest {
            _ if was_late => {
                (Status::Failed, format!("It went past the limit of {limit} (--timeout)."))
            }
            Some(slowest) => (
                Status::Passed,
                format!("Its slowest move took {}; the limit is {limit}.", duration(slowest)),
            ),
            None => (Status::Skipped, "It made no move to time.".into()),
        };
        Step::new("stays in time", status, message)
    }
}
