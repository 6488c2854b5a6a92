//! The search for a bot's format, and the formats that records keep.

use super::{assert_harmless, assert_well_formed, early_position};
use crate::discovery::{Channel, Finding, Format, Heard, MAX_REQUESTS, on_a_stream, over_http};
use crate::game::{Position, Rules};
use crate::protocol::dialect::{Dialect, Preset, Question, Requests, Template};
use crate::spec::{Roster, entry_text, read_format};
use async_trait::async_trait;
use futures_util::FutureExt;
use std::path::PathBuf;

fn assert_asks_well(dialect: &Dialect, position: &Position) {
    let requests = Requests::new(Template::lenient("/"), Preset::Board, dialect.clone());
    assert_well_formed(&requests.request(&Question::new(position, 1, 0)));
}

/// Gives its replies in turn, and then the last for ever.
struct Bot<'a> {
    replies: Vec<&'a str>,
    asked: usize,
    is_on_http: bool,
}

#[async_trait(?Send)]
impl Channel for Bot<'_> {
    async fn ask(&mut self, dialect: &Dialect, position: &Position) -> Option<Heard> {
        if self.is_on_http {
            assert_asks_well(dialect, position);
        }
        let reply = *self.replies.get(self.asked).or(self.replies.last())?;
        self.asked += 1;
        let given =
            reply.split_at_checked(3).and_then(|(code, text)| Some((code.parse().ok()?, text)));
        let (status, text) = given.unwrap_or((200, reply));
        // No input could guess twenty legal moves, so `@` is one, and `^` and `~` its row and column.
        let cell = position.legal_moves()[0];
        let [_, row, col] = position.size().point(cell);
        let text = text.replace('@', &cell.to_string());
        Some(Heard {
            status,
            text: text.replace('^', &row.to_string()).replace('~', &col.to_string()),
        })
    }
}

/// The input is an OpenAPI document, or `-` for a stream, and then replies; a NUL ends each. The
/// search ends, and what it finds can be saved and read back, whatever the bot put into it.
pub fn discovery(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let Some((openapi, replies)) = text.split_once('\0') else { return };
    let mut bot =
        Bot { replies: replies.split('\0').collect(), asked: 0, is_on_http: openapi != "-" };
    let finding = match bot.is_on_http {
        true => over_http(&mut bot, Rules::CLASSIC, openapi, "/").now_or_never(),
        false => on_a_stream(&mut bot, Rules::CLASSIC).now_or_never(),
    };
    assert!(bot.asked <= MAX_REQUESTS);
    match finding.unwrap() {
        Finding::Found(found) if bot.is_on_http => assert_reads_back(&found),
        Finding::Found(found) => {
            let entry = entry_text("bot", "board+exec:bot", &found.keys("send"));
            let roster = Roster::parse("roster", &entry, PathBuf::new()).unwrap();
            assert_eq!(roster.bots[0].line_format.as_ref().unwrap().replies, found.dialect.replies);
        }
        Finding::Nothing(closest) => assert_harmless(&closest),
        Finding::Two(both) if bot.is_on_http => both.iter().for_each(assert_reads_back),
        Finding::Two(_) | Finding::SpeaksBoard => {}
    }
}

fn assert_reads_back(format: &Format) {
    let keys = format.keys("body");
    let (dialect, coordinates) = read_format(&keys, &Preset::Board.dialect()).unwrap();
    assert_eq!(Format { dialect, coordinates }.keys("body"), keys);
}

/// The keys of a format in a record, which may come from anyone.
pub fn format(input: &[u8]) {
    let keys = String::from_utf8_lossy(input);
    let Ok((dialect, _)) = read_format(&keys, &Preset::Board.dialect()) else { return };
    assert_asks_well(&dialect, &early_position(Rules::CLASSIC));
    // Cargo sets this variable. A record must not be able to send it anywhere.
    if let Ok(value) = std::env::var("CARGO_MANIFEST_DIR") {
        assert!(!dialect.keys("body").contains(&value));
    }
}
