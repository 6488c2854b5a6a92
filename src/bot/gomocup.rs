//! A Gomocup brain. It stays alive between games, unless it forfeits or cannot restart.

use super::link::{Aside, Connection, Link, move_out_of_turn, wire_of};
use super::{Abilities, Bot, Ending, Evidence, Game, Session, Turn};
use crate::game::{Mark, Point, Position, Rules, Size};
use crate::protocol::Answer;
use crate::protocol::gomocup::{self, BrainLine, read_brain_line};
use crate::record::{FaultKind, Flaw};
use crate::transport::{Failure, Stopwatch, Wire};
use async_trait::async_trait;
use futures_util::future::join_all;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub struct GomocupBot {
    link: Link,
    idle: RefCell<Vec<(Size, Connection)>>,
    /// False once it has refused or ignored `RESTART`.
    can_restart: Cell<bool>,
}

impl GomocupBot {
    pub fn new(link: Link) -> GomocupBot {
        GomocupBot { link, idle: RefCell::default(), can_restart: Cell::new(true) }
    }

    /// A brain from an earlier game, ready for a new one.
    async fn restart_idle(&self, game: &Game) -> Option<Connection> {
        let (size, mut brain) = self.idle.borrow_mut().pop()?;
        self.link.enter(&mut brain, game.number);
        if size == game.rules.size {
            brain.wire.send_now(gomocup::RESTART);
            let limit = self.link.patience().timeout;
            match Stopwatch::start().within(Some(limit), acknowledgement(&mut brain.wire)).await {
                Some(Ok(())) => return Some(brain),
                Some(Err(flaw)) if flaw.kind != FaultKind::Refused => {}
                _ => self.can_restart.set(false),
            }
        }
        self.dismiss(brain, false).await;
        None
    }

    async fn dismiss(&self, mut brain: Connection, is_stuck: bool) {
        brain.wire.send_now(gomocup::END);
        self.link.close(brain, is_stuck).await;
    }
}

/// Waits for `OK`. A banner or a leftover of the last game may come first.
async fn acknowledgement(wire: &mut Wire) -> Result<(), Flaw> {
    loop {
        match read_brain_line(wire.line().await?) {
            BrainLine::Ok => return Ok(()),
            BrainLine::Refusal => {
                return Err(FaultKind::Refused.because("refused to start a game on this board"));
            }
            _ => {}
        }
    }
}

#[async_trait(?Send)]
impl Bot for GomocupBot {
    fn abilities(&self) -> Abilities {
        Abilities {
            sees_history: true,
            games_at_once: self.link.games_at_once(),
            ..Abilities::default()
        }
    }

    fn supports(&self, rules: Rules) -> Result<(), String> {
        gomocup::supports(rules)
    }

    async fn start(&self) -> Result<(), Failure> {
        self.link.start().await
    }

    fn session(self: Rc<Self>, game: Rc<Game>, _seat: Mark) -> Box<dyn Session> {
        Box::new(GomocupSession {
            bot: self,
            game,
            connection: None,
            known: 0,
            told_limit: None,
            suggested: None,
        })
    }

    async fn stop(&self) {
        join_all(self.idle.take().into_iter().map(|(_, brain)| self.dismiss(brain, false))).await;
    }
}

struct GomocupSession {
    bot: Rc<GomocupBot>,
    game: Rc<Game>,
    connection: Option<Connection>,
    /// How many of the game's moves the brain knows.
    known: usize,
    told_limit: Option<u128>,
    /// Some brains answer `PLAY` with the move again, and some do not.
    suggested: Option<Point>,
}

impl GomocupSession {
    fn write_request(&mut self, turn: &Turn<'_>) -> Result<(), Flaw> {
        let out = wire_of(&mut self.connection)?.outbox();
        let (limit, clock) = (gomocup::millis(turn.limit), gomocup::millis(turn.clock));
        let told_limit = self.told_limit.replace(limit);
        if told_limit != Some(limit) {
            gomocup::write_info(out, "timeout_turn", limit);
        }
        if told_limit.is_none() {
            gomocup::write_info(out, "timeout_match", turn.clock.map_or(0, |_| clock));
            gomocup::write_info(out, "rule", self.game.rules.exact.into());
        }
        if told_limit.is_none() || turn.clock.is_some() {
            gomocup::write_info(out, "time_left", clock);
        }
        gomocup::write_request(out, turn.position, self.known);
        self.known = turn.position.moves().len() + 1;
        Ok(())
    }
}

#[async_trait(?Send)]
impl Session for GomocupSession {
    async fn begin(&mut self) -> Result<(), Failure> {
        self.connection = self.bot.restart_idle(&self.game).await;
        if self.connection.is_some() {
            return Ok(());
        }
        let greet = async |wire: &mut Wire, watch: &Stopwatch| {
            wire.cr_ends_line = true;
            wire.send(&gomocup::start(self.game.rules.size)).await;
            wire.await_pickup(watch).await;
            acknowledgement(wire).await
        };
        self.bot.link.open(&mut self.connection, self.game.number, greet).await
    }

    async fn observe(&mut self, _position: &Position) -> Failure {
        let Ok(wire) = wire_of(&mut self.connection) else { return std::future::pending().await };
        let sort = |line: &[u8]| match read_brain_line(line) {
            BrainLine::Move(point) if self.suggested.take() == Some(point) => Aside::Harmless,
            BrainLine::Move(_) | BrainLine::Suggest(_) => Aside::Move,
            BrainLine::Noise | BrainLine::Ok => Aside::Harmless,
            BrainLine::Refusal | BrainLine::Other => Aside::Unknown,
        };
        move_out_of_turn(wire, sort).await
    }

    async fn play(&mut self, turn: &Turn<'_>) -> Result<Answer, Failure> {
        self.write_request(turn)?;
        let wire = wire_of(&mut self.connection)?;
        wire.flush().await;
        loop {
            match read_brain_line(wire.line().await?) {
                BrainLine::Noise | BrainLine::Ok => {}
                BrainLine::Move(point) if self.suggested.take() == Some(point) => {}
                BrainLine::Move(point) => return Ok(Answer::Point(point)),
                BrainLine::Suggest(point) => {
                    self.suggested = Some(point);
                    gomocup::write_point(wire.outbox_after(), "PLAY ", point, "");
                    wire.flush_now();
                    return Ok(Answer::Point(point));
                }
                BrainLine::Refusal => {
                    return Err(FaultKind::Refused
                        .because("sent an error instead of a move")
                        .into());
                }
                BrainLine::Other => {
                    return Err(FaultKind::Malformed
                        .because("sent something that is not a move of the form x,y")
                        .into());
                }
            }
        }
    }

    async fn evidence(&mut self) -> Evidence {
        self.bot.link.evidence(self.connection.as_ref()).await
    }

    async fn finish(&mut self, ending: &Ending<'_>) {
        let Some(brain) = self.connection.take() else { return };
        if self.bot.can_restart.get() && !ending.is_at_fault {
            self.bot.idle.borrow_mut().push((self.game.rules.size, brain));
        } else {
            self.bot.dismiss(brain, ending.is_stuck).await;
        }
    }
}
