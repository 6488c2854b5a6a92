//! The scheduler of a knockout. A tie begins as soon as both of its bots are known.

use super::scheduler::{Next, ScheduledGame, Scheduler};
use crate::game::BySeat;
use crate::record::{Bracket, GameRecord};
use std::ops::Range;
use std::time::Duration;

pub struct Knockout {
    bracket: Bracket,
    /// For each tie that has any, the games that have not been started.
    unstarted: Vec<Range<u64>>,
    /// Each bot's games in flight, and the most that it can take.
    loads: Vec<usize>,
    limits: Vec<usize>,
}

impl Knockout {
    pub fn new(bracket: Bracket, limits: Vec<usize>) -> Knockout {
        Knockout { bracket, unstarted: Vec::new(), loads: vec![0; limits.len()], limits }
    }

    /// Passes over the games that the record holds.
    fn skip_played(&mut self, index: usize) {
        let games = &mut self.unstarted[index];
        while !games.is_empty() && self.bracket.has_counted(games.start) {
            games.start += 1;
        }
        if games.is_empty() {
            self.unstarted.remove(index);
        }
    }
}

impl Scheduler for Knockout {
    fn replay(&mut self, game: &GameRecord) -> bool {
        self.bracket.add(game)
    }

    fn begin(&mut self) -> Vec<bool> {
        self.unstarted = self.bracket.contested().map(|tie| tie.games.clone()).collect();
        for index in (0..self.unstarted.len()).rev() {
            self.skip_played(index);
        }
        let mut is_due = vec![false; self.limits.len()];
        for tie in self.bracket.contested().filter(|tie| tie.result.is_none()) {
            for side in tie.sides.iter().flatten() {
                is_due[side.bot] = true;
            }
        }
        is_due
    }

    /// Takes the earliest of the ties with the fewest games in flight.
    fn next(&mut self, is_held: &dyn Fn(usize) -> bool) -> Next {
        let is_free = |bot: usize| self.loads[bot] < self.limits[bot] && !is_held(bot);
        let ready = self.unstarted.iter().enumerate().filter_map(|(index, games)| {
            let (bots, round) = self.bracket.draw(games.start)?;
            let game = ScheduledGame { number: games.start, bots, round };
            (is_free(bots.x) && is_free(bots.o)).then_some((index, game))
        });
        let Some((index, game)) = ready.min_by_key(|(_, game)| self.loads[game.bots.x]) else {
            return if self.unstarted.is_empty() { Next::Done } else { Next::Wait };
        };
        self.loads[game.bots.x] += 1;
        self.loads[game.bots.o] += 1;
        self.unstarted[index].start += 1;
        self.skip_played(index);
        Next::Play(game)
    }

    fn finish(&mut self, game: &GameRecord, _: BySeat<Duration>) {
        if let Some((bots, _)) = self.bracket.draw(game.game) {
            self.abandon(bots);
        }
        self.bracket.add(game);
    }

    fn abandon(&mut self, bots: BySeat<usize>) {
        self.loads[bots.x] -= 1;
        self.loads[bots.o] -= 1;
    }

    fn unstarted_games(&self, bot: usize) -> u64 {
        let plays = |game: &u64| {
            self.bracket.draw(*game).is_some_and(|(it, _)| [it.x, it.o].contains(&bot))
        };
        let games = self.unstarted.iter().cloned().flatten();
        games.filter(|&game| !self.bracket.has_counted(game)).filter(plays).count() as u64
    }
}
