//! Greets callers, and lets in those that say hello.
//!
//! The protocol tells a caller its mark before it has said a word, so callers that stay silent
//! would upset the balance of X and O. The greeter therefore waits a moment for each hello before it
//! takes the next caller, and that moment shrinks while callers stay silent.

use super::Settings;
use crate::game::{Mark, Size};
use crate::protocol::quiz;
use crate::text;
use crate::transport::{Stream, Tracer, Wire};
use std::collections::BTreeMap;
use std::time::Duration;
use tokio::net::TcpStream;
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{Instant, timeout};

const MIN_HELLO_WAIT: Duration = Duration::from_millis(1);
const DEFAULT_HELLO_WAIT: Duration = Duration::from_millis(50);
const MAX_HELLO_WAIT: Duration = Duration::from_millis(400);

pub struct Guest {
    pub wire: Box<Wire>,
    pub told: Mark,
    pub hello: String,
    pub since: Instant,
}

struct Caller {
    told: Mark,
    since: Instant,
    task: AbortHandle,
}

pub struct Greeter<'a> {
    size: Size,
    settings: &'a Settings,
    /// Those that have yet to say hello, by order of arrival.
    callers: BTreeMap<u64, Caller>,
    hellos: JoinSet<(u64, Option<(Wire, String)>)>,
    arrivals: u64,
    hello_wait: Duration,
}

impl<'a> Greeter<'a> {
    pub fn new(size: Size, settings: &'a Settings) -> Greeter<'a> {
        Greeter {
            size,
            settings,
            callers: BTreeMap::new(),
            hellos: JoinSet::new(),
            arrivals: 0,
            hello_wait: DEFAULT_HELLO_WAIT,
        }
    }

    /// When the next caller may be taken, if the last has not spoken.
    pub fn opens_at(&self) -> Option<Instant> {
        self.callers.get(&self.arrivals).map(|last| last.since + self.hello_wait)
    }

    /// `wanted` is the mark that a waiting guest needs; `inside` counts the other connections.
    pub fn admit(&mut self, stream: TcpStream, wanted: Option<Mark>, inside: usize) {
        if self.opens_at().is_some() {
            self.hello_wait = (self.hello_wait / 2).max(MIN_HELLO_WAIT);
        }
        if inside + self.callers.len() >= self.settings.max_connections {
            // Whoever has been silent longest makes room; if nobody is, the lobby is really full.
            let Some((_, silent)) = self.callers.pop_first() else { return };
            silent.task.abort();
        }
        let xs = self.callers.values().filter(|caller| caller.told == Mark::X).count();
        let told = wanted.unwrap_or(if 2 * xs > self.callers.len() { Mark::O } else { Mark::X });
        self.arrivals += 1;
        let (number, limit) = (self.arrivals, self.settings.hello_timeout);
        let tracer =
            Tracer::new(&format!("caller {number}"), self.settings.trace, Default::default());
        let mut wire = Wire::new(Stream::Tcp(stream), tracer);
        wire.send_now(quiz::greeting(told, self.size).as_bytes());
        let task = self.hellos.spawn_local(async move {
            let hello =
                timeout(limit, wire.line()).await.ok().and_then(Result::ok).map(text::from_bytes);
            (number, hello.map(|hello| (wire, hello)))
        });
        self.callers.insert(number, Caller { told, since: Instant::now(), task });
    }

    /// Safe to cancel.
    pub async fn next_guest(&mut self) -> Guest {
        while let Some(joined) = self.hellos.join_next().await {
            let Ok((number, greeted)) = joined else { continue };
            if let (Some(Caller { told, since, .. }), Some((wire, hello))) =
                (self.callers.remove(&number), greeted)
            {
                // A person typing says nothing about how long a program needs.
                let needed = Some(2 * since.elapsed()).filter(|&needed| needed < MAX_HELLO_WAIT);
                self.hello_wait = needed.unwrap_or_default().max(DEFAULT_HELLO_WAIT);
                return Guest { wire: wire.into(), told, hello, since: Instant::now() };
            }
        }
        std::future::pending().await
    }
}
