//! The curl commands and HAR files of `referee learn`.

use super::{assert_well_formed, early_position, web_of};
use crate::example::{self, Outline};
use crate::game::Rules;
use crate::protocol::dialect::{Question, Requests};
use crate::spec::{Roster, entry_text};
use std::path::PathBuf;

pub fn curl(input: &[u8]) {
    assert_stays_on_its_server(&format!("$ {}", String::from_utf8_lossy(input)));
}

/// The input is the list of entries.
pub fn har(input: &[u8]) {
    let entries = String::from_utf8_lossy(input);
    assert_stays_on_its_server(&format!(r#"{{"log": {{"entries": {entries}}}}}"#));
}

/// Every entry that is tried is TOML, reads no variable, and asks the example's server properly.
fn assert_stays_on_its_server(text: &str) {
    let rules = Rules::CLASSIC;
    let Ok(outline) = example::read(text).and_then(|it| Outline::of(it, rules.size)) else {
        return;
    };
    outline.spellings();
    let created = serde_json::json!({"id": 7});
    for sketch in
        outline.kept_sketches(&created).into_iter().chain([outline.sketch_with_board(None)])
    {
        let Ok((address, keys, _)) = sketch.write(None) else { continue };
        let entry = entry_text("bot", &address, &keys);
        entry.parse::<toml::Table>().unwrap();
        let roster = match Roster::parse("", &entry, PathBuf::new()) {
            Ok(roster) => roster,
            Err(error) => return assert!(!error.to_string().contains("is not set"), "{entry}"),
        };
        let (bot, web) = (&roster.bots[0], web_of(&roster.bots[0]));
        assert!(bot.secrets.variables.is_empty(), "{entry}");
        assert!(sketch.ask.origin.contains(&web.endpoint.host), "{entry}");
        let requests = Requests::new(web.target.clone(), web.preset, web.dialect.clone());
        assert_well_formed(&requests.request(&Question::new(&early_position(rules), 1, 0)));
    }
}
