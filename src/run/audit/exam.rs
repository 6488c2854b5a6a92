//! Puts the same positions to every bot that is graded.

use super::question::{Question, TRIES_PER_SAMPLE, Transcript, ends_in_silence};
use super::{Depth, Plan, walk_showing};
use crate::arbiter::{Player, Terms};
use crate::error::Result;
use crate::game::{Dice, Position, Rules};
use crate::score::audit::{Audit, History, Reply};
use crate::score::grades::Basis;
use crate::score::skills::AnswerKey;
use std::collections::HashSet;

/// Enough for every position of 3x3.
pub const MAX_POSITIONS: usize = 5_000;

/// A bot is given up after any of these. They bound the time that it can cost.
const MAX_SILENCES_IN_A_ROW: u32 = 10;
const MAX_SILENCES: u32 = 100;
const MAX_FORFEITS_BEFORE_A_MOVE: usize = 50;

pub struct Exam {
    pub rules: Rules,
    pub seed: u64,
    pub by: Basis,
    pub key: AnswerKey,
    /// All that the board has, or a sample.
    positions: Vec<Position>,
    is_sample: bool,
    /// Each position of the board was as likely to be drawn as any other.
    pub is_even_sample: bool,
}

impl Exam {
    /// `wanted` is the size of the sample, where the board has more positions than that.
    pub fn new(rules: Rules, seed: u64, by: Basis, wanted: Option<usize>) -> Exam {
        let mut positions = first_positions(rules);
        let is_sample = positions.len() > wanted.unwrap_or(MAX_POSITIONS);
        let is_even_sample = is_sample && positions.len() <= MAX_POSITIONS;
        if positions.len() > MAX_POSITIONS {
            positions = sample(rules, seed, wanted.unwrap_or(MAX_POSITIONS / 2));
        } else if let (Some(wanted), true) = (wanted, is_sample) {
            let mut dice = Dice::new(seed, &[1]);
            positions =
                (0..wanted).map(|_| positions.swap_remove(dice.below(positions.len()))).collect();
        }
        positions.sort_by_key(|position| position.moves().len());
        Exam { rules, seed, by, key: AnswerKey::default(), positions, is_sample, is_even_sample }
    }

    pub fn positions(&self) -> usize {
        self.positions.len()
    }

    pub fn is_sample(&self) -> bool {
        self.is_sample
    }

    pub fn random_score(&self) -> f64 {
        self.key.random_score(&self.positions)
    }

    fn plan(&self, player: &Player) -> Plan {
        let from_position = player.abilities.from_position;
        Plan {
            rules: self.rules,
            seed: self.seed,
            samples: 1,
            depth: Depth::Samples,
            history: if from_position { History::Unknown } else { History::Known },
            all_positions: from_position && !self.is_sample && self.by == Basis::Positions,
            max_positions: MAX_POSITIONS,
            concurrency: 1,
            terms: Terms::default(),
        }
    }

    pub fn announce_requests(&self, player: &Player) {
        let max_positions =
            if self.by == Basis::Positions { self.positions() } else { MAX_POSITIONS };
        Plan { max_positions, ..self.plan(player) }.announce_requests(player, "--positions");
    }

    /// The bot's questions, none of which has been put.
    pub fn blank(&self, player: &Player) -> Audit {
        let mut audit = self.plan(player).audit(player);
        if self.is_sample && self.by == Basis::Positions && player.abilities.from_position {
            audit.tree.limit_to(&self.positions);
        }
        audit
    }

    /// A bot that cannot start from a position is asked about the games that it can be led into.
    pub async fn sit(&self, player: &Player) -> Result<Audit> {
        let (plan, mut audit) = (self.plan(player), self.blank(player));
        if !player.abilities.from_position {
            return walk_showing(player, &plan, &mut audit, None).await.map(|()| audit);
        }
        // Shuffled, so that a bot which fails in one part of the game is not given up there.
        let (mut numbers, mut opened) = (Vec::new(), 0);
        let mut dice = Dice::new(self.seed, &[]);
        let (mut silences, mut in_a_row, mut has_moved) = (0, 0, false);
        for asked in 1.. {
            // Graded by games, each answer opens the questions after it.
            numbers.extend(opened..audit.tree.questions());
            opened = audit.tree.questions();
            if numbers.is_empty() {
                break;
            }
            let number = numbers.swap_remove(dice.below(numbers.len()));
            let Some(target) = audit.tree.position(number) else { continue };
            let first_game = number as u64 * u64::from(TRIES_PER_SAMPLE) + 1;
            let question =
                Question { player, plan: &plan, first_game, target, wanted: 1, is_led: false };
            let Transcript { answers, .. } = question.ask().await?;
            in_a_row = if ends_in_silence(&answers) { in_a_row + 1 } else { 0 };
            silences += in_a_row.min(1);
            for (position, reply) in answers {
                has_moved |= matches!(reply, Reply::Move(..));
                audit.tree.record(&position, reply);
            }
            let never_moves = !has_moved && asked == MAX_FORFEITS_BEFORE_A_MOVE;
            if never_moves || in_a_row == MAX_SILENCES_IN_A_ROW || silences == MAX_SILENCES {
                return Ok(audit);
            }
            // A built-in bot never waits, and the other bots must still be heard.
            tokio::task::yield_now().await;
        }
        audit.is_finished = true;
        Ok(audit)
    }
}

/// The unfinished positions. It stops once it is past `MAX_POSITIONS`.
fn first_positions(rules: Rules) -> Vec<Position> {
    let mut positions = Vec::new();
    let (mut seen, mut open) = (HashSet::new(), vec![Position::new(rules)]);
    while let Some(position) = open.pop()
        && seen.len() <= MAX_POSITIONS
    {
        if position.outcome().is_none() && seen.insert(position.key()) {
            position.for_each_next(|next| open.push(next.clone()));
            positions.push(position);
        }
    }
    positions
}

/// The positions of random games.
fn sample(rules: Rules, seed: u64, wanted: usize) -> Vec<Position> {
    let (mut seen, mut positions) = (HashSet::new(), Vec::new());
    let (mut dice, mut position) = (Dice::new(seed, &[1]), Position::new(rules));
    while positions.len() < wanted {
        if position.outcome().is_some() {
            position = Position::new(rules);
        }
        if seen.insert(position.key()) {
            positions.push(position.clone());
        }
        position = position.after(position.random_move(&mut dice));
    }
    positions
}
