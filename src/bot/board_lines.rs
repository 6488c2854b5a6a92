//! A `board` bot on a stream: one line goes out, one comes back.
//!
//! It keeps no state, so it may hang up or exit after each reply, and a child is kept between games.

use super::link::{Aside, Connection, Link, has_ended_apart, move_out_of_turn, wire_of};
use super::{Abilities, Bot, Ending, Evidence, Game, Session, Turn};
use crate::game::{Mark, Position};
use crate::protocol::{Answer, board};
use crate::record::FaultKind;
use crate::transport::{Failure, Wire};
use async_trait::async_trait;
use futures_util::future::join_all;
use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

pub struct BoardBot {
    link: Link,
    idle: RefCell<Vec<Connection>>,
}

impl BoardBot {
    pub fn new(link: Link) -> BoardBot {
        BoardBot { link, idle: RefCell::default() }
    }
}

#[async_trait(?Send)]
impl Bot for BoardBot {
    fn abilities(&self) -> Abilities {
        Abilities { games_at_once: self.link.games_at_once(), ..Abilities::default() }
    }

    async fn start(&self) -> Result<(), Failure> {
        self.link.start().await
    }

    fn session(self: Rc<Self>, game: Rc<Game>, _seat: Mark) -> Box<dyn Session> {
        Box::new(BoardSession {
            bot: self,
            game: game.number,
            connection: None,
            has_answered: false,
        })
    }

    async fn stop(&self) {
        join_all(self.idle.take().into_iter().map(|idle| self.link.close(idle, false))).await;
    }
}

struct BoardSession {
    bot: Rc<BoardBot>,
    game: u64,
    connection: Option<Connection>,
    /// On this connection, in this game or an earlier one.
    has_answered: bool,
}

impl BoardSession {
    async fn connect(&mut self) -> Result<(), Failure> {
        self.has_answered = false;
        self.bot.link.open(&mut self.connection, self.game, async |_, _| Ok(())).await
    }

    async fn exchange(&mut self, turn: &Turn<'_>) -> Result<Answer, Failure> {
        let wire = wire_of(&mut self.connection)?;
        wire.send(&(board::write(turn.position.cells()) + "\n")).await;
        wire.await_pickup(turn.watch).await;
        if !self.has_answered && self.bot.link.is_exec() {
            let patience = self.bot.link.patience();
            patience.note(turn.watch.excuse(start_up(wire, patience.start_up())).await);
        }
        let answer = board::read(wire.line().await?, turn.position.size());
        self.has_answered = true;
        Ok(answer?)
    }

    /// Whether a hang-up was the end of an earlier exchange rather than a crash over this one.
    async fn had_finished(&self) -> bool {
        match &self.connection {
            connection if !self.has_answered => self.bot.link.was_ending(connection.as_ref()).await,
            Some(Connection { wire, process: Some(process) }) if self.bot.link.is_exec() => {
                has_ended_apart(process, !wire.was_reset() && !wire.is_undelivered()).await
            }
            _ => true,
        }
    }
}

/// With no greeting, a child has started once it reads its first board. Returns whether it did.
async fn start_up(wire: &mut Wire, limit: Duration) -> bool {
    let started = Instant::now();
    while wire.is_undelivered() && wire.unread().is_empty() && !wire.has_ended() {
        if started.elapsed() >= limit {
            return false;
        }
        let _ = tokio::time::timeout(Duration::from_millis(1), wire.fill()).await;
    }
    true
}

#[async_trait(?Send)]
impl Session for BoardSession {
    async fn begin(&mut self) -> Result<(), Failure> {
        let mut idle = self.bot.idle.borrow_mut().pop();
        idle.take_if(|idle| idle.wire.is_spoiled());
        let Some(idle) = idle else { return self.connect().await };
        self.bot.link.enter(self.connection.insert(idle), self.game);
        self.has_answered = true;
        Ok(())
    }

    async fn observe(&mut self, position: &Position) -> Failure {
        let Ok(wire) = wire_of(&mut self.connection) else { return std::future::pending().await };
        let sort = |line: &[u8]| match board::read(line, position.size()) {
            Ok(_) => Aside::Move,
            Err(_) if line.is_empty() => Aside::Harmless,
            Err(_) => Aside::Unknown,
        };
        move_out_of_turn(wire, sort).await
    }

    async fn play(&mut self, turn: &Turn<'_>) -> Result<Answer, Failure> {
        let answer = self.exchange(turn).await;
        let has_hung_up =
            matches!(&answer, Err(Failure::Bot(flaw)) if flaw.kind == FaultKind::Disconnected);
        if has_hung_up && turn.watch.excuse(self.had_finished()).await {
            turn.watch.excuse(self.connect()).await?;
            return self.exchange(turn).await;
        }
        answer
    }

    async fn evidence(&mut self) -> Evidence {
        self.bot.link.evidence(self.connection.as_ref()).await
    }

    async fn finish(&mut self, ending: &Ending<'_>) {
        let Some(connection) = self.connection.take() else { return };
        if self.bot.link.is_exec() && self.has_answered && !ending.is_at_fault {
            self.bot.idle.borrow_mut().push(connection);
        } else {
            self.bot.link.close(connection, ending.is_stuck).await;
        }
    }
}
