//! HTTPS and proxied HTTP, through reqwest, with its defaults that would skew a verdict turned off.

use super::{Exchange, Trust, content_length};
use crate::protocol::http::{Response, not_http};
use crate::protocol::{LONGEST_REPLY, oversized};
use crate::record::FaultKind;
use crate::spec::WebAddress;
use crate::text;
use crate::transport::tcp::{self, Remote};
use crate::transport::{Failure, Tap, hung_up, system};
use hyper_util::client::proxy::matcher::Matcher;
use reqwest::header::{CONTENT_LENGTH, LOCATION};
use std::cell::{Cell, OnceCell};
use std::error::Error;
use std::io;
use std::net::SocketAddr;
use std::rc::Rc;
use std::time::Duration;

/// The proxy that the environment names for a bot. Loopback never has one.
pub fn proxy_for(web: &WebAddress, remote: &Remote) -> Option<hyper::Uri> {
    let origin =
        origin(web.is_https, remote).parse().ok().filter(|_| !web.endpoint.is_loopback())?;
    Some(Matcher::from_env().intercept(&origin)?.uri().clone())
}

fn origin(is_https: bool, remote: &Remote) -> String {
    format!("{}://{remote}", if is_https { "https" } else { "http" })
}

pub struct Client {
    is_https: bool,
    remote: Rc<Remote>,
    proxy: Option<hyper::Uri>,
    method: reqwest::Method,
    headers: Vec<(String, String)>,
    trust: Rc<Trust>,
    pooled: OnceCell<reqwest::Client>,
    /// Set once a connection may have been kept.
    has_called: Cell<bool>,
}

impl Client {
    pub fn new(
        web: &WebAddress,
        remote: Rc<Remote>,
        proxy: Option<hyper::Uri>,
        method: &str,
        headers: Vec<(String, String)>,
        trust: Rc<Trust>,
    ) -> Client {
        let method = method.parse().unwrap_or_default();
        let (pooled, has_called) = Default::default();
        Client { is_https: web.is_https, remote, proxy, method, headers, trust, pooled, has_called }
    }

    pub fn has_proxy(&self) -> bool {
        self.proxy.is_some()
    }

    /// Any answer will do, or none: only a failure to connect says that the bot is not there.
    pub async fn probe(&self, limit: Duration) -> Result<(), Failure> {
        let request = self.pooled()?.head(origin(self.is_https, &self.remote)).timeout(limit);
        let outcome = request.send().await;
        self.has_called.set(true);
        match outcome {
            Err(error) if error.is_connect() => Err(self.failure(&error)),
            _ => Ok(()),
        }
    }

    pub async fn call(&self, exchange: &mut Exchange, tap: &Tap) -> Result<(), Failure> {
        let mut sent = self.send(self.pooled()?, exchange, tap).await;
        let may_be_stale = self.has_called.replace(true);
        if may_be_stale
            && matches!(&sent, Err(Failure::Bot(flaw)) if flaw.kind == FaultKind::Disconnected)
        {
            sent = self.send(&self.build()?, exchange, tap).await;
        }
        let mut response = sent?;
        exchange.was_delivered = true;
        let status = response.status().as_u16();
        tap.trace("->", format!("{:?} {}", response.version(), response.status()).as_bytes());
        let location = response.headers().get(LOCATION).map(|to| text::from_bytes(to.as_bytes()));
        exchange.response = Response { status, location, body: Vec::new() };
        let is_too_long = |length: u64| length > LONGEST_REPLY as u64;
        let announced = response.content_length().unwrap_or(0);
        while !is_too_long(announced.max(exchange.response.body.len() as u64)) {
            let Some(chunk) = response.chunk().await.map_err(|error| self.failure(&error))? else {
                return Ok(());
            };
            tap.trace("->", &chunk);
            exchange.response.body.extend(&chunk);
        }
        Err(oversized().into())
    }

    async fn send(
        &self,
        client: &reqwest::Client,
        exchange: &Exchange,
        tap: &Tap,
    ) -> Result<reqwest::Response, Failure> {
        let url = origin(self.is_https, &self.remote) + &exchange.target;
        let body = exchange.body.clone().unwrap_or_default();
        tap.trace("<-", format!("{} {url}\r\n\r\n{body}", self.method).as_bytes());
        let mut request = client.request(self.method.clone(), url);
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        if let Some(length) = content_length(self.method.as_str(), exchange) {
            request = request.header(CONTENT_LENGTH, length).body(body);
        }
        request.send().await.map_err(|error| self.failure(&error))
    }

    fn pooled(&self) -> Result<&reqwest::Client, Failure> {
        match self.pooled.get() {
            Some(client) => Ok(client),
            None => self.build().map(|client| self.pooled.get_or_init(|| client)),
        }
    }

    fn build(&self) -> Result<reqwest::Client, Failure> {
        let needs_roots = self.is_https
            || self.proxy.as_ref().is_some_and(|proxy| proxy.scheme_str() == Some("https"));
        let builder = reqwest::Client::builder()
            .tls_backend_preconfigured(self.trust.config(needs_roots).map_err(Failure::Referee)?)
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .dns_resolver(Resolver)
            .http1_title_case_headers();
        let builder = if self.has_proxy() { builder } else { builder.no_proxy() };
        builder.build().map_err(|error| Failure::Referee(format!("cannot set up HTTP: {error}")))
    }

    /// Built from the root cause alone: reqwest's own message holds the URL, query and all.
    fn failure(&self, error: &reqwest::Error) -> Failure {
        let causes = || std::iter::successors(error.source(), |&cause| cause.source());
        let io_error = causes().find_map(|cause| cause.downcast_ref::<io::Error>());
        if let Some(failure) = io_error.and_then(system::own_failure) {
            return failure;
        }
        let reason = io_error
            .map(text::reason)
            .or(causes().last().map(ToString::to_string))
            .unwrap_or_default();
        let is_refused =
            io_error.is_some_and(|error| error.kind() == io::ErrorKind::ConnectionRefused);
        let http_error = causes().find_map(|cause| cause.downcast_ref::<hyper::Error>());
        match &self.proxy {
            Some(proxy) if error.is_connect() && (is_refused || !self.is_https) => {
                Failure::Referee(format!(
                    "the proxy at {} cannot be reached: {reason}; mend or unset the proxy variables",
                    proxy.host().unwrap_or_default()
                ))
            }
            _ if error.is_connect() => {
                let advice = if reason.contains("certificate") {
                    "; to trust it, give --ca-cert FILE"
                } else {
                    ""
                };
                FaultKind::Unreachable
                    .because(format!("could not be reached at {}: {reason}{advice}", self.remote))
                    .into()
            }
            _ if http_error.is_some_and(hyper::Error::is_parse_too_large) => oversized().into(),
            _ if http_error.is_some_and(hyper::Error::is_parse) => not_http().into(),
            _ => hung_up().into(),
        }
    }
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
