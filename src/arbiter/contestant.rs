//! One bot in one game: asks it, times it, and turns what goes wrong into faults with evidence.

use super::Player;
use super::judge::{judge, named_cell};
use super::timing::Timing;
use crate::bot::{Ending, Evidence, Game, Rejection, Session, Turn, Usage};
use crate::error::Error;
use crate::game::notation::board_text;
use crate::game::{BySeat, Cell, Mark, Position};
use crate::protocol::{Answer, Cause, Failure};
use crate::record::{Clock, Fault, FaultKind, FaultReason, GameResult};
use crate::supervise::Host;
use std::rc::Rc;
use std::time::{Duration, Instant};

/// What holds for both seats.
#[derive(Debug, Clone, Copy, Default)]
pub struct Terms {
    /// How often one move is asked for again, where the protocol does that.
    pub retries: u32,
    pub clock: Option<Clock>,
    /// A bot that would win by forfeit before its first move must show that it can move.
    pub tests_winner: bool,
    /// Each move's stderr goes into the record. A model's transcript always does.
    pub keeps_logs: bool,
    /// The least time between moves. The wait is on no bot's clock.
    pub pace: Duration,
}

/// A legal move.
#[derive(Debug, Clone, Copy)]
pub struct Move {
    pub cell: Cell,
    pub time: Duration,
}

/// Why a game cannot go on.
#[derive(Debug)]
pub enum Stop {
    Forfeit(Box<Fault>),
    /// Nobody is to blame.
    Void(Error),
}

pub struct Contestant<'a> {
    pub player: &'a Player,
    pub timing: Timing,
    game: Rc<Game>,
    seat: Mark,
    session: Box<dyn Session>,
    terms: Terms,
    was_late: bool,
    has_answered: bool,
    rejected_answer: Option<Answer>,
    cause: Option<Cause>,
    retries: Vec<Fault>,
}

impl<'a> Contestant<'a> {
    pub fn new(player: &'a Player, game: Rc<Game>, seat: Mark, terms: Terms) -> Contestant<'a> {
        let session = player.bot.clone().session(game.clone(), seat);
        let timing = Timing::new(player, terms.clock, game.rules);
        game.seats[seat].is_person.set(player.abilities.is_person);
        timing.show_in(&game.seats[seat]);
        Contestant {
            player,
            game,
            seat,
            session,
            terms,
            timing,
            was_late: false,
            has_answered: false,
            rejected_answer: None,
            cause: None,
            retries: Vec::new(),
        }
    }

    /// Connects and greets. Call it once, before the first `ask`.
    pub async fn begin(&mut self, position: &Position) -> Result<(), Stop> {
        let _awake = self.player.wake();
        self.await_readiness(position).await?;
        match self.session.begin().await {
            Ok(()) => Ok(()),
            Err(failure) => Err(self.blame(failure, position).await),
        }
    }

    async fn await_readiness(&mut self, position: &Position) -> Result<(), Stop> {
        if self.player.is_ready() {
            return Ok(());
        }
        match Box::pin(self.player.make_ready(position.rules(), self.seat)).await {
            Ok(()) => Ok(()),
            Err(failure) => Err(self.blame(failure, position).await),
        }
    }

    /// Gets a legal move in an unfinished position. After an error, only `finish` is left.
    pub async fn ask(&mut self, position: &Position) -> Result<Move, Stop> {
        let Player { abilities, readiness, supervisor, .. } = self.player;
        let _awake = self.player.wake();
        let mut may_ask_anew = abilities.is_stateless;
        // Another game may have brought its server down.
        if abilities.is_stateless && supervisor.policy.host == Host::Server {
            self.await_readiness(position).await?;
        }
        let game = self.game.clone();
        let (watch, timeouts) = (&game.seats[self.seat].watch, readiness.timeouts.get());
        watch.restart();
        game.seats[self.seat].is_asked.set(true);
        // A built-in player may think on this thread, which a stopwatch takes for a stall.
        let untimed_start = (!abilities.is_timed).then(Instant::now);
        let mut rejected = None;
        let mut retries_left = if abilities.retries { self.terms.retries } else { 0 };
        loop {
            let turn =
                Turn { position, watch, limits: &self.timing.limits, rejected: rejected.as_ref() };
            let (reason, answer) =
                match watch.within(self.timing.deadline(), self.session.play(&turn)).await {
                    Some(Ok(answer)) => match judge(position, &answer) {
                        Ok(cell) => {
                            let time = untimed_start
                                .map_or_else(|| watch.elapsed(), |start| start.elapsed());
                            return Ok(self.accept(position, cell, time));
                        }
                        Err(reason) => (self.explain_order(reason, &answer), Some(answer)),
                    },
                    Some(Err(Failure::Bot(reason, cause))) => {
                        self.cause = cause;
                        (reason, None)
                    }
                    Some(Err(failure)) => return Err(self.blame(failure, position).await),
                    // It may have been queued behind a question that has already cost the bot a game.
                    None if may_ask_anew && readiness.timeouts.get() > timeouts => {
                        Box::pin(self.begin(position)).await?;
                        watch.restart();
                        may_ask_anew = false;
                        continue;
                    }
                    None => {
                        self.was_late = true;
                        let reason = self.lateness();
                        return Err(self.blame(reason.into(), position).await);
                    }
                };
            self.player.note_fault(reason.kind);
            self.has_answered |= !reason.kind.is_silence();
            let cell = answer.as_ref().and_then(|answer| named_cell(position.size(), answer));
            let is_slip = reason.kind.is_bad_move();
            if !(is_slip && self.player.abilities.is_person) {
                let evidence = watch.uncharged(self.session.evidence()).await;
                let fault = self.fault(&reason, answer.as_ref(), evidence, position);
                self.rejected_answer = answer;
                if !is_slip || retries_left == 0 {
                    return Err(Stop::Forfeit(fault.into()));
                }
                retries_left -= 1;
                self.keep_retry(fault);
            }
            rejected = Some(Rejection { reason, cell });
        }
    }

    /// Shows the bot the position on its opponent's turn. Returns only if the game cannot go on.
    pub async fn observe(&mut self, position: &Position) -> Failure {
        self.session.observe(position).await
    }

    pub(super) async fn deliver_last_move(&mut self, position: &Position) -> Result<(), Failure> {
        self.session.deliver_last_move(position).await
    }

    /// Tells the bot how the game ended. A game left unfinished counts as nobody's.
    pub async fn finish(&mut self, position: &Position, faults: &[Fault]) {
        let result = GameResult::of(position, faults).unwrap_or(GameResult::None);
        let fault = BySeat::from_fn(|seat| faults.iter().find(|fault| fault.seat == seat));
        let own = fault[self.seat].map(|fault| fault.kind);
        let ending = Ending {
            position,
            result,
            forfeits: fault.map(|fault| fault.map(|fault| fault.message.as_str())),
            is_at_fault: own.is_some(),
            is_stuck: self.was_late
                || matches!(own, Some(FaultKind::Timeout | FaultKind::Oversized)),
        };
        self.session.finish(&ending).await;
    }

    pub async fn blame(&mut self, failure: Failure, position: &Position) -> Stop {
        match failure {
            Failure::Bot(reason, _) => {
                self.player.note_fault(reason.kind);
                let evidence = self.session.evidence().await;
                Stop::Forfeit(self.fault(&reason, None, evidence, position).into())
            }
            failure => {
                let error = failure.into_error(&self.player.name);
                if error != Error::Interrupted {
                    self.game.void_reason.get_or_init(|| error.to_string());
                }
                Stop::Void(error)
            }
        }
    }

    /// The last exchange, whether or not it was at fault.
    pub async fn evidence(&mut self) -> Evidence {
        self.session.evidence().await
    }

    /// What was read from the last reply that was at fault, if anything could be.
    pub fn rejected_answer(&self) -> Option<&Answer> {
        self.rejected_answer.as_ref()
    }

    /// Of the last reply that was at fault.
    pub fn cause(&self) -> Option<Cause> {
        self.cause
    }

    pub(super) async fn probe(&mut self, position: &Position) -> Result<(), Stop> {
        match self.session.probe().await {
            Ok(()) => Ok(()),
            Err(failure) => Err(self.blame(failure, position).await),
        }
    }

    /// Asks for one move that is not scored, after the opponent has forfeited in `position`.
    pub(super) async fn show_that_it_can_move(&mut self, position: &Position) -> Result<(), Stop> {
        let (name, is_person) = (&self.player.name, self.game.seats[self.seat].is_person.get());
        let has_limit = self.timing.deadline().is_some();
        if !self.terms.tests_winner || is_person || !has_limit {
            return Ok(());
        }
        let Some(asked) = with_turn_of(self.seat, position) else { return Ok(()) };
        let retries = self.retries.len();
        let answer = self.ask(&asked).await;
        self.retries.truncate(retries);
        let Err(Stop::Forfeit(fault)) = answer else { return answer.map(drop) };
        // A fault belongs to a position of the game, and the one that was asked may be none.
        Err(Stop::Forfeit(Box::new(Fault {
            ply: position.moves().len() + 1,
            board: board_text(position.cells(), ' '),
            message: format!(
                "{} That was on a trial move, which {name} had to make to win by forfeit.",
                fault.message
            ),
            returned: None,
            cell: None,
            ..*fault
        })))
    }

    pub(super) fn withdraw(&self, position: &Position) -> Stop {
        let reason = FaultKind::Withdrawn.because(format!(
            "was withdrawn as {} after too many games in a row without an answer (--withdraw-after)",
            self.seat
        ));
        Stop::Forfeit(self.fault(&reason, None, Evidence::default(), position).into())
    }

    pub(super) fn has_answered(&self) -> bool {
        self.has_answered
    }

    pub(super) fn take_message(&mut self) -> Option<String> {
        self.session.take_message()
    }

    /// `None` unless its logs are kept.
    pub(super) fn take_log(&mut self) -> Option<String> {
        let is_model = self.player.is_model();
        (self.terms.keeps_logs || is_model).then(|| self.session.take_log())
    }

    pub fn usage(&self) -> Usage {
        self.session.usage()
    }

    pub(super) fn take_retries(&mut self) -> Vec<Fault> {
        std::mem::take(&mut self.retries)
    }

    fn accept(&mut self, position: &Position, cell: Cell, time: Duration) -> Move {
        self.has_answered = true;
        self.player.note_move(position);
        self.timing.charge(time);
        let state = &self.game.seats[self.seat];
        state.is_asked.set(false);
        state.last_move_time.set(time);
        self.timing.show_in(state);
        Move { cell, time }
    }

    /// A fault gives the row first, which the author of this bot would misread.
    fn explain_order(&self, mut reason: FaultReason, answer: &Answer) -> FaultReason {
        if let Answer::Point([_, row, col]) = answer
            && self.player.abilities.is_column_first
        {
            reason.message +=
                &format!("; that is row {row} and column {col}, which it wrote column first");
        }
        reason
    }

    /// Later retries keep their sentence but not their bytes, so that a game's record stays small.
    fn keep_retry(&mut self, mut fault: Fault) {
        const WITH_EVIDENCE: usize = 8;
        if self.retries.len() >= WITH_EVIDENCE {
            (fault.sent, fault.reply, fault.stderr) = (None, None, None);
        }
        self.retries.push(fault);
    }

    fn lateness(&mut self) -> FaultReason {
        let miss = self.timing.describe_miss();
        match self.session.give_up() {
            Some(reason) => reason.kind.because(format!("{}, and no move {miss}", reason.message)),
            None => FaultKind::Timeout.because(format!("did not answer {miss}")),
        }
    }

    fn fault(
        &self,
        reason: &FaultReason,
        answer: Option<&Answer>,
        evidence: Evidence,
        position: &Position,
    ) -> Fault {
        let Evidence { sent, reply, stderr, exit } = evidence;
        let returned = match answer {
            Some(Answer::Board(cells)) => Some(board_text(cells, ' ')),
            _ => None,
        };
        Fault {
            bot: self.player.name.to_string(),
            seat: self.seat,
            kind: reason.kind,
            ply: position.moves().len() + 1,
            message: format!("{} {}.", self.player.name, reason.message),
            board: board_text(position.cells(), ' '),
            sent,
            reply,
            returned,
            cell: answer.and_then(|answer| named_cell(position.size(), answer)),
            stderr,
            log: None,
            exit,
            build_output: self.player.failed_build().map(|failed| failed.output.clone()),
        }
    }
}

/// The position, or if the opponent is to move, the first after it in which play goes on.
pub fn with_turn_of(seat: Mark, position: &Position) -> Option<Position> {
    if position.turn() == seat {
        return Some(position.clone());
    }
    let mut nexts = position.legal_moves().into_iter().map(|cell| position.after(cell));
    nexts.find(|next| next.outcome().is_none())
}
