//! Dialling and listening, and telling the referee's own failures from a bot's.

use super::Stopwatch;
use crate::os as system;
use crate::protocol::{Cause, Failure};
use crate::record::FaultKind;
use crate::text;
use std::cell::{Cell, RefCell};
use std::fmt;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::pin::pin;
use std::rc::Rc;
use std::time::Duration;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::time::{sleep, timeout};

/// A shortage of ports ends when closed connections let go of theirs.
const MAX_PORT_SHORTAGE: Duration = Duration::from_secs(system::PORT_HELD_SECONDS + 10);
const CONNECTING: Duration = Duration::from_millis(3500);
/// After a dropped call, the system repeats a dropped message 3 s, 9 s and 22 s later.
pub const MAX_PICKUP: Duration = Duration::from_secs(30);
const PAUSE: Duration = Duration::from_millis(50);
const BACKLOG: u32 = 4096;

/// A host and port to dial.
#[derive(Debug)]
pub struct Remote {
    pub host: Rc<str>,
    /// Changes when a bot is launched again.
    pub port: Cell<u16>,
    /// Looked up once, so that no move pays for it. The one that last worked comes first.
    addresses: RefCell<Vec<IpAddr>>,
    /// It let the time for connecting run out, and gets no more until it takes a call.
    drops_calls: Cell<bool>,
}

impl Remote {
    pub fn new(host: &str, port: u16) -> Remote {
        Remote {
            host: host.into(),
            port: Cell::new(port),
            addresses: RefCell::default(),
            drops_calls: Cell::new(false),
        }
    }

    /// Has no deadline. Time spent connecting or waiting for a local port is taken off `watch`.
    pub async fn dial(&self, watch: &Stopwatch) -> Result<TcpStream, Failure> {
        let since = Stopwatch::start();
        loop {
            match self.connect_uncharged(watch, self.dial_each_address(watch)).await {
                Ok(stream) => return Ok(stream),
                Err(error) if system::is_out_of_ports(&error) => {
                    await_free_port(&since, watch).await?
                }
                Err(error) => return Err(self.failure(&error)),
            }
        }
    }

    pub async fn dial_within(&self, limit: Duration) -> Result<TcpStream, Failure> {
        let watch = Stopwatch::start();
        let dialled = watch.within(Some(limit), self.dial(&watch)).await;
        dialled.unwrap_or_else(|| Err(self.failure(&ErrorKind::TimedOut.into())))
    }

    /// A small server with a full backlog drops calls, which the system repeats after 1 s and 3 s.
    pub async fn connect_uncharged<T>(
        &self,
        watch: &Stopwatch,
        connecting: impl Future<Output = T>,
    ) -> T {
        let mut connecting = pin!(connecting);
        if !self.drops_calls.get() {
            match watch.uncharged(timeout(CONNECTING, &mut connecting)).await {
                Ok(outcome) => return outcome,
                Err(_) => self.drops_calls.set(true),
            }
        }
        let outcome = connecting.await;
        self.drops_calls.set(false);
        outcome
    }

    pub async fn addresses(&self, watch: &Stopwatch) -> io::Result<Vec<IpAddr>> {
        if self.addresses.borrow().is_empty() {
            self.addresses.replace(self.connect_uncharged(watch, look_up(&self.host)).await?);
        }
        Ok(self.addresses.borrow().clone())
    }

    async fn dial_each_address(&self, watch: &Stopwatch) -> io::Result<TcpStream> {
        let addresses = self.addresses(watch).await?;
        let mut failure = None;
        for (index, &ip) in addresses.iter().enumerate() {
            let address = SocketAddr::new(ip, self.port.get());
            match TcpStream::connect(address).await {
                Ok(stream) => {
                    self.addresses.borrow_mut().swap(0, index);
                    return Ok(without_delay(stream));
                }
                Err(error) if system::is_shortage(&error) => return Err(error),
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        Err(failure.unwrap_or(ErrorKind::NetworkUnreachable.into()))
    }

    pub fn failure(&self, error: &io::Error) -> Failure {
        system::own_failure(error)
            .unwrap_or_else(|| self.unreachable(&text::reason(error), Some(error)))
    }

    pub fn unreachable(&self, reason: &str, error: Option<&io::Error>) -> Failure {
        let reason =
            FaultKind::Unreachable.because(format!("could not be reached at {self}: {reason}"));
        let is_refused = error.is_some_and(|error| error.kind() == ErrorKind::ConnectionRefused);
        Failure::Bot(reason, is_refused.then_some(Cause::ConnectionRefused))
    }
}

impl fmt::Display for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (host, port) = (&self.host, self.port.get());
        if host.contains(':') { write!(f, "[{host}]:{port}") } else { write!(f, "{host}:{port}") }
    }
}

/// Dials again and again for `wait`, while the fault is the bot's.
pub async fn until_up<T>(
    wait: Duration,
    dial: impl AsyncFn() -> Result<T, Failure>,
) -> Result<T, Failure> {
    let watch = Stopwatch::start();
    loop {
        match dial().await {
            Err(Failure::Bot(_, _)) if watch.elapsed() < wait => {
                sleep((watch.elapsed() / 8).clamp(PAUSE / 25, PAUSE * 2)).await;
            }
            dialled => return dialled,
        }
    }
}

/// A pause after a call that found no local port, unless there has been none for too long `since`.
pub async fn await_free_port(since: &Stopwatch, watch: &Stopwatch) -> Result<(), Failure> {
    if since.elapsed() > MAX_PORT_SHORTAGE {
        let advice = "lower --concurrency, or widen the system's range of ports";
        return Err(Failure::Referee(format!("no local port is free; {advice}")));
    }
    watch.uncharged(sleep(PAUSE)).await;
    Ok(())
}

/// IPv4 first: a bot on `localhost` most often listens there alone.
pub async fn look_up(host: &str) -> io::Result<Vec<IpAddr>> {
    let found = match host.parse() {
        Ok(ip) => vec![ip],
        Err(_) => (tokio::net::lookup_host((host, 0)).await)
            // The resolver reports a lack of descriptors as an unknown host.
            .map_err(|error| {
                UdpSocket::bind("127.0.0.1:0").err().filter(system::is_shortage).unwrap_or(error)
            })?
            .map(|address| address.ip())
            .collect(),
    };
    let mut addresses: Vec<IpAddr> = found.into_iter().filter(is_usable).collect();
    addresses.sort_by_key(IpAddr::is_ipv6);
    Ok(addresses)
}

/// Dialling IPv6 on a machine without it gives the same error as having no free port.
fn is_usable(ip: &IpAddr) -> bool {
    let lacks_ipv6 = || {
        let routed = UdpSocket::bind("[::]:0").and_then(|probe| probe.connect((*ip, 9)));
        routed.is_err_and(|error| error.kind() == ErrorKind::AddrNotAvailable)
    };
    ip.is_ipv4() || !lacks_ipv6()
}

/// Waits for the first bytes on a connection to get in, and takes that time off `watch`.
///
/// A call can seem connected although a full backlog left the server no room for it. What is sent
/// then is dropped, and repeated later. Only on loopback can that be told from a confirmation
/// that is merely slow.
pub async fn await_pickup(stream: &TcpStream, watch: &Stopwatch) {
    const INTERVAL: Duration = Duration::from_millis(1);
    let is_near = || stream.peer_addr().is_ok_and(|peer| peer.ip().is_loopback());
    if system::has_unconfirmed(stream) && is_near() {
        let picked_up = async {
            while timeout(INTERVAL, stream.readable()).await.is_err()
                && system::has_unconfirmed(stream)
            {}
        };
        let _ = watch.uncharged(timeout(MAX_PICKUP, picked_up)).await;
    }
}

/// With Nagle's algorithm on, a line protocol stalls 40 ms a move.
fn without_delay(stream: TcpStream) -> TcpStream {
    // It fails only on a connection that is already dead, which the next read reports.
    let _ = stream.set_nodelay(true);
    stream
}

/// The listener, and its address with the port that it got.
pub async fn listen(host: &str, port: u16) -> Result<(TcpListener, SocketAddr), String> {
    let bind = async {
        let ip = *look_up(host).await?.first().ok_or(ErrorKind::NotFound)?;
        let socket = if ip.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        system::reuse_address(&socket)?;
        socket.bind(SocketAddr::new(ip, port))?;
        let address = socket.local_addr()?;
        Ok((socket.listen(BACKLOG)?, address))
    };
    bind.await.map_err(|error: io::Error| {
        format!("cannot listen on {host}:{port}: {}; choose another address", text::reason(&error))
    })
}

/// The next caller. The only errors are the referee's own.
pub async fn accept(listener: &TcpListener) -> Result<TcpStream, Failure> {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => {
                system::keep_from_children(&stream);
                return Ok(without_delay(stream));
            }
            Err(error) => match system::own_failure(&error) {
                Some(failure) => return Err(failure),
                None => tokio::task::yield_now().await,
            },
        }
    }
}

/// The next caller, waiting out any shortage of descriptors.
pub async fn accept_retrying(listener: &TcpListener) -> TcpStream {
    loop {
        match accept(listener).await {
            Ok(stream) => return stream,
            Err(_) => sleep(PAUSE).await,
        }
    }
}
