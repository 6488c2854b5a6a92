//! `referee grade`.

use super::feedback::FeedbackFolder;
use super::field::Field;
use super::marking::Marking;
use super::options::{BoardArgs, BotArgs, GateArgs, NO_SEAT, names};
use super::output::{FileArgs, Files, print, written};
use crate::class::{Gradebook, Reading};
use crate::console::{self, Progress};
use crate::error::{Error, Result};
use crate::game::Rules;
use crate::os;
use crate::record::{Seats, format_for};
use crate::report::{self, Format};
use crate::run::audit::Exam;
use crate::run::class::Grader;
use crate::run::{Lineup, interruptible};
use crate::score::Gates;
use crate::score::grades::{Basis, BotGrade, Feedback, Grades, Status, interval};
use crate::score::summary::{Unplayed, Verdict};
use crate::spec::Roster;
use crate::strategy::solver;
use crate::text::count;
use clap::{Args, ValueEnum, value_parser};
use futures_util::{StreamExt, stream};
use std::io::Write;
use std::path::PathBuf;

/// Each position costs money. This many give a score to within 7 points.
const SAMPLE_FOR_MODELS: usize = 200;
const GRADESCOPE_POINTS: f64 = 100.0;
/// Bots that are slow to start may wait while others work, up to this many for each that works.
const WAITING_PER_PLACE: usize = 8;

#[derive(Debug, Args)]
#[command(next_help_heading = "Grading")]
pub struct GradeArgs {
    /// A zip or folder of submissions, one file, addresses, or names of roster entries [default: the whole roster]
    #[arg(value_name = "PATH|BOT")]
    graded: Vec<String>,
    /// The file to run in each submission [default: the likeliest]
    #[arg(long, value_name = "FILE")]
    entry: Option<String>,
    /// A CSV file from Canvas or Moodle, which `--format csv` prints with the grades filled in
    #[arg(long, value_name = "FILE")]
    gradebook: Option<PathBuf>,
    /// The gradebook's column to fill [default: Grade]
    #[arg(long, value_name = "NAME", requires = "gradebook")]
    column: Option<String>,
    /// Full marks [default: the gradebook's own; 100 for Gradescope]
    #[arg(long, value_name = "N", value_parser = points)]
    points: Option<f64>,
    /// Grade every position, or only those that the bot's own games reach
    #[arg(long, value_enum, value_name = "WHAT", default_value = "positions", ignore_case = true)]
    by: Basis,
    /// Grade a sample of this many positions, drawn from the seed [default: all; 200 with a model]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=5_000))]
    positions: Option<u16>,
    /// Write each student a page that says what to fix, as DIR/NAME.html
    #[arg(long, value_name = "DIR")]
    feedback: Option<PathBuf>,
    /// Bots that are graded at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=10_000))]
    concurrency: Option<u16>,
    #[command(flatten)]
    board: BoardArgs,
    #[command(flatten)]
    bots: BotArgs,
    /// What goes to stdout; gradescope is one submission's results.json
    #[arg(long, value_enum, default_value = "table", ignore_case = true, help_heading = "Output")]
    format: GradeFormat,
    #[command(flatten)]
    files: FileArgs,
    #[command(flatten)]
    gates: GateArgs,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum GradeFormat {
    Table,
    Json,
    Csv,
    Markdown,
    Gradescope,
}

fn points(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|it| (0.01..=1e6).contains(it))
        .ok_or("write a number above 0, such as 10 or 2.5")
}

pub async fn grade(args: GradeArgs, roster: Roster) -> Result<Verdict> {
    if args.positions.is_some() && args.by == Basis::Games {
        return Err(Error::Usage(
            "--positions cannot be used with --by games; leave out one of them".into(),
        ));
    }
    let read = |path: &PathBuf| Gradebook::read(path, args.column.as_deref(), args.points);
    let book = args.gradebook.as_ref().map(read).transpose()?;
    let (mut field, conditions) = (args.field(&roster)?, args.bots.conditions()?);
    let files = args.files.open([])?;
    let pages = args.feedback.as_deref().map(FeedbackFolder::open).transpose()?;
    field.settle(&args.board, &conditions).await?;
    let lineup =
        Lineup::new(std::mem::take(&mut field.specs), &conditions)?.with_offered_seats().await?;
    let has_model = args.by == Basis::Positions && lineup.players.iter().any(|it| it.is_model());
    let sample = args.positions.map(usize::from).or(has_model.then_some(SAMPLE_FOR_MODELS));
    let exam = Exam::new(args.rules(&lineup)?, args.bots.seed(), args.by, sample);
    lineup.players.iter().for_each(|player| exam.announce_requests(player));
    let gates = args.gates.gates(exam.rules, &names(&lineup))?;
    if !gates.is_empty() {
        lineup.require_saved_formats();
    }
    let marking = book.map(|book| Marking::new(book, &field, &names(&lineup)));
    let grades = no_grades(&exam);
    let mut results = Results { field: &field, gates: &gates, marking, pages, grades, last: None };

    let at_once = lineup.concurrency(args.concurrency.map_or_else(os::cores, usize::from));
    let outcome = interruptible(results.gather(&lineup, &exam, at_once)).await;
    lineup.stop().await;
    match &outcome {
        Ok(()) => {
            results.pages.iter().filter(|_| field.is_whole_class).for_each(|it| it.remove_stale())
        }
        Err(Error::Interrupted) => results.note_unreached(&lineup, &exam),
        Err(error) => return Err(files.write_failure(error.clone())),
    }
    results.finish(&exam);
    outcome.and(results.write(&args, files))?;
    let grades = results.grades;
    if let Some(first) = grades.unplayed.first() {
        let bots = count(grades.unplayed.len() as u64, "bot");
        return Err(Error::Run(format!("{} That leaves {bots} without a grade", first.cause)));
    }
    Ok(Verdict::worst(grades.gates.iter().map(|gate| gate.verdict)))
}

fn no_grades(exam: &Exam) -> Grades {
    Grades {
        format: format_for(exam.rules),
        rules: exam.rules,
        seed: exam.seed,
        by: exam.by,
        is_sample: exam.is_sample(),
        random_score: exam.random_score(),
        grades: Vec::new(),
        unplayed: Vec::new(),
        gates: Vec::new(),
    }
}

/// The grades so far.
struct Results<'a> {
    field: &'a Field,
    gates: &'a Gates,
    marking: Option<Marking>,
    pages: Option<FeedbackFolder>,
    grades: Grades,
    /// That of the bot which was graded last.
    last: Option<Feedback>,
}

fn gates_for(gates: &Gates, name: &str) -> Gates {
    let is_subject = gates.subject.as_ref().is_none_or(|subject| subject == name);
    if is_subject { gates.clone() } else { Gates::default() }
}

impl Results<'_> {
    async fn gather(&mut self, lineup: &Lineup, exam: &Exam, at_once: usize) -> Result<()> {
        let (positions, gates, bots) = (exam.positions() as u64, self.gates, lineup.players.len());
        let unasked = |name: &str, status, problem| {
            Feedback::without_exam(BotGrade::without_exam(name, status, problem, positions))
        };
        for student in &self.field.students {
            if let Some((status, problem)) = student.problem.clone() {
                self.add(unasked(&student.name, status, problem))?;
            }
        }
        lineup.build(0..bots).await?;
        let (grader, progress) =
            (Grader::new(lineup, exam, at_once), Progress::new("bots", 0, Some(bots as u64)));
        let mut graded = stream::iter(0..bots)
            .map(async |index| {
                let gates = gates_for(gates, &lineup.specs[index].name);
                let mut feedback = grader.grade(index, &gates).await?;
                let grade = &mut feedback.grade;
                grade.tokens = lineup.players[index].bot.tokens();
                if exam.is_even_sample && grade.asked == positions {
                    grade.interval = Some(interval(grade.marks));
                }
                Ok(feedback)
            })
            .buffer_unordered(at_once * WAITING_PER_PLACE);
        while let Some(feedback) = graded.next().await {
            match feedback {
                Ok(feedback) => self.add(feedback)?,
                Err(Error::Unplayed { bot, cause }) if lineup.has_unknown_format(&bot) => {
                    self.add(unasked(&bot, Status::UnknownFormat, cause))?;
                }
                Err(Error::Unplayed { bot, cause }) => {
                    let cause = format!("{bot} {cause}.");
                    self.grades.unplayed.push(Unplayed { bot, count: positions, cause });
                }
                Err(error) => return Err(error),
            }
            progress.advance();
        }
        Ok(())
    }

    fn add(&mut self, mut feedback: Feedback) -> Result<()> {
        let grade = &mut feedback.grade;
        if let Some(student) = self.field.students.iter().find(|it| it.name == grade.name) {
            (grade.id, grade.late) = (student.person.id.clone(), student.is_late);
        }
        self.marking.iter().for_each(|marking| marking.complete(grade));
        feedback.gates.extend(grade.gate(&gates_for(self.gates, &grade.name)));
        if let Some(pages) = &mut self.pages {
            let name = &feedback.grade.name;
            let full_name = self.marking.as_ref().and_then(|marking| marking.full_name(name));
            let student = full_name.as_ref().unwrap_or(name);
            pages.write(name, &report::html::feedback_page(student, &feedback, &self.grades))?;
        }
        self.grades.grades.push(feedback.grade.clone());
        self.grades.gates.extend(feedback.gates.iter().cloned());
        self.last = Some(feedback);
        Ok(())
    }

    fn note_unreached(&mut self, lineup: &Lineup, exam: &Exam) {
        let Grades { grades, unplayed, .. } = &mut self.grades;
        for bot in names(lineup) {
            if grades.iter().all(|it| it.name != bot) && unplayed.iter().all(|it| it.bot != bot) {
                let cause = format!("{bot} was not finished when the run was interrupted.");
                unplayed.push(Unplayed { bot: bot.into(), count: exam.positions() as u64, cause });
            }
        }
    }

    fn finish(&mut self, exam: &Exam) {
        let Grades { grades, unplayed, gates, .. } = &mut self.grades;
        grades.extend(self.marking.iter().flat_map(|it| it.missing(exam.positions() as u64)));
        let score = |grade: &BotGrade| grade.score.unwrap_or(-1.0);
        grades.sort_by(|a, b| score(b).total_cmp(&score(a)).then(a.name.cmp(&b.name)));
        gates.sort_by_key(|gate| grades.iter().position(|it| it.name == gate.subject));
        unplayed.sort_unstable_by(|a, b| a.bot.cmp(&b.bot));
    }

    fn write(&self, args: &GradeArgs, files: Files) -> Result<()> {
        let (grades, points) =
            (&self.grades, args.points.or(self.marking.as_ref().map(Marking::points)));
        let page = files.html.map(|file| {
            let links =
                self.pages.as_ref().map(|it| it.links_from(file.path())).unwrap_or_default();
            file.write(&report::html::grades_page(grades, points, &links))
        });
        let junit = files.junit.map(|file| file.write(&report::grades::junit(grades)));
        [page, junit, Some(self.print(args.format, points))].into_iter().flatten().collect()
    }

    fn print(&self, format: GradeFormat, points: Option<f64>) -> Result<()> {
        let summary = |format| report::grades::summary(&self.grades, format, points);
        match (format, &self.marking) {
            (GradeFormat::Table, _) => print(&summary(Format::Table)),
            (GradeFormat::Markdown, _) => print(&summary(Format::Markdown)),
            (GradeFormat::Json, _) => print(&summary(Format::Json)),
            (GradeFormat::Csv, None) => print(&summary(Format::Csv)),
            // A gradebook has no room for a status, so the teacher gets the table as well.
            (GradeFormat::Csv, Some(marking)) => {
                console::line(summary(Format::Table).trim_end());
                let mut stdout = std::io::stdout().lock();
                written(
                    stdout.write_all(&marking.filled(&self.grades)).and_then(|()| stdout.flush()),
                )
            }
            (GradeFormat::Gradescope, _) => self.last.as_ref().map_or(Ok(()), |feedback| {
                print(&report::grades::gradescope(
                    feedback,
                    &self.grades,
                    points.unwrap_or(GRADESCOPE_POINTS),
                ))
            }),
        }
    }
}

impl GradeArgs {
    fn field(&self, roster: &Roster) -> Result<Field> {
        let own_files = [&self.gradebook, &self.feedback, &self.bots.roster];
        let ignored: Vec<PathBuf> = own_files.into_iter().flatten().cloned().collect();
        let is_single = self.format == GradeFormat::Gradescope;
        let reading = Reading { entry: self.entry.as_deref(), is_single, ignored: &ignored };
        let field = Field::read(&self.graded, roster, reading)?;
        match field.specs.len() + field.students.len() {
            0 => Err(Error::Usage(
                "give a zip or folder of submissions, name the bots, or give --roster FILE".into(),
            )),
            2.. if is_single => Err(Error::Usage(
                "--format gradescope is for one submission; give its folder".into(),
            )),
            _ => Ok(field),
        }
    }

    fn rules(&self, lineup: &Lineup) -> Result<Rules> {
        let rules = self.board.rules_for(lineup)?;
        if !solver::can_solve(rules) {
            return Err(Error::Usage(format!(
                "grading needs a board that can be solved, of at most 16 cells, not {}; play a tournament instead",
                rules.size
            )));
        }
        lineup.check_rules(rules)?;
        for (index, player) in lineup.players.iter().enumerate() {
            let problem = match player.abilities {
                abilities if abilities.is_person => {
                    "is a person, and an exam has thousands of positions"
                }
                abilities if abilities.seats == Seats::None => NO_SEAT,
                _ => continue,
            };
            return Err(Error::Usage(lineup.describe(index, problem)));
        }
        Ok(rules)
    }
}
