//! Plays a schedule. A match is a tournament of two.

use super::absences::Absences;
use super::held_games::HeldGames;
use super::knockout::Knockout;
use super::round_robin::RoundRobin;
use super::scheduler::{Next, Scheduler};
use super::workers::{Assignment, Attempt, Workers};
use super::{Lineup, Outputs, interruptible, progress};
use crate::arbiter::Played;
use crate::console;
use crate::error::{Error, Result};
use crate::game::BySeat;
use crate::record::{Bracket, FaultKind, GameRecord, Header, RunKind};
use crate::score::summary::Unplayed;
use crate::text::count;
use std::time::Duration;

/// How a run is played, as far as that is no part of what defines it.
#[derive(Clone, Copy)]
pub struct Manner {
    pub concurrency: usize,
    /// At least one, and no more than `concurrency`.
    pub workers: usize,
    /// Every game is over in an instant, so they are handed out many at a time, in order.
    pub is_batched: bool,
    pub is_watched: bool,
    /// The least time between moves.
    pub pace: Duration,
    pub keeps_logs: bool,
}

pub fn scheduler_for(header: &Header, lineup: &Lineup, manner: Manner) -> Box<dyn Scheduler> {
    let limits = lineup.players.iter().map(|it| it.abilities.games_at_once.unwrap_or(usize::MAX));
    match Bracket::of(header) {
        Some(bracket) => Box::new(Knockout::new(bracket, limits.collect())),
        None => Box::new(RoundRobin::new(header, limits, manner.is_batched)),
    }
}

/// Starts the bots and plays every game that is left, or until a signal comes. It may leave games
/// in flight, for `Workers::stop` to void.
pub async fn play_schedule<'a>(
    header: &'a Header,
    lineup: &'a Lineup,
    scheduler: &mut dyn Scheduler,
    workers: &mut Workers<'a>,
    outputs: &Outputs,
) -> Result<()> {
    let is_due = scheduler.begin();
    if !is_due.contains(&true) || outputs.tally.borrow().is_decided() {
        return Ok(());
    }
    let mut run = Run {
        header,
        lineup,
        scheduler,
        workers,
        outputs,
        absences: Absences::new(&lineup.players, header.rules, header.withdraw_after),
        held: HeldGames::default(),
        abandoned: Vec::new(),
        has_advised: false,
    };
    interruptible(run.prepare(&is_due)).await?;
    tokio::select! {
        biased;
        outcome = run.play_games() => outcome?,
        never = progress::show(header, outputs), if !lineup.has_person() => match never {},
    }
    run.report_unplayed()
}

struct Run<'a, 'b> {
    header: &'a Header,
    lineup: &'a Lineup,
    scheduler: &'b mut dyn Scheduler,
    workers: &'b mut Workers<'a>,
    outputs: &'b Outputs,
    absences: Absences<'a>,
    held: HeldGames,
    /// The bots of each game that was started, and then left unplayed.
    abandoned: Vec<BySeat<usize>>,
    has_advised: bool,
}

impl Run<'_, '_> {
    async fn prepare(&mut self, is_due: &[bool]) -> Result<()> {
        let (lineup, rules) = (self.lineup, self.header.rules);
        if self.header.kind == RunKind::Match {
            return lineup.prepare_all(rules).await.or_else(|error| self.set_aside(error));
        }
        let bots: Vec<usize> = (0..is_due.len()).filter(|&bot| is_due[bot]).collect();
        self.absences.unplayable = lineup.prepare_field(&bots, rules).await?;
        Ok(())
    }

    /// A signal ends only a wait, so every game that is recorded is also scored.
    async fn play_games(&mut self) -> Result<()> {
        while !self.outputs.tally.borrow().is_decided() {
            let settled = self.take_settled();
            if settled.is_empty() {
                let Some(jobs) = interruptible(self.play_some()).await? else { break };
                jobs.into_iter().flatten().try_for_each(|attempt| self.note(attempt))?;
            } else if self.workers.is_timing_here() {
                self.outputs.add_without_pausing(settled).await?;
            } else {
                self.outputs.add(settled)?;
            }
        }
        Ok(())
    }

    fn take_settled(&mut self) -> Vec<GameRecord> {
        // A sequential test may end after any game.
        let most = if self.header.sprt.is_some() { 1 } else { usize::MAX };
        let settled = std::iter::from_fn(|| self.held.pop_settled()).take(most);
        let mut games: Vec<GameRecord> = settled.collect();
        if let Some(first) = games.first_mut() {
            first.formats = self.lineup.take_found_formats();
        }
        games
    }

    /// Starts what games it can, and waits for anything to change. `None` if nothing is left.
    async fn play_some(&mut self) -> Result<Option<Vec<Vec<Attempt>>>> {
        let is_all_started = self.start_games()?;
        tokio::select! {
            biased;
            Some(jobs) = self.workers.next() => jobs.map(Some),
            Some(()) = self.held.settling() => Ok(Some(Vec::new())),
            Some(()) = self.absences.end_of_wait(), if !is_all_started => Ok(Some(Vec::new())),
            else => Ok(None),
        }
    }

    /// Returns whether no game is left to start.
    fn start_games(&mut self) -> Result<bool> {
        while let room @ 1.. = self.workers.room() {
            let mut games = Vec::with_capacity(room);
            while games.len() < room {
                match self.scheduler.next(&|bot| self.absences.is_held(bot)) {
                    Next::Play(game) => {
                        let withdrawn = self.absences.are_withdrawn(game.bots);
                        games.push(Assignment { game, withdrawn });
                    }
                    next if games.is_empty() => return Ok(matches!(next, Next::Done)),
                    _ => break,
                }
            }
            self.workers.hand_out(games)?;
        }
        Ok(false)
    }

    fn note(&mut self, Attempt { bots, played, length }: Attempt) -> Result<()> {
        match played {
            Ok(played) => {
                self.advise_on_lateness(&played);
                self.absences.note(bots, &played);
                self.scheduler.finish(&played.record, time_taken(&played, length));
                self.held.push(played.record);
            }
            Err(error) => {
                self.set_aside(error)?;
                self.scheduler.abandon(bots);
                self.abandoned.push(bots);
            }
        }
        Ok(())
    }

    fn advise_on_lateness(&mut self, played: &Played) {
        let late = played.record.faults.iter().find(|fault| fault.kind == FaultKind::Timeout);
        if let Some(fault) = late.filter(|_| !self.workers.is_idle() && !self.has_advised) {
            self.has_advised = true;
            let advice = "if it serves one game at a time, give it concurrency = 1 in a roster";
            console::warn(&format!(
                "{} was late with several games in flight; {advice}",
                fault.bot
            ));
        }
    }

    /// Gives a bot no more games, if `error` concerns only that bot. Any other error ends the run.
    fn set_aside(&mut self, error: Error) -> Result<()> {
        let Error::Unplayed { bot, cause } = error else { return Err(error) };
        let index = self.header.bots.iter().position(|entrant| entrant.name == bot);
        self.absences.unplayable.entry(index.ok_or_else(|| Error::bug(bot))?).or_insert(cause);
        Ok(())
    }

    fn report_unplayed(&self) -> Result<()> {
        let unplayed = |(&bot, cause): (&usize, &String)| {
            let abandoned = self.abandoned.iter().filter(|it| [it.x, it.o].contains(&bot)).count();
            let count = abandoned as u64 + self.scheduler.unstarted_games(bot);
            let name = &self.header.bots[bot].name;
            Unplayed { bot: name.clone(), count, cause: format!("{name} {cause}.") }
        };
        let unplayed: Vec<Unplayed> = self.absences.unplayable.iter().map(unplayed).collect();
        let mut tally = self.outputs.tally.borrow_mut();
        let (Some(first), false) = (unplayed.first(), tally.is_decided()) else { return Ok(()) };
        let games = count(self.header.games_due().unwrap_or(0) - tally.games(), "game");
        let advice = match self.outputs.is_recorded() {
            true => "Once that is mended, give --resume to play them",
            false => "With --record FILE, --resume would play only those",
        };
        let error = Error::Run(format!("{} That leaves {games} unplayed. {advice}", first.cause));
        tally.unplayed = unplayed;
        Err(error)
    }
}

/// The time that a forfeit took is in no move, so it is put down to the bot that forfeited.
fn time_taken(played: &Played, length: Duration) -> BySeat<Duration> {
    BySeat::from_fn(|seat| match played.record.fault(seat) {
        Some(_) => length,
        None => Duration::from_micros(played.record.times_of(seat).sum()),
    })
}
