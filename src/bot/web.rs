//! A bot behind HTTP or HTTPS, in any dialect.

use super::link::{Dialer, add_process_evidence};
use super::{Abilities, Bot, Ending, Evidence, Game, Session, Turn};
use crate::game::{Mark, Position, Rules};
use crate::protocol::dialect::{Encoding, Preset, Question, Requests, Selector, Slot, read_reply};
use crate::protocol::http::Response;
use crate::protocol::{Answer, Coordinates, Failure};
use crate::record::{FaultKind, Flaw};
use crate::secrets::public_address;
use crate::spec::WebAddress;
use crate::text::quoted;
use crate::transport::Tracer;
use crate::transport::http::{Client, Exchange, Pool};
use crate::transport::process::InUse;
use async_trait::async_trait;
use std::rc::Rc;

pub struct WebBot {
    requests: Requests,
    preset: Preset,
    order: Coordinates,
    dialer: Dialer,
    client: Client,
    tracer: Tracer,
    /// Makes this bot's `{uuid}`s its own, so that a server never meets one twice.
    nonce: u64,
}

impl WebBot {
    pub fn new(
        web: &WebAddress,
        order: Coordinates,
        dialer: Dialer,
        pool: Rc<Pool>,
        tracer: Tracer,
    ) -> WebBot {
        let client = Client::new(web, dialer.remote.clone(), pool);
        let nonce = getrandom::u64().unwrap_or_default();
        WebBot {
            requests: web.requests(),
            preset: web.preset,
            order,
            dialer,
            client,
            tracer,
            nonce,
        }
    }

    async fn revive(&self) -> Result<(), Failure> {
        if let Some(stream) = self.dialer.revive().await? {
            self.client.adopt(stream, &self.tracer);
        }
        Ok(())
    }

    async fn probe(&self) -> Result<(), Failure> {
        self.client.probe(self.dialer.startup.timeout, &self.tracer).await
    }
}

#[async_trait(?Send)]
impl Bot for WebBot {
    fn abilities(&self) -> Abilities {
        Abilities { sees_history: self.requests.uses(Slot::Moves), ..Abilities::default() }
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
        if self.client.dials_itself() {
            self.client.adopt(self.dialer.start().await?, &self.tracer);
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
}

impl WebSession {
    async fn call(&mut self, turn: &Turn<'_>) -> Result<Answer, Failure> {
        let bot = &self.bot;
        let question = Question { position: turn.position, game: self.game, nonce: bot.nonce };
        let exchange = self.exchange.insert(Exchange::new(bot.requests.request(&question)));
        let called = bot.client.call(exchange, turn.watch, &self.tracer).await;
        self.has_hung_up = matches!(&called, Err(Failure::Bot(flaw, _)) if flaw.kind.is_silence());
        called?;
        check_status(&exchange.response, &self.tracer)?;
        read_reply(&bot.requests.dialect, bot.order, turn.position, &exchange.response.body)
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
        let answer = self.call(turn).await;
        if answer.is_err() && turn.watch.uncharged(self.died_apart()).await {
            turn.watch.uncharged(self.begin()).await?;
            return self.call(turn).await;
        }
        answer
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

fn check_status(response: &Response, tracer: &Tracer) -> Result<(), Flaw> {
    let advice = match (response.status, &response.location) {
        (200..300, _) => return Ok(()),
        (300..400, Some(to)) => {
            format!(
                ", a redirect to {}; none is followed, so give the final address",
                quoted(&tracer.hide(&public_address(to)))
            )
        }
        _ => String::new(),
    };
    Err(FaultKind::HttpStatus
        .because(format!("answered with HTTP status {}{advice}", response.status)))
}
