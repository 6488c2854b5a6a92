//! What the thread that times bots hands to the thread that serves the page.

use crate::game::{BySeat, Cell};
use crate::record::{GameResult, Moment};
use crate::report::headline::Headline;
use crate::score::interim::{Interim, InterimStanding, Ratios};
use crate::score::summary::{RankedBy, Summary};
use crate::text;
use std::collections::HashMap;
use std::time::Duration;

#[derive(Clone)]
pub struct Snapshot {
    pub interim: Interim,
    pub boards: Vec<ShownGame>,
    /// The games in play that have no board.
    pub unseen: usize,
    /// Latest first.
    pub results: Vec<Finish>,
    pub forfeits: Vec<Forfeit>,
    /// By bot, what it last forfeited by.
    pub latest_faults: HashMap<String, &'static str>,
    /// Games played, and the sequential test's log-likelihood ratios after them.
    pub chart: Vec<(u64, Ratios)>,
    pub ending: Option<Ending>,
}

#[derive(Clone)]
pub struct ShownGame {
    pub number: u64,
    pub names: BySeat<String>,
    pub moves: Vec<Cell>,
    /// What each clock held after its last move, and how long that move took.
    pub times: BySeat<(Option<Duration>, Duration)>,
    pub finish: Option<Finish>,
}

/// How a game ended.
#[derive(Clone)]
pub struct Finish {
    pub number: u64,
    pub names: BySeat<String>,
    pub result: GameResult,
    pub has_forfeit: bool,
}

/// It holds no fault's message, since those quote addresses and replies.
#[derive(Clone)]
pub struct Forfeit {
    pub number: u64,
    pub bot: String,
    pub cause: &'static str,
}

/// What only the summary knows.
#[derive(Clone)]
pub struct Ending {
    pub headline: Headline,
    pub ended_at: String,
    pub ranked_by: RankedBy,
    /// With every tie-break applied.
    pub standings: Vec<InterimStanding>,
    pub ratings: Vec<Option<f64>>,
}

impl Ending {
    pub fn of(summary: &Summary, headline: Headline) -> Ending {
        let standings = summary.standings.iter().map(|bot| InterimStanding {
            rank: bot.rank,
            name: bot.name.clone(),
            results: bot.results,
        });
        Ending {
            headline,
            ended_at: text::moment(&Moment::now().to_string()),
            ranked_by: summary.ranked_by,
            standings: standings.collect(),
            ratings: summary.standings.iter().map(|bot| bot.elo).collect(),
        }
    }
}
