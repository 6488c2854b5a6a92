//! `referee check`.

use super::options::{BoardArgs, BotArgs};
use super::output::print;
use crate::error::{Error, Result};
use crate::protocol::dialect::Preset;
use crate::report::Format;
use crate::report::check::{Check, Trial};
use crate::run::{Lineup, check, interruptible};
use crate::score::summary::Verdict;
use crate::spec::{Address, BotSpec, Roster};
use clap::Args;

#[derive(Debug, Args)]
pub struct CheckArgs {
    /// The bot; a bare URL is tried in each HTTP dialect
    #[arg(value_name = "BOT")]
    bot: String,
    #[command(flatten)]
    board: BoardArgs,
    #[command(flatten)]
    bots: BotArgs,
    /// What goes to stdout
    #[arg(long, value_enum, default_value = "table", ignore_case = true, help_heading = "Output")]
    format: Format,
}

pub async fn check(mut args: CheckArgs, roster: Roster) -> Result<Verdict> {
    let spec = roster.bot(&args.bot)?;
    if let Some(protocol) = spec.address.protocol()
        && args.board.variant.is_plain()
    {
        args.board.size.get_or_insert(protocol.default_size.parse().map_err(Error::bug)?);
    }
    let (conditions, seed) = (args.bots.conditions()?, args.bots.seed());
    let rules = args.board.rules_for(&Lineup::new(vec![spec.clone()], &conditions)?)?;
    let try_out = async |spec: BotSpec| -> Result<Trial> {
        let lineup = Lineup::new(vec![spec], &conditions)?;
        lineup.check_rules(rules)?;
        let trial = interruptible(check::try_out(&lineup, rules, seed)).await;
        lineup.stop().await;
        trial
    };

    let mut trial = try_out(spec.clone()).await?;
    let (mut failed, mut tried, mut also_works) = (vec![trial.address.clone()], Vec::new(), None);
    for other in in_other_presets(&args.bot, &spec) {
        if !trial.has_connected() || trial.has_passed() || also_works.is_some() {
            break;
        }
        match try_out(other).await {
            // A bot that speaks `board` badly has failed, even if another dialect hides its fault.
            Ok(other) if other.has_passed() && trial.was_understood() => {
                also_works = Some(other.address)
            }
            Ok(other)
                if other.has_passed() || (other.was_understood() && !trial.was_understood()) =>
            {
                tried.clone_from(&failed);
                trial = other;
            }
            Ok(other) => failed.push(other.address),
            // This dialect cannot play on this board.
            Err(Error::Usage(_)) => {}
            Err(error) => return Err(error),
        }
    }
    let check = Check::new(rules, trial, tried, also_works);
    print(&check.render(args.format))?;
    Ok(if check.passed { Verdict::Passed } else { Verdict::Failed })
}

/// The same bot in each other preset, if it was given as a URL with no protocol.
fn in_other_presets(text: &str, spec: &BotSpec) -> Vec<BotSpec> {
    let is_bare = spec.defined_at.is_none()
        && matches!(&spec.address, Address::Web(web) if web.preset == Preset::Board);
    let named = text.trim_start().strip_prefix(&spec.name).and_then(|rest| rest.split_once('='));
    let url = match named {
        _ if !is_bare => return Vec::new(),
        Some((_, url)) if spec.is_named => url.trim(),
        _ => text.trim(),
    };
    let scheme = if spec.public_address.contains("://") { "" } else { "http://" };
    (Preset::NAMED[1..].iter())
        .filter_map(|(name, _)| BotSpec::at(&format!("{name}+{scheme}{url}")).ok())
        .map(|other| BotSpec { name: spec.name.clone(), ..other })
        .collect()
}
