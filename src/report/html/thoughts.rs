//! A game's messages, logs and times, as `web/src/report/thoughts.js` takes them.

use crate::record::GameRecord;
use crate::report::thoughts::{self, Thought, printable_lines};
use serde_json::{Value, json};

/// A page cuts a longer string short.
const MAX_LINE_CHARS: usize = 2_000;
/// Bots that say nothing and are this quick leave nothing to chart.
const INSTANT_US: u64 = 1_000;

pub fn of(game: &GameRecord) -> Vec<Value> {
    let is_silent = game.messages.is_empty() && game.logs.is_empty();
    if is_silent && game.times_us.iter().all(|&time| time < INSTANT_US) {
        return Vec::new();
    }
    let draw = |thought: Thought<'_>| {
        let mut drawn = json!({"ply": thought.ply, "ms": thought.time_us as f64 / 1e3});
        if let Some(evaluation) = thought.evaluation() {
            drawn["evaluation"] = evaluation.into();
        }
        for (key, text) in [("message", thought.message), ("log", thought.log)] {
            if !text.is_empty() {
                drawn[key] = lines(text).into();
            }
        }
        drawn
    };
    thoughts::of(game).map(draw).collect()
}

fn lines(text: &str) -> Vec<String> {
    let pieces = |line: String| -> Vec<String> {
        let chars: Vec<char> = line.chars().collect();
        if chars.is_empty() {
            vec![line]
        } else {
            chars.chunks(MAX_LINE_CHARS).map(String::from_iter).collect()
        }
    };
    printable_lines(text).into_iter().flat_map(pieces).collect()
}
