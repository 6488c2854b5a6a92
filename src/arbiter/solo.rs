//! A bot with no opponent but its caller, which chooses the positions.

use super::{Contestant, Move, Player, Stop, Terms};
use crate::bot::Game;
use crate::game::{Mark, Position};
use futures_util::FutureExt;

pub struct Solo<'a> {
    pub contestant: Contestant<'a>,
    has_begun: bool,
    /// What went wrong before it was next asked, and will be its answer.
    stop: Option<Stop>,
}

impl<'a> Solo<'a> {
    pub fn new(player: &'a Player, game: Game, seat: Mark, terms: Terms) -> Solo<'a> {
        Solo {
            contestant: Contestant::new(player, game.into(), seat, terms),
            has_begun: false,
            stop: None,
        }
    }

    /// Begins the game if need be, and gets a move. After an error the game is over; otherwise
    /// the caller asks on, or calls `finish`.
    pub async fn ask(&mut self, position: &Position) -> Result<Move, Stop> {
        self.begin(position).await;
        let asked = match self.stop.take() {
            Some(stop) => Err(stop),
            None => self.contestant.ask(position).await,
        };
        if let Err(Stop::Forfeit(fault)) = &asked {
            self.contestant.finish(position, std::slice::from_ref(fault)).await;
        }
        asked
    }

    /// Shows the bot a position in which its opponent is to move, as a match would.
    pub async fn show(&mut self, position: &Position) {
        self.begin(position).await;
        if self.stop.is_none()
            && let Some(failure) = self.contestant.observe(position).now_or_never()
        {
            self.stop = Some(self.contestant.blame(failure, position).await);
        }
    }

    async fn begin(&mut self, position: &Position) {
        if !self.has_begun {
            self.has_begun = true;
            self.stop = self.contestant.begin(position).await.err();
        }
    }

    pub async fn finish(mut self, position: &Position) {
        self.contestant.finish(position, &[]).await;
    }
}
