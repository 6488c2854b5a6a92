//! Plays a schedule. A match is a tournament of two.

use super::queue::Queue;
use super::withdrawal::Withdrawals;
use super::{Ledger, Lineup, openings};
use crate::arbiter::{self, Played, Terms};
use crate::bot::Game;
use crate::console::{self, Progress};
use crate::error::{Error, Result};
use crate::game::BySeat;
use crate::record::{FaultKind, GameSet, Header, RunKind, Schedule};
use std::time::{Duration, Instant};
use tokio::task::JoinSet;

/// Starts the bots and plays every game that is not `done`. Dropping it voids the games in flight.
pub async fn play_schedule(
    header: &Header,
    lineup: &Lineup,
    done: GameSet,
    concurrency: usize,
    ledger: &mut Ledger,
) -> Result<()> {
    let schedule = Schedule::new(header);
    let limits =
        lineup.players.iter().map(|player| player.abilities.games_at_once.unwrap_or(usize::MAX));
    let mut queue = Queue::new(header, &schedule, done, limits);
    let is_due = queue.bots_due();
    if !is_due.contains(&true) || ledger.tally.is_decided() {
        return Ok(());
    }
    match header.kind {
        RunKind::Match => lineup.start().await?,
        _ => lineup.start_those_that_can((0..is_due.len()).filter(|&bot| is_due[bot])).await?,
    }

    let progress = (!lineup.has_person())
        .then(|| Progress::new("games", ledger.tally.games(), header.games_due()));
    let terms = Terms { retries: header.retries, clock: header.clock, tests_winner: true };
    let mut withdrawals = Withdrawals::new(lineup.players.len(), header.withdraw_after);
    let (mut in_flight, mut has_advised) = (JoinSet::new(), false);
    while !ledger.tally.is_decided() {
        while let Some(number) = (in_flight.len() < concurrency).then(|| queue.start()).flatten() {
            let bots = schedule.bots(number);
            let players = bots.map(|bot| lineup.players[bot].clone());
            let names = BySeat::from_fn(|seat| players[seat].name.clone());
            let game = Game::new(number, header.rules, header.seed, names);
            let opening = openings::of_round(header, schedule.round(number))?;
            let withdrawn = withdrawals.are_withdrawn(bots);
            in_flight.spawn_local(async move {
                let (players, started) = (BySeat::from_fn(|seat| &*players[seat]), Instant::now());
                arbiter::play(players, game, opening, terms, withdrawn)
                    .await
                    .map(|played| (played, started.elapsed()))
            });
        }
        let Some(joined) = in_flight.join_next().await else { break };
        let (mut played, length) = joined.map_err(Error::bug)??;
        let late = played.record.faults.iter().find(|fault| fault.kind == FaultKind::Timeout);
        if let Some(fault) =
            late.filter(|_| !in_flight.is_empty() && !std::mem::replace(&mut has_advised, true))
        {
            let advice = "if it serves one game at a time, give it concurrency = 1 in a roster";
            console::warn(&format!(
                "{} was late with several games in flight; {advice}",
                fault.bot
            ));
        }
        ledger.add(&mut played.record)?;
        withdrawals.note(schedule.bots(played.record.game), &played);
        queue.finish(played.record.game, time_taken(&played, length));
        progress.iter().for_each(Progress::advance);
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
