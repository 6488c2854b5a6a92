//! Plays a schedule. A match is a tournament of two.

use super::scheduler::{Next, ScheduledGame, Scheduler};
use super::unsettled::Unsettled;
use super::withdrawal::Withdrawals;
use super::{Lineup, Outputs, openings, progress};
use crate::arbiter::{self, Played, Terms};
use crate::bot::Game;
use crate::console;
use crate::error::{Error, Result};
use crate::game::BySeat;
use crate::record::{FaultKind, Header, RunKind};
use std::time::{Duration, Instant};
use tokio::task::JoinSet;

/// How fast a run is played, which is no part of what defines it.
#[derive(Clone, Copy)]
pub struct Speed {
    pub concurrency: usize,
    /// The least time between moves.
    pub pace: Duration,
}

/// Starts the bots and plays every game that is left. Dropping it voids the games in flight.
pub async fn play_schedule(
    header: &Header,
    lineup: &Lineup,
    scheduler: &mut dyn Scheduler,
    speed: Speed,
    outputs: &Outputs,
) -> Result<()> {
    let is_due = scheduler.begin();
    if !is_due.contains(&true) || outputs.tally.borrow().is_decided() {
        return Ok(());
    }
    match header.kind {
        RunKind::Match => lineup.start().await?,
        _ => lineup.start_those_that_can((0..is_due.len()).filter(|&bot| is_due[bot])).await?,
    }
    let games = play_games(header, lineup, scheduler, speed, outputs);
    tokio::select! {
        biased;
        outcome = games => outcome,
        never = progress::show(header, outputs), if !lineup.has_person() => match never {},
    }
}

async fn play_games(
    header: &Header,
    lineup: &Lineup,
    scheduler: &mut dyn Scheduler,
    Speed { concurrency, pace }: Speed,
    outputs: &Outputs,
) -> Result<()> {
    let terms = Terms { retries: header.retries, clock: header.clock, tests_winner: true, pace };
    let mut withdrawals = Withdrawals::new(&lineup.players, header.withdraw_after);
    let (mut in_flight, mut has_advised) = (JoinSet::new(), false);
    let (mut unsettled, mut is_all_started) = (Unsettled::default(), false);
    while !outputs.tally.borrow().is_decided() {
        if let Some(mut played) = unsettled.pop_settled() {
            played.record.formats = lineup.take_found_formats();
            outputs.add(&mut played.record)?;
            continue;
        }
        while in_flight.len() < concurrency {
            let next = scheduler.next(&|bot| withdrawals.is_waited_for(bot));
            is_all_started = matches!(next, Next::Done);
            let Next::Play(ScheduledGame { number, bots, round }) = next else { break };
            let players = bots.map(|bot| lineup.players[bot].clone());
            let names = BySeat::from_fn(|seat| players[seat].name.clone());
            let game = Game::new(number, header.rules, header.seed, names).one_of(header.games);
            let opening = openings::of_round(header, round)?;
            let (withdrawn, events) = (withdrawals.are_withdrawn(bots), outputs.events.clone());
            in_flight.spawn_local(async move {
                let (players, started) = (BySeat::from_fn(|seat| &*players[seat]), Instant::now());
                let played = arbiter::play(players, game, opening, terms, withdrawn, &events).await;
                played.map(|played| (played, bots, started.elapsed()))
            });
        }
        let joined = tokio::select! {
            biased;
            Some(joined) = in_flight.join_next() => joined,
            Some(()) = unsettled.settling() => continue,
            Some(()) = withdrawals.end_of_wait(), if !is_all_started => continue,
            else => break,
        };
        let (played, bots, length) = joined.map_err(Error::bug)??;
        let late = played.record.faults.iter().find(|fault| fault.kind == FaultKind::Timeout);
        if let Some(fault) = late
            && !in_flight.is_empty()
            && !has_advised
        {
            has_advised = true;
            let advice = "if it serves one game at a time, give it concurrency = 1 in a roster";
            console::warn(&format!(
                "{} was late with several games in flight; {advice}",
                fault.bot
            ));
        }
        withdrawals.note(bots, &played);
        scheduler.finish(&played.record, time_taken(&played, length));
        unsettled.push(played);
    }
    Ok(())
}

/// The time that a forfeit took is in no move, so it is put down to the bot that forfeited.
fn time_taken(played: &Played, length: Duration) -> BySeat<Duration> {
    BySeat::from_fn(|seat| match played.record.fault(seat) {
        Some(_) => length,
        None => Duration::from_micros(played.record.times_of(seat).sum()),
    })
}
