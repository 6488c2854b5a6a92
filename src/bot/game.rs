//! What both seats of one game share.

use super::Chat;
use crate::game::{BySeat, Mark, Rules};
use crate::record::Clock;
use crate::transport::Stopwatch;
use std::cell::{Cell, OnceCell};
use std::rc::Rc;
use std::time::Duration;
use tokio::sync::Notify;

#[derive(Debug)]
pub struct Game {
    pub number: u64,
    /// How many games the run has, if that is known.
    pub total: Option<u64>,
    pub rules: Rules,
    /// The run's seed. With the game's number and a seat, it gives all of that seat's randomness.
    pub seed: u64,
    pub names: BySeat<Rc<str>>,
    pub chat: Chat,
    pub seats: BySeat<SeatState>,
    /// Why the game was given up with no result.
    pub void_reason: OnceCell<String>,
    readiness_changed: Notify,
}

/// What a person, or a referee at the other end, is told about a seat.
#[derive(Debug)]
pub struct SeatState {
    /// Here, or at the other end of a connection.
    pub is_person: Cell<bool>,
    /// It judges the game for itself, and has not said that its board and clock are ours.
    pub is_unconfirmed: Cell<bool>,
    pub clock: Cell<Option<Clock>>,
    /// Times the move that it is asked for.
    pub watch: Stopwatch,
    pub is_asked: Cell<bool>,
    /// What its clock holds at the start of its move, or without a clock its limit for the move.
    pub time: Cell<Option<Duration>>,
    pub last_move_time: Cell<Duration>,
    /// The name that a person at another referee gave. The record keeps this end's.
    own_name: OnceCell<String>,
    is_ready: Cell<bool>,
}

impl Game {
    pub fn new(number: u64, rules: Rules, seed: u64, names: BySeat<Rc<str>>) -> Game {
        Game {
            number,
            total: None,
            rules,
            seed,
            names,
            chat: Chat::default(),
            seats: BySeat::from_fn(|_| SeatState::new()),
            void_reason: OnceCell::new(),
            readiness_changed: Notify::new(),
        }
    }

    pub fn one_of(self, total: Option<u64>) -> Game {
        Game { total, ..self }
    }

    pub fn introduce(&self, seat: Mark, name: String) {
        self.seats[seat].own_name.get_or_init(|| name);
        self.readiness_changed.notify_waiters();
    }

    /// A seat's name, as people are shown it.
    pub fn called(&self, seat: Mark) -> &str {
        self.seats[seat].own_name.get().map_or(&self.names[seat], String::as_str)
    }

    /// A sentence of the run's, with the names that people are shown.
    pub fn with_own_names(&self, sentence: &str) -> String {
        let rename = |text: String, seat| text.replace(&*self.names[seat], self.called(seat));
        Mark::BOTH.into_iter().fold(sentence.into(), rename)
    }

    /// A person who has yet to see the game is not ready, and is charged no time.
    pub fn set_ready(&self, seat: Mark, is_ready: bool) {
        if self.seats[seat].is_ready.replace(is_ready) != is_ready {
            self.readiness_changed.notify_waiters();
        }
    }

    pub async fn readiness_changes(&self) {
        self.readiness_changed.notified().await;
    }

    pub async fn until_ready(&self, seat: Mark) {
        while !self.seats[seat].is_ready() {
            self.readiness_changes().await;
        }
    }
}

impl SeatState {
    fn new() -> SeatState {
        SeatState {
            is_person: Cell::new(false),
            is_unconfirmed: Cell::new(false),
            clock: Cell::new(None),
            watch: Stopwatch::start(),
            is_asked: Cell::new(false),
            time: Cell::new(None),
            last_move_time: Cell::new(Duration::ZERO),
            own_name: OnceCell::new(),
            is_ready: Cell::new(true),
        }
    }

    pub fn is_ready(&self) -> bool {
        self.is_ready.get()
    }

    pub fn is_running(&self) -> bool {
        self.is_asked.get() && self.is_ready()
    }

    /// What its clock shows now.
    pub fn time_left(&self) -> Option<Duration> {
        let used = if self.is_running() { self.watch.elapsed() } else { Duration::ZERO };
        Some(self.time.get()?.saturating_sub(used))
    }
}
