//! Finds a student's row in a gradebook.
//!
//! An id is compared only with a column of the same platform's ids, since a Canvas user, a Moodle
//! participant and a student number may be the same number for three people.

use super::names::{Person, Platform};

const LOGINS: [&str; 4] = ["username", "sisloginid", "login", "githubusername"];
const NUMBERS: [&str; 4] = ["sid", "sisuserid", "studentid", "idnumber"];
const EMAILS: [&str; 3] = ["email", "emailaddress", "sisloginid"];
const NAMES: [&str; 4] = ["student", "name", "fullname", "studentname"];

/// A student's row, under the gradebook's headings.
pub struct Row<'a> {
    /// Squashed.
    pub headings: &'a [String],
    pub cells: &'a [String],
}

/// Only the letters and digits, in lower case.
pub fn squash(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A spreadsheet drops a number's leading zeros, and may add decimals.
fn is_same_id(cell: &str, id: &str) -> bool {
    let plain = |text: &str| {
        let text = text.trim_start_matches('\'');
        text.strip_suffix(".0").unwrap_or(text).trim_start_matches('0').to_lowercase()
    };
    !cell.is_empty() && plain(cell) == plain(id)
}

impl Row<'_> {
    fn under(&self, headings: &[&str]) -> Vec<&str> {
        let cells = self.headings.iter().zip(self.cells);
        let cells = cells
            .filter(|(heading, cell)| headings.contains(&heading.as_str()) && !cell.is_empty());
        cells.map(|(_, cell)| cell.as_str()).collect()
    }

    /// The two parts of Moodle's `Participant 501`, in any language.
    pub fn participant(&self) -> Option<(&str, &str)> {
        let leftmost = self.cells.iter().find(|cell| !cell.is_empty()).map(String::as_str);
        let first = self.under(&["identifier"]).pop().or(leftmost)?;
        let word = first.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_worksheet = self.under(&NAMES).first() != Some(&first);
        (is_worksheet && word.ends_with(char::is_whitespace)).then(|| (word, &first[word.len()..]))
    }

    /// First name, then last name.
    fn name_parts(&self) -> Option<(&str, &str)> {
        let first = self.under(&["firstname"]).pop();
        let whole =
            self.under(&NAMES).pop().or(self.participant().and(self.cells.get(1).map(|it| &**it)));
        first.zip(self.under(&["lastname", "surname"]).pop()).or_else(|| {
            let whole = whole?;
            let sortable = whole.split_once(',').map(|(last, first)| (first.trim(), last));
            sortable.or(whole.rsplit_once(' ')).or(Some((whole, "")))
        })
    }

    pub fn person(&self) -> Person {
        let ids = || {
            self.under(&["id"]).pop().or(self.under(&LOGINS).pop()).or(self.under(&NUMBERS).pop())
        };
        let id = self.participant().map(|(_, id)| id).or_else(ids).map(String::from);
        let name = self.name_parts().map(|(first, last)| format!("{first} {last}").trim().into());
        Person { name: name.or(id.clone()).unwrap_or_default(), id, ..Person::default() }
    }

    /// As Moodle's worksheet says in English.
    pub fn is_late(&self) -> Option<bool> {
        let status = self.under(&["status"]).pop().filter(|it| it.starts_with("Submitted"))?;
        Some(status.split(' ').any(|word| word == "late"))
    }

    pub fn has_name(&self, name: &str) -> bool {
        self.name_parts().is_some_and(|(first, last)| {
            [squash(&format!("{first}{last}")), squash(&format!("{last}{first}"))]
                .contains(&squash(name))
        })
    }

    /// Whether it has this person's id. `None` if it has no id of that kind to compare.
    pub fn has_id(&self, person: &Person) -> Option<bool> {
        let compare = |headings: &[&str], id: Option<&str>| {
            let (cells, id) = (self.under(headings), id?);
            (!cells.is_empty()).then(|| cells.iter().any(|cell| is_same_id(cell, id)))
        };
        let (id, name) = (person.id.as_deref(), squash(&person.name));
        match person.platform {
            Some(Platform::Canvas) if self.participant().is_some() => None,
            Some(Platform::Canvas) => compare(&["id"], id),
            Some(Platform::Blackboard) => compare(&LOGINS, id),
            Some(Platform::Gradescope) => compare(&NUMBERS, id)
                .max(compare(&EMAILS[..2], person.email.as_deref()))
                .max(compare(&EMAILS[2..], person.email.as_deref()).filter(|&it| it)),
            // A group's folder has the group's number, which may be some participant's too.
            Some(Platform::Moodle) => self.participant().map(|(word, number)| {
                let is_named = squash(word) == name || self.has_name(&name);
                let is_member = self.under(&["group"]).iter().any(|group| squash(group) == name);
                (Some(number) == id && is_named) || is_member
            }),
            None => {
                let any_id = [&["id"][..], &LOGINS, &NUMBERS, &EMAILS].concat();
                compare(&any_id, Some(&person.name)).filter(|&it| it)
            }
        }
    }
}
