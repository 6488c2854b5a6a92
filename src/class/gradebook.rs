//! A platform's gradebook, which is given back with one column filled in.

use super::matching::{Row, squash};
use super::names::Person;
use super::sheet::{SEPARATORS, Sheet};
use crate::error::{Error, Result};
use crate::text::{pattern, quoted, reason, shorten};
use regex::Regex;
use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;

const MAX_MIB: u64 = 8;
/// A title may stand above the headings.
const MAX_ROWS_TO_HEADINGS: usize = 20;
/// Canvas's marks for a student who is excused, or does not have the assignment.
const EXCUSED: [&str; 3] = ["ex", "excused", "na"];

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum GradebookError {
    #[error("cannot be read: {0}")]
    Unreadable(String),
    #[error("is larger than the limit of {MAX_MIB} MiB")]
    TooLarge,
    #[error(
        "is empty; if `>` sent the output to this same file, download it again and choose another"
    )]
    Empty,
    #[error("is not a CSV file; save it as one")]
    NotCsv,
    #[error("has a quote in row {0} that is never closed")]
    OpenQuote(usize),
    #[error("has no column {}; give --column with one of its headings: {}", quoted(.0), .1)]
    NoColumn(String, String),
    #[error("has several columns that fit {}; give --column with one of: {}", quoted(.0), .1)]
    SeveralColumns(String, String),
    #[error("has no column that says who a student is, such as ID, Identifier, Username or Name")]
    NoStudents,
    #[error("does not say clearly what full marks are; give --points")]
    NoPoints,
}

pub struct Gradebook {
    sheet: Sheet,
    /// Squashed.
    headings: Vec<String>,
    column: usize,
    /// The rows that hold students.
    students: Vec<usize>,
    /// Full marks.
    pub points: f64,
    has_decimal_comma: bool,
}

/// A score from 0 to 1 as points, to two decimals. Only a faultless one gets full marks.
pub fn in_points(score: f64, points: f64) -> f64 {
    let hundredths = (score * points * 100.0).round();
    let most = (points * 100.0).round() - if score < 1.0 { 1.0 } else { 0.0 };
    hundredths.min(most).max(0.0) / 100.0
}

impl Gradebook {
    pub fn read(path: &Path, column: Option<&str>, points: Option<f64>) -> Result<Gradebook> {
        let mut bytes = Vec::new();
        let read = std::fs::File::open(path)
            .and_then(|it| it.take((MAX_MIB << 20) + 1).read_to_end(&mut bytes));
        read.map_err(|error| GradebookError::Unreadable(reason(&error)))
            .and_then(|_| Gradebook::parse(&bytes, column, points))
            .map_err(|problem| Error::Usage(format!("the gradebook {} {problem}", path.display())))
    }

    /// `column` is Moodle's `Grade` unless it is given, and `points` the gradebook's own.
    pub fn parse(
        bytes: &[u8],
        column: Option<&str>,
        points: Option<f64>,
    ) -> Result<Gradebook, GradebookError> {
        match bytes {
            [] => return Err(GradebookError::Empty),
            [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, ..] => return Err(GradebookError::NotCsv),
            _ if bytes.len() as u64 > MAX_MIB << 20 => return Err(GradebookError::TooLarge),
            _ => {}
        }
        let (sheet, top, column) = find_column(bytes, column.unwrap_or("Grade"))?;
        if let Some(row) = sheet.open_quote {
            return Err(GradebookError::OpenQuote(row + 1));
        }
        let headings = sheet.rows[top].iter().map(|heading| squash(heading)).collect();
        let mut book = Gradebook {
            sheet,
            headings,
            column,
            students: Vec::new(),
            points: 0.0,
            has_decimal_comma: false,
        };
        let points_row = book.points_row(top);
        let is_student = |&row: &usize| {
            Some(row) != points_row
                && book.sheet.rows[row] != book.sheet.rows[top]
                && !squash(&book.person(row).name).is_empty()
        };
        book.students = (top + 1..book.sheet.rows.len()).filter(is_student).collect();
        if book.students.is_empty() {
            return Err(GradebookError::NoStudents);
        }
        let own_points = book.own_points(top, points_row);
        book.has_decimal_comma = book.has_decimal_comma(&own_points);
        book.points = points
            .or(number(&own_points))
            .filter(|&it| it > 0.0)
            .ok_or(GradebookError::NoPoints)?;
        Ok(book)
    }

    fn row(&self, row: usize) -> Row<'_> {
        Row { headings: &self.headings, cells: &self.sheet.rows[row] }
    }

    pub fn person(&self, row: usize) -> Person {
        self.row(row).person()
    }

    pub fn is_late(&self, row: usize) -> Option<bool> {
        self.row(row).is_late()
    }

    pub fn is_excused(&self, row: usize) -> bool {
        EXCUSED.contains(&squash(self.sheet.cell(row, self.column)).as_str())
    }

    pub fn students(&self) -> &[usize] {
        &self.students
    }

    fn points_row(&self, top: usize) -> Option<usize> {
        let is_label = |cell: &String| squash(cell) == "pointspossible";
        (top + 1..self.sheet.rows.len()).find(|&row| self.sheet.rows[row].iter().any(is_label))
    }

    /// As Canvas, Blackboard or Moodle writes them.
    fn own_points(&self, top: usize, points_row: Option<usize>) -> String {
        static IN_HEADING: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"\[Total Pts: (?:up to )?([0-9.,]+)"));
        if let Some(row) = points_row {
            return self.sheet.cell(row, self.column).into();
        }
        if let Some(found) = IN_HEADING.captures(self.sheet.cell(top, self.column)) {
            return found[1].into();
        }
        let first = self.students[0];
        // In another language, the maximum is known by its place beside the grade.
        let beside = self.row(first).participant().map(|_| self.column + 1);
        let column = self.headings.iter().position(|it| it == "maximumgrade").or(beside);
        column.map_or("", |column| self.sheet.cell(first, column)).into()
    }

    fn has_decimal_comma(&self, own_points: &str) -> bool {
        static DECIMAL: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"^[0-9][0-9., ]*?([.,])[0-9]{1,2}$"));
        let own_column = self.students.iter().map(|&row| self.sheet.cell(row, self.column));
        let others =
            self.students.iter().flat_map(|&row| &self.sheet.rows[row]).map(String::as_str);
        let mut cells = [own_points].into_iter().chain(own_column).chain(others);
        cells
            .find_map(|cell| Some(&DECIMAL.captures(cell)?[1] == ","))
            .unwrap_or(self.sheet.separator == b';')
    }

    /// The rows of each person. A name decides only where no id can, and if nobody shares it.
    /// A row that two people claim goes to neither.
    pub fn rows_of(&self, people: &[&Person]) -> Vec<Vec<usize>> {
        let rows_of = |person: &&Person| {
            let rows = self.students.iter().copied();
            let compared: Vec<_> = rows.map(|row| (row, self.row(row).has_id(person))).collect();
            let with =
                |wanted| compared.iter().filter(move |(_, it)| *it == wanted).map(|(row, _)| *row);
            let by_id: Vec<usize> = with(Some(true)).collect();
            if !by_id.is_empty() {
                return by_id;
            }
            let by_name: Vec<usize> =
                with(None).filter(|&row| self.row(row).has_name(&person.name)).collect();
            if by_name.len() == 1 { by_name } else { Vec::new() }
        };
        let mut all: Vec<Vec<usize>> = people.iter().map(rows_of).collect();
        let claimed = all.concat();
        for rows in &mut all {
            rows.retain(|row| claimed.iter().filter(|other| *other == row).count() == 1);
        }
        all
    }

    /// The file with these scores, from 0 to 1 and by row, as points. Excused students stay so.
    pub fn filled(&self, scores: impl IntoIterator<Item = (usize, f64)>) -> Vec<u8> {
        let mark = if self.has_decimal_comma { "," } else { "." };
        let text = |score| format!("{:.2}", in_points(score, self.points)).replace('.', mark);
        let scores = scores.into_iter().filter(|(row, _)| !self.is_excused(*row));
        let numbers: BTreeMap<_, _> = scores.map(|(row, score)| (row, text(score))).collect();
        self.sheet.with(self.column, &numbers)
    }
}

/// The sheet, the row of its headings, and the column.
fn find_column(bytes: &[u8], wanted: &str) -> Result<(Sheet, usize, usize), GradebookError> {
    // Canvas and Blackboard put the assignment's number after its title.
    static NUMBERED: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\s*(?:\([0-9]+\)|\[Total Pts:.*)$"));
    let plain = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    let filled = |row: &Vec<String>| row.iter().filter(|cell| !cell.is_empty()).count();
    let width = |sheet: &Sheet| sheet.rows.iter().take(MAX_ROWS_TO_HEADINGS).map(filled).max();
    let sheets = SEPARATORS.into_iter().map(|separator| Sheet::read(bytes, separator));
    let sheet = sheets.rev().max_by_key(width).ok_or(GradebookError::Empty)?;
    let listed = |cells: Vec<&str>| shorten(&cells.join(", "), 400).into_owned();
    let is_wide =
        |row: &Vec<String>| filled(row) > 1 && 2 * filled(row) > width(&sheet).unwrap_or(0);
    let tops: Vec<usize> = (0..sheet.rows.len().min(MAX_ROWS_TO_HEADINGS))
        .filter(|&it| is_wide(&sheet.rows[it]))
        .collect();
    for &top in &tops {
        let row = &sheet.rows[top];
        let fits =
            |it: &String| [plain(it), plain(&NUMBERED.replace(it, ""))].contains(&plain(wanted));
        match (0..row.len()).filter(|&column| fits(&row[column])).collect::<Vec<_>>()[..] {
            [] => {}
            [column] => return Ok((sheet, top, column)),
            ref several => {
                let headings = several.iter().map(|&column| row[column].as_str()).collect();
                return Err(GradebookError::SeveralColumns(wanted.into(), listed(headings)));
            }
        }
    }
    let headings =
        sheet.rows[tops.first().copied().unwrap_or(0)].iter().map(String::as_str).collect();
    Err(GradebookError::NoColumn(wanted.into(), listed(headings)))
}

/// With either decimal mark. `1,000` could be read in two ways, and is not read at all.
fn number(text: &str) -> Option<f64> {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^(?:([0-9]{1,9})|([0-9]{1,6}(?:[., ][0-9]{3})?)[.,]([0-9]{1,2}|[0-9]{4,9}))$")
    });
    let found = NUMBER.captures(text)?;
    let whole = found.get(1).or(found.get(2))?.as_str().replace(['.', ',', ' '], "");
    format!("{whole}.{}", found.get(3).map_or("0", |it| it.as_str())).parse().ok()
}
