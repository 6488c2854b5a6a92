//! What every command does before its first game: it builds each bot, launches it, and gives it
//! the unscored move that settles its format.
//!
//! Bots are launched a few at a time. Otherwise they would starve each other while they load, and
//! miss a limit through no fault of their own.

use super::{Lineup, interruptible};
use crate::bot;
use crate::console;
use crate::error::{Error, Result};
use crate::game::{Mark, Rules};
use crate::os;
use crate::protocol::console::PROTOCOL as CONSOLE;
use crate::protocol::{Cause, Failure};
use crate::spec::BotSpec;
use futures_util::future::{join_all, try_join_all};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::LazyLock;
use std::time::Duration;
use tokio::sync::{Mutex, Semaphore, SemaphorePermit};

/// Long enough for a bot that has just been launched to show as running.
const BETWEEN_LOOKS: Duration = Duration::from_millis(200);

/// What keeps a bot from playing, by its own doing.
pub struct FailedStart {
    /// A whole sentence, without its full stop.
    pub problem: String,
    /// The same without its subject.
    pub reason: String,
    pub cause: Option<Cause>,
}

impl Lineup {
    /// Asks each console game which seats it offers, since the schedule depends on that.
    pub async fn with_offered_seats(mut self) -> Result<Lineup> {
        let is_console = |&index: &usize| self.specs[index].address.protocol() == Some(&CONSOLE);
        let games: Vec<usize> = (0..self.specs.len()).filter(is_console).collect();
        // One that fails does so again when it is prepared, and is reported then.
        let asking =
            join_all(games.iter().map(|&index| self.prepare(index, Rules::CLASSIC, Mark::O)));
        interruptible(async { Ok(asking.await) }).await?;
        for index in games {
            if let Some(player) = Rc::get_mut(&mut self.players[index]) {
                player.abilities.seats = player.abilities.seats.and(player.bot.abilities().seats);
            }
        }
        Ok(self)
    }

    /// For a run that needs all of its bots. Each is asked from the seat in which it is listed.
    pub async fn prepare_all(&self, rules: Rules) -> Result<()> {
        let prepare =
            async |index: usize| match self.prepare(index, rules, Mark::after(index)).await? {
                Some(failed) => Err(Error::Run(failed.problem)),
                None => Ok(()),
            };
        self.conditions.options.discovery.excuses_wrong_path.set(true);
        self.build(0..self.players.len()).await?;
        try_join_all((0..self.players.len()).map(prepare)).await.map(drop)
    }

    /// For a run that goes on without a bot. One that cannot start gets a warning, and will forfeit.
    /// Returns the causes for those whose games cannot be played.
    pub async fn prepare_field(
        &self,
        bots: &[usize],
        rules: Rules,
    ) -> Result<BTreeMap<usize, String>> {
        self.build(bots.iter().copied()).await?;
        let outcomes =
            join_all(bots.iter().map(|&index| self.prepare(index, rules, Mark::X))).await;
        let mut unplayable = BTreeMap::new();
        for (&index, outcome) in bots.iter().zip(outcomes) {
            match outcome {
                Ok(None) => {}
                Ok(Some(failed)) => console::warn(&format!("{}; it forfeits", failed.problem)),
                Err(Error::Unplayed { cause, .. }) => drop(unplayable.insert(index, cause)),
                Err(error) => return Err(error),
            }
        }
        Ok(unplayable)
    }

    /// Builds these bots before any is launched, so that no compiler holds up a bot's start.
    pub async fn build(&self, bots: impl Iterator<Item = usize>) -> Result<()> {
        let build =
            async |index: usize| match bot::build(&self.specs[index], &self.conditions.options)
                .await
            {
                // `prepare` meets it again, and it concerns only this bot.
                Ok(()) | Err(Failure::Unplayed(_)) => Ok(()),
                Err(failure) => Err(failure.into_error(&self.specs[index].name)),
            };
        try_join_all(bots.map(build)).await.map(drop)
    }

    /// Gets one bot ready. `seat` is the one that it will take first, if it can.
    pub async fn prepare(
        &self,
        index: usize,
        rules: Rules,
        seat: Mark,
    ) -> Result<Option<FailedStart>> {
        let (spec, player) = (&self.specs[index], &self.players[index]);
        let seat = if player.abilities.seats.allows(seat) { seat } else { seat.other() };
        let prepared = async {
            bot::build(spec, &self.conditions.options).await?;
            let _core = if spec.program().is_some() { free_core().await } else { None };
            let _awake = player.wake();
            let started = player.bot.start(rules).await;
            bot::blame_missing_tool(spec, started)?;
            // `serve` may be given its board only later.
            match player.bot.supports(rules) {
                Ok(()) => player.make_ready(rules, seat).await,
                Err(_) => Ok(()),
            }
        };
        self.explain(spec, prepared.await)
    }

    /// Builds and launches one bot, but leaves its unscored move to its first game.
    pub async fn start(&self, index: usize, rules: Rules) -> Result<Option<FailedStart>> {
        let (spec, player) = (&self.specs[index], &self.players[index]);
        let started = async {
            bot::build(spec, &self.conditions.options).await?;
            let _awake = player.wake();
            bot::blame_missing_tool(spec, player.bot.start(rules).await)
        };
        self.explain(spec, started.await)
    }

    fn explain(&self, spec: &BotSpec, outcome: Result<(), Failure>) -> Result<Option<FailedStart>> {
        match outcome {
            Ok(()) => Ok(None),
            Err(Failure::Bot(reason, cause)) => {
                let problem = format!("{} ({}) {}", spec.name, spec.public_address, reason.message);
                Ok(Some(FailedStart { problem, reason: reason.message, cause }))
            }
            // One student's program that can be read in two ways must not stop the whole class.
            Err(Failure::Usage(cause)) if spec.submission().is_some() => {
                self.conditions.options.discovery.unknown.borrow_mut().insert(spec.name.clone());
                Err(Error::Unplayed { bot: spec.name.clone(), cause })
            }
            Err(failure) => Err(failure.into_error(&spec.name)),
        }
    }
}

pub(super) fn has_idle_core() -> bool {
    // The referee is itself running while it looks.
    (1..=os::cores()).contains(&os::threads().running)
}

/// Waits until a bot has finished starting, or until those that are starting leave a core idle.
async fn free_core() -> Option<SemaphorePermit<'static>> {
    static CORES: LazyLock<Semaphore> = LazyLock::new(|| Semaphore::new(os::cores()));
    static QUEUE: Mutex<()> = Mutex::const_new(());
    let _first_in_line = QUEUE.lock().await;
    loop {
        if let Ok(permit) = tokio::time::timeout(BETWEEN_LOOKS, CORES.acquire()).await {
            return permit.ok();
        }
        if has_idle_core() {
            return None;
        }
    }
}
