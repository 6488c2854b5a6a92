//! The roster file: run options at the top, then a `[[bot]]` for each bot.

use super::each::{self, Each};
use super::fields::{Field, Fields, RosterError, Source};
use super::{Address, BotSpec, entry, names, vary};
use crate::error::{Error, Result};
use crate::record::{MAX_BOTS, Varied};
use crate::secrets::Secrets;
use crate::text::{quoted, shell_words, suggestion};
use crate::text_file;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const TOO_MANY: &str = "a roster may hold at most 1,000 bots";

#[derive(Debug, Default)]
pub struct Roster {
    /// What its paths are relative to.
    pub folder: PathBuf,
    pub options: Vec<RosterOption>,
    pub bots: Vec<BotSpec>,
    pub warnings: Vec<String>,
    /// The students who have a folder or a file that no `each` matches.
    pub unmatched: Vec<String>,
    /// Its file's name and its text, for the students of a download.
    pub(super) source: (String, String),
}

/// A key at the top, which stands for the flag of that name. The command line checks it.
#[derive(Debug)]
pub struct RosterOption {
    pub name: String,
    pub value: String,
    pub place: String,
}

impl Roster {
    pub fn read(path: &Path) -> Result<Roster> {
        let text = text_file::read(path, "the roster", 1)?;
        Roster::parse(&path.display().to_string(), &text, Roster::folder_of(path))
            .map_err(Error::usage)
    }

    pub fn folder_of(path: &Path) -> PathBuf {
        let path = std::path::absolute(path).unwrap_or_default();
        path.parent().map(PathBuf::from).unwrap_or_default()
    }

    /// The `name` of each entry. Unlike `parse`, it needs none of the roster's variables.
    pub fn chosen_names(name: &str, text: &str) -> Result<Vec<String>, RosterError> {
        let source = Source::new(name, text);
        let table = source.parse()?;
        let mut names = Vec::new();
        for field in source.fields(&table).iter().filter(|field| field.name() == "bot") {
            for entry in field.items().unwrap_or_default() {
                names.extend(entry::fields(&entry)?.parse("name", names::check)?);
            }
        }
        Ok(names)
    }

    /// Lets an option that is on the command line win over `[defaults]`.
    pub fn yield_to(&mut self, key: &str) {
        self.bots.iter_mut().for_each(|bot| bot.yield_to(key));
    }

    pub fn parse(name: &str, text: &str, folder: PathBuf) -> Result<Roster, RosterError> {
        let source = Source::new(name, text);
        let table = source.parse()?;
        let mut roster = Roster { folder, source: (name.into(), text.into()), ..Roster::default() };
        let fields = source.fields(&table);
        let is_defaults = |field: &&Field<'_>| field.name() == "defaults";
        let defaults = fields.iter().find(is_defaults).map(entry::fields).transpose()?;
        let defaults = defaults.unwrap_or_default();
        if let Some(field) = ["name", "each", "vary"].iter().find_map(|key| defaults.get(key)) {
            return Err(field.error("this key belongs to one entry; put it under a [[bot]]"));
        }
        for field in fields.iter().filter(|field| !is_defaults(field)) {
            match (field.name().as_str(), field.items()) {
                ("bot", Some(entries)) if entries.len() > MAX_BOTS => {
                    return Err(field.error(TOO_MANY));
                }
                ("bot", Some(entries)) => roster.add_bots(&entries, &defaults)?,
                (_, items)
                    if field.value.is_table()
                        || items.iter().flatten().any(|item| item.value.is_table()) =>
                {
                    return Err(field
                        .error("unknown here; each bot starts with [[bot]], in double brackets"));
                }
                (name, _) => {
                    let value = field.text()?.trim().into();
                    roster.options.push(RosterOption {
                        name: name.into(),
                        value,
                        place: field.place(),
                    });
                }
            }
        }
        let secrets = Arc::new(Secrets::union(roster.bots.iter().map(|bot| &*bot.secrets)));
        for bot in &mut roster.bots {
            bot.join_roster(secrets.clone());
        }
        names::name_distinctly(&mut roster.bots)?;
        Ok(roster)
    }

    fn add_bots<'t>(
        &mut self,
        entries: &[Field<'t>],
        defaults: &Fields<'t>,
    ) -> Result<(), RosterError> {
        let (mut patterns, mut taken) = (Vec::new(), HashSet::new());
        for entry in entries {
            let table = entry::fields(entry)?;
            let Some(field) = table.get("each") else {
                self.add_variations(entry, defaults, table.get("vary"))?;
                continue;
            };
            if let Some(vary) = table.get("vary") {
                return Err(vary.error("an entry has either `each` or `vary`; leave out one"));
            }
            if let Some(name) = table.get("name") {
                return Err(name.error("`each` names its bots after what its * matches"));
            }
            let each = field.parse(|pattern| Each::parse(pattern, &self.folder))?;
            for matched in each.matches().map_err(|problem| field.error(problem))? {
                if taken.insert(matched.name.clone()) {
                    self.bots.push(entry::read(entry, defaults, &self.folder, Some(&matched))?);
                } else {
                    let (path, name) = (matched.path.display(), quoted(&matched.name));
                    self.warnings.push(format!(
                        "{path} is left out: another file has already given a bot the name {name}"
                    ));
                }
            }
            if self.bots.len() > MAX_BOTS {
                return Err(field.error(TOO_MANY));
            }
            patterns.push(each);
        }
        let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into();
        let folders = each::folders_left_out(&patterns, &self.bots).into_iter();
        let files = each::files_left_out(&patterns, &self.folder);
        for (name, path) in folders.map(|path| (name(&path), path)).chain(files) {
            if taken.insert(name.clone()) {
                let path = path.strip_prefix(&self.folder).unwrap_or(&path).display();
                self.warnings
                    .push(format!("{path} is left out: it matches no `each` of the roster"));
                self.unmatched.push(name);
            }
        }
        Ok(())
    }

    /// The entry's one bot, or with `vary` one for each combination of values.
    fn add_variations<'t>(
        &mut self,
        entry: &Field<'t>,
        defaults: &Fields<'t>,
        vary: Option<&Field<'t>>,
    ) -> Result<(), RosterError> {
        let Some(field) = vary else {
            self.bots.push(entry::read(entry, defaults, &self.folder, None)?);
            return Ok(());
        };
        for values in vary::variations(field, entry)? {
            let spec = entry
                .with_variation(&values, || entry::read(entry, defaults, &self.folder, None))?;
            let name =
                names::check(&vary::name(&spec.name, &values)).map_err(|it| field.error(it))?;
            let varied = Some(Varied { entry: spec.name.clone(), values });
            self.bots.push(BotSpec { name, is_named: true, varied, ..spec });
        }
        if self.bots.len() > MAX_BOTS { Err(field.error(TOO_MANY)) } else { Ok(()) }
    }

    /// The name of an entry with `vary` stands for all of its bots.
    pub fn sweep_or_bot(&self, name: &str) -> Result<Vec<BotSpec>> {
        let is_varied = |bot: &&BotSpec| bot.varied.as_ref().is_some_and(|it| it.entry == name);
        let sweep: Vec<BotSpec> = self.bots.iter().filter(is_varied).cloned().collect();
        if sweep.is_empty() || self.entry(name).is_some() {
            Ok(vec![self.bot(name)?])
        } else {
            Ok(sweep)
        }
    }

    /// The bot that a command line means by `[NAME=]ADDRESS` or by the name of an entry.
    pub fn bot(&self, text: &str) -> Result<BotSpec> {
        let is_bot = |text: &str| self.entry(text).is_some() || Address::is_intended(text);
        let mut splits = text.match_indices('=').map(|(at, _)| (&text[..at], &text[at + 1..]));
        let named = splits.clone().find(|(name, rest)| !name.is_empty() && is_bot(rest));
        let named = named.or(splits.next().filter(|(name, _)| !name.contains([':', '/', '?'])));
        let (Some((name, rest)), false) = (named, is_bot(text)) else { return self.unnamed(text) };
        let name = names::check(name).map_err(Error::usage)?;
        Ok(BotSpec { name, is_named: true, ..self.unnamed(rest)? })
    }

    fn unnamed(&self, text: &str) -> Result<BotSpec> {
        if let Some(entry) = self.entry(text) {
            // An entry may play itself, and then each side's name gets a number.
            return Ok(BotSpec { is_named: false, ..entry.clone() });
        }
        if !Address::is_intended(text) && Path::new(text).exists() {
            return self.unnamed(&address_of_file(text)?);
        }
        if !self.bots.is_empty() && !text.contains([':', '/', '\\']) && !Address::is_intended(text)
        {
            let names: Vec<&str> = self.bots.iter().map(|bot| bot.name.as_str()).collect();
            let advice = suggestion(text, &names);
            return Err(Error::Usage(format!(
                "the roster has no bot named {}; {advice}",
                quoted(text)
            )));
        }
        if !Address::is_intended(text) && !text.contains(':') && script_scheme(text).is_some() {
            return Err(Error::Usage(format!(
                "there is no file {}; give the path of the bot's script",
                quoted(text)
            )));
        }
        let mut spec = BotSpec::at(text).map_err(Error::usage)?;
        if let Some(entry) = self.bots.first() {
            spec.join_roster(Secrets::union([&*spec.secrets, &*entry.secrets]).into());
        }
        spec.check_playable()
            .map_err(|problem| Error::Usage(format!("`{}`: {problem}", spec.public_address)))?;
        Ok(spec)
    }

    /// Whether a word of the command line is a folder or file of submissions, and not a bot.
    pub fn is_download(&self, word: &str) -> bool {
        let is_bot =
            self.entry(word).is_some() || Address::parse(word, &mut Secrets::default()).is_ok();
        let is_zip = word.to_lowercase().ends_with(".zip") && !word.contains(':');
        is_zip || (!is_bot && Path::new(word).exists())
    }

    fn entry(&self, name: &str) -> Option<&BotSpec> {
        let exact = self.bots.iter().find(|bot| bot.name == name.trim());
        let lower = name.trim().to_lowercase();
        exact.or_else(|| self.bots.iter().find(|bot| bot.name.to_lowercase() == lower))
    }
}

fn extension(file: &str) -> String {
    Path::new(file).extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn script_scheme(file: &str) -> Option<&'static str> {
    match extension(file).as_str() {
        "py" => Some("python"),
        "js" | "mjs" | "cjs" => Some("js"),
        _ => None,
    }
}

/// A script is taken for a function. Of a program, the referee cannot know the protocol.
fn address_of_file(file: &str) -> Result<String> {
    let is_source = ["c", "cc", "cpp", "java"].contains(&extension(file).as_str());
    if is_source || Path::new(file).is_dir() {
        return Err(Error::Usage(format!(
            "{file} is a submission, which only `grade` and `tournament` build; \
             `{}` says what is wrong with it",
            shell_words(["referee", "grade", file, "--feedback", "out"])
        )));
    }
    if let Some(scheme) = script_scheme(file) {
        return Ok(format!("{scheme}:{file}"));
    }
    let file =
        if file.contains(std::path::is_separator) { file.into() } else { format!("./{file}") };
    Err(Error::Usage(format!(
        "{file} is a file; say how it talks: exec:{file}, codingame+exec:{file}, \
         gomocup+exec:{file} or console+exec:{file}"
    )))
}
