//! Text with `{placeholders}`. Any other brace is itself, so JSON needs no escaping.

use crate::text::suggestion;

#[derive(Debug, Clone, PartialEq, Eq)]
enum Part<S> {
    Text(String),
    Slot(S),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Template<S>(Vec<Part<S>>);

impl<S: Copy> Template<S> {
    pub fn parse(mut text: &str, known: &[(&str, S)]) -> Result<Template<S>, String> {
        let mut parts = Vec::new();
        while let Some((before, name, after)) = next_placeholder(text) {
            let Some(&(_, slot)) = known.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))
            else {
                let names: Vec<&str> = known.iter().map(|&(name, _)| name).collect();
                return Err(format!(
                    "there is no placeholder {{{name}}}; {}",
                    suggestion(name, &names)
                ));
            };
            parts.extend([Part::Text(before.into()), Part::Slot(slot)]);
            text = after;
        }
        parts.push(Part::Text(text.into()));
        Ok(Template(parts))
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

/// The text before the first `{name}`, the name, and the text after.
fn next_placeholder(text: &str) -> Option<(&str, &str, &str)> {
    text.match_indices('{').find_map(|(open, _)| {
        let inside = &text[open + 1..];
        let length = inside.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?;
        let after = inside[length..].strip_prefix('}')?;
        inside
            .starts_with(|c: char| c.is_ascii_alphabetic())
            .then(|| (&text[..open], &inside[..length], after))
    })
}
