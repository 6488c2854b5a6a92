//! Reads the keys of a TOML table, with errors that name the line and never show it: it may hold a token.
//!
//! It walks the parsed table and does not derive `Deserialize`, which has no way to match keys in any
//! letter case, suggest the nearest one, or keep the line of a key that `[defaults]` supplied.

use super::names::NameError;
use crate::text::suggestion;
use serde_json::Value;
use std::cell::RefCell;
use std::fmt::Display;
use std::ops::Range;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum RosterError {
    #[error("{place}: not valid TOML: {problem}{hint}")]
    Toml { place: String, problem: String, hint: &'static str },
    #[error("{place}: `{key}`: {problem}")]
    Key { place: String, key: String, problem: String },
    #[error(transparent)]
    Names(#[from] NameError),
    #[error("the format has a table")]
    TableInFormat,
}

/// A file's name and where its lines start.
pub struct Source<'a> {
    name: &'a str,
    text: &'a str,
    line_starts: Vec<usize>,
    /// While one bot of a `vary` is read, what stands for its placeholders in every string.
    variation: RefCell<Vec<(String, String)>>,
}

impl<'a> Source<'a> {
    pub fn new(name: &'a str, text: &'a str) -> Source<'a> {
        let after_newlines = text.match_indices('\n').map(|(at, _)| at + 1);
        let line_starts = [0].into_iter().chain(after_newlines).collect();
        Source { name, text, line_starts, variation: RefCell::default() }
    }

    pub fn parse(&self) -> Result<DeTable<'a>, RosterError> {
        DeTable::parse(self.text).map(Spanned::into_inner).map_err(|error| {
            let span = error.span().unwrap_or_default();
            let line = self.text.lines().nth(self.line(&span) - 1).unwrap_or_default();
            let hint = match line.chars().find(|c| "“”‘’\u{a0}\u{200b}\u{feff}".contains(*c))
            {
                Some('“' | '”' | '‘' | '’') => {
                    "; the line has curly quotes, so type straight ones"
                }
                Some(_) => "; the line has a no-break or invisible space, so type a plain one",
                None if line.contains('\\') => "; put text with backslashes in 'single quotes'",
                None => "",
            };
            RosterError::Toml { place: self.place(&span), problem: error.message().into(), hint }
        })
    }

    fn line(&self, span: &Range<usize>) -> usize {
        self.line_starts.partition_point(|&start| start <= span.start)
    }

    fn place(&self, span: &Range<usize>) -> String {
        format!("{} line {}", self.name, self.line(span))
    }

    pub fn fields<'t>(&'t self, table: &'t DeTable<'t>) -> Vec<Field<'t>> {
        let mut entries: Vec<_> = table.iter().collect();
        entries.sort_by_key(|(key, _)| key.span().start);
        let field = |(key, value): (&'t Spanned<_>, &'t Spanned<DeValue<'t>>)| {
            let name: &std::borrow::Cow<'t, str> = key.get_ref();
            Field { source: self, key: name, span: key.span(), value: value.get_ref() }
        };
        entries.into_iter().map(field).collect()
    }
}

/// A key and its value.
#[derive(Clone)]
pub struct Field<'t> {
    source: &'t Source<'t>,
    pub key: &'t str,
    span: Range<usize>,
    pub value: &'t DeValue<'t>,
}

impl<'t> Field<'t> {
    /// The key in lower case, with `_` for `-`.
    pub fn name(&self) -> String {
        self.key.trim().to_lowercase().replace('-', "_")
    }

    /// `roster.toml line 12`
    pub fn place(&self) -> String {
        self.source.place(&self.span)
    }

    pub fn error(&self, problem: impl Display) -> RosterError {
        RosterError::Key { place: self.place(), key: self.key.into(), problem: problem.to_string() }
    }

    /// A string, number or boolean as it would be typed on the command line.
    pub fn text(&self) -> Result<String, RosterError> {
        match self.value {
            DeValue::String(text) => {
                let fill = |text: String, (key, value): &(String, String)| {
                    text.replace(&format!("{{{key}}}"), value)
                };
                Ok(self.source.variation.borrow().iter().fold(text.to_string(), fill))
            }
            DeValue::Integer(number) => (i128::from_str_radix(number.as_str(), number.radix()))
                .map(|number| number.to_string())
                .map_err(|error| self.error(error)),
            DeValue::Float(number) => Ok(number.as_str().into()),
            DeValue::Boolean(flag) => Ok(flag.to_string()),
            other => {
                Err(self.error(format!("write a string in quotes, not this {}", other.type_str())))
            }
        }
    }

    /// A string that is only a placeholder of `vary` takes the type of its value.
    pub fn json(&self) -> Result<Value, RosterError> {
        if let Some(items) = self.items() {
            return items.iter().map(Field::json).collect();
        }
        if self.value.is_table() {
            let entry = |field: &Field<'_>| Ok((field.key.to_string(), field.json()?));
            return self.entries()?.iter().map(entry).collect();
        }
        let text = self.text()?;
        let is_typed = self.value.as_str().is_none_or(|written| written != text);
        Ok(serde_json::from_str(&text).ok().filter(|_| is_typed).unwrap_or(Value::String(text)))
    }

    /// Whether some string in it holds `text`, as it is written.
    pub fn mentions(&self, text: &str) -> bool {
        let inner = self.items().or(self.entries().ok()).unwrap_or_default();
        self.value.as_str().is_some_and(|it| it.contains(text))
            || inner.iter().any(|it| it.mentions(text))
    }

    /// Does `read` with each `{key}` of its file's strings replaced by the value.
    pub fn with_variation<T>(&self, variation: &[(String, String)], read: impl FnOnce() -> T) -> T {
        self.source.variation.replace(variation.into());
        let result = read();
        self.source.variation.take();
        result
    }

    /// Parses the value without the spaces around it.
    pub fn parse<T, E: Display>(
        &self,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<T, RosterError> {
        parse(self.text()?.trim()).map_err(|problem| self.error(problem))
    }

    /// The keys of a table, whatever they are.
    pub fn entries(&self) -> Result<Vec<Field<'t>>, RosterError> {
        let table = self
            .value
            .as_table()
            .ok_or_else(|| self.error("write a table: { key = \"value\" }"))?;
        Ok(self.source.fields(table))
    }

    /// A table that may hold only the `known` keys.
    pub fn table(&self, known: &[&str]) -> Result<Fields<'t>, RosterError> {
        self.table_with_hint(known, "")
    }

    /// `hint` ends the message about an unknown key.
    pub fn table_with_hint(&self, known: &[&str], hint: &str) -> Result<Fields<'t>, RosterError> {
        let fields = self.entries()?;
        for (index, field) in fields.iter().enumerate() {
            let name = field.name();
            if !known.contains(&name.as_str()) {
                return Err(field.error(format!("unknown key; {}{hint}", suggestion(&name, known))));
            }
            if fields[..index].iter().any(|earlier| earlier.name() == name) {
                return Err(field.error("this key is given twice"));
            }
        }
        Ok(Fields(fields))
    }

    /// The items of an array, each under this key and at its own line.
    pub fn items(&self) -> Option<Vec<Field<'t>>> {
        let item = |item: &'t Spanned<DeValue<'t>>| Field {
            span: item.span(),
            value: item.get_ref(),
            ..self.clone()
        };
        Some(self.value.as_array()?.iter().map(item).collect())
    }
}

#[derive(Default)]
pub struct Fields<'t>(Vec<Field<'t>>);

impl<'t> Fields<'t> {
    /// Adds those of `defaults` that it lacks and that are `wanted`.
    pub fn fill_from(&mut self, defaults: &Fields<'t>, wanted: impl Fn(&str) -> bool) {
        for field in defaults.iter().filter(|field| wanted(&field.name())) {
            if self.get(&field.name()).is_none() {
                self.0.push(field.clone());
            }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Field<'t>> {
        self.0.iter()
    }

    pub fn get(&self, name: &str) -> Option<&Field<'t>> {
        self.0.iter().find(|field| field.name() == name)
    }

    pub fn parse<T, E: Display>(
        &self,
        name: &str,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<Option<T>, RosterError> {
        self.get(name).map(|field| field.parse(parse)).transpose()
    }
}
