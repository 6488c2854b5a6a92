//! Asks a language model for a move, tells it when one was bad, and keeps the transcript.

use super::waiting::Caller;
use crate::bot::Turn;
use crate::protocol::chat::{self, Completion};
use crate::protocol::dialect::{Question, Requests};
use crate::protocol::http::Request;
use crate::protocol::{Answer, Failure};
use crate::record::Tokens;
use crate::text::without_middle;
use crate::transport::Tracer;

/// Of the message for a move. Its end is kept, since the answer stands there.
const MAX_MESSAGE_CHARS: usize = 1_000;
/// Of one part of a transcript: some 60,000 tokens.
const MAX_PART_BYTES: usize = 256 * 1024;

#[derive(Default)]
pub struct Dialogue {
    /// About the present move: the prompt, and then each reply with what was wrong with it.
    said: Vec<String>,
    reply: Option<String>,
    transcript: String,
}

impl Dialogue {
    pub fn last_reply(&self, tracer: &Tracer) -> Option<String> {
        let reply = tracer.hide(self.reply.as_ref()?);
        Some(match reply.char_indices().nth_back(MAX_MESSAGE_CHARS - 1) {
            Some((start @ 1.., _)) => format!("…{}", &reply[start..]),
            _ => reply,
        })
    }

    /// Of the present move, with all its retries.
    pub fn take_transcript(&mut self) -> String {
        std::mem::take(&mut self.transcript)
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
        let system = model.system.as_ref().map(|it| question.text(it, &requests.dialect));
        let reply = self.reply.take().unwrap_or_default();
        if let Some(rejected) = turn.rejected {
            self.said.extend([reply, chat::correction(model, &rejected.reason.message, position)]);
        } else {
            self.said = vec![question.text(&model.prompt(), &requests.dialect)];
            self.transcript.clear();
            self.note("options", &model.options_text(), &caller.tracer);
            self.note("system", system.as_deref().unwrap_or_default(), &caller.tracer);
        }
        self.note("user", &self.said[self.said.len() - 1].clone(), &caller.tracer);

        let body = model.body(system.as_deref(), &self.said);
        let (sent, max_reply) = (body.len(), chat::MAX_REPLY);
        let request = Request { body: Some(body), max_reply, ..requests.request(&question) };
        let completion = chat::read(caller.send(request, turn.watch).await?)
            .ok_or_else(|| Failure::Referee("a checked completion could not be read".into()))?;
        let tokens = cost(&completion, sent);
        *caller.usage.tokens.get_or_insert_default() += tokens;
        let mut in_all = caller.server.tokens.get().unwrap_or_default();
        in_all += tokens;
        caller.server.tokens.set(Some(in_all));
        caller.server.budget.spend(tokens.total());

        let ending = if completion.is_cut_short { ", cut short" } else { "" };
        let speaker = format!("assistant {}{ending}", crate::text::shorten(&completion.model, 100));
        self.note("reasoning", &completion.reasoning, &caller.tracer);
        self.note(speaker.trim_end(), &format!("{}\n", completion.text), &caller.tracer);
        let answer = model.answer(&completion, position);
        self.reply = Some(completion.text);
        answer
    }

    fn note(&mut self, speaker: &str, text: &str, tracer: &Tracer) {
        if !text.is_empty() {
            let part = tracer.hide(&format!("[{speaker}]\n{}\n\n", text.trim_end()));
            self.transcript += &without_middle(&part, MAX_PART_BYTES);
        }
    }
}

/// A provider that counts no tokens must not escape the budget. A token is about four bytes.
fn cost(completion: &Completion, bytes_sent: usize) -> Tokens {
    let bytes = bytes_sent + completion.text.len() + completion.reasoning.len();
    match completion.tokens.total() {
        0 => Tokens { estimated: bytes as u64 / 4, ..Tokens::default() },
        _ => completion.tokens,
    }
}
