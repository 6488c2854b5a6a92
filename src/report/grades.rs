//! The grades of a class, in each format.

use super::document::{Document, Tone};
use super::figures::UNDEFINED;
use super::junit::{case, gate_case, suite};
use super::lessons::{self, skill_title};
use super::summary::verdicts;
use super::table::Table;
use super::{Format, data, markdown, terminal};
use crate::class::in_points;
use crate::record::{FaultKind, Seats};
use crate::score::grades::{Basis, BotGrade, Feedback, Grades, Status};
use crate::score::skills::Skill;
use crate::score::summary::Verdict;
use crate::text::count;
use serde_json::json;

pub(super) const TITLE: &str = "Grades";
const SKILLS: [(&str, Skill); 4] = [
    ("Wins", Skill::TakesAWin),
    ("Blocks", Skill::Blocks),
    ("Forks", Skill::MakesAFork),
    ("Stops forks", Skill::StopsAFork),
];

/// Ends in a newline. A table holds ANSI styles. `points` are full marks, if grades are in points.
pub fn summary(grades: &Grades, format: Format, points: Option<f64>) -> String {
    let mut whole = Document::default();
    whole.heading(Tone::Plain, format!("{TITLE} ({}, seed {})", grades.rules, grades.seed));
    whole.append(document(grades, points));
    match format {
        Format::Table => terminal::styled(&whole),
        Format::Markdown => markdown::render(&whole),
        Format::Json => data::json(grades),
        Format::Csv => csv(grades, points),
    }
}

pub fn junit(grades: &Grades) -> String {
    let scores = grades.grades.iter().map(|grade| {
        let verdict = if grade.score.is_some() { Verdict::Passed } else { Verdict::NoEvidence };
        let mut details = Document::default();
        details.table(table(&[grade], None));
        case(&grade.name, "grade", verdict, &format!("{}.", grade.sentence()), &details)
    });
    suite(TITLE, scores.chain(grades.gates.iter().map(|gate| gate_case(gate, grades.rules))), None)
}

/// Gradescope's `results.json`, which must have a score whatever happened.
pub fn gradescope(feedback: &Feedback, grades: &Grades, points: f64) -> String {
    let grade = &feedback.grade;
    let mut output = Document::default();
    for lesson in lessons::of(feedback, grades.rules).into_iter().take(1) {
        output.append(lesson.document(grades.rules));
    }
    output.text(method(grades));
    let test = |name: &str, has_passed: bool, output: String| {
        let status = if has_passed { "passed" } else { "failed" };
        json!({"name": name, "status": status, "output": output})
    };
    let skills = grade.skills.iter().map(|(&skill, marks)| {
        let output = format!("Right in {} of {}.", marks.right, count(marks.positions, "position"));
        test(skill_title(skill), marks.right == marks.positions, output)
    });
    let unbeaten = grade.beatable.map(|it| test("Never loses", !it, String::new()));
    data::json(&json!({
        "score": in_points(grade.score.unwrap_or(0.0), points),
        "output": terminal::plain(&output),
        "output_format": "text",
        "tests": skills.chain(unbeaten).collect::<Vec<_>>(),
    }))
}

pub(super) fn method(grades: &Grades) -> String {
    let positions = match (grades.by, grades.is_sample) {
        (Basis::Games, _) => "the positions that the bot's own games reach",
        (Basis::Positions, true) => "a sample of positions, drawn from the seed,",
        (Basis::Positions, false) => "all positions",
    };
    format!(
        "The score is the share of {positions} in which the bot's move is as good as a perfect \
         player's. An illegal or missing move is wrong. Random play scores {:.0}%.",
        100.0 * grades.random_score
    )
}

pub(super) fn document(grades: &Grades, points: Option<f64>) -> Document {
    let mut document = Document::default();
    document.table(table(&grades.grades.iter().collect::<Vec<_>>(), points));
    document.text(method(grades));
    for grade in &grades.grades {
        let tone = if grade.score.is_some() { Tone::Plain } else { Tone::Warning };
        if let Some(remark) = remark(grade) {
            document.toned(tone, format!("{}: {remark}.", grade.name));
        }
    }
    for unplayed in &grades.unplayed {
        document.toned(Tone::Warning, format!("Not graded: {}", unplayed.cause));
    }
    grades.gates.iter().for_each(|gate| document.append(verdicts::gate_line(gate)));
    document
}

/// A column that is empty in every row is left out.
fn table(grades: &[&BotGrade], points: Option<f64>) -> Table {
    let add = |table: Table, title, is_figure, cell: &dyn Fn(&BotGrade) -> Option<String>| {
        let cells = grades.iter().map(|grade| cell(grade).unwrap_or(UNDEFINED.into()));
        match (grades.iter().any(|grade| cell(grade).is_some()), is_figure) {
            (false, _) => table,
            (true, true) => table.figures(title, cells),
            (true, false) => table.words(title, cells),
        }
    };
    let mut table = Table::default().words("Bot", grades.iter().map(|grade| &grade.name));
    table = add(table, "ID", false, &|grade| grade.id.clone());
    table = add(table, "Score", true, &BotGrade::percent);
    table = add(table, "Points", true, &|grade| shown_points(grade, points));
    for (title, skill) in SKILLS {
        let percent = |grade: &BotGrade| {
            grade.skills.get(&skill).map(|it| format!("{}%", 100 * it.right / it.positions))
        };
        table = add(table, title, true, &percent);
    }
    table =
        add(table, "Never loses", false, &|grade| grade.beatable.map(|it| yes_or_no(!it).into()));
    let is_plain = |grade: &&BotGrade| grade.status == Status::Graded && grade.late != Some(true);
    add(table, "Status", false, &|grade| {
        let late = if grade.late == Some(true) { ", late" } else { "" };
        (!grades.iter().all(is_plain)).then(|| format!("{}{late}", status_words(grade.status)))
    })
}

fn shown_points(grade: &BotGrade, points: Option<f64>) -> Option<String> {
    Some(format!("{:.2}", in_points(grade.score?, points?)))
}

pub(super) fn yes_or_no(is_so: bool) -> &'static str {
    if is_so { "yes" } else { "no" }
}

fn status_words(status: Status) -> &'static str {
    match status {
        Status::Graded => "graded",
        Status::Missing => "no program",
        Status::DidNotBuild => "did not compile",
        Status::DidNotLoad => "did not load",
        Status::UnknownFormat => "grade it yourself",
    }
}

/// What the table has no room for.
fn remark(grade: &BotGrade) -> Option<String> {
    let fault =
        grade.commonest_fault.filter(|_| grade.status == Status::Graded).map(|kind| match kind {
            FaultKind::Refused | FaultKind::Disconnected => {
                "crashed or gave up in some positions".into()
            }
            kind => format!("{} in some positions", kind.words()),
        });
    let remarks: Vec<String> =
        fault.into_iter().chain(Some(note(grade)).filter(|it| !it.is_empty())).collect();
    (!remarks.is_empty()).then(|| remarks.join("; "))
}

/// Why it sat no exam, or how its exam differed from the others'.
pub(super) fn note(grade: &BotGrade) -> String {
    let notes = [
        (grade.seats == Seats::X).then(|| "only as X".into()),
        (grade.seats == Seats::O).then(|| "only as O".into()),
        grade.whole_games.then(|| "whole games only".into()),
        (grade.asked < grade.marks.positions)
            .then(|| format!("stopped after {}", count(grade.asked, "position"))),
        grade.interval.map(|ends| {
            let [low, high] = ends.map(|end| 100.0 * end);
            format!("95% interval {low:.0}% to {high:.0}%")
        }),
        grade.tokens.map(|it| it.to_string()),
    ];
    grade
        .problem
        .clone()
        .unwrap_or_else(|| notes.into_iter().flatten().collect::<Vec<String>>().join("; "))
}

fn csv(grades: &Grades, points: Option<f64>) -> String {
    let titles = "name,score,right,positions,beatable,commonest_fault,note,id,status,late,points,\
                  takes_a_win,blocks,makes_a_fork,stops_a_fork";
    let share = |share: Option<f64>| share.map(|it| format!("{it:.4}")).unwrap_or_default();
    let rows = grades.grades.iter().map(|grade| {
        let if_scored = |number: u64| grade.score.map(|_| number.to_string()).unwrap_or_default();
        let [wins, blocks, forks, stops] =
            SKILLS.map(|(_, it)| share(grade.skills.get(&it).map(|it| it.share())));
        [
            data::csv_text(&grade.name),
            share(grade.score),
            if_scored(grade.marks.right),
            if_scored(grade.marks.positions),
            grade.beatable.map_or("unknown", yes_or_no).into(),
            grade.commonest_fault.map(|kind| kind.to_string()).unwrap_or_default(),
            data::csv_text(&note(grade)),
            data::csv_text(grade.id.as_deref().unwrap_or_default()),
            json!(grade.status).as_str().unwrap_or_default().into(),
            grade.late.map_or("", yes_or_no).into(),
            shown_points(grade, points).unwrap_or_default(),
            wins,
            blocks,
            forks,
            stops,
        ]
    });
    let unplayed = grades.unplayed.iter().map(|unplayed| {
        let mut row: [String; 15] = Default::default();
        (row[0], row[6]) = (data::csv_text(&unplayed.bot), data::csv_text(&unplayed.cause));
        row
    });
    data::csv(titles.split(','), rows.chain(unplayed))
}
