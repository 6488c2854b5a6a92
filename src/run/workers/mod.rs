//! A worker for each core. The first is the coordinator's own thread.
//!
//! A game between built-in or piped bots goes to any worker. Servers and people stay on the first,
//! since a server's connections and its outages are shared by all of its games.

mod job;
mod sighting;
mod thread;

pub use job::{Assignment, Attempt};

use super::{Lineup, Manner};
use crate::arbiter::{Events, Player, Terms};
use crate::error::{Error, Result};
use crate::record::Header;
use crate::text::reason;
use futures_util::future::join_all;
use job::{Done, Job, Plan};
use std::collections::btree_map::{BTreeMap, Entry};
use std::rc::Rc;
use std::sync::Arc;
use thread::{Report, WorkerThread};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::task::JoinSet;

/// A batch has about this many moves, which take a millisecond.
const BATCH_CELLS: usize = 2048;
/// The batches that another worker holds, so that it has work while the first plays one.
const BATCHES_AHEAD: usize = 3;
/// For each worker. It bounds those that wait for an earlier one.
const BATCHES_IN_FLIGHT: usize = 8;

pub struct Workers<'a> {
    lineup: &'a Lineup,
    players: Rc<[Rc<Player>]>,
    plan: Arc<Plan>,
    manner: Manner,
    events: Events,
    own_jobs: JoinSet<Done>,
    /// All but the first, each started when it gets its first job.
    threads: BTreeMap<usize, WorkerThread>,
    /// The jobs that each worker holds.
    loads: Vec<usize>,
    tickets: u64,
    /// Jobs that were handed out, and have not been passed on by `next`.
    in_flight: usize,
    /// Those of them that have been played, by ticket.
    played: BTreeMap<u64, Vec<Attempt>>,
    /// Whether each bot is known to be able to play on any worker.
    can_move: Vec<bool>,
    reporter: UnboundedSender<Report>,
    reports: UnboundedReceiver<Report>,
}

impl<'a> Workers<'a> {
    pub fn new(header: &Header, lineup: &'a Lineup, manner: Manner, events: Events) -> Self {
        let Manner { pace, keeps_logs, .. } = manner;
        let (retries, clock) = (header.retries, header.clock);
        let terms = Terms { retries, clock, tests_winner: true, keeps_logs, pace };
        let (reporter, reports) = unbounded_channel();
        Workers {
            lineup,
            players: lineup.players.as_slice().into(),
            plan: Plan { header: header.clone(), terms }.into(),
            manner,
            events,
            own_jobs: JoinSet::new(),
            threads: BTreeMap::new(),
            loads: vec![0; manner.workers],
            tickets: 0,
            in_flight: 0,
            played: BTreeMap::new(),
            can_move: vec![false; lineup.players.len()],
            reporter,
            reports,
        }
    }

    /// How many games can be handed out now, as one job.
    pub fn room(&self) -> usize {
        if !self.manner.is_batched {
            return usize::from(self.in_flight < self.manner.concurrency);
        }
        let is_wanted = self.loads[0] == 0 || self.loads[1..].iter().any(|&it| it < BATCHES_AHEAD);
        match is_wanted && self.in_flight < BATCHES_IN_FLIGHT * self.loads.len() {
            true => BATCH_CELLS.div_ceil(self.plan.header.rules.size.cells()),
            false => 0,
        }
    }

    pub fn is_idle(&self) -> bool {
        self.in_flight == 0
    }

    /// Whether a pause of this thread could be put down to a bot.
    pub fn is_timing_here(&self) -> bool {
        self.loads[0] > 0 && !self.manner.is_batched
    }

    pub fn hand_out(&mut self, games: Vec<Assignment>) -> Result<()> {
        let worker = self.choose(&games);
        let job = Job { ticket: self.tickets, worker, games };
        if worker == 0 {
            let players = self.players.clone();
            let player = move |bot: usize| players[bot].clone();
            self.own_jobs.spawn_local(job.play(self.plan.clone(), player, self.events.clone()));
        } else {
            let lineup = self.lineup;
            self.thread(worker)?.play(job, |bot| lineup.twin(bot));
        }
        self.loads[worker] += 1;
        self.tickets += 1;
        self.in_flight += 1;
        Ok(())
    }

    /// The least busy of the workers that can play these games.
    fn choose(&mut self, games: &[Assignment]) -> usize {
        let loads = &self.loads;
        let least_busy = |first: usize| (first..loads.len()).min_by_key(|&worker| loads[worker]);
        if self.manner.is_batched {
            return least_busy(1).filter(|&worker| loads[worker] < BATCHES_AHEAD).unwrap_or(0);
        }
        let can_move = |bot: usize| {
            self.can_move[bot] = self.can_move[bot] || self.players[bot].settled().is_some();
            self.can_move[bot]
        };
        let is_free = games.iter().flat_map(Assignment::bots).all(can_move);
        least_busy(0).filter(|_| is_free).unwrap_or(0)
    }

    fn thread(&mut self, worker: usize) -> Result<&mut WorkerThread> {
        Ok(match self.threads.entry(worker) {
            Entry::Occupied(running) => running.into_mut(),
            Entry::Vacant(place) => {
                // Nobody could follow the moves of a batch.
                let is_watched = self.manner.is_watched && !self.manner.is_batched;
                let (plan, conditions) = (self.plan.clone(), self.lineup.conditions.for_thread());
                let started =
                    WorkerThread::start(plan, conditions, self.reporter.clone(), is_watched);
                place.insert(started.map_err(|error| {
                    Error::Run(format!(
                        "cannot start a thread: {}; lower --workers",
                        reason(&error)
                    ))
                })?)
            }
        })
    }

    /// Waits for a job to end, and gives the jobs that are now ready, which may be none. Batches
    /// are given in the order in which they were handed out. `None` at once if it is idle. Safe to
    /// cancel.
    pub async fn next(&mut self) -> Option<Result<Vec<Vec<Attempt>>>> {
        if self.is_idle() {
            return None;
        }
        Some(self.next_done().await.map(|Done { ticket, worker, attempts }| {
            self.loads[worker] -= 1;
            self.played.insert(ticket, attempts);
            self.take_ready()
        }))
    }

    async fn next_done(&mut self) -> Result<Done> {
        loop {
            tokio::select! {
                biased;
                Some(done) = self.own_jobs.join_next() => return done.map_err(Error::bug),
                Some(report) = self.reports.recv() => match report {
                    Report::Seen(sighting) => sighting.emit(&self.events)?,
                    Report::Done(done) => return done,
                },
            }
        }
    }

    fn take_ready(&mut self) -> Vec<Vec<Attempt>> {
        let mut ready = Vec::new();
        while let Some(first) = self.played.first_entry()
            && (!self.manner.is_batched || *first.key() == self.tickets - self.in_flight as u64)
        {
            self.in_flight -= 1;
            ready.push(first.remove());
        }
        ready
    }

    /// Voids the games in flight, and ends what every worker's bots left running.
    pub async fn stop(mut self) {
        self.own_jobs.shutdown().await;
        let threads = join_all(self.threads.into_values().map(WorkerThread::stop));
        tokio::join!(self.lineup.stop(), threads);
    }
}
