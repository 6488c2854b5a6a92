//! One scheme, host and port: which connection a request goes out on, and when it goes again.

use super::{Exchange, Pool, direct, with_reqwest};
use crate::protocol::Failure;
use crate::protocol::http::Response;
use crate::record::FaultKind;
use crate::spec::WebAddress;
use crate::transport::tcp::Remote;
use crate::transport::{Counted, Occupancy, Stopwatch, Stream, Tracer, Wire, hung_up};
use std::rc::Rc;
use std::time::Duration;
use tokio::net::TcpStream;

const REQUEST_TIMEOUT: u16 = 408;

pub(super) struct Connection {
    pub client: ClientKind,
    /// Set by its first answer.
    answered: Option<Counted>,
}

#[allow(clippy::large_enum_variant, reason = "the large one is the common one")]
pub(super) enum ClientKind {
    Direct(Wire),
    Reqwest(with_reqwest::Connection),
}

#[derive(Clone)]
pub struct Origin {
    pub(super) is_https: bool,
    pub(super) remote: Rc<Remote>,
    pub(super) proxy: Option<hyper::Uri>,
    pub(super) pool: Rc<Pool>,
    pub(super) occupancy: Rc<Occupancy>,
    is_loopback: bool,
    /// The limit for a move.
    timeout: Duration,
}

impl Origin {
    pub fn new(
        web: &WebAddress,
        remote: Rc<Remote>,
        occupancy: Rc<Occupancy>,
        pool: Rc<Pool>,
        timeout: Duration,
    ) -> Origin {
        let (is_https, is_loopback) = (web.is_https, web.endpoint.is_loopback());
        Origin { is_https, remote, proxy: None, pool, occupancy, is_loopback, timeout }.with_proxy()
    }

    pub(super) fn on_same_host(&self, is_https: bool, port: u16) -> Origin {
        let remote = Rc::new(Remote::new(&self.remote.host, port));
        Origin { is_https, remote, ..self.clone() }.with_proxy()
    }

    fn with_proxy(self) -> Origin {
        let proxy = if self.is_loopback { None } else { with_reqwest::proxy_for(&self.url()) };
        Origin { proxy, ..self }
    }

    /// Whether a plain connection to the bot's port is the way to reach it.
    pub fn dials_itself(&self) -> bool {
        self.proxy.is_none()
    }

    /// Takes over a connection that was made to see that the bot is up. One is enough: a server
    /// that takes one connection at a time would never get to a second.
    pub fn adopt(&self, stream: TcpStream, tracer: &Tracer) {
        if self.is_direct() {
            self.pool.keep(self, self.pool.take(self).unwrap_or_else(|| over(stream, tracer)));
        }
    }

    /// Checks that the bot can be reached, its certificate included, without asking for a move.
    pub async fn probe(&self, tracer: &Tracer) -> Result<(), Failure> {
        match self.pool.take(self) {
            Some(idle) if self.is_direct() => self.pool.keep(self, idle),
            None if self.is_direct() => {
                self.adopt(self.remote.dial_within(self.timeout).await?, tracer)
            }
            _ => {
                let client = with_reqwest::Connection::new(self)?;
                let (is_open, answered) =
                    self.first_answer(client.probe(self, self.timeout)).await?;
                if is_open {
                    let (client, answered) = (ClientKind::Reqwest(client), Some(answered));
                    self.pool.keep(self, Connection { client, answered });
                }
            }
        }
        Ok(())
    }

    pub(super) async fn call(
        &self,
        exchange: &mut Exchange,
        watch: &Stopwatch,
        tracer: &Tracer,
    ) -> Result<(), Failure> {
        exchange.was_delivered = false;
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
        (exchange.was_reused, exchange.wire) = (idle.is_some(), None);
        exchange.response = Response::default();
        let Connection { client, answered } = match idle {
            Some(idle) => idle,
            None if self.is_direct() => over(Box::pin(self.remote.dial(watch)).await?, tracer),
            None => Connection {
                client: ClientKind::Reqwest(with_reqwest::Connection::new(self)?),
                answered: None,
            },
        };
        let sending = async {
            Ok(match client {
                ClientKind::Direct(mut wire) => {
                    wire.received.tracer = tracer.clone();
                    direct::send(wire, &self.remote, exchange, watch).await?.map(ClientKind::Direct)
                }
                ClientKind::Reqwest(client) => {
                    // The boxes keep large futures out of the path of a plain move.
                    let is_open = Box::pin(client.send(self, exchange, watch, tracer)).await?;
                    is_open.then_some(ClientKind::Reqwest(client))
                }
            })
        };
        let (open, answered) = match answered {
            Some(answered) => (sending.await?, answered),
            None => Box::pin(self.first_answer(sending)).await?,
        };
        // A request that is sent only once says `Connection: close`, which some servers ignore.
        if let (Some(client), true) = (open, exchange.request.is_repeatable) {
            self.pool.keep(self, Connection { client, answered: Some(answered) });
        }
        Ok(())
    }

    async fn first_answer<T>(
        &self,
        asking: impl Future<Output = Result<T, Failure>>,
    ) -> Result<(T, Counted), Failure> {
        self.occupancy.first_answer(asking, self.timeout, || self.pool.close_idle(self)).await
    }

    fn is_direct(&self) -> bool {
        !self.is_https && self.proxy.is_none()
    }

    pub fn url(&self) -> String {
        format!("{}://{}", if self.is_https { "https" } else { "http" }, self.remote)
    }
}

fn over(stream: TcpStream, tracer: &Tracer) -> Connection {
    let wire = Wire::new(Stream::Tcp(stream), tracer.clone());
    Connection { client: ClientKind::Direct(wire), answered: None }
}
