//! What the bots of a game said and logged with each move.

use super::document::{Document, Tone};
use super::evidence::with_spaces_for_tabs;
use crate::game::notation::move_text;
use crate::game::{Mark, Rules};
use crate::record::GameRecord;
use crate::text::{self, pattern, printable};
use regex::Regex;
use std::sync::LazyLock;
use std::time::Duration;

/// A number after one of these words, or a message that is only a number.
static EVALUATION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)(?:\b(?:eval(?:uation)?|score|value|win ?(?:rate)?)[ :=]*|\A\s*)([-+]?\d+(?:\.\d+)?)(?:[\s,;|%)]|\z)",
    )
});

/// About one move that a bot chose.
pub struct Thought<'a> {
    /// From 0.
    pub ply: usize,
    pub time_us: u64,
    pub message: &'a str,
    pub log: &'a str,
}

impl Thought<'_> {
    /// The last that it printed, in its own scale and from its own side.
    pub fn evaluation(&self) -> Option<f64> {
        let is_labelled = |found: &regex::Captures<'_>| found[0].starts_with(char::is_alphabetic);
        let last = |text: &str| {
            let is_bare = text.trim().parse::<f64>().is_ok();
            let found =
                EVALUATION.captures_iter(text).filter(|it| is_bare || is_labelled(it)).last()?;
            found[1].parse().ok()
        };
        last(self.message).or_else(|| last(self.log))
    }
}

pub fn of(game: &GameRecord) -> impl Iterator<Item = Thought<'_>> {
    game.times_us.iter().enumerate().map(|(index, &time_us)| Thought {
        ply: game.forced + index,
        time_us,
        message: game.messages.get(index).map_or("", String::as_str),
        log: game.logs.get(index).map_or("", String::as_str),
    })
}

pub fn document(game: &GameRecord, rules: Rules) -> Document {
    let mut document = Document::default();
    for Thought { ply, time_us, message, log } in of(game) {
        if message.is_empty() && log.is_empty() {
            continue;
        }
        let (seat, time) = (Mark::after(ply), text::duration(Duration::from_micros(time_us)));
        let cell = move_text(rules, game.moves[ply]);
        document.heading(
            Tone::Plain,
            format!("{}. {} plays {cell} in {time}", ply + 1, game.name(seat)),
        );
        // A model's transcript ends with its message.
        if !message.is_empty() && game.tokens[seat].is_none() || log.is_empty() {
            document.fields(vec![("message", message.into())]);
        }
        document.figure(printable_lines(log).join("\n"));
    }
    document
}

pub fn printable_lines(text: &str) -> Vec<String> {
    text.trim_end().lines().map(|line| printable(&with_spaces_for_tabs(line)).into()).collect()
}
