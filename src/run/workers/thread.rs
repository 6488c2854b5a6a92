//! A worker other than the first: a thread with its own runtime, players and children.

use super::job::{Assignment, Done, Job, Plan};
use super::sighting::{Relay, Sighting};
use crate::arbiter::{Events, Player};
use crate::error::{Error, Result};
use crate::run::lineup::{Conditions, Twin};
use crate::run::runtime::time_bots;
use futures_util::future::join_all;
use std::cell::RefCell;
use std::collections::HashMap;
use std::io;
use std::rc::Rc;
use std::sync::Arc;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::oneshot;
use tokio::task::JoinSet;

enum Order {
    /// Comes before that bot's first job.
    Enter(usize, Box<Twin>),
    Play(Job),
}

pub enum Report {
    Seen(Box<Sighting>),
    /// An error ends the run.
    Done(Result<Done>),
}

pub struct WorkerThread {
    orders: UnboundedSender<Order>,
    has_entered: Vec<bool>,
    /// Closed when the thread has ended its children.
    end: oneshot::Receiver<()>,
}

impl WorkerThread {
    /// `is_watched` has it report every move.
    pub fn start(
        plan: Arc<Plan>,
        conditions: impl FnOnce() -> Conditions + Send + 'static,
        reports: UnboundedSender<Report>,
        is_watched: bool,
    ) -> io::Result<WorkerThread> {
        let ((orders, inbox), (running, end)) = (unbounded_channel(), oneshot::channel());
        let has_entered = vec![false; plan.header.bots.len()];
        std::thread::Builder::new().name("worker".into()).spawn(move || {
            let (_running, events) = (running, Events::default());
            let _relay = is_watched.then(|| events.subscribe(Relay(reports.clone())));
            let work = work(plan, conditions(), events, inbox, reports.clone());
            if let Err(error) = time_bots(Box::pin(work)) {
                let _ = reports.send(Report::Done(Err(error)));
            }
        })?;
        Ok(WorkerThread { orders, has_entered, end })
    }

    /// If the thread has failed, it has said so in a report.
    pub fn play(&mut self, job: Job, twin: impl Fn(usize) -> Option<Twin>) {
        for bot in job.games.iter().flat_map(Assignment::bots) {
            if !std::mem::replace(&mut self.has_entered[bot], true)
                && let Some(twin) = twin(bot)
            {
                let _ = self.orders.send(Order::Enter(bot, twin.into()));
            }
        }
        let _ = self.orders.send(Order::Play(job));
    }

    /// Voids its games in flight, and waits until its children have gone.
    pub async fn stop(self) {
        drop(self.orders);
        let _ = self.end.await;
    }
}

async fn work(
    plan: Arc<Plan>,
    conditions: Conditions,
    events: Events,
    mut orders: UnboundedReceiver<Order>,
    reports: UnboundedSender<Report>,
) -> Result<()> {
    let players: Rc<RefCell<HashMap<usize, Rc<Player>>>> = Rc::default();
    let mut jobs = JoinSet::new();
    loop {
        tokio::select! {
            biased;
            Some(done) = jobs.join_next() => drop(reports.send(Report::Done(done.map_err(Error::bug)))),
            order = orders.recv() => match order {
                Some(Order::Enter(bot, twin)) => {
                    players.borrow_mut().insert(bot, twin.player(&conditions)?.into());
                }
                Some(Order::Play(job)) => {
                    let players = players.clone();
                    let player = move |bot| players.borrow()[&bot].clone();
                    jobs.spawn_local(job.play(plan.clone(), player, events.clone()));
                }
                None => break,
            },
        }
    }
    jobs.shutdown().await;
    join_all(players.take().values().map(|player| player.bot.stop())).await;
    Ok(())
}
