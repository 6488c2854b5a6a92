//! Plain HTTP/1.1 on the caller's own task: one write and one read a move.

use super::Exchange;
use crate::protocol::Failure;
use crate::protocol::http::{self, Request};
use crate::record::FaultKind;
use crate::transport::tcp::Remote;
use crate::transport::{Stopwatch, Wire, hung_up};
use std::io::Write;

/// Returns the connection if it can take another request.
pub async fn send(
    mut wire: Wire,
    remote: &Remote,
    exchange: &mut Exchange,
    watch: &Stopwatch,
) -> Result<Option<Wire>, Failure> {
    write_request(wire.outbox(), remote, &exchange.request);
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
                return Err(hung_up());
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
    wire.received.flush();
    exchange.response = framed.response;
    let wire = exchange.wire.take();
    Ok(if framed.keep_alive { wire } else { None })
}

fn write_request(out: &mut Vec<u8>, remote: &Remote, request: &Request) {
    for part in [request.method, " ", &request.target, " HTTP/1.1\r\n"] {
        out.extend(part.as_bytes());
    }
    if !request.headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("host")) {
        let _ = write!(out, "Host: {}\r\n", remote.authority(80));
    }
    for part in request.headers.iter().flat_map(|(name, value)| [name, ": ", value, "\r\n"]) {
        out.extend(part.as_bytes());
    }
    if let Some(length) = request.content_length() {
        let _ = write!(out, "Content-Length: {length}\r\n");
    }
    out.extend(b"\r\n");
    out.extend(request.body.as_deref().unwrap_or_default().as_bytes());
}
