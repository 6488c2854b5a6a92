//! The groups of options that several commands share.

pub use super::board_options::BoardArgs;
use crate::bot::BotOptions;
use crate::error::{Error, Result};
use crate::game::Rules;
use crate::run::{Conditions, Lineup};
use crate::score::Gates;
use crate::spec::values;
use crate::strategy::solver;
use crate::transport::http::Trust;
use clap::{Args, value_parser};
use std::cell::OnceCell;
use std::path::PathBuf;
use std::time::Duration;

/// Ends a sentence that starts with a bot's name.
pub const NO_SEAT: &str = "can take neither seat; remove its `seats`";

#[derive(Debug, Args)]
#[command(next_help_heading = "Bots")]
pub struct BotArgs {
    /// A TOML file of bots, and of defaults for options
    #[arg(long, value_name = "FILE")]
    pub roster: Option<PathBuf>,
    /// The limit for one move, from request to last byte [default: 5s]
    #[arg(long, value_name = "TIME", value_parser = values::time_limit)]
    pub timeout: Option<Duration>,
    /// How far past its limit a move may come [default: for gomocup and codingame, a tenth of the limit, from 50ms to 1s; else 0s]
    #[arg(long, value_name = "TIME", value_parser = values::duration)]
    pub margin: Option<Duration>,
    /// How long to wait for a bot to start and make its unscored move [default: 30s]
    #[arg(long, value_name = "TIME", value_parser = values::duration)]
    pub wait: Option<Duration>,
    /// How long a bot that has answered before is waited for, in each outage or rate limit
    #[arg(long, value_name = "TIME", default_value = "10s", value_parser = values::duration)]
    pub grace: Duration,
    /// Keep launched bots from your files, variables, network and processes (Linux) [default: only submissions]
    #[arg(long)]
    pub sandbox: bool,
    /// Run submissions unconfined, as you
    #[arg(long, overrides_with = "sandbox")]
    pub no_sandbox: bool,
    /// The most memory that a bot may use in the sandbox [default: 1GB]
    #[arg(long, value_name = "SIZE", value_parser = values::memory)]
    pub memory: Option<u64>,
    /// Start no more games of models once they have used this many tokens, and exit 3
    #[arg(long, value_name = "TOKENS", value_parser = value_parser!(u64).range(1..))]
    pub budget: Option<u64>,
    /// Makes the run's randomness repeatable [default: random, and printed]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Also trust the HTTPS certificates in this PEM file
    #[arg(long, value_name = "FILE")]
    pub ca_cert: Option<PathBuf>,
    /// Show every byte sent and received, escaped, on stderr
    #[arg(long)]
    pub trace: bool,
    /// `ca_cert` is read once, since it may be a pipe.
    #[arg(skip)]
    trust: OnceCell<Trust>,
}

impl BotArgs {
    pub fn conditions(&self) -> Result<Conditions> {
        let trust = match (self.trust.get(), &self.ca_cert) {
            (None, Some(path)) => {
                let trust = Trust::with_file(path)?;
                self.trust.get_or_init(|| trust).clone()
            }
            (known, _) => known.cloned().unwrap_or_default(),
        };
        let options = BotOptions::new(self.wait, self.grace, self.trace, trust);
        options.budget.limit.set(self.budget);
        Ok(Conditions {
            timeout: self.timeout,
            margin: self.margin,
            has_clock: false,
            sandbox: (self.sandbox || self.no_sandbox).then_some(self.sandbox),
            memory: self.memory,
            options,
        })
    }

    /// A random one is short enough to type, and to survive any JSON reader.
    pub fn seed(&self) -> u64 {
        self.seed.unwrap_or_else(|| getrandom::u32().unwrap_or_default().into())
    }
}

#[derive(Debug, Args)]
pub struct RetryArgs {
    /// How often a quiz bot or a model is asked again after a bad move [default: 2; 0 in an audit]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=100), help_heading = "Bots")]
    pub retries: Option<u32>,
}

impl RetryArgs {
    pub fn in_games(&self) -> u32 {
        self.retries.unwrap_or(2)
    }

    /// An audit or a grade judges the first answer.
    pub fn in_audits(&self) -> u32 {
        self.retries.unwrap_or(0)
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Gates (exit 1 if one fails)")]
pub struct GateArgs {
    /// The bot that gates and tests are about [default: the first]
    #[arg(long, value_name = "NAME")]
    pub subject: Option<String>,
    /// The most games that it may lose or forfeit
    #[arg(long, value_name = "N")]
    pub max_losses: Option<u64>,
    /// The most games that it may forfeit
    #[arg(long, value_name = "N")]
    pub max_forfeits: Option<u64>,
    /// The most moves with which it may worsen its result under perfect play
    #[arg(long, value_name = "N")]
    pub max_blunders: Option<u64>,
    /// The least share of the points that it must take: 0.55 or 55%
    #[arg(long, value_name = "SHARE", value_parser = values::share)]
    pub min_score: Option<f64>,
    /// The longest that any of its moves may take
    #[arg(long, value_name = "TIME", value_parser = values::time_limit)]
    pub max_move_time: Option<Duration>,
}

impl GateArgs {
    /// `names` are the bots of the run.
    pub fn gates(&self, rules: Rules, names: &[&str]) -> Result<Gates> {
        if self.max_blunders.is_some() && !solver::can_solve(rules) {
            return Err(Error::Usage(format!(
                "--max-blunders needs a board that can be solved, of at most 16 cells, not {}; try --min-score",
                rules.size
            )));
        }
        if let Some(subject) = &self.subject {
            check_name("--subject", subject, names)?;
        }
        let GateArgs { max_losses, max_forfeits, max_blunders, min_score, .. } = *self;
        Ok(Gates {
            subject: self.subject.clone(),
            max_losses,
            max_forfeits,
            max_blunders,
            min_score,
            max_move_time_us: self.max_move_time.map(|time| time.as_micros() as u64),
        })
    }
}

pub fn check_name(flag: &str, name: &str, names: &[&str]) -> Result<()> {
    if names.contains(&name) {
        return Ok(());
    }
    Err(Error::Usage(format!(
        "{flag} names no bot of this run; {}",
        crate::text::suggestion(name, names)
    )))
}

pub fn names(lineup: &Lineup) -> Vec<&str> {
    lineup.players.iter().map(|player| &*player.name).collect()
}
