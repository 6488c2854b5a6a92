//! Asks a language model for a move, and tells it when one was bad.

use super::session::WebSession;
use crate::bot::Turn;
use crate::protocol::dialect::Question;
use crate::protocol::http::Request;
use crate::protocol::{Answer, Failure, chat};
use crate::transport::Tracer;

/// Of each reply the end is kept, since the answer stands there.
const MAX_RECORDED_CHARS: usize = 1_000;

#[derive(Default)]
pub struct Dialogue {
    /// About the present move: the prompt, and then each reply with what was wrong with it.
    said: Vec<String>,
    reply: Option<String>,
}

impl Dialogue {
    pub fn last_reply(&self, tracer: &Tracer) -> Option<String> {
        let reply = tracer.hide(self.reply.as_ref()?);
        Some(match reply.char_indices().nth_back(MAX_RECORDED_CHARS - 1) {
            Some((start @ 1.., _)) => format!("…{}", &reply[start..]),
            _ => reply,
        })
    }
}

impl WebSession {
    pub(super) async fn ask_model(&mut self, turn: &Turn<'_>) -> Result<Answer, Failure> {
        let (bot, position) = (self.bot.clone(), turn.position);
        let Some(model) = &bot.web.model else {
            return Err(Failure::Referee("the bot is no model".into()));
        };
        let values = chat::prompt_values(position);
        let question =
            Question { values: &values, ..Question::new(position, self.game, bot.nonce) };
        let (dialogue, requests) = (&mut self.dialogue, &self.format.requests);
        let reply = dialogue.reply.take().unwrap_or_default();
        match turn.rejected {
            Some(rejected) => dialogue
                .said
                .extend([reply, chat::correction(model, &rejected.reason.message, position)]),
            None => dialogue.said = vec![question.text(&model.prompt(), &requests.dialect)],
        }
        let request =
            Request { body: Some(model.body(&dialogue.said)), ..requests.request(&question) };
        let completion = chat::read(self.send(request, turn.watch).await?)
            .ok_or_else(|| Failure::Referee("a checked completion could not be read".into()))?;
        *self.usage.tokens.get_or_insert_default() += completion.tokens;
        let answer = model.answer(&completion, position);
        self.dialogue.reply = Some(completion.text);
        answer
    }
}
