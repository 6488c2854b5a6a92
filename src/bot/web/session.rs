//! One game with a bot behind HTTP.

use super::format::Format;
use super::format_search::FormatSearch;
use super::kept_game::KeptGame;
use super::model::Dialogue;
use super::server::Server;
use super::waiting::Caller;
use crate::bot::link::add_process_evidence;
use crate::bot::{Ending, Evidence, Session, Turn, Usage};
use crate::protocol::dialect::{Question, read_reply};
use crate::protocol::{Answer, Failure, page};
use crate::record::FaultReason;
use async_trait::async_trait;
use std::rc::Rc;

pub struct WebSession {
    caller: Caller,
    search: Rc<FormatSearch>,
    format: Rc<Format>,
    kept_game: KeptGame,
    dialogue: Dialogue,
    /// The bot's process ends with the game.
    restarts: bool,
}

impl WebSession {
    pub fn new(
        server: Rc<Server>,
        search: Rc<FormatSearch>,
        game: u64,
        restarts: bool,
    ) -> WebSession {
        let (caller, format) = (Caller::new(server, game), search.format());
        let (kept_game, dialogue) = Default::default();
        WebSession { caller, search, format, kept_game, dialogue, restarts }
    }

    async fn call(&mut self, turn: &Turn<'_>) -> Result<Answer, Failure> {
        let format = self.format.clone();
        let request = format.requests.request(&Question::new(
            turn.position,
            self.caller.game,
            self.caller.server.nonce,
        ));
        let body = self.caller.send(request, turn.watch).await;
        let answer = body.and_then(|body| {
            read_reply(&format.requests.dialect, format.order, turn.position, body)
        });
        if self.search.is_open.get() {
            let status =
                self.caller.exchange.as_ref().map_or(0, |exchange| exchange.response.status);
            self.search.note_answer(turn.position, status, &answer);
        }
        answer
    }
}

#[async_trait(?Send)]
impl Session for WebSession {
    async fn begin(&mut self) -> Result<(), Failure> {
        if self.caller.server.web.model.is_some() {
            self.caller.server.budget.check()?;
        }
        self.caller.begin().await
    }

    async fn probe(&mut self) -> Result<(), Failure> {
        let is_known = self.caller.exchange.is_some() || self.caller.server.web.model.is_some();
        if is_known { Ok(()) } else { self.caller.server.client.probe().await }
    }

    async fn play(&mut self, turn: &Turn<'_>) -> Result<Answer, Failure> {
        if self.caller.server.web.dialect.keeps_the_game() {
            return Box::pin(self.kept_game.play(&mut self.caller, &self.format, turn)).await;
        }
        // The bot keeps no state, so it may have been replaced since its last move.
        if self.caller.process.is_some() {
            turn.watch.uncharged(self.begin()).await?;
        }
        if let Some(model) = &self.caller.server.clone().web.model {
            return Box::pin(self.dialogue.ask(
                model,
                &mut self.caller,
                &self.format.requests,
                turn,
            ))
            .await;
        }
        let answer = self.call(turn).await;
        if answer.is_err() && Box::pin(turn.watch.uncharged(self.caller.died_apart())).await {
            turn.watch.uncharged(self.begin()).await?;
            return self.call(turn).await;
        }
        answer
    }

    fn take_message(&mut self) -> Option<String> {
        self.dialogue.last_reply(&self.caller.tracer)
    }

    fn take_log(&mut self) -> String {
        match &self.caller.process {
            Some(process) if self.caller.server.web.model.is_none() => {
                process.take_log(&self.caller.tracer)
            }
            _ => self.dialogue.take_transcript(),
        }
    }

    fn give_up(&mut self) -> Option<FaultReason> {
        self.caller.process.as_ref()?.retire();
        None
    }

    fn usage(&self) -> Usage {
        self.caller.usage
    }

    async fn evidence(&mut self) -> Evidence {
        let mut evidence = Evidence::default();
        if let Some(exchange) = &self.caller.exchange {
            let mut sent = format!("{} {}", exchange.request.method, exchange.request.target);
            if let Some(body) = &exchange.request.body {
                sent = format!("{sent}\n{body}");
            }
            evidence.sent = self.caller.tracer.excerpt(sent.as_bytes(), 0);
            let as_text = page::text_of(&exchange.response.body).map(String::into_bytes);
            let reply = || {
                self.caller.tracer.excerpt(as_text.as_deref().unwrap_or(&exchange.response.body), 0)
            };
            evidence.reply = self.dialogue.last_reply(&self.caller.tracer).or_else(reply);
        }
        if let Some(process) = &self.caller.process {
            add_process_evidence(
                &mut evidence,
                process,
                self.caller.has_hung_up,
                &self.caller.tracer,
            )
            .await;
        }
        evidence
    }

    async fn finish(&mut self, ending: &Ending<'_>) {
        if let Some(process) = &self.caller.process
            && (ending.is_stuck || self.restarts)
        {
            process.retire();
        }
    }
}
