//! The HTTP client. What to send, on which connection, and when to send it again is decided here.
//! Below it, plain HTTP goes straight down a socket, and HTTPS and proxies go through reqwest.

mod direct;
mod pool;
mod trust;
mod with_reqwest;

pub use pool::Pool;
pub use trust::Trust;

use super::tcp::Remote;
use super::{Stopwatch, Stream, Tracer, Wire, hung_up};
use crate::protocol::Failure;
use crate::protocol::http::{Request, Response};
use crate::record::FaultKind;
use crate::spec::WebAddress;
use std::rc::Rc;
use std::time::Duration;
use tokio::net::TcpStream;

const REQUEST_TIMEOUT: u16 = 408;

/// One request and what came of it. The caller owns it, so that it outlives a timeout.
pub struct Exchange {
    pub request: Request,
    pub response: Response,
    /// The server took the request, whatever it did next.
    pub was_delivered: bool,
    /// It went out on a connection that had been kept.
    was_reused: bool,
    /// The socket of a request that has no whole reply.
    wire: Option<Wire>,
}

impl Exchange {
    pub fn new(request: Request) -> Exchange {
        let response = Response::default();
        Exchange { request, response, was_delivered: false, was_reused: false, wire: None }
    }

    /// The reply's body, or as much as came of a reply that is not whole.
    pub fn received(&self) -> &[u8] {
        self.wire.as_ref().map_or(&self.response.body, Wire::unread)
    }
}

#[allow(clippy::large_enum_variant, reason = "the large one is the common one")]
enum Connection {
    Direct(Wire),
    Reqwest(with_reqwest::Connection),
}

pub struct Client {
    is_https: bool,
    remote: Rc<Remote>,
    proxy: Option<hyper::Uri>,
    pool: Rc<Pool>,
}

impl Client {
    pub fn new(web: &WebAddress, remote: Rc<Remote>, pool: Rc<Pool>) -> Client {
        let mut client = Client { is_https: web.is_https, remote, proxy: None, pool };
        if !web.endpoint.is_loopback() {
            client.proxy = with_reqwest::proxy_for(&client.origin());
        }
        client
    }

    /// Whether a plain connection to the bot's port is the way to reach it.
    pub fn dials_itself(&self) -> bool {
        self.proxy.is_none()
    }

    /// Takes over a connection that was made to see that the bot is up. One is enough: a server
    /// that takes one connection at a time would never get to a second.
    pub fn adopt(&self, stream: TcpStream, tracer: &Tracer) {
        if self.is_direct() {
            let new = || Connection::Direct(Wire::new(Stream::Tcp(stream), tracer.clone()));
            self.pool.keep(self, self.pool.take(self).unwrap_or_else(new));
        }
    }

    /// Checks that the bot can be reached, its certificate included, without asking for a move.
    pub async fn probe(&self, limit: Duration, tracer: &Tracer) -> Result<(), Failure> {
        match self.pool.take(self) {
            Some(idle @ Connection::Direct(_)) => self.pool.keep(self, idle),
            _ if self.is_direct() => self.adopt(self.remote.dial_within(limit).await?, tracer),
            _ => {
                let connection = with_reqwest::Connection::new(self)?;
                connection.probe(self, limit).await?;
                self.pool.keep(self, Connection::Reqwest(connection));
            }
        }
        Ok(())
    }

    /// Has no deadline. Connecting is taken off `watch`.
    pub async fn call(
        &self,
        exchange: &mut Exchange,
        watch: &Stopwatch,
        tracer: &Tracer,
    ) -> Result<(), Failure> {
        // A server may close a kept connection just as it is reused, and then the request goes again.
        if exchange.request.is_repeatable
            && let Some(idle) = self.pool.take(self)
        {
            let sent = self.send(Some(idle), exchange, watch, tracer).await;
            let is_unanswered = exchange.response.status == 0 && exchange.received().is_empty();
            let was_closed = match &sent {
                Ok(()) => exchange.response.status == REQUEST_TIMEOUT,
                Err(failure) => is_unanswered && failure.kind() == Some(FaultKind::Disconnected),
            };
            if !(was_closed && exchange.was_reused) {
                return sent;
            }
        }
        match self.send(None, exchange, watch, tracer).await {
            // It took the request and is now gone: it died over it.
            Err(failure)
                if exchange.was_delivered && failure.kind() == Some(FaultKind::Unreachable) =>
            {
                Err(hung_up())
            }
            sent => sent,
        }
    }

    /// Sends the request once.
    async fn send(
        &self,
        idle: Option<Connection>,
        exchange: &mut Exchange,
        watch: &Stopwatch,
        tracer: &Tracer,
    ) -> Result<(), Failure> {
        (exchange.was_reused, exchange.wire, exchange.response) =
            (idle.is_some(), None, Response::default());
        let connection = match idle {
            Some(idle) => idle,
            None if self.is_direct() => Connection::Direct(Wire::new(
                Stream::Tcp(self.remote.dial(watch).await?),
                tracer.clone(),
            )),
            None => Connection::Reqwest(with_reqwest::Connection::new(self)?),
        };
        let open = match connection {
            Connection::Direct(mut wire) => {
                wire.received.tracer = tracer.clone();
                direct::send(wire, &self.remote, exchange, watch).await?.map(Connection::Direct)
            }
            Connection::Reqwest(connection) => {
                // Boxed, so that the plain path does not carry its large future.
                Box::pin(connection.send(self, exchange, watch, tracer)).await?;
                Some(Connection::Reqwest(connection))
            }
        };
        if let Some(connection) = open {
            self.pool.keep(self, connection);
        }
        Ok(())
    }

    fn is_direct(&self) -> bool {
        !self.is_https && self.proxy.is_none()
    }

    fn origin(&self) -> String {
        format!("{}://{}", if self.is_https { "https" } else { "http" }, self.remote)
    }
}
