//! Stops waiting for a bot that keeps not answering in one seat.

use crate::arbiter::Played;
use crate::console;
use crate::game::{BySeat, Mark};

pub struct Withdrawals {
    /// Silent games running that withdraw a bot; 0 for never.
    after: u32,
    silent_games: Vec<BySeat<u32>>,
}

impl Withdrawals {
    pub fn new(bots: usize, after: u32) -> Withdrawals {
        Withdrawals { after, silent_games: vec![BySeat::default(); bots] }
    }

    pub fn are_withdrawn(&self, bots: BySeat<usize>) -> BySeat<bool> {
        BySeat::from_fn(|seat| self.after > 0 && self.silent_games[bots[seat]][seat] >= self.after)
    }

    /// A game in which a bot was never asked says nothing either way.
    pub fn note(&mut self, bots: BySeat<usize>, played: &Played) {
        for seat in Mark::BOTH {
            let silent_games = &mut self.silent_games[bots[seat]][seat];
            if played.answered[seat] {
                *silent_games = 0;
            } else if played.record.fault(seat).is_some_and(|fault| fault.kind.is_silence()) {
                *silent_games = silent_games.saturating_add(1);
                if *silent_games == self.after {
                    let (name, games) =
                        (played.record.name(seat), crate::text::count(self.after, "game"));
                    console::warn(&format!(
                        "{name} is withdrawn as {seat}: no answer in {games} running (--withdraw-after)"
                    ));
                }
            }
        }
    }
}
