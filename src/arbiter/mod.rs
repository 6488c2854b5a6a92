//! Plays one game and judges it. The arbiter knows no protocol.

mod contestant;
mod events;
mod judge;
mod logs;
mod pace;
mod player;
mod solo;
mod timing;

pub use contestant::{Contestant, Move, Stop, Terms, with_turn_of};
pub use events::{Event, Events, Subscriber};
pub use player::{Heard, Player, Readiness};
pub use solo::Solo;
pub use timing::Timing;

use crate::bot::Game;
use crate::error::{Error, Result};
use crate::game::{BySeat, Mark, Position};
use crate::record::{Fault, FaultKind, GameRecord, GameResult, Moment};
use logs::Logs;
use pace::Pace;
use std::rc::Rc;

pub struct Played {
    pub record: GameRecord,
    /// Whether each bot answered at all, well or badly.
    pub answered: BySeat<bool>,
}

/// Plays on from `opening`, which must be unfinished. An error voids the game.
pub async fn play(
    players: BySeat<&Player>,
    game: Game,
    opening: Position,
    terms: Terms,
    withdrawn: BySeat<bool>,
    events: &Events,
) -> Result<Played> {
    let game = Rc::new(game);
    let seats = BySeat::from_fn(|seat| Contestant::new(players[seat], game.clone(), seat, terms));
    let forced = opening.moves().len();
    let mut playing = GameInProgress {
        seats,
        position: opening,
        times_us: Vec::with_capacity(game.rules.size.cells() - forced),
        messages: Vec::new(),
        logs: Logs::default(),
        faults: Vec::new(),
    };
    let mut pace = Pace::new(terms.pace);
    // The game before this one stays on show for as long as a move.
    pace.wait().await;
    events.emit(&Event::Started(&game, &playing.position))?;
    playing.begin(withdrawn).await?;
    while playing.faults.is_empty() && playing.position.outcome().is_none() {
        playing.play_move().await?;
        if playing.faults.is_empty() {
            pace.wait().await;
            events.emit(&Event::Moved(&game, &playing.position))?;
        }
    }
    if playing.faults.is_empty() && game.seats[playing.position.turn()].is_person.get() {
        playing.deliver_last_move().await?;
    }
    playing.check_the_winner_is_up().await?;
    playing.check_the_winner_can_move(forced).await?;

    let GameInProgress { mut seats, position, times_us, messages, logs, mut faults } = playing;
    faults.sort_by_key(|fault| fault.seat == Mark::O);
    let result = GameResult::of(&position, &faults)
        .ok_or_else(|| Error::bug(format!("game {} ended without a result", game.number)))?;
    tokio::join!(seats.x.finish(&position, &faults), seats.o.finish(&position, &faults));
    let answered = BySeat::from_fn(|seat| seats[seat].has_answered());
    let mut retries = seats.x.take_retries();
    retries.append(&mut seats.o.take_retries());
    retries.sort_by_key(|fault| fault.ply);
    let record = GameRecord {
        game: game.number,
        x: game.names.x.to_string(),
        o: game.names.o.to_string(),
        moves: position.into_moves(),
        result,
        forced,
        logs: logs.for_moves(times_us.len()),
        times_us,
        messages,
        waits: BySeat::from_fn(|seat| seats[seat].usage().waits),
        faults,
        retries,
        chat: game.chat.lines(),
        tokens: BySeat::from_fn(|seat| seats[seat].usage().tokens),
        formats: Vec::new(),
        written: Vec::new(),
        changed: Vec::new(),
        ended_at: Some(Moment::now()),
        played_as: None,
    };
    Ok(Played { record, answered })
}

struct GameInProgress<'a> {
    seats: BySeat<Contestant<'a>>,
    position: Position,
    times_us: Vec<u64>,
    messages: Vec<String>,
    logs: Logs,
    faults: Vec<Fault>,
}

impl GameInProgress<'_> {
    async fn begin(&mut self, withdrawn: BySeat<bool>) -> Result<()> {
        let position = &self.position;
        let begin = async |contestant: &mut Contestant<'_>, seat: Mark| {
            if withdrawn[seat] {
                Err(contestant.withdraw(position))
            } else {
                contestant.begin(position).await
            }
        };
        let (x, o) =
            tokio::join!(begin(&mut self.seats.x, Mark::X), begin(&mut self.seats.o, Mark::O));
        [x, o].into_iter().filter_map(Result::err).try_for_each(|stop| self.note(stop))
    }

    async fn play_move(&mut self) -> Result<()> {
        let (mover, waiter) = self.seats.split_mut(self.position.turn());
        let moved = tokio::select! {
            // A move out of turn that has already arrived comes before the mover's.
            biased;
            failure = waiter.observe(&self.position) => Err(waiter.blame(failure, &self.position).await),
            moved = mover.ask(&self.position) => moved,
        };
        match moved {
            Ok(Move { cell, time }) => {
                if let Some(message) = self.seats[self.position.turn()].take_message() {
                    self.messages.resize(self.times_us.len(), String::new());
                    self.messages.push(message);
                }
                self.logs.add(self.times_us.len(), self.seats[self.position.turn()].take_log());
                self.times_us.push(time.as_micros() as u64);
                self.position.play(cell).map_err(Error::bug)
            }
            Err(stop) => self.note(stop),
        }
    }

    /// A person at another referee has lost only once the last move has reached it.
    async fn deliver_last_move(&mut self) -> Result<()> {
        let (receiver, sender) = self.seats.split_mut(self.position.turn());
        let (contestant, failure) = tokio::select! {
            biased;
            delivery = receiver.deliver_last_move(&self.position) => match delivery {
                Ok(()) => return Ok(()),
                Err(failure) => (receiver, failure),
            },
            failure = sender.observe(&self.position) => (sender, failure),
        };
        match contestant.blame(failure, &self.position).await {
            Stop::Void(error) => Err(error),
            Stop::Forfeit(_) => Ok(()),
        }
    }

    /// A bot that is down itself earns nothing from an absent opponent.
    async fn check_the_winner_is_up(&mut self) -> Result<()> {
        let [Fault { kind: FaultKind::Unreachable | FaultKind::Withdrawn, seat, .. }] =
            self.faults[..]
        else {
            return Ok(());
        };
        self.seats[seat.other()].probe(&self.position).await.or_else(|stop| self.note(stop))
    }

    /// Nor does a bot that cannot move earn anything from an opponent that failed first.
    async fn check_the_winner_can_move(&mut self, forced: usize) -> Result<()> {
        let [Fault { seat, kind, .. }] = self.faults[..] else { return Ok(()) };
        let winner = seat.other();
        let has_moved = (forced..self.position.moves().len()).any(|ply| Mark::after(ply) == winner);
        // A move out of turn broke off a question to the winner, which cannot be asked another.
        if has_moved || kind == FaultKind::OutOfTurn {
            return Ok(());
        }
        let shown = self.seats[winner].show_that_it_can_move(&self.position).await;
        shown.or_else(|stop| self.note(stop))
    }

    fn note(&mut self, stop: Stop) -> Result<()> {
        match stop {
            Stop::Forfeit(mut fault) => {
                let contestant = &mut self.seats[fault.seat];
                fault.log = contestant.usage().tokens.and_then(|_| contestant.take_log());
                self.faults.push(*fault);
            }
            Stop::Void(error) => return Err(error),
        }
        Ok(())
    }
}
