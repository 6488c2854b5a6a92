//! What a student should fix, most important first, in words that need no manual.

use super::board::{self, Grid};
use super::document::{Document, Tone};
use super::thoughts::printable_lines;
use crate::game::notation::parse_board;
use crate::game::{Cell, Mark, Rules};
use crate::record::{Fault, FaultKind};
use crate::score::grades::{Feedback, Status};
use crate::score::skills::{Mistake, Skill};
use crate::score::summary::FaultCount;
use crate::text::{count, shorten};

const MAX_LINES: usize = 30;

#[derive(Default)]
pub struct Lesson {
    pub title: String,
    pub sentences: Vec<String>,
    /// What the compiler or the program printed. Already safe to show.
    pub output: String,
    pub board: Option<Example>,
    /// The call or line that the bot got, and its answer.
    pub exchange: Vec<(&'static str, String)>,
}

pub struct Example {
    pub cells: Vec<Option<Mark>>,
    pub wrong: Vec<Cell>,
    pub better: Vec<Cell>,
}

impl Lesson {
    /// For plain text. A page draws the board itself.
    pub fn document(self, rules: Rules) -> Document {
        let mut document = Document::default();
        document.heading(Tone::Plain, self.title);
        self.sentences.into_iter().for_each(|sentence| document.text(sentence));
        document.figure(self.output);
        if let Some(Example { cells, wrong, .. }) = self.board {
            document.figure(board::draw_cells(Grid::from(rules), &cells, &wrong));
        }
        document.fields(self.exchange);
        document
    }
}

pub fn skill_title(skill: Skill) -> &'static str {
    match skill {
        Skill::TakesAWin => "Takes a win",
        Skill::Blocks => "Blocks",
        Skill::MakesAFork => "Makes a fork",
        Skill::StopsAFork => "Stops a fork",
        Skill::LooksAhead => "Looks further ahead",
        Skill::MovesLegally => "Moves where any move will do",
    }
}

/// Empty for a faultless bot.
pub fn of(feedback: &Feedback, rules: Rules) -> Vec<Lesson> {
    let mut faults: Vec<&FaultCount> = feedback.audit.iter().flat_map(|it| &it.faults).collect();
    faults.sort_by_key(|faults| std::cmp::Reverse(faults.count));
    if feedback.grade.status != Status::Graded {
        return vec![of_status(feedback, faults.first().map(|it| &it.example), rules)];
    }
    let mistakes = feedback.marked.mistakes.iter().map(|(&skill, it)| of_mistake(skill, it, rules));
    faults.into_iter().map(|faults| of_fault(faults, feedback, rules)).chain(mistakes).collect()
}

fn of_status(feedback: &Feedback, fault: Option<&Fault>, rules: Rules) -> Lesson {
    let problem =
        format!("Your submission {}.", feedback.grade.problem.as_deref().unwrap_or_default());
    let output = fault.and_then(|it| it.build_output.as_ref().or(it.stderr.as_ref()));
    let output = output
        .map(|it| lines(it, feedback.grade.status == Status::DidNotBuild))
        .unwrap_or_default();
    let or_problem = |advice: &str| if output.is_empty() { problem.clone() } else { advice.into() };
    let (title, sentences) = match feedback.grade.status {
        Status::DidNotBuild => (
            "Your program did not compile",
            vec![or_problem("Start with the first error, since it may cause the others.")],
        ),
        Status::DidNotLoad => (
            "Your program did not start",
            vec![or_problem("It stopped with this error before its first move.")],
        ),
        Status::Missing => ("No program was found", vec![problem]),
        _ => {
            let advice = "Check that it takes the board and gives its move as the assignment says, or ask your teacher to look at it.";
            ("Your program could not be graded automatically", vec![problem, advice.into()])
        }
    };
    let asked = fault.filter(|it| {
        feedback.grade.status == Status::UnknownFormat && it.kind != FaultKind::Unreachable
    });
    Lesson {
        title: title.into(),
        sentences,
        output,
        board: asked.and_then(|fault| example(fault, rules)),
        exchange: asked.map(|fault| exchange(fault, feedback.is_program)).unwrap_or_default(),
    }
}

fn of_fault(faults: &FaultCount, feedback: &Feedback, rules: Rules) -> Lesson {
    let fault = &faults.example;
    let has_crashed = matches!(fault.kind, FaultKind::Refused | FaultKind::Disconnected);
    let title = match fault.kind {
        _ if has_crashed => "Your program crashed",
        FaultKind::Timeout => "Your program took too long",
        FaultKind::Malformed | FaultKind::Oversized => "Your program's answer was not a move",
        kind if kind.is_wrong_move() => "Your program made an illegal move",
        _ => "Your program did not answer",
    };
    let what = fault.message.strip_prefix(&fault.bot).unwrap_or(&fault.message);
    let times = count(faults.count, "position");
    let mut sentences = vec![format!(
        "This happened in {times}. Playing {} on the board below, it{what}",
        fault.seat
    )];
    sentences.extend(fault.exit.iter().map(|exit| match fault.is_segmentation_fault() {
        true => "That was a segmentation fault: look for a bad index or pointer.".into(),
        false => format!("It ended with {exit}."),
    }));
    if fault.kind == FaultKind::Timeout && feedback.grade.marks.right == 0 {
        sentences.push(match feedback.is_program {
            true => "If it does print its move, end the line and flush the output, as with fflush(stdout) in C. Otherwise look for a loop that never ends.".into(),
            false => "Look for a loop that never ends.".into(),
        });
    }
    Lesson {
        title: title.into(),
        sentences,
        output: fault.stderr.as_deref().map(|it| lines(it, false)).unwrap_or_default(),
        board: example(fault, rules),
        exchange: exchange(fault, feedback.is_program),
    }
}

fn of_mistake(skill: Skill, mistake: &Mistake, rules: Rules) -> Lesson {
    let (title, why) = match skill {
        Skill::TakesAWin => ("Your program missed a win", "It could have completed a row."),
        Skill::Blocks => {
            ("Your program did not block", "Its opponent is one move from completing a row.")
        }
        Skill::MakesAFork => {
            ("Your program missed a fork", "It could have threatened two rows at once, and won.")
        }
        Skill::StopsAFork => (
            "Your program allowed a fork",
            "A fork threatens two rows at once, so only one can be blocked.",
        ),
        _ => (
            "Your program did not look far enough ahead",
            "Against the best replies, its move leads to a worse result.",
        ),
    };
    let Mistake { position, played, best, count: times } = mistake;
    // A slower win is as right, but is not what the sentence above speaks of.
    let is_shown =
        |cell: &Cell| skill != Skill::TakesAWin || position.wins_at(*cell, position.turn());
    let best: Vec<Cell> = best.iter().copied().filter(is_shown).collect();
    let name = |cell: &Cell| crate::game::notation::cell_text(rules.size, *cell);
    let better: Vec<String> = best.iter().map(name).collect();
    let sentences = vec![
        format!("This happened in {}. {why}", count(*times, "position")),
        format!(
            "Given the board below, it played {} at {} (row, column). Better: {}.",
            position.turn(),
            name(played),
            better.join(" or ")
        ),
    ];
    let cells = position.after(*played).cells().to_vec();
    let board = Some(Example { cells, wrong: vec![*played], better: best });
    Lesson { title: title.into(), sentences, board, ..Lesson::default() }
}

fn example(fault: &Fault, rules: Rules) -> Option<Example> {
    let cells = parse_board(&fault.board).filter(|cells| cells.len() == rules.size.cells())?;
    Some(Example { cells, wrong: fault.cell.into_iter().collect(), better: Vec::new() })
}

fn exchange(fault: &Fault, is_program: bool) -> Vec<(&'static str, String)> {
    let labels = if is_program { ["It read", "It printed"] } else { ["It got", "It gave"] };
    let parts = labels.into_iter().zip([&fault.sent, &fault.reply]);
    parts
        .filter_map(|(label, text)| {
            Some((label, shorten(text.as_ref()?.trim_end_matches('\n'), 400).into()))
        })
        .collect()
}

/// A compiler's first lines, or a traceback's last.
fn lines(output: &str, is_from_start: bool) -> String {
    let all = printable_lines(output);
    let start = if is_from_start { 0 } else { all.len().saturating_sub(MAX_LINES) };
    all[start..all.len().min(start + MAX_LINES)].join("\n")
}
