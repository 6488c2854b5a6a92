//! Plays a schedule. A match is a tournament of two.

use super::absences::Absences;
use super::held_games::HeldGames;
use super::knockout::Knockout;
use super::round_robin::RoundRobin;
use super::scheduler::{Next, ScheduledGame, Scheduler};
use super::{Lineup, Outputs, openings, progress};
use crate::arbiter::{self, Played, Terms};
use crate::bot::Game;
use crate::console;
use crate::error::{Error, Result};
use crate::game::BySeat;
use crate::record::{Bracket, FaultKind, Header, RunKind};
use crate::score::summary::Unplayed;
use crate::text::count;
use std::time::{Duration, Instant};
use tokio::task::JoinSet;

/// How a run is played, as far as that is no part of what defines it.
#[derive(Clone, Copy)]
pub struct Manner {
    pub concurrency: usize,
    /// The least time between moves.
    pub pace: Duration,
    pub keeps_logs: bool,
}

pub fn scheduler_for(header: &Header, lineup: &Lineup) -> Box<dyn Scheduler> {
    let limits = lineup.players.iter().map(|it| it.abilities.games_at_once.unwrap_or(usize::MAX));
    match Bracket::of(header) {
        Some(bracket) => Box::new(Knockout::new(bracket, limits.collect())),
        None => Box::new(RoundRobin::new(header, limits)),
    }
}

/// Starts the bots and plays every game that is left. Dropping it voids the games in flight.
pub async fn play_schedule(
    header: &Header,
    lineup: &Lineup,
    scheduler: &mut dyn Scheduler,
    manner: Manner,
    outputs: &Outputs,
) -> Result<()> {
    let is_due = scheduler.begin();
    if !is_due.contains(&true) || outputs.tally.borrow().is_decided() {
        return Ok(());
    }
    let absences = Absences::new(&lineup.players, header.withdraw_after);
    let (in_flight, abandoned) = (JoinSet::new(), Vec::new());
    let mut run = Run {
        header,
        lineup,
        scheduler,
        manner,
        outputs,
        absences,
        in_flight,
        abandoned,
        has_advised: false,
    };
    if header.kind == RunKind::Match {
        lineup.prepare_all(header.rules).await.or_else(|error| run.set_aside(error))?;
    } else {
        let bots: Vec<usize> = (0..is_due.len()).filter(|&bot| is_due[bot]).collect();
        run.absences.unplayable = lineup.prepare_field(&bots, header.rules).await?;
    }
    tokio::select! {
        biased;
        outcome = run.play_games() => outcome?,
        never = progress::show(header, outputs), if !lineup.has_person() => match never {},
    }
    run.report_unplayed()
}

struct Run<'a> {
    header: &'a Header,
    lineup: &'a Lineup,
    scheduler: &'a mut dyn Scheduler,
    manner: Manner,
    outputs: &'a Outputs,
    absences: Absences<'a>,
    in_flight: JoinSet<Attempt>,
    /// The bots of each game that was started, and then left unplayed.
    abandoned: Vec<BySeat<usize>>,
    has_advised: bool,
}

struct Attempt {
    bots: BySeat<usize>,
    played: Result<Played>,
    length: Duration,
}

impl Run<'_> {
    async fn play_games(&mut self) -> Result<()> {
        let mut held = HeldGames::default();
        while !self.outputs.tally.borrow().is_decided() {
            if let Some(mut played) = held.pop_settled() {
                played.record.formats = self.lineup.take_found_formats();
                self.outputs.add(&mut played.record)?;
                continue;
            }
            let is_all_started = self.start_games()?;
            let joined = tokio::select! {
                biased;
                Some(joined) = self.in_flight.join_next() => joined,
                Some(()) = held.settling() => continue,
                Some(()) = self.absences.end_of_wait(), if !is_all_started => continue,
                else => break,
            };
            let Attempt { bots, played, length } = joined.map_err(Error::bug)?;
            match played {
                Ok(played) => {
                    self.advise_on_lateness(&played);
                    self.absences.note(bots, &played);
                    self.scheduler.finish(&played.record, time_taken(&played, length));
                    held.push(played);
                }
                Err(error) => {
                    self.set_aside(error)?;
                    self.scheduler.abandon(bots);
                    self.abandoned.push(bots);
                }
            }
        }
        Ok(())
    }

    /// Returns whether no game is left to start.
    fn start_games(&mut self) -> Result<bool> {
        let (header, Manner { pace, keeps_logs, .. }) = (self.header, self.manner);
        let terms = Terms {
            retries: header.retries,
            clock: header.clock,
            tests_winner: true,
            keeps_logs,
            pace,
        };
        while self.in_flight.len() < self.manner.concurrency {
            let next = self.scheduler.next(&|bot| self.absences.is_held(bot));
            let Next::Play(ScheduledGame { number, bots, round }) = next else {
                return Ok(matches!(next, Next::Done));
            };
            let players = bots.map(|bot| self.lineup.players[bot].clone());
            let names = BySeat::from_fn(|seat| players[seat].name.clone());
            let game = Game::new(number, header.rules, header.seed, names).one_of(header.games);
            let opening = openings::of_round(header, round)?;
            let (withdrawn, events) =
                (self.absences.are_withdrawn(bots), self.outputs.events.clone());
            self.in_flight.spawn_local(async move {
                let (players, started) = (BySeat::from_fn(|seat| &*players[seat]), Instant::now());
                let played = arbiter::play(players, game, opening, terms, withdrawn, &events).await;
                Attempt { bots, played, length: started.elapsed() }
            });
        }
        Ok(false)
    }

    fn advise_on_lateness(&mut self, played: &Played) {
        let late = played.record.faults.iter().find(|fault| fault.kind == FaultKind::Timeout);
        if let Some(fault) = late.filter(|_| !self.in_flight.is_empty() && !self.has_advised) {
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
