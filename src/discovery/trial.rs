//! The readings that have given a legal move in every reply to one candidate.

use super::probes::ends_the_game;
use super::readings::{self, Read, Reading};
use super::{Format, Heard};
use crate::game::{Cell, Position};
use crate::protocol::Coordinates;
use crate::protocol::dialect::Dialect;

/// How many replies must show a second shape before it is believed.
const MIN_ENDINGS: usize = 3;

pub struct Trial {
    pub dialect: Dialect,
    /// A board must come back with the mover's own mark.
    checks_mark: bool,
    is_in_lines: bool,
    usual: Survivors,
    /// For a bot whose reply has another shape when its move ends the game.
    ending: Survivors,
    pub wins_taken: usize,
    pub blocks_made: usize,
}

#[derive(Default)]
struct Survivors {
    /// Each with the moves that it gave.
    readings: Vec<(Reading, Vec<Cell>)>,
    replies: usize,
}

impl Survivors {
    /// Keeps the readings that are among `found`, and returns the move of the first, unless none is.
    fn narrow(&mut self, found: &[Read]) -> Option<Cell> {
        let moves_so_far = |read: &Read| match self.replies {
            0 => Some(Vec::new()),
            _ => self.readings.iter().find(|it| it.0 == read.reading).map(|it| it.1.clone()),
        };
        let extended = |read: &Read| {
            Some((read.reading.clone(), [moves_so_far(read)?, vec![read.cell]].concat()))
        };
        let kept: Vec<(Reading, Vec<Cell>)> = found.iter().filter_map(extended).collect();
        let cell = *kept.first()?.1.last()?;
        (self.readings, self.replies) = (kept, self.replies + 1);
        Some(cell)
    }

    /// The first, unless another that is just as legal gave other moves.
    fn only(&self) -> Option<&Reading> {
        let (first, moves) = self.readings.first()?;
        self.readings.iter().all(|other| other.1 == *moves).then_some(first)
    }
}

impl Trial {
    pub fn new(dialect: Dialect, checks_mark: bool, is_in_lines: bool) -> Trial {
        let (usual, ending) = Default::default();
        Trial { dialect, checks_mark, is_in_lines, usual, ending, wins_taken: 0, blocks_made: 0 }
    }

    pub fn replies(&self) -> usize {
        self.usual.replies + self.ending.replies
    }

    /// Returns whether the reply was a legal move. No move may end the game in the first position.
    pub fn hear(&mut self, position: &Position, heard: &Heard) -> bool {
        if !heard.is_success() {
            return false;
        }
        let symbols = &self.dialect.symbols;
        let mut found = readings::of(&heard.text, symbols, position, self.is_in_lines);
        found.retain(|read| {
            !self.checks_mark || read.mark.is_none_or(|mark| mark == position.turn())
        });
        let mut cell = self.usual.narrow(&found);
        if cell.is_none() && !self.is_in_lines {
            // In play the second shape is tried only where the first cannot be read at all.
            let is_misread = |(it, _): &(Reading, _)| {
                it.reply.read(&heard.text, symbols, it.order, position).is_ok()
            };
            self.usual.readings.retain(|reading| !is_misread(reading));
            found.retain(|read| ends_the_game(position, read.cell));
            if !self.usual.readings.is_empty() {
                cell = self.ending.narrow(&found);
            }
        }
        let is_win = cell.is_some_and(|cell| position.wins_at(cell, position.turn()));
        self.wins_taken += usize::from(is_win);
        let is_block = cell.is_some_and(|cell| position.wins_at(cell, position.turn().other()));
        self.blocks_made += usize::from(is_block);
        cell.is_some()
    }

    /// `None` if the replies leave any doubt about how to read them.
    pub fn format(self) -> Option<Format> {
        let mut readings = vec![self.usual.only()?];
        match self.ending.replies {
            0 => {}
            MIN_ENDINGS.. => readings.push(self.ending.only()?),
            _ => return None,
        }
        let is_column_first = readings.iter().any(|reading| reading.order == Coordinates::ColRow);
        Some(Format {
            coordinates: if is_column_first { Coordinates::ColRow } else { Coordinates::RowCol },
            dialect: Dialect {
                replies: readings.iter().map(|reading| reading.reply.clone()).collect(),
                ..self.dialect
            },
        })
    }
}
