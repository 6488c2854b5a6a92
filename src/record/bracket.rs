//! Who meets whom in a knockout, as it follows from the games so far.

use super::damage::Damage;
use super::schedule::check_draw;
use super::{GameRecord, GameSet, Header, RunKind};
use crate::game::{BySeat, Mark};
use serde::Serialize;
use std::ops::Range;

/// The header's bots are the seeds, best first. Games are numbered tie by tie and round by round.
#[derive(Debug)]
pub struct Bracket {
    /// Round by round, each from the top. The winners of two neighbours meet in the next round.
    ties: Vec<Tie>,
    /// Indices of the ties that are no byes.
    contested: Vec<usize>,
    games_per_tie: u64,
    counted: GameSet,
}

#[derive(Debug, Clone, Default)]
pub struct Tie {
    /// Upper and lower. `None` until it is known, and for the empty place of a bye.
    pub sides: [Option<Side>; 2],
    /// The numbers of its games. A bye has none.
    pub games: Range<u64>,
    pub played: u64,
    /// The bot that goes through, and why.
    pub result: Option<(usize, DecidedBy)>,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Side {
    pub bot: usize,
    pub half_points: u64,
    pub forfeits: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum DecidedBy {
    Points,
    Forfeits,
    Seed,
    Bye,
}

impl Bracket {
    /// `None` unless the run is a knockout.
    pub fn of(header: &Header) -> Option<Bracket> {
        if header.kind != RunKind::Knockout {
            return None;
        }
        let bots = header.bots.len();
        let places = seeding(bots.next_power_of_two());
        let mut bracket = Bracket {
            ties: vec![Tie::default(); places.len() - 1],
            contested: Vec::new(),
            games_per_tie: header.games? / (bots as u64 - 1),
            counted: GameSet::default(),
        };
        for (place, &bot) in places.iter().enumerate().filter(|(_, bot)| **bot < bots) {
            bracket.ties[place / 2].sides[place % 2] = Some(Side { bot, ..Side::default() });
        }
        for index in 0..bracket.ties.len() {
            if index < places.len() / 2 && places[2 * index + 1] >= bots {
                bracket.decide(index, places[2 * index], DecidedBy::Bye);
                continue;
            }
            let first = bracket.contested.len() as u64 * bracket.games_per_tie + 1;
            bracket.ties[index].games = first..first + bracket.games_per_tie;
            bracket.contested.push(index);
        }
        Some(bracket)
    }

    /// From the first round to the final.
    pub fn rounds(&self) -> Vec<&[Tie]> {
        let (mut rounds, mut rest) = (Vec::new(), &self.ties[..]);
        while !rest.is_empty() {
            let (round, later) = rest.split_at(rest.len().div_ceil(2));
            rounds.push(round);
            rest = later;
        }
        rounds
    }

    /// The ties that are no byes, in the order of their games.
    pub fn contested(&self) -> impl Iterator<Item = &Tie> {
        self.contested.iter().map(|&index| &self.ties[index])
    }

    pub fn has_counted(&self, game: u64) -> bool {
        self.counted.contains(game)
    }

    /// The bots of a game and the round of its opening, once both bots are known. The higher seed
    /// is X first, and each opening is played from both seats.
    pub fn draw(&self, game: u64) -> Option<(BySeat<usize>, u64)> {
        let tie = &self.ties[self.tie_of(game)?];
        let (upper, lower) = (tie.sides[0]?.bot, tie.sides[1]?.bot);
        let (higher_seed, lower_seed) = (upper.min(lower), upper.max(lower));
        let index = game - tie.games.start;
        let bots = match index % 2 {
            0 => BySeat { x: higher_seed, o: lower_seed },
            _ => BySeat { x: lower_seed, o: higher_seed },
        };
        Some((bots, index / 2))
    }

    /// Says how a game differs from the one that is drawn under its number.
    pub fn check(&self, header: &Header, game: &GameRecord) -> Result<(), Damage> {
        let drawn = self.draw(game.game).ok_or(Damage::NotInBracket)?;
        check_draw(header, game, drawn)
    }

    /// Returns whether the game counted: one that is not drawn yet, or came before, does not.
    pub fn add(&mut self, game: &GameRecord) -> bool {
        let (Some(index), Some((bots, _))) = (self.tie_of(game.game), self.draw(game.game)) else {
            return false;
        };
        if !self.counted.insert(game.game) {
            return false;
        }
        let tie = &mut self.ties[index];
        for side in tie.sides.iter_mut().flatten() {
            let seat = if side.bot == bots.x { Mark::X } else { Mark::O };
            side.half_points += u64::from(game.half_points(seat));
            side.forfeits += u64::from(game.fault(seat).is_some());
        }
        tie.played += 1;
        if let [Some(upper), Some(lower)] = tie.sides
            && tie.played == self.games_per_tie
        {
            let (winner, reason) = winner(upper, lower);
            self.decide(index, winner, reason);
        }
        true
    }

    fn tie_of(&self, game: u64) -> Option<usize> {
        self.contested.get((game.checked_sub(1)? / self.games_per_tie) as usize).copied()
    }

    fn decide(&mut self, index: usize, bot: usize, reason: DecidedBy) {
        self.ties[index].result = Some((bot, reason));
        let next = self.ties.len().div_ceil(2) + index / 2;
        if let Some(next) = self.ties.get_mut(next) {
            next.sides[index % 2] = Some(Side { bot, ..Side::default() });
        }
    }
}

fn winner(a: Side, b: Side) -> (usize, DecidedBy) {
    let (is_first, reason) = if a.half_points != b.half_points {
        (a.half_points > b.half_points, DecidedBy::Points)
    } else if a.forfeits != b.forfeits {
        (a.forfeits < b.forfeits, DecidedBy::Forfeits)
    } else {
        (a.bot < b.bot, DecidedBy::Seed)
    };
    (if is_first { a.bot } else { b.bot }, reason)
}

/// The seed at each place of the first round, from 0, so that the best seeds meet last.
fn seeding(places: usize) -> Vec<usize> {
    let mut seeds = vec![0];
    while seeds.len() < places {
        let last = 2 * seeds.len() - 1;
        seeds = seeds.iter().flat_map(|&seed| [seed, last - seed]).collect();
    }
    seeds
}
