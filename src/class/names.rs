//! What the name of a file or folder in a download says about who handed it in.

use crate::text::pattern;
use regex::Regex;
use std::collections::HashMap;
use std::sync::LazyLock;
use yaml_rust2::parser::{Event, Parser};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Platform {
    Canvas,
    Moodle,
    Blackboard,
    Gradescope,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Person {
    pub name: String,
    /// As `platform` knows them. Two platforms may give one number to two people.
    pub id: Option<String>,
    pub email: Option<String>,
    pub platform: Option<Platform>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Label {
    pub person: Person,
    /// `None` where the platform does not say.
    pub is_late: Option<bool>,
    /// Later attempts sort after earlier ones, and replace them whole.
    pub attempt: String,
    /// Of two files with one name, the later upload counts.
    pub upload: u64,
    /// The student's own name for the file. Empty for a folder that only the platform named.
    pub original: String,
    /// The platform wrote this file itself.
    pub is_receipt: bool,
}

/// `None` for a name that no platform gave.
pub fn read(name: &str) -> Option<Label> {
    moodle(name).or_else(|| blackboard(name)).or_else(|| canvas(name))
}

fn person(platform: Platform, name: &str, id: &str) -> Person {
    Person { name: name.into(), id: Some(id.into()), email: None, platform: Some(platform) }
}

fn moodle(name: &str) -> Option<Label> {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(.+?)_([0-9]+)_assignsubmission_[a-z]+_?(.*)$"));
    let (_, [name, id, original]) = NAME.captures(name)?.extract();
    let person = person(Platform::Moodle, name, id);
    Some(Label { person, original: original.into(), ..Label::default() })
}

fn blackboard(name: &str) -> Option<Label> {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^.+_([^_]+)_attempt_([0-9]{4}(?:-[0-9]{2}){5})(_.+|\.txt)$"));
    let (_, [user, time, rest]) = NAME.captures(name)?.extract();
    Some(Label {
        person: person(Platform::Blackboard, user, user),
        attempt: time.into(),
        original: rest[1..].into(),
        is_receipt: rest == ".txt",
        ..Label::default()
    })
}

/// The name and the username in Blackboard's receipt. A file's name cannot show where a username
/// with an underscore begins.
pub fn in_receipt(text: &str) -> Option<Person> {
    static LINE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[^:]+: *(.+) \(([^()]+)\)\s*$"));
    let (_, [name, user]) = LINE.captures(text.lines().next()?)?.extract();
    Some(person(Platform::Blackboard, name, user))
}

fn canvas(name: &str) -> Option<Label> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"^(?:(?<early>LATE_)?anon_(?<code>[0-9A-Za-z]{5})|(?<name>\w*?)_(?<late>(?i:late)_)?(?<id>[0-9]+))",
            r"_(?:(?<upload>[0-9]+)_(?<file>.+)|(?<text>(?:text|link)\.html))$"
        ))
    });
    let found = NAME.captures(name)?;
    let part = |name| found.name(name).map(|it| it.as_str());
    let id = part("id").or(part("code"))?;
    Some(Label {
        person: person(Platform::Canvas, part("name").unwrap_or("anon"), id),
        is_late: Some(part("late").or(part("early")).is_some()),
        upload: part("upload").and_then(|it| it.parse().ok()).unwrap_or(0),
        original: part("file").or(part("text"))?.into(),
        ..Label::default()
    })
}

/// `bot.py` for the `bot-1.py` that Canvas makes of a file that is handed in again.
pub fn before_resubmission(file: &str) -> String {
    static SUFFIX: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^([^.]+?)(?:-[0-9]|-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(\..*)?$")
    });
    SUFFIX.replace(file, "$1$2").into()
}

/// The people behind each folder of a Gradescope export, from `submission_metadata.yml`.
///
/// It reads events and builds no document, so that aliases cannot blow up.
pub fn in_gradescope_metadata(text: &str) -> HashMap<String, Vec<Person>> {
    let mut people: HashMap<String, Vec<Person>> = HashMap::new();
    // For each open collection: whether it is a mapping, and the key whose value is being read.
    let mut open: Vec<(bool, Option<String>)> = Vec::new();
    let (mut parser, mut person) = (Parser::new_from_str(text), Person::default());
    while let Ok((event, _)) = parser.next_token() {
        let keys: Vec<&str> = open.iter().take(5).flat_map(|(_, key)| key.as_deref()).collect();
        match (event, &keys[..]) {
            (Event::StreamEnd, _) => break,
            (event @ (Event::MappingStart(..) | Event::SequenceStart(..)), _) => {
                open.push((matches!(event, Event::MappingStart(..)), None));
                continue;
            }
            (Event::Scalar(key, ..), _) if open.last() == Some(&(true, None)) => {
                open.pop();
                open.push((true, Some(key)));
                continue;
            }
            (Event::Scalar(value, ..), [_, ":submitters", key]) => {
                let value = Some(value).filter(|it| !["", "~", "null"].contains(&it.as_str()));
                match *key {
                    ":name" => person.name = value.unwrap_or_default(),
                    ":sid" => person.id = value,
                    ":email" => person.email = value,
                    _ => {}
                }
            }
            (Event::MappingEnd, [folder, ":submitters"]) => {
                person.platform = Some(Platform::Gradescope);
                people.entry(folder.to_string()).or_default().push(std::mem::take(&mut person));
                open.pop();
            }
            (Event::MappingEnd | Event::SequenceEnd, _) => drop(open.pop()),
            _ => {}
        }
        if let Some((_, key)) = open.last_mut() {
            *key = None;
        }
    }
    people
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_platform_gives_a_name_an_id_and_the_original_file() {
        for (text, name, id, is_late, original) in [
            ("ada_11_700_2_bot.py", "ada", "11", Some(false), "2_bot.py"),
            ("zoë_LATE_7_700_my_bot.c", "zoë", "7", Some(true), "my_bot.c"),
            ("LATE_anon_aB3dE_700_bot.py", "anon", "aB3dE", Some(true), "bot.py"),
            ("ada_11_link.html", "ada", "11", Some(false), "link.html"),
            ("Ada A_21_assignsubmission_file_", "Ada A", "21", None, ""),
            ("Ada A_21_assignsubmission_file_a_1_2_b.py", "Ada A", "21", None, "a_1_2_b.py"),
            ("HW_1_2_ada_attempt_2025-01-09-08-00-00_bot.py", "ada", "ada", None, "bot.py"),
        ] {
            let label = read(text).unwrap();
            let found = (&*label.person.name, label.person.id.as_deref(), label.is_late);
            assert_eq!((found, &*label.original), ((name, Some(id), is_late), original));
        }
        assert_eq!(["ada.py", "ada_1_bot.py", "week_2"].map(read), [None, None, None]);
    }

    #[test]
    fn only_the_suffix_of_a_resubmission_is_removed() {
        let uuid = "bot-0a1b2c3d-0000-1111-2222-0123456789ab.py";
        let names = ["bot-1.py", "bot-2.tar.gz", uuid, "tic-tac.py", "hw-2026.py"];
        let expected = ["bot.py", "bot.tar.gz", "bot.py", "tic-tac.py", "hw-2026.py"];
        assert_eq!(names.map(before_resubmission), expected);
    }
}
