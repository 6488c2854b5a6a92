//! `--resume` and `--extend`: the record that a run continues, and what it takes from that record.

use super::board_options::RulesName;
use super::play_options::RunArgs;
use crate::bot::DEFAULT_TIMEOUT;
use crate::error::{Error, Result};
use crate::game::Rules;
use crate::record::{Entrant, Header, Reader};
use crate::spec::{BotSpec, name_distinctly};
use std::time::Duration;

impl RunArgs {
    /// The header of the record that this run continues, if it has one.
    pub fn begun_record(&self) -> Result<Option<Header>> {
        match &self.record {
            None if self.resume => {
                Err(Error::Usage("--resume needs the --record FILE to continue".into()))
            }
            Some(path) if (self.resume || self.extend) && path.is_file() => {
                Reader::open(path)?.header()
            }
            _ => Ok(None),
        }
    }

    /// Takes from the record the board and the limits that an extension does not give.
    pub fn fill_from(&mut self, begun: &Header, specs: &mut [BotSpec]) -> Result<()> {
        // In format 2 a gate changed this default.
        self.retries.retries.get_or_insert(begun.retries);
        let (Rules { size, k, exact, variant }, board) = (begun.rules, &mut self.board);
        if board.size() == Some(size) || (self.extend && board.size().is_none()) {
            board.k.get_or_insert(k);
        }
        if !self.extend {
            return Ok(());
        }
        board.size = board.size().or(Some(size));
        board.name.get_or_insert(RulesName::Own(variant));
        board.exact |= exact;
        self.clock = self.clock.or(begun.clock);
        self.withdraw_after.get_or_insert(begun.withdraw_after);

        name_distinctly(specs).map_err(Error::usage)?;
        for spec in specs {
            if self.bots.timeout.is_none() && spec.timeout.is_none() {
                let recorded = recorded_limit(begun, &spec.name, |bot| bot.timeout_us);
                let is_known = begun.bots.iter().any(|bot| bot.name == spec.name);
                // A new bot of another protocol has a default of its own.
                spec.timeout = recorded.filter(|&limit| is_known || limit != DEFAULT_TIMEOUT);
            }
            if self.bots.margin.is_none() && spec.margin.is_none() {
                spec.margin = recorded_limit(begun, &spec.name, |bot| bot.margin_us);
            }
        }
        Ok(())
    }
}

/// A bot's own, or for a new bot the one that all the others have.
fn recorded_limit(
    begun: &Header,
    name: &str,
    limit: impl Fn(&Entrant) -> Option<u64>,
) -> Option<Duration> {
    let is_shared = |first: &&Entrant| begun.bots.iter().all(|bot| limit(bot) == limit(first));
    let own = begun.bots.iter().find(|bot| bot.name == name);
    limit(own.or(begun.bots.first().filter(is_shared))?).map(Duration::from_micros)
}
