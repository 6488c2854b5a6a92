//! Puts every question of an audit to a bot.

mod exam;
mod question;

pub use exam::Exam;

use crate::arbiter::{Player, Terms};
use crate::console::{self, Progress};
use crate::error::Result;
use crate::game::Rules;
use crate::score::audit::{Audit, History, Scope, Tree};
use crate::score::grades::Basis;
use futures_util::{StreamExt, stream};
use question::{Question, TRIES_PER_SAMPLE, Transcript, ends_in_silence};
use std::ops::ControlFlow;

/// Questions are put in batches and their answers taken in order, so that the result is the same
/// at any concurrency.
const BATCH: usize = 256;

/// An audit is given up once this many positions in a row got no answer in time.
const MAX_SILENCES: u32 = 10;

/// A bot that must be led to each position and plays at random hardly ever gets there. It may
/// stray in one game for this many of `Plan::max_positions`.
const POSITIONS_PER_STRAY: usize = 20;

/// A bot may play at random in its first move alone, where a few samples can happen to agree.
const FIRST_QUESTIONS: usize = 10;

/// Each new move calls for more answers, and so for another pass.
const MAX_PASSES: u32 = 10;
/// A bot that must be led seldom gets to a rare position, however often it is tried.
const MAX_PASSES_IF_LED: u32 = 2;

/// Whether a position is asked about more often than `Plan::samples`, until no move is missing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    Samples,
    /// For a baseline, which must hold every move that the bot picks from.
    AllMovesIfItVaries,
    /// For a comparison with such a baseline.
    AllMoves,
}

#[derive(Debug, Clone, Copy)]
pub struct Plan {
    pub rules: Rules,
    pub seed: u64,
    pub samples: u32,
    pub depth: Depth,
    pub history: History,
    pub all_positions: bool,
    pub max_positions: usize,
    pub concurrency: usize,
    pub terms: Terms,
}

impl Plan {
    /// Each request to a model may cost money, so the user hears of them first. `option` gives fewer.
    pub fn announce_requests(&self, player: &Player, option: &str) {
        if !player.is_model() {
            return;
        }
        let exam = Exam::new(self.rules, self.seed, Basis::Positions, None);
        let is_unbounded = exam.is_sample() || self.history != History::Unknown;
        let positions =
            self.max_positions.min(if is_unbounded { usize::MAX } else { exam.positions() });
        let requests = positions * self.samples as usize * (1 + self.terms.retries as usize);
        let more = if self.depth == Depth::Samples { "" } else { ", or more if its answers vary" };
        console::note(&format!(
            "This asks {} about up to {positions} positions, in up to {requests} requests{more}; \
             {option} and --budget limit that",
            player.name
        ));
    }

    /// An audit in which nothing has been asked yet.
    pub fn audit(&self, player: &Player) -> Audit {
        let mut tree = Tree::new(Scope {
            rules: self.rules,
            seats: player.abilities.seats,
            history: self.history,
            all_positions: self.all_positions,
            max_positions: self.max_positions,
        });
        if self.depth != Depth::Samples {
            tree.merge_routes_once_varied();
        }
        let bot = player.name.to_string();
        Audit { bot, seed: self.seed, samples: self.samples, tree, is_finished: false }
    }
}

/// Asks until no question is left. If the future is dropped, `audit` keeps the answers so far.
pub async fn walk(player: &Player, plan: &Plan, audit: &mut Audit) -> Result<()> {
    walk_showing(player, plan, audit, Some(Progress::new("positions", 0, None))).await
}

async fn walk_showing(
    player: &Player,
    plan: &Plan,
    audit: &mut Audit,
    progress: Option<Progress>,
) -> Result<()> {
    let mut walk = Walk { player, plan, progress, last_game: 0, silences: 0, strays: 0 };
    let tree = &mut audit.tree;
    let samples_lacking =
        |tree: &Tree, number| plan.samples.saturating_sub(tree.times_asked(number));
    walk.pass(tree, samples_lacking).await?;
    let answers_lacking = |tree: &Tree, number| {
        let is_due = plan.depth == Depth::AllMoves || tree.has_varied() || number < FIRST_QUESTIONS;
        samples_lacking(tree, number).max(if is_due { tree.answers_lacking(number) } else { 0 })
    };
    let passes = match plan.depth {
        Depth::Samples => 0,
        _ if player.abilities.from_position => MAX_PASSES,
        _ => MAX_PASSES_IF_LED,
    };
    for _ in 0..passes {
        // An audit that was cut short cannot pass, however much it asks.
        if walk.is_given_up() || tree.is_cut_short() {
            break;
        }
        let games_before = walk.last_game;
        walk.pass(tree, answers_lacking).await?;
        if walk.last_game == games_before {
            break;
        }
    }
    audit.is_finished = !walk.is_given_up();
    Ok(())
}

struct Walk<'a> {
    player: &'a Player,
    plan: &'a Plan,
    progress: Option<Progress>,
    last_game: u64,
    /// Positions in a row without an answer.
    silences: u32,
    strays: usize,
}

impl<'a> Walk<'a> {
    fn is_given_up(&self) -> bool {
        self.silences == MAX_SILENCES
    }

    /// Puts each question, old or newly opened, as many times as `wanted` says.
    async fn pass(&mut self, tree: &mut Tree, wanted: impl Fn(&Tree, usize) -> u32) -> Result<()> {
        let Walk { player, plan, .. } = *self;
        let at_once = plan.concurrency.min(player.abilities.games_at_once.unwrap_or(usize::MAX));
        let mut next = 0;
        while next < tree.questions() {
            let numbers = next..tree.questions().min(next + BATCH);
            next = numbers.end;
            let batch: Vec<Question> =
                numbers.filter_map(|it| self.question(tree, it, wanted(tree, it))).collect();
            let mut transcripts = stream::iter(batch).map(Question::ask).buffered(at_once);
            while let Some(transcript) = transcripts.next().await.transpose()? {
                if self.note(tree, transcript).is_break() {
                    return Ok(());
                }
                // A built-in bot never waits, and Ctrl-C must still be heard.
                tokio::task::yield_now().await;
            }
        }
        Ok(())
    }

    fn question(&mut self, tree: &Tree, number: usize, wanted: u32) -> Option<Question<'a>> {
        let Walk { player, plan, .. } = *self;
        let target = tree.position(number).filter(|_| wanted > 0)?;
        let is_led = !player.abilities.from_position || tree.needs_whole_games();
        let first_game = self.last_game + 1;
        self.last_game += u64::from(wanted * TRIES_PER_SAMPLE);
        Some(Question { player, plan, first_game, target, wanted, is_led })
    }

    fn note(&mut self, tree: &mut Tree, transcript: Transcript) -> ControlFlow<()> {
        let Transcript { answers, strays } = transcript;
        self.silences = if ends_in_silence(&answers) { self.silences + 1 } else { 0 };
        for (position, reply) in answers {
            tree.record(&position, reply);
        }
        if self.is_given_up() {
            console::warn(&format!(
                "{} gave no answer in {MAX_SILENCES} positions running, so the audit stops",
                self.player.name
            ));
            return ControlFlow::Break(());
        }
        // For a baseline the routes are merged, so a game that strays still answers questions.
        let is_wasted = self.plan.depth == Depth::Samples || tree.is_cut_short();
        self.strays += if is_wasted { strays } else { 0 };
        if self.strays > self.plan.max_positions / POSITIONS_PER_STRAY {
            tree.cut_short();
            return ControlFlow::Break(());
        }
        self.progress.iter().for_each(Progress::advance);
        ControlFlow::Continue(())
    }
}
