//! Waits for a server that has stopped answering, so that one outage is not many forfeits.

use super::Player;
use crate::bot::{DEFAULT_TIMEOUT, Ending, Game, Turn};
use crate::console;
use crate::game::{BySeat, Position};
use crate::protocol::stream::Limits;
use crate::record::{FaultKind, GameResult};
use crate::text::duration;
use crate::transport::Stopwatch;
use std::cell::{Cell, OnceCell};
use std::time::Duration;
use tokio::sync::Mutex;
use tokio::time::{sleep, timeout};

const BETWEEN_TRIES: Duration = Duration::from_millis(50);
/// A shorter wait is not worth a line.
const NOTICEABLE_WAIT: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Health {
    grace: Duration,
    /// A question that it is known to be able to answer.
    first_answered: OnceCell<Position>,
    /// Given by each move, and used up by a wait.
    has_grace: Cell<bool>,
    is_down: Cell<bool>,
    timeouts: Cell<u64>,
    /// Held through a wait, so that games share one.
    waiting: Mutex<()>,
}

impl Health {
    pub fn new(grace: Duration) -> Health {
        Health { grace, ..Health::default() }
    }

    /// Whether it is to be waited for before it is asked again.
    pub fn is_down(&self) -> bool {
        self.is_down.get()
    }

    /// Counts those that began an outage or fell into one.
    pub(super) fn timeouts(&self) -> u64 {
        self.timeouts.get()
    }
}

impl Player {
    pub(super) fn note_move(&self, position: &Position) {
        if self.abilities.is_dialled {
            self.health.first_answered.get_or_init(|| position.clone());
            self.health.has_grace.set(!self.health.grace.is_zero());
        }
    }

    pub(super) fn note_fault(&self, kind: FaultKind) {
        let health = &self.health;
        if kind.is_silence() && kind != FaultKind::Withdrawn && health.has_grace.get() {
            health.is_down.set(true);
            health.timeouts.set(health.timeouts.get() + u64::from(kind == FaultKind::Timeout));
        }
    }

    /// If it is down, asks it unscored questions until it answers or its grace has run out.
    pub async fn await_recovery(&self) {
        let health = &self.health;
        let _waiting = health.waiting.lock().await;
        let (Some(position), true) = (health.first_answered.get(), health.is_down()) else {
            return;
        };
        let asking = async {
            loop {
                let watch = Stopwatch::start();
                if self.answers(position, health.grace).await {
                    return watch.elapsed();
                }
                sleep(BETWEEN_TRIES).await;
            }
        };
        let telling = async {
            sleep(NOTICEABLE_WAIT).await;
            let grace = duration(health.grace);
            console::note(&format!(
                "Waiting up to {grace} for {} to answer again (--grace)",
                self.name
            ));
            std::future::pending().await
        };
        let took = tokio::select! {
            took = timeout(health.grace, asking) => took.ok(),
            never = telling => never,
        };
        // A bot that has only grown slow gets no second wait until it has moved in time.
        health.has_grace.set(took.is_some_and(|took| took <= self.unscored_limit()));
        health.is_down.set(false);
    }

    pub fn unscored_limit(&self) -> Duration {
        self.timeout.unwrap_or(DEFAULT_TIMEOUT)
    }

    /// Whether it gives any answer to an unscored question, which is put in a game numbered 0.
    pub async fn answers(&self, position: &Position, limit: Duration) -> bool {
        let seat = position.turn();
        let game = Game::new(0, position.rules(), 0, self.against("referee", seat));
        let mut session = self.bot.clone().session(game.into(), seat);
        let limits =
            Limits { per_move: Some(self.unscored_limit().min(limit) / 2), ..Limits::default() };
        let answer = match session.begin().await {
            Ok(()) => {
                let watch = Stopwatch::start();
                let turn = Turn { position, watch: &watch, limits: &limits, rejected: None };
                watch.within(Some(limit), session.play(&turn)).await.map(|answer| answer.map(drop))
            }
            failed => Some(failed),
        };
        let is_answer = match &answer {
            Some(Err(failure)) => failure.kind().is_some_and(|kind| !kind.is_silence()),
            answer => answer.is_some(),
        };
        let ending = Ending {
            position,
            result: GameResult::None,
            forfeits: BySeat::default(),
            is_at_fault: true,
            is_stuck: answer.is_none(),
        };
        session.finish(&ending).await;
        is_answer
    }
}
