//! Notes what the page shows, at the least cost to the thread that times bots.

use super::snapshot::{Finish, Forfeit, ShownGame, Snapshot};
use crate::arbiter::{Event, Subscriber};
use crate::bot::Game;
use crate::error::Result;
use crate::game::{BySeat, Position};
use crate::record::{FaultKind, GameRecord};
use crate::score::Tally;
use crate::score::interim::Ratios;
use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;
use std::time::{Duration, Instant};

const MAX_BOARDS: usize = 12;
/// Of results, and of forfeits.
const MAX_LISTED: usize = 6;
const MIN_STAY: Duration = Duration::from_secs(2);
const MAX_CHART_POINTS: usize = 200;

pub struct Follower {
    /// It has counted a game by the time that this is told of it.
    tally: Rc<RefCell<Tally>>,
    /// A game keeps its board until a later one needs it.
    boards: Vec<ShownGame>,
    concurrency: usize,
    /// The games that are over and still have a board, the longest ago first.
    finished: VecDeque<(u64, Instant)>,
    /// How long such a game stays beside those in play, if none needs its board.
    stay: Duration,
    in_flight: usize,
    results: VecDeque<Finish>,
    forfeits: VecDeque<Forfeit>,
    latest_faults: HashMap<String, &'static str>,
    chart: Vec<(u64, Ratios)>,
    /// Games between two points of the chart.
    chart_step: u64,
    /// Events since the last snapshot.
    news: usize,
}

impl Follower {
    pub fn new(tally: Rc<RefCell<Tally>>, concurrency: usize, pace: Duration) -> Follower {
        Follower {
            tally,
            boards: Vec::new(),
            concurrency,
            finished: VecDeque::new(),
            stay: MIN_STAY + 2 * pace,
            in_flight: 0,
            results: VecDeque::new(),
            forfeits: VecDeque::new(),
            latest_faults: HashMap::new(),
            chart: Vec::new(),
            chart_step: 1,
            news: 0,
        }
    }

    pub fn news(&self) -> usize {
        self.news
    }

    pub fn snapshot(&mut self) -> Snapshot {
        self.news = 0;
        while self.finished.len() < self.boards.len()
            && let Some(&(number, at)) = self.finished.front()
            && at.elapsed() > self.stay
        {
            self.finished.pop_front();
            self.boards.retain(|board| board.number != number);
        }
        let tally = self.tally.borrow();
        let latest = tally.ratios().map(|ratios| (tally.games(), ratios));
        Snapshot {
            interim: tally.interim(),
            boards: self.boards.clone(),
            // A game that is over may be counted a moment after the next has begun.
            unseen: self.in_flight.min(self.concurrency).saturating_sub(self.boards.len()),
            results: self.results.iter().cloned().collect(),
            forfeits: self.forfeits.iter().cloned().collect(),
            latest_faults: self.latest_faults.clone(),
            chart: self.chart.iter().copied().chain(latest).collect(),
            ending: None,
        }
    }

    fn board_of(&mut self, game: u64) -> Option<&mut ShownGame> {
        self.boards.iter_mut().find(|board| board.number == game)
    }

    fn show(&mut self, game: &Game, position: &Position) {
        let times = BySeat::from_fn(|seat| {
            let state = &game.seats[seat];
            (state.clock.get().and(state.time.get()), state.last_move_time.get())
        });
        if let Some(board) = self.board_of(game.number) {
            board.times = times;
            board.moves.extend(&position.moves()[board.moves.len()..]);
            return;
        }
        let shown = || ShownGame {
            number: game.number,
            names: BySeat::from_fn(|seat| game.names[seat].to_string()),
            moves: position.moves().to_vec(),
            times,
            finish: None,
        };
        if let Some(board) = self.finished.pop_front().and_then(|(over, _)| self.board_of(over)) {
            *board = shown();
        } else if self.boards.len() < self.concurrency.min(MAX_BOARDS) {
            self.boards.push(shown());
        }
    }

    fn finish(&mut self, game: &GameRecord) {
        // The games of a resumed record finish without having started.
        self.in_flight = self.in_flight.saturating_sub(1);
        let finish = Finish {
            number: game.game,
            names: BySeat::from_fn(|seat| game.name(seat).into()),
            result: game.result,
            has_forfeit: !game.faults.is_empty(),
        };
        if let Some(board) = self.board_of(game.game) {
            board.finish = Some(finish.clone());
            self.finished.push_back((game.game, Instant::now()));
        }
        for fault in &game.faults {
            // A withdrawal only follows from the fault before it.
            if fault.kind != FaultKind::Withdrawn {
                self.latest_faults.insert(fault.bot.clone(), fault.cause());
                // One line for each bot, so that a broken one does not hide the others.
                self.forfeits.retain(|forfeit| forfeit.bot != fault.bot);
                let (bot, cause) = (fault.bot.clone(), fault.cause());
                push_latest(&mut self.forfeits, Forfeit { number: game.game, bot, cause });
            }
        }
        push_latest(&mut self.results, finish);
        self.extend_chart();
    }

    fn extend_chart(&mut self) {
        let tally = self.tally.borrow();
        if tally.games().is_multiple_of(self.chart_step) {
            self.chart.extend(tally.ratios().map(|ratios| (tally.games(), ratios)));
        }
        if self.chart.len() > MAX_CHART_POINTS {
            self.chart_step *= 2;
            self.chart.retain(|(games, _)| games % self.chart_step == 0);
        }
    }
}

fn push_latest<T>(list: &mut VecDeque<T>, item: T) {
    list.push_front(item);
    list.truncate(MAX_LISTED);
}

impl Subscriber for Follower {
    fn notify(&mut self, event: &Event<'_>) -> Result<()> {
        self.news += 1;
        match *event {
            Event::Started(game, position) => {
                self.in_flight += 1;
                self.show(game, position);
            }
            Event::Moved(game, position) => self.show(game, position),
            Event::Finished(game) => self.finish(game),
        }
        Ok(())
    }
}
