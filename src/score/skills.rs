//! Marks a bot's answers, and sorts the positions by what a player must see in them.
//!
//! Every skill is marked by the grade's own rule: a move is right if it keeps the best result. So
//! the skills add up to the grade, and a win that is put off but not lost is no mistake.

use super::audit::Audit;
use crate::game::{Cell, Mark, Position};
use crate::strategy::solver;
use serde::Serialize;
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

/// In the order in which a student should learn them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Skill {
    TakesAWin,
    Blocks,
    MakesAFork,
    StopsAFork,
    /// Some move is a mistake, for a reason that lies deeper.
    LooksAhead,
    /// Any legal move is right.
    MovesLegally,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Marks {
    pub right: u64,
    pub positions: u64,
}

impl Marks {
    /// From 0 to 1.
    pub fn share(self) -> f64 {
        self.right as f64 / self.positions.max(1) as f64
    }

    /// Rounded down, so that only a faultless bot shows 100%.
    pub fn percent(self) -> String {
        let tenths = self.right * 1_000 / self.positions.max(1);
        format!("{}.{}%", tenths / 10, tenths % 10)
    }
}

/// The simplest position in which a bot failed at one skill, with a legal move.
#[derive(Debug, Clone)]
pub struct Mistake {
    pub position: Position,
    pub played: Cell,
    pub best: Vec<Cell>,
    /// In how many positions it made such a mistake.
    pub count: u64,
}

#[derive(Debug, Clone, Default)]
pub struct Marked {
    pub skills: BTreeMap<Skill, Marks>,
    pub mistakes: BTreeMap<Skill, Mistake>,
}

struct Solution {
    skill: Skill,
    best: Vec<Cell>,
}

/// Solves each position once for the whole class.
#[derive(Default)]
pub struct AnswerKey(RefCell<HashMap<Box<[u16]>, Solution>>);

impl AnswerKey {
    pub fn mark(&self, audit: &Audit) -> Marked {
        let (mut solutions, mut marked) = (self.0.borrow_mut(), Marked::default());
        for (position, moves) in audit.answers() {
            let Solution { skill, best } =
                solutions.entry(position.key()).or_insert_with(|| solve(&position));
            let wrong = moves.into_iter().flatten().find(|cell| !best.contains(cell));
            let marks = marked.skills.entry(*skill).or_default();
            marks.positions += 1;
            marks.right += u64::from(moves.is_some() && wrong.is_none());
            let Some(&played) = wrong else { continue };
            let this =
                |count| Mistake { position: position.clone(), played, best: best.clone(), count };
            let mistake = marked.mistakes.entry(*skill).or_insert_with(|| this(0));
            if position.moves().len() < mistake.position.moves().len() {
                *mistake = this(mistake.count);
            }
            mistake.count += 1;
        }
        marked
    }

    /// The score that a bot can expect if it picks any legal move.
    pub fn random_score(&self, positions: &[Position]) -> f64 {
        let mut solutions = self.0.borrow_mut();
        let chance = |position: &Position| {
            let solution = solutions.entry(position.key()).or_insert_with(|| solve(position));
            solution.best.len() as f64 / position.legal_moves().len() as f64
        };
        positions.iter().map(chance).sum::<f64>() / positions.len().max(1) as f64
    }
}

fn solve(position: &Position) -> Solution {
    let (me, legal, value) = (position.turn(), position.legal_moves(), solver::value(position));
    let (best, wrong): (Vec<Cell>, Vec<Cell>) =
        legal.iter().partition(|&&cell| solver::value(&position.after(cell)) == value);
    let lets_fork = |&cell: &Cell| {
        let next = position.after(cell);
        next.legal_moves().iter().any(|&reply| is_fork(&next, reply))
    };
    let skill = match () {
        () if wrong.is_empty() => Skill::MovesLegally,
        () if !position.rules().variant.is_race_to_a_row() => Skill::LooksAhead,
        () if threats(position, me) > 0 => Skill::TakesAWin,
        () if threats(position, me.other()) > 0 => Skill::Blocks,
        () if best.iter().any(|&cell| is_fork(position, cell)) => Skill::MakesAFork,
        () if wrong.iter().any(lets_fork) => Skill::StopsAFork,
        () => Skill::LooksAhead,
    };
    Solution { skill, best }
}

fn threats(position: &Position, mark: Mark) -> usize {
    position.winning_cells(mark).len()
}

/// Whether the move threatens two wins, and the other side cannot win first.
fn is_fork(position: &Position, cell: Cell) -> bool {
    let (mover, next) = (position.turn(), position.after(cell));
    threats(&next, mover) > 1 && threats(&next, mover.other()) == 0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Rules;

    #[test]
    fn a_position_tests_the_first_thing_that_a_player_must_see() {
        for (moves, skill, best) in [
            (&[0, 3, 1, 4][..], Skill::TakesAWin, &[2][..]),
            (&[0, 4, 1], Skill::Blocks, &[2]),
            (&[0, 4, 8], Skill::StopsAFork, &[1, 3, 5, 7]),
            (&[0, 1, 4, 8], Skill::MakesAFork, &[3, 6]),
            (&[0], Skill::LooksAhead, &[4]),
            (&[], Skill::MovesLegally, &[0, 1, 2, 3, 4, 5, 6, 7, 8]),
        ] {
            let solution = solve(&Position::from_moves(Rules::CLASSIC, moves).unwrap());
            assert_eq!((solution.skill, &solution.best[..]), (skill, best), "{moves:?}");
        }
    }
}
