//! One game in a protocol of lines.

use super::LineBot;
use super::greeting::greet;
use crate::bot::link::{Connection, out_of_turn, wire_of};
use crate::bot::{Ending, Evidence, Game, Session, Turn};
use crate::game::{Dice, Mark, Position};
use crate::protocol::stream::{Conversation, Line, LineEnd, Reuse, Seat};
use crate::protocol::{Answer, Failure};
use crate::record::{FaultKind, FaultReason};
use crate::transport::{Counted, Stopwatch, Wire};
use async_trait::async_trait;
use std::rc::Rc;

const MAX_MESSAGE: usize = 300;

pub struct LineSession {
    bot: Rc<LineBot>,
    game: Rc<Game>,
    conversation: Box<dyn Conversation>,
    connection: Option<Connection>,
    /// What the conversation has written and is yet to be sent.
    out: Vec<u8>,
    /// On this connection: a greeting or a move, in this game or an earlier one.
    has_answered: bool,
    /// Tells the server's `Occupancy` so.
    answered: Option<Counted>,
    /// The last line that was passed over since it was asked.
    stray: Option<Failure>,
}

impl LineSession {
    pub fn new(bot: Rc<LineBot>, game: Rc<Game>, mark: Mark) -> LineSession {
        let conversation = converse(&bot, &game, mark);
        let (connection, out, has_answered, answered, stray) = Default::default();
        LineSession { bot, game, conversation, connection, out, has_answered, answered, stray }
    }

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
            wire.line_end = self.bot.line_end.get();
            wire.cr_ends_line = self.bot.lines.line_end == LineEnd::CrLf;
            greet(&*self.conversation, wire, watch, false).await
        };
        self.answered = None;
        if let Err(failure) =
            self.bot.link.open(&mut self.connection, self.game.number, greeting).await
        {
            return Err(Box::pin(self.note_failure(failure)).await);
        }
        self.has_answered = wire_of(&mut self.connection)?.has_sent();
        Ok(())
    }

    /// Remembers a program that could not be loaded, and says whose doing that is.
    async fn note_failure(&self, failure: Failure) -> Failure {
        let (Some(connection), false) = (&self.connection, self.bot.has_ever_answered.get()) else {
            return failure;
        };
        match self.bot.link.failed_load(connection, &failure).await {
            Some(failed) => self.bot.failed_load.get_or_init(|| failed).failure.clone(),
            None => failure,
        }
    }

    /// Whether its protocol greets it, which is then where a broken program shows.
    fn is_greeted(&self) -> bool {
        let mut greeting = Vec::new();
        self.conversation.greet(&mut greeting, false);
        !greeting.is_empty()
    }

    /// A hang-up or a bad line waits for the bot's own turn: by then the game may be over, and the
    /// verdict does not depend on timing.
    async fn listen(&mut self, position: &Position) -> Failure {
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

    async fn ask_stateless(&mut self, turn: &Turn<'_>) -> Result<Answer, Failure> {
        let answer = self.exchange_unblocked(turn).await;
        if answer.as_ref().is_err_and(|failure| failure.kind() == Some(FaultKind::Disconnected))
            && Box::pin(turn.watch.uncharged(self.had_finished())).await
        {
            Box::pin(turn.watch.uncharged(self.connect())).await?;
            return self.exchange_unblocked(turn).await;
        }
        answer
    }

    async fn had_finished(&self) -> bool {
        self.bot.link.had_finished(self.connection.as_ref(), self.has_answered).await
    }

    async fn exchange_unblocked(&mut self, turn: &Turn<'_>) -> Result<Answer, Failure> {
        let bot = self.bot.clone();
        let (Some(occupancy), None) = (bot.link.occupancy(), &self.answered) else {
            return self.exchange(turn).await;
        };
        let asking = occupancy.first_answer(self.exchange(turn), bot.link.startup.timeout, || {});
        let (answer, answered) = Box::pin(asking).await?;
        self.answered = Some(answered);
        Ok(answer)
    }

    async fn exchange(&mut self, turn: &Turn<'_>) -> Result<Answer, Failure> {
        let (wire, out) = (wire_of(&mut self.connection)?, &mut self.out);
        out.clear();
        self.stray = None;
        self.conversation.ask(out, turn.position, turn.limits, turn.rejected.is_some());
        wire.send(out).await;
        wire.await_pickup(turn.watch).await;
        if !self.has_answered {
            let allowance = self.bot.protocol.default_limits.map(|limits| limits.first);
            Box::pin(turn.watch.uncharged(self.bot.link.await_first_read(wire, allowance))).await;
        }
        loop {
            let line = match wire.line().await {
                Ok(line) => self.conversation.read(line),
                Err(failure) if failure.kind() == Some(FaultKind::Disconnected) => {
                    return Err(self.stray.take().unwrap_or(failure));
                }
                Err(failure) => return Err(failure),
            };
            self.has_answered = true;
            self.bot.has_ever_answered.set(true);
            match line {
                Line::Ignored => wire.acknowledge(),
                Line::Stray(failure) => {
                    wire.acknowledge();
                    if !self.bot.prints_stray_lines.get() {
                        self.stray = Some(failure);
                    }
                }
                Line::Bad(failure) => return Err(failure),
                Line::Answer(answer) => {
                    if self.stray.is_some() {
                        self.bot.prints_stray_lines.set(true);
                    }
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

fn converse(bot: &LineBot, game: &Game, mark: Mark) -> Box<dyn Conversation> {
    (bot.lines.converse)(Seat {
        game: game.number,
        dice: Dice::for_seat(game.seed, game.number, mark),
        mark,
        rules: game.rules,
        options: bot.options.clone(),
    })
}

#[async_trait(?Send)]
impl Session for LineSession {
    async fn begin(&mut self) -> Result<(), Failure> {
        if let Some(failed) = self.bot.failed_load.get() {
            return if self.is_greeted() { Err(failed.failure.clone()) } else { Ok(()) };
        }
        self.connection = self.reuse().await;
        self.has_answered = self.connection.is_some();
        // Its start-up counts against its first move, so it gets no head start on its opponent's.
        let is_launched_when_asked = self.bot.lines.reuse == Reuse::Ended;
        if self.has_answered || is_launched_when_asked { Ok(()) } else { self.connect().await }
    }

    async fn observe(&mut self, position: &Position) -> Failure {
        let bot = self.bot.clone();
        let (Some(occupancy), Reuse::Stateless) = (bot.link.occupancy(), bot.lines.reuse) else {
            return self.listen(position).await;
        };
        tokio::select! {
            biased;
            failure = self.listen(position) => return failure,
            () = occupancy.until_blocked() => (self.connection, self.answered) = (None, None),
        }
        std::future::pending().await
    }

    /// Its future is copied for each move, so every rare wait in it is boxed.
    async fn play(&mut self, turn: &Turn<'_>) -> Result<Answer, Failure> {
        if self.connection.is_none() {
            if let Some(failed) = self.bot.failed_load.get() {
                return Err(failed.failure.clone());
            }
            Box::pin(turn.watch.uncharged(self.connect())).await?;
        }
        let answer = match self.bot.lines.reuse {
            Reuse::Stateless => self.ask_stateless(turn).await,
            _ => self.exchange(turn).await,
        };
        let process = self.connection.as_ref().and_then(|it| it.process.as_deref());
        if self.has_answered {
            self.bot.link.startup.note_warm(process);
        }
        match answer {
            Err(failure) => Err(Box::pin(turn.watch.uncharged(self.note_failure(failure))).await),
            answer => answer,
        }
    }

    fn take_message(&mut self) -> Option<String> {
        let message = self.conversation.take_message()?;
        let text = self.connection.as_ref()?.wire.received.tracer.excerpt(&message, 0)?;
        Some(crate::text::shorten(&text, MAX_MESSAGE).into())
    }

    fn take_log(&mut self) -> String {
        let process = self.connection.as_ref().and_then(|it| it.process.as_ref());
        process.map(|it| it.take_log(&self.bot.link.tracer)).unwrap_or_default()
    }

    fn give_up(&mut self) -> Option<FaultReason> {
        if let Some(Connection { process: Some(process), .. }) = &self.connection {
            process.retire();
        }
        if let Some(Failure::Bot(reason, _)) = &self.stray { Some(reason.clone()) } else { None }
    }

    async fn evidence(&mut self) -> Evidence {
        let mut evidence = match (&self.connection, self.bot.failed_load.get()) {
            (None, Some(failed)) => failed.evidence.clone(),
            (connection, _) => self.bot.link.evidence(connection.as_ref()).await,
        };
        if self.bot.protocol.is_function {
            let excerpt = |text: String| self.bot.link.tracer.excerpt(text.as_bytes(), 0);
            let (sent, reply) = self.conversation.in_own_terms().unzip();
            (evidence.sent, evidence.reply) =
                (sent.and_then(excerpt), reply.flatten().and_then(excerpt));
        }
        evidence
    }

    async fn finish(&mut self, ending: &Ending<'_>) {
        let Some(mut connection) = self.connection.take() else { return };
        self.out.clear();
        self.conversation.conclude(&mut self.out, ending.position, ending.result);
        connection.wire.send_now(&self.out);
        let is_sound = !ending.is_at_fault || (self.bot.protocol.is_function && !ending.is_stuck);
        // A peer that dials in may do so once a game, so its warm-up leaves it the connection.
        let is_warmed_peer = self.game.number == 0
            && self.bot.link.occupancy().is_none()
            && self.bot.lines.reuse == Reuse::Stateless;
        if (self.bot.is_reusable.get() || is_warmed_peer) && self.has_answered && is_sound {
            self.bot.idle.borrow_mut().push((self.game.rules, connection));
        } else {
            self.bot.dismiss(connection, ending.is_stuck).await;
        }
    }
}
