//! `${NAME}` in a roster. Each value is escaped for the place where it stands, so that the bot
//! receives it unchanged, and is kept out of all output.

use crate::protocol::dialect::{Encoding, Slot, Template, ends_inside_string};
use crate::secrets::Secrets;
use crate::text::{encode_value, in_json_string};

/// Stands for a value's `{` until the placeholders have been found. No variable can hold it.
const BRACE: &str = "\0";

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum VariableError {
    #[error("a `${{` is not closed")]
    Unclosed,
    #[error("write {{port}} for the port that the referee chooses")]
    Port,
    #[error("the variable ${{{0}}} is not set; export it first")]
    Unset(String),
}

/// One `${NAME}`, with the text around it.
pub struct Variable<'a> {
    pub name: &'a str,
    pub value: &'a str,
    /// With its own variables replaced.
    before: &'a str,
    after: &'a str,
}

/// Replaces each variable by what `write` makes of it.
pub fn replace(
    mut text: &str,
    mut write: impl FnMut(&Variable<'_>) -> String,
) -> Result<String, VariableError> {
    let mut replaced = String::new();
    while let Some((before, rest)) = text.split_once("${") {
        replaced.push_str(before);
        if before.ends_with('$') {
            replaced.push('{');
            text = rest;
            continue;
        }
        let (name, after) = rest.split_once('}').ok_or(VariableError::Unclosed)?;
        let value = std::env::var(name).map_err(|_| match name {
            "PORT" => VariableError::Port,
            _ => VariableError::Unset(name.into()),
        })?;
        replaced += &write(&Variable { name, value: &value, before: &replaced, after });
        text = after;
    }
    Ok(replaced + text)
}

fn expand_with(
    text: &str,
    secrets: &mut Secrets,
    write: impl Fn(&Variable<'_>) -> String,
) -> Result<String, VariableError> {
    replace(text, |variable| {
        secrets.add("", variable.value);
        secrets.variables.insert(variable.name.into());
        write(variable)
    })
}

/// For a command's argument or a variable of the bot's own, where nothing needs escaping.
pub fn expand(text: &str, secrets: &mut Secrets) -> Result<String, VariableError> {
    expand_with(text, secrets, |variable| variable.value.into())
}

pub fn expand_address(text: &str, secrets: &mut Secrets) -> Result<String, VariableError> {
    expand_with(text, secrets, |variable| variable.in_address())
}

/// For the part of an address that starts with `/`.
pub fn expand_path(text: &str, secrets: &mut Secrets) -> Result<Template<Slot>, VariableError> {
    let path = expand_with(text, secrets, |variable| variable.in_target(variable.before))?;
    Ok(Template::lenient(&path))
}

/// For a query, a header or a body. A variable that is a whole query or body may hold placeholders.
pub fn expand_template(
    text: &str,
    encoding: Encoding,
    secrets: &mut Secrets,
) -> Result<Template<Slot>, VariableError> {
    let expanded = expand_with(text, secrets, |variable| match encoding {
        _ if variable.before.is_empty() && variable.after.is_empty() => variable.value.into(),
        Encoding::Form => variable.in_query(variable.before),
        Encoding::Json if ends_inside_string(variable.before) => {
            in_json_string(variable.value).replace('{', BRACE)
        }
        Encoding::Json | Encoding::Text => variable.value.replace('{', BRACE),
    })?;
    Ok(Template::lenient(&expanded).map_text(|text| text.replace(BRACE, "{")))
}

pub fn expand_header(text: &str, secrets: &mut Secrets) -> Result<Template<Slot>, VariableError> {
    let expanded = expand_with(text, secrets, |variable| variable.value.replace('{', BRACE))?;
    Ok(Template::lenient(expanded.trim()).map_text(|text| text.replace(BRACE, "{")))
}

impl Variable<'_> {
    /// A value that stands for the host, or for more, is itself written as an address.
    pub fn in_address(&self) -> String {
        let (scheme, url) = self.before.split_once("://").unwrap_or(("", self.before));
        let is_url = scheme.is_empty() || scheme.to_lowercase().contains("http");
        let is_local =
            ["python:", "js:", "script:", "builtin:"].iter().any(|it| url.starts_with(it));
        let rest_of_authority = self.after.split(['/', '?', '#']).next().unwrap_or_default();
        match url.find(['/', '?']) {
            _ if !is_url || is_local || url.contains('#') => self.value.into(),
            Some(start) => self.in_target(&url[start..]),
            None if !rest_of_authority.contains('@') => self.value.into(),
            None if url.contains(':') || rest_of_authority.starts_with(':') => {
                encode_value(self.value)
            }
            // It holds both the user and the password.
            None => encode_value(self.value).replacen("%3A", ":", 1),
        }
    }

    /// `target` is the path and the query up to here.
    fn in_target(&self, target: &str) -> String {
        match target.split_once('?') {
            Some((_, query)) => self.in_query(query),
            None => encode_value(self.value).replace("%2F", "/"),
        }
    }

    /// Where no key comes before it, it holds whole pairs, which are written as in an address.
    fn in_query(&self, query: &str) -> String {
        let pair = query.rsplit('&').next().unwrap_or_default();
        if pair.contains('=') { encode_value(self.value) } else { self.value.into() }
    }
}
