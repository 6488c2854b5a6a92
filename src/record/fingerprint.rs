//! Whether a bot is still the one that a record has games of.

use super::Entrant;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashSet};

/// Digests that change when a bot does.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    /// Of its whole address and its roster entry.
    pub settings: String,
    /// Of its code.
    pub program: Option<String>,
    /// Of each other file that its code or its command names.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub data: BTreeMap<String, String>,
    /// Of the way in which the digests are made. The first had no number.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<u32>,
    /// The same bot's fingerprint in the first version, for a bot of the present run.
    #[serde(skip)]
    pub in_version_1: Option<Box<Fingerprint>>,
}

/// A file that a bot or its build was seen to write, and which is therefore no part of the bot.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct WrittenFile {
    pub bot: String,
    pub file: String,
}

impl Entrant {
    /// How `now`, a bot of the same name, differs from this one, if it does.
    pub fn change(&self, now: &Entrant, written: &HashSet<WrittenFile>) -> Option<String> {
        let has_same_terms = (&self.address, self.seats, self.timeout_us, self.clock)
            == (&now.address, now.seats, now.timeout_us, now.clock);
        if !has_same_terms {
            return Some("its address, seats or time limit differ".into());
        }
        // Format 1 had no fingerprints.
        let (before, current) = (self.fingerprint.as_ref()?, now.fingerprint.as_ref()?);
        let current = match before.version == current.version {
            true => current,
            false => current.in_version_1.as_deref()?,
        };
        let is_read = |file: &str| {
            !written.contains(&WrittenFile { bot: self.name.clone(), file: file.into() })
        };
        let mut data = before.data.iter().filter(|(file, _)| is_read(file));
        if before.settings != current.settings {
            Some("its address or roster entry differs".into())
        } else if before.program != current.program {
            Some("its program differs".into())
        } else if before.version.is_some() && self.margin_us != now.margin_us {
            Some("its margin differs".into())
        } else {
            let (file, _) = data.find(|(file, digest)| current.data.get(*file) != Some(digest))?;
            Some(format!("its file {file} differs"))
        }
    }
}
