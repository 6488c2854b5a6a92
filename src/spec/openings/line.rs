//! One written opening: its numbers, how they are set apart, and what each notation makes of them.

use crate::game::notation::{parse_column_letters, parse_integer, parse_lettered, parse_point};
use crate::game::{Cell, IllegalMove, Look, Point, Position, Rules, Size};
use crate::text::quoted;
use std::fmt;

/// What spreadsheets and programs put around a field.
const ENCLOSING: [char; 5] = ['"', '(', ')', '[', ']'];

/// What a spreadsheet writes after `#` in a cell whose formula failed.
const FORMULA_ERRORS: [&str; 10] =
    ["N/A", "NV", "DIV/0!", "NAME?", "NULL!", "NUM!", "REF!", "SPILL!", "VALUE!", "ERROR!"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Notation {
    Cells,
    Points,
    Lettered,
    /// Column and row, counted from the centre.
    Offsets,
}

impl fmt::Display for Notation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Notation::Cells => "cell numbers",
            Notation::Points => "rows and columns",
            Notation::Lettered => "lettered squares",
            Notation::Offsets => "offsets from the centre",
        })
    }
}

/// How a line looks. All lines of one shape in a file are read in the same notation.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// `h8i7`
    Lettered,
    /// `4 0 8`
    Spaced,
    /// `7,6 8,9`, `"7,6","8,9"` or `7;6 8;9`
    Grouped,
    /// `0,0, 1,1`
    CommaPairs,
    /// `4,0,8` or `4;0;8`
    List,
    /// `4,0 8`
    Irregular,
    /// `1,2`: as many numbers as one point has. It holds its separator.
    Single(char),
}

/// What stands between two numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Separator {
    symbol: char,
    ends_a_field: bool,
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

    pub fn has_brackets(&self) -> bool {
        self.text.contains(['(', '['])
    }

    pub fn shape(&self, size: Size) -> Shape {
        let axes = axes(size);
        let separators: Vec<Separator> = self.gaps.iter().map(|gap| separator(gap)).collect();
        let Some(&first) = separators.first() else {
            return if self.has_letters() { Shape::Lettered } else { Shape::Spaced };
        };
        let is_in_groups = |is_inner: &dyn Fn(usize) -> bool| {
            self.words.len().is_multiple_of(axes)
                && (0..separators.len()).all(|at| is_inner(at) == (at % axes != axes - 1))
        };
        let is_uniform = separators.iter().all(|&separator| separator == first);
        let is_one_point = is_uniform && self.words.len() == axes;
        if self.has_letters() {
            Shape::Lettered
        } else if is_one_point && self.text.starts_with('(') {
            Shape::Grouped
        } else if is_uniform && first.symbol.is_whitespace() {
            Shape::Spaced
        } else if is_one_point {
            Shape::Single(first.symbol)
        } else if is_in_groups(&|at| separators[at] == first) {
            Shape::Grouped
        } else if is_uniform && is_in_groups(&|at| self.gaps[at] == self.gaps[0]) {
            if size.is_flat() { Shape::CommaPairs } else { Shape::Grouped }
        } else if separators.iter().all(|separator| separator.symbol.is_whitespace()) {
            Shape::Spaced
        } else if separators.iter().all(|separator| separator.symbol == first.symbol) {
            Shape::List
        } else {
            Shape::Irregular
        }
    }

    /// The moves, if they are legal and leave something to play.
    pub fn read(&self, notation: Notation, rules: Rules) -> Result<Vec<Cell>, String> {
        if self.has_empty_field() {
            return Err(format!("{} has an empty field where a move should be", self.quoted()));
        }
        let is_in_columns = notation == Notation::Lettered
            && rules.variant.look() == Look::Columns
            && !self.text.contains(|c: char| c.is_ascii_digit());
        check(
            if is_in_columns { self.columns(rules)? } else { self.cells(notation, rules.size)? },
            rules,
        )
    }

    /// `ddc`: a letter for each column that a mark is dropped into.
    fn columns(&self, rules: Rules) -> Result<Vec<Cell>, String> {
        let mut position = Position::new(rules);
        for letter in self.words.concat().chars() {
            let col = parse_column_letters(&letter.to_string());
            let cell = col.and_then(|col| rules.size.cell(position.point_in_column(col)));
            let cell =
                cell.ok_or_else(|| format!("{} leaves the {} board", self.quoted(), rules.size))?;
            position.play(cell).map_err(|error| error.to_string())?;
        }
        Ok(position.moves().to_vec())
    }

    pub fn quoted(&self) -> String {
        quoted(&self.text.replace('"', ""))
    }

    fn cells(&self, notation: Notation, size: Size) -> Result<Vec<Cell>, String> {
        let words = &self.words;
        let unreadable = || {
            format!(
                "{} is not an opening; write cells (4 0), rows and columns (1,1 0,0), b2a1, \
                 or offsets (0,0, -1,-1)",
                self.quoted()
            )
        };
        let points: Option<Vec<Point>> = match notation {
            Notation::Cells => {
                return words.iter().map(|word| word.parse().map_err(|_| unreadable())).collect();
            }
            Notation::Points => {
                words.chunks(axes(size)).map(|point| parse_point(size, &point.join(","))).collect()
            }
            Notation::Offsets if !size.is_flat() => None,
            Notation::Offsets => (words.chunks(2))
                .map(|pair| {
                    let [col, row] = [parse_integer(pair[0])?, parse_integer(pair.get(1)?)?];
                    Some([0, size.rows() as i64 / 2 + row, size.cols() as i64 / 2 + col])
                })
                .collect(),
            Notation::Lettered => (words.concat().as_bytes())
                .chunk_by(|before, after| !(before.is_ascii_digit() && after.is_ascii_alphabetic()))
                .map(|square| parse_lettered(str::from_utf8(square).ok()?))
                .collect(),
        };
        let cells: Option<Vec<Cell>> =
            points.ok_or_else(unreadable)?.into_iter().map(|point| size.cell(point)).collect();
        cells.ok_or_else(|| {
            let how = match words[..] {
                [first, second] if notation == Notation::Points => {
                    format!("a row and a column; write two cells as {first} {second}")
                }
                _ => notation.to_string(),
            };
            format!("{} leaves the {size} board as {how}", self.quoted())
        })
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
pub fn check(moves: Vec<Cell>, rules: Rules) -> Result<Vec<Cell>, String> {
    match Position::from_moves(rules, &moves) {
        Ok(end) if end.outcome().is_none() => Ok(moves),
        Ok(_) => Err("the game is already over after these moves".into()),
        Err(error @ IllegalMove::Forbidden(..)) if rules.variant.look() == Look::Columns => {
            Err(format!("{error}; write columns as letters, as in ddc"))
        }
        Err(error) => Err(error.to_string()),
    }
}

fn axes(size: Size) -> usize {
    if size.is_flat() { 2 } else { 3 }
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || c == ',' || c == ';' || ENCLOSING.contains(&c)
}

fn separator(gap: &str) -> Separator {
    let symbol = [',', ';', '\t'].into_iter().find(|&symbol| gap.contains(symbol));
    Separator { symbol: symbol.unwrap_or(' '), ends_a_field: gap.contains(ENCLOSING) }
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
