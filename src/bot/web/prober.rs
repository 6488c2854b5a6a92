//! Sends the unscored requests of a search, within its limits.

use super::server::Server;
use super::waiting::Caller;
use crate::discovery::{self, Heard, Site};
use crate::protocol::http::Request;
use crate::protocol::page;
use crate::record::FaultKind;
use crate::transport::Stopwatch;
use async_trait::async_trait;
use std::rc::Rc;
use std::time::{Duration, Instant};

/// A server that has left one request unanswered will leave more, and each must not cost a timeout.
const PATIENCE: Duration = Duration::from_millis(1200);

pub struct Prober {
    server: Rc<Server>,
    /// It holds the cookies of a session.
    session: Option<Caller>,
    started: Instant,
    /// Redirects and repeats included.
    sent: usize,
    slowest: Duration,
    has_hung: bool,
}

impl Prober {
    pub fn new(server: Rc<Server>) -> Prober {
        let (session, sent, slowest, has_hung) = Default::default();
        Prober { server, session, started: Instant::now(), sent, slowest, has_hung }
    }
}

#[async_trait(?Send)]
impl Site for Prober {
    async fn send(&mut self, request: Request) -> Option<Heard> {
        let left = discovery::MAX_TIME.checked_sub(self.started.elapsed())?;
        if self.sent >= discovery::MAX_REQUESTS {
            return None;
        }
        let (mut alone, watch) = (Caller::new(self.server.clone(), 0), Stopwatch::start());
        let caller = self.session.as_mut().unwrap_or(&mut alone);
        let mut limit = self.server.dialer.startup.timeout;
        if self.has_hung {
            limit = limit.min(PATIENCE + 2 * self.slowest);
        }
        let asking = async {
            caller.begin().await?;
            watch
                .within(Some(limit), caller.send(request, &watch))
                .await
                .map(|it| it.map(drop))
                .transpose()
        };
        match tokio::time::timeout(left, asking).await.ok()? {
            Err(failure) if failure.kind().is_none_or(|it| it == FaultKind::Unreachable) => {
                return None;
            }
            Ok(None) => self.has_hung = true,
            _ => self.slowest = self.slowest.max(watch.elapsed()),
        }
        let exchange = caller.exchange.as_ref()?;
        self.sent += exchange.times_sent.max(1) + std::mem::take(&mut caller.usage.waits) as usize;
        let body = &exchange.response.body;
        let text = page::text_of(body).unwrap_or_else(|| String::from_utf8_lossy(body).into());
        Some(Heard { status: exchange.response.status, text: caller.tracer.hide(&text) })
    }

    fn begin_session(&mut self) {
        self.session = Some(Caller::new(self.server.clone(), 0));
    }
}
