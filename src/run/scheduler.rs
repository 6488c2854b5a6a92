//! A way of pairing bots: it is asked for the next game, and told how each one went.

use crate::game::BySeat;
use crate::record::GameRecord;
use std::time::Duration;

pub struct ScheduledGame {
    pub number: u64,
    /// Indices into the header's bots.
    pub bots: BySeat<usize>,
    /// It chooses the opening.
    pub round: u64,
}

pub enum Next {
    Play(ScheduledGame),
    /// Nothing can start until a game in flight, or a wait for a bot, has finished.
    Wait,
    /// Every game has been started.
    Done,
}

pub trait Scheduler {
    /// Takes a game that the record already holds. Returns false if it has had that one before.
    fn replay(&mut self, game: &GameRecord) -> bool;

    /// Called once, after the record has been replayed. Says whether each bot has games left.
    fn begin(&mut self) -> Vec<bool>;

    /// A bot that `is_held` is being waited for, and gets no game.
    fn next(&mut self, is_held: &dyn Fn(usize) -> bool) -> Next;

    /// `taken` is the time that each side took.
    fn finish(&mut self, game: &GameRecord, taken: BySeat<Duration>);

    /// Frees the bots of a game that is left unplayed. It is not started again.
    fn abandon(&mut self, bots: BySeat<usize>);

    /// How many games of this bot are known to be due, and have not been started.
    fn unstarted_games(&self, bot: usize) -> u64;
}
