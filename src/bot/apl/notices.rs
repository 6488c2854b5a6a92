//! What two referees tell each other, so that they come to the same result.

use crate::bot::{Ending, Game};
use crate::game::{BySeat, Mark};
use crate::protocol::Failure;
use crate::protocol::apl::{Alphabet, Notice, Setup};
use crate::record::FaultKind;
use crate::text::{printable, quoted, shorten};
use crate::transport::Stopwatch;
use std::mem::replace;
use std::rc::Rc;
use std::time::Duration;

const MAX_NAME: usize = 40;

pub struct Notices {
    game: Rc<Game>,
    /// The peer's.
    seat: Mark,
    /// The peer is a person's friend. Any other could use a notice to gain time or to end the run.
    pub is_trusted: bool,
    /// The peer has said hello.
    pub is_referee: bool,
    /// The peer says that it is alive, that it resigns, and that it has the last move.
    pub has_pulse: bool,
    pub has_last_move: bool,
    /// Nobody at this end has named the peer, so it goes by the name that it gives.
    takes_name: bool,
    has_said_hello: bool,
    has_said_name: bool,
    has_said_ready: bool,
    reported_time: Option<Duration>,
}

impl Notices {
    pub fn new(game: Rc<Game>, seat: Mark, is_trusted: bool, is_unnamed: bool) -> Notices {
        game.chat.carry(Alphabet::Ascii);
        game.seats[seat].is_person.set(is_trusted);
        game.seats[seat].is_unconfirmed.set(is_trusted);
        Notices {
            game,
            seat,
            is_trusted,
            is_referee: false,
            has_pulse: false,
            has_last_move: false,
            takes_name: is_trusted && is_unnamed,
            has_said_name: false,
            has_said_hello: false,
            has_said_ready: false,
            reported_time: None,
        }
    }

    pub fn alphabet(&self) -> Alphabet {
        if self.is_referee { Alphabet::Unicode } else { Alphabet::Ascii }
    }

    /// `None` once it has been said.
    pub fn hello(&mut self) -> Option<Notice> {
        let has_said = replace(&mut self.has_said_hello, true);
        (!has_said).then(|| Notice::Hello(self.setup()))
    }

    /// `None` once it has been said, and for a peer that has no use for it.
    pub fn name(&mut self) -> Option<Notice> {
        let is_due = self.is_trusted && self.has_pulse && !replace(&mut self.has_said_name, true);
        is_due.then(|| Notice::Name(shorten(&self.game.names[self.seat.other()], MAX_NAME).into()))
    }

    /// Waits until the peer is to be told that our player has seen the game. Safe to cancel.
    pub async fn ready(&mut self) -> Notice {
        if !self.is_referee || self.has_said_ready {
            return std::future::pending().await;
        }
        self.game.until_ready(self.seat.other()).await;
        self.has_said_ready = true;
        Notice::Ready
    }

    pub fn before_move(&self) -> Option<Notice> {
        let time = self.game.seats[self.seat.other()].last_move_time.get();
        self.is_referee.then_some(Notice::TookUs(time.as_micros() as u64))
    }

    pub fn at_end(&self, ending: &Ending<'_>) -> Option<Notice> {
        let ours = self.seat.other();
        match (ending.forfeits[self.seat], ending.forfeits[ours]) {
            _ if !self.is_referee => None,
            (Some(reason), None) => Some(Notice::Claim(reason.into())),
            // Time is all that a person can forfeit by.
            (None, Some(_)) if self.game.seats[ours].is_person.get() => Some(Notice::OutOfTime),
            (None, None) if self.has_pulse && ending.position.turn() == ours => {
                ending.position.outcome().map(|_| Notice::GotLastMove)
            }
            _ => None,
        }
    }

    /// `watch` is the peer's.
    pub fn hear(&mut self, notice: Notice, watch: &Stopwatch) -> Result<(), Failure> {
        match notice {
            Notice::Hello(theirs) if !self.is_referee => return self.hear_hello(&theirs, watch),
            Notice::Hello(_) | Notice::Alive => {}
            Notice::Name(name) => self.hear_name(&name),
            Notice::GotLastMove => self.has_last_move = true,
            Notice::Resign => return Err(FaultKind::Disconnected.because("left the game").into()),
            Notice::Ready => self.game.set_ready(self.seat, true),
            Notice::TookUs(micros) => self.reported_time = Some(Duration::from_micros(micros)),
            Notice::OutOfTime => return Err(FaultKind::Timeout.because("ran out of time").into()),
            Notice::Claim(reason) => {
                let problem = format!("claims the game by forfeit: {}", quoted(&reason));
                return Err(self.disagreement(problem));
            }
        }
        Ok(())
    }

    /// For a connection that has ended, or has gone silent, with no word of why.
    pub fn lost_link(&self, hung_up: Failure) -> Failure {
        match (self.is_trusted, self.is_referee) {
            (true, true) => Failure::Unplayed("is out of reach: the connection was lost".into()),
            (true, false) => FaultKind::Disconnected.because("left the game").into(),
            (false, _) => hung_up,
        }
    }

    /// For a game that this end leaves before its end.
    pub fn on_leaving(&self) -> Option<Notice> {
        let has_quit = self.game.void_reason.get().is_none();
        // Its answer to our hello may still be on its way.
        let may_understand = self.has_pulse || (self.has_said_hello && !self.is_referee);
        (may_understand && has_quit).then_some(Notice::Resign)
    }

    /// Takes the network's share of the time off the peer's `watch`.
    pub fn hear_move(&mut self, watch: &Stopwatch) {
        self.game.set_ready(self.seat, true);
        if let (Some(time), true) = (self.reported_time.take(), self.is_trusted) {
            watch.rewind_to(time);
        }
    }

    fn hear_name(&self, name: &str) {
        let name = printable(&shorten(name.trim(), MAX_NAME)).into_owned();
        // Two people who gave no names are both "browser".
        let is_telling = !name.is_empty() && name != *self.game.names[self.seat.other()];
        if self.takes_name {
            self.game.introduce(self.seat, if is_telling { name } else { "Opponent".into() });
        }
    }

    fn hear_hello(&mut self, theirs: &Setup, watch: &Stopwatch) -> Result<(), Failure> {
        (self.is_referee, self.has_pulse) = (true, theirs.has_pulse);
        if let Some(difference) = self.setup().difference(theirs) {
            return Err(self.disagreement(difference));
        }
        self.game.chat.carry(self.alphabet());
        self.game.seats[self.seat].is_unconfirmed.set(false);
        if self.is_trusted {
            self.game.set_ready(self.seat, false);
            watch.rewind_to(Duration::ZERO);
        }
        Ok(())
    }

    fn setup(&self) -> Setup {
        let clocks = BySeat::from_fn(|seat| self.game.seats[seat].clock.get());
        let games = self.game.total.filter(|_| self.is_trusted);
        Setup { rules: self.game.rules, clocks, games, has_pulse: true }
    }

    /// Between people, a game that the two ends judge differently has no result.
    fn disagreement(&self, problem: String) -> Failure {
        if self.is_trusted {
            Failure::Referee(format!("{} {problem}", self.game.called(self.seat)))
        } else {
            FaultKind::Disconnected.because(problem).into()
        }
    }
}
