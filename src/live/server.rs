//! Serves the page on a thread of its own, so that no spectator can hold up a bot.

use super::snapshot::Snapshot;
use super::view::Run;
use crate::os;
use crate::report::html::live_page;
use crate::transport::server::{
    self, PLAIN_TEXT, Request, Response, StatusCode, query_value, respond,
};
use crate::transport::tcp;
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
/// How soon a spectator asks again: after it was sent the page, and after it was sent news.
const PAGE_LOADS_WITHIN: Duration = Duration::from_millis(2500);
const POLLS_AGAIN_WITHIN: Duration = Duration::from_secs(1);
/// For the final result to leave, on the connections that were waiting for it.
const SENDING: Duration = Duration::from_millis(100);
const MAX_CONNECTIONS: usize = 2000;

/// One snapshot as JSON, which all spectators share.
#[derive(Clone)]
struct State {
    version: u64,
    json: Bytes,
    is_final: bool,
}

struct Site {
    page: Bytes,
    states: watch::Receiver<State>,
    /// Until when some spectator that lacks the final result may still ask for it.
    expected_until: Cell<Instant>,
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
        let json = run.json(version, &snapshot).into();
        State { version, json, is_final: snapshot.ending.is_some() }
    };
    let (sender, states) = watch::channel(next_state(&mut snapshots));
    let expected_until = Cell::new(Instant::now());
    let site = Rc::new(Site { page: live_page().into(), states, expected_until });
    let accepting = spawn_local(accept(listener, site.clone()));
    while !sender.borrow().is_final && snapshots.changed().await.is_ok() {
        sender.send_replace(next_state(&mut snapshots));
    }
    site.expect_within(SENDING);
    while Instant::now() < site.expected_until.get() {
        sleep_until(site.expected_until.get()).await;
    }
    let _ = delivered.send(());
    let _ = accepting.await;
}

/// Spectators get a small share of the descriptors. Past that the oldest connection is closed, and
/// a page that was using it dials again.
async fn accept(listener: TcpListener, site: Rc<Site>) {
    let max = MAX_CONNECTIONS.min(os::descriptor_limit() / 8);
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
                self.expect_within(PAGE_LOADS_WITHIN);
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
        let State { json, is_final, .. } = self.states.borrow().clone();
        if !is_final {
            self.expect_within(POLLS_AGAIN_WITHIN);
        }
        json
    }

    fn expect_within(&self, time: Duration) {
        self.expected_until.set(self.expected_until.get().max(Instant::now() + time));
    }
}
