//! What a worker is given to play, and what comes of it.

use crate::arbiter::{self, Events, Played, Player, Terms};
use crate::bot::Game;
use crate::error::Result;
use crate::game::BySeat;
use crate::record::Header;
use crate::run::openings;
use crate::run::scheduler::ScheduledGame;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// What all the games of a run share.
pub struct Plan {
    pub header: Header,
    pub terms: Terms,
}

/// Games that one worker plays in a row.
pub struct Job {
    /// From 0, in the order in which jobs are handed out.
    pub ticket: u64,
    pub worker: usize,
    pub games: Vec<Assignment>,
}

pub struct Assignment {
    pub game: ScheduledGame,
    pub withdrawn: BySeat<bool>,
}

pub struct Done {
    pub ticket: u64,
    pub worker: usize,
    pub attempts: Vec<Attempt>,
}

pub struct Attempt {
    pub bots: BySeat<usize>,
    pub played: Result<Played>,
    pub length: Duration,
}

impl Job {
    /// `player` gives this thread's player for each of its bots.
    pub async fn play(
        self,
        plan: Arc<Plan>,
        player: impl Fn(usize) -> Rc<Player>,
        events: Events,
    ) -> Done {
        let mut attempts = Vec::with_capacity(self.games.len());
        for assignment in &self.games {
            let (bots, started) = (assignment.game.bots, Instant::now());
            let played = assignment.play(&plan, bots.map(&player), &events).await;
            attempts.push(Attempt { bots, played, length: started.elapsed() });
        }
        Done { ticket: self.ticket, worker: self.worker, attempts }
    }
}

impl Assignment {
    pub fn bots(&self) -> [usize; 2] {
        [self.game.bots.x, self.game.bots.o]
    }

    async fn play(
        &self,
        Plan { header, terms }: &Plan,
        players: BySeat<Rc<Player>>,
        events: &Events,
    ) -> Result<Played> {
        let names = BySeat::from_fn(|seat| players[seat].name.clone());
        let game = Game::new(self.game.number, header.rules, header.seed, names);
        let opening = openings::of_round(header, self.game.round)?;
        let players = BySeat::from_fn(|seat| &*players[seat]);
        arbiter::play(players, game.one_of(header.games), opening, *terms, self.withdrawn, events)
            .await
    }
}
