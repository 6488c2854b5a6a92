//! `referee learn`.

use super::options::{BoardArgs, BotArgs};
use super::output::print;
use super::save_entry::RosterFile;
use crate::console;
use crate::discovery;
use crate::error::{Error, Result};
use crate::example::{self, Outline};
use crate::game::Rules;
use crate::report::check::Status;
use crate::run::learn::{Learner, Learnt, Lesson};
use crate::run::{Lineup, check, interruptible};
use crate::score::summary::Verdict;
use crate::spec::{self, Roster};
use crate::text::printable;
use crate::text_file;
use clap::Args;
use std::path::{Path, PathBuf};

/// A HAR file holds the page's scripts and pictures too.
const MAX_MIB: u64 = 64;

#[derive(Debug, Args)]
pub struct LearnArgs {
    /// Text with curl commands, or a HAR file of one game; - is stdin
    #[arg(value_name = "FILE")]
    example: PathBuf,
    /// The bot's name [default: its server's]
    #[arg(long = "name", value_name = "NAME")]
    bot_name: Option<String>,
    /// Add the bot's entry to this roster, which is created if need be
    #[arg(long, value_name = "ROSTER")]
    save: Option<PathBuf>,
    #[command(flatten)]
    board: BoardArgs,
    #[command(flatten)]
    bots: BotArgs,
}

pub async fn learn(args: LearnArgs) -> Result<Verdict> {
    let rules = args.board.rules(false)?;
    let outline = read(&args.example, rules)?;
    let mut server = Roster::default().bot(&outline.bare_sketch().ask.origin)?;
    if let Some(name) = &args.bot_name {
        server.name = spec::check_name(name).map_err(Error::usage)?;
    }
    let save = args.save.as_deref().map(|path| RosterFile::open(path, &server)).transpose()?;
    let (name, conditions) = (&server.name, &args.bots.conditions()?);
    console::note(&format!("Trying the example on {}", server.public_address));
    let entry = |learnt: &Learnt| {
        learnt.write(Some(name)).map(|(address, keys, _)| spec::entry_text(name, &address, &keys))
    };
    let learnt = match interruptible(Learner { outline: &outline, name, rules, conditions }.learn())
        .await?
    {
        Lesson::One(learnt) => learnt,
        Lesson::Two(both) => {
            let doubt = discovery::in_doubt([entry(&both[0])?, entry(&both[1])?]);
            return Err(Error::Usage(format!("{name} {doubt}")));
        }
        Lesson::Nothing(closest) => {
            console::error(&format!(
                "no entry made from the example got legal moves: {closest}. See that the example \
                 still works, and that it has the request that begins a game, if there is one"
            ));
            return Ok(Verdict::Failed);
        }
    };
    let lineup = Lineup::new(vec![learnt.spec(name)?], conditions)?;
    let trial = interruptible(check::try_out(&lineup, rules, args.bots.seed())).await;
    lineup.stop().await;
    let trial = trial?;
    print(
        &entry(&learnt)?.lines().map(|line| format!("{}\n", printable(line))).collect::<String>(),
    )?;
    for step in trial.steps.iter().filter(|step| step.status == Status::Failed) {
        console::warn(&format!("the check `{}` failed: {}", step.name, step.message));
    }
    let (address, keys, variables) = learnt.write(Some(name))?;
    match save {
        Some(roster) if trial.has_passed() => roster.add_as_written(&address, &keys)?,
        Some(_) => console::warn("nothing is saved, because the check failed"),
        None if trial.has_passed() => {
            console::note("It plays by this entry; --save ROSTER adds that to a roster")
        }
        None => {}
    }
    for variable in variables {
        console::note(&format!(
            "First set the variable {} to the example's `{}`",
            variable.name, variable.purpose
        ));
    }
    Ok(if trial.has_passed() { Verdict::Passed } else { Verdict::Failed })
}

fn read(path: &Path, rules: Rules) -> Result<Outline> {
    let (text, source) = match path.to_str() {
        Some("-") => (text_file::read_stdin("the example", MAX_MIB)?, "on stdin".into()),
        _ => (text_file::read(path, "the example", MAX_MIB)?, path.display().to_string()),
    };
    let outline = example::read(&text).and_then(|requests| Outline::of(requests, rules.size));
    outline.map_err(|problem| Error::Usage(format!("the example {source}: {problem}")))
}
