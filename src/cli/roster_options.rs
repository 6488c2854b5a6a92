//! Parses the command line, with a roster's top-level keys standing in for flags that are not given.

use super::args::{Cli, with_brief_help};
use super::inputs;
use crate::console;
use crate::error::{Error, Result};
use crate::secrets::public_address;
use crate::spec::openings::Source;
use crate::spec::{Roster, RosterOption, values};
use crate::text::{printable, suggestion};
use clap::error::{ContextKind, ContextValue};
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command, CommandFactory, FromArgMatches};
use std::ffi::OsString;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
enum OptionError {
    #[error("this key belongs to a bot; put a line [[bot]] above it")]
    OfABot,
    #[error("unknown key; {0}")]
    Unknown(String),
    #[error(transparent)]
    Flag(#[from] values::ValueError),
    #[error("{0}")]
    Refused(String),
    #[error("--{0} cannot be used with --{1}; leave out one of them")]
    Conflict(String, String),
}

/// Each option with those of which it needs one. A roster may give that, so clap cannot check it.
const NEEDS: [(&str, &[&str]); 6] = [
    ("workers", &["concurrency"]),
    ("alpha", &["sprt"]),
    ("beta", &["sprt"]),
    ("sprt_model", &["sprt"]),
    ("shuffle", &["openings"]),
    ("notation", &["openings", "opening"]),
];

pub fn parse(mut words: Vec<OsString>) -> Result<(Cli, Roster)> {
    let mut command = Cli::command();
    if words.iter().any(|word| word == "-h") {
        command = with_brief_help(command);
    }
    put_command_first(&mut words, &mut command);
    let mut matches = command.try_get_matches_from_mut(&words).unwrap_or_else(|error| exit(error));
    let (active, given) = match matches.subcommand() {
        Some((name, given)) => (command.find_subcommand(name).unwrap_or(&command), given),
        None => (&command, &matches),
    };
    let path = given.try_get_one::<PathBuf>("roster").ok().flatten();
    let mut roster = path.map(|path| Roster::read(path)).transpose()?.unwrap_or_default();
    roster.warnings.iter().for_each(|warning| console::warn(warning));
    for arg in settable(active).filter(|arg| is_given(arg, given)) {
        roster.yield_to(setting(arg));
    }

    let typed: Vec<_> = NEEDS.iter().filter(|(id, _)| has(given, id)).collect();

    let mut flags = Vec::new();
    for option in &roster.options {
        let refuse = |problem: OptionError| {
            Error::Usage(format!("{}: `{}`: {problem}", option.place, option.name))
        };
        flags.extend(flag_for(option, &roster, &command, active, given).map_err(refuse)?);
    }
    if !flags.is_empty() {
        let after_command = 1 + usize::from(matches.subcommand().is_some());
        words.splice(after_command..after_command, flags);
        matches = Cli::command().try_get_matches_from(&words).unwrap_or_else(|error| exit(error));
    }
    let all = matches.subcommand().map_or(&matches, |(_, all)| all);
    if let Some((id, needed)) =
        typed.iter().find(|(_, needed)| !needed.iter().any(|it| has(all, it)))
    {
        let (option, needed) = (id.replace('_', "-"), needed[0]);
        return Err(Error::Usage(format!(
            "--{option} has no effect without --{needed}; add that, or leave it out"
        )));
    }
    if all.get_flag("quiet") {
        console::be_quiet();
    }
    inputs::protect(&matches, &roster)?;
    Ok((Cli::from_arg_matches(&matches).unwrap_or_else(|error| exit(error)), roster))
}

fn has(matches: &ArgMatches, id: &str) -> bool {
    matches.ids().any(|it| it == id) && matches.value_source(id) == Some(ValueSource::CommandLine)
}

/// Lets `referee --roster FILE check BOT` mean `referee check --roster FILE BOT`.
fn put_command_first(words: &mut [OsString], command: &mut Command) {
    if let Err(error) = command.try_get_matches_from_mut(&*words)
        && let Some(ContextValue::String(name)) = error.get(ContextKind::InvalidSubcommand)
        && command.find_subcommand(name).is_some()
        && let Some(at @ 1..) = words.iter().position(|word| word == name.as_str())
    {
        words[1..=at].rotate_right(1);
    }
}

/// The flag that an option stands for, unless it was given or belongs to another command.
fn flag_for(
    option: &RosterOption,
    roster: &Roster,
    root: &Command,
    active: &Command,
    given: &ArgMatches,
) -> Result<Option<OsString>, OptionError> {
    let long = option.name.replace('_', "-");
    if long == "sandbox" && !values::flag(&option.value)? {
        let (name, value, place) = ("no_sandbox".into(), "true".into(), option.place.clone());
        return flag_for(&RosterOption { name, value, place }, roster, root, active, given);
    }
    let flags = || [active, root].into_iter().chain(root.get_subcommands()).flat_map(settable);
    let Some(arg) = flags().find(|arg| arg.get_long() == Some(&long)) else {
        let mut known: Vec<String> =
            flags().filter_map(|arg| Some(arg.get_long()?.replace('-', "_"))).collect();
        known.sort_unstable();
        known.dedup();
        if ["name", "address", "start"].contains(&option.name.as_str()) {
            return Err(OptionError::OfABot);
        }
        return Err(OptionError::Unknown(suggestion(
            &option.name,
            &known.iter().map(String::as_str).collect::<Vec<_>>(),
        )));
    };
    let mut flag = OsString::from(format!("--{long}"));
    // `watch = true` stands for the flag without its value.
    let is_bare = arg.get_num_args().is_some_and(|range| range.min_values() == 0)
        && values::flag(&option.value).is_ok();
    if arg.get_action().takes_values() && !is_bare {
        let is_path = arg.get_value_parser().type_id() == clap::value_parser!(PathBuf).type_id();
        let is_opening_file =
            long == "openings" && matches!(Source::parse(&option.value), Ok(Source::File(_)));
        flag.push("=");
        flag.push(if is_path || is_opening_file {
            roster.folder.join(&option.value).into_os_string()
        } else {
            (&option.value).into()
        });
        check_value(arg, &flag).map_err(OptionError::Refused)?;
    } else if !values::flag(&option.value)? {
        return Ok(None);
    }
    let Some(own) = settable(active).find(|arg| arg.get_long() == Some(&long)) else {
        return Ok(None);
    };
    let mut typed = settable(active).filter(|arg| is_given(arg, given));
    if typed.any(|arg| setting(arg) == setting(own)) {
        return Ok(None);
    }
    let excludes = |one: &Arg, other: &Arg| active.get_arg_conflicts_with(one).contains(&other);
    let mut typed = settable(active).filter(|arg| is_given(arg, given));
    match typed.find(|arg| excludes(own, arg) || excludes(arg, own)).and_then(Arg::get_long) {
        Some(other) => Err(OptionError::Conflict(long, other.into())),
        None => Ok(Some(flag)),
    }
}

fn is_given(arg: &Arg, given: &ArgMatches) -> bool {
    has(given, arg.get_id().as_str())
}

/// The roster key that an option sets. Two options may be two ways to set one.
fn setting(arg: &Arg) -> &str {
    match arg.get_long().unwrap_or_default() {
        "no-sandbox" => "sandbox",
        "opening" => "openings",
        long => long,
    }
}

fn settable(command: &Command) -> impl Iterator<Item = &Arg> {
    command
        .get_arguments()
        .filter(|arg| !matches!(arg.get_long(), None | Some("roster" | "help" | "version")))
}

/// Parses one flag on its own, so that an error can be put down to its line.
fn check_value(arg: &Arg, flag: &OsString) -> Result<(), String> {
    let alone =
        Arg::new("value").long(arg.get_long().unwrap_or_default().to_string()).ignore_case(true);
    let alone = Command::new("referee")
        .no_binary_name(true)
        .arg(alone.value_parser(arg.get_value_parser().clone()));
    alone.try_get_matches_from([flag]).map(drop).map_err(|error| {
        let names = || {
            arg.get_possible_values()
                .iter()
                .map(|value| value.get_name().to_string())
                .collect::<Vec<_>>()
        };
        std::error::Error::source(&error)
            .map_or_else(|| format!("use one of: {}", names().join(", ")), ToString::to_string)
    })
}

/// clap quotes the word at fault, which may be an address with credentials.
fn exit(mut error: clap::Error) -> ! {
    for kind in [ContextKind::InvalidArg, ContextKind::InvalidSubcommand, ContextKind::InvalidValue]
    {
        if let Some(ContextValue::String(word)) = error.get(kind) {
            let shown = printable(&public_address(word)).into_owned();
            error.insert(kind, ContextValue::String(shown));
        }
    }
    error.exit()
}
