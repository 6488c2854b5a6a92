//! Guests that have said hello and wait for an opponent.

use super::greeter::Guest;
use crate::game::{BySeat, Mark};
use crate::transport::Wire;
use std::collections::VecDeque;
use std::time::Duration;

/// After this long, two guests that were told the same mark play each other all the same.
const MAX_MISMATCH: Duration = Duration::from_secs(2);

pub enum Seating {
    Pair(BySeat<Guest>),
    /// To play the house.
    Alone(Guest),
}

#[derive(Default)]
pub struct WaitingRoom {
    /// By the mark that they were told, longest waiting first.
    guests: BySeat<VecDeque<Guest>>,
}

impl WaitingRoom {
    pub fn len(&self) -> usize {
        self.guests.x.len() + self.guests.o.len()
    }

    pub fn enter(&mut self, guest: Guest) {
        self.see_who_left();
        self.guests[guest.told].push_back(guest);
    }

    pub fn see_who_left(&mut self) {
        for mark in Mark::BOTH {
            self.guests[mark].retain_mut(|guest| !has_left(&mut guest.wire));
        }
    }

    /// The mark that would give a waiting guest an opponent.
    pub fn wanted_mark(&mut self) -> Option<Mark> {
        self.see_who_left();
        Mark::BOTH.into_iter().find(|&mark| !self.guests[mark.other()].is_empty())
    }

    /// `house_wait` is how long a guest waits before the house plays, if that is free.
    pub fn next_game(&mut self, house_wait: Option<Duration>) -> Option<Seating> {
        let BySeat { x, o } = &mut self.guests;
        if !x.is_empty() && !o.is_empty() {
            return Some(Seating::Pair(BySeat { x: x.pop_front()?, o: o.pop_front()? }));
        }
        let queue = if x.is_empty() { o } else { x };
        let has_waited = |place: usize, time: Duration| {
            queue.get(place).is_some_and(|guest| guest.since.elapsed() >= time)
        };
        if has_waited(1, MAX_MISMATCH) {
            return Some(Seating::Pair(BySeat { x: queue.pop_front()?, o: queue.pop_front()? }));
        }
        if has_waited(0, house_wait?) { queue.pop_front().map(Seating::Alone) } else { None }
    }
}

/// One that typed its moves ahead and hung up is still there to be played.
fn has_left(wire: &mut Wire) -> bool {
    if wire.is_spoiled() && wire.unread().trim_ascii().is_empty() {
        wire.consume(wire.unread().len());
    }
    wire.is_closed()
}
