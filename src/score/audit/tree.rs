//! The questions of an audit and the bot's answers. Each new answer opens the questions after it.
//!
//! A game against every possible opponent follows from the answers alone, so the bot is asked about
//! positions and no game is played twice. `History` decides when two ways to a board are one question.

use super::chance::answers_to_see_all;
use crate::game::{Cell, Mark, Position, Rules};
use crate::record::{Fault, FaultKind, Seats};
use crate::score::times::Times;
use std::collections::HashMap;
use std::time::Duration;

/// Later faults keep their sentence, but not the exchange or the stderr behind it.
const MAX_FAULTS_WITH_EVIDENCE: usize = 200;

/// What a bot knows of the way to a position. If it knows any, each way is a question of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum History {
    Unknown,
    /// Each request holds the moves, or the bot can only follow a game from its start.
    Known,
    /// A match shows it the whole game, but it can also start from a position. Once it has varied
    /// nothing can be proved, so it is asked about each further board by one way only.
    Shown,
}

#[derive(Debug, Clone, Copy)]
pub struct Scope {
    pub rules: Rules,
    pub seats: Seats,
    pub history: History,
    /// Every legal position is asked about, by one way to it, whatever the bot answers.
    pub all_positions: bool,
    pub max_positions: usize,
}

#[derive(Debug, Clone)]
pub enum Reply {
    Move(Cell, Duration),
    Forfeit(Box<Fault>),
}

/// Moves, held compactly because an audit keeps so many.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Route(Box<[u16]>);

impl Route {
    pub fn to(position: &Position) -> Route {
        Route(position.moves().iter().map(|&cell| cell as u16).collect())
    }

    pub fn plies(&self) -> usize {
        self.0.len()
    }

    pub fn follow(&self, rules: Rules) -> Position {
        let moves: Vec<Cell> = self.0.iter().map(|&cell| cell.into()).collect();
        Position::from_moves(rules, &moves).expect("a route comes from a position")
    }
}

/// An unfinished position with the bot to move.
#[derive(Debug, Clone)]
pub(super) struct Question {
    pub route: Route,
    pub times_asked: u32,
    /// Every legal move seen, in cell order.
    pub moves: Vec<Cell>,
    /// How often each of `moves` was played.
    pub times: Vec<u32>,
    pub fault: Option<Box<Fault>>,
}

impl Question {
    pub fn seat(&self) -> Mark {
        Mark::after(self.route.plies())
    }

    pub fn has_varied(&self) -> bool {
        self.moves.len() + usize::from(self.fault.is_some()) > 1
    }
}

#[derive(Debug, Clone)]
pub struct Tree {
    pub(super) scope: Scope,
    /// In the order they were opened, which is breadth first.
    pub(super) questions: Vec<Question>,
    by_route: HashMap<Route, usize>,
    /// The first question on each board.
    by_board: HashMap<Box<[u16]>, usize>,
    /// Whether two ways to one board are two questions.
    tells_routes_apart: bool,
    /// Whether they stop being two once the bot has varied.
    merges_routes: bool,
    /// Some question has had two different answers.
    has_varied: bool,
    /// Some question was left out to keep within `Scope::max_positions`.
    pub(super) is_cut_short: bool,
    pub(super) times: Times,
    /// The slowest answer, and its question.
    pub(super) slowest: Option<(Duration, usize)>,
    faults: usize,
    /// The plies and the number of the question that is each kind's example.
    earliest_faults: HashMap<FaultKind, (usize, usize)>,
}

impl Tree {
    pub fn new(scope: Scope) -> Tree {
        let mut tree = Tree {
            scope,
            questions: Vec::new(),
            by_route: HashMap::new(),
            by_board: HashMap::new(),
            tells_routes_apart: scope.history != History::Unknown && !scope.all_positions,
            merges_routes: scope.history == History::Shown,
            has_varied: false,
            is_cut_short: false,
            times: Times::default(),
            slowest: None,
            faults: 0,
            earliest_faults: HashMap::new(),
        };
        let empty = Position::new(scope.rules);
        if scope.seats.allows(Mark::X) {
            tree.open(&empty);
        }
        if scope.seats.allows(Mark::O) {
            tree.open_after_each_move(&empty);
        }
        let mut next = 0;
        while scope.all_positions
            && !tree.is_cut_short
            && let Some(position) = tree.position(next)
        {
            position.for_each_next(|next| tree.open_after_each_move(next));
            next += 1;
        }
        tree
    }

    /// Asks about these positions and no others, whatever the bot answers.
    pub fn limit_to(&mut self, positions: &[Position]) {
        (self.questions, self.by_route, self.by_board) = Default::default();
        let seats = self.scope.seats;
        positions.iter().filter(|it| seats.allows(it.turn())).for_each(|it| self.open(it));
        (self.scope.max_positions, self.is_cut_short) = (self.questions.len(), true);
    }

    pub fn questions(&self) -> usize {
        self.questions.len()
    }

    /// The position of a question. They are numbered from 0, and more open as answers come.
    pub fn position(&self, question: usize) -> Option<Position> {
        Some(self.questions.get(question)?.route.follow(self.scope.rules))
    }

    pub fn question_at(&self, position: &Position) -> Option<usize> {
        match self.by_route.get(&Route::to(position)) {
            None if !self.tells_routes_apart => self.by_board.get(&position.key()).copied(),
            found => found.copied(),
        }
    }

    /// Whether the bot must be led to each question by a game, so that it has seen the way there.
    pub fn needs_whole_games(&self) -> bool {
        self.scope.history == History::Shown && self.tells_routes_apart
    }

    pub fn times_asked(&self, question: usize) -> u32 {
        self.questions[question].times_asked
    }

    /// A baseline goes by boards, and a bot that varies has too many ways to each.
    pub fn merge_routes_once_varied(&mut self) {
        self.merges_routes = true;
    }

    pub fn has_varied(&self) -> bool {
        self.has_varied
    }

    pub fn has_moved(&self) -> bool {
        self.slowest.is_some()
    }

    pub fn is_cut_short(&self) -> bool {
        self.is_cut_short
    }

    /// How many more answers would show every move that the bot picks from at random here.
    /// None where it forfeits, since nothing is worse, or on a second way to one board.
    pub fn answers_lacking(&self, number: usize) -> u32 {
        let question = &self.questions[number];
        let position = question.route.follow(self.scope.rules);
        let is_first = self.by_board.get(&position.key()) == Some(&number);
        if !is_first || question.fault.is_some() || position.legal_moves().len() == 1 {
            return 0;
        }
        answers_to_see_all(question.moves.len().max(1)).saturating_sub(question.times_asked)
    }

    /// Says that the questions still open will not be asked.
    pub fn cut_short(&mut self) {
        self.is_cut_short = true;
    }

    /// Notes an answer, which must be legal if it is a move. One to no open question is ignored.
    pub fn record(&mut self, position: &Position, reply: Reply) {
        let Some(number) = self.question_at(position) else { return };
        let question = &mut self.questions[number];
        question.times_asked += 1;
        match reply {
            Reply::Move(cell, time) => {
                self.times.add(time.as_micros() as u64);
                self.slowest = self.slowest.max(Some((time, number)));
                match question.moves.binary_search(&cell) {
                    Ok(place) => question.times[place] += 1,
                    Err(place) => {
                        question.moves.reserve_exact(1);
                        question.moves.insert(place, cell);
                        question.times.reserve_exact(1);
                        question.times.insert(place, 1);
                        if question.has_varied() {
                            self.has_varied = true;
                            self.tells_routes_apart &= !self.merges_routes;
                        }
                        self.open_after_each_move(&position.after(cell));
                    }
                }
            }
            Reply::Forfeit(_) if question.fault.is_some() => {}
            Reply::Forfeit(mut fault) => {
                self.faults += 1;
                let place = (question.route.plies(), number);
                let earliest = self.earliest_faults.entry(fault.kind).or_insert(place);
                *earliest = place.min(*earliest);
                if self.faults > MAX_FAULTS_WITH_EVIDENCE && *earliest != place {
                    (fault.sent, fault.reply, fault.stderr) = (None, None, None);
                }
                question.fault = Some(fault);
            }
        }
    }

    /// Opens the questions that the opponent, who is to move, can put.
    fn open_after_each_move(&mut self, position: &Position) {
        position.for_each_next(|next| {
            if next.outcome().is_none() {
                self.open(next);
            }
        });
    }

    fn open(&mut self, position: &Position) {
        if self.question_at(position).is_some() {
            return;
        }
        if self.questions.len() == self.scope.max_positions {
            self.is_cut_short = true;
            return;
        }
        let route = Route::to(position);
        if self.tells_routes_apart {
            self.by_route.insert(route.clone(), self.questions.len());
        }
        self.by_board.entry(position.key()).or_insert(self.questions.len());
        let (moves, times) = Default::default();
        self.questions.push(Question { route, times_asked: 0, moves, times, fault: None });
    }
}
