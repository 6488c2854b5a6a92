//! The bot of one student of a download: an entry that is written for them, under the roster's
//! `[defaults]`.

use super::each::Match;
use super::fields::{Field, RosterError, Source};
use super::{BotSpec, Roster, entry};
use crate::secrets::Secrets;
use crate::text::toml_key;
use std::path::{Path, PathBuf};

/// What a download says about one student's program.
pub struct Handed<'a> {
    pub name: &'a str,
    pub folder: &'a Path,
    pub file: &'a Path,
    pub address: Option<&'a str>,
    pub build: Option<&'a str>,
    pub surroundings: &'a [PathBuf],
}

impl Roster {
    /// With whether the roster says how to run it: by an entry with the student's name, or else by
    /// an address among its defaults. `None` if nothing does, and `handed` has no address either.
    pub fn student(&self, handed: &Handed<'_>) -> Result<Option<(BotSpec, bool)>, RosterError> {
        let source = Source::new(&self.source.0, &self.source.1);
        let table = source.parse()?;
        let fields = source.fields(&table);
        let section = |name: &str| fields.iter().find(|field| field.name() == name);
        let defaults = section("defaults").map(entry::fields).transpose()?.unwrap_or_default();
        let is_own = |entry: &Field<'_>| {
            let name = entry::fields(entry).ok().and_then(|it| it.get("name")?.text().ok());
            name.is_some_and(|name| name.trim().to_lowercase() == handed.name.to_lowercase())
        };
        let own = section("bot").and_then(Field::items).into_iter().flatten().find(is_own);
        let is_told = own.is_some() || defaults.get("address").is_some();
        if !is_told && handed.address.is_none() {
            return Ok(None);
        }
        let keys = [("address", handed.address), ("build", handed.build)].into_iter();
        let keys = keys.filter(|(key, _)| !is_told && defaults.get(key).is_none());
        let lines = keys.filter_map(|(key, text)| Some(toml_key(key, text?) + "\n"));
        let text = format!("[bot]\n{}", lines.collect::<String>());
        let written = Source::new(handed.name, &text);
        let written_table = written.parse()?;
        let entry = own.unwrap_or_else(|| written.fields(&written_table).remove(0));

        let matched = Match::of_student(handed);
        let mut spec = entry::read(&entry, &defaults, handed.folder, Some(&matched))?;
        spec.public_address = spec.public_address.replace("{file}", &matched.file()[2..]);
        (spec.name, spec.defined_at) = (handed.name.into(), None);
        if let Some(first) = self.bots.first() {
            spec.join_roster(Secrets::union([&*spec.secrets, &*first.secrets]).into());
        }
        Ok(Some((spec, is_told)))
    }
}
