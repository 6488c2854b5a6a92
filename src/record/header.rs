//! The first line of a record: everything that defines a run, and no secrets.

use crate::game::{Cell, Mark, Rules};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::fmt;

/// The version of the record and of the JSON summary.
pub const FORMAT: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Header {
    pub format: u32,
    /// The release that began the record.
    pub referee: String,
    pub kind: RunKind,
    #[serde(flatten)]
    pub rules: Rules,
    pub seed: u64,
    /// Games in the whole schedule. An open-ended lobby has no such number.
    pub games: Option<u64>,
    /// A lobby has none: its players are known only from its games.
    pub bots: Vec<Entrant>,
    pub swap: bool,
    pub gauntlet: Option<String>,
    pub openings: Option<Openings>,
    pub clock: Option<Clock>,
    pub retries: u32,
    pub withdraw_after: u32,
    pub sprt: Option<SprtSettings>,
    pub shard: Option<Shard>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RunKind {
    Match,
    Tournament,
    Lobby,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entrant {
    pub name: String,
    /// Without credentials or the values in its query.
    pub address: String,
    pub seats: Seats,
    pub timeout_us: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Seats {
    Both,
    X,
    O,
    None,
}

impl Seats {
    pub fn allows(self, seat: Mark) -> bool {
        matches!((self, seat), (Seats::Both, _) | (Seats::X, Mark::X) | (Seats::O, Mark::O))
    }

    /// The seats that both allow.
    pub fn and(self, other: Seats) -> Seats {
        match (self, other) {
            (Seats::Both, seats) | (seats, Seats::Both) => seats,
            _ if self == other => self,
            _ => Seats::None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Openings {
    /// Played in turn, one a round.
    List(Vec<Vec<Cell>>),
    /// This many plies, drawn afresh for each round.
    Random(usize),
}

/// Each side's time for a whole game.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clock {
    pub base_us: u64,
    pub increment_us: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SprtModel {
    Logistic,
    Normalized,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SprtSettings {
    /// The bot that the hypotheses are about.
    pub subject: String,
    pub elo0: f64,
    pub elo1: f64,
    pub alpha: f64,
    pub beta: f64,
    pub model: SprtModel,
}

/// Part `index` of `count`, from 1: every `count`th game.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub index: u64,
    pub count: u64,
}

impl Shard {
    pub fn holds(self, game: u64) -> bool {
        (game - 1) % self.count + 1 == self.index
    }

    /// How many of the first `games` games fall to this shard.
    pub fn share_of(self, games: u64) -> u64 {
        games / self.count + u64::from(self.index <= games % self.count)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl Header {
    /// The games that this run is to play: its shard's, if it is one.
    pub fn games_due(&self) -> Option<u64> {
        self.games.map(|games| self.shard.map_or(games, |shard| shard.share_of(games)))
    }

    /// How the run of `other` differs from this one, a phrase for each setting.
    pub fn differences(&self, other: &Header) -> Vec<String> {
        let as_json = |header: &Header| {
            serde_json::to_value(Header { referee: String::new(), ..header.clone() })
        };
        let mut found = Vec::new();
        if let (Ok(ours), Ok(theirs)) = (as_json(self), as_json(other)) {
            compare("", &ours, &theirs, &mut found);
        }
        found
    }
}

fn compare(path: &str, ours: &Value, theirs: &Value, found: &mut Vec<String>) {
    const MOST: usize = 5;
    match (ours, theirs) {
        _ if ours == theirs || found.len() == MOST => {}
        (Value::Object(left), Value::Object(right)) if left.keys().eq(right.keys()) => {
            for (key, value) in left {
                let path = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
                compare(&path, value, &right[key], found);
            }
        }
        (Value::Array(left), Value::Array(right)) if left.len() == right.len() => {
            for (index, (left, right)) in left.iter().zip(right).enumerate() {
                compare(&format!("{path}[{index}]"), left, right, found);
            }
        }
        (Value::Array(left), Value::Array(right)) => {
            found.push(format!("`{path}` holds {}, not {}", left.len(), right.len()));
        }
        _ => {
            let [ours, theirs] = [ours, theirs]
                .map(|value| crate::text::shorten(&value.to_string(), 60).into_owned());
            found.push(format!("`{path}` is {ours}, not {theirs}"));
        }
    }
}
