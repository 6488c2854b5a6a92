//! One written opening: its numbers, how they are set apart, and what each notation makes of them.
//!
//! `4,0` is two cells to one writer and one point to another. So a line does not choose its notation:
//! it says which ones it could be in, and the file keeps the one that fits every line.

use crate::game::notation::{parse_column_letters, parse_integer, parse_lettered, parse_point};
use crate::game::{Cell, IllegalMove, Look, Point, Position, Rules, Size};
use crate::text::quoted;
use clap::ValueEnum;
use std::fmt;

/// What spreadsheets and programs put around a field.
const ENCLOSING: [char; 5] = ['"', '(', ')', '[', ']'];

/// What a spreadsheet writes after `#` in a cell whose formula failed.
const FORMULA_ERRORS: [&str; 10] =
    ["N/A", "NV", "DIV/0!", "NAME?", "NULL!", "NUM!", "REF!", "SPILL!", "VALUE!", "ERROR!"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Notation {
    /// Cell numbers from 0: 4 0 8
    Cells,
    /// Row and column from 0: 7,7 6,8
    Points,
    /// Column and row from the centre: 0,0, 1,-1
    Offsets,
    /// A column's letter and a row from 1: h8i7
    Letters,
    /// Under gravity, columns from 1 or from a: 4453
    Columns,
}

impl fmt::Display for Notation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}

/// Why a line is no opening. Its text is held in quotes.
#[derive(Debug, thiserror::Error)]
pub enum LineError {
    #[error("{0} has an empty field where a move should be")]
    EmptyField(String),
    #[error(
        "{0} is not an opening in {1}; write cells (4 0), points (1,1 0,0), \
         letters (b2a1) or offsets (0,0, -1,-1)"
    )]
    Unreadable(String, Notation),
    #[error("{0} is not in {1}, as the lines before it are; keep to one notation")]
    Unlike(String, Notation),
    #[error("{line} leaves the {size} board as {notation}{origin}")]
    OffBoard { line: String, size: Size, notation: Notation, origin: &'static str },
    #[error("columns need --rules gravity")]
    NoGravity,
    #[error("the game is already over after these moves")]
    Finished,
    #[error("{0}; write columns from 1, as in 4453")]
    NotAColumn(IllegalMove),
    #[error(transparent)]
    Move(#[from] IllegalMove),
}

pub struct Line<'a> {
    /// From 1.
    pub number: usize,
    pub text: &'a str,
    words: Vec<&'a str>,
    gaps: Vec<&'a str>,
}

impl<'a> Line<'a> {
    /// `None` for a line with nothing but separators and a comment.
    pub fn new(number: usize, text: &'a str) -> Option<Line<'a>> {
        let text = without_comment(text);
        let (mut words, mut gaps) = (Vec::new(), Vec::new());
        let mut rest = text.trim_matches(is_separator);
        while let Some(end) = rest.find(is_separator) {
            let next = rest[end..].trim_start_matches(is_separator);
            words.push(&rest[..end]);
            gaps.push(&rest[end..rest.len() - next.len()]);
            rest = next;
        }
        words.push(rest);
        // A table with rows of several lengths is often saved with its numbers as decimals.
        let words = words.into_iter().map(|word| word.strip_suffix(".0").unwrap_or(word)).collect();
        (!rest.is_empty()).then_some(Line { number, text, words, gaps })
    }

    pub fn has_negative_number(&self) -> bool {
        self.words.iter().any(|word| word.starts_with('-'))
    }

    pub fn is_one_word(&self) -> bool {
        self.words.len() == 1
    }

    /// Whether its letters and separators are those that people use for this notation.
    pub fn looks_like(&self, notation: Notation, rules: Rules) -> bool {
        let is_spaced = self.gaps.iter().all(|gap| gap.trim_matches(' ').is_empty());
        let is_grouped = !is_spaced && self.is_grouped(axes(rules.size));
        match notation {
            Notation::Letters => self.has_letters(),
            Notation::Columns => rules.variant.look() == Look::Columns && !is_grouped,
            _ if self.has_letters() => false,
            Notation::Cells => !is_grouped,
            Notation::Points => !is_spaced,
            Notation::Offsets if is_grouped => {
                !self.text.starts_with('(') && self.gaps.iter().all(|gap| gap.trim() == ",")
            }
            Notation::Offsets => !is_spaced,
        }
    }

    /// Whether the numbers are set apart in points, as in `7,6 8,9` or `(7, 6)`.
    fn is_grouped(&self, axes: usize) -> bool {
        if self.words.len() == axes {
            return self.text.starts_with('(');
        }
        let is_inner = |at: usize| at % axes != axes - 1;
        self.words.len().is_multiple_of(axes)
            && self.gaps.iter().enumerate().all(|(at, gap)| (*gap == self.gaps[0]) == is_inner(at))
    }

    /// The moves, if they are legal and leave something to play.
    pub fn read(&self, notation: Notation, rules: Rules) -> Result<Vec<Cell>, LineError> {
        if self.has_empty_field() {
            return Err(LineError::EmptyField(self.quoted()));
        }
        let (size, words) = (rules.size, &self.words);
        let has_gravity = rules.variant.look() == Look::Columns;
        let has_digits = self.text.contains(|c: char| c.is_ascii_digit());
        let points: Option<Vec<Point>> = match notation {
            Notation::Cells => {
                let cells: Result<_, _> = words.iter().map(|word| word.parse()).collect();
                return check(cells.map_err(|_| self.unreadable(notation))?, rules);
            }
            Notation::Columns if !has_gravity => return Err(LineError::NoGravity),
            Notation::Columns => return self.drop_into_columns(rules),
            Notation::Letters if has_gravity && !has_digits => {
                return self.drop_into_columns(rules);
            }
            Notation::Letters => (words.concat().as_bytes())
                .chunk_by(|before, after| !(before.is_ascii_digit() && after.is_ascii_alphabetic()))
                .map(|square| parse_lettered(str::from_utf8(square).ok()?))
                .collect(),
            Notation::Points => {
                words.chunks(axes(size)).map(|point| parse_point(size, &point.join(","))).collect()
            }
            Notation::Offsets => words.chunks(2).map(|pair| from_centre(pair, size)).collect(),
        };
        let points = points.ok_or_else(|| self.unreadable(notation))?;
        let cells: Option<Vec<Cell>> = points.into_iter().map(|point| size.cell(point)).collect();
        check(cells.ok_or_else(|| self.off_the_board(notation, size))?, rules)
    }

    /// `4453` or `ddec`, a character for each move; or `10 4 11`, a word for each.
    fn drop_into_columns(&self, rules: Rules) -> Result<Vec<Cell>, LineError> {
        let names: Vec<String> = if self.is_one_word() || self.has_letters() {
            self.words.concat().chars().map(String::from).collect()
        } else {
            self.words.iter().map(|word| word.to_string()).collect()
        };
        let mut position = Position::new(rules);
        for name in names {
            let col = match self.has_letters() {
                true => parse_column_letters(&name),
                false => parse_integer(&name).map(|number| number - 1),
            };
            let col = col.ok_or_else(|| self.unreadable(Notation::Columns))?;
            let cell = rules.size.cell(position.point_in_column(col));
            let cell = cell.ok_or_else(|| self.off_the_board(Notation::Columns, rules.size))?;
            position.play(cell)?;
        }
        check(position.moves().to_vec(), rules)
    }

    fn unreadable(&self, notation: Notation) -> LineError {
        LineError::Unreadable(self.quoted(), notation)
    }

    fn off_the_board(&self, notation: Notation, size: Size) -> LineError {
        let origin = if notation == Notation::Columns { ", which count from 1" } else { "" };
        LineError::OffBoard { line: self.quoted(), size, notation, origin }
    }

    pub fn quoted(&self) -> String {
        quoted(&self.text.replace('"', ""))
    }

    fn has_letters(&self) -> bool {
        self.text.contains(char::is_alphabetic)
    }

    /// One before the last move would hand each later move to the other side.
    fn has_empty_field(&self) -> bool {
        let lead = &self.text[..self.text.len() - self.text.trim_start_matches(is_separator).len()];
        lead.contains([',', ';']) || self.gaps.iter().any(|gap| gap.matches([',', ';']).count() > 1)
    }
}

/// Accepts moves that are legal and leave something to play.
pub fn check(moves: Vec<Cell>, rules: Rules) -> Result<Vec<Cell>, LineError> {
    match Position::from_moves(rules, &moves) {
        Ok(end) if end.outcome().is_none() => Ok(moves),
        Ok(_) => Err(LineError::Finished),
        Err(error @ IllegalMove::Forbidden(..)) if rules.variant.look() == Look::Columns => {
            Err(LineError::NotAColumn(error))
        }
        Err(error) => Err(error.into()),
    }
}

fn axes(size: Size) -> usize {
    if size.is_flat() { 2 } else { 3 }
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || c == ',' || c == ';' || ENCLOSING.contains(&c)
}

fn from_centre(pair: &[&str], size: Size) -> Option<Point> {
    let [col, row] = [parse_integer(pair[0])?, parse_integer(pair.get(1)?)?];
    size.is_flat().then_some([0, size.rows() as i64 / 2 + row, size.cols() as i64 / 2 + col])
}

/// A `#` starts a comment, unless it starts a field such as a spreadsheet's `#N/A`.
fn without_comment(line: &str) -> &str {
    for (at, _) in line.match_indices('#') {
        let (before, after) = (&line[..at], &line[at + 1..]);
        let word = after.split(is_separator).next().unwrap_or_default();
        if !FORMULA_ERRORS.contains(&word) && !before.trim_end_matches('"').ends_with([',', ';']) {
            return before.trim();
        }
    }
    line.trim()
}
