//! Everything that the page shows. It lives here, not in the page, so a reload loses nothing.

use super::score::Score;
use crate::bot::Game;
use crate::bot::person::{self, Outcome};
use crate::game::{BySeat, Mark, Position};
use crate::record::GameResult;
use crate::report::headline::Headline;
use crate::report::html::{Dimensions, Overlay};
use serde::Deserialize;
use serde_json::{Value, json};
use std::cell::RefCell;
use std::collections::HashMap;
use std::convert::Infallible;
use std::rc::Rc;
use std::time::{Duration, Instant};
use tokio::sync::{oneshot, watch};

/// A tab that has not asked for news for this long has been closed.
const TAB_IS_GONE: Duration = Duration::from_secs(4);

/// A move from the page, with the moment of the game that it was meant for.
#[derive(Debug, Deserialize)]
pub struct Pick {
    game: u64,
    ply: usize,
    cell: u32,
}

struct Sitting {
    game: Rc<Game>,
    seat: Mark,
    position: Position,
    /// With the clocks as they stopped.
    end: Option<(Outcome, Value)>,
}

struct Question {
    rejected: Option<String>,
    limit: Option<Duration>,
    answer: oneshot::Sender<u32>,
}

#[derive(Default)]
struct State {
    /// The latest, even if it never came to be shown.
    expected: Option<Rc<Game>>,
    current: Option<Sitting>,
    finished: Option<Sitting>,
    question: Option<Question>,
    score: Score,
    /// How a later game ended before the person had opened it. `finished` stays on show.
    unseen: Option<String>,
    headline: Option<Headline>,
    is_closed: bool,
}

pub struct Room {
    state: RefCell<State>,
    /// Counts changes from 1; a page that has seen nothing says 0.
    version: watch::Sender<u64>,
    /// The version that each open tab has said it has, and when it said so.
    seen: watch::Sender<HashMap<u64, (u64, Instant)>>,
}

impl Default for Room {
    fn default() -> Room {
        Room {
            state: RefCell::default(),
            version: watch::Sender::new(1),
            seen: watch::Sender::default(),
        }
    }
}

/// The referee's side.
impl Room {
    pub fn expect(&self, game: &Rc<Game>) {
        self.state.borrow_mut().expected = Some(game.clone());
    }

    pub fn show(&self, game: &Rc<Game>, seat: Mark, position: &Position) {
        let sitting = Sitting { game: game.clone(), seat, position: position.clone(), end: None };
        self.change(|state| (state.current, state.question) = (Some(sitting), None));
    }

    /// Waits for the page to pick a cell. `None` if the room closes first.
    pub async fn ask(&self, rejected: Option<String>, limit: Option<Duration>) -> Option<u32> {
        let (answer, picked) = oneshot::channel();
        self.change(|state| state.question = Some(Question { rejected, limit, answer }));
        picked.await.ok()
    }

    /// Tells the page of each new line of chat and each clock that starts, until dropped.
    pub async fn follow(&self, game: &Game) -> Infallible {
        let mut seen = 0;
        loop {
            tokio::select! {
                said = game.chat.next(seen) => seen = said.number,
                () = game.readiness_changes() => {}
            }
            self.change(|_| ());
        }
    }

    pub fn count(&self, result: GameResult, seat: Mark) {
        self.change(|state| state.score.count(result, seat));
    }

    pub fn announce(&self, headline: &Headline) {
        self.change(|state| state.headline = Some(headline.clone()));
    }

    pub fn finish(&self, outcome: Outcome) {
        self.change(|state| {
            let Some(sitting) = state.current.take() else { return };
            if !sitting.was_seen() && state.finished.as_ref().is_some_and(Sitting::was_seen) {
                state.unseen = Some(format!("Game {}: {}", sitting.game.number, outcome.in_full));
                return;
            }
            state.unseen = None;
            state.finished =
                Some(Sitting { end: Some((outcome, sitting.clocks(true))), ..sitting });
        });
    }

    /// Returns once the open pages have the final state, or at once if none was ever opened.
    pub async fn close(&self) {
        self.change(|state| (state.is_closed, state.question) = (true, None));
        let last = *self.version.borrow();
        let is_done = |&(seen, at): &(u64, Instant)| seen >= last || at.elapsed() > TAB_IS_GONE;
        let _ = self.seen.subscribe().wait_for(|tabs| tabs.values().all(is_done)).await;
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.state.borrow_mut());
        self.version.send_modify(|version| *version += 1);
    }
}

/// The page's side.
impl Room {
    /// Waits until there is something that a page with version `seen` does not have.
    pub async fn news(&self, tab: u64, seen: u64) {
        self.seen.send_modify(|tabs| {
            tabs.retain(|_, (_, at)| at.elapsed() < TAB_IS_GONE);
            tabs.insert(tab, (seen, Instant::now()));
        });
        let is_news = |version: &u64| *version != seen || self.state.borrow().is_closed;
        let _ = self.version.subscribe().wait_for(is_news).await;
    }

    /// The `State` of `web/src/play/link.js`.
    pub fn snapshot(&self) -> Value {
        let state = self.state.borrow();
        let asked = state.question.as_ref().zip(state.current.as_ref());
        let turn = asked.map(|(Question { rejected, limit, .. }, Sitting { game, seat, .. })| {
            let left = limit.map(|limit| limit.saturating_sub(game.seats[*seat].watch.elapsed()));
            json!({"rejected": rejected, "ms_left": left.map(|left| left.as_millis() as u64)})
        });
        let latest = state.expected.as_deref();
        let renamed = |text: Option<&String>| match latest {
            Some(game) => text.map(|text| game.with_own_names(text)),
            None => text.cloned(),
        };
        json!({
            "version": *self.version.borrow(),
            "game": state.current.as_ref().map(Sitting::snapshot),
            "finished": state.finished.as_ref().map(Sitting::snapshot),
            "turn": turn,
            "score": state.score,
            "unseen": state.unseen,
            "match_result": renamed(state.headline.as_ref().map(|it| &it.text)),
            "tone": state.headline.as_ref().map(|it| it.tone),
            "problem": renamed(latest.and_then(|game| game.void_reason.get())),
            "closed": state.is_closed,
        })
    }

    /// Starts the person's clock in the game that they now see. Returns whether that is in play.
    pub fn see(&self, number: u64) -> bool {
        let state = self.state.borrow();
        match &state.current {
            Some(Sitting { game, seat, .. }) if game.number == number => {
                game.set_ready(*seat, true);
                true
            }
            _ => false,
        }
    }

    /// Returns whether this move was due. The arbiter judges the cell.
    pub fn pick(&self, pick: &Pick) -> bool {
        if !self.see(pick.game) {
            return false;
        }
        let mut state = self.state.borrow_mut();
        let ply = state.current.as_ref().map(|sitting| sitting.position.moves().len());
        if ply != Some(pick.ply) {
            return false;
        }
        state.question.take().is_some_and(|question| question.answer.send(pick.cell).is_ok())
    }

    /// Returns whether a game that carries chat is in play.
    pub fn say(&self, words: &str) -> bool {
        let state = self.state.borrow();
        let Some(Sitting { game, seat, .. }) = &state.current else { return false };
        game.chat.say_as_person(*seat, words).is_some()
    }
}

impl Sitting {
    fn was_seen(&self) -> bool {
        self.game.seats[self.seat].is_ready()
    }

    fn snapshot(&self) -> Value {
        let Game { number, rules, chat, seats, .. } = &*self.game;
        let (outcome, clocks) = match &self.end {
            Some((outcome, clocks)) => (Some(outcome), clocks.clone()),
            None => (None, self.clocks(false)),
        };
        json!({
            "number": number,
            "title": person::title(&self.game),
            "rules": rules.to_string(),
            "size": Dimensions::from(*rules),
            "seat": self.seat,
            "names": BySeat::from_fn(|seat| self.game.called(seat)),
            "ready": BySeat::from_fn(|seat| seats[seat].is_ready()),
            "clocks": clocks,
            "moves": self.position.moves(),
            "legal": self.position.legal_moves(),
            "overlay": Overlay::of(&self.position),
            "line": self.position.final_row(),
            "result": outcome.map(|outcome| &outcome.result),
            "outcome": outcome.map(|outcome| &outcome.in_full),
            "chat": chat.is_carried().then(|| chat.lines()),
        })
    }

    fn clocks(&self, are_stopped: bool) -> Value {
        json!(BySeat::from_fn(|seat| {
            let state = &self.game.seats[seat];
            // A bot's limit for a move is no clock to watch.
            if state.clock.get().is_none() && !state.is_person.get() {
                return None;
            }
            let is_running = state.is_running() && !are_stopped;
            Some(json!({"ms": state.time_left()?.as_millis() as u64, "running": is_running}))
        }))
    }
}
