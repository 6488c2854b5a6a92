//! `--opening`, `--openings`, and opening files: one opening a line, in one of four notations.

mod line;
mod psq;

use crate::game::notation::cell_text;
use crate::game::{Cell, Rules};
use line::{Line, Notation, Shape};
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

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Book {
    pub openings: Vec<Vec<Cell>>,
    /// How lines were read that could mean something else.
    pub warnings: Vec<String>,
}

/// Errors and warnings start with the number of the line.
pub fn parse_file(text: &str, rules: Rules) -> Result<Book, String> {
    let check_count = |count: usize| match count {
        1..=MAX_OPENINGS => Ok(()),
        _ => Err("must hold from 1 to 100,000 openings, one a line".to_string()),
    };
    if psq::is_psq(text) {
        let openings = psq::parse(text, rules)?;
        return check_count(openings.len()).map(|()| Book { openings, warnings: Vec::new() });
    }
    let lines: Vec<Line> = (1..).zip(text.lines()).filter_map(|(n, it)| Line::new(n, it)).collect();
    check_count(lines.len())?;
    let mut groups: Vec<(Shape, Vec<&Line>)> = Vec::new();
    for line in &lines {
        let shape = line.shape(rules.size);
        match groups.iter_mut().find(|(other, _)| *other == shape) {
            Some((_, group)) => group.push(line),
            None => groups.push((shape, vec![line])),
        }
    }
    // A lone `1,1` can be read three ways, so it waits to see how the other lines are written.
    groups.sort_by_cached_key(|(shape, _)| matches!(shape, Shape::Single(_)));
    let has_offsets = lines.iter().any(Line::has_negative_number);
    let place = |line: &Line| format!("line {}: ", line.number);
    let (mut numbered, mut warnings, mut usual) = (Vec::new(), Vec::new(), None);
    for (shape, group) in groups {
        let choices = match (shape, &usual) {
            (Shape::Single(_), Some(usual)) => Choices { taken: &[*usual], rivals: &[] },
            _ => Choices::of(shape, &group, has_offsets),
        };
        let (notation, book) = choices.read(&group, rules, place)?;
        if !matches!(shape, Shape::Lettered | Shape::Spaced | Shape::Single(_)) {
            usual.get_or_insert(notation);
        }
        numbered.extend(group.iter().map(|line| line.number).zip(book.openings));
        warnings.extend(book.warnings);
    }
    numbered.sort_unstable();
    Ok(Book { openings: numbered.into_iter().map(|(_, moves)| moves).collect(), warnings })
}

/// The one opening of `--opening`. It is read as a line of a file is, but `4,0` is two cells.
pub fn parse_flag(text: &str, rules: Rules) -> Result<Book, String> {
    let Some(line) = Line::new(1, text) else {
        return Ok(Book { openings: vec![Vec::new()], warnings: Vec::new() });
    };
    let choices = match line.shape(rules.size) {
        Shape::Single(_) if !line.has_negative_number() => {
            Choices { taken: &[Notation::Cells], rivals: &[Notation::Points] }
        }
        shape => Choices::of(shape, &[&line], false),
    };
    Ok(choices.read(&[&line], rules, |_| String::new())?.1)
}

/// The notations that lines of one shape may be in.
struct Choices<'a> {
    /// The first that makes every line legal is used.
    taken: &'a [Notation],
    /// These are never used, but are mentioned if they make every line legal too.
    rivals: &'a [Notation],
}

impl Choices<'_> {
    /// `has_offsets`: some line of the file has a negative number.
    fn of(shape: Shape, lines: &[&Line], has_offsets: bool) -> Choices<'static> {
        use Notation::{Cells, Lettered, Offsets, Points};
        let (taken, rivals): (&[Notation], &[Notation]) = match shape {
            Shape::Lettered => (&[Lettered], &[]),
            Shape::Spaced => (&[Cells], &[]),
            _ if lines.iter().any(|line| line.has_negative_number()) => (&[Offsets], &[]),
            Shape::Grouped => (&[Points], &[]),
            Shape::CommaPairs if has_offsets => (&[Offsets], &[]),
            Shape::CommaPairs => (&[Offsets, Points], &[]),
            Shape::List if has_offsets => (&[Offsets, Cells], &[]),
            Shape::Single(',') => (&[Points], &[Offsets, Cells]),
            Shape::List | Shape::Irregular | Shape::Single(_) => (&[Cells], &[Points, Offsets]),
        };
        Choices { taken, rivals }
    }

    /// `place` starts a message about a line.
    fn read(
        &self,
        lines: &[&Line],
        rules: Rules,
        place: impl Fn(&Line) -> String,
    ) -> Result<(Notation, Book), String> {
        let read_all = |notation: Notation| -> Result<Vec<Vec<Cell>>, String> {
            let read = |line: &&Line| line.read(notation, rules).map_err(|it| place(line) + &it);
            lines.iter().map(read).collect()
        };
        let legal = |notations: &[Notation]| -> Vec<(Notation, Vec<Vec<Cell>>)> {
            notations.iter().filter_map(|&it| Some((it, read_all(it).ok()?))).collect()
        };
        let describe = |(notation, openings): &(Notation, Vec<Vec<Cell>>)| {
            let moves: Vec<_> = openings[0].iter().map(|&it| cell_text(rules.size, it)).collect();
            let spelling =
                if moves.len() == 1 { format!("({})", moves[0]) } else { moves.join(" ") };
            format!("as {notation} it is {spelling}")
        };
        let (taken, rivals, first) = (legal(self.taken), legal(self.rivals), lines[0]);
        let readings: Vec<String> = taken.iter().chain(&rivals).map(describe).collect();
        let Some((notation, openings)) = taken.into_iter().next() else {
            let problem = read_all(self.taken[0]).err().unwrap_or_default();
            return Err(match &readings[..] {
                [_, ..] if lines.len() == 1 => format!("{problem} ({})", readings.join("; ")),
                _ => problem,
            });
        };
        let mut warnings = Vec::new();
        if readings.len() > 1 {
            let (line, readings) = (place(first) + &first.quoted(), readings.join(", and "));
            let choice = format!("{readings}; to be clear, write the one that you mean");
            // Other spellings have always been accepted, and so still are.
            if first.has_brackets() {
                return Err(format!("{line} can be read in several ways: {choice}"));
            }
            warnings.push(format!("{line} is read as {notation}: {choice}"));
        }
        Ok((notation, Book { openings, warnings }))
    }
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
                parse_file(text, Rules::CLASSIC).unwrap().openings,
                [&[4, 2, 3][..], &[4, 5]],
                "{text}"
            );
        }
    }

    #[test]
    fn a_lone_pair_follows_the_other_lines() {
        let first = |text: &str| parse_file(text, Rules::CLASSIC).unwrap().openings.remove(0);
        assert_eq!(first("0,1"), [1]);
        assert_eq!(first("0,1\n0,0, 1,1"), [7]);
        assert_eq!(first("0,1\n0,1,2"), [0, 1]);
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
            let problem =
                parse_file(&format!("# comment\n\n4\n{bad}"), Rules::CLASSIC).unwrap_err();
            assert!(problem.starts_with("line 4: "), "{problem}");
        }
    }
}
