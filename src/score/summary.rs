//! The figures of a run. Every output format is drawn from this one value; JSON is this value.

use super::knockout::Knockout;
pub use super::pairings::PairingList;
use crate::game::{Mark, Rules};
use crate::record::{
    Conflicts, Fault, FaultKind, GameRecord, RunKind, Shard, SprtSettings, Tokens, Varied, is_zero,
};
use crate::text::count;
use serde::Serialize;
use std::collections::BTreeSet;
use std::rc::Rc;

#[derive(Debug, Clone, Serialize)]
pub struct Summary {
    pub format: u32,
    pub kind: RunKind,
    #[serde(flatten)]
    pub rules: Rules,
    pub seed: u64,
    pub shard: Option<Shard>,
    pub games: u64,
    pub scheduled_games: Option<u64>,
    pub distinct_games: u64,
    /// False once there are too many distinct games to hold, and their number is an estimate.
    pub distinct_games_exact: bool,
    pub ranked_by: RankedBy,
    /// Best first. Holds no times, so equal games give equal standings.
    pub standings: Vec<Standing>,
    /// In the order of `standings`.
    pub move_times: Vec<MoveTimes>,
    /// One for each bot and kind.
    pub faults: Vec<FaultCount>,
    /// The same for bad moves after which a bot was asked again.
    pub retries: Vec<FaultCount>,
    /// One for each language model.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub models: Vec<ModelUse>,
    /// One for each ordered pair that played.
    pub pairings: PairingList,
    /// What moving first is worth in Elo, where the games can tell.
    pub first_move_elo: Option<f64>,
    /// For a match.
    pub comparison: Option<Comparison>,
    #[serde(flatten)]
    pub knockout: Option<Knockout>,
    pub gates: Vec<GateVerdict>,
    /// Scheduled games that the records given to `report` do not hold.
    pub missing: Option<Missing>,
    /// One for each bot whose games could not be played, through no fault of its own.
    pub unplayed: Vec<Unplayed>,
    /// The bots that were not the same in all of the games.
    pub changed_bots: Vec<String>,
    /// Games of which the records given to `report` hold different copies.
    pub conflicts: Option<Conflicts>,
    /// The game itself, when there is just one.
    pub only_game: Option<GameRecord>,
    /// Why the run stopped, if it did not come to its end.
    #[serde(skip)]
    pub halt: Option<Halt>,
    /// When its last game ended. Records of the first two formats do not say.
    #[serde(skip)]
    pub ended_at: Option<String>,
    /// The players that are no programs, by name.
    #[serde(skip)]
    pub people: Vec<String>,
    /// The bots that a `vary` made, by name.
    #[serde(skip)]
    pub varied: Vec<(String, Varied)>,
    /// Games are due that have not been played, and no test has made them needless.
    #[serde(skip)]
    pub is_unfinished: bool,
    /// Whole games were repeated, in a run that could have openings and has none.
    #[serde(skip)]
    pub needs_openings: bool,
    /// Games were played and no bot has had both seats, so none has an Elo.
    #[serde(skip)]
    pub fixed_seats: Option<FixedSeats>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Halt {
    Interrupted,
    Error,
}

/// Why no bot has had both seats.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FixedSeats {
    /// The bots of a match could have alternated.
    NotSwapped,
    /// A bot can take only one.
    Required,
    /// The other games are yet to come, or in another shard.
    SoFar,
}

#[derive(Debug, Clone, Serialize)]
pub struct Unplayed {
    pub bot: String,
    /// Of games; in a grading, of positions.
    pub count: u64,
    /// A whole sentence.
    pub cause: String,
}

impl Summary {
    /// What the gates and the sequential test come to together.
    pub fn verdict(&self) -> Verdict {
        let test = self.comparison.as_ref().and_then(|comparison| comparison.sprt.as_ref());
        let gates = self.gates.iter().map(|gate| gate.verdict);
        Verdict::worst(gates.chain(test.map(|test| test.verdict)))
    }

    /// Which copy of a game is right is unknown, so nothing can pass.
    pub fn add_conflicts(&mut self, conflicts: Conflicts) {
        self.withhold_pass(&format!("the records disagree on {}", count(conflicts.games, "game")));
        self.conflicts = Some(conflicts);
    }

    /// Nothing passes on the games of another version.
    pub fn add_changed_bots(&mut self, mut bots: BTreeSet<String>) {
        bots.extend(self.changed_bots.drain(..));
        if let Some(bot) = bots.first() {
            self.withhold_pass(&format!("{bot} changed during the run"));
        }
        self.changed_bots = bots.into_iter().collect();
    }

    fn withhold_pass(&mut self, doubt: &str) {
        for gate in &mut self.gates {
            gate.withhold_pass(doubt);
        }
        if let Some(Comparison { sprt: Some(test), .. }) = &mut self.comparison
            && test.verdict == Verdict::Passed
        {
            test.verdict = Verdict::Undecided;
            test.message = format!("The test cannot pass, because {doubt}.");
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RankedBy {
    Points,
    /// Points for each game played, when the schedule gives the bots unequal numbers of games.
    Share,
    /// How far each bot came in a knockout.
    Round,
}

/// wins + ties + losses + forfeits = games. A win by forfeit is a win.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Results {
    pub games: u64,
    pub wins: u64,
    pub ties: u64,
    pub losses: u64,
    pub forfeits: u64,
}

#[derive(Debug, Clone, Serialize)]
pub struct Standing {
    /// From 1. Bots that every tie-break leaves level share it.
    pub rank: usize,
    pub name: String,
    #[serde(flatten)]
    pub results: Results,
    pub points: f64,
    /// Points for each game played, from 0 to 1.
    pub share: Option<f64>,
    pub sonneborn_berger: f64,
    /// Against the average bot of the run. A match has its `comparison` instead.
    pub elo: Option<f64>,
    /// Half the width of the 95% interval.
    pub elo_error: Option<f64>,
    /// It was asked, and never made a legal move. It has no wins and no rating.
    pub never_moved: bool,
    pub as_x: Results,
    pub as_o: Results,
}

#[derive(Debug, Clone, Serialize)]
pub struct MoveTimes {
    pub name: String,
    pub moves: u64,
    pub median_ms: Option<f64>,
    pub p99_ms: Option<f64>,
    pub slowest_ms: Option<f64>,
    /// How often its server was waited for, which is in none of the times.
    #[serde(skip_serializing_if = "is_zero")]
    pub waits: u64,
}

#[derive(Debug, Clone, Serialize)]
pub struct ModelUse {
    pub name: String,
    pub replies: u64,
    /// The replies that held no legal move.
    pub bad_moves: u64,
    pub tokens: Tokens,
}

#[derive(Debug, Clone, Serialize)]
pub struct FaultCount {
    pub bot: String,
    pub kind: FaultKind,
    pub count: u64,
    /// The lowest-numbered game with this fault, which `example` comes from.
    pub game: u64,
    pub example: Fault,
    /// Not all of them have the example's label.
    #[serde(skip)]
    pub is_mixed: bool,
}

impl FaultCount {
    /// With nothing counted yet.
    pub fn new(game: u64, example: &Fault) -> FaultCount {
        let (bot, kind, example) = (example.bot.clone(), example.kind, example.clone());
        FaultCount { bot, kind, count: 0, game, example, is_mixed: false }
    }

    pub fn add(&mut self, game: u64, fault: &Fault) {
        self.count += 1;
        self.is_mixed = self.is_mixed || fault.label() != self.example.label();
        if game < self.game {
            (self.game, self.example) = (game, fault.clone());
        }
    }

    pub fn label(&self) -> String {
        self.example.label() + if self.is_mixed { " or similar" } else { "" }
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Pairing {
    pub x: Rc<str>,
    pub o: Rc<str>,
    pub games: u32,
    pub x_wins: u32,
    pub ties: u32,
    pub o_wins: u32,
    /// Openings were replayed and all but always came out the same, so intervals count each once.
    pub repeats: bool,
}

/// How many different scores a game can give, and a pair of games.
pub const GAME_SCORES: usize = 3;
pub const PAIR_SCORES: usize = 5;

/// How the subject of a match compares with its opponent.
#[derive(Debug, Clone, Serialize)]
pub struct Comparison {
    pub subject: String,
    pub opponent: String,
    /// The subject's seat, if it took no other. There is then no Elo and no likelihood.
    pub only_seat: Option<Mark>,
    /// Samples by the subject's score: a loss, a tie, a win; or 0, ½, 1, 1½ and 2 from a pair.
    pub samples: Vec<u64>,
    pub left_out: LeftOut,
    pub elo: Option<f64>,
    pub elo_error: Option<f64>,
    pub normalized_elo: Option<f64>,
    pub normalized_elo_error: Option<f64>,
    /// The likelihood of superiority, from 0 to 100.
    pub los_percent: Option<f64>,
    pub sprt: Option<SprtState>,
}

/// The games that are in the table and in no sample.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct LeftOut {
    pub both_forfeited: u64,
    /// The other game of its pair was not played, or was forfeited by both.
    pub unpaired: u64,
    pub repeats: u64,
}

#[derive(Debug, Clone, Serialize)]
pub struct SprtState {
    #[serde(flatten)]
    pub settings: SprtSettings,
    pub llr: f64,
    pub lower_bound: f64,
    pub upper_bound: f64,
    pub verdict: Verdict,
    /// One plain sentence.
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Passed,
    Failed,
    /// The games are too few, too alike or too incomplete to say.
    Undecided,
    /// No game could be counted.
    NoEvidence,
}

#[derive(Debug, Clone, Serialize)]
pub struct GateVerdict {
    /// The flag without its dashes: `max-losses`.
    pub gate: &'static str,
    pub subject: String,
    /// A count, a share from 0 to 1, or milliseconds.
    pub limit: f64,
    pub measured: Option<f64>,
    pub verdict: Verdict,
    /// One plain sentence that says by how much.
    pub message: String,
    /// A game that shows the failure.
    pub example: Option<GameRecord>,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Missing {
    pub games: u64,
    /// The first of them, as inclusive ranges of game numbers.
    pub ranges: Vec<[u64; 2]>,
    /// Shards from which no record was given.
    pub shards: Vec<Shard>,
}
