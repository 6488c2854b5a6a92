//! HTTPS and proxied HTTP, through reqwest, with its defaults that would skew a verdict turned off.

use super::{Exchange, Origin};
use crate::os as system;
use crate::os::ForeignSocket;
use crate::protocol::http::{Response, keeps_alive, not_http};
use crate::protocol::{Failure, MAX_REPLY, oversized};
use crate::text;
use crate::transport::{Stopwatch, TracedStream, Tracer, hung_up, tcp};
use futures_util::future::{Either, select};
use hyper::http::Extensions;
use hyper_util::client::legacy::connect::{self, HttpInfo};
use hyper_util::client::proxy::matcher::Matcher;
use reqwest::Version;
use reqwest::header::{CONNECTION, CONTENT_LENGTH};
use std::error::Error;
use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::time::Duration;
use tokio::sync::watch;
use tower::util::MapFutureLayer;

/// The proxy that the environment names for an origin.
pub fn proxy_for(origin: &str) -> Option<hyper::Uri> {
    Some(Matcher::from_env().intercept(&origin.parse().ok()?)?.uri().clone())
}

/// A reqwest client that is given one request at a time, and so holds one connection at most.
pub struct Connection {
    inner: reqwest::Client,
    state: watch::Sender<State>,
}

#[derive(Default)]
struct State {
    is_connecting: bool,
    socket: Option<ForeignSocket>,
}

impl Connection {
    pub fn new(origin: &Origin) -> Result<Connection, Failure> {
        let needs_roots = origin.is_https
            || origin.proxy.as_ref().is_some_and(|proxy| proxy.scheme_str() == Some("https"));
        let state = watch::Sender::new(State::default());
        let reported = state.clone();
        let builder = reqwest::Client::builder()
            .tls_backend_preconfigured(
                origin.pool.trust.config(needs_roots).map_err(Failure::Referee)?,
            )
            .connector_layer(MapFutureLayer::new(move |connecting| {
                report_to(reported.clone(), connecting)
            }))
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .pool_max_idle_per_host(1)
            .dns_resolver(Resolver)
            .http1_title_case_headers();
        let builder = if origin.proxy.is_some() { builder } else { builder.no_proxy() };
        let inner = builder
            .build()
            .map_err(|error| Failure::Referee(format!("cannot set up HTTP: {error}")))?;
        Ok(Connection { inner, state })
    }

    /// Any answer will do, or none: only a failure to connect says that the bot is not there.
    /// Returns whether the connection can take another request, as `send` does.
    pub async fn probe(&self, origin: &Origin, limit: Duration) -> Result<bool, Failure> {
        match self.inner.head(origin.url()).timeout(limit).send().await {
            Err(error) if error.is_connect() => Err(failure(origin, &error)),
            response => Ok(response.is_ok_and(|response| stays_open(&response))),
        }
    }

    pub async fn send(
        &self,
        origin: &Origin,
        exchange: &mut Exchange,
        watch: &Stopwatch,
        tracer: &Tracer,
    ) -> Result<bool, Failure> {
        if exchange.was_reused {
            // reqwest takes its connection back on a task of its own. Before that it would dial again.
            tokio::task::yield_now().await;
        }
        let request = &exchange.request;
        let (url, body) =
            (origin.url() + &request.target, request.body.clone().unwrap_or_default());
        tracer.trace("<-", format!("{} {url}\r\n\r\n{body}", request.method).as_bytes());
        let mut builder = self.inner.request(request.method.parse().unwrap_or_default(), url);
        for (name, value) in request.headers.iter() {
            builder = builder.header(name, value);
        }
        if let Some(length) = request.content_length() {
            builder = builder.header(CONTENT_LENGTH, length).body(body);
        }
        let mut sending = pin!(builder.send());
        let mut sent = race(&mut sending, self.until_connecting_is(true)).await;
        if sent.is_none() {
            exchange.was_reused = false;
            let connecting = race(&mut sending, self.until_connecting_is(false));
            sent = origin.remote.connect_uncharged(watch, connecting).await;
        }
        if sent.is_none() {
            // By then the request is out, and writing it has switched quick acknowledgements off.
            sent = race(&mut sending, tokio::time::sleep(Duration::from_millis(1))).await;
            self.acknowledge();
        }
        let sent = if let Some(sent) = sent { sent } else { sending.await };
        let mut response = sent.map_err(|error| failure(origin, &error))?;
        exchange.was_delivered = true;
        tracer.trace("->", format!("{:?} {}", response.version(), response.status()).as_bytes());
        let header = |name: &str| Some(text::from_bytes(response.headers().get(name)?.as_bytes()));
        exchange.response = Response::new(response.status().as_u16(), header, Vec::new());
        let cookies = response.headers().get_all("set-cookie").iter();
        exchange.response.cookies = cookies.map(|it| text::from_bytes(it.as_bytes())).collect();
        let (body, mut traced) =
            (&mut exchange.response.body, TracedStream::new(tracer.clone(), "->"));
        let announced = response.content_length();
        let ends_with_stream = announced.is_none()
            && header("transfer-encoding").is_none()
            && response.version() < Version::HTTP_2;
        while announced.unwrap_or(0).max(body.len() as u64) <= MAX_REPLY as u64 {
            self.acknowledge();
            match response.chunk().await {
                Ok(Some(chunk)) => {
                    traced.push(&chunk);
                    body.extend(&chunk);
                }
                Ok(None) => return Ok(!ends_with_stream && stays_open(&response)),
                // Small servers hang up without ending TLS first.
                Err(_) if ends_with_stream => return Ok(false),
                Err(error) => return Err(failure(origin, &error)),
            }
        }
        Err(oversized())
    }

    pub fn is_closed(&self) -> bool {
        self.state.borrow().socket.is_some_and(|socket| !socket.is_open())
    }

    fn acknowledge(&self) {
        if let Some(socket) = self.state.borrow().socket {
            system::acknowledge(socket);
        }
    }

    async fn until_connecting_is(&self, wanted: bool) {
        let _ = self.state.subscribe().wait_for(|state| state.is_connecting == wanted).await;
    }
}

fn stays_open(response: &reqwest::Response) -> bool {
    let connection =
        response.headers().get(CONNECTION).map(|value| text::from_bytes(value.as_bytes()));
    keeps_alive(response.version() >= Version::HTTP_11, connection.as_deref())
}

/// The result of `work`, unless `rival` ends first.
async fn race<T>(work: impl Future<Output = T> + Unpin, rival: impl Future) -> Option<T> {
    match select(work, pin!(rival)).await {
        Either::Left((outcome, _)) => Some(outcome),
        Either::Right(_) => None,
    }
}

async fn report_to<T: connect::Connection, E>(
    state: watch::Sender<State>,
    connecting: impl Future<Output = Result<T, E>>,
) -> Result<T, E> {
    state.send_replace(State { is_connecting: true, socket: None });
    let outcome = connecting.await;
    let mut extras = Extensions::new();
    if let Ok(connection) = &outcome {
        connection.connected().get_extras(&mut extras);
    }
    let socket = extras
        .get::<HttpInfo>()
        .and_then(|ends| ForeignSocket::find(ends.local_addr(), ends.remote_addr()));
    state.send_replace(State { is_connecting: false, socket });
    outcome
}

/// Built from the root cause alone: reqwest's own message holds the URL, query and all.
fn failure(origin: &Origin, error: &reqwest::Error) -> Failure {
    let io_error = cause::<io::Error>(error);
    if let Some(failure) = io_error.and_then(system::own_failure) {
        return failure;
    }
    let reason = io_error
        .map(text::reason)
        .or(causes(error).last().map(ToString::to_string))
        .unwrap_or_default();
    let is_refused = io_error.is_some_and(|error| error.kind() == io::ErrorKind::ConnectionRefused);
    match (&origin.proxy, cause::<hyper::Error>(error), cause(error)) {
        (Some(proxy), ..) if error.is_connect() && (is_refused || !origin.is_https) => {
            Failure::Referee(format!(
                "the proxy at {} cannot be reached: {reason}; mend or unset the proxy variables",
                proxy.host().unwrap_or_default()
            ))
        }
        (.., Some(rustls::Error::InvalidCertificate(_))) => {
            origin.remote.unreachable(&format!("{reason}; to trust it, give --ca-cert FILE"), None)
        }
        _ if error.is_connect() => origin.remote.unreachable(&reason, io_error),
        (_, Some(error), _) if error.is_parse_too_large() => oversized(),
        (_, Some(error), _) if error.is_parse() => not_http(),
        _ => hung_up(),
    }
}

fn cause<T: Error + 'static>(error: &reqwest::Error) -> Option<&T> {
    causes(error).find_map(|cause| cause.downcast_ref())
}

/// An `io::Error` does not give the error that it wraps as its source.
fn causes(error: &reqwest::Error) -> impl Iterator<Item = &(dyn Error + 'static)> {
    std::iter::successors(error.source(), |&cause| match cause.downcast_ref::<io::Error>() {
        Some(wrapper) => wrapper.get_ref().map(|inner| inner as &dyn Error),
        None => cause.source(),
    })
}

/// Looks hosts up as the direct client does.
struct Resolver;

impl reqwest::dns::Resolve for Resolver {
    fn resolve(&self, name: reqwest::dns::Name) -> reqwest::dns::Resolving {
        Box::pin(async move {
            let addresses = tcp::look_up(name.as_str()).await?.into_iter();
            Ok(Box::new(addresses.map(|ip| SocketAddr::new(ip, 0))) as reqwest::dns::Addrs)
        })
    }
}
