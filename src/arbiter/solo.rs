//! A bot with no opponent but its caller, which chooses the positions.

use super::{Contestant, Move, Player, Stop, Terms};
use crate::bot::Game;
use crate::game::{Mark, Position};

pub struct Solo<'a> {
    pub contestant: Contestant<'a>,
    has_begun: bool,
}

impl<'a> Solo<'a> {
    pub fn new(player: &'a Player, game: Game, seat: Mark, terms: Terms) -> Solo<'a> {
        Solo { contestant: Contestant::new(player, game.into(), seat, terms), has_begun: false }
    }

    /// Begins the game if need be, and gets a move. After an error the game is over; otherwise
    /// the caller asks on, or calls `finish`.
    pub async fn ask(&mut self, position: &Position) -> Result<Move, Stop> {
        let asked = async {
            if !self.has_begun {
                self.has_begun = true;
                self.contestant.begin(position).await?;
            }
            self.contestant.ask(position).await
        };
        let asked = asked.await;
        if let Err(Stop::Forfeit(fault)) = &asked {
            self.contestant.finish(position, std::slice::from_ref(fault)).await;
        }
        asked
    }

    pub async fn finish(mut self, position: &Position) {
        self.contestant.finish(position, &[]).await;
    }
}
