//! The grades of a class, in each format.

use super::document::{Document, Tone};
use super::figures::UNDEFINED;
use super::junit::{case, gate_case, suite};
use super::summary::verdicts;
use super::table::Table;
use super::{Format, data, markdown, terminal};
use crate::record::Seats;
use crate::score::grades::{BotGrade, Grades};
use crate::score::summary::Verdict;
use crate::text::count;

pub(super) const TITLE: &str = "Grades";
const METHOD: &str = "The score is the share of positions in which a bot's move is as good as \
                      a perfect player's. A forfeit, or a position that it was never asked, is wrong.";

/// Ends in a newline. A table holds ANSI styles.
pub fn summary(grades: &Grades, format: Format) -> String {
    let mut whole = Document::default();
    whole.heading(Tone::Plain, format!("{TITLE} ({}, seed {})", grades.rules, grades.seed));
    whole.append(document(grades));
    match format {
        Format::Table => terminal::styled(&whole),
        Format::Markdown => markdown::render(&whole),
        Format::Json => data::json(grades),
        Format::Csv => csv(&grades.grades),
    }
}

pub fn junit(grades: &Grades) -> String {
    let scores = grades.grades.iter().map(|grade| {
        let message = format!("{} scored {}.", grade.name, grade.percent());
        case(&grade.name, "grade", Verdict::Passed, &message, &rows([grade]))
    });
    suite(TITLE, scores.chain(grades.gates.iter().map(|gate| gate_case(gate, grades.rules))), None)
}

pub(super) fn document(grades: &Grades) -> Document {
    let mut document = rows(&grades.grades);
    if grades.is_sample {
        document.text("This board has too many positions, so the exam is a sample from the seed.");
    }
    for unplayed in &grades.unplayed {
        document.toned(Tone::Warning, format!("Not graded: {}", unplayed.cause));
    }
    grades.gates.iter().for_each(|gate| document.append(verdicts::gate_line(gate)));
    document
}

pub(super) fn rows<'a>(grades: impl IntoIterator<Item = &'a BotGrade>) -> Document {
    let grades: Vec<&BotGrade> = grades.into_iter().collect();
    let column = |cell: fn(&BotGrade) -> String| grades.iter().map(move |grade| cell(grade));
    let mut table = Table::default()
        .words("Bot", column(|grade| grade.name.clone()))
        .figures("Score", column(BotGrade::percent))
        .figures("Right", column(|grade| grade.right.to_string()))
        .figures("Of", column(|grade| grade.positions.to_string()))
        .words("Beatable", column(|grade| beatable(grade).into()))
        .words("Commonest fault", column(|grade| fault(grade).unwrap_or(UNDEFINED.into())));
    if column(note).any(|note| !note.is_empty()) {
        table = table.words("Note", column(note));
    }
    let mut document = Document::default();
    document.table(table);
    document.text(METHOD);
    document
}

fn beatable(grade: &BotGrade) -> &'static str {
    match grade.beatable {
        Some(true) => "yes",
        Some(false) => "no",
        None => "unknown",
    }
}

fn fault(grade: &BotGrade) -> Option<String> {
    grade.commonest_fault.map(|kind| kind.to_string())
}

/// How its exam differed from the others'.
fn note(grade: &BotGrade) -> String {
    let notes = [
        (grade.seats == Seats::X).then(|| "only as X".into()),
        (grade.seats == Seats::O).then(|| "only as O".into()),
        grade.whole_games.then(|| "whole games only".into()),
        (grade.asked < grade.positions)
            .then(|| format!("stopped after {}", count(grade.asked, "position"))),
    ];
    notes.into_iter().flatten().collect::<Vec<String>>().join("; ")
}

fn csv(grades: &[BotGrade]) -> String {
    let rows = grades.iter().map(|grade| {
        [
            data::csv_text(&grade.name),
            format!("{:.4}", grade.score),
            grade.right.to_string(),
            grade.positions.to_string(),
            beatable(grade).into(),
            fault(grade).unwrap_or_default(),
            note(grade),
        ]
    });
    data::csv("name,score,right,positions,beatable,commonest_fault,note".split(','), rows)
}
