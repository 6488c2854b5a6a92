//! A start or a move on another thread, on its way to the live page.

use super::thread::Report;
use crate::arbiter::{Event, Events, Subscriber};
use crate::bot::Game;
use crate::error::Result;
use crate::game::{BySeat, Mark, Position};
use crate::record::Clock;
use std::time::Duration;
use tokio::sync::mpsc::UnboundedSender;

pub struct Sighting {
    is_start: bool,
    number: u64,
    names: BySeat<String>,
    position: Position,
    clocks: BySeat<Option<Clock>>,
    times: BySeat<Option<Duration>>,
    last_move_times: BySeat<Duration>,
}

impl Sighting {
    /// Tells this thread's subscribers, as if the game were played here.
    pub fn emit(&self, events: &Events) -> Result<()> {
        let names = BySeat::from_fn(|seat| self.names[seat].as_str().into());
        let game = Game::new(self.number, self.position.rules(), 0, names);
        for seat in Mark::BOTH {
            game.seats[seat].clock.set(self.clocks[seat]);
            game.seats[seat].time.set(self.times[seat]);
            game.seats[seat].last_move_time.set(self.last_move_times[seat]);
        }
        events.emit(&match self.is_start {
            true => Event::Started(&game, &self.position),
            false => Event::Moved(&game, &self.position),
        })
    }
}

pub struct Relay(pub UnboundedSender<Report>);

impl Subscriber for Relay {
    fn notify(&mut self, event: &Event<'_>) -> Result<()> {
        if let Event::Started(game, position) | Event::Moved(game, position) = *event {
            // The run may be over.
            let _ = self.0.send(Report::Seen(Box::new(Sighting {
                is_start: matches!(event, Event::Started(..)),
                number: game.number,
                names: BySeat::from_fn(|seat| game.names[seat].to_string()),
                position: position.clone(),
                clocks: BySeat::from_fn(|seat| game.seats[seat].clock.get()),
                times: BySeat::from_fn(|seat| game.seats[seat].time.get()),
                last_move_times: BySeat::from_fn(|seat| game.seats[seat].last_move_time.get()),
            })));
        }
        Ok(())
    }
}
