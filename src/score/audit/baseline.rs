//! A saved audit: the bot's answers, board by board.

use super::analysis::Analysis;
use super::chance::Share;
use super::summary::Grade;
use crate::game::notation::{board_text, parse_board};
use crate::game::{Cell, Position, Rules};
use crate::record::{LATEST_FORMAT, format_for};
use crate::text::quoted;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

/// Each follows the file's name.
#[derive(Debug, thiserror::Error)]
pub enum BaselineError {
    #[error("is not a baseline as `audit --save` writes them: {0}")]
    Unreadable(#[from] serde_json::Error),
    #[error("has format {0}, and this release reads up to {LATEST_FORMAT}")]
    TooNew(u32),
    #[error("is for {saved}, but this audit is of {rules}")]
    OtherRules { saved: Rules, rules: Rules },
    #[error("has format {0}, which no baseline for {1} has")]
    WrongFormat(u32, Rules),
    #[error("holds {}, which is no {} position written in X, O and dots", quoted(.0), .1.size)]
    NoPosition(String, Rules),
}

const EMPTY: char = '.';

#[derive(Debug, Clone, PartialEq)]
pub struct Baseline {
    rules: Rules,
    /// The format that was found for the bot, as lines of a roster entry.
    pub found_format: Option<String>,
    /// By board, so the ways to one board share an entry, which holds the worst of them.
    positions: BTreeMap<String, Entry>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Entry {
    pub plays: BTreeSet<Cell>,
    /// What its worst answer leaves, if both sides play perfectly from then on.
    pub leaves: Grade,
    /// The worst result that an opponent can force from here against this bot.
    pub worst: Grade,
    /// How often each cell was played. Saved only for a bot that varies.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    times: BTreeMap<Cell, u32>,
}

impl Entry {
    pub fn of(analysis: &Analysis, number: usize) -> Entry {
        let question = analysis.question(number);
        let legal = if question.fault.is_none() { analysis.worst_move(number) } else { None };
        Entry {
            plays: question.moves.iter().copied().collect(),
            leaves: legal.map_or(Grade::Forfeit, |(grade, _)| grade),
            worst: analysis.worst_result(number),
            times: question.moves.iter().copied().zip(question.times.iter().copied()).collect(),
        }
    }

    /// A cell without a count was seen once, for all that is known.
    fn times(&self, cell: Cell) -> u64 {
        self.times.get(&cell).map_or(1, |&times| times.max(1).into())
    }

    pub fn share(&self, is_hit: impl Fn(Cell) -> bool) -> Share {
        let cells = || self.plays.iter().copied();
        Share {
            hits: cells().filter(|&cell| is_hit(cell)).map(|cell| self.times(cell)).sum(),
            answers: cells().map(|cell| self.times(cell)).sum(),
        }
    }
}

impl Baseline {
    pub(super) fn of(analysis: &Analysis) -> Baseline {
        let mut positions = BTreeMap::<String, Entry>::new();
        for &number in &analysis.answered {
            let entry = Entry::of(analysis, number);
            let board = Baseline::key(&analysis.position(number));
            let merged = positions
                .entry(board)
                .or_insert_with(|| Entry { times: BTreeMap::new(), ..entry.clone() });
            for (cell, times) in entry.times {
                *merged.times.entry(cell).or_default() += times;
            }
            merged.plays.extend(entry.plays);
            merged.leaves = merged.leaves.min(entry.leaves);
            merged.worst = merged.worst.min(entry.worst);
        }
        Baseline { rules: analysis.tree.scope.rules, found_format: None, positions }
    }

    /// For a bot that never varied, whose counts say nothing and would clutter a diff.
    pub(super) fn without_counts(mut self) -> Baseline {
        self.positions.values_mut().for_each(|entry| entry.times.clear());
        self
    }

    /// Whether the bot gave different answers on some board.
    pub fn varies(&self) -> bool {
        self.positions.values().any(|entry| entry.plays.len() > 1)
    }

    /// Whether it says how often each move was played, as that of a bot that varies should.
    pub fn has_counts(&self) -> bool {
        self.positions.values().any(|entry| !entry.times.is_empty())
    }

    /// Whether one of several moves on some board was seen only once.
    pub(super) fn has_rare_moves(&self) -> bool {
        let mut varied = self.positions.values().filter(|entry| entry.plays.len() > 1);
        varied.any(|entry| entry.plays.iter().any(|&cell| entry.times(cell) == 1))
    }

    pub(super) fn has_moves(&self) -> bool {
        self.positions.values().any(|entry| !entry.plays.is_empty())
    }

    /// Reads a baseline for these rules. An error completes a sentence that starts with its path.
    pub fn parse(text: &str, rules: Rules) -> Result<Baseline, BaselineError> {
        #[derive(Deserialize)]
        struct Versioned {
            baseline: u32,
        }
        #[derive(Deserialize)]
        struct Contents {
            found_format: Option<String>,
            positions: BTreeMap<String, Entry>,
        }

        let Versioned { baseline: format } = serde_json::from_str(text)?;
        if format > LATEST_FORMAT {
            return Err(BaselineError::TooNew(format));
        }
        let saved: Rules = serde_json::from_str(text)?;
        let Contents { found_format, positions } = serde_json::from_str(text)?;
        if saved != rules {
            return Err(BaselineError::OtherRules { saved, rules });
        }
        if format != format_for(rules) {
            return Err(BaselineError::WrongFormat(format, rules));
        }
        // A board that is spelt another way would match nothing, and so let anything pass there.
        let is_sound = |board: &str| {
            let cells = parse_board(board).unwrap_or_default();
            board_text(&cells, EMPTY) == board && Position::from_cells(rules, &cells).is_ok()
        };
        if let Some(board) = positions.keys().find(|board| !is_sound(board)) {
            return Err(BaselineError::NoPosition(board.clone(), rules));
        }
        Ok(Baseline { rules, found_format, positions })
    }

    pub(super) fn key(position: &Position) -> String {
        board_text(position.cells(), EMPTY)
    }

    pub(super) fn entry(&self, position: &Position) -> Option<&Entry> {
        self.positions.get(&Baseline::key(position))
    }
}

/// JSON with a line for each position, in a fixed order, so that a diff shows what changed.
impl fmt::Display for Baseline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Baseline { rules: Rules { size, k, exact, variant }, found_format, positions } = self;
        writeln!(f, "{{\n  \"baseline\": {},", format_for(self.rules))?;
        if !variant.is_plain() {
            writeln!(f, "  \"rules\": \"{variant}\",")?;
        }
        writeln!(f, "  \"size\": \"{size}\",\n  \"k\": {k},\n  \"exact\": {exact},")?;
        if let Some(keys) = found_format {
            writeln!(f, "  \"found_format\": {},", serde_json::Value::from(keys.as_str()))?;
        }
        writeln!(f, "  \"positions\": {{")?;
        for (index, (board, entry)) in positions.iter().enumerate() {
            let entry = serde_json::to_string(entry).map_err(|_| fmt::Error)?;
            let comma = if index + 1 < positions.len() { "," } else { "" };
            writeln!(f, "    \"{board}\": {entry}{comma}")?;
        }
        writeln!(f, "  }}\n}}")
    }
}
