//! `referee serve`.

use super::options::{BoardArgs, BotArgs, RetryArgs};
use crate::arbiter::{Player, Terms};
use crate::error::{Error, Result};
use crate::game::{Mark, Rules};
use crate::protocol::apl;
use crate::run::{Lineup, interruptible};
use crate::score::summary::Verdict;
use crate::secrets::Secrets;
use crate::serve::{self, Host};
use crate::spec::{Address, BotSpec, Protocol, Roster, Transport};
use crate::transport::Tap;
use clap::{Args, value_parser};
use std::rc::Rc;
use std::time::Duration;

/// A server that is started at the same moment gets this long to listen.
const USUAL_WAIT: Duration = Duration::from_secs(3);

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
    let rules = args
        .board
        .rules(lineup.speaks_quiz() || matches!(on, Address::Stream(Protocol::Quiz, _)))?;
    check_address(&on, &player, rules).map_err(Error::Usage)?;
    // Where the other side names the board, the default one says nothing about what will be played.
    if args.board.size.is_some()
        || matches!(on, Address::Stream(Protocol::Apl | Protocol::Board, _))
    {
        lineup.check_rules(rules)?;
    }
    let terms = Terms { retries: args.retries.retries(false), ..Terms::default() };
    let tap = Tap::new("served", args.bots.trace, Secrets::default());
    let host = Rc::new(Host::new(player, rules, args.board.k, terms, args.bots.seed(), tap));
    let outcome = interruptible(async {
        lineup.start().await?;
        serve::offer(host, &on, args.stop_after, args.bots.wait.unwrap_or(USUAL_WAIT)).await
    });
    let outcome = outcome.await;
    lineup.stop().await;
    outcome.map(|()| Verdict::Passed)
}

fn check_address(on: &Address, player: &Player, rules: Rules) -> Result<(), String> {
    let name = &player.name;
    let apl_seat = |seat: Mark| match player.abilities.seats.allows(seat) {
        true => apl::supports(rules).map_err(|problem| format!("--on {problem}")),
        false => {
            Err(format!("{name} cannot play {seat}, which is the seat of that end of an apl game"))
        }
    };
    match on {
        _ if on.endpoint().is_some_and(|endpoint| endpoint.port.is_none()) => {
            Err("--on needs a number for its port; 0 takes any".into())
        }
        Address::Web(web) if web.is_https => {
            Err("--on speaks plain HTTP only; write http://, and put a proxy in front for TLS"
                .into())
        }
        Address::Web(_) | Address::Stream(Protocol::Board, _)
            if !player.abilities.from_position =>
        {
            Err(format!(
                "{name} cannot start from a position, so it cannot answer boards; offer it on listen:// or tcp://"
            ))
        }
        Address::Stream(Protocol::Apl, Transport::Dial(_)) => apl_seat(Mark::X),
        Address::Stream(Protocol::Apl, Transport::Listen(_)) => apl_seat(Mark::O),
        Address::Stream(Protocol::Apl, _) => {
            Err("apl runs over apl+tcp:// or apl+listen:// only".into())
        }
        Address::Web(_)
        | Address::Stream(_, Transport::Dial(_) | Transport::Listen(_) | Transport::Stdio) => {
            Ok(())
        }
        _ => Err(ADDRESSES.into()),
    }
}
