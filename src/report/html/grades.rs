//! The page of a class's grades, and each student's own.

use super::audit::add_findings;
use super::page::Page;
use crate::report::grades::{TITLE, document, rows};
use crate::score::audit::AuditSummary;
use crate::score::grades::{BotGrade, Grades};

pub fn grades_page(grades: &Grades) -> String {
    let mut page = Page::new(grades.rules);
    page.section("grades", TITLE, &document(grades));
    page.finish(TITLE, &format!("{}, seed {}", grades.rules, grades.seed))
}

pub fn feedback_page(grade: &BotGrade, audit: &AuditSummary) -> String {
    let mut page = Page::new(audit.rules);
    page.section("score", "Score", &rows([grade]));
    add_findings(&mut page, audit);
    page.finish(&format!("Feedback for {}", grade.name), &audit.rules.to_string())
}
