//! One bot's server: which connection a request goes out on, and when it goes again.

use super::connection::Connection;
use super::errand::{Cookies, Errand};
use super::exchange::Exchange;
use super::failure;
use super::pool::Pool;
use crate::os;
use crate::protocol::http::Response;
use crate::protocol::{Failure, malformed};
use crate::record::FaultKind;
use crate::spec::WebAddress;
use crate::transport::tcp::{Remote, await_free_port};
use crate::transport::{Occupancy, Stopwatch, Tracer, hung_up};
use hyper_util::client::proxy::matcher::Matcher;
use std::cell::RefCell;
use std::collections::HashMap;
use std::net::SocketAddr;
use std::pin::pin;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;
use url::{Position, Url};

const REQUEST_TIMEOUT: u16 = 408;
const MAX_MOVED: usize = 16;

pub struct Client {
    scheme: &'static str,
    /// With the port for which it was written.
    origin: RefCell<(u16, Rc<str>)>,
    remote: Rc<Remote>,
    is_loopback: bool,
    /// The one that the environment names for it.
    proxy: Option<hyper::Uri>,
    pool: Rc<Pool>,
    occupancy: Rc<Occupancy>,
    /// The limit for a move.
    timeout: Duration,
    /// Where lasting redirects have led, by the URL without its query.
    moved: RefCell<HashMap<String, Url>>,
}

impl Client {
    pub fn new(
        web: &WebAddress,
        remote: Rc<Remote>,
        occupancy: Rc<Occupancy>,
        pool: Rc<Pool>,
        timeout: Duration,
    ) -> Client {
        let (scheme, is_loopback) =
            (if web.is_https { "https" } else { "http" }, web.endpoint.is_loopback());
        let origin = format!("{scheme}://{remote}");
        let uri = origin.parse().ok().filter(|_| !is_loopback);
        let proxy = uri.and_then(|it| Some(Matcher::from_env().intercept(&it)?.uri().clone()));
        Client {
            scheme,
            origin: (remote.port.get(), origin.into()).into(),
            remote,
            is_loopback,
            proxy,
            pool,
            occupancy,
            timeout,
            moved: RefCell::default(),
        }
    }

    pub fn has_proxy(&self) -> bool {
        self.proxy.is_some()
    }

    /// Checks that the bot can be reached, its certificate included, without asking for a move.
    /// The next request takes that connection: a hand-written server may die of an empty one.
    pub async fn probe(&self) -> Result<(), Failure> {
        if let Some(idle) = self.pool.take(&self.origin()) {
            self.pool.keep(idle, &self.occupancy);
            return Ok(());
        }
        let watch = Stopwatch::start();
        let new = self.new_connection(&watch).await?;
        let opening = self.remote.connect_uncharged(&watch, new.open());
        let opening = self.occupancy.with_room(opening, self.timeout, || self.close_idle());
        match watch.within(Some(self.timeout), opening).await {
            Some(Ok(())) => self.pool.keep(new, &self.occupancy),
            Some(Err(error)) => return Err(self.failure(&error)),
            // A server may listen long before it is ready for a handshake.
            None if self.scheme == "https" && self.proxy.is_none() => {}
            None => return Err(failure::timed_out(&self.remote, self.proxy.as_ref())),
        }
        Ok(())
    }

    /// Has no deadline. Connecting is taken off `watch`. The status is left for the caller to judge.
    pub async fn call(
        &self,
        exchange: &mut Exchange,
        cookies: &Arc<Cookies>,
        watch: &Stopwatch,
        tracer: &Tracer,
    ) -> Result<(), Failure> {
        let home =
            Url::parse(&[&*self.origin(), &exchange.request.target].concat()).map_err(|error| {
                malformed(format!("needs a request that HTTP cannot carry: {error}"))
            })?;
        let path = &home[..Position::AfterPath];
        let mut errand = Errand::new(home.clone(), &exchange.request, cookies.clone(), tracer);
        if let Some(moved) = self.moved.borrow().get(path).filter(|moved| errand.may_go(moved)) {
            errand.url = moved.clone();
            errand.url.set_query(home.query());
        }
        loop {
            let redirects = errand.followed.len();
            self.send(&mut errand, exchange, watch, tracer).await?;
            if !errand.has_moved() || errand.followed.len() == redirects {
                break;
            }
        }
        let mut moved = self.moved.borrow_mut();
        let keeps_query = errand.has_moved() && errand.url.query_pairs().eq(home.query_pairs());
        if keeps_query && errand.unfollowed.is_none() && moved.len() < MAX_MOVED {
            moved.insert(path.into(), errand.url);
        }
        exchange.unfollowed = errand.unfollowed;
        Ok(())
    }

    /// A server may close a kept connection just as it is reused, and then the request goes again.
    async fn send(
        &self,
        errand: &mut Errand,
        exchange: &mut Exchange,
        watch: &Stopwatch,
        tracer: &Tracer,
    ) -> Result<(), Failure> {
        let (is_repeatable, since) = (exchange.request.is_repeatable, Stopwatch::start());
        let mut idle = is_repeatable.then(|| self.pool.take(&self.origin())).flatten();
        exchange.was_delivered = false;
        loop {
            let mut connection = match idle.take() {
                // reqwest takes its connection back on a task of its own. Before that it would dial again.
                Some(idle) => {
                    tokio::task::yield_now().await;
                    idle
                }
                None => self.new_connection(watch).await?,
            };
            (exchange.response, exchange.times_sent) =
                (Response::default(), exchange.times_sent + 1);
            let redirects = errand.followed.len();
            let reply = self.ask(&mut connection, errand, exchange, watch, tracer).await;
            let was_reused =
                !connection.state.borrow().has_dialled && errand.followed.len() == redirects;
            let was_reset = connection.release();
            exchange.note_redirects(errand, redirects, tracer);
            let error = match reply {
                Ok(reply) if was_reused && reply.status() == REQUEST_TIMEOUT => continue,
                Ok(reply) => {
                    let stays_open =
                        exchange.read(reply, tracer, || connection.acknowledge()).await?;
                    // A request that is sent only once says `Connection: close`, which some servers ignore.
                    if stays_open && is_repeatable {
                        self.pool.keep(connection, &self.occupancy);
                    }
                    return Ok(());
                }
                Err(error) => error,
            };
            exchange.was_delivered |= failure::was_delivered(&error) && !was_reset;
            let failure = self.failure(&error);
            // A redirect is followed on the connection that brought it, which is a reuse too.
            let was_redirected =
                errand.followed.len() > redirects && exchange.request.is_repeatable;
            match failure.kind() {
                _ if failure::io_error(&error).is_some_and(os::is_out_of_ports) => {
                    await_free_port(&since, watch).await?
                }
                Some(FaultKind::Disconnected) if was_reused || was_redirected => {}
                // It took the request and is now gone: it died over it.
                Some(FaultKind::Unreachable) if exchange.was_delivered => return Err(hung_up()),
                _ => return Err(failure),
            }
        }
    }

    /// Sends the request once, and waits for the head of the response.
    async fn ask(
        &self,
        connection: &mut Connection,
        errand: &mut Errand,
        exchange: &Exchange,
        watch: &Stopwatch,
        tracer: &Tracer,
    ) -> reqwest::Result<reqwest::Response> {
        let request = exchange.build(&connection.client, errand.url.clone(), tracer)?;
        connection.errand.start(errand.clone());
        let mut changes = connection.state.subscribe();
        let mut sending = pin!(connection.client.execute(request));
        let reply = tokio::select! {
            biased;
            reply = &mut sending => reply,
            () = connection.until_new(&mut changes) => {
                connection.answered = None;
                let attended = async {
                    loop {
                        tokio::select! {
                            biased;
                            reply = &mut sending => return reply,
                            () = connection.attend_new(&mut changes, &self.remote, watch) => {}
                        }
                    }
                };
                let answer = self.occupancy.first_answer(attended, self.timeout, || self.close_idle());
                answer.await.map(|(reply, answered)| {
                    connection.answered = Some(answered);
                    reply
                })
            }
        };
        connection.errand.with(|done| std::mem::swap(errand, done));
        reply
    }

    async fn new_connection(&self, watch: &Stopwatch) -> Result<Connection, Failure> {
        let mut builder =
            reqwest::Client::builder().tls_backend_preconfigured(self.pool.tls.clone());
        if self.is_loopback {
            builder = builder.no_proxy();
        }
        if self.proxy.is_none() {
            let found = self.remote.addresses(watch).await;
            let found = found.map_err(|error| self.remote.failure(&error))?;
            let addresses: Vec<_> = found.into_iter().map(|ip| SocketAddr::new(ip, 0)).collect();
            builder = builder.resolve_to_addrs(&self.remote.host, &addresses);
        }
        Connection::new(self.origin().to_string(), builder)
    }

    fn close_idle(&self) {
        self.pool.close_idle(&self.occupancy);
    }

    fn failure(&self, error: &reqwest::Error) -> Failure {
        failure::in_sending(error, &self.remote, self.proxy.as_ref())
    }

    /// It changes when the bot is launched again.
    fn origin(&self) -> Rc<str> {
        let (mut origin, port) = (self.origin.borrow_mut(), self.remote.port.get());
        if origin.0 != port {
            *origin = (port, format!("{}://{}", self.scheme, self.remote).into());
        }
        origin.1.clone()
    }
}
