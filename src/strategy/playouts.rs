//! An opponent for games that are no race to a row: Monte Carlo tree search, which needs nothing but
//! the rules. It counts work and not time, so a seed repeats it.

use super::solver;
use crate::game::{Cell, Dice, Outcome, Position};
use std::ops::Range;

/// In the units of `Tree::work`: about 50 ms in a release build.
const BUDGET: usize = 1_800_000;

/// What playing a move costs, where listing one costs 1.
const WORK_PER_MOVE: usize = 16;

/// How much a move that has been tried little is favoured over one that has done well.
const EXPLORATION: f64 = 0.7;

pub fn choose(position: &Position, dice: &mut Dice) -> Cell {
    let candidates = candidates(position);
    if let [only] = candidates[..] {
        return only;
    }
    let mut tree = Tree { nodes: vec![Node::default()], work: 0 };
    tree.expand(0, candidates, dice);
    while tree.work < BUDGET {
        tree.visit(0, &mut position.clone(), dice);
    }
    let moves = &tree.nodes[tree.nodes[0].children.clone()];
    moves.iter().max_by_key(|node| node.visits).expect("the position is unfinished").cell
}

/// A win, or else the sound moves that neither lose nor let the opponent win at once, if there are any.
fn candidates(position: &Position) -> Vec<Cell> {
    let (sound, mut safe) = (solver::sound_moves(position), Vec::new());
    for &cell in &sound {
        let next = position.after(cell);
        if next.outcome() == Some(Outcome::Won(position.turn())) {
            return vec![cell];
        }
        let allows_win = next.legal_moves().into_iter().any(|it| next.wins_at(it, next.turn()));
        if !allows_win && !position.loses_at(cell, position.turn()) {
            safe.push(cell);
        }
    }
    if safe.is_empty() { sound } else { safe }
}

/// A move, and how the games through it went for the side that made it.
#[derive(Default)]
struct Node {
    cell: Cell,
    visits: u32,
    points: f64,
    children: Range<usize>,
}

struct Tree {
    nodes: Vec<Node>,
    /// A measure of time that is the same on every machine.
    work: usize,
}

impl Tree {
    /// Plays one game on from a node, whose move has been made in `position`.
    fn visit(&mut self, node: usize, position: &mut Position, dice: &mut Dice) -> Outcome {
        let mover = position.turn().other();
        let is_new = self.nodes[node].visits == 0 && self.nodes[node].children.is_empty();
        let outcome = if is_new || position.outcome().is_some() {
            self.play_at_random(position, dice)
        } else {
            if self.nodes[node].children.is_empty() {
                self.expand(node, position.legal_moves(), dice);
            }
            let child = self.most_promising_child(node);
            self.play(position, self.nodes[child].cell, self.nodes[node].children.len());
            self.visit(child, position, dice)
        };
        self.nodes[node].visits += 1;
        self.nodes[node].points += match outcome {
            Outcome::Won(winner) => f64::from(winner == mover),
            Outcome::Tie => 0.5,
        };
        outcome
    }

    /// In random order, so that no side of the board is tried first.
    fn expand(&mut self, node: usize, mut moves: Vec<Cell>, dice: &mut Dice) {
        let first = self.nodes.len();
        while !moves.is_empty() {
            let cell = moves.swap_remove(dice.below(moves.len()));
            self.nodes.push(Node { cell, ..Node::default() });
        }
        self.nodes[node].children = first..self.nodes.len();
    }

    fn most_promising_child(&self, parent: usize) -> usize {
        let log_visits = libm::log(f64::from(self.nodes[parent].visits + 1));
        let (mut best, mut best_bound) = (parent, f64::NEG_INFINITY);
        for child in self.nodes[parent].children.clone() {
            let (visits, points) = (f64::from(self.nodes[child].visits), self.nodes[child].points);
            if visits == 0.0 {
                return child;
            }
            let bound = points / visits + EXPLORATION * (log_visits / visits).sqrt();
            if bound > best_bound {
                (best, best_bound) = (child, bound);
            }
        }
        best
    }

    fn play_at_random(&mut self, position: &mut Position, dice: &mut Dice) -> Outcome {
        loop {
            if let Some(outcome) = position.outcome() {
                return outcome;
            }
            let moves = position.legal_moves();
            self.play(position, moves[dice.below(moves.len())], moves.len());
        }
    }

    fn play(&mut self, position: &mut Position, cell: Cell, choices: usize) {
        self.work += WORK_PER_MOVE + choices;
        position.play(cell).expect("only legal moves are tried");
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::{Rules, Variant};

    fn chosen(moves: &[Cell]) -> Cell {
        let rules = Rules::of(Variant::Gravity, None, None, false).unwrap();
        choose(&Position::from_moves(rules, moves).unwrap(), &mut Dice::new(1, &[]))
    }

    #[test]
    fn it_wins_before_it_blocks() {
        assert_eq!(chosen(&[35, 41, 28, 34, 21, 27]), 14);
        assert_eq!(chosen(&[35, 41, 28, 34, 37, 27]), 20);
    }

    #[test]
    fn it_makes_a_three_that_is_open_at_both_ends() {
        assert!([36, 39].contains(&chosen(&[37, 30, 38, 31])));
    }
}
