//! The options of a match and of a tournament.

use super::options::{BoardArgs, BotArgs, GateArgs, RetryArgs};
use super::output::OutputArgs;
use super::watch::WatchArgs;
use crate::record::{Clock, MAX_GAMES, Shard, SprtModel};
use crate::spec::openings::{Notation, Source};
use crate::spec::values;
use clap::{Args, value_parser};
use std::path::PathBuf;

#[derive(Debug, Args)]
#[command(next_help_heading = "Match")]
pub struct MatchArgs {
    /// The bot that moves first
    #[arg(long, value_name = "BOT")]
    pub x: Option<String>,
    /// Its opponent
    #[arg(long, value_name = "BOT")]
    pub o: Option<String>,
    /// How many games to play [default: one for each opening and seat; up to 100000 with --sprt]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=MAX_GAMES))]
    pub games: Option<u64>,
    /// Alternate seats, and play each opening from both [default: only under --sprt]
    #[arg(long)]
    pub swap: bool,
    #[command(flatten)]
    pub run: RunArgs,
    #[command(flatten)]
    pub test: SprtArgs,
}

/// `referee match A B`
#[derive(Debug, Args)]
pub struct PairArgs {
    /// The bot that starts the first game
    #[arg(value_name = "A")]
    first: String,
    /// Its opponent
    #[arg(value_name = "B")]
    second: String,
    /// How many games to play [default: two for each opening; up to 100000 with --sprt]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=MAX_GAMES))]
    games: Option<u64>,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    test: SprtArgs,
}

impl From<PairArgs> for MatchArgs {
    fn from(PairArgs { first, second, games, run, test }: PairArgs) -> MatchArgs {
        MatchArgs { x: Some(first), o: Some(second), games, swap: true, run, test }
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Sequential test")]
pub struct SprtArgs {
    /// Stop once the subject's lead is shown to be ELO0 or ELO1: 0,5 is "better", -5,0 "no worse"
    #[arg(long, value_name = "ELO0,ELO1", value_parser = values::hypotheses, allow_hyphen_values = true, conflicts_with_all = ["shard", "extend"])]
    pub sprt: Option<(f64, f64)>,
    /// The chance of passing a bot that is only at ELO0
    #[arg(long, value_name = "P", default_value = "0.05", value_parser = values::share)]
    pub alpha: f64,
    /// The chance of failing a bot that is at ELO1
    #[arg(long, value_name = "P", default_value = "0.05", value_parser = values::share)]
    pub beta: f64,
    /// The scale of the two bounds
    #[arg(long, value_name = "MODEL", default_value = "logistic", ignore_case = true)]
    pub sprt_model: SprtModel,
}

#[derive(Debug, Args)]
pub struct TournamentArgs {
    /// The bots, or a zip or folder of submissions [default: all of the roster's]
    #[arg(value_name = "BOT|PATH")]
    pub bots: Vec<String>,
    /// The file to run in each submission [default: the likeliest]
    #[arg(long, value_name = "FILE")]
    pub entry: Option<String>,
    /// Games for each pair of bots in each seat [default: one for each opening]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=MAX_GAMES))]
    pub games: Option<u64>,
    /// Play only this bot against each of the rest
    #[arg(long, value_name = "NAME")]
    pub gauntlet: Option<String>,
    /// Play a bracket, seeded as listed, in which a bot is out once it loses a round
    #[arg(long, conflicts_with_all = ["gauntlet", "shard", "extend"])]
    pub knockout: bool,
    /// Take the bots from this record's table, best first
    #[arg(long, value_name = "RECORD")]
    pub from: Option<PathBuf>,
    /// With --from, take only this many
    #[arg(long, value_name = "N", requires = "from", value_parser = value_parser!(u16).range(2..))]
    pub top: Option<u16>,
    #[command(flatten)]
    pub run: RunArgs,
}

/// What a match and a tournament share.
#[derive(Debug, Args)]
#[command(next_help_heading = "Play")]
pub struct RunArgs {
    /// Start from forced moves: all:PLIES, random:PLIES, or a file with one opening a line
    #[arg(long, value_name = "SOURCE", value_parser = Source::parse, conflicts_with = "opening")]
    pub openings: Option<Source>,
    /// Start every game from these moves: cells (4,0,8), rows and columns ("7,7 6,8"), h8i7, or RECORD:GAME:MOVES
    #[arg(long, value_name = "MOVES", conflicts_with = "openings")]
    pub opening: Option<String>,
    /// How the openings are written [default: the one way that fits them all]
    #[arg(long, value_name = "NAME", ignore_case = true)]
    pub notation: Option<Notation>,
    /// Take an opening file in an order drawn from the seed [default: only under --sprt]
    #[arg(long)]
    pub shuffle: bool,
    /// Each side's time for a whole game, with an increment: 10s+100ms
    #[arg(long, value_name = "TIME", value_parser = values::clock)]
    pub clock: Option<Clock>,
    /// How many games to play at once
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..=10_000))]
    pub concurrency: u16,
    /// Threads for the games that --concurrency plays at once [default: up to one a core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1_000))]
    pub workers: Option<u16>,
    /// Stop waiting for a bot after this many games in a row without an answer; 0 for never [default: 10]
    #[arg(long, value_name = "N")]
    pub withdraw_after: Option<u32>,
    /// Play part K of N of the schedule; needs --seed
    #[arg(long, value_name = "K/N", value_parser = values::shard)]
    pub shard: Option<Shard>,
    #[command(flatten)]
    pub board: BoardArgs,
    #[command(flatten)]
    pub bots: BotArgs,
    #[command(flatten)]
    pub retries: RetryArgs,
    #[command(flatten)]
    pub output: OutputArgs,
    /// Save every game as JSON Lines; an existing record is never overwritten
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub record: Option<PathBuf>,
    /// Keep each move's stderr in the record
    #[arg(long, help_heading = "Output")]
    pub logs: bool,
    /// Continue the --record file
    #[arg(long, help_heading = "Output")]
    pub resume: bool,
    /// Add new bots, changed bots or more rounds to the --record file
    #[arg(long, requires = "record", conflicts_with = "shard", help_heading = "Output")]
    pub extend: bool,
    /// With --extend, play this bot's games again
    #[arg(long, value_name = "NAME", requires = "extend", help_heading = "Output")]
    pub replace: Vec<String>,
    #[command(flatten)]
    pub watch: WatchArgs,
    #[command(flatten)]
    pub gates: GateArgs,
}
