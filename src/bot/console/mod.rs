//! A console game, in any language. Each game is a new process on a pseudo-terminal.
//!
//! Before play, trial games show how it takes a move and which seats it offers. In every game the
//! move that was typed must then show up in its drawing where it was meant. So a wrong guess about
//! its format can leave a game unplayed, but can never be scored.

mod screen;
mod table;

use super::{Abilities, Bot, Evidence, Game, Session, Turn};
use crate::console;
use crate::game::{BySeat, Cell, Mark, Position, Rules};
use crate::protocol::console::drawing::Layout;
use crate::protocol::console::prompts::Answers;
use crate::protocol::console::{Form, PROTOCOL};
use crate::protocol::{Answer, Failure, Unsupported};
use crate::record::{FaultKind, Seats};
use crate::spec::Program;
use crate::text::{duration, last_line, printable, shorten};
use crate::transport::{Stopwatch, Tracer};
use async_trait::async_trait;
use screen::Screen;
use std::rc::Rc;
use std::time::Duration;
use table::{Format, Table};
use tokio::sync::OnceCell;

/// Some games toss a coin for the first move, and are started again until it falls right.
const MAX_TOSSES: usize = 40;
/// After so many in vain, a seat is taken not to be on offer.
const TRIAL_TOSSES: usize = 8;
/// None is on a diagonal, where a row and a column could be swapped unseen.
const TRIAL_CELLS: [Cell; 6] = [1, 6, 5, 3, 2, 7];
const TRIAL_MOVES: usize = 2;
const GUESSES: [Option<&str>; 4] = [None, Some("1"), Some("2"), Some("y")];

pub struct ConsoleBot {
    program: Program,
    answers: Answers,
    tracer: Tracer,
    /// For it to reach its first prompt, and for a move in a trial game.
    limit: Duration,
    found: OnceCell<Result<(Format, Seats), Failure>>,
}

impl ConsoleBot {
    pub fn new(program: &Program, answers: Answers, tracer: Tracer, limit: Duration) -> ConsoleBot {
        let mut program = Program { has_terminal: true, ..program.clone() };
        program.env.insert(0, ("TERM".into(), "xterm".into()));
        ConsoleBot { program, answers, tracer, limit, found: OnceCell::new() }
    }

    /// Starts a game and answers its menus as for `seat`. `slot` keeps the screen if that fails.
    async fn sit_down(
        &self,
        slot: &mut Option<Screen>,
        format: &Format,
        seat: Mark,
        game: u64,
    ) -> Result<Table, Failure> {
        let screen = slot.insert(Screen::open(&self.program, &self.tracer.in_game(game))?);
        let reaching = screen.reach_move(&self.answers, seat, format.guess);
        let late = || format!("did not ask for a move within {} (--wait)", duration(self.limit));
        let opening = Stopwatch::start().within(Some(self.limit), reaching).await;
        let opening = opening.ok_or_else(|| FaultKind::Timeout.because(late()))??;
        let screen = slot.take().ok_or_else(|| Failure::Referee("a screen was lost".into()))?;
        Ok(Table::new(screen, format.clone(), opening, seat))
    }

    /// A game in which it has `seat`, if it offers one in so many tries.
    async fn sit_as(
        &self,
        slot: &mut Option<Screen>,
        format: &Format,
        seat: Mark,
        game: u64,
        tries: usize,
    ) -> Result<Option<Table>, Failure> {
        for _ in 0..tries {
            let table = self.sit_down(slot, format, seat, game).await?;
            if table.first_move().is_some() == (seat == Mark::X) {
                return Ok(Some(table));
            }
        }
        Ok(None)
    }

    async fn search(&self) -> Result<(Format, Seats), Failure> {
        let (mut slot, started) = (None, Stopwatch::start());
        let mut format =
            Format { form: Form::for_prompt("")[0], layouts: Layout::all(), guess: None };
        let first = match self.sit_down(&mut slot, &format, Mark::O, 0).await {
            Ok(table) => table.opening,
            Err(failure) => return Err(self.explain(failure, slot).await),
        };
        let prompt = last_line(&first).unwrap_or_default().trim();
        let has_board = Layout::all().iter().any(|layout| !layout.boards(&first).is_empty());
        for guess in GUESSES.into_iter().take(if has_board { 1 } else { GUESSES.len() }) {
            for form in Form::for_prompt(prompt) {
                (format.form, format.guess) = (form, guess);
                if let Some(table) = self.try_format(&format).await {
                    self.note_menus(&table);
                    return Ok((table.format.clone(), self.offered_seats(&table.format).await));
                }
                if started.elapsed() > 2 * self.limit {
                    break;
                }
            }
        }
        let prompt = printable(&shorten(&self.tracer.hide(prompt), 100)).into_owned();
        Err(Failure::Unplayed(format!(
            "asks \"{prompt}\", but no move that was typed showed up on a board with a move of its own. \
             If that is a menu, give it `answers` in a roster; --trace shows its screen"
        )))
    }

    /// Plays the start of a game, in whichever seat it is given.
    async fn try_format(&self, format: &Format) -> Option<Table> {
        let mut table = self.sit_down(&mut None, format, Mark::O, 0).await.ok()?;
        let mut position = Position::new(Rules::CLASSIC);
        if let Some(cell) = table.first_move() {
            position.play(cell).ok()?;
        }
        for _ in 0..TRIAL_MOVES {
            let cell = TRIAL_CELLS.into_iter().find(|&cell| position.check(cell).is_ok())?;
            position.play(cell).ok()?;
            let watch = Stopwatch::start();
            let answer =
                watch.within(Some(self.limit), table.exchange(&position, &self.answers, &watch));
            let Answer::Board(cells) = answer.await?.ok()? else { return None };
            let cell = (0..cells.len()).find(|&cell| cells[cell] != position.cells()[cell])?;
            position.play(cell).ok()?;
            (cells == position.cells()).then_some(())?;
        }
        Some(table)
    }

    async fn offered_seats(&self, format: &Format) -> Seats {
        let mut is_offered = BySeat::<bool>::default();
        for seat in Mark::BOTH {
            let table = self.sit_as(&mut None, format, seat, 0, TRIAL_TOSSES).await;
            is_offered[seat] = table.is_ok_and(|table| table.is_some());
        }
        match (is_offered.x, is_offered.o) {
            (true, true) => Seats::Both,
            (true, false) => Seats::X,
            (false, _) => Seats::O,
        }
    }

    /// A level, say, is the referee's choice, and the user should know of it.
    fn note_menus(&self, table: &Table) {
        let menus = table.screen.answered.iter().filter(|(_, answer)| !answer.is_empty());
        let menus: Vec<String> =
            menus.map(|(prompt, answer)| format!("{} {answer}", shorten(prompt, 60))).collect();
        if !menus.is_empty() {
            let menus = self.tracer.hide(&menus.join(" | "));
            console::note(&format!("{} was answered: {}", self.tracer.name, printable(&menus)));
        }
    }

    async fn explain(&self, failure: Failure, screen: Option<Screen>) -> Failure {
        let (Failure::Bot(reason, _), Some(screen)) = (&failure, screen) else { return failure };
        let text = self.tracer.hide(&screen.text());
        let last = last_line(&text).unwrap_or_default();
        let said = format!("; its last line was \"{}\"", printable(&shorten(last.trim(), 200)));
        match screen.has_ended() {
            true => FaultKind::Unreachable
                .because(format!("ended before it asked for a move{said}"))
                .into(),
            // It may well be asking, in words that are not understood.
            false => Failure::Unplayed(format!("{}{said}", reason.message)),
        }
    }

    async fn found(&self) -> Result<&(Format, Seats), Failure> {
        self.found.get_or_init(|| self.search()).await.as_ref().map_err(Failure::clone)
    }
}

#[async_trait(?Send)]
impl Bot for ConsoleBot {
    fn abilities(&self) -> Abilities {
        let seats = self.found.get().and_then(|found| found.as_ref().ok()).map(|(_, seats)| *seats);
        let seats = seats.unwrap_or(Seats::Both);
        Abilities { seats, from_position: false, sees_history: true, ..Abilities::default() }
    }

    fn supports(&self, rules: Rules) -> Result<(), Unsupported> {
        (PROTOCOL.supports)(rules)
    }

    async fn start(&self, _rules: Rules) -> Result<(), Failure> {
        self.found().await.map(drop)
    }

    fn session(self: Rc<Self>, game: Rc<Game>, seat: Mark) -> Box<dyn Session> {
        Box::new(ConsoleSession { bot: self, game: game.number, seat, table: None, screen: None })
    }
}

struct ConsoleSession {
    bot: Rc<ConsoleBot>,
    game: u64,
    seat: Mark,
    table: Option<Table>,
    /// Of a game that did not get as far as a move.
    screen: Option<Screen>,
}

#[async_trait(?Send)]
impl Session for ConsoleSession {
    async fn begin(&mut self) -> Result<(), Failure> {
        let (format, seats) = self.bot.found().await?;
        let tries = if seats.allows(self.seat) { MAX_TOSSES } else { 0 };
        let table = self.bot.sit_as(&mut self.screen, format, self.seat, self.game, tries).await?;
        let not_offered =
            || Failure::Unplayed(format!("does not offer a game in which it is {}", self.seat));
        self.table = Some(table.ok_or_else(not_offered)?);
        Ok(())
    }

    async fn play(&mut self, turn: &Turn<'_>) -> Result<Answer, Failure> {
        let table = self.table.as_mut().ok_or_else(crate::transport::hung_up)?;
        table.exchange(turn.position, &self.bot.answers, turn.watch).await
    }

    async fn evidence(&mut self) -> Evidence {
        match self.table.as_ref().map(|table| &table.screen).or(self.screen.as_ref()) {
            Some(screen) => screen.evidence(&self.bot.tracer).await,
            None => Evidence::default(),
        }
    }
}
