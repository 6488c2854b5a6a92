//! Asks a language model for a move, and tells it when one was bad.

use super::waiting::Caller;
use crate::bot::Turn;
use crate::protocol::dialect::{Question, Requests};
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

    pub async fn ask(
        &mut self,
        model: &chat::Model,
        caller: &mut Caller,
        requests: &Requests,
        turn: &Turn<'_>,
    ) -> Result<Answer, Failure> {
        let position = turn.position;
        let values = chat::prompt_values(position);
        let question = Question {
            values: &values,
            ..Question::new(position, caller.game, caller.server.nonce)
        };
        let reply = self.reply.take().unwrap_or_default();
        match turn.rejected {
            Some(rejected) => self
                .said
                .extend([reply, chat::correction(model, &rejected.reason.message, position)]),
            None => self.said = vec![question.text(&model.prompt(), &requests.dialect)],
        }
        let request = Request { body: Some(model.body(&self.said)), ..requests.request(&question) };
        let completion = chat::read(caller.send(request, turn.watch).await?)
            .ok_or_else(|| Failure::Referee("a checked completion could not be read".into()))?;
        *caller.usage.tokens.get_or_insert_default() += completion.tokens;
        let answer = model.answer(&completion, position);
        self.reply = Some(completion.text);
        answer
    }
}
