//! A person at the terminal: boards go to stderr and moves come from stdin.

mod keyboard;

use super::{Abilities, Bot, Ending, Game, Said, Session, Turn, person};
use crate::console;
use crate::game::notation::{move_text, parse_integer, parse_point};
use crate::game::{Look, Mark, Point, Position, Rules};
use crate::protocol::{Answer, Failure};
use crate::report::board;
use crate::text::{duration, quoted};
use async_trait::async_trait;
use keyboard::Keyboard;
use std::cell::Cell;
use std::future::pending;
use std::io::{IsTerminal, stdin};
use std::rc::Rc;
use std::time::Duration;
use tokio::sync::Mutex;

/// An opponent that answers sooner needs no board of its own while it thinks.
const NOTICEABLE_WAIT: Duration = Duration::from_millis(300);

/// What the seats that people take at this terminal share.
#[derive(Default)]
pub struct Terminal {
    /// Whoever holds the lock is the one asking.
    keyboard: Mutex<Keyboard>,
    /// The last games whose start and end were told, so that two seats do not both tell them.
    begun: Cell<u64>,
    ended: Cell<u64>,
}

pub struct Human(pub Rc<Terminal>);

#[async_trait(?Send)]
impl Bot for Human {
    fn abilities(&self) -> Abilities {
        person::abilities()
    }

    fn session(self: Rc<Self>, game: Rc<Game>, seat: Mark) -> Box<dyn Session> {
        Box::new(Seat { terminal: self.0.clone(), game, seat, chat_seen: 0 })
    }
}

struct Seat {
    terminal: Rc<Terminal>,
    game: Rc<Game>,
    seat: Mark,
    chat_seen: u64,
}

#[async_trait(?Send)]
impl Session for Seat {
    async fn begin(&mut self) -> Result<(), Failure> {
        let Game { number, rules, names, chat, .. } = &*self.game;
        if self.terminal.begun.get() != *number {
            self.terminal.begun.set(*number);
            let title = person::title(&self.game);
            console::note(&format!("{title}: {} as X, {} as O ({rules})", names.x, names.o));
            let chat = if chat.is_carried() { " `say WORDS` chats." } else { "" };
            console::note(&format!("Type a move as {}.{chat} Ctrl-D quits.", form(*rules)));
        }
        Ok(())
    }

    async fn observe(&mut self, position: &Position) -> Failure {
        tokio::time::sleep(NOTICEABLE_WAIT).await;
        let terminal = self.terminal.clone();
        let Ok(mut keyboard) = terminal.keyboard.try_lock() else { return pending().await };
        show(position);
        console::note(&format!("Waiting for {}.", self.game.called(self.seat.other())));
        while let Some(line) = self.converse(&mut keyboard).await {
            if !stdin().is_terminal() {
                // Moves from a pipe arrive early by nature, and keep until their turn.
                keyboard.put_back(line);
                drop(keyboard);
                return pending().await;
            }
            console::note("It is not your turn.");
        }
        if stdin().is_terminal() { Failure::Quit } else { pending().await }
    }

    async fn play(&mut self, turn: &Turn<'_>) -> Result<Answer, Failure> {
        let terminal = self.terminal.clone();
        let mut keyboard = terminal.keyboard.lock().await;
        let (position, rules) = (turn.position, turn.position.rules());
        match person::rejection(turn) {
            Some(rejection) => console::note(&rejection),
            None => {
                show(turn.position);
                self.show_clocks();
                console::note(&self.prompt(turn));
            }
        }
        loop {
            let line = self.converse(&mut keyboard).await.ok_or(Failure::Quit)?;
            if let Some(point) = typed_point(position, &line) {
                return Ok(Answer::Point(point));
            }
            console::note(&format!("{} is not a move. Type {}.", quoted(&line), form(rules)));
        }
    }

    async fn finish(&mut self, ending: &Ending<'_>) {
        while let Some(said) = self.game.chat.after(self.chat_seen) {
            self.hear(&said);
        }
        if self.terminal.ended.get() != self.game.number {
            self.terminal.ended.set(self.game.number);
            show(ending.position);
            console::note(&person::outcome(&self.game, ending, None).in_full);
            console::line("");
        }
    }
}

impl Seat {
    /// Carries chat both ways until the person types something else, or input ends.
    async fn converse(&mut self, keyboard: &mut Keyboard) -> Option<String> {
        let game = self.game.clone();
        loop {
            let line = tokio::select! {
                biased;
                said = game.chat.next(self.chat_seen) => {
                    self.hear(&said);
                    continue;
                }
                line = keyboard.line() => line?,
            };
            match line.strip_prefix("say ") {
                Some(words) if game.chat.is_carried() => {
                    if let Some(sent) = game.chat.say_as_person(self.seat, words)
                        && sent != words.trim()
                    {
                        console::note(&format!("Sent as: {sent}"));
                    }
                }
                _ if line.is_empty() => {}
                _ => return Some(line),
            }
        }
    }

    fn hear(&mut self, said: &Said) {
        self.chat_seen = said.number;
        if said.line.seat != self.seat {
            console::note(&format!(
                "{} says: {}",
                self.game.called(said.line.seat),
                said.line.text
            ));
        }
    }

    fn show_clocks(&self) {
        let reading = |seat: Mark| {
            let state = &self.game.seats[seat];
            state.clock.get()?;
            let seconds = state.time_left()?.as_millis().div_ceil(1000);
            Some(format!("{seat} {}:{:02}", seconds / 60, seconds % 60))
        };
        let readings: Vec<_> = Mark::BOTH.into_iter().filter_map(reading).collect();
        if !readings.is_empty() {
            console::note(&format!("Clocks: {}", readings.join(", ")));
        }
    }

    fn prompt(&self, turn: &Turn<'_>) -> String {
        let last = turn.position.moves().last().map(|&cell| {
            format!("{} played {}. ", self.seat.other(), move_text(turn.position.rules(), cell))
        });
        let limit = turn.limits.per_move.map(|limit| format!(", within {}", duration(limit)));
        format!(
            "{}Your move as {}{}:",
            last.unwrap_or_default(),
            self.seat,
            limit.unwrap_or_default()
        )
    }
}

fn show(position: &Position) {
    console::line(&format!("\n{}\n", board::draw(position)));
}

fn form(rules: Rules) -> &'static str {
    match rules.variant.look() {
        Look::Columns => "a column (from 0)",
        _ if rules.size.is_flat() => "row,col (from 0)",
        _ => "layer,row,col (from 0)",
    }
}

fn typed_point(position: &Position, line: &str) -> Option<Point> {
    let Rules { size, variant, .. } = position.rules();
    if let (Look::Columns, Some(col)) = (variant.look(), parse_integer(line)) {
        return Some(position.point_in_column(col));
    }
    // People also put spaces where the commas belong.
    let spaced = || line.split_whitespace().collect::<Vec<_>>().join(",");
    parse_point(size, line).or_else(|| parse_point(size, &spaced()))
}
