//! Sends a request, and sends it again for as long as the supervisor says to.

use super::server::Server;
use crate::bot::Usage;
use crate::protocol::http::Request;
use crate::protocol::{Failure, chat};
use crate::record::{FaultKind, FaultReason};
use crate::secrets::public_address;
use crate::supervise::{Action, Host, Observation};
use crate::text::{duration, printable, shorten};
use crate::transport::http::{Cookies, Exchange, Unfollowed};
use crate::transport::process::InUse;
use crate::transport::{Stopwatch, Tracer};
use std::rc::Rc;
use std::sync::Arc;
use tokio::time::sleep_until;

const NOT_FOUND: u16 = 404;
/// Many a server refuses a method before it looks at the path.
const SAY_NOTHING_OF_PATH: [u16; 3] = [NOT_FOUND, 405, 501];
const PROXY_REFUSAL: u16 = 407;
const TOO_MANY_REQUESTS: u16 = 429;
/// What a gateway says while the program behind it starts.
const UNAVAILABLE: [u16; 2] = [502, 503];

/// Makes the requests of one game.
pub struct Caller {
    pub server: Rc<Server>,
    pub game: u64,
    pub tracer: Tracer,
    /// The latest.
    pub exchange: Option<Exchange>,
    pub process: Option<InUse>,
    pub has_hung_up: bool,
    pub usage: Usage,
    cookies: Arc<Cookies>,
}

impl Caller {
    pub fn new(server: Rc<Server>, game: u64) -> Caller {
        let (tracer, cookies) = (server.tracer.in_game(game), Arc::default());
        let (exchange, process, has_hung_up, usage) = Default::default();
        Caller { server, game, tracer, exchange, process, has_hung_up, usage, cookies }
    }

    /// Launches the bot again if it has to be.
    pub async fn begin(&mut self) -> Result<(), Failure> {
        self.process = None;
        let revived = self.server.dialer.revive_with(async || self.server.knock().await).await;
        self.process = self.server.dialer.process().map(InUse::new);
        self.process.iter().for_each(|process| process.trace_as(&self.tracer));
        revived.map(drop)
    }

    /// Whether a launched bot that gave no answer died of something other than this request.
    pub async fn died_apart(&self) -> bool {
        match (&self.process, &self.exchange) {
            (Some(process), Some(exchange)) if self.has_hung_up => {
                process.has_ended_apart(exchange.was_delivered).await
            }
            _ => false,
        }
    }

    /// Returns the body of a 2xx response. No wait is charged to `watch`.
    pub async fn send(&mut self, request: Request, watch: &Stopwatch) -> Result<&[u8], Failure> {
        let (server, charged) = (self.server.clone(), watch.elapsed());
        let (mut request, mut attempts) = (request, 0);
        loop {
            while let Some(until) = server.supervisor.busy_until() {
                Box::pin(watch.uncharged(sleep_until(until.into()))).await;
            }
            let sent = self.send_once(request, watch).await;
            let exchange = self.exchange.as_ref().expect("it has been sent");
            if !self.is_turned_away(&sent, exchange) {
                sent?;
                server.supervisor.observe(Observation::Served);
                self.check_status(exchange, attempts)?;
                break;
            }
            let retry_after = exchange.response.retry_after;
            match server
                .supervisor
                .observe(Observation::Busy { retry_after, attempts: attempts + 1 })
            {
                Action::Wait(_) => request = exchange.request.clone(),
                _ => return Err(self.give_up_on(sent, exchange, attempts)),
            }
            (attempts, self.usage.waits) = (attempts + 1, self.usage.waits + 1);
            watch.rewind_to(charged);
        }
        Ok(self.exchange.as_ref().map_or(&[], |exchange| &exchange.response.body))
    }

    async fn send_once(&mut self, request: Request, watch: &Stopwatch) -> Result<(), Failure> {
        let (server, exchange) = (&self.server, self.exchange.insert(Exchange::new(request)));
        let sent = server.client.call(exchange, &self.cookies, watch, &self.tracer).await;
        self.has_hung_up =
            matches!(&sent, Err(Failure::Bot(reason, _)) if reason.kind.is_silence());
        if sent.is_ok() && !UNAVAILABLE.contains(&exchange.response.status) {
            server.dialer.startup.note_warm(self.process.as_deref());
        }
        if !SAY_NOTHING_OF_PATH.contains(&exchange.response.status) && sent.is_ok() {
            server.has_other_status.set(true);
        }
        sent
    }

    fn is_provider(&self) -> bool {
        self.server.supervisor.policy.host == Host::Provider
    }

    /// Whether the server has only said that it cannot take the request now.
    fn is_turned_away(&self, sent: &Result<(), Failure>, exchange: &Exchange) -> bool {
        let (server, response) = (&self.server, &exchange.response);
        match sent {
            Ok(()) if self.is_provider() => chat::is_passing_error(response.status, &response.body),
            // Only 429 says for certain that nothing was done.
            Ok(()) => {
                response.status == TOO_MANY_REQUESTS
                    || (exchange.request.is_repeatable && UNAVAILABLE.contains(&response.status))
            }
            Err(_) if self.is_provider() => self.has_hung_up,
            // A forwarded port takes calls, and drops them, until the program behind it listens.
            Err(failure) => {
                failure.kind() == Some(FaultKind::Disconnected)
                    && !exchange.was_delivered
                    && server.supervisor.is_starting()
                    && !server.dialer.startup.wait_to_connect.is_zero()
                    && self.process.as_ref().is_none_or(|process| process.exit().is_none())
            }
        }
    }

    fn give_up_on(&self, sent: Result<(), Failure>, exchange: &Exchange, waits: u32) -> Failure {
        match sent {
            Err(Failure::Bot(reason, _)) if self.is_provider() => {
                Failure::Unplayed(format!("has a provider that {}", reason.message))
            }
            Err(failure) => failure,
            Ok(()) if self.is_provider() => self.provider_error(exchange),
            Ok(()) => self.status_fault(exchange, waits).into(),
        }
    }

    fn check_status(&self, exchange: &Exchange, waits: u32) -> Result<(), Failure> {
        let (server, response) = (&self.server, &exchange.response);
        let is_wrong_path = server.has_wrong_path() && !server.supervisor.is_starting();
        match response.status {
            PROXY_REFUSAL => Err(Failure::Unplayed(
                "is behind a proxy that refused the request (HTTP status 407); \
                 put a user and a password in http_proxy, or the bot's host in no_proxy"
                    .into(),
            )),
            200..300 if self.is_provider() && chat::read(&response.body).is_some() => Ok(()),
            _ if self.is_provider() => Err(self.provider_error(exchange)),
            200..300 => Ok(()),
            NOT_FOUND if is_wrong_path => Err(Failure::Unplayed(
                "answers every request with HTTP status 404; check the path in its address".into(),
            )),
            _ => Err(self.status_fault(exchange, waits).into()),
        }
    }

    fn provider_error(&self, exchange: &Exchange) -> Failure {
        let response = &exchange.response;
        let words = self.tracer.hide(&chat::error_message(&response.body));
        let words = printable(&shorten(&words, 300)).into_owned();
        let wait =
            response.retry_after.map(|wait| format!(", asking for a wait of {}", duration(wait)));
        let answer = match response.status {
            200..300 => "no chat completion".into(),
            status => format!("HTTP status {status}{}", wait.unwrap_or_default()),
        };
        Failure::Unplayed(format!("has a provider that answered with {answer}: \"{words}\""))
    }

    fn status_fault(&self, exchange: &Exchange, waits: u32) -> FaultReason {
        let advice = match (&exchange.unfollowed, exchange.response.retry_after) {
            (Some((_, Unfollowed::TooMany)), _) => ", one redirect too many".into(),
            (Some((url, Unfollowed::Elsewhere)), _) => {
                let address = self.tracer.hide(&public_address(&url[..url::Position::AfterPath]));
                format!(
                    ", a redirect to another origin, which is not followed; if you trust it, use the address {}{}",
                    self.server.web.preset.prefix(),
                    printable(&shorten(&address, 300))
                )
            }
            _ if waits > 0 => {
                ", and still did when the time to wait for it ran out (--grace, --wait)".into()
            }
            (_, Some(wait)) => format!(
                " and asked for a wait of {}, longer than it could be given (--grace, --wait)",
                duration(wait)
            ),
            _ => String::new(),
        };
        let status = exchange.response.status;
        FaultKind::HttpStatus.because(format!("answered with HTTP status {status}{advice}"))
    }
}
