//! One game with a bot behind HTTP.

use super::model::Dialogue;
use super::{Format, WebBot};
use crate::bot::link::{Purpose, add_process_evidence};
use crate::bot::{Ending, Evidence, Session, Turn};
use crate::game::Position;
use crate::protocol::dialect::{Question, read_reply};
use crate::protocol::http::{Cookies, Request};
use crate::protocol::{Answer, Failure, page};
use crate::record::{FaultKind, FaultReason, Tokens};
use crate::secrets::public_address;
use crate::text::{duration, printable, shorten};
use crate::transport::http::{Exchange, MaxWait, Unfollowed};
use crate::transport::process::InUse;
use crate::transport::{Stopwatch, Tracer};
use async_trait::async_trait;
use std::rc::Rc;
use std::time::Duration;

const PAUSE_WHILE_STARTING: Duration = Duration::from_millis(50);

pub struct WebSession {
    pub(super) bot: Rc<WebBot>,
    /// The one in which it was last asked.
    pub(super) format: Rc<Format>,
    pub(super) game: u64,
    pub(super) tracer: Tracer,
    pub(super) exchange: Option<Exchange>,
    /// Its last answer was an error, or no board or move.
    pub(super) was_misunderstood: bool,
    /// What `keep` names, once a server that keeps the game has begun one.
    pub(super) kept: Option<Vec<(String, String)>>,
    pub(super) dialogue: Dialogue,
    cookies: Cookies,
    process: Option<InUse>,
    has_hung_up: bool,
    waits: u32,
}

impl WebSession {
    pub fn new(bot: Rc<WebBot>, game: u64) -> WebSession {
        let (format, tracer) = (bot.format.borrow().clone(), bot.tracer.in_game(game));
        WebSession {
            bot,
            format,
            game,
            tracer,
            exchange: None,
            was_misunderstood: false,
            kept: None,
            dialogue: Dialogue::default(),
            cookies: Cookies::default(),
            process: None,
            has_hung_up: false,
            waits: 0,
        }
    }

    /// Returns the body of a 2xx response.
    pub(super) async fn send(
        &mut self,
        request: Request,
        watch: &Stopwatch,
    ) -> Result<&[u8], Failure> {
        let bot = &self.bot;
        let exchange = self.exchange.insert(Exchange::new(request));
        let to_start = bot.dialer.startup.for_first_answer(self.process.as_deref());
        let unavailable =
            to_start.max(bot.has_answered.get().then_some(bot.grace)).unwrap_or_default();
        let max_wait = MaxWait { unavailable, rate_limited: unavailable.max(bot.grace) };
        let called =
            bot.client.call(exchange, &mut self.cookies, max_wait, watch, &self.tracer).await;
        self.waits += exchange.waits;
        self.has_hung_up =
            matches!(&called, Err(Failure::Bot(reason, _)) if reason.kind.is_silence());
        called?;
        check_status(bot, exchange)?;
        bot.has_answered.set(true);
        Ok(&exchange.response.body)
    }

    /// The time for a request that is not a move. It is longer until the server has answered one.
    pub(super) fn unscored_limit(&self) -> Duration {
        let startup = &self.bot.dialer.startup;
        startup.for_first_answer(self.process.as_deref()).unwrap_or(startup.timeout)
    }

    pub(super) fn note_unscored_answer(&self, took: Option<Duration>) {
        self.bot.dialer.startup.note_first_answer(self.process.as_deref(), took);
    }

    async fn call(&mut self, turn: &Turn<'_>) -> Result<Answer, Failure> {
        let format = self.format.clone();
        let request =
            format.requests.request(&Question::new(turn.position, self.game, self.bot.nonce));
        let body = self.send(request, turn.watch).await;
        let answer = body.and_then(|body| {
            read_reply(&format.requests.dialect, format.order, turn.position, body)
        });
        if self.bot.search.is_open() {
            self.note_understanding(turn.position, &answer);
        }
        answer
    }

    async fn ask(&mut self, turn: &Turn<'_>, purpose: Purpose) -> Result<Answer, Failure> {
        let mut answer = self.call(turn).await;
        if answer.is_err() && Box::pin(turn.watch.uncharged(self.died_apart())).await {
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

fn check_status(bot: &WebBot, exchange: &Exchange) -> Result<(), FaultReason> {
    let status = exchange.response.status;
    let advice = match (&exchange.unfollowed, exchange.response.retry_after) {
        _ if (200..300).contains(&status) => return Ok(()),
        (Some((_, Unfollowed::TooMany)), _) => ", one redirect too many".into(),
        (Some((url, Unfollowed::Elsewhere)), _) => {
            let address = bot.tracer.hide(&public_address(&url[..url::Position::AfterPath]));
            format!(
                ", a redirect to another origin, which is not followed; if you trust it, use the address {}{}",
                bot.web.preset.prefix(),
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

#[async_trait(?Send)]
impl Session for WebSession {
    async fn begin(&mut self) -> Result<(), Failure> {
        self.process = None;
        let revived = self.bot.dialer.revive().await;
        self.process = self.bot.dialer.process().map(InUse::new);
        if let Some(stream) = revived?
            && !self.bot.web.dialect.keeps_the_game()
        {
            self.bot.client.home.adopt(stream, &self.bot.tracer);
        }
        Ok(())
    }

    async fn probe(&mut self) -> Result<(), Failure> {
        if self.exchange.is_some() { Ok(()) } else { self.bot.probe().await }
    }

    async fn play(&mut self, turn: &Turn<'_>) -> Result<Answer, Failure> {
        if self.bot.web.dialect.keeps_the_game() {
            return Box::pin(self.play_in_kept_game(turn)).await;
        }
        // The bot keeps no state, so it may have been replaced since its last move.
        if self.process.is_some() {
            turn.watch.uncharged(self.begin()).await?;
        }
        if self.bot.web.model.is_some() {
            return Box::pin(self.ask_model(turn)).await;
        }
        if self.bot.search.is_under_way() {
            Box::pin(turn.watch.uncharged(self.bot.search.until_over())).await;
        }
        self.format = self.bot.format.borrow().clone();
        let Some(limit) = self.bot.dialer.startup.for_first_answer(self.process.as_deref()) else {
            return self.ask(turn, Purpose::Scored).await;
        };
        let (startup, process) = (self.bot.dialer.startup.clone(), self.process.clone());
        let ask = async |turn: &Turn<'_>, purpose| self.ask(turn, purpose).await;
        Box::pin(startup.ask_twice(limit, process.as_deref(), turn, ask)).await
    }

    async fn try_another_way(&mut self, position: &Position) -> bool {
        std::mem::take(&mut self.was_misunderstood) && self.find_format(position.rules()).await
    }

    fn take_message(&mut self) -> Option<String> {
        self.dialogue.last_reply(&self.tracer)
    }

    fn give_up(&mut self) -> Option<FaultReason> {
        self.process.as_ref()?.retire();
        None
    }

    fn waits(&self) -> u32 {
        self.waits
    }

    fn tokens(&self) -> Option<Tokens> {
        self.dialogue.tokens
    }

    async fn evidence(&mut self) -> Evidence {
        let mut evidence = Evidence::default();
        if let Some(exchange) = &self.exchange {
            let mut sent = format!("{} {}", exchange.request.method, exchange.request.target);
            if let Some(body) = &exchange.request.body {
                sent = format!("{sent}\n{body}");
            }
            evidence.sent = self.tracer.excerpt(sent.as_bytes(), 0);
            let as_text = page::text_of(exchange.received()).map(String::into_bytes);
            let reply =
                || self.tracer.excerpt(as_text.as_deref().unwrap_or(exchange.received()), 0);
            evidence.reply = self.dialogue.last_reply(&self.tracer).or_else(reply);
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
