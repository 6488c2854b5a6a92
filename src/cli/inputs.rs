//! Keeps every command from writing over a file that it reads.

use super::output_file::check_distinct;
use crate::error::Result;
use crate::spec::openings::Source;
use crate::spec::{BotSpec, Roster};
use clap::ArgMatches;
use std::any::Any;
use std::path::PathBuf;

/// The options whose files are replaced, each with the input that it is meant to replace.
const OUTPUTS: [(&str, Option<&str>); 3] =
    [("junit", None), ("html", None), ("save", Some("baseline"))];

/// Inputs are found by their type, so that a new option is covered without being listed.
pub fn protect(matches: &ArgMatches, roster: &Roster) -> Result<()> {
    let given = matches.subcommand().map_or(matches, |(_, given)| given);
    for (output, replaced) in OUTPUTS {
        let Some(path) = values::<PathBuf>(given, output).next() else { continue };
        let mut inputs: Vec<PathBuf> = roster.bots.iter().flat_map(program_files).collect();
        for id in given.ids().map(|id| id.as_str()) {
            // `check --save` and `learn --save` add to a roster.
            let is_added_to =
                id == "roster" && matches!(matches.subcommand_name(), Some("check" | "learn"));
            if id == output || Some(id) == replaced || is_added_to {
                continue;
            }
            inputs.extend(values::<PathBuf>(given, id).cloned());
            if let Some(Source::File(path)) = values(given, id).next() {
                inputs.push(path.clone());
            }
            let words = values::<String>(given, id);
            inputs.extend(words.filter(|word| roster.is_download(word)).map(PathBuf::from));
            for bot in values::<String>(given, id).flat_map(|text| roster.bot(text)) {
                inputs.extend(program_files(&bot));
            }
        }
        check_distinct(path, &inputs)?;
    }
    Ok(())
}

fn values<'a, T: Any + Clone + Send + Sync>(
    given: &'a ArgMatches,
    id: &str,
) -> impl Iterator<Item = &'a T> + use<'a, T> {
    given.try_get_many(id).ok().flatten().into_iter().flatten()
}

/// Any word of a bot's command may name a file: its program, its script or its weights.
fn program_files(bot: &BotSpec) -> Vec<PathBuf> {
    let Some(program) = bot.program() else { return Vec::new() };
    program.words.iter().map(|word| program.folder().join(word)).collect()
}
