//! A bot behind HTTP or HTTPS, in any dialect.

use super::link::{Server, add_post_mortem, has_ended_apart};
use super::{Abilities, Bot, Ending, Evidence, Game, Session, Turn};
use crate::game::{Mark, Position, Rules};
use crate::protocol::Answer;
use crate::protocol::dialect::{Question, Requests, read_reply};
use crate::protocol::http::Response;
use crate::record::{FaultKind, Flaw};
use crate::secrets::public_address;
use crate::spec::{Coordinates, Encoding, Selector, Slot, WebAddress};
use crate::text::quoted;
use crate::transport::http::{Client, Exchange, Trust};
use crate::transport::process::Process;
use crate::transport::{Failure, Tap};
use async_trait::async_trait;
use std::rc::Rc;

pub struct WebBot {
    requests: Requests,
    order: Coordinates,
    server: Server,
    client: Client,
    tap: Tap,
    /// Makes this bot's `{uuid}`s its own, so that a server never meets one twice.
    nonce: u64,
}

impl WebBot {
    pub fn new(
        web: WebAddress,
        order: Coordinates,
        server: Server,
        trust: Rc<Trust>,
        tap: Tap,
    ) -> WebBot {
        let requests = Requests::new(web);
        let client = Client::new(
            &requests.web,
            server.remote.clone(),
            requests.method(),
            requests.headers(),
            trust,
        );
        WebBot { requests, order, server, client, tap, nonce: getrandom::u64().unwrap_or_default() }
    }

    async fn revive(&self) -> Result<(), Failure> {
        if let Some(stream) = self.server.revive().await? {
            self.client.adopt(stream, &self.tap);
        }
        Ok(())
    }

    async fn probe(&self) -> Result<(), Failure> {
        self.client.probe(self.server.patience.timeout, &self.tap).await
    }
}

#[async_trait(?Send)]
impl Bot for WebBot {
    fn abilities(&self) -> Abilities {
        Abilities { sees_history: self.requests.uses(Slot::Moves), ..Abilities::default() }
    }

    fn supports(&self, rules: Rules) -> Result<(), String> {
        let (dialect, size) = (&self.requests.web.dialect, rules.size);
        if dialect.needs_square_board && !(size.is_flat() && size.rows() == size.cols()) {
            return Err(format!("plays only on square boards, not on {size}"));
        }
        if !size.is_flat() && matches!(dialect.selector, Selector::Point { layer: None, .. }) {
            return Err(format!("needs a `layer` in its `reply` to play on {size}"));
        }
        let body =
            self.requests.body(&Question { position: &Position::new(rules), game: 1, nonce: 0 });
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
            self.client.adopt(self.server.start().await?, &self.tap);
        }
        self.probe().await
    }

    fn session(self: Rc<Self>, game: Rc<Game>, _seat: Mark) -> Box<dyn Session> {
        let tap = self.tap.in_game(game.number);
        Box::new(WebSession {
            bot: self,
            game: game.number,
            tap,
            exchange: None,
            process: None,
            has_hung_up: false,
        })
    }
}

struct WebSession {
    bot: Rc<WebBot>,
    game: u64,
    tap: Tap,
    exchange: Option<Exchange>,
    process: Option<Rc<Process>>,
    has_hung_up: bool,
}

impl WebSession {
    async fn call(&mut self, turn: &Turn<'_>) -> Result<Answer, Failure> {
        let bot = &self.bot;
        let question = Question { position: turn.position, game: self.game, nonce: bot.nonce };
        let exchange = self
            .exchange
            .insert(Exchange::new(bot.requests.target(&question), bot.requests.body(&question)));
        let called = bot.client.call(exchange, turn.watch, &self.tap).await;
        self.has_hung_up = matches!(&called, Err(Failure::Bot(flaw)) if flaw.kind.is_silence());
        called?;
        check_status(&exchange.response, &self.tap)?;
        Ok(read_reply(
            &bot.requests.web.dialect,
            bot.order,
            turn.position,
            &exchange.response.body,
        )?)
    }

    /// Whether a launched bot that gave no answer died of something other than this request.
    async fn died_apart(&self) -> bool {
        let Some(process) = self.process.as_ref().filter(|_| self.has_hung_up) else {
            return false;
        };
        let was_delivered = self.exchange.as_ref().is_some_and(|exchange| exchange.was_delivered);
        has_ended_apart(process, was_delivered).await
    }
}

#[async_trait(?Send)]
impl Session for WebSession {
    async fn begin(&mut self) -> Result<(), Failure> {
        self.process = None;
        let revived = self.bot.revive().await;
        self.process = self.bot.server.process();
        revived
    }

    async fn probe(&mut self) -> Result<(), Failure> {
        if self.exchange.is_some() { Ok(()) } else { self.bot.probe().await }
    }

    async fn play(&mut self, turn: &Turn<'_>) -> Result<Answer, Failure> {
        // The bot keeps no state, so it may have been replaced since its last move.
        if self.process.is_some() {
            turn.watch.excuse(self.begin()).await?;
        }
        let answer = self.call(turn).await;
        if answer.is_err() && turn.watch.excuse(self.died_apart()).await {
            turn.watch.excuse(self.begin()).await?;
            return self.call(turn).await;
        }
        answer
    }

    async fn evidence(&mut self) -> Evidence {
        let mut evidence = Evidence::default();
        if let Some(exchange) = &self.exchange {
            let line = format!("{} {}", self.bot.requests.method(), exchange.target);
            let request = exchange.body.iter().fold(line, |line, body| format!("{line}\n{body}"));
            evidence.sent = self.tap.excerpt(request.as_bytes());
            evidence.reply = self.tap.excerpt(exchange.received());
        }
        if let Some(process) = &self.process {
            add_post_mortem(&mut evidence, process, self.has_hung_up, &self.tap).await;
        }
        evidence
    }

    async fn finish(&mut self, ending: &Ending<'_>) {
        self.process.iter().filter(|_| ending.is_stuck).for_each(|process| process.retire());
    }
}

fn check_status(response: &Response, tap: &Tap) -> Result<(), Flaw> {
    let advice = match (response.status, &response.location) {
        (200..300, _) => return Ok(()),
        (300..400, Some(to)) => {
            format!(
                ", a redirect to {}; none is followed, so give the final address",
                quoted(&tap.hide(&public_address(to)))
            )
        }
        _ => String::new(),
    };
    Err(FaultKind::HttpStatus
        .because(format!("answered with HTTP status {}{advice}", response.status)))
}
