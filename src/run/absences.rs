//! The bots that get no games for now: those that are waited for, withdrawn or unplayable.

use crate::arbiter::{Played, Player, with_turn_of};
use crate::console;
use crate::game::{BySeat, Cell, Mark, Position, Rules};
use crate::supervise::Host;
use crate::text::count;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;
use tokio::task::JoinSet;

/// How often a withdrawn server is asked whether it is back.
const BETWEEN_INQUIRIES: Duration = Duration::from_millis(250);

pub struct Absences<'a> {
    players: &'a [Rc<Player>],
    rules: Rules,
    /// Silent games in a row that withdraw a bot; 0 for never.
    withdraw_after: u32,
    /// How many of `waits` each bot has.
    pending: Vec<usize>,
    /// Each gives the bot whose games it held back.
    waits: JoinSet<usize>,
    /// They ask withdrawn bots in the background, and hold nothing back.
    inquiries: JoinSet<()>,
    /// Why each such bot's games are left unplayed.
    pub unplayable: BTreeMap<usize, String>,
}

impl<'a> Absences<'a> {
    pub fn new(players: &'a [Rc<Player>], rules: Rules, withdraw_after: u32) -> Absences<'a> {
        let (waits, inquiries, unplayable) = Default::default();
        let pending = vec![0; players.len()];
        Absences { players, rules, withdraw_after, pending, waits, inquiries, unplayable }
    }

    pub fn are_withdrawn(&self, bots: BySeat<usize>) -> BySeat<bool> {
        BySeat::from_fn(|seat| {
            let silent_games = self.players[bots[seat]].supervisor.silent_games(seat);
            self.withdraw_after > 0 && silent_games >= self.withdraw_after
        })
    }

    /// No game of such a bot is to be started.
    pub fn is_held(&self, bot: usize) -> bool {
        self.pending[bot] > 0 || self.unplayable.contains_key(&bot)
    }

    /// Returns when some wait ends, or `None` at once if there is none. Safe to cancel.
    pub async fn end_of_wait(&mut self) -> Option<()> {
        self.pending[self.waits.join_next().await?.ok()?] -= 1;
        Some(())
    }

    /// A game in which a bot was never asked says nothing either way.
    pub fn note(&mut self, bots: BySeat<usize>, played: &Played) {
        for seat in Mark::BOTH {
            let (index, player) = (bots[seat], self.players[bots[seat]].clone());
            let has_answered = played.answered[seat];
            // Nobody waits for a bot that did not compile, and each of its games should say why.
            let is_silent = played.record.fault(seat).is_some() && player.failed_build().is_none();
            if has_answered || is_silent {
                player.supervisor.note_game(seat, has_answered);
                if !has_answered && player.supervisor.silent_games(seat) == self.withdraw_after {
                    self.withdraw(index, seat, &played.record.moves);
                }
            }
            if player.supervisor.down_until().is_some() && !self.is_held(index) {
                self.wait(index, async move { player.await_recovery().await });
            }
        }
    }

    fn withdraw(&mut self, index: usize, seat: Mark, moves: &[Cell]) {
        let (player, after) = (self.players[index].clone(), self.withdraw_after);
        let (name, games) = (&player.name, count(after, "game"));
        console::warn(&format!(
            "{name} is withdrawn as {seat}: no answer in {games} in a row (--withdraw-after)"
        ));
        let last = Position::from_moves(self.rules, moves).ok();
        let (Some(position), Host::Server) =
            (last.and_then(|last| with_turn_of(seat, &last)), player.supervisor.policy.host)
        else {
            return;
        };
        if !player.supervisor.has_had_its_wait() {
            // Games that were lost to one outage together must not decide those after it, even if
            // the server is back before the last of them is noted.
            let (player, position) = (player.clone(), position.clone());
            self.wait(index, async move {
                player.await_recovery().await;
                readmit_if_it_answers(&player, &position).await;
            });
        }
        while self.inquiries.try_join_next().is_some() {}
        self.inquiries.spawn_local(async move {
            while player.supervisor.silent_games(seat) >= after {
                tokio::time::sleep(BETWEEN_INQUIRIES).await;
                readmit_if_it_answers(&player, &position).await;
            }
        });
    }

    fn wait(&mut self, index: usize, wait: impl Future<Output = ()> + 'static) {
        self.pending[index] += 1;
        self.waits.spawn_local(async move {
            wait.await;
            index
        });
    }
}

async fn readmit_if_it_answers(player: &Player, position: &Position) {
    let seat = position.turn();
    let heard = player.ask_unscored(position, player.unscored_limit()).await;
    if heard.is_ok_and(|heard| heard.is_answer()) && player.supervisor.silent_games(seat) > 0 {
        player.supervisor.note_game(seat, true);
        console::note(&format!("{} answers again, and is back as {seat}", player.name));
    }
}
