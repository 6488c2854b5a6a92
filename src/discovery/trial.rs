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
    /// The request in a few words, for a message.
    pub request: String,
    /// A board must come back with the mover's own mark.
    checks_mark: bool,
    is_in_lines: bool,
    usual: Survivors,
    /// For a bot whose reply has another shape when its move ends the game.
    ending: Survivors,
    /// For each legal reply, whether it had the second shape.
    were_endings: Vec<bool>,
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

    /// The first that is just as legal as the first of all, but gave other moves.
    fn rival(&self) -> Option<&Reading> {
        let (_, moves) = self.readings.first()?;
        self.readings.iter().find(|other| other.1 != *moves).map(|other| &other.0)
    }
}

impl Trial {
    pub fn new(dialect: Dialect, request: String, checks_mark: bool, is_in_lines: bool) -> Trial {
        let (usual, ending, were_endings) = Default::default();
        Trial { dialect, request, checks_mark, is_in_lines, usual, ending, were_endings }
    }

    /// As the likeliest reading has them.
    pub fn moves(&self) -> Vec<Cell> {
        let mut moves = [&self.usual, &self.ending]
            .map(|shape| shape.readings.first().into_iter().flat_map(|(_, moves)| moves));
        self.were_endings.iter().filter_map(|&it| moves[usize::from(it)].next()).copied().collect()
    }

    /// The latest move, in each reading.
    pub fn latest_moves(&self) -> impl Iterator<Item = Cell> {
        let shape =
            if self.were_endings.last() == Some(&true) { &self.ending } else { &self.usual };
        shape.readings.iter().filter_map(|(_, moves)| moves.last().copied())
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
        let mut found = readings::of_move(&heard.text, symbols, position, self.is_in_lines);
        found.retain(|read| {
            !self.checks_mark || read.mark.is_none_or(|mark| mark == position.turn())
        });
        let mut cell = self.usual.narrow(&found);
        let is_ending = cell.is_none();
        if is_ending && !self.is_in_lines {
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
        self.were_endings.extend(cell.map(|_| is_ending));
        cell.is_some()
    }

    /// Its format, and another if the replies can be read as other moves too.
    pub fn formats(&self) -> Option<(Format, Option<Format>)> {
        let ending = match self.ending.replies {
            0 => None,
            MIN_ENDINGS.. if self.ending.rival().is_none() => {
                Some(&self.ending.readings.first()?.0)
            }
            _ => return None,
        };
        let format = |usual: &Reading| {
            let readings = || [usual].into_iter().chain(ending);
            let is_column_first = readings().any(|reading| reading.order == Coordinates::ColRow);
            let replies = readings().map(|reading| reading.reply.clone()).collect();
            Format {
                coordinates: if is_column_first {
                    Coordinates::ColRow
                } else {
                    Coordinates::RowCol
                },
                dialect: Dialect { replies, ..self.dialect.clone() },
            }
        };
        Some((format(&self.usual.readings.first()?.0), self.usual.rival().map(format)))
    }
}
