//! What follows from a tree of answers: the games it holds, and how bad each position can get.

use super::odds::{Fraction, Odds};
use super::summary::{Blunder, BlunderCounts, BlunderKind, Grade, SeatAudit};
use super::tree::{Question, Route, Tree};
use crate::game::notation::board_text;
use crate::game::{BySeat, Cell, Mark, Position};
use crate::score::summary::Results;
use crate::strategy::solver;
use std::collections::BTreeMap;

/// The move sequences that lead somewhere when the bot answers as it did.
#[derive(Debug, Clone, Copy)]
struct Ways {
    count: u64,
    /// That a random opponent plays one of them. `None` if it is too small to hold.
    chance: Option<Fraction>,
}

impl Default for Ways {
    fn default() -> Ways {
        Ways { count: 0, chance: Some(Fraction::ZERO) }
    }
}

impl Ways {
    fn plus(self, other: Ways) -> Ways {
        let chance = self.chance.zip(other.chance).and_then(|(a, b)| a.plus(b));
        Ways { count: self.count.saturating_add(other.count), chance }
    }
}

/// What is known about one question.
#[derive(Debug, Clone)]
struct Facts {
    ways: Ways,
    /// The first of the ways.
    route: Option<Route>,
    /// The worst result that an opponent can force from here.
    worst: Grade,
}

/// The games of one seat.
#[derive(Debug, Default)]
struct Games {
    /// `Unknown` stands for those that were not followed to the end.
    by_result: BTreeMap<Grade, Ways>,
    shortest_loss: Option<Position>,
}

pub struct Analysis<'a> {
    pub tree: &'a Tree,
    /// The questions that were answered, earliest ply first.
    pub answered: Vec<usize>,
    facts: Vec<Facts>,
    games: BySeat<Games>,
}

impl<'a> Analysis<'a> {
    pub fn new(tree: &'a Tree) -> Analysis<'a> {
        let questions = &tree.questions;
        let mut answered: Vec<usize> =
            (0..questions.len()).filter(|&number| questions[number].times_asked > 0).collect();
        answered.sort_by_key(|&number| questions[number].route.plies());
        let facts = vec![
            Facts { ways: Ways::default(), route: None, worst: Grade::Unknown };
            questions.len()
        ];
        let mut analysis = Analysis { tree, answered, facts, games: BySeat::default() };
        analysis.count_games();
        analysis.find_worst_results();
        analysis
    }

    pub fn question(&self, number: usize) -> &'a Question {
        &self.tree.questions[number]
    }

    /// Whether the bot's own answers lead to this question.
    pub fn is_reached(&self, number: usize) -> bool {
        self.facts[number].ways.count > 0
    }

    /// By a way that the bot's own answers allow, if there is one.
    pub fn position(&self, number: usize) -> Position {
        let route = self.facts[number].route.as_ref().unwrap_or(&self.question(number).route);
        route.follow(self.tree.scope.rules)
    }

    pub fn worst_result(&self, number: usize) -> Grade {
        self.facts[number].worst
    }

    pub fn shortest_loss(&self, seat: Mark) -> Option<&Position> {
        self.games[seat].shortest_loss.as_ref()
    }

    /// The bot's worst legal move here, and the value that it leaves under perfect play.
    pub fn worst_move(&self, number: usize) -> Option<(Grade, Cell)> {
        let (question, position) = (self.question(number), self.position(number));
        let value = |cell| Grade::with_perfect_play(&position.after(cell), question.seat());
        question.moves.iter().map(|&cell| (value(cell), cell)).min()
    }

    pub fn blunder(&self, number: usize) -> Option<Blunder> {
        let (position, (left, played)) = (self.position(number), self.worst_move(number)?);
        let seat = position.turn();
        Some(Blunder {
            seat,
            kind: BlunderKind::of(Grade::with_perfect_play(&position, seat), left)?,
            board: board_text(position.cells(), ' '),
            moves: position.moves().to_vec(),
            played,
            best: solver::best_moves(&position),
        })
    }

    /// `blunders` are those of all questions, by number.
    pub fn seat(&self, seat: Mark, blunders: &[(usize, Blunder)]) -> SeatAudit {
        let rules = self.tree.scope.rules;
        let is_here =
            |number: usize| self.question(number).seat() == seat && self.is_reached(number);
        let reached = || self.answered.iter().copied().filter(|&number| is_here(number));
        let [wins, ties, losses, forfeits, unknown] =
            [Grade::Win, Grade::Tie, Grade::Loss, Grade::Forfeit, Grade::Unknown]
                .map(|grade| self.games[seat].by_result.get(&grade).copied().unwrap_or_default());
        let has_varied = reached().any(|number| self.question(number).has_varied());
        let odds = match [wins, ties, losses.plus(forfeits)].map(|ways| ways.chance) {
            [Some(win), Some(tie), Some(loss)] if unknown.count == 0 && !has_varied => {
                Some(Odds { win, tie, loss })
            }
            _ => None,
        };
        let [wins, ties, losses, forfeits] = [wins, ties, losses, forfeits].map(|ways| ways.count);
        let games = wins + ties + losses + forfeits;
        let kinds = blunders.iter().filter(|(number, _)| is_here(*number)).map(|(_, b)| b.kind);
        let shortest_loss = self.shortest_loss(seat).map(|end| end.moves().to_vec());
        SeatAudit {
            value: Grade::with_perfect_play(&Position::new(rules), seat),
            positions: reached().count() as u64,
            results: Results { games, wins, ties, losses, forfeits },
            blunders: solver::can_solve(rules).then(|| BlunderCounts::of(kinds)),
            shortest_loss_plies: shortest_loss.as_ref().map(Vec::len),
            a_shortest_loss: shortest_loss.clone(),
            shortest_loss,
            against_uniform_random: odds,
        }
    }

    /// Plays on from a question as badly for the bot as its answers allow, after `first` if that
    /// is given. Returns where the game ends or is forfeited, if it was followed that far.
    pub fn play_out(&self, number: usize, first: Option<Cell>) -> Option<Position> {
        let seat = self.question(number).seat();
        let mut position = self.position(number);
        if let Some(cell) = first {
            position.play(cell).ok()?;
        }
        while position.outcome().is_none() {
            let mut choices = position.legal_moves();
            if position.turn() == seat {
                let question = self.question(self.answered_at(&position)?);
                if question.fault.is_some() {
                    break;
                }
                choices.clone_from(&question.moves);
            }
            let results = choices.into_iter().map(|cell| position.after(cell));
            position = results.min_by_key(|next| self.worst_from(next, seat))?;
        }
        Some(position)
    }

    fn answered_at(&self, position: &Position) -> Option<usize> {
        self.tree.question_at(position).filter(|&number| self.question(number).times_asked > 0)
    }

    /// From the start, passes each question's number of ways on to the positions after it.
    fn count_games(&mut self) {
        let scope = self.tree.scope;
        for seat in scope.seats.each() {
            self.arrive(
                &Position::new(scope.rules),
                seat,
                Ways { count: 1, chance: Some(Fraction::ONE) },
            );
        }
        for number in self.answered.clone() {
            let (question, ways) = (self.question(number), self.facts[number].ways);
            if ways.count == 0 {
                continue;
            }
            let (position, seat) = (self.position(number), question.seat());
            if question.fault.is_some() {
                self.games[seat].add(&position, Grade::Forfeit, ways);
            }
            for &cell in &question.moves {
                self.arrive(&position.after(cell), seat, ways);
            }
        }
    }

    fn arrive(&mut self, position: &Position, seat: Mark, ways: Ways) {
        if position.outcome().is_some() {
            self.games[seat].add(position, Grade::of(position.outcome(), seat), ways);
        } else if position.turn() != seat {
            let chance = ways.chance.and_then(|it| it.divided_by(position.legal_moves().len()));
            position.for_each_next(|next| self.arrive(next, seat, Ways { chance, ..ways }));
        } else if let Some(number) = self.answered_at(position) {
            let facts = &mut self.facts[number];
            facts.ways = facts.ways.plus(ways);
            facts.route.get_or_insert_with(|| Route::to(position));
        } else {
            self.games[seat].add(position, Grade::Unknown, ways);
        }
    }

    /// From the last ply back, so that the questions after each one are already settled.
    fn find_worst_results(&mut self) {
        for number in self.answered.clone().into_iter().rev() {
            let (question, position) = (self.question(number), self.position(number));
            let after_moves = (question.moves.iter())
                .map(|&cell| self.worst_from(&position.after(cell), question.seat()));
            let forfeit = question.fault.as_ref().map(|_| Grade::Forfeit);
            self.facts[number].worst = after_moves.chain(forfeit).min().unwrap_or(Grade::Unknown);
        }
    }

    fn worst_from(&self, position: &Position, seat: Mark) -> Grade {
        if position.outcome().is_some() {
            return Grade::of(position.outcome(), seat);
        }
        if position.turn() == seat {
            let number = self.tree.question_at(position);
            return number.map_or(Grade::Unknown, |number| self.facts[number].worst);
        }
        let mut worst = Grade::Win;
        position.for_each_next(|next| worst = worst.min(self.worst_from(next, seat)));
        worst
    }
}

impl Games {
    fn add(&mut self, end: &Position, grade: Grade, ways: Ways) {
        let sum = self.by_result.entry(grade).or_default();
        *sum = sum.plus(ways);
        let is_longer = |loss: &Position| loss.moves().len() > end.moves().len();
        if grade == Grade::Loss && self.shortest_loss.as_ref().is_none_or(is_longer) {
            self.shortest_loss = Some(end.clone());
        }
    }
}
