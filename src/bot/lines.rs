//! Drives any protocol of lines: connects, greets, asks, listens, launches again and closes.

use super::link::{Connection, Link, out_of_turn, wire_of};
use super::{Abilities, Bot, Ending, Evidence, Game, Session, Turn};
use crate::game::{Mark, Position, Rules};
use crate::protocol::stream::{Conversation, Line, LineOptions, Lines, Reuse, Seat};
use crate::protocol::{Answer, Failure, Protocol};
use crate::record::FaultKind;
use crate::transport::{Stopwatch, Wire};
use async_trait::async_trait;
use futures_util::future::join_all;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub struct LineBot {
    protocol: &'static Protocol,
    lines: &'static Lines,
    options: Rc<LineOptions>,
    link: Link,
    /// Each with the rules of its last game.
    idle: RefCell<Vec<(Rules, Connection)>>,
    /// False too once it has refused or ignored the greeting for a further game.
    is_reusable: Cell<bool>,
}

impl LineBot {
    pub fn new(
        protocol: &'static Protocol,
        lines: &'static Lines,
        options: LineOptions,
        link: Link,
    ) -> LineBot {
        let is_reusable = Cell::new(match lines.reuse {
            Reuse::Never => false,
            Reuse::Greeted => true,
            Reuse::Stateless => link.is_exec(),
        });
        LineBot {
            protocol,
            lines,
            options: options.into(),
            link,
            idle: RefCell::default(),
            is_reusable,
        }
    }

    async fn dismiss(&self, mut connection: Connection, is_stuck: bool) {
        connection.wire.send_now(self.lines.farewell.as_bytes());
        self.link.close(connection, is_stuck).await;
    }
}

#[async_trait(?Send)]
impl Bot for LineBot {
    fn abilities(&self) -> Abilities {
        Abilities::of(self.protocol, self.link.games_at_once())
    }

    fn supports(&self, rules: Rules) -> Result<(), String> {
        (self.protocol.supports)(rules)
    }

    async fn start(&self) -> Result<(), Failure> {
        self.link.start().await
    }

    fn session(self: Rc<Self>, game: Rc<Game>, mark: Mark) -> Box<dyn Session> {
        let seat = Seat { mark, rules: game.rules, options: self.options.clone() };
        Box::new(LineSession {
            conversation: (self.lines.converse)(seat),
            bot: self,
            game,
            connection: None,
            out: Vec::new(),
            has_answered: false,
        })
    }

    async fn stop(&self) {
        join_all(self.idle.take().into_iter().map(|(_, idle)| self.dismiss(idle, false))).await;
    }
}

struct LineSession {
    bot: Rc<LineBot>,
    game: Rc<Game>,
    conversation: Box<dyn Conversation>,
    connection: Option<Connection>,
    /// What the conversation has written and is yet to be sent.
    out: Vec<u8>,
    /// On this connection: a greeting or a move, in this game or an earlier one.
    has_answered: bool,
}

impl LineSession {
    /// Takes a connection from an earlier game, if one is still of use.
    async fn reuse(&mut self) -> Option<Connection> {
        let bot = &self.bot;
        let (rules, mut connection) = bot.idle.borrow_mut().pop()?;
        bot.link.enter(&mut connection, self.game.number);
        if bot.lines.reuse == Reuse::Stateless {
            return if connection.wire.is_spoiled() { None } else { Some(connection) };
        }
        if rules.size == self.game.rules.size {
            let watch = Stopwatch::start();
            let greeting = greet(&*self.conversation, &mut connection.wire, &watch, true);
            match watch.within(Some(bot.link.startup.timeout), greeting).await {
                Some(Ok(())) => return Some(connection),
                Some(Err(failure)) if failure.kind() != Some(FaultKind::Refused) => {}
                _ => bot.is_reusable.set(false),
            }
        }
        bot.dismiss(connection, false).await;
        None
    }

    async fn connect(&mut self) -> Result<(), Failure> {
        let greeting = async |wire: &mut Wire, watch: &Stopwatch| {
            wire.line_end = self.bot.lines.line_end;
            greet(&*self.conversation, wire, watch, false).await
        };
        self.bot.link.open(&mut self.connection, self.game.number, greeting).await?;
        self.has_answered = wire_of(&mut self.connection)?.has_sent();
        Ok(())
    }

    async fn exchange(&mut self, turn: &Turn<'_>) -> Result<Answer, Failure> {
        let (wire, out) = (wire_of(&mut self.connection)?, &mut self.out);
        out.clear();
        self.conversation.ask(out, turn.position, turn.limits, turn.rejected.is_some());
        wire.send(out).await;
        wire.await_pickup(turn.watch).await;
        if !self.has_answered {
            turn.watch.uncharged(self.bot.link.await_first_read(wire)).await;
        }
        loop {
            let line = self.conversation.read(wire.line().await?);
            self.has_answered = true;
            match line {
                Line::Ignored => {}
                Line::Bad(failure) => return Err(failure),
                Line::Answer(answer) => {
                    out.clear();
                    self.conversation.confirm(out);
                    if !out.is_empty() {
                        wire.append(out);
                        wire.flush_now();
                    }
                    return Ok(answer);
                }
            }
        }
    }
}

/// Does nothing for a protocol that has no greeting.
async fn greet(
    conversation: &dyn Conversation,
    wire: &mut Wire,
    watch: &Stopwatch,
    is_reused: bool,
) -> Result<(), Failure> {
    let mut greeting = Vec::new();
    conversation.greet(&mut greeting, is_reused);
    if !greeting.is_empty() {
        wire.send(&greeting).await;
        wire.await_pickup(watch).await;
        while !conversation.accepts_greeting(wire.line().await?)? {}
    }
    Ok(())
}

#[async_trait(?Send)]
impl Session for LineSession {
    async fn begin(&mut self) -> Result<(), Failure> {
        self.connection = self.reuse().await;
        self.has_answered = self.connection.is_some();
        if self.connection.is_some() { Ok(()) } else { self.connect().await }
    }

    /// A hang-up or a bad line waits for the bot's own turn: by then the game may be over, and the
    /// verdict does not depend on timing.
    async fn observe(&mut self, position: &Position) -> Failure {
        if let Ok(wire) = wire_of(&mut self.connection) {
            self.out.clear();
            self.conversation.show(&mut self.out, position);
            if !self.out.is_empty() {
                wire.send(&self.out).await;
            }
            while let Ok(line) = wire.peek_line().await {
                match self.conversation.read(line) {
                    Line::Answer(_) => return out_of_turn(),
                    Line::Bad(_) if !line.is_empty() => break,
                    _ => drop(wire.line().await),
                }
            }
        }
        std::future::pending().await
    }

    async fn play(&mut self, turn: &Turn<'_>) -> Result<Answer, Failure> {
        let answer = self.exchange(turn).await;
        if self.bot.lines.reuse == Reuse::Stateless
            && answer.as_ref().is_err_and(|failure| failure.kind() == Some(FaultKind::Disconnected))
            && turn
                .watch
                .uncharged(self.bot.link.had_finished(self.connection.as_ref(), self.has_answered))
                .await
        {
            turn.watch.uncharged(self.connect()).await?;
            return self.exchange(turn).await;
        }
        answer
    }

    async fn evidence(&mut self) -> Evidence {
        self.bot.link.evidence(self.connection.as_ref()).await
    }

    async fn finish(&mut self, ending: &Ending<'_>) {
        let Some(mut connection) = self.connection.take() else { return };
        self.out.clear();
        self.conversation.conclude(&mut self.out, ending.position, ending.result);
        connection.wire.send_now(&self.out);
        if self.bot.is_reusable.get() && self.has_answered && !ending.is_at_fault {
            self.bot.idle.borrow_mut().push((self.game.rules, connection));
        } else {
            self.bot.dismiss(connection, ending.is_stuck).await;
        }
    }
}
