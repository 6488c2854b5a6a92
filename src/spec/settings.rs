//! What an address or a roster entry says about how a bot plays. It is only ever hashed.

use super::fields::{Field, Fields, RosterError};
use super::variables::{self, Variable};
use crate::secrets::{Secrets, is_credential, public_address, without_credentials};
use crate::text::encode_value;

/// These decide no move, or stand in the record as they are.
const LEFT_OUT: [&str; 10] = [
    "vary",
    "name",
    "each",
    "sandbox",
    "timeout",
    "margin",
    "clock",
    "seats",
    "concurrency",
    "build_timeout",
];
const LEFT_OUT_IN_VERSION_1: [&str; 6] =
    ["name", "each", "sandbox", "timeout", "seats", "concurrency"];

#[derive(Debug, Clone, Default)]
pub struct Settings {
    /// One for each value, without credentials: a new token is no new bot.
    pub lines: Vec<String>,
    /// As records with fingerprints of version 1 listed them, to compare a bot with those.
    pub lines_in_version_1: Vec<String>,
}

impl Settings {
    pub fn of_address(address: &str) -> Settings {
        let query = address.trim().split_once('?').map(|(_, query)| query);
        Settings {
            lines: query.map(without_credentials).into_iter().collect(),
            lines_in_version_1: query.map(String::from).into_iter().collect(),
        }
    }

    pub fn of_entry(table: &Fields<'_>, defaults: &Fields<'_>) -> Result<Settings, RosterError> {
        // An entry's `env` adds to the default one.
        let default_env = defaults.get("env").filter(|_| table.get("env").is_some());
        let mut lines = Vec::new();
        for field in table.iter().chain(default_env) {
            if !LEFT_OUT.contains(&field.name().as_str()) {
                lines.extend(values(field, "")?.iter().filter_map(|(key, text)| line(key, text)));
            }
        }
        lines.sort_unstable();
        lines.dedup();
        Ok(Settings { lines, lines_in_version_1: lines_in_version_1(table)? })
    }
}

/// Each value under a key, with its whole name, such as `headers.accept`.
fn values(field: &Field<'_>, table: &str) -> Result<Vec<(String, String)>, RosterError> {
    let key = format!("{table}{}", field.name());
    let mut found = Vec::new();
    if field.value.is_table() {
        for inner in field.entries()? {
            found.extend(values(&inner, &format!("{key}."))?);
        }
    } else if let Some(items) = field.items() {
        for (index, item) in items.iter().enumerate() {
            found.extend(values(item, &format!("{table}{index}."))?);
        }
    } else {
        found.push((key, field.text()?));
    }
    Ok(found)
}

fn line(key: &str, text: &str) -> Option<String> {
    let write = |variable: &Variable<'_>| match key {
        _ if is_credential(variable.name) => String::new(),
        "address" => variable.in_address(),
        _ => encode_value(variable.value),
    };
    // Only some keys take variables, and their errors have been given by now.
    let value = variables::replace(text, write).unwrap_or_else(|_| text.into());
    let value = if key == "prompt" { value } else { without_credentials(&value) };
    (!is_credential(key)).then(|| format!("{key}={}", value.trim()))
}

fn lines_in_version_1(table: &Fields<'_>) -> Result<Vec<String>, RosterError> {
    let mut lines = Vec::new();
    for field in table.iter().filter(|it| !LEFT_OUT_IN_VERSION_1.contains(&it.name().as_str())) {
        for (key, text) in values(field, "")? {
            let value = variables::expand(&text, &mut Secrets::default()).unwrap_or(text.clone());
            match key.as_str() {
                "headers.authorization" => {}
                "address" => {
                    let is_command = text.contains("exec:") || text.starts_with("python:");
                    let address = if is_command { &text } else { &value };
                    lines.extend(Settings::of_address(address).lines_in_version_1);
                    lines.push(format!("{key}={}", public_address(value.trim())));
                }
                _ => lines.push(format!("{key}={value}")),
            }
        }
    }
    lines.sort_unstable();
    Ok(lines)
}
