//! A reqwest client that is given one request at a time, and so holds one connection.

use super::errand::Current;
use crate::os::{self, ForeignSocket};
use crate::protocol::Failure;
use crate::transport::tcp::{MAX_PICKUP, Remote};
use crate::transport::{Counted, Stopwatch};
use hyper::http::Extensions;
use hyper_util::client::legacy::connect::{self, HttpInfo};
use reqwest::redirect::Policy;
use std::net::TcpStream;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::sync::watch::{Receiver, Sender};
use tokio::time::{sleep, timeout};
use tower::BoxError;
use tower::util::MapFutureLayer;

/// By then a request is out.
const MOMENT: Duration = Duration::from_millis(1);

pub struct Connection {
    pub origin: String,
    pub client: reqwest::Client,
    pub errand: Arc<Current>,
    /// Set by its first answer.
    pub answered: Option<Counted>,
    pub state: Sender<State>,
}

/// Its receivers hear when a request starts on a new connection, and when that has been made.
#[derive(Default)]
pub struct State {
    /// The next connection is only made, and then put by for the request after.
    is_early: bool,
    is_connecting: bool,
    /// The present request had a connection made for it.
    pub has_dialled: bool,
    socket: Option<ForeignSocket>,
    /// A copy of the socket until its first request ends, since reqwest closes its own on a failure.
    copy: Option<TcpStream>,
}

impl Connection {
    pub fn new(origin: String, builder: reqwest::ClientBuilder) -> Result<Connection, Failure> {
        let (state, errand) = (Sender::new(State::default()), Arc::new(Current::default()));
        let (reported, early, asked) = (state.clone(), Arc::default(), errand.clone());
        let client = builder
            .connector_layer(MapFutureLayer::new(move |connecting| {
                connect(connecting, reported.clone(), Arc::clone(&early))
            }))
            .redirect(Policy::custom(move |to| {
                // A lasting redirect is left to `Client`, which remembers it.
                match asked.with(|it| it.redirect(to.status(), to.url()) && !it.has_moved()) {
                    Some(true) => to.follow(),
                    _ => to.stop(),
                }
            }))
            .referer(false)
            .cookie_provider(errand.clone())
            .retry(reqwest::retry::never())
            .pool_max_idle_per_host(1)
            .pool_idle_timeout(None)
            .http1_title_case_headers()
            .http1_allow_spaces_after_header_name_in_responses(true)
            .http1_allow_obsolete_multiline_headers_in_responses(true)
            .build()
            .map_err(|error| Failure::Referee(format!("cannot set up HTTP: {error}")))?;
        Ok(Connection { origin, client, errand, answered: None, state })
    }

    /// Connects, with TLS and through any proxy, and sends nothing.
    pub async fn open(&self) -> reqwest::Result<()> {
        self.state.send_modify(|state| state.is_early = true);
        let stopped = self.client.head(&self.origin).send().await;
        if self.state.borrow().is_early { stopped.map(drop) } else { Ok(()) }
    }

    pub fn is_closed(&self) -> bool {
        self.state.borrow().socket.is_some_and(|it| !it.is_open() || os::has_hung_up(it))
    }

    /// Call it after each request. Returns whether the server went away without reading it all.
    pub fn release(&self) -> bool {
        let mut copy = None;
        self.state.send_modify(|state| (copy, state.has_dialled) = (state.copy.take(), false));
        copy.is_some_and(|socket| socket.take_error().is_ok_and(|error| error.is_some()))
    }

    pub fn acknowledge(&self) {
        if let Some(socket) = self.state.borrow().socket {
            os::acknowledge(socket);
        }
    }

    /// Looks after a request that is out, until it starts on a new connection.
    pub async fn until_new(&self, changes: &mut Receiver<State>) {
        if timeout(MOMENT, changes.changed()).await.is_err() {
            // Writing the request has switched quick acknowledgements off.
            self.acknowledge();
            let _ = changes.changed().await;
        }
    }

    /// Keeps off `watch` the time that a new connection takes, and that its first bytes take to
    /// get in: see `tcp::await_pickup`. Returns when the request starts on yet another.
    pub async fn attend_new(
        &self,
        changes: &mut Receiver<State>,
        remote: &Remote,
        watch: &Stopwatch,
    ) {
        let _ = remote
            .connect_uncharged(watch, changes.wait_for(|it| !it.is_connecting))
            .await
            .map(drop);
        let is_plain = self.errand.with(|errand| errand.url.scheme() == "http") == Some(true);
        let is_dropped = || {
            let is_near = |it: &TcpStream| it.peer_addr().is_ok_and(|peer| peer.ip().is_loopback());
            self.state
                .borrow()
                .copy
                .as_ref()
                .is_some_and(|it| os::has_unconfirmed(it) && is_near(it))
        };
        let picked_up = async {
            sleep(MOMENT).await;
            if is_plain && is_dropped() {
                let confirmed = async {
                    while is_dropped() {
                        sleep(MOMENT).await;
                    }
                };
                let _ = watch.uncharged(timeout(MAX_PICKUP, confirmed)).await;
            }
            std::future::pending().await
        };
        tokio::select! { biased; () = self.until_new(changes) => {}, () = picked_up => {} }
    }
}

async fn connect<T: connect::Connection>(
    connecting: impl Future<Output = Result<T, BoxError>>,
    state: Sender<State>,
    early: Arc<Mutex<Option<T>>>,
) -> Result<T, BoxError> {
    if let Some(connection) = early.lock().expect("nothing panics with it").take() {
        state.send_modify(|_| {});
        return Ok(connection);
    }
    let is_early = state.borrow().is_early;
    state.send_replace(State {
        is_early,
        is_connecting: true,
        has_dialled: true,
        ..State::default()
    });
    let connection = connecting.await?;
    let mut extras = Extensions::new();
    connection.connected().get_extras(&mut extras);
    let socket = extras
        .get()
        .and_then(|ends: &HttpInfo| ForeignSocket::find(ends.local_addr(), ends.remote_addr()));
    let copy = socket.and_then(ForeignSocket::copy);
    state.send_replace(State { has_dialled: !is_early, socket, copy, ..State::default() });
    if !is_early {
        return Ok(connection);
    }
    *early.lock().expect("nothing panics with it") = Some(connection);
    Err("the connection is put by".into())
}
