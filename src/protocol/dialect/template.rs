//! Text with `{placeholders}`. Any other brace is itself, so JSON needs no escaping.

use crate::text::suggestion;
use std::fmt;

#[derive(Debug, Clone, PartialEq, Eq)]
enum Part<S> {
    Text(String),
    Slot(S),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Template<S>(Vec<Part<S>>);

/// The names that a template may hold.
pub trait Placeholder: Copy + PartialEq + 'static {
    const NAMED: &[(&str, Self)];
}

impl<S: Placeholder> Template<S> {
    pub fn parse(text: &str) -> Result<Template<S>, String> {
        let Some((_, unknown)) = placeholders(text).find(|(_, name)| named::<S>(name).is_none())
        else {
            return Ok(Template::lenient(text));
        };
        let names: Vec<&str> = S::NAMED.iter().map(|&(name, _)| name).collect();
        Err(format!("there is no placeholder {{{unknown}}}; {}", suggestion(unknown, &names)))
    }

    /// Takes an unknown name for text.
    pub fn lenient(text: &str) -> Template<S> {
        let (mut parts, mut done) = (Vec::new(), 0);
        for (open, name) in placeholders(text) {
            if let Some(slot) = named(name) {
                parts.extend([Part::Text(text[done..open].into()), Part::Slot(slot)]);
                done = open + name.len() + 2;
            }
        }
        parts.push(Part::Text(text[done..].into()));
        Template(parts)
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
        for part in &self.0 {
            match part {
                Part::Text(text) => out.push_str(text),
                Part::Slot(slot) => fill(out, *slot),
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
