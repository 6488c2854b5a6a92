//! A byte stream to a bot, over TCP or pipes, with bounded lines and a memory of the last exchange.
//!
//! Every wait here is safe to cancel. The caller sets its deadline, except in `await_pickup`.

use super::{Stopwatch, TracedStream, Tracer, tcp};
use crate::os::{self, PipeReader, PipeWriter};
use crate::protocol::stream::LineEnd;
use crate::protocol::{Failure, MAX_REPLY, oversized};
use crate::record::FaultKind;
use futures_util::FutureExt;
use std::io;
use std::ops::Range;
use tokio::io::{AsyncReadExt, AsyncWriteExt, Stdin, Stdout};
use tokio::net::TcpStream;

const READ_SIZE: usize = 2048;
/// How much that has been read is kept as evidence.
const KEPT: usize = 1024;

#[derive(Debug)]
pub enum Stream {
    Tcp(TcpStream),
    Pipes(PipeWriter, PipeReader),
    /// The referee's own, when it is served as a bot.
    Stdio(Box<(Stdout, Stdin)>),
}

#[derive(Debug)]
pub struct Wire {
    stream: Stream,
    pub received: TracedStream,
    /// For the lines that are sent.
    pub line_end: LineEnd,
    /// A lone CR ends a line that is read, too.
    pub cr_ends_line: bool,
    outbox: Vec<u8>,
    written: usize,
    inbox: Vec<u8>,
    /// Where the unread bytes start, and how far they are known to hold no line end.
    cursor: usize,
    scanned: usize,
    has_ended: bool,
    has_failed: bool,
    is_picked_up: bool,
    /// Reads since the last message went out.
    reads: u32,
}

impl Wire {
    pub fn new(stream: Stream, tracer: Tracer) -> Wire {
        Wire {
            stream,
            received: TracedStream::new(tracer, "->"),
            line_end: LineEnd::Lf,
            cr_ends_line: false,
            outbox: Vec::new(),
            written: 0,
            inbox: Vec::new(),
            cursor: 0,
            scanned: 0,
            has_ended: false,
            has_failed: false,
            is_picked_up: false,
            reads: 0,
        }
    }

    /// Starts a new exchange with `text`, which goes out at the next `flush`.
    fn begin_exchange(&mut self, text: &[u8]) {
        self.outbox.drain(..std::mem::take(&mut self.written));
        self.forget(self.cursor);
        self.reads = 0;
        self.append(text);
    }

    /// Adds to the exchange under way, and keeps it as evidence.
    pub fn append(&mut self, text: &[u8]) {
        for &byte in text {
            if byte == b'\n' && self.line_end == LineEnd::CrLf {
                self.outbox.push(b'\r');
            }
            self.outbox.push(byte);
        }
    }

    /// A failed write is not reported: a reply may have come first, and reading finds the hang-up.
    pub async fn flush(&mut self) {
        while self.written < self.outbox.len() {
            let unsent = &self.outbox[self.written..];
            match self.stream.write(unsent).await {
                Ok(length @ 1..) => {
                    self.received.tracer.trace("<-", &unsent[..length]);
                    self.written += length;
                }
                _ => (self.written, self.has_failed) = (self.outbox.len(), true),
            }
        }
    }

    pub async fn send(&mut self, text: &[u8]) {
        self.begin_exchange(text);
        self.flush().await;
    }

    /// Call it after sending. The time that a socket's first message takes to get in is not charged.
    pub async fn await_pickup(&mut self, watch: &Stopwatch) {
        if let (Stream::Tcp(stream), false) = (&self.stream, self.is_picked_up) {
            Box::pin(tcp::await_pickup(stream, watch)).await;
            // A peer that moves first has been sent nothing yet.
            self.is_picked_up = !self.outbox.is_empty();
        }
    }

    /// Writes as much as takes no waiting. A bot that has stopped reading misses the rest.
    pub fn flush_now(&mut self) {
        tokio::task::unconstrained(self.flush()).now_or_never();
    }

    pub fn send_now(&mut self, text: &[u8]) {
        self.begin_exchange(text);
        self.flush_now();
    }

    pub fn unread(&self) -> &[u8] {
        &self.inbox[self.cursor..]
    }

    pub fn consume(&mut self, length: usize) {
        self.cursor += length;
        self.scanned = self.scanned.max(self.cursor);
    }

    /// Waits for more bytes. Returns false at the end of the stream.
    pub async fn fill(&mut self) -> bool {
        if self.has_ended {
            return false;
        }
        if self.reads > 2 {
            // A bot that floods must not keep the thread from other games.
            tokio::task::yield_now().await;
        }
        // Twice as much, so that a secret which the evidence cuts in two is still found.
        self.forget(self.cursor.saturating_sub(2 * KEPT));
        if !self.unread().is_empty() {
            self.acknowledge();
        }
        self.inbox.reserve(READ_SIZE);
        let read = self.stream.read(&mut self.inbox).await;
        self.has_failed |= read.is_err();
        let length = read.unwrap_or(0);
        self.received.push(&self.inbox[self.inbox.len() - length..]);
        self.reads = self.reads.saturating_add(1);
        self.has_ended = length == 0;
        !self.has_ended
    }

    /// Call it when what has been read is not the whole reply.
    pub fn acknowledge(&self) {
        if let Stream::Tcp(socket) = &self.stream {
            os::acknowledge(socket);
        }
    }

    /// Whether the stream is known to have ended, or to hold bytes that nobody asked for.
    pub fn is_spoiled(&mut self) -> bool {
        !self.unread().is_empty() || self.fill().now_or_never().is_some()
    }

    /// Whether the other end of a socket has hung up, leaving nothing to read.
    pub fn is_closed(&self) -> bool {
        self.unread().is_empty()
            && matches!(&self.stream, Stream::Tcp(socket) if os::has_hung_up(socket))
    }

    pub fn has_sent(&self) -> bool {
        !self.outbox.is_empty()
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// Whether the other end went away without reading all that it was sent.
    pub fn was_reset(&self) -> bool {
        let has_error = |stream: &TcpStream| stream.take_error().is_ok_and(|error| error.is_some());
        self.has_failed || matches!(&self.stream, Stream::Tcp(stream) if has_error(stream))
    }

    /// Whether a child has yet to read what it was sent.
    pub fn is_undelivered(&self) -> bool {
        matches!(&self.stream, Stream::Pipes(stdin, _) if os::has_unread(stdin))
    }

    /// The next line without its end, left unread. The end of the stream completes a line.
    pub async fn peek_line(&mut self) -> Result<&[u8], Failure> {
        let (line, _) = self.find_line().await?;
        Ok(&self.inbox[line])
    }

    pub async fn line(&mut self) -> Result<&[u8], Failure> {
        let (line, next) = self.find_line().await?;
        self.consume(next - self.cursor);
        Ok(&self.inbox[line])
    }

    async fn find_line(&mut self) -> Result<(Range<usize>, usize), Failure> {
        loop {
            let ends_line = |&byte: &u8| byte == b'\n' || (byte == b'\r' && self.cr_ends_line);
            let found = self.inbox[self.scanned..].iter().position(ends_line);
            self.scanned = found.map_or(self.inbox.len(), |at| self.scanned + at);
            let ends_in_cr = self.inbox[self.cursor..self.scanned].ends_with(b"\r");
            let line = self.cursor..self.scanned - usize::from(ends_in_cr);
            if line.len() > MAX_REPLY {
                return Err(oversized(MAX_REPLY));
            }
            if found.is_some() {
                let is_crlf = self.inbox[self.scanned..].starts_with(b"\r\n");
                return Ok((line, self.scanned + 1 + usize::from(is_crlf)));
            }
            if self.has_ended {
                return if line.is_empty() { Err(hung_up()) } else { Ok((line, self.scanned)) };
            }
            self.fill().await;
        }
    }

    pub fn last_sent(&self) -> Option<String> {
        self.received.tracer.excerpt(&self.outbox, 0)
    }

    pub fn last_received(&self) -> Option<String> {
        self.received.tracer.excerpt(&self.inbox, self.cursor.saturating_sub(KEPT))
    }

    /// Drops bytes that have been read.
    fn forget(&mut self, length: usize) {
        self.inbox.drain(..length);
        self.cursor -= length;
        self.scanned -= length;
    }
}

pub fn hung_up() -> Failure {
    FaultKind::Disconnected.because("hung up before it had answered").into()
}

impl Stream {
    async fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Stream::Tcp(stream) => stream.write(bytes).await,
            Stream::Pipes(stdin, _) => stdin.write(bytes).await,
            Stream::Stdio(stdio) => {
                stdio.0.write_all(bytes).await?;
                stdio.0.flush().await.map(|()| bytes.len())
            }
        }
    }

    async fn read(&mut self, buffer: &mut Vec<u8>) -> io::Result<usize> {
        match self {
            Stream::Tcp(stream) => stream.read_buf(buffer).await,
            Stream::Pipes(_, stdout) => os::read_pipe(stdout, buffer).await,
            Stream::Stdio(stdio) => stdio.1.read_buf(buffer).await,
        }
    }
}
