//! A bot as it is entered in a run, and the unscored moves that get it ready for a game.
//!
//! An unscored move is asked in a game numbered 0. It warms up a new server or process, shows which
//! format the bot needs, and tells when a server is back. None of that is left to a scored game.

use super::judge::judge;
use crate::bot::{Abilities, Bot, DEFAULT_TIMEOUT, Ending, Game, Settled, Turn};
use crate::console;
use crate::game::{BySeat, Mark, Position, Rules};
use crate::os::sandbox::{self, Awake};
use crate::protocol::Failure;
use crate::protocol::stream::Limits;
use crate::record::{Clock, FaultKind, GameResult};
use crate::spec::{Build, FailedBuild, Sandbox};
use crate::supervise::{Host, Observation, Supervisor};
use crate::text::duration;
use crate::transport::Stopwatch;
use std::cell::{Cell, OnceCell};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::Mutex;
use tokio::time::{sleep, timeout_at};

const BETWEEN_TRIES: Duration = Duration::from_millis(50);
/// A shorter wait is not worth a line.
const NOTICEABLE_WAIT: Duration = Duration::from_secs(2);

pub struct Player {
    pub name: Rc<str>,
    /// Without credentials.
    pub address: String,
    pub bot: Rc<dyn Bot>,
    /// The bot's own, narrowed by its roster entry.
    pub abilities: Abilities,
    /// For one move.
    pub timeout: Option<Duration>,
    /// For its first move in a game.
    pub first_timeout: Option<Duration>,
    /// Nobody has said how long it may take.
    pub has_default_timeout: bool,
    pub margin: Option<Duration>,
    pub sandbox: Option<Arc<Sandbox>>,
    pub build: Option<Arc<Build>>,
    /// Its own, in place of the run's.
    pub clock: Option<Clock>,
    pub supervisor: Rc<Supervisor>,
    pub readiness: Readiness,
}

#[derive(Default)]
pub struct Readiness {
    /// A question that it is known to be able to answer.
    first_answered: OnceCell<Position>,
    /// Otherwise a bot that hangs would cost the whole wait in every game.
    has_failed_warm_up: Cell<bool>,
    /// Those that began an outage or fell into one.
    pub(super) timeouts: Cell<u64>,
    /// Held while a server is waited for, so that its games share one wait.
    waiting: Mutex<()>,
}

/// What came of an unscored question.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Heard {
    Move,
    Fault(FaultKind),
}

impl Heard {
    pub fn is_answer(self) -> bool {
        !matches!(self, Heard::Fault(kind) if kind.is_silence())
    }
}

impl Player {
    pub fn is_model(&self) -> bool {
        self.supervisor.policy.host == crate::supervise::Host::Provider
    }

    /// Keeps the sandbox from pausing it.
    pub fn wake(&self) -> Option<Awake> {
        self.sandbox.as_ref().map(sandbox::wake)
    }

    pub fn failed_build(&self) -> Option<&FailedBuild> {
        self.build.as_ref()?.failure()
    }

    /// `None` while it has to stay on this thread. A bot with a limit on its games does, since
    /// each thread would keep processes of its own.
    pub fn settled(&self) -> Option<Settled> {
        let must_stay =
            self.abilities.games_at_once.is_some() || self.readiness.has_failed_warm_up.get();
        self.bot.settled().filter(|_| !must_stay)
    }

    /// The names of a game in which it has `seat`.
    pub fn against(&self, opponent: &str, seat: Mark) -> BySeat<Rc<str>> {
        BySeat::from_fn(|mark| if mark == seat { self.name.clone() } else { opponent.into() })
    }

    pub fn unscored_limit(&self) -> Duration {
        self.timeout.unwrap_or(DEFAULT_TIMEOUT)
    }

    pub(super) fn note_move(&self, position: &Position) {
        if self.supervisor.policy.host == Host::Server {
            self.readiness.first_answered.get_or_init(|| position.clone());
        }
        self.supervisor.observe(Observation::Moved);
    }

    pub(super) fn note_fault(&self, kind: FaultKind) {
        if kind.is_silence() && kind != FaultKind::Withdrawn {
            self.supervisor.observe(Observation::Silent);
        }
        if kind == FaultKind::Timeout && self.supervisor.down_until().is_some() {
            self.readiness.timeouts.update(|timeouts| timeouts + 1);
        }
    }

    /// Whether it can be asked for a scored move with no more ado.
    pub fn is_ready(&self) -> bool {
        self.supervisor.down_until().is_none() && !self.needs_warm_up()
    }

    fn needs_warm_up(&self) -> bool {
        let is_allowed = !self.supervisor.policy.wait.is_zero();
        is_allowed && !self.readiness.has_failed_warm_up.get() && self.bot.is_cold()
    }

    /// Warms it up, and waits for it if it is down. A fault of its own is left for a game to find.
    pub async fn make_ready(&self, rules: Rules, seat: Mark) -> Result<(), Failure> {
        // Each game has a child process of its own, and need not wait for another's.
        let is_shared = self.supervisor.policy.host == Host::Server;
        let waiting = if is_shared { Some(self.readiness.waiting.lock().await) } else { None };
        if self.needs_warm_up() {
            let note = || {
                format!(
                    "Waiting up to {} for the first move of {} (--wait)",
                    duration(self.supervisor.policy.wait),
                    self.name
                )
            };
            with_note(self.warm_up(&self.warm_up_position(rules, seat)), note).await?;
        }
        drop(waiting);
        self.await_recovery().await;
        Ok(())
    }

    async fn warm_up(&self, position: &Position) -> Result<(), Failure> {
        let limit = self.supervisor.policy.wait.max(self.unscored_limit());
        self.supervisor.observe(Observation::WarmUpBegan);
        let mut heard = self.ask_unscored(position, limit).await?;
        let is_there = |heard| heard != Heard::Fault(FaultKind::Unreachable);
        while heard != Heard::Move
            && is_there(heard)
            && self.bot.clone().change_format(position.rules()).await?
        {
            heard = self.ask_unscored(position, limit).await?;
        }
        if is_there(heard) {
            self.bot.end_warm_up();
        }
        match heard {
            Heard::Move => self.note_move(position),
            Heard::Fault(_) => {
                self.supervisor.observe(Observation::WaitEnded);
                self.readiness.has_failed_warm_up.set(is_there(heard));
            }
        }
        Ok(())
    }

    /// An engine may open without a thought, so it is asked for the second move if it takes that seat.
    fn warm_up_position(&self, rules: Rules, seat: Mark) -> Position {
        let (empty, abilities) = (Position::new(rules), self.abilities);
        let is_second = match abilities.is_stateless {
            true => seat == Mark::O,
            false => abilities.seats.allows(Mark::O),
        };
        let legal = empty.legal_moves();
        let second = empty.after(legal[legal.len() / 2]);
        if is_second && second.outcome().is_none() { second } else { empty }
    }

    /// If it is down, asks it unscored questions until it answers or its grace has run out.
    pub async fn await_recovery(&self) {
        let _waiting = self.readiness.waiting.lock().await;
        let Some(until) = self.supervisor.down_until() else { return };
        let grace = self.supervisor.policy.grace;
        let asking = async {
            let position = self.readiness.first_answered.get()?;
            loop {
                let watch = Stopwatch::start();
                if self.ask_unscored(position, grace).await.ok()?.is_answer() {
                    return Some(watch.elapsed());
                }
                sleep(BETWEEN_TRIES).await;
            }
        };
        let note = || {
            format!("Waiting up to {} for {} to answer again (--grace)", duration(grace), self.name)
        };
        let took = match grace.is_zero() {
            true => None,
            false => with_note(timeout_at(until.into(), asking), note).await.ok().flatten(),
        };
        // A server that has only grown slow would otherwise be waited for after every game.
        let is_back = took.is_some_and(|took| took <= self.unscored_limit());
        self.supervisor.observe(if is_back { Observation::Moved } else { Observation::WaitEnded });
    }

    /// The error is a failure that is not the bot's own.
    pub async fn ask_unscored(
        &self,
        position: &Position,
        limit: Duration,
    ) -> Result<Heard, Failure> {
        let (_awake, seat) = (self.wake(), position.turn());
        let game = Game::new(0, position.rules(), 0, self.against("referee", seat));
        let mut session = self.bot.clone().session(game.into(), seat);
        // An engine may think for all the time that it is told.
        let told = self.unscored_limit().min(limit / 2);
        let limits = Limits { per_move: Some(told), ..Limits::default() };
        let answer = async {
            session.begin().await?;
            let watch = Stopwatch::start();
            let turn = Turn { position, watch: &watch, limits: &limits, rejected: None };
            watch.within(Some(limit), session.play(&turn)).await.transpose()
        };
        let heard = match answer.await {
            Ok(Some(answer)) => {
                judge(position, &answer).map_or_else(|it| Heard::Fault(it.kind), |_| Heard::Move)
            }
            Ok(None) => Heard::Fault(FaultKind::Timeout),
            Err(Failure::Bot(reason, _)) => Heard::Fault(reason.kind),
            Err(failure) => return Err(failure),
        };
        let ending = Ending {
            position,
            result: GameResult::None,
            forfeits: BySeat::default(),
            is_at_fault: heard != Heard::Move,
            is_stuck: matches!(heard, Heard::Fault(FaultKind::Timeout | FaultKind::Oversized)),
        };
        session.finish(&ending).await;
        Ok(heard)
    }
}

/// Says why nothing is happening, if `wait` takes long.
async fn with_note<T>(wait: impl Future<Output = T>, note: impl FnOnce() -> String) -> T {
    let telling = async {
        sleep(NOTICEABLE_WAIT).await;
        console::note(&note());
        std::future::pending().await
    };
    tokio::select! {
        outcome = wait => outcome,
        never = telling => never,
    }
}
