//! `--budget`: the tokens that the models of a run may use.

use crate::protocol::Failure;
use std::cell::Cell;

#[derive(Default)]
pub struct Budget {
    pub limit: Cell<Option<u64>>,
    used: Cell<u64>,
}

impl Budget {
    pub fn spend(&self, tokens: u64) {
        self.used.update(|used| used.saturating_add(tokens));
    }

    /// Asked before a game and not within one, since half a game would be paid for and lost.
    pub fn check(&self) -> Result<(), Failure> {
        match self.limit.get().filter(|&limit| self.used.get() >= limit) {
            None => Ok(()),
            Some(limit) => Err(Failure::Unplayed(format!(
                "gets no more games, as the models have used {} tokens and --budget is {limit}",
                self.used.get()
            ))),
        }
    }
}
