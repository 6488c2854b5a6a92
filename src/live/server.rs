//! Serves the page on a thread of its own, so that no spectator can hold up a bot.

use super::follower::Snapshot;
use super::view::Run;
use crate::report::html::live_page;
use crate::transport::server::{
    self, PLAIN_TEXT, Request, Response, StatusCode, query_value, respond,
};
use crate::transport::{system, tcp};
use hyper::body::Bytes;
use hyper::header::{CACHE_CONTROL, HeaderValue};
use std::cell::Cell;
use std::collections::VecDeque;
use std::io;
use std::rc::Rc;
use std::time::Duration;
use tokio::net::TcpListener;
use tokio::runtime::{Builder, LocalOptions};
use tokio::sync::{oneshot, watch};
use tokio::task::{JoinHandle, spawn_local};
use tokio::time::{Instant, sleep_until, timeout};

/// A request for news is answered after this long even if there is none, so that a page can tell a
/// quiet run from a lost referee.
const MAX_POLL: Duration = Duration::from_secs(5);
/// A page that is following the run asks again within this.
const BETWEEN_POLLS: Duration = Duration::from_millis(700);
const MAX_CONNECTIONS: usize = 2000;

/// One snapshot as JSON, which all spectators share.
#[derive(Clone)]
struct State {
    version: u64,
    json: Bytes,
}

struct Site {
    page: Bytes,
    states: watch::Receiver<State>,
    /// When a spectator was last sent a state.
    answered_at: Cell<Option<Instant>>,
}

/// The receiver is told when the open pages have had time to fetch the last snapshot.
pub fn start(
    listener: TcpListener,
    run: Run,
    snapshots: watch::Receiver<Snapshot>,
) -> io::Result<oneshot::Receiver<()>> {
    let (listener, (delivered, receiver)) = (listener.into_std()?, oneshot::channel());
    std::thread::Builder::new().name("live page".into()).spawn(move || -> io::Result<()> {
        let runtime =
            Builder::new_current_thread().enable_all().build_local(LocalOptions::default())?;
        runtime.block_on(async {
            serve(TcpListener::from_std(listener)?, run, snapshots, delivered).await;
            Ok(())
        })
    })?;
    Ok(receiver)
}

async fn serve(
    listener: TcpListener,
    run: Run,
    mut snapshots: watch::Receiver<Snapshot>,
    delivered: oneshot::Sender<()>,
) {
    // Counted from a random number, so that a page left open is not up to date with a later run.
    let mut version = u64::from(getrandom::u32().unwrap_or_default());
    let mut next_state = |snapshots: &mut watch::Receiver<Snapshot>| {
        // Copied, so that the other thread never waits for the lock.
        let snapshot = snapshots.borrow_and_update().clone();
        version += 1;
        (State { version, json: run.json(version, &snapshot).into() }, snapshot.ending.is_some())
    };
    let (first, mut has_ended) = next_state(&mut snapshots);
    let (sender, states) = watch::channel(first);
    let site = Rc::new(Site { page: live_page().into(), states, answered_at: Cell::new(None) });
    let accepting = spawn_local(accept(listener, site.clone()));
    while !has_ended && snapshots.changed().await.is_ok() {
        let state;
        (state, has_ended) = next_state(&mut snapshots);
        sender.send_replace(state);
    }
    if site.answered_at.get().is_some_and(|at| at.elapsed() < MAX_POLL + BETWEEN_POLLS) {
        sleep_until(Instant::now() + BETWEEN_POLLS).await;
    }
    let _ = delivered.send(());
    let _ = accepting.await;
}

/// Spectators get a small share of the descriptors. Past that the oldest connection is closed, and
/// a page that was using it dials again.
async fn accept(listener: TcpListener, site: Rc<Site>) {
    let max = MAX_CONNECTIONS.min(system::descriptor_limit() / 8);
    let handler = Rc::new(async move |request: Request| site.answer(&request).await);
    let mut open: VecDeque<JoinHandle<()>> = VecDeque::new();
    loop {
        let stream = tcp::accept_retrying(&listener).await;
        open.retain(|connection| !connection.is_finished());
        if open.len() >= max
            && let Some(oldest) = open.pop_front()
        {
            oldest.abort();
            let _ = oldest.await;
        }
        open.push_back(spawn_local(server::serve_connection(stream, handler.clone())));
    }
}

impl Site {
    async fn answer(&self, request: &Request) -> Response {
        let mut response = match (request.method().as_str(), request.uri().path()) {
            ("GET" | "HEAD", "/") => {
                respond(StatusCode::OK, "text/html; charset=utf-8", self.page.clone())
            }
            ("GET" | "HEAD", "/state") => {
                let seen = query_value(request, "seen").and_then(|seen| seen.parse().ok());
                respond(StatusCode::OK, "application/json", self.state_after(seen).await)
            }
            ("GET" | "HEAD", _) => {
                respond(StatusCode::NOT_FOUND, PLAIN_TEXT, "There is no such page.\n")
            }
            _ => respond(StatusCode::METHOD_NOT_ALLOWED, PLAIN_TEXT, "This page is read-only.\n"),
        };
        response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
        response
    }

    async fn state_after(&self, seen: Option<u64>) -> Bytes {
        let mut states = self.states.clone();
        let _ = timeout(MAX_POLL, states.wait_for(|state| Some(state.version) != seen)).await;
        self.answered_at.set(Some(Instant::now()));
        self.states.borrow().json.clone()
    }
}
