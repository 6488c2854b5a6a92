//! `referee check`.

use super::options::{BoardArgs, BotArgs};
use super::output::print;
use super::save_entry::RosterFile;
use crate::bot::DEFAULT_TIMEOUT;
use crate::console;
use crate::discovery::{self, Finding};
use crate::error::{Error, Result};
use crate::game::Rules;
use crate::os::sandbox;
use crate::protocol::dialect::Preset;
use crate::protocol::{PROTOCOLS, board};
use crate::report::Format;
use crate::report::check::{Check, Trial};
use crate::run::{Lineup, check, interruptible};
use crate::score::summary::Verdict;
use crate::spec::{self, Address, BotSpec, Roster, Transport};
use clap::Args;
use std::path::PathBuf;
use std::time::Duration;

const GUESSING_TIME: Duration = Duration::from_secs(2);

#[derive(Debug, Args)]
pub struct CheckArgs {
    /// The bot; if its address names no protocol, its format is looked for
    #[arg(value_name = "BOT")]
    bot: String,
    /// Add the bot's entry to this roster, which is created if need be
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[command(flatten)]
    board: BoardArgs,
    #[command(flatten)]
    bots: BotArgs,
    /// What goes to stdout
    #[arg(long, value_enum, default_value = "table", ignore_case = true, help_heading = "Output")]
    format: Format,
}

/// One way of talking to the bot, and how that went.
struct Attempt {
    /// As it would be typed, credentials included.
    address: String,
    rules: Rules,
    trial: Trial,
    /// The roster keys of a format that was found.
    keys: String,
}

pub async fn check(args: CheckArgs, roster: Roster) -> Result<Verdict> {
    let spec = roster.bot(&args.bot)?;
    let save = args.save.as_deref().map(|path| RosterFile::open(path, &spec)).transpose()?;
    let address = args.typed_address(&spec);
    let others = other_addresses(&address, &spec);
    let mut best = args.first_attempt(&spec, &address, &others).await?;
    let (mut failed, mut tried, mut also_works) =
        (vec![best.trial.address.clone()], Vec::new(), None);
    // Another line protocol is slow to fail, and is tried only where this one got no move at all.
    let may_differ = spec.address.protocol().is_none() || !best.trial.was_understood();
    for address in others {
        if !may_differ
            || !best.trial.has_connected()
            || best.trial.has_passed()
            || also_works.is_some()
        {
            break;
        }
        let Ok(other) = BotSpec::at(&address) else { continue };
        if let Some(protocol) = other.address.protocol() {
            console::note(&format!("Trying it as a `{}` bot", protocol.name));
        }
        let other = match args
            .attempt(BotSpec { name: spec.name.clone(), ..other }, &address, Way::Guessed)
            .await
        {
            Ok(other) => other,
            // This protocol cannot play on this board.
            Err(Error::Usage(_) | Error::Unplayed { .. }) => continue,
            Err(error) => return Err(error),
        };
        // A bot that speaks `board` badly has failed, even if another dialect hides its fault.
        if other.trial.has_passed() && best.trial.was_understood() {
            also_works = Some(other.trial.address);
        } else if other.trial.has_passed()
            || (other.trial.was_understood() && !best.trial.was_understood())
        {
            tried.clone_from(&failed);
            best = other;
        } else {
            failed.push(other.trial.address);
        }
    }
    if best.trial.has_connected()
        && !best.trial.has_passed()
        && also_works.is_none()
        && let Some(found) = args.in_own_format(&spec, &address, &mut best).await?
    {
        (best, tried) = (found, Vec::new());
    }

    let Attempt { address, rules, trial, keys } = best;
    let entry = spec::entry_text(&spec.name, &trial.address.replace("${", "$${"), &keys);
    let shown = (!keys.is_empty() || !tried.is_empty()).then_some(entry);
    let check = Check::new(rules, trial, tried, also_works, shown);
    print(&check.render(args.format))?;
    match save {
        Some(roster) if check.passed || !keys.is_empty() => roster.add(&address, &keys)?,
        Some(_) => console::warn("nothing is saved, because the check failed"),
        None => {}
    }
    Ok(if check.passed { Verdict::Passed } else { Verdict::Failed })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    AsGiven,
    Guessed,
    Discovering,
}

impl CheckArgs {
    /// Without the name before it.
    fn typed_address(&self, spec: &BotSpec) -> String {
        let named =
            self.bot.trim_start().strip_prefix(&spec.name).and_then(|rest| rest.split_once('='));
        match named {
            _ if spec.defined_at.is_some() => spec.public_address.clone(),
            Some((_, address)) if spec.is_named => address.trim().into(),
            _ => self.bot.trim().into(),
        }
    }

    /// `lineup` holds the bot of `spec` and no other.
    fn rules(&self, spec: &BotSpec, lineup: &Lineup) -> Result<Rules> {
        let (mut board, protocol) = (self.board.clone(), spec.address.protocol());
        if let Some(protocol) = protocol
            && board.variant().is_plain()
            && board.size().is_none()
        {
            board.size.get_or_insert(protocol.default_size.parse().map_err(Error::bug)?);
        }
        board.rules_for(lineup)
    }

    /// As it was given; or if that protocol cannot carry the rules, in the first other that can.
    async fn first_attempt(
        &self,
        spec: &BotSpec,
        address: &str,
        others: &[String],
    ) -> Result<Attempt> {
        let refusal = match self.attempt(spec.clone(), address, Way::AsGiven).await {
            Err(refusal @ Error::Usage(_)) => refusal,
            attempt => return attempt,
        };
        let mut failed = None;
        for (address, other) in others.iter().filter_map(|it| Some((it, BotSpec::at(it).ok()?))) {
            let other = BotSpec { name: spec.name.clone(), ..other };
            match self.attempt(other, address, Way::Guessed).await {
                Ok(attempt) if attempt.trial.has_passed() => return Ok(attempt),
                Ok(attempt) => failed = failed.or(Some(attempt)),
                Err(Error::Usage(_)) => {}
                Err(error) => return Err(error),
            }
        }
        failed.ok_or(refusal)
    }

    async fn attempt(&self, mut spec: BotSpec, address: &str, way: Way) -> Result<Attempt> {
        let mut conditions = self.bots.conditions()?;
        let is_guess =
            spec.is_bare && matches!(spec.address, Address::Stream(_, Transport::Exec(_)));
        spec.is_bare &= way == Way::Discovering;
        // A protocol that is only a guess must fail quickly.
        if way == Way::Guessed || is_guess {
            conditions.timeout = conditions.timeout.or(spec.program().map(|_| GUESSING_TIME));
        }
        if way == Way::Guessed || (is_guess && self.bots.wait.is_none()) {
            conditions.options.wait =
                Some(self.bots.timeout.map_or(GUESSING_TIME, |it| it.min(DEFAULT_TIMEOUT)));
        }
        let lineup = Lineup::new(vec![spec.clone()], &conditions)?.with_offered_seats().await?;
        let rules = self.rules(&spec, &lineup)?;
        lineup.check_rules(rules)?;
        let trial = interruptible(check::try_out(&lineup, rules, self.bots.seed())).await;
        lineup.stop().await;
        let keys = lineup.take_found_formats().into_iter().map(|found| found.keys).collect();
        Ok(Attempt { address: address.into(), rules, trial: trial?, keys })
    }

    /// The bot in a format that is found by asking it, if there is one.
    async fn in_own_format(
        &self,
        spec: &BotSpec,
        address: &str,
        best: &mut Attempt,
    ) -> Result<Option<Attempt>> {
        let Address::Stream(protocol, transport) = &spec.address else {
            if !spec.is_bare {
                return Ok(None);
            }
            let attempt = self.attempt(spec.clone(), address, Way::Discovering).await?;
            return Ok((!attempt.keys.is_empty()).then_some(attempt));
        };
        let is_board = **protocol == board::PROTOCOL && spec.line_format.is_none();
        if !(spec.is_bare || is_board) || spec.start.is_some() || best.trial.was_understood() {
            return Ok(None);
        }
        let prefix = if is_board { "" } else { "board+" };
        let mut spec = BotSpec {
            address: Address::Stream(&board::PROTOCOL, transport.clone()),
            public_address: format!("{prefix}{}", spec.public_address),
            ..spec.clone()
        };
        let (conditions, limit) =
            (self.bots.conditions()?, self.bots.timeout.unwrap_or(DEFAULT_TIMEOUT));
        let rules = self.rules(&spec, &Lineup::new(vec![spec.clone()], &conditions)?)?;
        conditions.confine(&mut spec)?;
        let _awake = spec.program().and_then(|program| program.sandbox.as_ref()).map(sandbox::wake);
        match interruptible(async { Ok(check::find_format(&spec, rules, limit).await) }).await? {
            Some(Finding::Found(format)) => {
                let keys = format.keys("send");
                (spec.line_format, spec.coordinates) = (Some(format.dialect), format.coordinates);
                let attempt =
                    self.attempt(spec, &format!("{prefix}{address}"), Way::AsGiven).await?;
                return Ok(Some(Attempt { keys, ..attempt }));
            }
            Some(Finding::Two(both)) => {
                let entry =
                    |keys: String| spec::entry_text(&spec.name, &spec.public_address, &keys);
                let entries = both.map(|format| entry(format.keys("send")));
                return Err(Error::Usage(format!(
                    "{} {}",
                    spec.name,
                    discovery::in_doubt(entries)
                )));
            }
            Some(Finding::Nothing(closest)) => best.trial.advice.push(format!(
                "No other format was found: {closest}. If it has one of its own, describe that in \
                 a roster entry for a board+ address, with `send`, `symbols` and `reply`."
            )),
            _ => {}
        }
        Ok(None)
    }
}

/// The same bot in each other protocol, if it was given with none.
fn other_addresses(address: &str, spec: &BotSpec) -> Vec<String> {
    match &spec.address {
        _ if !spec.is_bare || spec.defined_at.is_some() => Vec::new(),
        Address::Web(_) => {
            let scheme = if spec.public_address.contains("://") { "" } else { "http://" };
            Preset::NAMED[1..].iter().map(|(name, _)| format!("{name}+{scheme}{address}")).collect()
        }
        Address::Stream(own, Transport::Exec(_) | Transport::Dial(_)) => (PROTOCOLS.iter())
            .filter(|other| other != &own && other.lines.is_some())
            .map(|other| format!("{}+{address}", other.name))
            .collect(),
        _ => Vec::new(),
    }
}
