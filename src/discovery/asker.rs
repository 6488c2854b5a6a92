//! Puts the questions of one search, within its budget, and remembers what came closest.

use super::candidate::Candidate;
use super::probes::Probes;
use super::trial::Trial;
use super::{Channel, Finding, Heard, MAX_REQUESTS};
use crate::game::Position;
use crate::protocol::dialect::Dialect;
use crate::text::{count, quoted};
use serde_json::Value;
use std::cmp::Reverse;

const CREATED: u16 = 201;
const ID_KEYS: [&str; 6] = ["id", "_id", "uuid", "gameId", "game_id", "gameID"];

/// Legal moves in a row, then how good the status is, then how short the request.
type Rank = (usize, u8, Reverse<usize>);

pub struct Asker<'a> {
    channel: &'a mut dyn Channel,
    pub probes: &'a Probes,
    pub is_in_lines: bool,
    pub requests_left: usize,
    /// The latest response.
    pub heard: Heard,
    /// The best so far, with its request and its response.
    closest: Option<(Rank, String, Heard)>,
    /// Of the latest thing that a request seems to have created.
    created: Option<Value>,
    creates_things: bool,
}

impl<'a> Asker<'a> {
    pub fn new(channel: &'a mut dyn Channel, probes: &'a Probes, is_in_lines: bool) -> Asker<'a> {
        let (heard, closest, created, creates_things) = Default::default();
        let requests_left = MAX_REQUESTS;
        Asker {
            channel,
            probes,
            is_in_lines,
            requests_left,
            heard,
            closest,
            created,
            creates_things,
        }
    }

    /// `checks_mark`: a board must come back with the mover's own mark.
    pub fn trial(&self, candidate: &Candidate, checks_mark: bool) -> Trial {
        let brief = candidate.in_brief().dialect();
        let request = match (&brief.body, &brief.query) {
            (Some((body, _)), _) if self.is_in_lines => {
                format!("the line {}", quoted(&body.to_string()))
            }
            (Some((body, _)), _) => format!("the body {}", quoted(&body.to_string())),
            (None, Some(query)) => format!("the query {}", quoted(&query.to_string())),
            (None, None) => "its address".into(),
        };
        Trial::new(candidate.dialect(), request, checks_mark, self.is_in_lines)
    }

    /// Whether it gets a legal move in each position.
    pub async fn passes(
        &mut self,
        trial: &mut Trial,
        positions: impl IntoIterator<Item = &'a Position>,
    ) -> bool {
        for position in positions {
            let Some(heard) = self.ask(&trial.dialect, position).await else { return false };
            let is_legal = trial.hear(position, &heard);
            self.watch_for_creation(&heard, is_legal);
            if !is_legal {
                self.note_failure(trial, heard);
                return false;
            }
        }
        true
    }

    pub async fn ask(&mut self, dialect: &Dialect, position: &Position) -> Option<Heard> {
        self.requests_left = self.requests_left.checked_sub(1)?;
        let heard = self.channel.ask(dialect, position).await;
        match &heard {
            Some(heard) => self.heard = heard.clone(),
            None => self.requests_left = 0,
        }
        heard
    }

    /// Ends the search at the second new thing. Some frameworks answer every POST with 201, so
    /// that status alone shows nothing in a reply that speaks of a move.
    fn watch_for_creation(&mut self, heard: &Heard, is_legal: bool) {
        let json: Value = serde_json::from_str(&heard.text).unwrap_or_default();
        let id = ID_KEYS.iter().find_map(|key| json.get(key));
        let is_new = match id {
            Some(id) => self.created.as_ref() != Some(id) && (heard.status == CREATED || !is_legal),
            None => {
                heard.status == CREATED && !is_legal && !heard.text.to_lowercase().contains("move")
            }
        };
        if is_new
            && heard.is_success()
            && self.created.replace(id.cloned().unwrap_or_default()).is_some()
        {
            (self.requests_left, self.creates_things) = (0, true);
        }
    }

    fn note_failure(&mut self, trial: &Trial, heard: Heard) {
        let status_rank = match heard.status {
            200..300 => 3,
            0 | 404 | 405 | 415 | 501 => 0,
            400..=499 => 2,
            _ => 1,
        };
        let rank = (trial.replies(), status_rank, Reverse(trial.request.len()));
        if self.closest.as_ref().is_none_or(|(best, ..)| rank > *best) {
            self.closest = Some((rank, trial.request.clone(), heard));
        }
    }

    pub fn give_up(&self) -> Finding {
        if self.creates_things {
            return Finding::Nothing(
                "each request seems to create something, so the search stopped".into(),
            );
        }
        let cut_short = if self.requests_left == 0 { " (the search was cut short)" } else { "" };
        let Some(((moves, ..), request, heard)) = &self.closest else {
            return Finding::Nothing(format!(
                "it gave no reply that could be learnt from{cut_short}"
            ));
        };
        let moves = match moves {
            0 => String::new(),
            _ => format!("{} and then ", count(*moves, "legal move")),
        };
        Finding::Nothing(format!("closest was {request}, which got {moves}{heard}{cut_short}"))
    }
}
