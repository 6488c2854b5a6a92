//! The logs of one game's moves.

use crate::text::without_middle;

/// Even with every byte escaped, the game's line then fits the record's limit.
const MAX_BYTES: usize = 8 << 20;
/// What each move may still keep once that has been used.
const LEAST_BYTES: usize = 1024;

#[derive(Default)]
pub struct Logs {
    kept: Vec<String>,
    bytes: usize,
}

impl Logs {
    /// `index` counts the moves after the forced ones.
    pub fn add(&mut self, index: usize, log: Option<String>) {
        let Some(log) = log else { return };
        let log = without_middle(&log, MAX_BYTES.saturating_sub(self.bytes).max(LEAST_BYTES));
        self.bytes += log.len();
        self.kept.resize(index, String::new());
        self.kept.push(log.into());
    }

    /// One for each move, or none if no bot's were kept.
    pub fn for_moves(mut self, moves: usize) -> Vec<String> {
        if !self.kept.is_empty() {
            self.kept.resize(moves, String::new());
        }
        self.kept
    }
}
