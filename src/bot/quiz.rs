//! A `quiz` bot: one game a connection, or a process.

use super::link::{Aside, Connection, Link, move_out_of_turn, wire_of};
use super::{Abilities, Bot, Ending, Evidence, Game, Session, Turn};
use crate::game::{Mark, Position};
use crate::protocol::{Answer, quiz};
use crate::spec::Coordinates;
use crate::transport::{Failure, Stopwatch, Wire};
use async_trait::async_trait;
use std::cell::RefCell;
use std::rc::Rc;

pub struct QuizBot {
    source: Source,
    order: Coordinates,
}

enum Source {
    Link(Box<Link>),
    /// A guest of the lobby, already greeted and told a mark, for one game.
    Guest(RefCell<Option<Box<Wire>>>, Mark),
}

impl QuizBot {
    pub fn new(link: Link, order: Coordinates) -> QuizBot {
        QuizBot { source: Source::Link(link.into()), order }
    }

    /// If it is seated against the mark that it was `told`, it is shown the marks swapped.
    pub fn guest(wire: Wire, told: Mark, order: Coordinates) -> QuizBot {
        QuizBot { source: Source::Guest(Some(wire.into()).into(), told), order }
    }

    fn link(&self) -> Option<&Link> {
        if let Source::Link(link) = &self.source { Some(link) } else { None }
    }
}

#[async_trait(?Send)]
impl Bot for QuizBot {
    fn abilities(&self) -> Abilities {
        let games_at_once = self.link().and_then(Link::games_at_once);
        Abilities { retries: true, games_at_once, ..Abilities::default() }
    }

    async fn start(&self) -> Result<(), Failure> {
        match self.link() {
            Some(link) => link.start().await,
            None => Ok(()),
        }
    }

    fn session(self: Rc<Self>, game: Rc<Game>, seat: Mark) -> Box<dyn Session> {
        let is_swapped = matches!(self.source, Source::Guest(_, told) if told != seat);
        Box::new(QuizSession { bot: self, game, seat, is_swapped, connection: None })
    }
}

struct QuizSession {
    bot: Rc<QuizBot>,
    game: Rc<Game>,
    seat: Mark,
    is_swapped: bool,
    connection: Option<Connection>,
}

#[async_trait(?Send)]
impl Session for QuizSession {
    async fn begin(&mut self) -> Result<(), Failure> {
        let greet = async |wire: &mut Wire, watch: &Stopwatch| {
            wire.send(&quiz::greeting(self.seat, self.game.rules.size)).await;
            wire.await_pickup(watch).await;
            wire.line().await.map(drop)
        };
        match &self.bot.source {
            Source::Link(link) => link.open(&mut self.connection, self.game.number, greet).await?,
            Source::Guest(wire, _) => {
                self.connection = wire.take().map(|wire| Connection { wire: *wire, process: None })
            }
        }
        Ok(())
    }

    async fn observe(&mut self, position: &Position) -> Failure {
        let Ok(wire) = wire_of(&mut self.connection) else { return std::future::pending().await };
        quiz::write_state(wire.outbox(), position, self.is_swapped);
        wire.flush().await;
        let sort = |line: &[u8]| match quiz::read_move(line, position.size(), self.bot.order) {
            Ok(_) => Aside::Move,
            Err(_) if line.trim_ascii().is_empty() => Aside::Harmless,
            Err(_) => Aside::Unknown,
        };
        move_out_of_turn(wire, sort).await
    }

    async fn play(&mut self, turn: &Turn<'_>) -> Result<Answer, Failure> {
        let wire = wire_of(&mut self.connection)?;
        let out = wire.outbox();
        if turn.rejected.is_none() {
            quiz::write_state(out, turn.position, self.is_swapped);
        }
        out.extend(quiz::PROMPT.as_bytes());
        wire.flush().await;
        loop {
            let line = wire.line().await?;
            if !line.trim_ascii().is_empty() {
                return Ok(quiz::read_move(line, turn.position.size(), self.bot.order)?);
            }
        }
    }

    async fn evidence(&mut self) -> Evidence {
        match self.bot.link() {
            Some(link) => link.evidence(self.connection.as_ref()).await,
            None => self.connection.as_ref().map(Connection::last_exchange).unwrap_or_default(),
        }
    }

    async fn finish(&mut self, ending: &Ending<'_>) {
        let Some(mut connection) = self.connection.take() else { return };
        let out = connection.wire.outbox();
        quiz::write_state(out, ending.position, self.is_swapped);
        out.extend(quiz::verdict(ending.result, self.seat).as_bytes());
        connection.wire.flush_now();
        if let Some(link) = self.bot.link() {
            link.close(connection, ending.is_stuck).await;
        }
    }
}
