//! An `apl` peer: one game a connection, with no greeting and no result.

use super::link::{Connection, Link, out_of_turn, wire_of};
use super::{Abilities, Bot, Ending, Evidence, Game, Session, Turn};
use crate::game::{Mark, Position, Rules, Size};
use crate::protocol::apl::{self, Message};
use crate::protocol::{Answer, Failure};
use crate::record::Seats;
use crate::spec::Transport;
use crate::transport::{Stopwatch, Wire, hung_up};
use async_trait::async_trait;
use std::rc::Rc;
use std::time::Duration;
use tokio::time::{Instant, sleep_until, timeout};

/// How long a `1` is given to become a `12`.
const QUIET: Duration = Duration::from_millis(100);
/// Between chat and a move, so that the peer does not read the two as one message.
const GAP: Duration = Duration::from_millis(300);

pub struct AplBot {
    link: Link,
    /// X if the peer dials, O if it is dialled.
    seats: Seats,
}

impl AplBot {
    pub fn new(link: Link, transport: &Transport) -> AplBot {
        let seats = if matches!(transport, Transport::Dial(_)) { Seats::O } else { Seats::X };
        AplBot { link, seats }
    }
}

#[async_trait(?Send)]
impl Bot for AplBot {
    fn abilities(&self) -> Abilities {
        Abilities { seats: self.seats, ..Abilities::of(&apl::PROTOCOL, &self.link) }
    }

    fn supports(&self, rules: Rules) -> Result<(), String> {
        (apl::PROTOCOL.supports)(rules)
    }

    async fn start(&self) -> Result<(), Failure> {
        self.link.start().await
    }

    fn session(self: Rc<Self>, game: Rc<Game>, seat: Mark) -> Box<dyn Session> {
        game.chat.carry();
        let now = Instant::now();
        Box::new(AplSession {
            bot: self,
            game,
            seat,
            connection: None,
            chat_seen: 0,
            next_move: now,
            next_chat: now,
        })
    }
}

/// The next whole message on `wire`. The wait for a second digit is taken off `watch`.
pub async fn next_message(
    wire: &mut Wire,
    size: Size,
    watch: &Stopwatch,
) -> Result<Message, Failure> {
    if wire.unread().is_empty() && !wire.fill().await {
        return Err(hung_up());
    }
    if apl::may_go_on(wire.unread(), size) {
        let _ = watch.uncharged(timeout(QUIET, wire.fill())).await;
    }
    let (message, length) = apl::read(wire.unread());
    wire.consume(length);
    Ok(message)
}

struct AplSession {
    bot: Rc<AplBot>,
    game: Rc<Game>,
    seat: Mark,
    connection: Option<Connection>,
    chat_seen: u64,
    /// The earliest that each may be sent.
    next_move: Instant,
    next_chat: Instant,
}

impl AplSession {
    /// Carries chat both ways until the peer moves. Safe to cancel.
    async fn next_move(&mut self, watch: &Stopwatch) -> Result<i64, Failure> {
        let (wire, chat) = (wire_of(&mut self.connection)?, &self.game.chat);
        loop {
            let to_send = async {
                let said = chat.next(self.chat_seen).await;
                if said.by_person {
                    sleep_until(self.next_chat).await;
                }
                said
            };
            tokio::select! {
                biased;
                said = to_send => {
                    self.chat_seen = said.number;
                    if said.by_person {
                        wire.send_now(apl::chat(&self.game.names[said.line.seat], &said.line.text).as_bytes());
                        self.next_move = Instant::now() + GAP;
                        self.next_chat = self.next_move;
                    }
                }
                message = next_message(wire, self.game.rules.size, watch) => match message? {
                    Message::Move(cell) => return Ok(cell),
                    Message::Chat(words) => {
                        wire.acknowledge();
                        chat.say(self.seat, &wire.received.tracer.hide(&words), false);
                    }
                },
            }
        }
    }

    async fn exchange(&mut self, turn: &Turn<'_>) -> Result<Answer, Failure> {
        turn.watch.uncharged(self.send_last_move(turn.position)).await;
        wire_of(&mut self.connection)?.await_pickup(turn.watch).await;
        Ok(Answer::Cell(self.next_move(turn.watch).await?))
    }

    /// A lone digit is a move whatever follows it, so this need not wait for a second.
    fn has_move_waiting(&mut self) -> bool {
        let is_move = |wire: &mut Wire| {
            wire.is_spoiled() && matches!(apl::read(wire.unread()).0, Message::Move(_))
        };
        wire_of(&mut self.connection).is_ok_and(is_move)
    }

    /// Sends the last move if it was the opponent's.
    async fn send_last_move(&mut self, position: &Position) {
        let (Some(cell), Ok(wire)) = (position.moves().last(), wire_of(&mut self.connection))
        else {
            return;
        };
        if position.turn() != self.seat {
            return;
        }
        if Instant::now() < self.next_move {
            sleep_until(self.next_move).await;
        }
        wire.send_now(cell.to_string().as_bytes());
        self.next_chat = Instant::now() + GAP;
    }
}

#[async_trait(?Send)]
impl Session for AplSession {
    async fn begin(&mut self) -> Result<(), Failure> {
        self.bot.link.open(&mut self.connection, self.game.number, async |_, _| Ok(())).await
    }

    async fn observe(&mut self, _position: &Position) -> Failure {
        if self.has_move_waiting() || self.next_move(&Stopwatch::start()).await.is_ok() {
            return out_of_turn();
        }
        std::future::pending().await
    }

    async fn play(&mut self, turn: &Turn<'_>) -> Result<Answer, Failure> {
        let plies = turn.position.moves().len();
        if plies > 0 && self.has_move_waiting() {
            return Err(out_of_turn());
        }
        let answer = self.exchange(turn).await;
        if answer.is_err()
            && plies < 2
            && turn
                .watch
                .uncharged(self.bot.link.had_finished(self.connection.as_ref(), false))
                .await
        {
            turn.watch.uncharged(self.begin()).await?;
            return self.exchange(turn).await;
        }
        answer
    }

    async fn evidence(&mut self) -> Evidence {
        self.bot.link.evidence(self.connection.as_ref()).await
    }

    async fn finish(&mut self, ending: &Ending<'_>) {
        if ending.position.outcome().is_some() {
            self.send_last_move(ending.position).await;
        }
        if let Some(connection) = self.connection.take() {
            self.bot.link.close(connection, ending.is_stuck).await;
        }
    }
}
