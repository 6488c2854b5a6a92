//! A server that keeps the game: it is asked for a new one, and then told each move.

use super::format::Format;
use super::waiting::Caller;
use crate::bot::Turn;
use crate::game::Position;
use crate::protocol::dialect::{Question, Requests, read_kept, read_reply};
use crate::protocol::{Answer, Failure};
use crate::record::FaultKind;
use crate::text::duration;
use crate::transport::Stopwatch;

#[derive(Default)]
pub struct KeptGame {
    /// What `keep` names, once the server has begun the game.
    kept: Option<Vec<(String, String)>>,
}

impl KeptGame {
    pub async fn play(
        &mut self,
        caller: &mut Caller,
        format: &Format,
        turn: &Turn<'_>,
    ) -> Result<Answer, Failure> {
        let position = turn.position;
        if self.kept.is_none()
            && let Some(new_game) = &format.new_game
        {
            let bot_opens = position.moves().is_empty() && !new_game.dialect.replies.is_empty();
            let body = match bot_opens {
                true => self.request(caller, new_game, position, turn.watch).await?,
                false => {
                    turn.watch.uncharged(self.request_unscored(caller, new_game, position)).await?
                }
            };
            let keep = format.requests.dialect.new_game.iter().flat_map(|call| &call.keep);
            self.kept = Some(read_kept(keep, &body)?);
            if bot_opens {
                return read_reply(&new_game.dialect, format.order, position, &body);
            }
        }
        if let Some(tell) = &format.tell
            && !position.moves().is_empty()
        {
            self.request(caller, tell, position, turn.watch).await?;
        }
        let body = self.request(caller, &format.requests, position, turn.watch).await?;
        read_reply(&format.requests.dialect, format.order, position, &body)
    }

    async fn request(
        &self,
        caller: &mut Caller,
        requests: &Requests,
        position: &Position,
        watch: &Stopwatch,
    ) -> Result<Vec<u8>, Failure> {
        let values = self.kept.as_deref().unwrap_or_default();
        let question =
            Question { values, ..Question::new(position, caller.game, caller.server.nonce) };
        let request = requests.request(&question).once();
        caller.send(request, watch).await.map(Vec::from)
    }

    async fn request_unscored(
        &self,
        caller: &mut Caller,
        requests: &Requests,
        position: &Position,
    ) -> Result<Vec<u8>, Failure> {
        let startup = caller.server.dialer.startup.clone();
        let (watch, limit) = (Stopwatch::start(), startup.for_request(caller.process.as_deref()));
        let body =
            watch.within(Some(limit), self.request(caller, requests, position, &watch)).await;
        startup.note_request(caller.process.as_deref(), body.is_some());
        let late = || format!("did not begin a new game within {}", duration(limit));
        body.ok_or_else(|| FaultKind::Timeout.because(late()))?
    }
}
