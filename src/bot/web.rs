//! A bot behind HTTP or HTTPS, in any dialect.

use super::link::{Dialer, Purpose, add_process_evidence};
use super::{Abilities, Bot, Ending, Evidence, Game, Session, Turn};
use crate::game::{Mark, Position, Rules};
use crate::protocol::dialect::{Encoding, Preset, Question, Requests, Selector, Slot, read_reply};
use crate::protocol::{Answer, Coordinates, Failure};
use crate::record::{FaultKind, Flaw};
use crate::secrets::public_address;
use crate::spec::WebAddress;
use crate::text::{duration, printable, shorten};
use crate::transport::Tracer;
use crate::transport::http::{Client, Exchange, Origin, Pool, Unfollowed};
use crate::transport::process::InUse;
use async_trait::async_trait;
use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

const PAUSE_WHILE_STARTING: Duration = Duration::from_millis(50);

pub struct WebBot {
    requests: Requests,
    preset: Preset,
    order: Coordinates,
    dialer: Dialer,
    client: Client,
    tracer: Tracer,
    grace: Duration,
    has_answered: Cell<bool>,
    /// Makes this bot's `{uuid}`s its own, so that a server never meets one twice.
    nonce: u64,
}

impl WebBot {
    pub fn new(
        web: &WebAddress,
        order: Coordinates,
        dialer: Dialer,
        pool: Rc<Pool>,
        grace: Duration,
        tracer: Tracer,
    ) -> WebBot {
        let client = Client::new(Origin::new(
            web,
            dialer.remote.clone(),
            dialer.occupancy.clone(),
            pool,
            dialer.startup.timeout,
        ));
        let nonce = getrandom::u64().unwrap_or_default();
        WebBot {
            requests: web.requests(),
            preset: web.preset,
            order,
            dialer,
            client,
            tracer,
            grace,
            has_answered: Cell::new(false),
            nonce,
        }
    }

    async fn revive(&self) -> Result<(), Failure> {
        if let Some(stream) = self.dialer.revive().await? {
            self.client.home.adopt(stream, &self.tracer);
        }
        Ok(())
    }

    fn check_status(&self, exchange: &Exchange) -> Result<(), Flaw> {
        let status = exchange.response.status;
        let advice = match (&exchange.unfollowed, exchange.response.retry_after) {
            _ if (200..300).contains(&status) => return Ok(()),
            (Some((_, Unfollowed::TooMany)), _) => ", one redirect too many".into(),
            (Some((url, Unfollowed::Elsewhere)), _) => {
                let address = self.tracer.hide(&public_address(&url[..url::Position::AfterPath]));
                format!(
                    ", a redirect to another origin, which is not followed; if you trust it, use the address {}{}",
                    self.preset.prefix(),
                    printable(&shorten(&address, 300))
                )
            }
            _ if exchange.waits > 0 => {
                ", and still did when the time to wait for it ran out (--grace, --wait)".into()
            }
            (_, Some(wait)) => format!(
                " and asked for a wait of {}, longer than it could be given (--grace, --wait)",
                duration(wait)
            ),
            _ => String::new(),
        };
        Err(FaultKind::HttpStatus.because(format!("answered with HTTP status {status}{advice}")))
    }

    async fn probe(&self) -> Result<(), Failure> {
        self.client.home.probe(&self.tracer).await
    }
}

#[async_trait(?Send)]
impl Bot for WebBot {
    fn abilities(&self) -> Abilities {
        Abilities {
            sees_history: self.requests.uses(Slot::Moves),
            is_dialled: true,
            is_stateless: true,
            ..Abilities::default()
        }
    }

    fn supports(&self, rules: Rules) -> Result<(), String> {
        let (dialect, size) = (&self.requests.dialect, rules.size);
        if self.preset == Preset::Tttm && !(size.is_flat() && size.rows() == size.cols()) {
            return Err(format!("plays only on square boards, not on {size}"));
        }
        if !size.is_flat() && matches!(dialect.selector, Selector::Point { layer: None, .. }) {
            return Err(format!("needs a `layer` in its `reply` to play on {size}"));
        }
        let body = self
            .requests
            .request(&Question { position: &Position::new(rules), game: 1, nonce: 0 })
            .body;
        match (body, &dialect.body) {
            (Some(body), Some((_, Encoding::Json))) => {
                serde_json::from_str::<serde_json::Value>(&body).map(drop).map_err(|_| {
                    "has a `body` that is not valid JSON; a string needs quotes, as in \"{board}\""
                        .into()
                })
            }
            _ => Ok(()),
        }
    }

    async fn start(&self) -> Result<(), Failure> {
        if self.client.home.dials_itself() {
            self.client.home.adopt(self.dialer.start().await?, &self.tracer);
        }
        self.probe().await
    }

    fn session(self: Rc<Self>, game: Rc<Game>, _seat: Mark) -> Box<dyn Session> {
        let tracer = self.tracer.in_game(game.number);
        Box::new(WebSession {
            bot: self,
            game: game.number,
            tracer,
            exchange: None,
            process: None,
            has_hung_up: false,
            waits: 0,
        })
    }
}

struct WebSession {
    bot: Rc<WebBot>,
    game: u64,
    tracer: Tracer,
    exchange: Option<Exchange>,
    process: Option<InUse>,
    has_hung_up: bool,
    waits: u32,
}

impl WebSession {
    async fn call(&mut self, turn: &Turn<'_>) -> Result<Answer, Failure> {
        let bot = &self.bot;
        let question = Question { position: turn.position, game: self.game, nonce: bot.nonce };
        let exchange = self.exchange.insert(Exchange::new(bot.requests.request(&question)));
        let to_start = bot.dialer.startup.for_first_answer(self.process.as_deref());
        let max_wait =
            to_start.max(bot.has_answered.get().then_some(bot.grace)).unwrap_or_default();
        let called = bot.client.call(exchange, max_wait, turn.watch, &self.tracer).await;
        self.waits += exchange.waits;
        self.has_hung_up = matches!(&called, Err(Failure::Bot(flaw, _)) if flaw.kind.is_silence());
        called?;
        bot.check_status(exchange)?;
        bot.has_answered.set(true);
        read_reply(&bot.requests.dialect, bot.order, turn.position, &exchange.response.body)
    }

    async fn ask(&mut self, turn: &Turn<'_>, purpose: Purpose) -> Result<Answer, Failure> {
        let mut answer = self.call(turn).await;
        if answer.is_err() && turn.watch.uncharged(self.died_apart()).await {
            turn.watch.uncharged(self.begin()).await?;
            answer = self.call(turn).await;
        }
        // A forwarded port takes calls, and drops them, until the program behind it listens.
        while purpose == Purpose::Unscored
            && self.has_hung_up
            && self.exchange.as_ref().is_some_and(|exchange| !exchange.was_delivered)
            && self.process.as_ref().is_none_or(|process| process.exit().is_none())
            && answer.as_ref().is_err_and(|failure| failure.kind() == Some(FaultKind::Disconnected))
        {
            tokio::time::sleep(PAUSE_WHILE_STARTING).await;
            answer = self.call(turn).await;
        }
        answer
    }

    /// Whether a launched bot that gave no answer died of something other than this request.
    async fn died_apart(&self) -> bool {
        match (&self.process, &self.exchange) {
            (Some(process), Some(exchange)) if self.has_hung_up => {
                process.has_ended_apart(exchange.was_delivered).await
            }
            _ => false,
        }
    }
}

#[async_trait(?Send)]
impl Session for WebSession {
    async fn begin(&mut self) -> Result<(), Failure> {
        self.process = None;
        let revived = self.bot.revive().await;
        self.process = self.bot.dialer.process().map(InUse::new);
        revived
    }

    async fn probe(&mut self) -> Result<(), Failure> {
        if self.exchange.is_some() { Ok(()) } else { self.bot.probe().await }
    }

    async fn play(&mut self, turn: &Turn<'_>) -> Result<Answer, Failure> {
        // The bot keeps no state, so it may have been replaced since its last move.
        if self.process.is_some() {
            turn.watch.uncharged(self.begin()).await?;
        }
        let Some(limit) = self.bot.dialer.startup.for_first_answer(self.process.as_deref()) else {
            return self.ask(turn, Purpose::Scored).await;
        };
        let (startup, process) = (self.bot.dialer.startup.clone(), self.process.clone());
        let ask = async |turn: &Turn<'_>, purpose| self.ask(turn, purpose).await;
        Box::pin(startup.ask_twice(limit, process.as_deref(), turn, ask)).await
    }

    fn give_up(&mut self) -> Option<Flaw> {
        self.process.as_ref()?.retire();
        None
    }

    fn waits(&self) -> u32 {
        self.waits
    }

    async fn evidence(&mut self) -> Evidence {
        let mut evidence = Evidence::default();
        if let Some(exchange) = &self.exchange {
            let mut sent = format!("{} {}", exchange.request.method, exchange.request.target);
            if let Some(body) = &exchange.request.body {
                sent = format!("{sent}\n{body}");
            }
            evidence.sent = self.tracer.excerpt(sent.as_bytes(), 0);
            evidence.reply = self.tracer.excerpt(exchange.received(), 0);
        }
        if let Some(process) = &self.process {
            add_process_evidence(&mut evidence, process, self.has_hung_up, &self.tracer).await;
        }
        evidence
    }

    async fn finish(&mut self, ending: &Ending<'_>) {
        if let Some(process) = &self.process
            && ending.is_stuck
        {
            process.retire();
        }
    }
}
