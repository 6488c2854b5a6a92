//! `referee serve`.

use super::options::{BoardArgs, BotArgs, RetryArgs};
use crate::arbiter::{Player, Terms};
use crate::error::{Error, Result};
use crate::game::{Mark, Rules};
use crate::protocol::dialect::Preset;
use crate::protocol::stream::Reuse;
use crate::run::{Lineup, interruptible};
use crate::score::summary::Verdict;
use crate::serve::{self, Host};
use crate::spec::{Address, BotSpec, Roster, Transport};
use crate::transport::Tracer;
use clap::{Args, value_parser};
use std::rc::Rc;
use std::time::Duration;

/// A server that is started at the same moment gets this long to listen.
const DEFAULT_WAIT: Duration = Duration::from_secs(3);

const ADDRESSES: &str =
    "--on takes http://HOST:PORT, listen://:PORT, tcp://HOST:PORT or stdio, as in gomocup+stdio";

#[derive(Debug, Args)]
pub struct ServeArgs {
    /// The bot to offer
    #[arg(value_name = "BOT")]
    bot: String,
    /// Where and how: http://HOST:PORT, listen://:PORT, tcp://HOST:PORT or stdio, after any PROTOCOL+
    #[arg(long, value_name = "ADDRESS")]
    on: String,
    /// Stop after this many games over TCP [default: no end; when dialling, once the server has gone]
    // Under a name of its own, so that a roster's `games` does not end a server.
    #[arg(long, visible_alias = "games", value_name = "N", value_parser = value_parser!(u64).range(1..))]
    stop_after: Option<u64>,
    #[command(flatten)]
    board: BoardArgs,
    #[command(flatten)]
    bots: BotArgs,
    #[command(flatten)]
    retries: RetryArgs,
}

pub async fn serve(args: ServeArgs, roster: Roster) -> Result<Verdict> {
    let on = match BotSpec::at(&args.on) {
        Ok(spec) => spec.address,
        Err(problem) if Address::is_intended(&args.on) => {
            return Err(Error::Usage(format!("--on: {problem}")));
        }
        Err(_) => return Err(Error::Usage(ADDRESSES.into())),
    };
    let lineup = Lineup::new(vec![roster.bot(&args.bot)?], &args.bots.conditions()?)?;
    let player = lineup.players[0].clone();
    let assumes_k = on.protocol().is_some_and(|protocol| protocol.assumes_k);
    let rules = args.board.plain_rules_for(&lineup, assumes_k)?;
    check_address(&on, &player, rules)?;
    // Where the other side names the board, the default one says nothing about what will be played.
    if args.board.size().is_some() || on.protocol().is_some_and(|protocol| !protocol.names_size) {
        lineup.check_rules(rules)?;
    }
    let terms = Terms { retries: args.retries.in_games(), ..Terms::default() };
    let tracer = Tracer::new("served", args.bots.trace, Rc::default());
    let host = Rc::new(Host::new(player, rules, args.board.k, terms, args.bots.seed(), tracer));
    let outcome = interruptible(async {
        lineup.prepare_all(rules).await?;
        serve::offer(host, &on, args.stop_after, args.bots.wait.unwrap_or(DEFAULT_WAIT)).await
    });
    let outcome = outcome.await;
    lineup.stop().await;
    outcome.map(|()| Verdict::Passed)
}

fn check_address(on: &Address, player: &Player, rules: Rules) -> Result<()> {
    let refuse = |problem: &str| Err(Error::usage(problem));
    let name = &player.name;
    if on.endpoint().is_some_and(|endpoint| endpoint.port.is_none()) {
        return refuse("--on needs a number for its port; 0 takes any");
    }
    let is_stateless = match on {
        Address::Web(web) if web.is_https => {
            return refuse(
                "--on speaks plain HTTP only; write http://, and put a proxy in front for TLS",
            );
        }
        Address::Web(web) if matches!(web.preset, Preset::ConnectX | Preset::Chat) => {
            return refuse("--on serves HTTP as board, plain or tttm; write one of those");
        }
        Address::Web(_) => true,
        Address::Stream(protocol, transport) => {
            protocol
                .check_transport(transport.prefix())
                .map_err(|problem| Error::Usage(format!("{} {problem}", protocol.name)))?;
            let seat = if matches!(transport, Transport::Dial(_)) { Mark::X } else { Mark::O };
            match &protocol.lines {
                _ if matches!(transport, Transport::Exec(_)) => return refuse(ADDRESSES),
                Some(lines) if lines.respond.is_none() => {
                    return refuse(&format!("{} cannot be served", protocol.name));
                }
                Some(lines) => lines.reuse == Reuse::Stateless,
                None if player.abilities.seats.allows(seat) => {
                    return (protocol.supports)(rules)
                        .map_err(|problem| Error::Usage(format!("--on {problem}")));
                }
                None => {
                    return refuse(&format!(
                        "{name} cannot play {seat}, which is the seat of that end of an apl game"
                    ));
                }
            }
        }
        _ => return refuse(ADDRESSES),
    };
    if is_stateless && !player.abilities.from_position {
        return refuse(&format!(
            "{name} cannot start from a position, so it cannot answer boards; offer it on listen:// or tcp://"
        ));
    }
    Ok(())
}
