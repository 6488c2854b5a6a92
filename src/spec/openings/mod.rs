//! `--opening`, `--openings`, and opening files: one opening a line, all in one notation.

mod line;
mod psq;

pub use line::Notation;

use crate::game::notation::cell_text;
use crate::game::{Cell, Rules};
use clap::ValueEnum;
use line::{Line, LineError};
use std::path::PathBuf;

pub const MAX_OPENINGS: usize = 100_000;

#[derive(Debug, Clone)]
pub enum Source {
    /// Every position after this many plies.
    All(usize),
    Random(usize),
    File(PathBuf),
}

impl Source {
    pub fn parse(text: &str) -> Result<Source, &'static str> {
        let plies = |number: &str| {
            number.trim().parse().map_err(|_| "give a number of plies, as in all:2 or random:4")
        };
        match text.split_once(':').map(|(kind, number)| (kind.to_lowercase(), number)) {
            Some((kind, number)) if kind == "all" => plies(number).map(Source::All),
            Some((kind, number)) if kind == "random" => plies(number).map(Source::Random),
            _ => Ok(Source::File(text.into())),
        }
    }
}

pub type Book = Vec<Vec<Cell>>;

/// What is wrong with an opening, or with a whole file.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BookError {
    #[error("must hold from 1 to 100,000 openings, one a line")]
    Count,
    #[error("line {number}: {problem}")]
    Line { number: usize, problem: String },
}

/// Without a `notation`, the one that fits every line is used.
pub fn parse_file(text: &str, notation: Option<Notation>, rules: Rules) -> Result<Book, BookError> {
    let check_count = |count: usize| match count {
        1..=MAX_OPENINGS => Ok(()),
        _ => Err(BookError::Count),
    };
    if psq::is_psq(text) {
        let openings = psq::parse(text, rules)?;
        return check_count(openings.len()).map(|()| openings);
    }
    let lines: Vec<Line> = (1..).zip(text.lines()).filter_map(|(n, it)| Line::new(n, it)).collect();
    check_count(lines.len())?;
    read(&lines, notation, rules)
}

/// The one opening of `--opening`, which may have no moves.
pub fn parse_flag(text: &str, notation: Option<Notation>, rules: Rules) -> Result<Book, BookError> {
    Line::new(1, text).map_or(Ok(vec![Vec::new()]), |line| read(&[line], notation, rules))
}

fn read(lines: &[Line], chosen: Option<Notation>, rules: Rules) -> Result<Book, BookError> {
    // Only offsets can be negative.
    let chosen =
        chosen.or(lines.iter().any(Line::has_negative_number).then_some(Notation::Offsets));
    let (mut readings, mut misfits) = (Vec::new(), Vec::new());
    for &notation in chosen.as_ref().map_or(Notation::value_variants(), std::slice::from_ref) {
        let read_line = |line: &Line| {
            let is_alike = chosen.is_some() || line.looks_like(notation, rules);
            let moves = if is_alike {
                line.read(notation, rules)
            } else {
                Err(LineError::Unlike(line.quoted(), notation))
            };
            // `4459` is a wrong column rather than a wrong cell.
            let is_usual = notation == Notation::Columns && line.is_one_word();
            moves.map_err(|problem| {
                ((line.number, is_alike, is_alike && is_usual), problem.to_string())
            })
        };
        match lines.iter().map(read_line).collect::<Result<Book, _>>() {
            Ok(book) => readings.push((notation, book)),
            Err(misfit) => misfits.push(misfit),
        }
    }
    let differs = |at: &usize| readings.iter().any(|(_, book)| book[*at] != readings[0].1[*at]);
    if let Some(at) = (0..lines.len()).find(differs) {
        return Err(ambiguity(
            &lines[at],
            readings.iter().map(|(it, book)| (*it, &book[at])),
            rules,
        ));
    }
    readings.pop().map(|(_, book)| book).ok_or_else(|| {
        // The notation that got furthest is the one that the writer meant.
        let furthest = misfits.into_iter().rev().max_by_key(|(progress, _)| *progress);
        let ((number, ..), problem) = furthest.unwrap_or_default();
        BookError::Line { number, problem }
    })
}

fn ambiguity<'a>(
    line: &Line,
    readings: impl Iterator<Item = (Notation, &'a Vec<Cell>)>,
    rules: Rules,
) -> BookError {
    let describe = |(notation, moves): (Notation, &Vec<Cell>)| {
        let points: Vec<_> = moves.iter().map(|&cell| cell_text(rules.size, cell)).collect();
        format!("with --notation {notation} it is {}", points.join(" "))
    };
    let problem = format!(
        "{} can be read in several ways, so choose one. In rows and columns, {}",
        line.quoted(),
        readings.map(describe).collect::<Vec<_>>().join("; ")
    );
    BookError::Line { number: line.number, problem }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_notation_gives_the_same_cells() {
        for text in [
            "4 2 3\n4 5",
            "4,2,3\n4,5",
            "4,2,3.0\n4,5,",
            "\"4\",\"2\",\"3\"\n,,\n4,5, # padded\n",
            "1,1 0,2 1,0\n1,1;1,2",
            "b2c1a2\nB2 C2",
            "0,0, 1,-1, -1,0\n0,0, 1,0",
        ] {
            assert_eq!(
                parse_file(text, None, Rules::CLASSIC).unwrap(),
                [&[4, 2, 3][..], &[4, 5]],
                "{text}"
            );
        }
    }

    #[test]
    fn a_lone_pair_follows_the_other_lines() {
        let first = |text: &str| parse_file(text, None, Rules::CLASSIC).map(|book| book[0].clone());
        assert!(first("0,1").is_err());
        assert_eq!(first("0,1\n0,0 1,1"), Ok(vec![1]));
        assert_eq!(first("0,1\n0,0, -1,1"), Ok(vec![7]));
        assert_eq!(first("0,1\n0,1,2"), Ok(vec![0, 1]));
    }

    #[test]
    fn a_bad_line_is_named() {
        for bad in [
            "4 4",
            "9",
            "z9",
            "what",
            "0 3 1 4 2",
            "4,,8,0",
            ",0,8,1",
            "4,#N/A,8",
            "#N/A,4,8",
            "\"#REF!\",4",
            "4\t#N/A\t8",
            "#N/A",
        ] {
            let problem = parse_file(&format!("# comment\n\n4\n{bad}"), None, Rules::CLASSIC)
                .unwrap_err()
                .to_string();
            assert!(problem.starts_with("line 4: "), "{problem}");
        }
    }
}
