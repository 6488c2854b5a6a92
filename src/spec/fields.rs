//! Reads the keys of a TOML table, with errors that name the line and never show it: it may hold a token.
//!
//! It walks the parsed table and does not derive `Deserialize`, which has no way to match keys in any
//! letter case, suggest the nearest one, or keep the line of a key that `[defaults]` supplied.

use super::names::NameError;
use crate::text::suggestion;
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
}

impl<'a> Source<'a> {
    pub fn new(name: &'a str, text: &'a str) -> Source<'a> {
        let after_newlines = text.match_indices('\n').map(|(at, _)| at + 1);
        Source { name, text, line_starts: [0].into_iter().chain(after_newlines).collect() }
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
            DeValue::String(text) => Ok(text.to_string()),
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
