//! `referee lobby`.

use super::options::{BoardArgs, BotArgs, NO_SEAT, RetryArgs};
use super::output::{OutputArgs, conclude};
use super::watch::WatchArgs;
use crate::error::{Error, Result};
use crate::os;
use crate::protocol::{Coordinates, quiz};
use crate::record::{Clock, Header, MAX_GAMES, RunKind, Seats};
use crate::run::{Conditions, Lineup, Outputs, interruptible};
use crate::score::Gates;
use crate::score::summary::Verdict;
use crate::serve::lobby::{self, Settings};
use crate::spec::{Address, BotSpec, Roster, Transport, values};
use clap::{Args, value_parser};
use std::path::PathBuf;
use std::time::Duration;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Debug, Args)]
#[command(mut_arg("timeout", |arg| arg.help("The limit for one move [default: 1m]")))]
pub struct LobbyArgs {
    /// Where to listen; loopback unless a host is given
    #[arg(long, value_name = "ADDRESS", default_value = "listen://:1276")]
    on: String,
    /// Stop after this many games [default: at Ctrl-C]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=MAX_GAMES))]
    games: Option<u64>,
    /// A bot that plays anyone left waiting
    #[arg(long, value_name = "BOT")]
    house: Option<String>,
    /// How long a player waits before the house steps in
    #[arg(long, value_name = "TIME", default_value = "2s", value_parser = values::duration)]
    house_after: Duration,
    /// The order in which players write a move
    #[arg(long, value_name = "ORDER", default_value = "row,col", value_parser = values::coordinates)]
    coordinates: Coordinates,
    /// How long a caller has to say hello
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = values::time_limit)]
    hello_timeout: Duration,
    /// The most connections at once; silent callers make room for new ones
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u16).range(2..))]
    max_connections: u16,
    /// Each side's time for a whole game, with an increment: 5m+2s
    #[arg(long, value_name = "TIME", value_parser = values::clock)]
    clock: Option<Clock>,
    #[command(flatten)]
    board: BoardArgs,
    #[command(flatten)]
    bots: BotArgs,
    #[command(flatten)]
    retries: RetryArgs,
    #[command(flatten)]
    output: OutputArgs,
    /// Save every game as JSON Lines; an existing record is never overwritten
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    record: Option<PathBuf>,
    #[command(flatten)]
    watch: WatchArgs,
}

pub async fn lobby(args: LobbyArgs, roster: Roster) -> Result<Verdict> {
    let endpoint = match BotSpec::at(&args.on).map(|spec| spec.address) {
        Ok(Address::Stream(protocol, Transport::Listen(endpoint)))
            if *protocol == quiz::PROTOCOL =>
        {
            endpoint
        }
        _ => {
            return Err(Error::Usage(
                "--on takes listen://[HOST]:PORT; listen://0.0.0.0:1276 lets other machines in"
                    .into(),
            ));
        }
    };
    let rules = args.board.rules(true)?;
    let timeout = args.bots.timeout.unwrap_or(DEFAULT_TIMEOUT);
    let house = args.house.iter().map(|house| roster.bot(house)).collect::<Result<_>>()?;
    let house =
        Lineup::new(house, &Conditions { timeout: Some(timeout), ..args.bots.conditions()? })?;
    house.check_rules(rules)?;
    if house.players.iter().any(|house| house.abilities.seats == Seats::None) {
        return Err(Error::Usage(house.describe(0, NO_SEAT)));
    }
    let settings = Settings {
        endpoint,
        timeout,
        margin: args.bots.margin,
        hello_timeout: args.hello_timeout,
        // Half of the descriptors are left for the house and the record.
        max_connections: usize::from(args.max_connections).min(os::descriptor_limit() / 2),
        coordinates: args.coordinates,
        house: house.players.first().cloned(),
        house_after: args.house_after,
        pace: args.watch.pace,
        trace: args.bots.trace,
    };
    let header = Header {
        games: args.games,
        clock: args.clock,
        retries: args.retries.in_games(),
        ..Header::new(RunKind::Lobby, rules, args.bots.seed())
    };
    let files = args.output.files.open(&args.record)?;
    let outputs = Outputs::new(&header, Gates::default(), files.html.is_some());
    let page = args.watch.open(&header, &house, settings.max_connections / 2, &outputs).await?;
    if let Some(path) = &args.record {
        outputs.record_to(path, &header, &house)?;
    }
    let outcome = interruptible(async {
        house.prepare_all(rules).await?;
        lobby::host(&header, &settings, &outputs).await
    });
    let outcome = outcome.await;
    house.stop().await;
    conclude(outcome, outputs, args.output.format, files, page).await
}
