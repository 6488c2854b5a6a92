//! Short, distinct names for bots that were given none.

use super::{Address, BotSpec, Program, Transport};
use crate::text::{quoted, shorten};
use std::collections::{HashMap, HashSet};
use std::path::Path;

pub const MAX_NAME: usize = 100;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum NameError {
    #[error("a bot's name must have from 1 to {MAX_NAME} characters")]
    Length,
    #[error("two bots are named {} ({first} and {second}); rename one", quoted(.name))]
    Twice { name: String, first: String, second: String },
}

pub fn check(name: &str) -> Result<String, NameError> {
    match name.trim().chars().count() {
        1..=MAX_NAME => Ok(name.trim().into()),
        _ => Err(NameError::Length),
    }
}

pub fn short_name(address: &Address) -> String {
    let name = match (address, address.endpoint()) {
        (Address::Builtin(strategy), _) => strategy.name().into(),
        (Address::Web(web), _) if web.model.is_some() => {
            web.model.iter().filter_map(|model| model.name.rsplit('/').next()).collect()
        }
        (Address::Script(_), _) => "script".into(),
        (Address::Human, _) => "human".into(),
        (Address::Browser(_), _) => "browser".into(),
        (Address::Stream(_, Transport::Exec(program)), _) => program_name(program),
        (_, Some(endpoint)) => {
            let host = if endpoint.is_loopback() { "local" } else { &endpoint.host };
            match endpoint.port {
                None | Some(80 | 443) => host.into(),
                Some(port) => format!("{host}:{port}"),
            }
        }
        (_, None) => "stdio".into(),
    };
    shorten(&name, 32).into()
}

/// Whether the bot's name gives away where it is.
pub fn is_named_after_host(bot: &BotSpec) -> bool {
    let rest = bot.name.strip_prefix(&short_name(&bot.address));
    bot.address.endpoint().is_some()
        && !bot.is_model()
        && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
}

fn program_name(program: &Program) -> String {
    let path = program.script().unwrap_or(Path::new(&program.words[0]));
    path.file_stem().map_or("bot".into(), |stem| stem.to_string_lossy().into())
}

/// Tells apart bots that share a name nobody chose, and refuses a chosen name that is used twice.
pub fn name_distinctly(bots: &mut [BotSpec]) -> Result<(), NameError> {
    let mut chosen: HashMap<&str, &BotSpec> = HashMap::new();
    for bot in bots.iter().filter(|bot| bot.is_named) {
        if let Some(first) = chosen.insert(&bot.name, bot) {
            let [first, second] = [first, bot].map(|bot| bot.origin().to_string());
            return Err(NameError::Twice { name: bot.name.clone(), first, second });
        }
    }
    let by_path: Vec<Option<String>> = bots.iter().map(last_path_segment).collect();
    let shared = shared_names(bots.iter().map(|bot| &bot.name));
    let shared_paths = shared_names(by_path.iter().flatten());
    for (bot, segment) in bots.iter_mut().zip(by_path) {
        if let Some(segment) = segment
            && !shared_paths.contains(&segment)
            && !bot.is_named
            && shared.contains(&bot.name)
        {
            bot.name = segment;
        }
    }
    let shared = shared_names(bots.iter().map(|bot| &bot.name));
    let mut taken: HashSet<String> = bots.iter().map(|bot| bot.name.clone()).collect();
    for bot in bots.iter_mut().filter(|bot| !bot.is_named && shared.contains(&bot.name)) {
        let mut numbered = (1..).map(|number| format!("{}-{number}", bot.name));
        bot.name = numbered.find(|name| taken.insert(name.clone())).unwrap_or_default();
    }
    Ok(())
}

fn shared_names<'a>(names: impl Iterator<Item = &'a String>) -> HashSet<String> {
    let mut seen = HashSet::new();
    names.filter(|name| !seen.insert(*name)).cloned().collect()
}

fn last_path_segment(bot: &BotSpec) -> Option<String> {
    let url = matches!(bot.address, Address::Web(_)).then_some(&bot.public_address)?;
    let (_, path) = url.rsplit("://").next()?.split('?').next()?.split_once('/')?;
    let segment = path.rsplit('/').find(|segment| !segment.is_empty() && !segment.contains('{'))?;
    Some(shorten(segment, 32).into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::Roster;

    fn names(texts: &[&str]) -> Result<Vec<String>, String> {
        let mut bots: Vec<_> =
            texts.iter().map(|text| Roster::default().bot(text).unwrap()).collect();
        name_distinctly(&mut bots).map_err(|error| error.to_string())?;
        Ok(bots.into_iter().map(|bot| bot.name).collect())
    }

    #[test]
    fn names_are_short_and_distinct() {
        assert_eq!(names(&["localhost:1/a", "localhost:1/a"]).unwrap(), ["local:1-1", "local:1-2"]);
        assert_eq!(names(&["http://h/ada.php", "http://h/bo/?k=v"]).unwrap(), ["ada.php", "bo"]);
        assert_eq!(
            names(&["exec:python3.11 -u bots/ada.py", "exec:./bo 1.5"]).unwrap(),
            ["ada", "bo"]
        );
        assert_eq!(
            names(&["first=builtin:random", "builtin:first"]).unwrap(),
            ["first", "first-1"]
        );
        assert!(names(&["a=builtin:first", "a=builtin:random"]).unwrap_err().contains("rename"));
    }

    #[test]
    fn an_equals_sign_may_stand_in_a_name_or_an_address() {
        let texts = ["=1+1=builtin:first", "</b>=localhost:1?a=b", "localhost:2?next=http://h"];
        assert_eq!(names(&texts).unwrap(), ["=1+1", "</b>", "local:2"]);
    }
}
