//! Arguments and exit codes.

mod args;
mod audit;
mod board_options;
mod check;
mod continuation;
mod feedback;
mod field;
mod grade;
mod inputs;
mod learn;
mod listing;
mod lobby;
mod marking;
mod options;
mod output;
mod output_file;
mod plan;
mod play;
mod play_options;
mod recorded_opening;
mod report;
mod roster_options;
mod save_entry;
mod seeding;
mod serve;
mod watch;

use crate::console;
use crate::error::{Error, Result};
use crate::run;
use crate::score::summary::Verdict;
use args::{Cli, Command};
use clap::CommandFactory;
use std::process::ExitCode;

pub fn main() -> ExitCode {
    let outcome = roster_options::parse(std::env::args_os().collect()).and_then(|(cli, roster)| {
        let Cli { command, play } = cli;
        match command {
            None => run::block_on(Box::pin(play::play_match(play, roster))),
            Some(Command::Match(args)) => {
                run::block_on(Box::pin(play::play_match((*args).into(), roster)))
            }
            Some(Command::Tournament(args)) => {
                run::block_on(Box::pin(play::play_tournament(*args, roster)))
            }
            Some(Command::Audit(args)) => run::block_on(Box::pin(audit::audit(args, roster))),
            Some(Command::Grade(args)) => run::block_on(Box::pin(grade::grade(args, roster))),
            Some(Command::Check(args)) => run::block_on(Box::pin(check::check(args, roster))),
            Some(Command::Learn(args)) => run::block_on(Box::pin(learn::learn(args))),
            Some(Command::Serve(args)) => run::block_on(Box::pin(serve::serve(args, roster))),
            Some(Command::Lobby(args)) => run::block_on(Box::pin(lobby::lobby(args, roster))),
            Some(Command::Report(args)) => report::report(args, &roster),
            Some(Command::Completions { shell }) => print_generated(|out| {
                clap_complete::generate(shell, &mut Cli::command(), "referee", out);
                Ok(())
            }),
            Some(Command::Man) => print_generated(args::write_manual),
        }
    });
    ExitCode::from(match outcome {
        Ok(Verdict::Passed) => 0,
        Ok(Verdict::Failed) => 1,
        Ok(Verdict::NoEvidence) => 3,
        Ok(Verdict::Undecided) => 4,
        Err(Error::Interrupted) => 130,
        Err(Error::Usage(message)) => {
            console::error(&message);
            2
        }
        Err(error @ (Error::Run(_) | Error::Unplayed { .. })) => {
            console::error(&error.to_string());
            3
        }
    })
}

fn print_generated(generate: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> Result<Verdict> {
    let mut text = Vec::new();
    generate(&mut text).map_err(Error::bug)?;
    output::print(&String::from_utf8_lossy(&text)).map(|()| Verdict::Passed)
}
