//! What users write about their bots.

use super::early_position;
use crate::game::Rules;
use crate::protocol::dialect::{Placeholder, Question, Requests, Slot, Template};
use crate::secrets::public_address;
use crate::spec::{Address, BotSpec, Roster, Transport};
use std::collections::HashSet;
use std::path::PathBuf;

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
            Err(problem) => problem,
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
    match Roster::parse("roster", &String::from_utf8_lossy(input), PathBuf::new()) {
        Ok(roster) => {
            let names: HashSet<_> = roster.bots.iter().map(|bot| &bot.name).collect();
            assert_eq!(names.len(), roster.bots.len());
            roster.bots.iter().for_each(assert_usable);
        }
        Err(problem) => assert!(problem.contains("roster"), "{problem:?} names no place"),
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
            let request = requests.request(&Question::new(&position, 1, 0));
            let target = &request.target;
            assert!(target.starts_with('/'), "{target:?}");
            assert!(target.bytes().all(|byte| byte.is_ascii_graphic()), "{target:?}");
            for (name, value) in request.headers.iter() {
                assert!(!format!("{name}{value}").contains(['\r', '\n']));
            }
        }
        _ => {}
    }
}
