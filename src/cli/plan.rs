//! Turns arguments into the header that defines a run, refusing what cannot be played.

use super::options::{check_name, names};
use super::play::{MatchArgs, RunArgs, TournamentArgs};
use crate::console;
use crate::error::{Error, Result};
use crate::game::Mark;
use crate::record::{Header, MOST_GAMES, Openings, Reader, RunKind, Schedule, Seats, SprtSettings};
use crate::run::{Lineup, openings};
use crate::score::{Gates, sprt};

const GAMES_FOR_A_TEST: u64 = 100_000;

pub fn of_match(args: &MatchArgs, lineup: &Lineup) -> Result<(Header, Gates)> {
    let (mut header, gates) = begin(RunKind::Match, &args.run, lineup)?;
    lineup.check_rules(header.rules)?;
    check_openings(&header, lineup)?;
    for (index, seat) in Mark::BOTH.into_iter().enumerate() {
        let seats = header.bots[index].seats;
        let problem = match (seats.allows(seat), seats.allows(seat.other())) {
            (false, false) => "can take neither seat; remove its `seats`".into(),
            (false, true) => format!(
                "can play only {}; give it as --{}",
                seat.other(),
                seat.other().letter().to_ascii_lowercase()
            ),
            (true, false) if args.swap => format!("can play only {seat}; leave out --swap"),
            (true, _) => continue,
        };
        return Err(Error::Usage(lineup.describe(index, &problem)));
    }
    header.swap = args.swap;
    header.sprt = args.test.sprt.map(|(elo0, elo1)| SprtSettings {
        subject: gates.subject.clone().unwrap_or_else(|| header.bots[0].name.clone()),
        elo0,
        elo1,
        alpha: args.test.alpha,
        beta: args.test.beta,
        model: args.test.sprt_model,
    });
    header.sprt.iter().try_for_each(sprt::check).map_err(Error::Usage)?;
    let one_pass = rounds_in_a_pass(&header) * Schedule::new(&header).round_length();
    header.games = args.games.or(header.sprt.as_ref().map(|_| GAMES_FOR_A_TEST)).or(Some(one_pass));
    Ok((header, gates))
}

pub fn of_tournament(args: &TournamentArgs, lineup: &Lineup) -> Result<(Header, Gates)> {
    let (mut header, gates) = begin(RunKind::Tournament, &args.run, lineup)?;
    args.gauntlet.iter().try_for_each(|name| check_name("--gauntlet", name, &names(lineup)))?;
    header.gauntlet = args.gauntlet.clone();
    check_openings(&header, lineup)?;
    let mut left_out = Vec::new();
    for (index, player) in lineup.players.iter().enumerate() {
        if let Err(problem) = player.bot.supports(header.rules) {
            header.bots[index].seats = Seats::None;
            left_out.push(lineup.describe(index, &problem));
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
    let games = pairings * args.games.unwrap_or(rounds_in_a_pass(&header));
    if games > MOST_GAMES {
        return Err(Error::Usage(format!(
            "that is {games} games, past the limit of a billion; lower --games"
        )));
    }
    header.games = Some(games);
    Ok((header, gates))
}

fn begin(kind: RunKind, args: &RunArgs, lineup: &Lineup) -> Result<(Header, Gates)> {
    let rules = args.board.rules(lineup.speaks_quiz())?;
    let gates = args.gates.gates(rules, &names(lineup))?;
    let openings = match (&args.opening, &args.openings) {
        (Some(moves), _) => Some(openings::prepare_one(moves, rules)?),
        (None, source) => {
            source.as_ref().map(|source| openings::prepare(source, rules)).transpose()?
        }
    };
    let header = Header {
        bots: lineup.entrants(),
        openings,
        clock: args.clock,
        retries: args.retries.retries(!gates.is_empty()),
        withdraw_after: args.withdraw_after,
        shard: args.shard,
        ..Header::new(kind, rules, seed(args)?)
    };
    Ok((header, gates))
}

/// A resumed run keeps the seed that it drew.
fn seed(args: &RunArgs) -> Result<u64> {
    match (args.bots.seed, &args.record) {
        (_, None) if args.resume => {
            Err(Error::Usage("--resume needs the --record FILE to continue".into()))
        }
        (None, _) if args.shard.is_some() => Err(Error::Usage(
            "--shard needs a --seed, the same for every shard, as in --seed 1".into(),
        )),
        (None, Some(path)) if args.resume && path.is_file() => {
            Ok(Reader::open(path)?.header()?.map_or_else(|| args.bots.seed(), |header| header.seed))
        }
        _ => Ok(args.bots.seed()),
    }
}

fn check_openings(header: &Header, lineup: &Lineup) -> Result<()> {
    let unable = lineup.players.iter().position(|player| !player.abilities.from_position);
    match unable.filter(|_| header.openings.is_some()) {
        Some(index) => Err(Error::Usage(
            lineup.describe(index, "cannot start from a position; leave out --openings"),
        )),
        None => Ok(()),
    }
}

fn rounds_in_a_pass(header: &Header) -> u64 {
    match &header.openings {
        Some(Openings::List(list)) => list.len() as u64,
        _ => 1,
    }
}
