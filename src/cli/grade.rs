//! `referee grade`.

use super::options::{BoardArgs, BotArgs, GateArgs, names};
use super::output::{OutputArgs, print};
use super::output_file::OutputFile;
use crate::console::{self, Progress};
use crate::error::{Error, Result};
use crate::game::{Mark, Rules};
use crate::os;
use crate::record::{Seats, format_for};
use crate::report;
use crate::run::audit::Exam;
use crate::run::{Lineup, interruptible};
use crate::score::Gates;
use crate::score::grades::{BotGrade, Grades};
use crate::score::summary::Unplayed;
use crate::score::summary::{GateVerdict, Verdict};
use crate::spec::Roster;
use crate::strategy::solver;
use crate::text::count;
use crate::text::reason;
use clap::{Args, value_parser};
use futures_util::{StreamExt, TryStreamExt, stream};
use std::path::{Path, PathBuf};

#[derive(Debug, Args)]
#[command(next_help_heading = "Grading")]
pub struct GradeArgs {
    /// Addresses, or names of roster entries [default: the whole roster]
    #[arg(value_name = "BOT")]
    graded: Vec<String>,
    /// Write each bot a page of its own results and mistakes, as DIR/NAME.html
    #[arg(long, value_name = "DIR")]
    feedback: Option<PathBuf>,
    /// Bots that are graded at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=10_000))]
    concurrency: Option<u16>,
    #[command(flatten)]
    board: BoardArgs,
    #[command(flatten)]
    bots: BotArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    gates: GateArgs,
}

pub async fn grade(args: GradeArgs, roster: Roster) -> Result<Verdict> {
    let lineup = Lineup::new(roster.field(&args.graded)?, &args.bots.conditions()?)?;
    let exam = Exam::new(args.rules(&lineup)?, args.bots.seed());
    let gates = args.gates.gates(exam.rules, &names(&lineup))?;
    if !gates.is_empty() {
        lineup.require_saved_formats();
    }
    let files = args.output.files.open([])?;
    let page = |name| args.feedback.as_deref().map(|dir| open_page(dir, name)).transpose();
    let pages = names(&lineup).into_iter().map(page).collect::<Result<Vec<_>>>()?;

    let at_once = lineup.concurrency(args.concurrency.map_or_else(os::cores, usize::from));
    let progress = Progress::new("bots", 0, Some(pages.len() as u64));
    let mut unplayed = Vec::new();
    let graded = interruptible(async {
        lineup.build(0..pages.len()).await?;
        stream::iter(pages.into_iter().enumerate())
            .map(|(index, page)| grade_one(&lineup, index, &exam, &gates, page))
            .buffer_unordered(at_once)
            .inspect(|_| progress.advance())
            .map(|graded| match graded {
                Err(Error::Unplayed { bot, cause }) => {
                    let (count, cause) = (exam.positions() as u64, format!("{bot} {cause}."));
                    unplayed.push(Unplayed { bot, count, cause });
                    Ok(None)
                }
                graded => graded.map(Some),
            })
            .try_collect::<Vec<_>>()
            .await
    })
    .await;
    drop(progress);
    lineup.stop().await;
    let mut graded: Vec<_> = match graded {
        Ok(graded) => graded.into_iter().flatten().collect(),
        Err(error) => return Err(files.write_failure(error)),
    };

    graded.sort_unstable_by(|(a, _), (b, _)| b.score.total_cmp(&a.score).then(a.name.cmp(&b.name)));
    let (grades, verdicts): (Vec<_>, Vec<_>) = graded.into_iter().unzip();
    unplayed.sort_unstable_by(|a, b| a.bot.cmp(&b.bot));
    let grades = Grades {
        format: format_for(exam.rules),
        rules: exam.rules,
        seed: exam.seed,
        is_sample: exam.is_sample(),
        grades,
        unplayed,
        gates: verdicts.concat(),
    };
    let written = [
        files.junit.map(|file| file.write(&report::grades::junit(&grades))),
        files.html.map(|file| file.write(&report::html::grades_page(&grades))),
        Some(print(&report::grades::summary(&grades, args.output.format))),
    ];
    written.into_iter().flatten().collect::<Result<()>>()?;
    if let Some(first) = grades.unplayed.first() {
        let bots = count(grades.unplayed.len() as u64, "bot");
        return Err(Error::Run(format!("{} That leaves {bots} without a grade", first.cause)));
    }
    Ok(Verdict::worst(grades.gates.iter().map(|gate| gate.verdict)))
}

async fn grade_one(
    lineup: &Lineup,
    index: usize,
    exam: &Exam,
    gates: &Gates,
    page: Option<OutputFile>,
) -> Result<(BotGrade, Vec<GateVerdict>)> {
    let player = &lineup.players[index];
    if let Some(failed) = lineup.prepare(index, exam.rules, Mark::X).await? {
        console::warn(&failed.problem);
    }
    let audit = exam.sit(player).await?;
    player.bot.stop().await;

    let is_subject = gates.subject.as_ref().is_none_or(|subject| *subject == *player.name);
    let gates = if is_subject { gates.clone() } else { Gates::default() };
    let summary = audit.summary(&Gates { min_score: None, ..gates.clone() }, None);
    let abilities = player.abilities;
    let grade = BotGrade::new(&audit, &summary, abilities.seats, !abilities.from_position);
    if let Some(page) = page {
        page.write(&report::html::feedback_page(&grade, &summary))?;
    }
    let verdicts = summary.gates.into_iter().chain(grade.gate(&gates)).collect();
    Ok((grade, verdicts))
}

impl GradeArgs {
    fn rules(&self, lineup: &Lineup) -> Result<Rules> {
        if lineup.players.is_empty() {
            return Err(Error::Usage("name the bots to grade, or give --roster FILE".into()));
        }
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
                abilities if abilities.seats == Seats::None => {
                    "can take neither seat; remove its `seats`"
                }
                _ => continue,
            };
            return Err(Error::Usage(lineup.describe(index, problem)));
        }
        Ok(rules)
    }
}

fn open_page(dir: &Path, name: &str) -> Result<OutputFile> {
    std::fs::create_dir_all(dir).map_err(|error| {
        Error::Usage(format!("--feedback: {} cannot be made: {}", dir.display(), reason(&error)))
    })?;
    let name = name.replace('%', "%25").replace('/', "%2F");
    OutputFile::open(&dir.join(name + ".html"), &[])
}
