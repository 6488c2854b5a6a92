//! The commands, and the help that surrounds their options.

use super::audit::AuditArgs;
use super::check::CheckArgs;
use super::grade::GradeArgs;
use super::learn::LearnArgs;
use super::lobby::LobbyArgs;
use super::play_options::{MatchArgs, PairArgs, TournamentArgs};
use super::report::ReportArgs;
use super::serve::ServeArgs;
use clap::{Arg, ArgAction, CommandFactory, Parser, Subcommand};
use std::io::{self, Write};

const BOTS: &str = "\
A bot is [NAME=]ADDRESS, or the name of a roster entry:
  http://HOST:PORT/PATH   is sent ?board=|X O      |, or its format is found
  plain+http://…  tttm+http://…  connectx+http://…    other HTTP dialects
  chat+URL#MODEL          a language model at a chat-completions server
  python:FILE, js:FILE    a function, such as CS50's minimax or a Kaggle agent
  tcp://HOST:PORT         is a server that speaks the Ruby Quiz line protocol
  listen://[HOST]:PORT    connects to the referee, and speaks the same
  exec:COMMAND            is run, and speaks the same on stdin and stdout
  board+tcp://…  board+exec:…  apl+tcp://…  apl+listen://…  gomocup+exec:…
  codingame+exec:COMMAND  a CodinGame bot, on 3x3 or with --rules ultimate
  builtin:first, builtin:random, builtin:greedy, builtin:perfect, builtin:search
  script:4,0,8            plays these cells
  human, browser          you, at the terminal or at a local page";

const EXAMPLES: &str = "\
Examples:
  referee match builtin:greedy builtin:random --games 100
  referee --x localhost:8001 --o \"exec:python3 bot.py\" --games 100 --swap
  referee check localhost:8001
  referee audit localhost:8001 --max-losses 0
  referee tournament --roster class.toml --games 10 --html results.html";

const EXIT_CODES: &str = "\
Exit codes:
  0  finished, whoever won        3  the referee could not run or finish
  1  a gate or a check failed     4  a test or an audit ended undecided
  2  wrong usage or roster      130  interrupted";

/// The options that `--help` shows first, in every command that has them.
const COMMON: [&str; 11] = [
    "x",
    "o",
    "games",
    "swap",
    "roster",
    "size",
    "timeout",
    "concurrency",
    "html",
    "watch",
    "record",
];

/// The options that `-h` shows.
const BRIEF: [&str; 7] = ["x", "o", "games", "roster", "gradebook", "feedback", "on"];

/// Makes tic-tac-toe bots play each other, checks every move, and keeps score
#[derive(Debug, Parser)]
#[command(
    name = "referee",
    version,
    override_usage = "referee --x <BOT> --o <BOT> [OPTIONS]\n       referee <COMMAND> [OPTIONS]",
    after_help = format!("{BOTS}\n\n{EXAMPLES}\n\n{EXIT_CODES}"),
    args_conflicts_with_subcommands = true,
    arg_required_else_help = true,
    max_term_width = 80,
    disable_help_flag = true,
    arg = Arg::new("help").short('h').long("help").help("Print help: -h the common options, --help all").action(ArgAction::HelpShort).global(true),
    arg = Arg::new("quiet").long("quiet").help("Print no progress and no notes").action(ArgAction::SetTrue).global(true).help_heading("Output"),
    mut_args = put_first_if_common,
    mut_subcommands = |command| command.mut_args(put_first_if_common)
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub play: MatchArgs,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Play two bots against each other, taking turns to start
    #[command(after_help = "Examples:
  referee match bot.py builtin:perfect --games 100
  referee match new.py old.py --openings all:2 --sprt 0,20")]
    Match(Box<PairArgs>),
    /// Play a round robin, a gauntlet or a knockout
    #[command(after_help = "Examples:
  referee tournament builtin:random builtin:greedy localhost:8001 --games 50
  referee tournament --roster bots.toml --record games.jsonl --resume
  referee tournament submissions.zip --knockout --watch --pace 1s")]
    Tournament(Box<TournamentArgs>),
    /// Try every possible game against a bot, and show its mistakes
    #[command(after_help = "Examples:
  referee audit localhost:8001 --max-blunders 0
  referee audit bot.py --baseline baseline.json --junit audit.xml")]
    Audit(AuditArgs),
    /// Grade each bot on the same positions
    #[command(after_help = "Examples:
  referee grade class.zip --gradebook grades.csv --column Bot --format csv
  referee grade /autograder/submission --format gradescope
  referee grade class.zip --feedback out")]
    Grade(GradeArgs),
    /// See whether a bot speaks its protocol, and if not, why
    #[command(after_help = "Examples:
  referee check http://localhost:8001/move
  referee check \"exec:python3 bot.py\"")]
    Check(CheckArgs),
    /// Make a web bot's roster entry from curl commands or a HAR file
    #[command(after_help = "Examples:
  referee learn README.md --name ada --save roster.toml
  referee learn game.har")]
    Learn(LearnArgs),
    /// Offer any bot in any protocol
    #[command(after_help = "Examples:
  referee serve builtin:perfect --on http://127.0.0.1:8001
  referee serve localhost:8001 --on tcp://localhost:1276
  referee serve builtin:search --on gomocup+stdio")]
    Serve(ServeArgs),
    /// Host a Ruby Quiz server that bots and people connect to
    #[command(after_help = "Examples:
  referee lobby --house builtin:perfect
  referee lobby --on listen://0.0.0.0:1276 --size 4x4 --record club.jsonl")]
    Lobby(LobbyArgs),
    /// Make tables and pages from saved games
    #[command(after_help = "Examples:
  referee report shard-*.jsonl --html results.html
  referee report games.jsonl --game 17")]
    Report(ReportArgs),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
}

/// The same command with one screen of help, for `-h`: examples first, and only common options.
pub fn with_brief_help(command: clap::Command) -> clap::Command {
    let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let examples =
        examples.split("\n\n").find(|part| part.starts_with("Examples")).unwrap_or_default();
    let is_common = |arg: &Arg| {
        arg.is_positional()
            || arg.is_required_set()
            || arg.get_long().is_some_and(|it| BRIEF.contains(&it))
    };
    command
        .before_help(Vec::from_iter(examples.lines().take(4)).join("\n"))
        .after_help("--help lists every option, and the ways to write a bot.")
        .disable_help_subcommand(true)
        .mut_args(|arg| if is_common(&arg) { arg } else { arg.hide(true) })
        .mut_subcommands(|it| {
            let is_rare = ["completions", "man"].contains(&it.get_name());
            with_brief_help(it).hide(is_rare)
        })
}

/// Options without a heading come before all others.
fn put_first_if_common(arg: Arg) -> Arg {
    match COMMON.iter().position(|name| arg.get_long() == Some(name)) {
        Some(place) => arg.help_heading(None).display_order(place),
        None if arg.is_positional() || arg.get_id() == "help" => arg.help_heading(None),
        None if arg.get_help_heading().is_none() => arg.display_order(COMMON.len()),
        None => arg,
    }
}

/// One page: the match, then a section for each command.
pub fn write_manual(out: &mut Vec<u8>) -> io::Result<()> {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    let page = clap_mangen::Man::new(command.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_options_section(out)?;
    write_verbatim(out, "BOTS, EXAMPLES AND EXIT CODES", &command)?;
    for subcommand in command.get_subcommands() {
        let mut options = Vec::new();
        clap_mangen::Man::new(subcommand.clone()).render_options_section(&mut options)?;
        let title = format!("REFEREE {}", subcommand.get_name().to_uppercase());
        write_verbatim(out, &title, subcommand)?;
        out.write_all(String::from_utf8_lossy(&options).replace(".SH ", ".SS ").as_bytes())?;
    }
    Ok(())
}

fn write_verbatim(out: &mut Vec<u8>, title: &str, command: &clap::Command) -> io::Result<()> {
    writeln!(out, ".SH \"{title}\"\n.nf")?;
    for text in [command.get_about(), command.get_after_help()].into_iter().flatten() {
        for line in text.to_string().lines().chain([""]) {
            writeln!(out, "\\&{}", line.replace('-', "\\-").replace('…', "..."))?;
        }
    }
    writeln!(out, ".fi")
}
