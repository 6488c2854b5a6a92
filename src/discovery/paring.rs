//! Takes out the keys that were guessed and that the bot does not read.
//!
//! A key goes only if the bot is seen to play the same without it. The format is settled by now,
//! so running out of requests here costs nothing but a longer entry.

use super::Format;
use super::asker::Asker;
use super::candidate::Candidate;
use super::readings::own_move;
use super::request::Role;
use crate::game::{Cell, Position};
use crate::protocol::dialect::{Dialect, read_reply};
use crate::strategy::solver;

const MAX_ROUNDS: usize = 3;

/// A position, and the move that the bot makes there when it is sent every key.
type Known<'a> = (&'a Position, Cell);

pub struct Paring<'s, 'a> {
    pub asker: &'s mut Asker<'a>,
    /// It has every key.
    pub whole: &'s Format,
}

impl<'a> Paring<'_, 'a> {
    /// `moves` are those of its exam.
    pub async fn pare(&mut self, candidate: Candidate, moves: &[Cell]) -> Format {
        let probes = self.asker.probes;
        let mut known: Vec<Known<'a>> = probes.exam.iter().zip(moves.iter().copied()).collect();
        let mut fewest = candidate;
        if fewest.keys.len() > 1 && !known.is_empty() {
            for position in &probes.open {
                let cell = self.move_of(&self.whole.dialect, position).await;
                known.extend(cell.map(|cell| (position, cell)));
            }
            fewest = self.fewest_keys(fewest, &known).await;
        }
        Format { dialect: self.dialect(&fewest), ..self.whole.clone() }
    }

    /// Most bots refuse a request that lacks a key, so each step asks just one question. Where the
    /// result plays differently, the steps are taken again, with that position as a question.
    async fn fewest_keys(&mut self, mut all: Candidate, known: &[Known<'a>]) -> Candidate {
        let mut telling = Vec::new();
        loop {
            let fewer = self.drop_keys(all.clone(), known[0].0, &telling).await;
            let Some(difference) = self.difference(&fewer, known).await else { return fewer };
            if telling.is_empty() {
                all = self.drop_board_keys(all, &fewer, known).await;
            }
            // A bot that does not repeat itself cannot be seen to play the same.
            if telling.len() == MAX_ROUNDS
                || self.difference(&all, &[difference; 3]).await.is_some()
            {
                return all;
            }
            telling.push(difference);
        }
    }

    /// A bot that still moves legally in crowded positions has its board.
    async fn drop_board_keys(
        &mut self,
        all: Candidate,
        few: &Candidate,
        known: &[Known<'a>],
    ) -> Candidate {
        let mut fewer = all.clone();
        fewer.keys.retain(|key| key.role != Role::Board || few.keys.contains(key));
        for (position, _) in known {
            if self.move_of(&self.dialect(&fewer), position).await.is_none() {
                return all;
            }
        }
        fewer
    }

    /// Splits each group of keys without which it has no move in `first`, or another in `telling`.
    async fn drop_keys(
        &mut self,
        mut candidate: Candidate,
        first: &Position,
        telling: &[Known<'a>],
    ) -> Candidate {
        let guessed = candidate.keys.iter().filter(|key| !matches!(key.role, Role::Fixed(_)));
        let (boards, sides): (Vec<_>, Vec<_>) =
            guessed.cloned().partition(|key| key.role == Role::Board);
        let mut groups = vec![sides, boards];
        while let Some(mut group) = groups.pop() {
            let fewer = candidate.without(&group);
            let is_enough = match telling {
                _ if group.is_empty() || !fewer.has_board() => false,
                [] => self.move_of(&self.dialect(&fewer), first).await.is_some(),
                _ => self.difference(&fewer, telling).await.is_none(),
            };
            if is_enough {
                candidate = fewer;
            } else if group.len() > 1 {
                let less_likely = group.split_off(group.len().div_ceil(3));
                groups.extend([group, less_likely]);
            }
        }
        candidate
    }

    /// The first position in which it plays otherwise than with every key.
    async fn difference(
        &mut self,
        candidate: &Candidate,
        known: &[Known<'a>],
    ) -> Option<Known<'a>> {
        let dialect = self.dialect(candidate);
        for &(position, usual) in known {
            match self.move_of(&dialect, position).await {
                Some(cell)
                    if cell == usual || self.is_left_to_chance(position, usual, cell).await => {}
                _ => return Some((position, usual)),
            }
        }
        None
    }

    /// Many a bot draws its move where nothing is to be won or blocked, or among the best.
    async fn is_left_to_chance(&mut self, position: &Position, usual: Cell, other: Cell) -> bool {
        if !self.asker.probes.open.iter().any(|open| std::ptr::eq(open, position)) {
            return false;
        }
        let best = solver::best_moves(position);
        for _ in 0..4 {
            match self.move_of(&self.whole.dialect, position).await {
                Some(cell) if cell == usual => {}
                Some(cell) => {
                    return best.contains(&other)
                        || !(best.contains(&usual) && best.contains(&cell));
                }
                None => return false,
            }
        }
        false
    }

    fn dialect(&self, candidate: &Candidate) -> Dialect {
        Dialect { replies: self.whole.dialect.replies.clone(), ..candidate.dialect() }
    }

    async fn move_of(&mut self, dialect: &Dialect, position: &Position) -> Option<Cell> {
        let heard = self.asker.ask(dialect, position).await.filter(|heard| heard.is_success())?;
        let answer = read_reply(dialect, self.whole.coordinates, position, heard.text.as_bytes());
        own_move(position, &answer.ok()?)
    }
}
