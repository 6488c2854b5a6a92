//! Puts every question of an audit to a bot.

mod exam;
mod question;

pub use exam::Exam;

use crate::arbiter::{Player, Terms};
use crate::console::{self, Progress};
use crate::error::Result;
use crate::game::{Position, Rules};
use crate::score::audit::{Audit, History, Scope, Tree};
use futures_util::{StreamExt, stream};
use question::{Question, Transcript, ends_in_silence};

/// Questions are put in batches and their answers taken in order, so that the result is the same
/// at any concurrency.
const BATCH: usize = 256;

/// An audit is given up once this many positions in a row got no answer in time.
const MAX_SILENCES: u32 = 10;

/// A bot that must be led to each position and plays at random hardly ever gets there. It may
/// stray in one game for this many of `Plan::max_positions`.
const POSITIONS_PER_STRAY: usize = 20;

#[derive(Debug, Clone, Copy)]
pub struct Plan {
    pub rules: Rules,
    pub seed: u64,
    pub samples: u32,
    pub history: History,
    pub all_positions: bool,
    pub max_positions: usize,
    pub concurrency: usize,
    pub terms: Terms,
}

impl Plan {
    /// An audit in which nothing has been asked yet.
    pub fn audit(&self, player: &Player) -> Audit {
        let tree = Tree::new(Scope {
            rules: self.rules,
            seats: player.abilities.seats,
            history: self.history,
            all_positions: self.all_positions,
            max_positions: self.max_positions,
        });
        let bot = player.name.to_string();
        Audit { bot, seed: self.seed, samples: self.samples, tree, is_finished: false }
    }
}

/// Asks until no question is left. If the future is dropped, `audit` keeps the answers so far.
pub async fn walk(player: &Player, plan: &Plan, audit: &mut Audit) -> Result<()> {
    let progress = Progress::new("positions", 0, None);
    let at_once = plan.concurrency.min(player.abilities.games_at_once.unwrap_or(usize::MAX));
    let tree = &mut audit.tree;
    let (mut next, mut silences, mut all_strays) = (0, 0, 0);
    'walk: while tree.position(next).is_some() {
        let is_led = !player.abilities.from_position || tree.needs_whole_games();
        let batch: Vec<Question> = (next..next + BATCH)
            .map_while(|number| {
                let target: Position = tree.position(number)?;
                let wanted = plan.samples.saturating_sub(tree.times_asked(number));
                Some(Question { player, plan, number, target, wanted, is_led })
            })
            .collect();
        next += batch.len();
        let mut transcripts = stream::iter(batch).map(Question::ask).buffered(at_once);
        while let Some(Transcript { answers, strays }) = transcripts.next().await.transpose()? {
            silences = if ends_in_silence(&answers) { silences + 1 } else { 0 };
            for (position, reply) in answers {
                tree.record(&position, reply);
            }
            if silences == MAX_SILENCES {
                console::warn(&format!(
                    "{} gave no answer in {MAX_SILENCES} positions running, so the audit stops",
                    player.name
                ));
                return Ok(());
            }
            all_strays += strays;
            if all_strays > plan.max_positions / POSITIONS_PER_STRAY {
                tree.cut_short();
                break 'walk;
            }
            progress.advance();
            // A built-in bot never waits, and Ctrl-C must still be heard.
            tokio::task::yield_now().await;
        }
    }
    audit.is_finished = true;
    Ok(())
}
