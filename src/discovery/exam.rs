//! Finds out who a bot takes itself for, and how it spells the marks.
//!
//! A bot that names a cell is legal whatever it makes of the marks, so only its play can tell.
//! Each identity sits an exam of wins and blocks. One that misses nothing is taken at once. Any
//! other must be clearly better than every identity that plays differently.

use super::asker::Asker;
use super::candidate::Candidate;
use super::trial::Trial;
use crate::game::{Cell, Position};

/// Two exams that differ by fewer misses may differ by chance.
const CLEAR_LEAD: usize = 3;
/// An identity that plays so many moves just as an earlier one did is taken to be the same.
const ENOUGH_TO_COMPARE: usize = 6;
/// Other spellings are not tried with fewer requests left.
const REQUESTS_TO_FINISH: usize = 60;

pub struct Sitting {
    pub candidate: Candidate,
    pub trial: Trial,
    moves: Vec<Cell>,
    wins_missed: usize,
    blocks_missed: usize,
}

pub enum Choice {
    One(Box<Sitting>),
    Two(Box<[Sitting; 2]>),
}

impl Sitting {
    fn misses(&self) -> usize {
        self.wins_missed + self.blocks_missed
    }
}

fn can_win(position: &Position) -> bool {
    !position.winning_cells(position.turn()).is_empty()
}

/// A win if there is one, and otherwise a block.
fn is_right(position: &Position, cell: Cell) -> bool {
    let me = position.turn();
    position.wins_at(cell, if can_win(position) { me } else { me.other() })
}

impl Asker<'_> {
    /// `candidate` gets legal moves. `others` are the same with other marks.
    pub async fn choose(&mut self, candidate: &Candidate, others: &[Candidate]) -> Option<Choice> {
        let mut sittings: Vec<Sitting> = Vec::new();
        self.sit_all(candidate, &mut sittings).await;
        for other in others {
            if sittings.iter().any(|it| it.misses() == 0) || self.requests_left < REQUESTS_TO_FINISH
            {
                break;
            }
            let takes_wins = sittings.iter().any(|it| it.wins_missed == 0);
            if self.shows_promise(other, takes_wins).await {
                self.sit_all(other, &mut sittings).await;
            }
        }
        let rank = |&at: &usize| (sittings[at].wins_missed > 0, sittings[at].misses());
        let mut best = (0..sittings.len()).min_by_key(rank)?;
        let mut rival = self.mirror(&sittings[best], &sittings);
        if sittings[best].wins_missed > 0 && sittings.len() > 1 {
            let again = self.sit(&sittings[best].candidate, &[]).await?;
            if again.moves == sittings[best].moves {
                let is_close = |it: &Sitting| it.misses() < again.misses() + CLEAR_LEAD;
                rival = rival
                    .or(sittings.iter().position(|it| it.moves != again.moves && is_close(it)));
            } else if best == 0 || !self.leads(&[&sittings[best], &again], &sittings[0]).await? {
                (best, rival) = (0, None);
            }
        }
        let mut sittings: Vec<_> = sittings.into_iter().map(Some).collect();
        let best = sittings[best].take()?;
        Some(match rival {
            Some(rival) => Choice::Two([best, sittings[rival].take()?].into()),
            None => Choice::One(best.into()),
        })
    }

    /// A bot that only blocks, given the wrong mark, looks like one that only takes its wins.
    fn mirror(&self, best: &Sitting, all: &[Sitting]) -> Option<usize> {
        let seldom_blocks = 2 * best.blocks_missed > self.probes.blocks.len();
        all.iter().position(|it| seldom_blocks && it.blocks_missed == 0)
    }

    /// For a bot that plays partly at random: whether two sittings beat two of the plainest identity.
    async fn leads(&mut self, both: &[&Sitting; 2], plainest: &Sitting) -> Option<bool> {
        let misses = both[0].misses() + both[1].misses();
        let again = self.sit(&plainest.candidate, &[]).await?;
        Some(misses + 2 * CLEAR_LEAD <= plainest.misses() + again.misses())
    }

    async fn sit_all(&mut self, candidate: &Candidate, sittings: &mut Vec<Sitting>) {
        for identity in candidate.identities() {
            if sittings.iter().all(|it| it.misses() > 0) {
                let sitting = self.sit(&identity, sittings).await;
                sittings.extend(sitting);
            }
        }
    }

    /// `None` if a move is illegal, or if it plays as in one of the `known` sittings.
    async fn sit(&mut self, candidate: &Candidate, known: &[Sitting]) -> Option<Sitting> {
        let (mut trial, exam) = (self.trial(candidate, true), &self.probes.exam);
        self.passes(&mut trial, &self.probes.quiet[..1]).await.then_some(())?;
        for (index, position) in exam.iter().enumerate() {
            self.passes(&mut trial, [position]).await.then_some(())?;
            let is_same = |it: &Sitting| it.moves.starts_with(&trial.moves()[1..]);
            let has_missed =
                || exam.iter().zip(&trial.moves()[1..]).any(|(it, &cell)| !is_right(it, cell));
            if index + 1 == ENOUGH_TO_COMPARE && known.iter().any(is_same) && has_missed() {
                return None;
            }
        }
        let moves = trial.moves().split_off(1);
        let missed = exam.iter().zip(&moves).filter(|&(it, &cell)| !is_right(it, cell));
        let (wins, blocks): (Vec<_>, Vec<_>) = missed.partition(|(it, _)| can_win(it));
        let (wins_missed, blocks_missed) = (wins.len(), blocks.len());
        Some(Sitting { candidate: candidate.clone(), trial, moves, wins_missed, blocks_missed })
    }

    /// Whether as O it takes every win, or makes every block. One miss ends it, which saves requests.
    async fn shows_promise(&mut self, candidate: &Candidate, in_blocks: bool) -> bool {
        let (mut trial, probes) = (self.trial(candidate, false), self.probes);
        if !self.passes(&mut trial, &probes.quiet[..1]).await {
            return false;
        }
        for position in if in_blocks { &probes.blocks } else { &probes.contests }.iter().step_by(2)
        {
            let is_legal = self.passes(&mut trial, [position]).await;
            if !is_legal || !trial.latest_moves().any(|cell| is_right(position, cell)) {
                return false;
            }
        }
        true
    }
}
