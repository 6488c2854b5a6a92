//! The bots that `grade` and `tournament` are given: addresses, a roster's entries, and downloads.

use super::options::BoardArgs;
use crate::class::{Class, NoProgram, Person, Reading};
use crate::console::{self, Progress};
use crate::error::Result;
use crate::os;
use crate::run::class::{Candidate, candidates, settle};
use crate::run::{Conditions, Lineup, interruptible};
use crate::score::grades::Status;
use crate::spec::{BotSpec, Roster};
use crate::text::{quoted, shorten};
use futures_util::{StreamExt, TryStreamExt, stream};
use std::path::Path;

/// A student of a download, or one for whom the roster found no file.
pub struct Enrolled {
    pub name: String,
    pub person: Person,
    pub is_late: Option<bool>,
    /// Why they have no bot: the end of a sentence about their submission.
    pub problem: Option<(Status, String)>,
    candidates: Vec<Candidate>,
}

#[derive(Default)]
pub struct Field {
    /// Those of students are added by `settle`.
    pub specs: Vec<BotSpec>,
    pub students: Vec<Enrolled>,
    /// It is everyone, and not a few who were picked out.
    pub is_whole_class: bool,
    /// They hold the students' files for as long as the run lasts.
    classes: Vec<Class>,
}

impl Field {
    pub fn read(words: &[String], roster: &Roster, reading: Reading<'_>) -> Result<Field> {
        let mut field = Field::default();
        if words.is_empty() {
            (field.specs, field.is_whole_class) = (roster.bots.clone(), true);
            field.students.extend(roster.unmatched.iter().map(|name| Enrolled {
                name: name.clone(),
                person: Person { name: name.clone(), ..Person::default() },
                is_late: None,
                problem: Some((Status::Missing, "has no file that the roster asks for".into())),
                candidates: Vec::new(),
            }));
        }
        for word in words {
            match roster.is_download(word) {
                true => field.enrol(Class::read(Path::new(word), reading)?, roster)?,
                false => field.specs.extend(roster.sweep_or_bot(word)?),
            }
        }
        Ok(field)
    }

    fn enrol(&mut self, class: Class, roster: &Roster) -> Result<()> {
        if !class.left_out.is_empty() {
            let names = shorten(&class.left_out.join(", "), 300).into_owned();
            console::warn(&format!("these are no student's, and are left out: {names}"));
        }
        for student in &class.students {
            let candidates = candidates(&class, student, roster)?;
            let status = |it: &NoProgram| {
                if it.is_missing() { Status::Missing } else { Status::UnknownFormat }
            };
            let problem = match &student.ways {
                Err(problem) => Some((status(problem), problem.to_string())),
                Ok(ways) if candidates.is_empty() => {
                    let file =
                        quoted(&ways[0].file.file_name().unwrap_or_default().to_string_lossy());
                    Some((
                        Status::UnknownFormat,
                        format!("has {file}, in a language that needs an address in a roster"),
                    ))
                }
                Ok(_) => None,
            };
            let (name, person) = (student.name.clone(), student.person.clone());
            self.students.push(Enrolled {
                name,
                person,
                is_late: student.is_late,
                problem,
                candidates,
            });
        }
        self.is_whole_class |= !class.is_single;
        self.classes.push(class);
        Ok(())
    }

    /// Builds the students' programs and finds how to talk to them.
    pub async fn settle(&mut self, board: &BoardArgs, conditions: &Conditions) -> Result<()> {
        if self.classes.is_empty() {
            return Ok(());
        }
        let likeliest =
            self.students.iter().filter_map(|it| Some(it.candidates.first()?.spec.clone()));
        let rules = board.rules_for(&Lineup::new(
            self.specs.iter().cloned().chain(likeliest).collect(),
            conditions,
        )?)?;
        let progress = Progress::new("submissions read", 0, Some(self.students.len() as u64));
        let settling = stream::iter(self.students.iter().enumerate())
            .map(async |(index, it)| Ok((index, settle(&it.candidates, conditions, rules).await?)))
            .buffer_unordered(os::cores())
            .inspect(|_| progress.advance());
        let mut settled: Vec<(usize, Option<BotSpec>)> =
            interruptible(settling.try_collect()).await?;
        settled.sort_by_key(|(index, _)| *index);
        for (student, (_, spec)) in self.students.iter_mut().zip(settled) {
            let unknown =
                (Status::UnknownFormat, "gave no legal move in any format that was tried".into());
            match spec {
                Some(spec) => self.specs.push(spec),
                None => drop(student.problem.get_or_insert(unknown)),
            }
        }
        Ok(())
    }
}
