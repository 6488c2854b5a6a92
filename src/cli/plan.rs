//! Turns arguments into the header that defines a run, refusing what cannot be played.

use super::options::{NO_SEAT, check_name, names};
use super::play_options::{MatchArgs, RunArgs, TournamentArgs};
use crate::console;
use crate::error::{Error, Result};
use crate::game::Mark;
use crate::record::{Header, MAX_GAMES, Openings, RunKind, Schedule, Seats, SprtSettings};
use crate::run::{Lineup, openings};
use crate::score::sprt;
use crate::spec::openings::Source;

const GAMES_FOR_A_TEST: u64 = 100_000;
const WITHDRAW_AFTER: u32 = 10;

pub fn of_match(args: &MatchArgs, lineup: &Lineup, begun: Option<&Header>) -> Result<Header> {
    let is_test = args.test.sprt.is_some();
    let mut header = begin(RunKind::Match, &args.run, lineup, begun, is_test)?;
    lineup.check_rules(header.rules)?;
    check_openings(&header, lineup)?;
    let extended = begun.filter(|_| args.run.extend);
    let swap = args.swap || extended.is_some_and(|begun| begun.swap);
    for (index, seat) in Mark::BOTH.into_iter().enumerate() {
        let seats = header.bots[index].seats;
        let problem = match (seats.allows(seat), seats.allows(seat.other())) {
            (false, false) => NO_SEAT.into(),
            (false, true) => format!(
                "can play only {}; give it as --{}",
                seat.other(),
                seat.other().letter().to_ascii_lowercase()
            ),
            (true, false) if swap => format!("can play only {seat}; leave out --swap"),
            (true, _) => continue,
        };
        return Err(Error::Usage(lineup.describe(index, problem)));
    }
    // A test that an earlier release began from one seat is played out so, and gives no verdict.
    header.swap = swap || (is_test && begun.is_none_or(|begun| begun.swap));
    if is_test && header.swap {
        check_test_swaps(&header, lineup)?;
    }
    header.sprt = args.test.sprt.map(|(elo0, elo1)| SprtSettings {
        subject: header.gates.subject.clone().unwrap_or_else(|| header.bots[0].name.clone()),
        elo0,
        elo1,
        alpha: args.test.alpha,
        beta: args.test.beta,
        model: args.test.sprt_model,
    });
    if let Some(test) = &header.sprt {
        sprt::check(test).map_err(Error::usage)?;
    }
    let one_pass = rounds_in_a_pass(&header) * Schedule::new(&header).round_length();
    let games = args.games.or(extended.and_then(|begun| begun.games));
    header.games = games.or(header.sprt.as_ref().map(|_| GAMES_FOR_A_TEST)).or(Some(one_pass));
    Ok(header)
}

/// A test from one seat would measure the first move, and not the bots.
fn check_test_swaps(header: &Header, lineup: &Lineup) -> Result<()> {
    if let Some(index) = header.bots.iter().position(|bot| bot.seats != Seats::Both) {
        let problem = "cannot take both seats, so --sprt would measure the first move; \
                       leave it out, and play each version against the same opponent";
        return Err(Error::Usage(lineup.describe(index, problem)));
    }
    Ok(())
}

pub fn of_tournament(
    args: &TournamentArgs,
    lineup: &Lineup,
    begun: Option<&Header>,
) -> Result<Header> {
    let mut header = begin(RunKind::Tournament, &args.run, lineup, begun, false)?;
    if let Some(name) = &args.gauntlet {
        check_name("--gauntlet", name, &names(lineup))?;
    }
    let extended = begun.filter(|_| args.run.extend);
    let recorded = extended.and_then(|begun| begun.gauntlet.clone());
    let is_entered = |name: &String| names(lineup).contains(&name.as_str());
    header.gauntlet = args.gauntlet.clone().or(recorded.filter(is_entered));
    check_openings(&header, lineup)?;
    let mut left_out = Vec::new();
    for (index, player) in lineup.players.iter().enumerate() {
        if let Err(problem) = player.bot.supports(header.rules) {
            header.bots[index].seats = Seats::None;
            left_out.push(lineup.describe(index, problem));
        }
    }
    let pairings = Schedule::new(&header).round_length();
    if pairings == 0 {
        let reason = left_out.first().map_or("see their `seats`", String::as_str);
        return Err(Error::Usage(format!("no two of these bots can meet; {reason}")));
    }
    left_out
        .iter()
        .for_each(|problem| console::warn(&format!("{problem}; its pairings are skipped")));
    for bot in header.bots.iter().filter(|bot| matches!(bot.seats, Seats::X | Seats::O)) {
        let seat = if bot.seats == Seats::X { Mark::X } else { Mark::O };
        console::warn(&format!(
            "{} can play only {seat}; its pairings as {} are skipped",
            bot.name,
            seat.other()
        ));
    }
    with_games(header, pairings, args.games.or(extended.map(Header::rounds)))
}

pub fn of_knockout(
    args: &TournamentArgs,
    lineup: &Lineup,
    begun: Option<&Header>,
) -> Result<Header> {
    let header = begin(RunKind::Knockout, &args.run, lineup, begun, false)?;
    lineup.check_rules(header.rules)?;
    check_openings(&header, lineup)?;
    if let Some(index) = header.bots.iter().position(|bot| bot.seats != Seats::Both) {
        let problem = "cannot take both seats, as every tie needs; leave it out of the knockout";
        return Err(Error::Usage(lineup.describe(index, problem)));
    }
    // Each tie puts one bot out, and is played from both seats.
    let pairings = 2 * (header.bots.len() as u64 - 1);
    with_games(header, pairings, args.games)
}

fn with_games(mut header: Header, pairings: u64, rounds: Option<u64>) -> Result<Header> {
    let games = pairings * rounds.unwrap_or(rounds_in_a_pass(&header));
    if games > MAX_GAMES {
        return Err(Error::Usage(format!(
            "that is {games} games, past the limit of a billion; lower --games"
        )));
    }
    header.games = Some(games);
    Ok(header)
}

fn begin(
    kind: RunKind,
    args: &RunArgs,
    lineup: &Lineup,
    begun: Option<&Header>,
    is_test: bool,
) -> Result<Header> {
    let rules = args.board.rules_for(lineup)?;
    let gates = args.gates.gates(rules, &names(lineup))?;
    args.replace.iter().try_for_each(|name| check_name("--replace", name, &names(lineup)))?;
    let mut openings = match (&args.opening, &args.openings) {
        (Some(moves), _) => Some(openings::prepare_one(moves, args.notation, rules)?),
        (None, source) => source
            .as_ref()
            .map(|source| openings::prepare(source, args.notation, rules))
            .transpose()?,
    };
    if args.shard.is_some() && args.bots.seed.is_none() {
        return Err(Error::Usage(
            "--shard needs a --seed, the same for every shard, as in --seed 1".into(),
        ));
    }
    let seed = args.bots.seed.or(begun.map(|begun| begun.seed)).unwrap_or_else(|| args.bots.seed());
    // A record that was begun with the openings in their own order keeps to that.
    let is_begun_in_order = begun.is_some_and(|begun| begun.openings == openings);
    let is_generated = matches!(args.openings, Some(Source::All(_)));
    if let Some(Openings::List(list)) = &mut openings
        && (is_generated || is_test || args.shuffle)
        && !is_begun_in_order
    {
        openings::shuffle(list, seed);
    }
    let openings = openings.or(begun.filter(|_| args.extend).and_then(|it| it.openings.clone()));
    let mut bots = lineup.entrants();
    if args.record.is_some() {
        for (bot, fingerprint) in bots.iter_mut().zip(lineup.fingerprints()) {
            bot.fingerprint = Some(fingerprint);
        }
    }
    Ok(Header {
        bots,
        openings,
        clock: args.clock,
        retries: args.retries.in_games(),
        withdraw_after: args.withdraw_after.unwrap_or(WITHDRAW_AFTER),
        shard: args.shard,
        gates,
        ..Header::new(kind, rules, seed)
    })
}

fn check_openings(header: &Header, lineup: &Lineup) -> Result<()> {
    let unable = lineup.players.iter().position(|player| !player.abilities.from_position);
    match unable {
        Some(index) if header.openings.is_some() => Err(Error::Usage(
            lineup.describe(index, "cannot start from a position; leave out --openings or --opening. `report --input` repeats a game to it"),
        )),
        _ => Ok(()),
    }
}

fn rounds_in_a_pass(header: &Header) -> u64 {
    match &header.openings {
        Some(Openings::List(list)) => list.len() as u64,
        _ => 1,
    }
}
