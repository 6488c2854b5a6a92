//! Joins the grades to the gradebook, and names the students who are in only one of the two.

use super::field::Field;
use crate::class::{Gradebook, Person};
use crate::console;
use crate::score::grades::{BotGrade, Grades, Status};
use std::collections::HashMap;

pub struct Marking {
    book: Gradebook,
    /// Each bot's rows in the gradebook, by its name.
    rows: HashMap<String, Vec<usize>>,
}

impl Marking {
    pub fn new(book: Gradebook, field: &Field, bots: &[&str]) -> Marking {
        let mut people: Vec<(&str, Person)> =
            field.students.iter().map(|it| (&*it.name, it.person.clone())).collect();
        let others = bots.iter().filter(|&&bot| field.students.iter().all(|it| it.name != bot));
        people.extend(others.map(|&bot| (bot, Person { name: bot.into(), ..Person::default() })));
        let rows = book.rows_of(&people.iter().map(|(_, person)| person).collect::<Vec<_>>());
        let named = people.iter().map(|(name, _)| name.to_string());
        let marking = Marking { rows: named.zip(rows).collect(), book };
        let strangers = people.iter().filter(|(name, _)| marking.rows[*name].is_empty());
        list(
            "handed in, but not found in the gradebook",
            strangers.map(|(_, person)| person.clone()),
        );
        let absent = marking.absent().filter(|&row| !marking.book.is_excused(row));
        list("in the gradebook, but handed nothing in", absent.map(|row| marking.book.person(row)));
        let excused = marking.rows.values().flatten().filter(|&&row| marking.book.is_excused(row));
        list(
            "handed in, but left excused in the gradebook",
            excused.map(|&row| marking.book.person(row)),
        );
        marking
    }

    fn absent(&self) -> impl Iterator<Item = usize> {
        let is_absent = |row: &usize| !self.rows.values().any(|rows| rows.contains(row));
        self.book.students().iter().copied().filter(is_absent)
    }

    /// A row for each student who handed nothing in.
    pub fn missing(&self, positions: u64) -> impl Iterator<Item = BotGrade> {
        self.absent().map(move |row| {
            let Person { name, id, .. } = self.book.person(row);
            let problem =
                if self.book.is_excused(row) { "is excused" } else { "handed nothing in" };
            BotGrade {
                id,
                ..BotGrade::without_exam(&name, Status::Missing, problem.into(), positions)
            }
        })
    }

    /// Adds what only the gradebook knows about a student.
    pub fn complete(&self, grade: &mut BotGrade) {
        if let Some(&[row, ..]) = self.rows.get(&grade.name).map(Vec::as_slice) {
            grade.late = grade.late.or(self.book.is_late(row));
            grade.id = grade.id.take().or(self.book.person(row).id);
        }
    }

    /// What the gradebook calls the student behind a bot. Canvas's files have only `adamsann`.
    pub fn full_name(&self, bot: &str) -> Option<String> {
        let &[row] = self.rows.get(bot)?.as_slice() else { return None };
        let Person { name, id, .. } = self.book.person(row);
        (Some(&name) != id.as_ref()).then_some(name)
    }

    pub fn points(&self) -> f64 {
        self.book.points
    }

    pub fn filled(&self, grades: &Grades) -> Vec<u8> {
        let scored =
            grades.grades.iter().filter_map(|it| Some((self.rows.get(&it.name)?, it.score?)));
        self.book.filled(scored.flat_map(|(rows, score)| rows.iter().map(move |&row| (row, score))))
    }
}

fn list(what: &str, people: impl Iterator<Item = Person>) {
    let describe = |person: Person| match person.id.filter(|id| *id != person.name) {
        Some(id) => format!("{} ({id})", person.name),
        None => person.name,
    };
    let mut names: Vec<String> = people.map(describe).collect();
    names.sort_unstable();
    if !names.is_empty() {
        console::warn(&format!("{what}: {}", names.join("; ")));
    }
}
