//! The page on which an audience follows a run.
//!
//! The thread that times bots only notes what happens, and hands over a snapshot a few times a
//! second. Another thread writes it as JSON once, and serves it to every spectator.

mod follower;
mod server;
mod snapshot;
mod view;

use crate::console;
use crate::error::{Error, Result};
use crate::record::Header;
use crate::report::headline::Headline;
use crate::run::{Lineup, Outputs};
use crate::score::summary::Summary;
use crate::spec::{Endpoint, is_named_after_host};
use crate::transport::tcp;
use follower::Follower;
use snapshot::{Ending, Snapshot};
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;
use tokio::sync::{oneshot, watch};
use tokio::task::{JoinHandle, spawn_local};
use view::Run;

/// Between snapshots: short enough to show each move of a paced game, and long at full speed.
const PACED_GAP: Duration = Duration::from_millis(40);
const FULL_SPEED_GAP: Duration = Duration::from_millis(250);
/// With more moves than this in a gap the machine is busy, and nobody could follow them anyway.
const TOO_MANY_TO_FOLLOW: usize = 1_000;
const BUSY_GAP: Duration = Duration::from_secs(1);
/// How long open pages get to fetch the final result before the referee exits.
const FAREWELL: Duration = Duration::from_secs(3);

pub struct Settings<'a> {
    pub endpoint: &'a Endpoint,
    /// The most games in flight.
    pub concurrency: usize,
    pub pace: Duration,
}

pub struct LivePage {
    pub url: String,
    follower: Rc<RefCell<Follower>>,
    aliases: HashMap<String, String>,
    snapshots: watch::Sender<Snapshot>,
    publishing: JoinHandle<()>,
    /// Told when every open page has the final result.
    delivered: oneshot::Receiver<()>,
}

impl LivePage {
    pub async fn open(
        header: &Header,
        lineup: &Lineup,
        settings: &Settings<'_>,
        outputs: &Outputs,
    ) -> Result<LivePage> {
        let Endpoint { host, port } = settings.endpoint;
        let listening = tcp::listen(host, port.unwrap_or(0)).await;
        let (listener, address) = listening.map_err(|problem| {
            Error::Run(format!("--watch {problem}, or if that is a bot, put it before --watch"))
        })?;
        let url = format!("http://{address}/");
        console::invite(&format!("To watch, open {url}"));
        console::note_if_wildcard(address, host);

        let follower = outputs.events.subscribe(Follower::new(
            outputs.tally.clone(),
            settings.concurrency,
            settings.pace,
        ));
        let (snapshots, receiver) = watch::channel(follower.borrow_mut().snapshot());
        let aliases = aliases(lineup);
        let run = Run::new(header, aliases.clone());
        let delivered = server::start(listener, run, receiver)
            .map_err(|error| Error::Run(format!("--watch cannot serve its page: {error}")))?;
        let gap = if settings.pace.is_zero() { FULL_SPEED_GAP } else { PACED_GAP };
        let publishing = spawn_local(publish(follower.clone(), snapshots.clone(), gap));
        Ok(LivePage { url, follower, aliases, snapshots, publishing, delivered })
    }

    pub fn show_result(&mut self, summary: &Summary) {
        self.publishing.abort();
        let snapshot = self.follower.borrow_mut().snapshot();
        let name = |name: &str| self.aliases.get(name).cloned().unwrap_or_else(|| name.into());
        let ending = Some(Ending::of(summary, Headline::with_names(summary, &name)));
        self.snapshots.send_replace(Snapshot { ending, ..snapshot });
    }

    pub async fn wait_for_spectators(self) {
        let _ = tokio::time::timeout(FAREWELL, self.delivered).await;
    }
}

async fn publish(
    follower: Rc<RefCell<Follower>>,
    snapshots: watch::Sender<Snapshot>,
    gap: Duration,
) {
    loop {
        tokio::time::sleep(gap).await;
        if follower.borrow().news() > TOO_MANY_TO_FOLLOW {
            tokio::time::sleep(BUSY_GAP - gap).await;
        }
        let mut follower = follower.borrow_mut();
        if follower.news() > 0 {
            snapshots.send_replace(follower.snapshot());
        }
    }
}

/// A bot that was given no name is named after its address, which the page must not show.
fn aliases(lineup: &Lineup) -> HashMap<String, String> {
    let mut aliases = HashMap::new();
    let is_free = |alias: &String| lineup.specs.iter().all(|spec| spec.name != *alias);
    let mut free = (1..).map(|number| format!("Bot {number}")).filter(is_free);
    for spec in lineup.specs.iter().filter(|spec| is_named_after_host(spec)) {
        let alias = free.next().unwrap_or_default();
        console::note(&format!("The page calls {} \"{alias}\"; NAME=ADDRESS names it", spec.name));
        aliases.insert(spec.name.clone(), alias);
    }
    aliases
}
