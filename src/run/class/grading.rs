//! Starts one bot, gives it the exam, and decides whether the outcome is a grade at all.

use crate::arbiter::{Heard, Player, Solo, Stop, Terms};
use crate::bot::Game;
use crate::error::{Error, Result};
use crate::game::notation::board_text;
use crate::game::{Mark, Position, Rules};
use crate::os;
use crate::record::{Fault, FaultKind};
use crate::run::Lineup;
use crate::run::audit::Exam;
use crate::run::prepare::has_idle_core;
use crate::score::Gates;
use crate::score::audit::{Audit, AuditSummary, Reply};
use crate::score::grades::{BotGrade, Feedback, Status};
use crate::spec::BotSpec;
use crate::text::{duration, pattern};
use regex::Regex;
use std::sync::LazyLock;
use std::time::Duration;
use tokio::sync::{Semaphore, SemaphorePermit};

/// A bot that takes longer to start, and leaves a core idle, lets another begin.
const SLOW_START: Duration = Duration::from_secs(2);

/// A student who is told to use one of these cannot know whether the teacher has it.
static MISSING_PACKAGE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"No module named '(numpy|scipy|pandas|matplotlib|sklearn|torch|tensorflow|keras|colorama|termcolor|PIL|flask|streamlit)'",
    )
});

const LACKS_MODULE: [&str; 2] = ["No module named", "Cannot find module"];

pub struct Grader<'a> {
    lineup: &'a Lineup,
    exam: &'a Exam,
    /// One for each bot that may be at work.
    places: Semaphore,
}

impl<'a> Grader<'a> {
    pub fn new(lineup: &'a Lineup, exam: &'a Exam, at_once: usize) -> Grader<'a> {
        Grader { lineup, exam, places: Semaphore::new(at_once) }
    }

    /// `gates` are those that it must pass, apart from the one on its score.
    pub async fn grade(&self, index: usize, gates: &Gates) -> Result<Feedback> {
        let (spec, player) = (&self.lineup.specs[index], &*self.lineup.players[index]);
        let mut place = self.places.acquire().await.ok();
        let failed = tokio::select! {
            failed = self.lineup.start(index, self.exam.rules) => failed?,
            never = leave_while_idle(&mut place) => never,
        };
        let mut place = if place.is_some() { place } else { self.places.acquire().await.ok() };
        let is_unknown = self.lineup.has_unknown_format(&spec.name);
        let is_program = spec.start.is_none() && spec.program().is_some() && !spec.is_function();
        let may_hang =
            failed.is_none() && spec.submission().is_some() && (is_unknown || is_program);
        let audit = match if may_hang { self.if_it_hangs(player).await? } else { None } {
            Some(audit) => Ok(audit),
            None if player.abilities.from_position => self.exam.sit(player).await,
            // A console game may spend most of its exam in pauses that are meant for a person.
            None => tokio::select! {
                audit = self.exam.sit(player) => audit,
                never = leave_while_idle(&mut place) => never,
            },
        };
        player.bot.stop().await;
        let audit = audit?;

        let mut summary = audit.summary(&Gates { min_score: None, ..gates.clone() }, None);
        summary.faults.iter_mut().for_each(|faults| shorten_paths(&mut faults.example, spec));
        let marked = self.exam.key.mark(&audit);
        let (seats, whole_games) = (player.abilities.seats, !player.abilities.from_position);
        let mut grade = BotGrade { seats, whole_games, ..BotGrade::new(&marked, &summary) };
        let failed = failed.map(|failed| without_folder(&failed.reason, spec));
        if let Some(package) = failed.as_deref().and_then(|it| MISSING_PACKAGE.captures(it)) {
            let cause = format!("needs the Python package {}, which is not installed", &package[1]);
            return Err(Error::Unplayed { bot: spec.name.clone(), cause });
        }
        let problem = match failed {
            Some(problem) if player.failed_build().is_some() => {
                Some((Status::DidNotBuild, problem))
            }
            _ if is_unknown && !is_own_doing(&summary, spec) => {
                Some((Status::UnknownFormat, "has no function that gave legal moves".into()))
            }
            // Nothing shows whether the student forgot a file, or this machine lacks a package.
            Some(problem) if LACKS_MODULE.iter().any(|words| problem.contains(words)) => {
                Some((Status::UnknownFormat, problem))
            }
            Some(problem) if summary.move_times.moves == 0 => Some((Status::DidNotLoad, problem)),
            _ => None,
        };
        if let Some((status, problem)) = problem {
            let unasked =
                BotGrade::without_exam(&spec.name, status, problem, grade.marks.positions);
            grade = BotGrade { commonest_fault: grade.commonest_fault, ..unasked };
        }
        let gates = std::mem::take(&mut summary.gates);
        Ok(Feedback { grade, marked, audit: Some(summary), gates, is_program })
    }

    /// The whole exam of a submission that has yet to move, if it is silent even where little is
    /// left to search. It gets half as long again as for a move, or else `--wait`.
    async fn if_it_hangs(&self, player: &Player) -> Result<Option<Audit>> {
        let (mut audit, rules) = (self.exam.blank(player), self.exam.rules);
        let limit = self
            .lineup
            .conditions
            .options
            .wait
            .unwrap_or(player.unscored_limit() * 3 / 2)
            .max(player.unscored_limit());
        let position = crowded(rules);
        if !player.abilities.from_position || !player.abilities.seats.allows(position.turn()) {
            return Ok(None);
        }
        let heard = player.ask_unscored(&position, limit).await;
        if heard.map_err(|failure| failure.into_error(&player.name))?
            != Heard::Fault(FaultKind::Timeout)
        {
            return Ok(None);
        }
        let fault = Fault {
            bot: player.name.to_string(),
            seat: position.turn(),
            kind: FaultKind::Timeout,
            ply: position.moves().len() + 1,
            message: format!("{} did not answer within {}.", player.name, duration(limit)),
            board: board_text(position.cells(), ' '),
            sent: None,
            reply: None,
            returned: None,
            cell: None,
            stderr: None,
            exit: None,
            build_output: None,
            log: None,
        };
        // That position may be none of a sample's.
        let asked = audit.tree.question_at(&position).map(|_| position).or(audit.tree.position(0));
        asked.inspect(|position| audit.tree.record(position, Reply::Forfeit(fault.into())));
        Ok(Some(audit))
    }
}

async fn leave_while_idle<T>(place: &mut Option<SemaphorePermit<'_>>) -> T {
    loop {
        tokio::time::sleep(SLOW_START).await;
        if has_idle_core() {
            *place = None;
        }
    }
}

/// An unfinished position in which about half of the cells are taken.
pub(super) fn crowded(rules: Rules) -> Position {
    let mut position = Position::new(rules);
    for _ in 0..(rules.size.cells() / 2).min(8) {
        let mut nexts = position.legal_moves().into_iter().map(|cell| position.after(cell));
        position = nexts.find(|next| next.outcome().is_none()).unwrap_or(position.clone());
    }
    position
}

/// Whether it crashes outright, as opposed to giving up on a line that it does not understand.
pub(super) async fn dies_of_a_signal(player: &Player, rules: Rules) -> bool {
    let game = Game::new(0, rules, 0, player.against("referee", Mark::X));
    let (mut solo, position) =
        (Solo::new(player, game, Mark::X, Terms::default()), Position::new(rules));
    match solo.ask(&position).await {
        Err(Stop::Forfeit(fault)) => fault.is_segmentation_fault(),
        _ => {
            solo.finish(&position).await;
            false
        }
    }
}

/// For a function whose format was not found: whether it would have failed however it was called.
fn is_own_doing(audit: &AuditSummary, spec: &BotSpec) -> bool {
    let reads_the_board = 2 * audit.move_times.moves > audit.positions;
    let Some(commonest) = audit.faults.iter().max_by_key(|faults| faults.count) else {
        return true;
    };
    // One that draws cells until it finds a free one hangs on any board that it misreads.
    let source =
        spec.submission().and_then(|it| std::fs::read(&it.matched).ok()).unwrap_or_default();
    let hangs = commonest.kind == FaultKind::Timeout
        && !String::from_utf8_lossy(&source).contains("random");
    let stderr = commonest.example.stderr.as_deref().unwrap_or_default();
    let errors = ["NameError", "NotImplementedError", "ZeroDivisionError", "ReferenceError"];
    reads_the_board
        || hangs
        || stderr.lines().any(|line| errors.iter().any(|it| line.starts_with(it)))
}

/// A student knows their files by name, and not by the temporary folder that held them.
fn without_folder(text: &str, spec: &BotSpec) -> String {
    let Some(root) = spec.submission().map(|it| &it.root) else { return text.into() };
    let start = |folder: &std::path::Path| folder.join("").display().to_string();
    let real = os::real_path(root).unwrap_or(root.clone());
    text.replace(&start(&real), "").replace(&start(root), "")
}

fn shorten_paths(fault: &mut Fault, spec: &BotSpec) {
    for text in [&mut fault.message].into_iter().chain(&mut fault.stderr) {
        *text = without_folder(text, spec);
    }
}
