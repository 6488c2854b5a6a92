//! The first line of a record: everything that defines a run, and no secrets.

use super::damage::Damage;
use super::{Fingerprint, Gates, Schedule, WrittenFile};
use crate::game::{Cell, Mark, Rules, Variant};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::HashSet;
use std::fmt;

/// The version of the record and of the JSON summary, unless a run needs a later one.
pub const FORMAT: u32 = 1;
pub const LATEST_FORMAT: u32 = 3;
pub const MAX_BOTS: usize = 1000;
pub const MAX_GAMES: u64 = 1_000_000_000;

/// The earliest version whose readers would not misread a game under these rules.
pub fn format_for(rules: Rules) -> u32 {
    match rules.variant {
        Variant::Plain => FORMAT,
        Variant::Ultimate | Variant::Gravity | Variant::Renju | Variant::Caro => 2,
        Variant::Misere => 3,
    }
}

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
    #[serde(default, skip_serializing_if = "Gates::is_default")]
    pub gates: Gates,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RunKind {
    Match,
    Tournament,
    Knockout,
    Lobby,
}

impl RunKind {
    /// The earliest version whose readers would not misread such a run.
    pub fn format(self, rules: Rules) -> u32 {
        format_for(rules).max(if self == RunKind::Knockout { 2 } else { FORMAT })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entrant {
    pub name: String,
    /// Without credentials or the values in its query.
    pub address: String,
    pub seats: Seats,
    pub timeout_us: Option<u64>,
    /// If one was given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub margin_us: Option<u64>,
    /// Its own, in place of the run's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clock: Option<Clock>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<Fingerprint>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub varied: Option<Varied>,
    /// How often an extension has replaced it.
    #[serde(default, skip_serializing_if = "super::is_zero")]
    pub edition: u32,
}

/// Where a bot stands in a sweep.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Varied {
    /// The name of the roster entry whose `vary` made it.
    pub entry: String,
    /// Each key with its value.
    pub values: Vec<(String, String)>,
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

    /// X first.
    pub fn each(self) -> impl Iterator<Item = Mark> {
        Mark::BOTH.into_iter().filter(move |&seat| self.allows(seat))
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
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
    pub fn is_valid(self) -> bool {
        (1..=self.count).contains(&self.index) && self.count <= 10_000
    }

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
    /// The people at this referee, and any whom they play through another.
    pub fn people(&self) -> Vec<String> {
        let is_here =
            |it: &Entrant| matches!(it.address.split(':').next(), Some("human" | "browser"));
        let has_any = self.bots.iter().any(is_here);
        let is_person = |it: &&Entrant| is_here(it) || (has_any && it.address.starts_with("apl+"));
        self.bots.iter().filter(is_person).map(|it| it.name.clone()).collect()
    }

    /// A run with nothing but its kind, rules and seed.
    pub fn new(kind: RunKind, rules: Rules, seed: u64) -> Header {
        Header {
            format: kind.format(rules),
            referee: env!("CARGO_PKG_VERSION").into(),
            kind,
            rules,
            seed,
            games: None,
            bots: Vec::new(),
            swap: false,
            gauntlet: None,
            openings: None,
            clock: None,
            retries: 0,
            withdraw_after: 0,
            sprt: None,
            shard: None,
            gates: Gates::default(),
        }
    }

    /// Refuses a header that no run could have written.
    pub(super) fn check(&self) -> Result<(), Damage> {
        let Rules { size, k, exact, variant } = self.rules;
        Rules::of(variant, Some(size), Some(k), exact)?;
        let names: HashSet<&String> = self.bots.iter().map(|bot| &bot.name).collect();
        let bots = match self.kind {
            RunKind::Match => 2..=2,
            RunKind::Tournament | RunKind::Knockout => 2..=MAX_BOTS,
            RunKind::Lobby => 0..=0,
        };
        let is_scheduled = || match (self.kind, self.games) {
            (RunKind::Lobby, _) => true,
            (_, None) => false,
            (RunKind::Knockout, Some(games)) => {
                games > 0 && games % (2 * (self.bots.len() as u64 - 1)) == 0
            }
            _ => Schedule::new(self).round_length() > 0,
        };
        let wrong = [
            ("format", (self.kind.format(self.rules)..=LATEST_FORMAT).contains(&self.format)),
            ("bots", bots.contains(&self.bots.len()) && names.len() == self.bots.len()),
            ("games", self.games.is_none_or(|games| games <= MAX_GAMES)),
            ("openings", self.openings != Some(Openings::List(Vec::new()))),
            ("shard", self.shard.is_none_or(Shard::is_valid)),
            ("gates", self.gates.subject.as_ref().is_none_or(|subject| names.contains(subject))),
            ("sprt", self.sprt.as_ref().is_none_or(|sprt| names.contains(&sprt.subject))),
        ];
        match wrong.iter().find(|(_, is_right)| !is_right) {
            Some((field, _)) => Err(Damage::ChangedField(field)),
            None if !is_scheduled() => Err(Damage::NoGames),
            None => Ok(()),
        }
    }

    /// The games that this run is to play: its shard's, if it is one.
    pub fn games_due(&self) -> Option<u64> {
        self.games.map(|games| self.shard.map_or(games, |shard| shard.share_of(games)))
    }

    /// The games after which the run will end. A sequential test ends when it has decided.
    pub fn known_length(&self) -> Option<u64> {
        if self.sprt.is_some() { None } else { self.games_due() }
    }

    /// How the run of `other` differs from this one, a phrase for each setting.
    pub fn differences(&self, other: &Header) -> Vec<String> {
        let as_json = |header: &Header| {
            let mut header = Header {
                format: FORMAT,
                referee: String::new(),
                gates: Gates::default(),
                ..header.clone()
            };
            for bot in &mut header.bots {
                (bot.fingerprint, bot.margin_us, bot.edition) = (None, None, 0);
            }
            serde_json::to_value(header)
        };
        let mut found = Vec::new();
        if self.rules.variant != other.rules.variant {
            found.push(format!("`rules` is {}, not {}", self.rules.variant, other.rules.variant));
        } else if let (Ok(ours), Ok(theirs)) = (as_json(self), as_json(other)) {
            compare("", &ours, &theirs, &mut found);
        }
        found
    }

    /// The bots that are not the same in `other`, a header of the same run, each with what differs.
    pub fn changed_bots(
        &self,
        other: &Header,
        written: &HashSet<WrittenFile>,
    ) -> Vec<(String, String)> {
        let change = |(ours, theirs): (&Entrant, &Entrant)| {
            Some((ours.name.clone(), ours.change(theirs, written)?))
        };
        self.bots.iter().zip(&other.bots).filter_map(change).collect()
    }

    /// How often each pairing is played, or begun.
    pub fn rounds(&self) -> u64 {
        self.games.unwrap_or(0).div_ceil(Schedule::new(self).round_length().max(1))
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
