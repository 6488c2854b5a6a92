//! Text with `{placeholders}`. Any other brace is itself, so JSON needs no escaping.

use crate::text::suggestion;
use std::fmt;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("there is no placeholder {{{name}}}; {advice}")]
pub struct UnknownPlaceholder {
    name: String,
    advice: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Part<S> {
    Text(String),
    Slot(S),
    /// A name that only some bots have, such as one from `keep`.
    Other(String),
}

pub enum Gap<'a, S> {
    Slot(S),
    Other(&'a str),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Template<S>(Vec<Part<S>>);

/// The names that a template may hold.
pub trait Placeholder: Copy + PartialEq + 'static {
    const NAMED: &[(&str, Self)];
}

impl<S: Placeholder> Template<S> {
    pub fn parse(text: &str) -> Result<Template<S>, UnknownPlaceholder> {
        Template::parse_with(text, &[])
    }

    pub fn parse_with(text: &str, other_names: &[&str]) -> Result<Template<S>, UnknownPlaceholder> {
        let template = Template::lenient(text);
        template.check(other_names).map(|()| template)
    }

    /// An unknown name stays as it is written, unless it is given a value.
    pub fn lenient(text: &str) -> Template<S> {
        let (mut parts, mut done) = (Vec::new(), 0);
        for (open, name) in placeholders(text) {
            let gap = named(name).map_or_else(|| Part::Other(name.into()), Part::Slot);
            parts.extend([Part::Text(text[done..open].into()), gap]);
            done = open + name.len() + 2;
        }
        parts.push(Part::Text(text[done..].into()));
        Template(parts)
    }

    pub fn check(&self, other_names: &[&str]) -> Result<(), UnknownPlaceholder> {
        let Some(unknown) = self.other_names().find(|name| !other_names.contains(name)) else {
            return Ok(());
        };
        let names: Vec<&str> =
            S::NAMED.iter().map(|named| named.0).chain(other_names.iter().copied()).collect();
        Err(UnknownPlaceholder { name: unknown.into(), advice: suggestion(unknown, &names) })
    }

    pub fn other_names(&self) -> impl Iterator<Item = &str> {
        self.0
            .iter()
            .filter_map(|part| if let Part::Other(name) = part { Some(&**name) } else { None })
    }

    pub fn is_fixed(&self) -> bool {
        self.0.len() == 1
    }

    /// Changes the text between the placeholders.
    pub fn map_text(mut self, change: impl Fn(&str) -> String) -> Template<S> {
        for part in &mut self.0 {
            if let Part::Text(text) = part {
                *text = change(text);
            }
        }
        self
    }

    pub fn slots(&self) -> impl Iterator<Item = S> + '_ {
        self.0
            .iter()
            .filter_map(|part| if let Part::Slot(slot) = part { Some(*slot) } else { None })
    }

    pub fn write(&self, out: &mut String, mut fill: impl FnMut(&mut String, S)) {
        self.write_all(out, |out, gap| match gap {
            Gap::Slot(slot) => fill(out, slot),
            Gap::Other(name) => out.extend(["{", name, "}"]),
        });
    }

    pub fn write_all(&self, out: &mut String, mut fill: impl FnMut(&mut String, Gap<'_, S>)) {
        for part in &self.0 {
            match part {
                Part::Text(text) => out.push_str(text),
                Part::Slot(slot) => fill(out, Gap::Slot(*slot)),
                Part::Other(name) => fill(out, Gap::Other(name)),
            }
        }
    }
}

impl<S: Placeholder> fmt::Display for Template<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.write(&mut text, |text, slot| {
            text.extend(
                S::NAMED
                    .iter()
                    .filter(|named| named.1 == slot)
                    .flat_map(|named| ["{", named.0, "}"]),
            )
        });
        f.write_str(&text)
    }
}

fn named<S: Placeholder>(name: &str) -> Option<S> {
    S::NAMED.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, slot)| slot)
}

/// Where each `{name}` starts, and the name.
fn placeholders(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.match_indices('{').filter_map(|(open, _)| {
        let inside = &text[open + 1..];
        let (name, after) =
            inside.split_at(inside.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?);
        let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic()) && after.starts_with('}');
        is_name.then_some((open, name))
    })
}
