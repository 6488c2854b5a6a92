//! `--openings`, and the opening files that it names: one opening a line, in one of four notations.

use super::values;
use crate::game::notation::{parse_integer, parse_lettered, parse_point};
use crate::game::{Cell, Point, Position, Rules, Size};
use crate::text::quoted;
use std::path::PathBuf;

pub const MOST_OPENINGS: usize = 100_000;

#[derive(Debug, Clone)]
pub enum Source {
    /// Every position after this many plies.
    All(usize),
    Random(usize),
    File(PathBuf),
}

impl Source {
    pub fn parse(text: &str) -> Result<Source, String> {
        let plies = |number: &str| {
            number
                .trim()
                .parse()
                .map_err(|_| "give a number of plies, as in all:2 or random:4".to_string())
        };
        match text.split_once(':').map(|(kind, number)| (kind.to_lowercase(), number)) {
            Some((kind, number)) if kind == "all" => plies(number).map(Source::All),
            Some((kind, number)) if kind == "random" => plies(number).map(Source::Random),
            _ => Ok(Source::File(text.into())),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Notation {
    /// `4 0 8`
    Cells,
    /// `4,0,8`
    CellsWithCommas,
    /// `1,1 0,0`
    Points,
    /// `h8i7`
    Lettered,
    /// `0,0, 1,-1`: column and row, counted from the centre.
    Offsets,
}

/// Errors start with the number of the line.
pub fn parse_file(text: &str, rules: Rules) -> Result<Vec<Vec<Cell>>, String> {
    // A spreadsheet may quote every field, and writes an empty row as its separators.
    let text = text.replace('"', "");
    let lines = (1..).zip(text.lines().map(without_comment));
    let lines: Vec<(usize, &str)> =
        lines.filter(|(_, line)| numbers(line).next().is_some()).collect();
    if !(1..=MOST_OPENINGS).contains(&lines.len()) {
        return Err("must hold from 1 to 100,000 openings, one a line".into());
    }
    // A lone `1,1` can be read three ways; the other lines say which.
    let usual = (lines.iter().filter_map(|(_, line)| notation(line, rules.size)))
        .find(|notation| !matches!(notation, Notation::Cells | Notation::Lettered));
    let read = |&(number, line): &(usize, &str)| {
        let notation = notation(line, rules.size).or(usual).unwrap_or(Notation::Points);
        let moves = moves(line, notation, rules.size).and_then(|moves| check(moves, rules));
        moves.map_err(|problem| format!("line {number}: {problem}"))
    };
    lines.iter().map(read).collect()
}

/// Accepts moves that are legal and leave something to play.
pub fn check(moves: Vec<Cell>, rules: Rules) -> Result<Vec<Cell>, String> {
    match Position::from_moves(rules, &moves).map_err(|error| error.to_string())?.outcome() {
        Some(_) => Err("the game is already over after these moves".into()),
        None => Ok(moves),
    }
}

/// A `#` that follows a separator is no comment: it starts a spreadsheet's `#N/A`.
fn without_comment(line: &str) -> &str {
    let mut marks = line.match_indices('#').map(|(at, _)| &line[..at]);
    marks.find(|before| !before.ends_with([',', ';'])).unwrap_or(line).trim()
}

/// An empty field before the last move, which would hand each later move to the other side.
fn has_gap(line: &str) -> bool {
    let line = line.trim_end_matches(|c: char| c.is_whitespace() || c == ',' || c == ';');
    line.split([',', ';']).any(|field| field.trim().is_empty())
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| c.is_whitespace() || c == ';').filter(|word| !word.is_empty())
}

fn numbers(line: &str) -> impl Iterator<Item = &str> {
    words(line).flat_map(|word| word.split(',')).filter(|number| !number.is_empty())
}

fn notation(line: &str, size: Size) -> Option<Notation> {
    let axes = if size.is_flat() { 2 } else { 3 };
    let is_in_points = words(line).all(|word| numbers(word).count() == axes);
    let has_commas_between = words(line.trim_end_matches(',')).any(|word| word.ends_with(','));
    match line {
        _ if line.contains(char::is_alphabetic) => Some(Notation::Lettered),
        _ if !line.contains(',') => Some(Notation::Cells),
        _ if size.is_flat() && (line.contains('-') || (is_in_points && has_commas_between)) => {
            Some(Notation::Offsets)
        }
        _ if numbers(line).count() == axes => None,
        _ if is_in_points => Some(Notation::Points),
        _ => Some(Notation::CellsWithCommas),
    }
}

fn moves(line: &str, notation: Notation, size: Size) -> Result<Vec<Cell>, String> {
    if has_gap(line) {
        return Err(format!("{} has an empty field where a move should be", quoted(line)));
    }
    let numbers: Vec<&str> = numbers(line).collect();
    let points: Option<Vec<Point>> = match notation {
        Notation::Cells | Notation::CellsWithCommas => return values::cells(&numbers.join(",")),
        Notation::Points => {
            let axes = if size.is_flat() { 2 } else { 3 };
            numbers.chunks(axes).map(|point| parse_point(size, &point.join(","))).collect()
        }
        Notation::Offsets => (numbers.chunks(2))
            .map(|pair| {
                let [col, row] = [parse_integer(pair[0])?, parse_integer(pair.get(1)?)?];
                Some([0, size.rows() as i64 / 2 + row, size.cols() as i64 / 2 + col])
            })
            .collect(),
        Notation::Lettered => (numbers.concat().as_bytes())
            .chunk_by(|before, after| !(before.is_ascii_digit() && after.is_ascii_alphabetic()))
            .map(|square| parse_lettered(str::from_utf8(square).ok()?))
            .collect(),
    };
    let points = points.ok_or_else(|| {
        format!("{} is not an opening; write cells (4 0), rows and columns (1,1 0,0), b2a1, or offsets (0,0, -1,-1)", quoted(line))
    })?;
    let cells: Option<Vec<Cell>> = points.into_iter().map(|point| size.cell(point)).collect();
    let advice = match numbers[..] {
        [first, second] if notation == Notation::Points => {
            format!(" as a row and a column; write two cells as {first} {second}")
        }
        _ => String::new(),
    };
    cells.ok_or_else(|| format!("{} leaves the {size} board{advice}", quoted(line)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_notation_gives_the_same_cells() {
        for text in [
            "4 2 3\n4 5",
            "4,2,3\n4,5",
            "\"4\",\"2\",\"3\"\n,,\n4,5, # padded\n",
            "1,1 0,2 1,0\n1,1;1,2",
            "b2c1a2\nB2 C2",
            "0,0, 1,-1, -1,0\n0,0, 1,0",
        ] {
            assert_eq!(
                parse_file(text, Rules::CLASSIC).unwrap(),
                [&[4, 2, 3][..], &[4, 5]],
                "{text}"
            );
        }
    }

    #[test]
    fn a_lone_pair_follows_the_other_lines() {
        let first = |text: &str| parse_file(text, Rules::CLASSIC).unwrap().remove(0);
        assert_eq!(first("0,1"), [1]);
        assert_eq!(first("0,1\n0,0, 1,1"), [7]);
        assert_eq!(first("0,1\n0,1,2"), [0, 1]);
    }

    #[test]
    fn a_bad_line_is_named() {
        for bad in ["4 4", "9", "z9", "what", "0 3 1 4 2", "4,,8,0", ",0,8,1", "4,#N/A,8"] {
            let problem =
                parse_file(&format!("# comment\n\n4\n{bad}"), Rules::CLASSIC).unwrap_err();
            assert!(problem.starts_with("line 4: "), "{problem}");
        }
    }
}
