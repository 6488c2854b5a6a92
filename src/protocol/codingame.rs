//! `codingame`: CodinGame's tic-tac-toe. Each turn gives the opponent's move and the legal ones.

use super::Unsupported;
use super::stream::{Conversation, DefaultLimits, Limits, Line, LineEnd, Lines, Reuse, Seat};
use super::{Answer, Protocol, malformed};
use crate::game::notation::parse_integer;
use crate::game::{Dice, Position, Rules, Variant};
use regex::bytes::Regex;
use std::io::Write;
use std::sync::LazyLock;
use std::time::Duration;

pub const PROTOCOL: Protocol = Protocol {
    name: "codingame",
    transports: &["exec:"],
    variants: &[Variant::Plain, Variant::Ultimate],
    supports,
    default_limits: Some(DefaultLimits {
        first: Duration::from_secs(1),
        later: Duration::from_millis(100),
    }),
    tells_limit: true,
    from_position: false,
    sees_history: true,
    lines: Some(Lines {
        line_end: LineEnd::Lf,
        reuse: Reuse::Ended,
        farewell: "",
        converse: |Seat { dice, .. }| Box::new(Turns { dice, message: None }),
        respond: None,
    }),
    ..Protocol::BASE
};

/// As strict as CodinGame, so that a bot which passes here passes there.
static REPLY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s-u)^(0|-?[1-9]\d*)\s+(0|-?[1-9]\d*)(?:\s+(.+))?$").expect("it is valid")
});

fn supports(rules: Rules) -> Result<(), Unsupported> {
    if rules.variant == Variant::Ultimate || rules == Rules::CLASSIC {
        return Ok(());
    }
    Err(Unsupported::CodinGame(rules))
}

struct Turns {
    dice: Dice,
    message: Option<Vec<u8>>,
}

impl Conversation for Turns {
    fn ask(&mut self, out: &mut Vec<u8>, position: &Position, _: &Limits, _: bool) {
        let size = position.size();
        let [_, row, col] = position.moves().last().map_or([-1; 3], |&last| size.point(last));
        let mut legal = position.legal_moves();
        let _ = writeln!(out, "{row} {col}\n{}", legal.len());
        while !legal.is_empty() {
            let [_, row, col] = size.point(legal.swap_remove(self.dice.below(legal.len())));
            let _ = writeln!(out, "{row} {col}");
        }
    }

    fn read(&mut self, line: &[u8]) -> Line {
        let reply = REPLY.captures(line);
        let part = |group: usize| Some(reply.as_ref()?.get(group)?.as_bytes());
        let number = |group: usize| parse_integer(str::from_utf8(part(group)?).ok()?);
        let (Some(row), Some(col)) = (number(1), number(2)) else {
            return Line::Bad(malformed("sent something that is not a move of the form ROW COL"));
        };
        self.message = part(3).map(|message| message.trim_ascii().into());
        Line::Answer(Answer::Point([0, row, col]))
    }

    fn take_message(&mut self) -> Option<Vec<u8>> {
        self.message.take()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::Value;

    fn reference(key: &str) -> Vec<Value> {
        let text = include_str!("../../fixtures/reference/codingame-wire.json");
        serde_json::from_str::<Value>(text).unwrap()[key].as_array().unwrap().clone()
    }

    fn start() -> (Turns, Position) {
        let rules = Rules::of(Variant::Ultimate, None, None, false).unwrap();
        (Turns { dice: Dice::new(1, &[]), message: None }, Position::new(rules))
    }

    #[test]
    fn each_reply_gets_the_verdict_of_codingames_referee() {
        for case in reference("replies") {
            let (mut turns, position) = start();
            let verdict = match turns.read(case["line"].as_str().unwrap().as_bytes()) {
                Line::Answer(Answer::Point(point)) if position.size().cell(point).is_some() => {
                    "accepted"
                }
                Line::Answer(_) => "illegal",
                _ => "malformed",
            };
            assert_eq!(case["verdict"], verdict, "{case}");
        }
    }

    #[test]
    fn each_turn_of_a_game_is_the_one_that_codingame_sent_but_for_the_shuffle() {
        let unshuffled = |text: &str| {
            let mut lines: Vec<String> = text.split('\n').map(String::from).collect();
            lines[2..].sort();
            lines
        };
        let (mut turns, mut position) = start();
        for turn in reference("turns") {
            let mut sent = Vec::new();
            turns.ask(&mut sent, &position, &Limits::default(), false);
            assert_eq!(
                unshuffled(str::from_utf8(&sent).unwrap()),
                unshuffled(turn["stdin"].as_str().unwrap())
            );
            let reply = turn["stdout"].as_str().unwrap().trim_end();
            let Line::Answer(Answer::Point(point)) = turns.read(reply.as_bytes()) else {
                panic!("{reply}")
            };
            position.play(position.size().cell(point).unwrap()).unwrap();
        }
        assert!(position.outcome().is_some());
    }
}
