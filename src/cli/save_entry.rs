//! `--save ROSTER`: adds a bot's entry to a roster, with variables in place of its secrets.

use super::output_file::OutputFile;
use crate::console;
use crate::error::{Error, Result};
use crate::os;
use crate::secrets;
use crate::spec::{self, BotSpec, Roster};
use crate::text::{quoted, reason, toml_key};
use crate::text_file;
use std::fs::File;
use std::path::{Path, PathBuf};

pub struct RosterFile {
    path: PathBuf,
    folder: PathBuf,
    name: String,
    /// The bot's command was typed for the current folder.
    is_launched: bool,
}

impl RosterFile {
    /// Refuses now what could not be saved later, so that a wrong path costs no check.
    pub fn open(path: &Path, spec: &BotSpec) -> Result<RosterFile> {
        if let Some(place) = &spec.defined_at {
            return Err(refusal(format!(
                "this bot has an entry already, at {place}; leave out --save, and copy the keys \
                 that are printed into that entry"
            )));
        }
        let roster = RosterFile {
            path: path.into(),
            folder: Roster::folder_of(path),
            name: spec.name.clone(),
            is_launched: spec.program().is_some(),
        };
        let _lock = roster.lock();
        roster.text_with(&spec::entry_text(&spec.name, "builtin:first", ""))?;
        OutputFile::open(path, &[])?;
        Ok(roster)
    }

    /// `address` is as it was typed. `keys` are lines of TOML.
    pub fn add(self, address: &str, keys: &str) -> Result<()> {
        let (address, variables) = secrets::with_variables(address, &self.name);
        self.add_as_written(&address, keys)?;
        for (variable, purpose) in variables {
            console::note(&format!("First set the variable {variable} to its {purpose}"));
        }
        Ok(())
    }

    /// For an entry that has variables for its secrets already.
    pub fn add_as_written(self, address: &str, keys: &str) -> Result<()> {
        let entry = spec::entry_text(&self.name, address, &(self.dir_key()? + keys));
        let _lock = self.lock();
        OutputFile::open(&self.path, &[])?.write(&self.text_with(&entry)?)?;
        let (name, path) = (&self.name, self.path.display());
        console::note(&format!("{name} is saved; play it with --roster {path}"));
        Ok(())
    }

    /// Other referees may be adding to the roster. Saving replaces the file, so its folder is locked.
    fn lock(&self) -> Option<File> {
        let target = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
        // A file system without locks is no reason to save nothing.
        os::lock_for_folder(&Roster::folder_of(&target)).ok().filter(|folder| folder.lock().is_ok())
    }

    fn dir_key(&self) -> Result<String> {
        let here = std::env::current_dir()
            .map_err(|error| Error::Run(format!("the current folder: {}", reason(&error))))?;
        let folder = os::real_path(&self.folder).unwrap_or_else(|_| self.folder.clone());
        let dir = pathdiff::diff_paths(&here, folder).unwrap_or(here).display().to_string();
        let is_needed = self.is_launched && !dir.is_empty();
        Ok(if is_needed { toml_key("dir", dir) + "\n" } else { String::new() })
    }

    /// The roster as it is now, and then `entry`.
    fn text_with(&self, entry: &str) -> Result<String> {
        if !self.path.is_file() {
            return Ok(entry.into());
        }
        let (path, before) = (self.path.display(), text_file::read(&self.path, "the roster", 1)?);
        let names = Roster::chosen_names(&path.to_string(), &before).map_err(Error::usage)?;
        if names.contains(&self.name) {
            let name = quoted(&self.name);
            return Err(refusal(format!(
                "{path} has a bot named {name}; name this one as NAME=ADDRESS, or in `learn` with --name"
            )));
        }
        let after = format!("{}\n\n{entry}", before.trim_end());
        let parse = |text: &str| Roster::parse(&path.to_string(), text, self.folder.clone());
        // A roster whose variables are not set here can be checked only as TOML.
        let problem = match parse(&before).is_ok() && !entry.contains("${") {
            true => parse(&after).err(),
            false => Roster::chosen_names(&path.to_string(), &after).err(),
        };
        match problem {
            Some(problem) => Err(refusal(format!(
                "a [[bot]] at the end would spoil the roster ({problem}); choose another file"
            ))),
            None if after.len() as u64 > text_file::MIB => {
                Err(refusal(format!("{path} would pass the limit of 1 MiB; choose another file")))
            }
            None => Ok(after.trim_start().into()),
        }
    }
}

fn refusal(problem: String) -> Error {
    Error::Usage(format!("--save: {problem}"))
}
