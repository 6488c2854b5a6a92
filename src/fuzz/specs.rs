//! What users write about their bots.

use super::{assert_well_formed, early_position};
use crate::game::Rules;
use crate::protocol::dialect::{Placeholder, Question, Requests, Slot, Template};
use crate::secrets::{Redactor, Secrets, public_address};
use crate::spec::{self, Address, BotSpec, Roster, Transport};
use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::LazyLock;
use tempfile::TempDir;

pub fn address(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    public_address(&text);
    if let Ok(spec) = Roster::default().bot(&text) {
        assert_usable(&spec);
    }

    // Whatever surrounds a password, it is shown neither in the address nor in its refusal.
    const PASSWORD: &str = "\u{10ffff}secret";
    if !text.contains('\u{10ffff}') {
        let shown = match BotSpec::at(&format!("http://user:{PASSWORD}@host/{text}")) {
            Ok(spec) => spec.name + &spec.public_address,
            Err(problem) => problem.to_string(),
        };
        assert!(!shown.contains(PASSWORD), "{shown}");
    }
}

/// Writing each placeholder back as it was spelt gives the text again.
pub fn template(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let Ok(template) = Template::<Slot>::parse(&text) else { return };
    let written = template.to_string();
    assert!(written.eq_ignore_ascii_case(&text), "{written:?}");
    let placeholders = |(name, _): &(&str, Slot)| {
        text.to_ascii_lowercase().matches(&format!("{{{name}}}")).count()
    };
    assert_eq!(template.slots().count(), Slot::NAMED.iter().map(placeholders).sum::<usize>());
}

pub fn roster(input: &[u8]) {
    // `each` would search this machine's folders. It has a target of its own.
    let text = String::from_utf8_lossy(input).replace("each", "");
    assert_read_or_refused(&text, PathBuf::new());
}

/// The input is a pattern for the files of a small class.
pub fn each(input: &[u8]) {
    static CLASS: LazyLock<TempDir> = LazyLock::new(|| {
        let class = tempfile::tempdir().unwrap();
        for student in ["ada", "Ada", "bob 2", "-x", "[é]", "a*b", ".hidden", "ada.py", " "] {
            let folder = class.path().join("class").join(student);
            std::fs::create_dir_all(&folder).unwrap();
            std::fs::write(folder.join("bot.py"), "").unwrap();
        }
        class
    });
    let pattern = String::from_utf8_lossy(input);
    if pattern.trim_start().starts_with('/') || pattern.contains("..") || pattern.contains('$') {
        return;
    }
    let pattern = toml::Value::from(&*pattern);
    let text = format!("[[bot]]\neach = {pattern}\naddress = 'exec:sh {{file}}'");
    assert_read_or_refused(&text, CLASS.path().into());
}

/// A value that is accepted is in its range.
pub fn values(input: &[u8]) {
    use spec::values;
    let text = String::from_utf8_lossy(input);
    assert!(!values::time_limit(&text).is_ok_and(|limit| limit.is_zero()));
    assert!(!values::clock(&text).is_ok_and(|clock| clock.base_us == 0));
    assert!(!values::share(&text).is_ok_and(|share| !(0.0..=1.0).contains(&share)));
    assert!(!values::hypotheses(&text).is_ok_and(|(low, high)| !(low + high).is_finite()));
    assert_ne!(values::memory(&text), Ok(0));
    let _ = (values::duration(&text), values::shard(&text), values::cells(&text));
}

/// Whatever a bot writes around a secret, in any spelling, the secret is hidden.
pub fn secrets(input: &[u8]) {
    const SECRET: &str = "\u{10ffff}to ken&\"1";
    const SPELLINGS: [&str; 4] = [
        SECRET,
        "\u{10ffff}to+ken%26%221",
        "\u{10ffff}to\\u0020ken&\\\"1",
        "\u{10ffff}to ken&amp;&quot;1",
    ];
    thread_local! {
        static REDACTOR: Redactor = {
            let mut secrets = Secrets::default();
            secrets.add("key=", SECRET);
            Redactor::new([&secrets])
        };
    }
    if String::from_utf8_lossy(input).contains('\u{10ffff}') {
        return;
    }
    let (before, after) = input.split_at(input.len() / 2);
    for spelling in SPELLINGS {
        let bytes = [before, spelling.as_bytes(), after].concat();
        REDACTOR.with(|redactor| {
            let settled = redactor.settled_length(&bytes);
            for part in [0..bytes.len(), 0..settled, before.len()..bytes.len()] {
                let shown = redactor.hide_part(&bytes, part);
                assert!(!shown.contains('\u{10ffff}'), "{shown:?}");
            }
        });
    }
}

fn assert_read_or_refused(roster: &str, folder: PathBuf) {
    match Roster::parse("roster", roster, folder) {
        Ok(roster) => {
            let names: HashSet<_> = roster.bots.iter().map(|bot| &bot.name).collect();
            assert_eq!(names.len(), roster.bots.len());
            roster.bots.iter().for_each(assert_usable);
        }
        Err(problem) => {
            assert!(problem.to_string().contains("roster"), "{problem:?} names no place")
        }
    }
}

/// A command has a program, and a request cannot break out of its line or its headers.
fn assert_usable(spec: &BotSpec) {
    assert!(spec.start.iter().all(|program| !program.words.is_empty()));
    match &spec.address {
        Address::Stream(_, Transport::Exec(program)) => assert!(!program.words.is_empty()),
        Address::Web(web) => {
            let position = early_position(Rules::CLASSIC);
            let requests = Requests::new(web.target.clone(), web.preset, web.dialect.clone());
            assert_well_formed(&requests.request(&Question::new(&position, 1, 0)));
        }
        _ => {}
    }
}
