//! The page of a class's grades, and each student's own.

use super::drawings::{self, Replay};
use super::markup::{self, escape};
use super::page::Page;
use crate::game::notation::board_text;
use crate::report::document::{Document, Tone};
use crate::report::grades::{TITLE, document, method, note, yes_or_no};
use crate::report::lessons::{self, Example, Lesson, skill_title};
use crate::report::summary::verdicts;
use crate::report::table::Table;
use crate::score::grades::{Feedback, Grades, Status};
use serde_json::json;

/// `links` are each student's name, and the address of their page.
pub fn grades_page(grades: &Grades, points: Option<f64>, links: &[(String, String)]) -> String {
    let mut page = Page::new(grades.rules);
    page.section("grades", TITLE, &document(grades, points));
    let link = |(name, href): &(String, String)| {
        format!("<li><a href=\"{}\">{}</a></li>\n", escape(href), escape(name))
    };
    if !links.is_empty() {
        let list =
            format!("<ul class=\"links\">\n{}</ul>\n", links.iter().map(link).collect::<String>());
        page.section_of_markup("feedback", "Feedback pages", list);
    }
    page.finish(TITLE, &format!("{}, seed {}", grades.rules, grades.seed))
}

/// `exam` gives the rules and the method; no other student's grade is taken from it.
pub fn feedback_page(student: &str, feedback: &Feedback, exam: &Grades) -> String {
    let (mut page, grade) = (Page::new(exam.rules), &feedback.grade);
    let mut lessons = lessons::of(feedback, exam.rules).into_iter().map(lesson);
    page.section_of_markup("first", "Fix this first", lessons.next().unwrap_or_default());
    if grade.status == Status::Graded {
        page.section("score", "Your score", &score(feedback, exam));
    }
    page.section_of_markup("next", "Then these", lessons.collect());
    let defeat = feedback.audit.as_ref().and_then(|audit| audit.shortest_defeat.as_ref());
    if let Some(game) =
        defeat.filter(|game| game.faults.is_empty() && grade.status == Status::Graded)
    {
        let mut document = Document::default();
        document.text("Your program chose each of its moves in this game.");
        page.section("games", "A game that it loses", &document);
        let title = Some("Shortest defeat".into());
        let mut replay = Replay { number: 1, title, ..drawings::game(game, exam.rules) };
        replay.names =
            replay.names.map(|name| if name == grade.name { student.into() } else { name });
        page.drawing("games", [replay]);
    }
    let score =
        grade.percent().map_or("No grade yet".into(), |percent| format!("Score: {percent}"));
    let late = if grade.late == Some(true) { ", handed in late" } else { "" };
    page.owner = Some(grade.name.clone());
    page.finish(&format!("Feedback for {student}"), &format!("{score}{late} ({})", exam.rules))
}

fn score(feedback: &Feedback, exam: &Grades) -> Document {
    let (mut document, grade) = (Document::default(), &feedback.grade);
    if grade.marks.right == grade.marks.positions {
        document.toned(Tone::Good, "Your program made no mistake.");
    }
    feedback.gates.iter().for_each(|gate| document.append(verdicts::gate_line(gate)));
    let skills = grade.skills.iter().map(|(&skill, &marks)| (skill_title(skill), marks));
    let rows: Vec<_> = skills.chain([("All", grade.marks)]).collect();
    document.table(
        Table::default()
            .words("Skill", rows.iter().map(|(title, _)| title))
            .figures("Right", rows.iter().map(|(_, marks)| marks.right))
            .figures("Of", rows.iter().map(|(_, marks)| marks.positions))
            .figures("Share", rows.iter().map(|(_, marks)| marks.percent())),
    );
    if let Some(is_beatable) = grade.beatable {
        document.text(format!("Never loses a game from the start: {}.", yes_or_no(!is_beatable)));
    }
    document.text(method(exam));
    if !note(grade).is_empty() {
        document.text(format!("Your program's exam: {}.", note(grade)));
    }
    document
}

fn lesson(lesson: Lesson) -> String {
    let (mut above, mut below) = (Document::default(), Document::default());
    above.heading(Tone::Bad, lesson.title);
    lesson.sentences.into_iter().for_each(|sentence| above.text(sentence));
    above.figure(lesson.output);
    below.fields(lesson.exchange);
    let board = lesson.board.map(|Example { cells, wrong, better }| {
        let scene = json!({"marks": board_text(&cells, ' '), "wrong": wrong, "better": better});
        format!("<div class=\"boards\" data-scene=\"{}\"></div>\n", escape(&scene.to_string()))
    });
    markup::render(&above) + &board.unwrap_or_default() + &markup::render(&below)
}
