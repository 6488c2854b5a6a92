//! HTTPS and proxied HTTP, through reqwest, with its defaults that would skew a verdict turned off.

use super::{Client, Exchange};
use crate::protocol::http::{Response, not_http};
use crate::protocol::{Failure, MAX_REPLY, oversized};
use crate::text;
use crate::transport::{Stopwatch, TracedStream, Tracer, hung_up, system, tcp};
use futures_util::future::{Either, select};
use hyper_util::client::proxy::matcher::Matcher;
use reqwest::header::{CONTENT_LENGTH, LOCATION};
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
    is_connecting: watch::Sender<bool>,
}

impl Connection {
    pub fn new(client: &Client) -> Result<Connection, Failure> {
        let needs_roots = client.is_https
            || client.proxy.as_ref().is_some_and(|proxy| proxy.scheme_str() == Some("https"));
        let is_connecting = watch::Sender::new(false);
        let flag = is_connecting.clone();
        let builder = reqwest::Client::builder()
            .tls_backend_preconfigured(
                client.pool.trust.config(needs_roots).map_err(Failure::Referee)?,
            )
            .connector_layer(MapFutureLayer::new(move |connecting| {
                set_during(flag.clone(), connecting)
            }))
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .dns_resolver(Resolver)
            .http1_title_case_headers();
        let builder = if client.proxy.is_some() { builder } else { builder.no_proxy() };
        let inner = builder
            .build()
            .map_err(|error| Failure::Referee(format!("cannot set up HTTP: {error}")))?;
        Ok(Connection { inner, is_connecting })
    }

    /// Any answer will do, or none: only a failure to connect says that the bot is not there.
    pub async fn probe(&self, client: &Client, limit: Duration) -> Result<(), Failure> {
        match self.inner.head(client.origin()).timeout(limit).send().await {
            Err(error) if error.is_connect() => Err(failure(client, &error)),
            _ => Ok(()),
        }
    }

    pub async fn send(
        &self,
        client: &Client,
        exchange: &mut Exchange,
        watch: &Stopwatch,
        tracer: &Tracer,
    ) -> Result<(), Failure> {
        let request = &exchange.request;
        let (url, body) =
            (client.origin() + &request.target, request.body.clone().unwrap_or_default());
        tracer.trace("<-", format!("{} {url}\r\n\r\n{body}", request.method).as_bytes());
        let mut builder = self.inner.request(request.method.parse().unwrap_or_default(), url);
        for (name, value) in request.headers.iter() {
            builder = builder.header(name, value);
        }
        if let Some(length) = request.content_length() {
            builder = builder.header(CONTENT_LENGTH, length).body(body);
        }
        let mut sending = pin!(builder.send());
        let sent = match select(&mut sending, pin!(self.until_connecting_is(true))).await {
            Either::Left((sent, _)) => Some(sent),
            Either::Right(_) => {
                exchange.was_reused = false;
                let connected = pin!(self.until_connecting_is(false));
                match client.remote.connect_uncharged(watch, select(&mut sending, connected)).await
                {
                    Either::Left((sent, _)) => Some(sent),
                    Either::Right(_) => None,
                }
            }
        };
        let sent = if let Some(sent) = sent { sent } else { sending.await };
        let mut response = sent.map_err(|error| failure(client, &error))?;
        exchange.was_delivered = true;
        tracer.trace("->", format!("{:?} {}", response.version(), response.status()).as_bytes());
        let location = response.headers().get(LOCATION).map(|to| text::from_bytes(to.as_bytes()));
        exchange.response =
            Response { status: response.status().as_u16(), location, body: Vec::new() };
        let (body, mut traced) =
            (&mut exchange.response.body, TracedStream::new(tracer.clone(), "->"));
        let announced = response.content_length().unwrap_or(0);
        while announced.max(body.len() as u64) <= MAX_REPLY as u64 {
            let Some(chunk) = response.chunk().await.map_err(|error| failure(client, &error))?
            else {
                return Ok(());
            };
            traced.push(&chunk);
            body.extend(&chunk);
        }
        Err(oversized())
    }

    async fn until_connecting_is(&self, wanted: bool) {
        let _ =
            self.is_connecting.subscribe().wait_for(|&is_connecting| is_connecting == wanted).await;
    }
}

async fn set_during<T>(flag: watch::Sender<bool>, work: impl Future<Output = T>) -> T {
    flag.send_replace(true);
    let outcome = work.await;
    flag.send_replace(false);
    outcome
}

/// Built from the root cause alone: reqwest's own message holds the URL, query and all.
fn failure(client: &Client, error: &reqwest::Error) -> Failure {
    let io_error = cause::<io::Error>(error);
    if let Some(failure) = io_error.and_then(system::own_failure) {
        return failure;
    }
    let reason = io_error
        .map(text::reason)
        .or(causes(error).last().map(ToString::to_string))
        .unwrap_or_default();
    let is_refused = io_error.is_some_and(|error| error.kind() == io::ErrorKind::ConnectionRefused);
    match (&client.proxy, cause::<hyper::Error>(error), cause(error)) {
        (Some(proxy), ..) if error.is_connect() && (is_refused || !client.is_https) => {
            Failure::Referee(format!(
                "the proxy at {} cannot be reached: {reason}; mend or unset the proxy variables",
                proxy.host().unwrap_or_default()
            ))
        }
        (.., Some(rustls::Error::InvalidCertificate(_))) => {
            client.remote.unreachable(&format!("{reason}; to trust it, give --ca-cert FILE"), None)
        }
        _ if error.is_connect() => client.remote.unreachable(&reason, io_error),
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
