//! A server that keeps the game: it is asked for a new one, and then told each move.

use super::session::WebSession;
use crate::bot::Turn;
use crate::game::Position;
use crate::protocol::dialect::{Question, Requests, read_kept, read_reply};
use crate::protocol::{Answer, Failure};
use crate::record::FaultKind;
use crate::text::duration;
use crate::transport::Stopwatch;

impl WebSession {
    pub(super) async fn play_in_kept_game(&mut self, turn: &Turn<'_>) -> Result<Answer, Failure> {
        let (format, position) = (self.format.clone(), turn.position);
        if self.kept.is_none()
            && let Some(new_game) = &format.new_game
        {
            let bot_opens = position.moves().is_empty() && !new_game.dialect.replies.is_empty();
            let body = match bot_opens {
                true => self.request(new_game, position, turn.watch).await?,
                false => turn.watch.uncharged(self.request_unscored(new_game, position)).await?,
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
            self.request(tell, position, turn.watch).await?;
        }
        let body = self.request(&format.requests, position, turn.watch).await?;
        read_reply(&format.requests.dialect, format.order, position, &body)
    }

    async fn request(
        &mut self,
        requests: &Requests,
        position: &Position,
        watch: &Stopwatch,
    ) -> Result<Vec<u8>, Failure> {
        let values = self.kept.as_deref().unwrap_or_default();
        let question = Question { values, ..Question::new(position, self.game, self.bot.nonce) };
        let request = requests.request(&question).once();
        self.send(request, watch).await.map(Vec::from)
    }

    async fn request_unscored(
        &mut self,
        requests: &Requests,
        position: &Position,
    ) -> Result<Vec<u8>, Failure> {
        let startup = self.bot.dialer.startup.clone();
        let (watch, limit) = (Stopwatch::start(), startup.for_request(self.process.as_deref()));
        let body = watch.within(Some(limit), self.request(requests, position, &watch)).await;
        startup.note_request(self.process.as_deref(), body.is_some());
        let late = || format!("did not begin a new game within {}", duration(limit));
        body.ok_or_else(|| FaultKind::Timeout.because(late()))?
    }
}
