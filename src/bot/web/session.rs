//! One game with a bot behind HTTP.

use super::model::Dialogue;
use super::{Format, WebBot};
use crate::bot::link::add_process_evidence;
use crate::bot::{Ending, Evidence, Session, Turn, Usage};
use crate::protocol::dialect::{Question, read_reply};
use crate::protocol::{Answer, Failure, page};
use crate::record::FaultReason;
use crate::transport::Tracer;
use crate::transport::http::{Cookies, Exchange};
use crate::transport::process::InUse;
use async_trait::async_trait;
use std::rc::Rc;
use std::sync::Arc;

pub struct WebSession {
    pub(super) bot: Rc<WebBot>,
    pub(super) format: Rc<Format>,
    pub(super) game: u64,
    pub(super) tracer: Tracer,
    pub(super) exchange: Option<Exchange>,
    /// What `keep` names, once a server that keeps the game has begun one.
    pub(super) kept: Option<Vec<(String, String)>>,
    pub(super) dialogue: Dialogue,
    pub(super) cookies: Arc<Cookies>,
    pub(super) process: Option<InUse>,
    pub(super) has_hung_up: bool,
    pub(super) usage: Usage,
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
            kept: None,
            dialogue: Dialogue::default(),
            cookies: Arc::default(),
            process: None,
            has_hung_up: false,
            usage: Usage::default(),
        }
    }

    async fn call(&mut self, turn: &Turn<'_>) -> Result<Answer, Failure> {
        let format = self.format.clone();
        let request =
            format.requests.request(&Question::new(turn.position, self.game, self.bot.nonce));
        let body = self.send(request, turn.watch).await;
        let answer = body.and_then(|body| {
            read_reply(&format.requests.dialect, format.order, turn.position, body)
        });
        if self.bot.search.is_open.get() {
            let status = self.exchange.as_ref().map_or(0, |exchange| exchange.response.status);
            self.bot.search.note_answer(turn.position, status, &answer);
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
        let revived = self.bot.dialer.revive_with(async || self.bot.knock().await).await;
        self.process = self.bot.dialer.process().map(InUse::new);
        revived.map(drop)
    }

    async fn probe(&mut self) -> Result<(), Failure> {
        let is_known = self.exchange.is_some() || self.bot.web.model.is_some();
        if is_known { Ok(()) } else { self.bot.probe().await }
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
        let answer = self.call(turn).await;
        if answer.is_err() && Box::pin(turn.watch.uncharged(self.died_apart())).await {
            turn.watch.uncharged(self.begin()).await?;
            return self.call(turn).await;
        }
        answer
    }

    fn take_message(&mut self) -> Option<String> {
        self.dialogue.last_reply(&self.tracer)
    }

    fn give_up(&mut self) -> Option<FaultReason> {
        self.process.as_ref()?.retire();
        None
    }

    fn usage(&self) -> Usage {
        self.usage
    }

    async fn evidence(&mut self) -> Evidence {
        let mut evidence = Evidence::default();
        if let Some(exchange) = &self.exchange {
            let mut sent = format!("{} {}", exchange.request.method, exchange.request.target);
            if let Some(body) = &exchange.request.body {
                sent = format!("{sent}\n{body}");
            }
            evidence.sent = self.tracer.excerpt(sent.as_bytes(), 0);
            let as_text = page::text_of(&exchange.response.body).map(String::into_bytes);
            let reply =
                || self.tracer.excerpt(as_text.as_deref().unwrap_or(&exchange.response.body), 0);
            evidence.reply = self.dialogue.last_reply(&self.tracer).or_else(reply);
        }
        if let Some(process) = &self.process {
            add_process_evidence(&mut evidence, process, self.has_hung_up, &self.tracer).await;
        }
        evidence
    }

    async fn finish(&mut self, ending: &Ending<'_>) {
        if let Some(process) = &self.process
            && (ending.is_stuck || self.bot.restarts)
        {
            process.retire();
        }
    }
}
