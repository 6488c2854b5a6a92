//! Tells a change in a bot that plays at random from its luck.
//!
//! A bot that picks evenly among some moves is asked until it has shown them all, so any new move
//! is a change. One that makes some moves only rarely never shows them all: its baseline holds
//! moves that were seen just once, and lacks others like them. A new move then counts only if it
//! is too frequent to have been missed. Either kind of bot is also worse if it blunders more often.

use super::analysis::Analysis;
use super::baseline::{Baseline, Entry};
use super::chance::{NEGLIGIBLE, Shift};
use super::summary::Grade;
use super::tree::Tree;
use crate::game::Cell;
use crate::strategy::solver;
use std::collections::HashSet;

/// Standard deviations by which all positions together must have more blunders: 3 in 100,000.
const DEVIATIONS: f64 = 4.0;

/// The audit without the moves that the baseline may just have missed, if it can have missed any.
pub fn without_rare_moves(old: &Baseline, new: &Baseline, analysis: &Analysis) -> Option<Tree> {
    let blundered = |&number: &usize| {
        let position = analysis.position(number);
        old.entry(&position).is_some_and(|entry| {
            entry.leaves < Grade::with_perfect_play(&position, position.turn())
        })
    };
    if !analysis.tree.has_varied()
        || !old.has_rare_moves()
        || !analysis.answered.iter().any(blundered)
    {
        return None;
    }
    let mut tree = analysis.tree.clone();
    for &number in &analysis.answered {
        let position = analysis.position(number);
        let Some((before, now)) = old.entry(&position).zip(new.entry(&position)) else { continue };
        if before.plays.is_disjoint(&now.plays) {
            continue;
        }
        let question = &mut tree.questions[number];
        let counts = |cell: Cell| {
            before.plays.contains(&cell)
                || shift(before, now, |it| it == cell).chance() < NEGLIGIBLE
        };
        let answers = question.moves.iter().copied().zip(question.times.iter().copied());
        (question.moves, question.times) = answers.filter(|(cell, _)| counts(*cell)).unzip();
        if question.moves.is_empty() && question.fault.is_none() {
            question.times_asked = 0;
        }
    }
    Some(tree)
}

/// The questions in which the bot blunders more often than it did, one for each board.
pub fn more_blunders(old: &Baseline, new: &Baseline, analysis: &Analysis) -> Vec<(usize, Shift)> {
    let mut boards = HashSet::new();
    let of_question = |&number: &usize| {
        let position = analysis.position(number);
        let (before, now) = old.entry(&position).zip(new.entry(&position))?;
        let best = solver::best_moves(&position);
        // Of several ways to a board, the one to show is one on which the bot blunders.
        let is_telling =
            analysis.blunder(number).is_some() || now.plays.iter().all(|it| best.contains(it));
        let can_compare = is_telling && !before.plays.is_empty() && !now.plays.is_empty();
        (can_compare && !best.is_empty() && boards.insert(position.key()))
            .then(|| (number, shift(before, now, |cell| !best.contains(&cell))))
    };
    let mut shifts: Vec<(usize, Shift)> =
        analysis.answered.iter().filter_map(of_question).collect();
    let (excesses, variances): (Vec<f64>, Vec<f64>) = shifts.iter().map(|it| it.1.excess()).unzip();
    // One more, since a few blunders are far from a bell curve.
    let deviation = (variances.iter().sum::<f64>() + 1.0).sqrt();
    let is_worse_overall = excesses.iter().sum::<f64>() > DEVIATIONS * deviation;
    // A change that is spread thin is shown where it is plainest.
    let plainest = shifts.iter().map(|it| it.1.chance()).fold(1.0, f64::min);
    let limit = if is_worse_overall { plainest.max(NEGLIGIBLE) } else { NEGLIGIBLE };
    shifts.retain(|(_, shift)| shift.chance() <= limit);
    shifts
}

fn shift(before: &Entry, now: &Entry, is_hit: impl Fn(Cell) -> bool) -> Shift {
    Shift { before: before.share(&is_hit), now: now.share(&is_hit) }
}
