//! Everything that the page shows. It lives here, not in the page, so a reload loses nothing.

use crate::bot::Game;
use crate::game::{Mark, Position};
use crate::record::GameResult;
use crate::report::html::{Dimensions, Overlay};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::cell::RefCell;
use std::convert::Infallible;
use std::rc::Rc;
use std::time::{Duration, Instant};
use tokio::sync::{oneshot, watch};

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
    outcome: Option<String>,
}

struct Question {
    rejected: Option<String>,
    deadline: Option<Instant>,
    answer: oneshot::Sender<u32>,
}

#[derive(Default, Serialize)]
struct Score {
    wins: u64,
    ties: u64,
    losses: u64,
}

#[derive(Default)]
struct State {
    current: Option<Sitting>,
    finished: Option<Sitting>,
    question: Option<Question>,
    score: Score,
    is_closed: bool,
}

pub struct Room {
    state: RefCell<State>,
    /// Counts changes from 1; a page that has seen nothing says 0.
    version: watch::Sender<u64>,
    /// The latest version that any page has said it has, if one was ever opened.
    seen: watch::Sender<Option<u64>>,
}

impl Default for Room {
    fn default() -> Room {
        Room {
            state: RefCell::default(),
            version: watch::Sender::new(1),
            seen: watch::Sender::new(None),
        }
    }
}

/// The referee's side.
impl Room {
    pub fn show(&self, game: &Rc<Game>, seat: Mark, position: &Position) {
        let sitting =
            Sitting { game: game.clone(), seat, position: position.clone(), outcome: None };
        self.change(|state| (state.current, state.question) = (Some(sitting), None));
    }

    /// Waits for the page to pick a cell. `None` if the room closes first.
    pub async fn ask(&self, rejected: Option<String>, time_left: Option<Duration>) -> Option<u32> {
        let (answer, picked) = oneshot::channel();
        let deadline = time_left.and_then(|left| Instant::now().checked_add(left));
        self.change(|state| state.question = Some(Question { rejected, deadline, answer }));
        picked.await.ok()
    }

    /// Passes each new line of chat on to the page, until dropped.
    pub async fn follow_chat(&self, game: &Game) -> Infallible {
        let mut seen = 0;
        loop {
            seen = game.chat.next(seen).await.number;
            self.change(|_| ());
        }
    }

    pub fn finish(&self, result: GameResult, outcome: String) {
        self.change(|state| {
            let Some(sitting) = state.current.take() else { return };
            match result {
                GameResult::Tie => state.score.ties += 1,
                _ if result.winner() == Some(sitting.seat) => state.score.wins += 1,
                _ => state.score.losses += 1,
            }
            state.finished = Some(Sitting { outcome: Some(outcome), ..sitting });
        });
    }

    /// Returns once a page has the final state, or at once if none was ever opened.
    pub async fn close(&self) {
        self.change(|state| (state.is_closed, state.question) = (true, None));
        let last = *self.version.borrow();
        let _ = self.seen.subscribe().wait_for(|seen| seen.is_none_or(|seen| seen >= last)).await;
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.state.borrow_mut());
        self.version.send_modify(|version| *version += 1);
    }
}

/// The page's side.
impl Room {
    /// Waits until there is something that a page with version `seen` does not have.
    pub async fn news(&self, seen: u64) {
        self.seen.send_modify(|latest| *latest = (*latest).max(Some(seen)));
        let is_news = |version: &u64| *version != seen || self.state.borrow().is_closed;
        let _ = self.version.subscribe().wait_for(is_news).await;
    }

    /// The `State` of `web/src/play/link.js`.
    pub fn snapshot(&self) -> Value {
        let state = self.state.borrow();
        let turn = state.question.as_ref().map(|Question { rejected, deadline, .. }| {
            let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
            json!({"rejected": rejected, "ms_left": left.map(|left| left.as_millis() as u64)})
        });
        json!({
            "version": *self.version.borrow(),
            "game": state.current.as_ref().map(Sitting::snapshot),
            "finished": state.finished.as_ref().map(Sitting::snapshot),
            "turn": turn,
            "score": state.score,
            "closed": state.is_closed,
        })
    }

    /// Returns whether this move was due. The arbiter judges the cell.
    pub fn pick(&self, pick: &Pick) -> bool {
        let mut state = self.state.borrow_mut();
        let is_current =
            state.current.as_ref().is_some_and(|Sitting { game, position, .. }| {
                (game.number, position.moves().len()) == (pick.game, pick.ply)
            });
        let question = state.question.take_if(|_| is_current);
        question.is_some_and(|question| question.answer.send(pick.cell).is_ok())
    }

    /// Returns whether a game that carries chat is in play.
    pub fn say(&self, words: &str) -> bool {
        let state = self.state.borrow();
        let sitting = state.current.as_ref().filter(|sitting| sitting.game.chat.is_carried());
        sitting.inspect(|sitting| sitting.game.chat.say(sitting.seat, words, true)).is_some()
    }
}

impl Sitting {
    fn snapshot(&self) -> Value {
        let Game { number, rules, names, chat, .. } = &*self.game;
        json!({
            "number": number,
            "rules": rules.to_string(),
            "size": Dimensions::from(*rules),
            "seat": self.seat,
            "names": {"x": *names.x, "o": *names.o},
            "moves": self.position.moves(),
            "legal": self.position.legal_moves(),
            "overlay": Overlay::of(&self.position),
            "line": self.position.winning_line(),
            "outcome": self.outcome,
            "chat": chat.is_carried().then(|| chat.lines()),
        })
    }
}
