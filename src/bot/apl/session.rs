//! One game with an `apl` peer.

use super::notices::Notices;
use super::pulse::Pulse;
use super::{AplBot, next_message};
use crate::bot::link::{Connection, out_of_turn, wire_of};
use crate::bot::{Ending, Evidence, Game, Said, Session, Turn};
use crate::game::{Mark, Position};
use crate::protocol::apl::{self, Message, Notice};
use crate::protocol::{Answer, Failure};
use crate::transport::{Stopwatch, hung_up};
use async_trait::async_trait;
use std::rc::Rc;
use std::time::Duration;
use tokio::time::{Instant, sleep_until, timeout};

/// Between text and a move, for a peer that reads whatever has arrived as one message.
const GAP: Duration = Duration::from_millis(300);
/// How long a person who has dialled waits to hear whether the host is a referee.
const HELLO_WAIT: Duration = Duration::from_secs(1);
/// And how long for the rest, once the host has begun to speak.
const WHOLE_HELLO_WAIT: Duration = Duration::from_secs(10);
/// For a referee that is alive to say that it has the last move.
const RECEIPT_WAIT: Duration = Duration::from_secs(10);
/// For it to hang up once it has our receipt. Hanging up first could destroy that on its way.
const HANG_UP_WAIT: Duration = Duration::from_secs(2);

pub struct AplSession {
    bot: Rc<AplBot>,
    game: Rc<Game>,
    seat: Mark,
    connection: Option<Connection>,
    notices: Notices,
    pulse: Pulse,
    chat_seen: u64,
    /// What a bot's notice did wrong on its opponent's turn. It counts on the bot's own.
    early_failure: Option<Failure>,
    /// The last thing sent was a move with nothing after it.
    is_line_open: bool,
    /// The move that ended the game has been sent.
    has_delivered: bool,
    /// The earliest that each may be sent.
    next_move: Instant,
    next_chat: Instant,
}

impl AplSession {
    pub fn new(bot: Rc<AplBot>, game: Rc<Game>, seat: Mark) -> AplSession {
        let now = Instant::now();
        AplSession {
            notices: Notices::new(game.clone(), seat, false, bot.is_unnamed),
            bot,
            game,
            seat,
            connection: None,
            pulse: Pulse::new(),
            chat_seen: 0,
            early_failure: None,
            is_line_open: false,
            has_delivered: false,
            next_move: now,
            next_chat: now,
        }
    }

    /// Carries chat and notices both ways until the peer moves. Safe to cancel.
    async fn next_move(&mut self, watch: &Stopwatch) -> Result<i64, Failure> {
        loop {
            let moved = match self.game.seats[self.seat].is_ready() {
                true => self.carry_one_message(watch).await?,
                false => watch.uncharged(self.carry_one_message(watch)).await?,
            };
            if let Some(cell) = moved {
                self.notices.hear_move(watch);
                return Ok(cell);
            }
        }
    }

    /// Returns the cell if it was the peer's move. Safe to cancel.
    async fn carry_one_message(&mut self, watch: &Stopwatch) -> Result<Option<i64>, Failure> {
        let (wire, is_referee) = (wire_of(&mut self.connection)?, self.notices.is_referee);
        let (has_pulse, is_trusted) = (self.notices.has_pulse, self.notices.is_trusted);
        let to_send = async {
            let said = self.game.chat.next(self.chat_seen).await;
            if said.by_person {
                sleep_until(self.next_chat).await;
            }
            said
        };
        tokio::select! {
            biased;
            said = to_send => self.pass_on(&said),
            ready = self.notices.ready() => self.send_notice(Some(ready)),
            () = self.pulse.beat_is_due(), if has_pulse => {
                self.pulse.note_sent();
                self.send_notice(Some(Notice::Alive));
            }
            message = next_message(wire, self.game.rules.size, watch, is_referee) => match message {
                Ok(Message::Move(cell)) => {
                    self.pulse.note_heard();
                    return Ok(Some(cell));
                }
                Ok(Message::Chat(words)) => {
                    self.pulse.note_heard();
                    wire.acknowledge();
                    let words = wire.received.tracer.hide(&words).to_string();
                    self.hear(&words, watch)?;
                }
                Err(hung_up) => return Err(self.notices.lost_link(hung_up)),
            },
            () = self.pulse.has_stopped(), if has_pulse && is_trusted => {
                return Err(self.notices.lost_link(hung_up()));
            }
        }
        Ok(None)
    }

    fn hear(&mut self, words: &str, watch: &Stopwatch) -> Result<(), Failure> {
        let Some(notice) = Notice::in_chat(words) else {
            self.game.chat.say(self.seat, words);
            return Ok(());
        };
        let heard = self.notices.hear(notice, watch);
        if self.notices.is_referee {
            // Even a hello that is refused is answered, so that both ends can say what differs.
            let hello = self.notices.hello();
            self.send_notice(hello);
            let name = self.notices.name();
            self.send_notice(name);
            // From now on it waits for the end of each line.
            if self.is_line_open {
                self.send_text("");
            }
        }
        heard
    }

    fn pass_on(&mut self, said: &Said) {
        self.chat_seen = said.number;
        if said.by_person {
            let name = &self.game.names[said.line.seat];
            self.send_text(&apl::chat(name, &said.line.text, self.notices.alphabet()));
        }
    }

    fn send_notice(&mut self, notice: Option<Notice>) {
        if let Some(notice) = notice {
            self.send_text(&notice.line());
        }
    }

    /// On a line of its own, so that a peer which reads lines can tell it from the moves around it.
    fn send_text(&mut self, line: &str) {
        let Ok(wire) = wire_of(&mut self.connection) else { return };
        let start = if self.is_line_open { "\n" } else { "" };
        wire.send_now(format!("{start}{line}").as_bytes());
        self.is_line_open = false;
        if !self.notices.is_referee {
            self.next_move = Instant::now() + GAP;
            self.next_chat = self.next_move;
        }
    }

    /// Sends the last move if it was the opponent's, after all that was said before it.
    async fn send_last_move(&mut self, position: &Position) {
        let (Some(cell), true) = (position.moves().last(), position.turn() == self.seat) else {
            return;
        };
        while let Some(said) = self.game.chat.after(self.chat_seen) {
            if said.by_person {
                sleep_until(self.next_chat).await;
            }
            self.pass_on(&said);
        }
        if let Some(took) = self.notices.before_move() {
            return self.send_text(&format!("{}{cell}\n", took.line()));
        }
        if Instant::now() < self.next_move {
            sleep_until(self.next_move).await;
        }
        if let Ok(wire) = wire_of(&mut self.connection) {
            wire.send_now(cell.to_string().as_bytes());
            (self.is_line_open, self.next_chat) = (true, Instant::now() + GAP);
        }
    }

    async fn exchange(&mut self, turn: &Turn<'_>) -> Result<Answer, Failure> {
        turn.watch.uncharged(self.send_last_move(turn.position)).await;
        if let Some(failure) = self.early_failure.take() {
            return Err(failure);
        }
        wire_of(&mut self.connection)?.await_pickup(turn.watch).await;
        Ok(Answer::Cell(self.next_move(turn.watch).await?))
    }

    async fn await_receipt(&mut self) -> Result<(), Failure> {
        self.notices.has_last_move = false;
        while !self.notices.has_last_move {
            if self.carry_one_message(&Stopwatch::start()).await?.is_some() {
                return Err(out_of_turn());
            }
        }
        Ok(())
    }

    async fn await_hang_up(&mut self) {
        let Ok(wire) = wire_of(&mut self.connection) else { return };
        while wire.fill().await {
            wire.consume(wire.unread().len());
        }
    }

    /// A lone digit is a move whatever follows it, so this need not wait for a second.
    fn has_move_waiting(&mut self) -> bool {
        let Ok(wire) = wire_of(&mut self.connection) else { return false };
        wire.is_spoiled()
            && !apl::is_unfinished(wire.unread(), self.notices.is_referee)
            && matches!(apl::read(wire.unread()).0, Message::Move(_))
    }

    /// The host speaks first: its hello is followed by the guest's move, and so never joins a move
    /// of its own. A guest that is no referee is sent no other notice, and such a host none at all.
    async fn greet(&mut self) -> Result<(), Failure> {
        if self.seat == Mark::X {
            let hello = self.notices.hello();
            self.send_notice(hello);
            return Ok(());
        }
        if timeout(HELLO_WAIT, wire_of(&mut self.connection)?.fill()).await.is_err() {
            return Ok(());
        }
        match timeout(WHOLE_HELLO_WAIT, self.carry_one_message(&Stopwatch::start())).await {
            Ok(Ok(Some(_))) => Err(out_of_turn()),
            Ok(Err(failure)) => Err(failure),
            Ok(Ok(None)) | Err(_) => Ok(()),
        }
    }
}

/// A person who quits drops the game, and the other end must be able to tell that from a cut.
impl Drop for AplSession {
    fn drop(&mut self) {
        self.send_notice(self.notices.on_leaving());
    }
}

#[async_trait(?Send)]
impl Session for AplSession {
    async fn begin(&mut self) -> Result<(), Failure> {
        self.bot.link.open(&mut self.connection, self.game.number, async |_, _| Ok(())).await?;
        let is_remote = self.connection.as_ref().is_some_and(|it| it.process.is_none());
        let is_trusted = is_remote && self.game.seats[self.seat.other()].is_person.get();
        self.notices = Notices::new(self.game.clone(), self.seat, is_trusted, self.bot.is_unnamed);
        self.is_line_open = false;
        if is_trusted { self.greet().await } else { Ok(()) }
    }

    async fn observe(&mut self, _position: &Position) -> Failure {
        if self.has_move_waiting() {
            return out_of_turn();
        }
        match self.next_move(&Stopwatch::start()).await {
            Ok(_) => out_of_turn(),
            Err(failure) if self.notices.is_trusted || self.notices.is_referee => failure,
            // A bot may have hung up on its way out of another game, which `play` finds out.
            Err(failure) => {
                if wire_of(&mut self.connection).is_ok_and(|wire| !wire.has_ended()) {
                    self.early_failure = Some(failure);
                }
                std::future::pending().await
            }
        }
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

    async fn deliver_last_move(&mut self, position: &Position) -> Result<(), Failure> {
        if !self.notices.has_pulse {
            return Ok(());
        }
        self.send_last_move(position).await;
        self.has_delivered = true;
        match timeout(RECEIPT_WAIT, self.await_receipt()).await {
            Ok(Ok(())) => Ok(()),
            Ok(Err(disagreement @ Failure::Referee(_))) => Err(disagreement),
            _ => Err(Failure::Unplayed(
                "may not have got the last move: the connection was lost".into(),
            )),
        }
    }

    async fn finish(&mut self, ending: &Ending<'_>) {
        if ending.position.outcome().is_some() && !self.has_delivered {
            self.send_last_move(ending.position).await;
        }
        let notice = self.notices.at_end(ending);
        let is_awaited = self.notices.is_trusted && notice == Some(Notice::GotLastMove);
        self.send_notice(notice);
        if is_awaited {
            let _ = timeout(HANG_UP_WAIT, self.await_hang_up()).await;
        }
        if let Some(connection) = self.connection.take() {
            self.bot.link.close(connection, ending.is_stuck).await;
        }
    }
}
