//! Plain HTTP/1.1 on the caller's own task: one write and one read a move.

use super::{Exchange, content_length};
use crate::protocol::http;
use crate::record::FaultKind;
use crate::transport::tcp::Remote;
use crate::transport::{Failure, Stopwatch, Stream, Tap, Wire, hung_up, system};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::Write;
use std::rc::Rc;
use std::time::Duration;

const REQUEST_TIMEOUT: u16 = 408;

thread_local! {
    /// Oldest first. Shared, because a server that takes one connection at a time may host both bots.
    static IDLE: RefCell<VecDeque<Idle>> = RefCell::default();
    static MOST_IDLE: usize = (system::descriptor_limit() / 4).min(2048);
}

struct Idle {
    host: Rc<str>,
    port: u16,
    wire: Wire,
}

pub struct Client {
    remote: Rc<Remote>,
    method: String,
    /// Header lines, ready to send.
    headers: String,
    has_host_header: bool,
}

impl Client {
    pub fn new(remote: Rc<Remote>, method: &str, headers: &[(String, String)]) -> Client {
        let has_host_header = headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("host"));
        let headers = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        Client { remote, method: method.into(), headers, has_host_header }
    }

    pub async fn probe(&self, limit: Duration, tap: &Tap) -> Result<(), Failure> {
        let wire = match self.take_idle() {
            Some(wire) => wire,
            None => Wire::new(Stream::Tcp(self.remote.dial_within(limit).await?), tap.clone()),
        };
        self.keep(wire);
        Ok(())
    }

    pub async fn call(
        &self,
        exchange: &mut Exchange,
        watch: &Stopwatch,
        tap: &Tap,
    ) -> Result<(), Failure> {
        if let Some(mut wire) = self.take_idle() {
            wire.tap = tap.clone();
            match self.call_on(wire, exchange, watch).await {
                Err(_) if exchange.received().is_empty() => exchange.wire = None,
                // What some servers say as they close an idle connection.
                Ok(()) if exchange.response.status == REQUEST_TIMEOUT => {}
                outcome => return outcome,
            }
        }
        let stream = match self.remote.dial(watch).await {
            // It took the request and is now gone: it died over it.
            Err(Failure::Bot(_)) if exchange.was_delivered => return Err(hung_up().into()),
            dialled => dialled?,
        };
        self.call_on(Wire::new(Stream::Tcp(stream), tap.clone()), exchange, watch).await
    }

    async fn call_on(
        &self,
        mut wire: Wire,
        exchange: &mut Exchange,
        watch: &Stopwatch,
    ) -> Result<(), Failure> {
        self.write_request(wire.outbox(), exchange);
        let wire = exchange.wire.insert(wire);
        wire.flush().await;
        wire.await_pickup(watch).await;
        let framed = loop {
            let has_ended = !wire.fill().await;
            match http::read(wire.unread(), has_ended)? {
                Some(framed) => break framed,
                None if !has_ended => {}
                None if wire.unread().is_empty() => {
                    exchange.was_delivered |= !wire.was_reset();
                    return Err(hung_up().into());
                }
                None => {
                    exchange.was_delivered = true;
                    return Err(FaultKind::Disconnected
                        .because("hung up in the middle of its reply")
                        .into());
                }
            }
        };
        wire.consume(framed.length);
        exchange.response = framed.response;
        if let Some(wire) = exchange.wire.take().filter(|_| framed.keep_alive) {
            self.keep(wire);
        }
        Ok(())
    }

    fn write_request(&self, out: &mut Vec<u8>, exchange: &Exchange) {
        for part in [&self.method, " ", &exchange.target, " HTTP/1.1\r\n"] {
            out.extend(part.as_bytes());
        }
        if !self.has_host_header {
            let _ = write!(out, "Host: {}\r\n", self.remote.authority(80));
        }
        out.extend(self.headers.as_bytes());
        if let Some(length) = content_length(&self.method, exchange) {
            let _ = write!(out, "Content-Length: {length}\r\n");
        }
        out.extend(b"\r\n");
        out.extend(exchange.body.as_deref().unwrap_or_default().as_bytes());
    }

    /// One is enough: a server that takes one connection at a time would never get to a second.
    pub fn adopt(&self, wire: Wire) {
        self.keep(self.take_idle().unwrap_or(wire));
    }

    fn keep(&self, wire: Wire) {
        IDLE.with_borrow_mut(|idle| {
            idle.push_back(Idle {
                host: self.remote.host.clone(),
                port: self.remote.port.get(),
                wire,
            });
            if idle.len() > MOST_IDLE.with(|most| *most) {
                idle.pop_front();
            }
        });
    }

    fn take_idle(&self) -> Option<Wire> {
        let is_ours =
            |idle: &Idle| idle.port == self.remote.port.get() && idle.host == self.remote.host;
        let take = || IDLE.with_borrow_mut(|idle| idle.remove(idle.iter().rposition(is_ours)?));
        std::iter::from_fn(take).find_map(|mut idle| (!idle.wire.is_spoiled()).then_some(idle.wire))
    }
}
