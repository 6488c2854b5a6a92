//! Which bots are being waited for, and which are no longer, because they keep not answering.

use crate::arbiter::{Played, Player};
use crate::console;
use crate::game::{BySeat, Mark, Position};
use crate::text::count;
use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;
use tokio::task::JoinSet;

/// A withdrawn server is asked again after a pause that doubles from the first to the second.
const MIN_PAUSE: Duration = Duration::from_millis(100);
const MAX_PAUSE: Duration = Duration::from_secs(2);

pub struct Withdrawals {
    /// Silent games in a row that withdraw a bot; 0 for never.
    after: u32,
    bots: Vec<Rc<Attendance>>,
    /// Each gives the bot whose games it held back.
    waits: JoinSet<usize>,
    /// They ask withdrawn bots in the background, and hold nothing back.
    inquiries: JoinSet<()>,
}

struct Attendance {
    player: Rc<Player>,
    silent_games: BySeat<Cell<u32>>,
    waits: Cell<usize>,
}

impl Withdrawals {
    pub fn new(players: &[Rc<Player>], after: u32) -> Withdrawals {
        let attendance = |player: &Rc<Player>| {
            Rc::new(Attendance {
                player: player.clone(),
                silent_games: BySeat::default(),
                waits: Cell::new(0),
            })
        };
        let bots = players.iter().map(attendance).collect();
        Withdrawals { after, bots, waits: JoinSet::new(), inquiries: JoinSet::new() }
    }

    pub fn are_withdrawn(&self, bots: BySeat<usize>) -> BySeat<bool> {
        BySeat::from_fn(|seat| {
            self.after > 0 && self.bots[bots[seat]].silent_games[seat].get() >= self.after
        })
    }

    /// No game of such a bot is to be started.
    pub fn is_waited_for(&self, bot: usize) -> bool {
        self.bots[bot].waits.get() > 0
    }

    /// Returns when some wait ends, or `None` at once if there is none. Safe to cancel.
    pub async fn end_of_wait(&mut self) -> Option<()> {
        let waits = &self.bots[self.waits.join_next().await?.ok()?].waits;
        waits.set(waits.get() - 1);
        Some(())
    }

    /// A game in which a bot was never asked says nothing either way.
    pub fn note(&mut self, bots: BySeat<usize>, played: &Played) {
        for seat in Mark::BOTH {
            let (index, bot) = (bots[seat], self.bots[bots[seat]].clone());
            let silent_games = &bot.silent_games[seat];
            if played.answered[seat] {
                silent_games.set(0);
            } else if played.record.fault(seat).is_some() {
                silent_games.set(silent_games.get().saturating_add(1));
                if silent_games.get() == self.after {
                    self.withdraw(index, seat, &played.position);
                }
            }
            if bot.player.health.is_down() && !self.is_waited_for(index) {
                self.wait(index, async move { bot.player.await_recovery().await });
            }
        }
    }

    fn withdraw(&mut self, index: usize, seat: Mark, last: &Position) {
        let (bot, after) = (self.bots[index].clone(), self.after);
        let (name, games) = (&bot.player.name, count(after, "game"));
        console::warn(&format!(
            "{name} is withdrawn as {seat}: no answer in {games} in a row (--withdraw-after)"
        ));
        let (Some(position), true) =
            (crate::arbiter::with_turn_of(seat, last), bot.player.abilities.is_dialled)
        else {
            return;
        };
        if bot.player.health.is_down() {
            // Games that were lost to one outage together must not decide those after it.
            let (bot, position) = (bot.clone(), position.clone());
            self.wait(index, async move {
                bot.player.await_recovery().await;
                bot.readmit_if_it_answers(&position).await;
            });
        }
        while self.inquiries.try_join_next().is_some() {}
        self.inquiries.spawn_local(async move {
            let mut pause = MIN_PAUSE;
            loop {
                tokio::time::sleep(pause).await;
                if bot.silent_games[seat].get() < after {
                    return;
                }
                bot.readmit_if_it_answers(&position).await;
                pause = (2 * pause).min(MAX_PAUSE);
            }
        });
    }

    fn wait(&mut self, index: usize, wait: impl Future<Output = ()> + 'static) {
        let waits = &self.bots[index].waits;
        waits.set(waits.get() + 1);
        self.waits.spawn_local(async move {
            wait.await;
            index
        });
    }
}

impl Attendance {
    async fn readmit_if_it_answers(&self, position: &Position) {
        let (player, seat) = (&self.player, position.turn());
        if player.answers(position, player.unscored_limit()).await
            && self.silent_games[seat].get() > 0
        {
            self.silent_games[seat].set(0);
            console::note(&format!("{} answers again, and is back as {seat}", player.name));
        }
    }
}
