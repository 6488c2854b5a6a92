//! The positions that a function is asked about. A call is cheap, so there are enough of them to
//! tell a bot that knows its side from one that has been told the wrong one.

use crate::game::{Cell, Dice, Mark, Outcome, Position, Rules};
use crate::strategy::solver;
use std::cell::RefCell;
use std::rc::Rc;

/// On a larger board a bot may think for seconds, and the solver would too.
const MAX_SMALL_CELLS: usize = 9;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Skill {
    /// Both sides could win at once, so the answer shows which the bot takes itself for.
    Contest,
    Win,
    Block,
    /// Nothing is decided at once, but some moves are better than others.
    Plan,
}

pub struct Probe {
    pub position: Position,
    pub skill: Skill,
    pub good_moves: Vec<Cell>,
}

pub fn is_small(rules: Rules) -> bool {
    rules.size.cells() <= MAX_SMALL_CELLS
}

/// The contests come first. Seats alternate, O first, and every run has the same positions.
pub fn probes(rules: Rules) -> Rc<[Probe]> {
    thread_local! {
        /// A class has hundreds of functions, and one board.
        static LATEST: RefCell<Option<(Rules, Rc<[Probe]>)>> = const { RefCell::new(None) };
    }
    LATEST.with_borrow_mut(|latest| {
        latest.take_if(|(known, _)| *known != rules);
        latest.get_or_insert_with(|| (rules, draw(rules).into())).1.clone()
    })
}

fn draw(rules: Rules) -> Vec<Probe> {
    let per_seat = if is_small(rules) { 6 } else { 2 };
    let games = if is_small(rules) { 400 } else { 6 };
    let mut found: Vec<Probe> = Vec::new();
    for seed in 0..games {
        let (mut dice, mut position) = (Dice::new(seed, &[]), Position::new(rules));
        let mut passed = Vec::new();
        while position.outcome().is_none() {
            passed.push(position.clone());
            position = position.after(position.random_move(&mut dice));
        }
        // Late positions keep a plain minimax quick, and leave a wrong reading less room.
        let late = passed.into_iter().skip(3).rev().take(8);
        for probe in late.filter_map(probe) {
            let is_alike = |it: &&Probe| {
                (it.skill, it.position.turn()) == (probe.skill, probe.position.turn())
            };
            let alike: Vec<&Probe> = found.iter().filter(is_alike).collect();
            let is_new = alike.iter().all(|it| it.good_moves != probe.good_moves);
            if is_new && alike.len() < per_seat {
                found.push(probe);
            }
        }
    }
    in_turn(found)
}

fn probe(position: Position) -> Option<Probe> {
    let (legal, wins) = (position.legal_moves(), winning_moves(&position));
    let replies: Vec<Vec<Cell>> =
        legal.iter().map(|&cell| winning_moves(&position.after(cell))).collect();
    let safe: Vec<Cell> =
        legal.iter().zip(&replies).filter(|(_, it)| it.is_empty()).map(|(&cell, _)| cell).collect();
    // A cell on which both sides would win tells nothing about the bot's side.
    if replies.iter().flatten().any(|cell| wins.contains(cell)) {
        return None;
    }
    let (skill, at_once) = match (wins.is_empty(), safe.len() < legal.len()) {
        (false, true) => (Skill::Contest, wins),
        (false, false) => (Skill::Win, wins),
        (true, true) => (Skill::Block, safe),
        (true, false) => (Skill::Plan, safe),
    };
    let is_small = is_small(position.rules());
    // A minimax may put off a win that cannot escape it.
    let good_moves = if is_small { solver::best_moves(&position) } else { at_once.clone() };
    let is_telling = good_moves.len() < legal.len() && legal.len() >= 3;
    let is_plain = skill == Skill::Plan || good_moves == at_once;
    (!is_small || (is_telling && is_plain)).then_some(Probe { position, skill, good_moves })
}

fn winning_moves(position: &Position) -> Vec<Cell> {
    let win = Some(Outcome::Won(position.turn()));
    let legal = if position.outcome().is_none() { position.legal_moves() } else { Vec::new() };
    legal.into_iter().filter(|&cell| position.after(cell).outcome() == win).collect()
}

fn in_turn(probes: Vec<Probe>) -> Vec<Probe> {
    let mut counts = [[0; 2]; 4];
    let mut keyed: Vec<_> = (probes.into_iter())
        .map(|probe| {
            let seat = usize::from(probe.position.turn() == Mark::X);
            counts[probe.skill as usize][seat] += 1;
            ((probe.skill as usize, counts[probe.skill as usize][seat], seat), probe)
        })
        .collect();
    keyed.sort_unstable_by_key(|(key, _)| *key);
    keyed.into_iter().map(|(_, probe)| probe).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_skill_is_probed_from_both_seats() {
        let probes = probes(Rules::CLASSIC);
        for skill in [Skill::Contest, Skill::Win, Skill::Block, Skill::Plan] {
            for seat in Mark::BOTH {
                let is_alike = |it: &&Probe| (it.skill, it.position.turn()) == (skill, seat);
                assert!(probes.iter().filter(is_alike).count() >= 3, "{skill:?} as {seat}");
            }
        }
    }
}
