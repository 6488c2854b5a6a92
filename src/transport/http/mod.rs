//! The HTTP client. Plain HTTP goes straight down a socket; HTTPS and proxies go through reqwest.
//!
//! Neither follows redirects. Both ask again, once, when a kept connection dies without a byte
//! of reply: a server may close an idle one just as it is reused.

mod direct;
mod relayed;
mod trust;

pub use trust::Trust;

use super::tcp::Remote;
use super::{Failure, Stopwatch, Tap, Wire};
use crate::protocol::http::Response;
use crate::spec::WebAddress;
use std::rc::Rc;
use std::time::Duration;
use tokio::net::TcpStream;

/// One request and what came of it. The caller owns it, so that it outlives a timeout.
#[derive(Debug, Default)]
pub struct Exchange {
    pub target: String,
    pub body: Option<String>,
    pub response: Response,
    /// The server took the request, whatever it did next.
    pub was_delivered: bool,
    /// The connection of a request that has no whole reply.
    wire: Option<Wire>,
}

impl Exchange {
    pub fn new(target: String, body: Option<String>) -> Exchange {
        Exchange { target, body, ..Exchange::default() }
    }

    /// The reply's body, or as much as came of a reply that is not whole.
    pub fn received(&self) -> &[u8] {
        self.wire.as_ref().map_or(&self.response.body, Wire::unread)
    }
}

pub enum Client {
    Direct(direct::Client),
    Relayed(relayed::Client),
}

impl Client {
    pub fn new(
        web: &WebAddress,
        remote: Rc<Remote>,
        method: &str,
        headers: Vec<(String, String)>,
        trust: Rc<Trust>,
    ) -> Client {
        let proxy = relayed::proxy_for(web, &remote);
        if web.is_https || proxy.is_some() {
            Client::Relayed(relayed::Client::new(web, remote, proxy, method, headers, trust))
        } else {
            Client::Direct(direct::Client::new(remote, method, &headers))
        }
    }

    /// Whether a plain connection to the bot's port is the way to reach it.
    pub fn dials_itself(&self) -> bool {
        !matches!(self, Client::Relayed(client) if client.has_proxy())
    }

    /// Takes over a connection that was made to see that the bot is up.
    pub fn adopt(&self, stream: TcpStream, tap: &Tap) {
        if let Client::Direct(client) = self {
            client.adopt(Wire::new(super::Stream::Tcp(stream), tap.clone()));
        }
    }

    /// Checks that the bot can be reached, its certificate included, without asking for a move.
    pub async fn probe(&self, limit: Duration, tap: &Tap) -> Result<(), Failure> {
        match self {
            Client::Direct(client) => client.probe(limit, tap).await,
            Client::Relayed(client) => client.probe(limit).await,
        }
    }

    /// Has no deadline.
    pub async fn call(
        &self,
        exchange: &mut Exchange,
        watch: &Stopwatch,
        tap: &Tap,
    ) -> Result<(), Failure> {
        match self {
            Client::Direct(client) => client.call(exchange, watch, tap).await,
            Client::Relayed(client) => client.call(exchange, tap).await,
        }
    }
}

/// Small servers want a length even on an empty POST.
fn content_length(method: &str, exchange: &Exchange) -> Option<usize> {
    exchange.body.as_ref().map(String::len).or((method != "GET").then_some(0))
}
