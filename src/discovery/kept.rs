//! Finds where a server that keeps the game puts its move. It cannot be asked about positions, so
//! each reading of its first reply is tried in whole games, with the bot as O.

use super::readings::{self, Reading};
use super::site::Site;
use super::{Finding, Format, Heard};
use crate::game::{Cell, Dice, Position, Rules};
use crate::protocol::dialect::Preset;
use crate::protocol::dialect::{
    Dialect, Question, Requests, Selector, Slot, Symbols, Template, read_kept,
};

/// So many that a wrong reading, or a request that counts from the wrong number, meets a taken cell.
const GAMES: u64 = 9;
const MAX_READINGS: usize = 8;

pub struct KeptGames<'a> {
    pub site: &'a mut dyn Site,
    pub target: &'a Template<Slot>,
    pub dialect: &'a Dialect,
    pub rules: Rules,
}

impl KeptGames<'_> {
    pub async fn find_reply(&mut self, spellings: &[Symbols]) -> Finding {
        // Off both diagonals, so that a board that comes back shows which axis is first.
        let position = Position::new(self.rules).after(1);
        let (mut closest, mut tried) = (None, 0);
        let mut latest: Option<(Option<String>, Heard)> = None;
        for symbols in spellings {
            let dialect = Dialect { symbols: symbols.clone(), ..self.dialect.clone() };
            // A request that shows no symbols need be sent only once.
            let sent = self.moves(&dialect).request(&Question::new(&position, 0, 0));
            let sent = Some(sent.target + &sent.body.unwrap_or_default());
            if latest.as_ref().is_none_or(|(before, _)| *before != sent) {
                let asked = async {
                    let kept = self.begin(&dialect).await?;
                    self.ask(&dialect, &position, &kept).await
                };
                latest = Some((sent, asked.await.unwrap_or_else(|heard| heard)));
            }
            let Some((_, heard)) = &latest else { continue };
            closest.get_or_insert_with(|| format!("the first game broke off with {heard}"));
            let mut found = readings::of_move(&heard.text, symbols, &position, false);
            found.retain(|read| {
                heard.is_success() && read.mark.is_none_or(|it| it == position.turn())
            });
            // A board shows our own move too, so it cannot be misread.
            found.sort_by_key(|read| !matches!(read.reading.reply.selector, Selector::Board(_)));
            for read in found.into_iter().take(MAX_READINGS.saturating_sub(tried)) {
                tried += 1;
                match self.play(&dialect, &read.reading).await {
                    Ok(()) => {
                        let dialect = Dialect { replies: vec![read.reading.reply], ..dialect };
                        return Finding::Found(
                            Format { dialect, coordinates: read.reading.order }.into(),
                        );
                    }
                    Err(heard) => closest = Some(format!("a game broke off with {heard}")),
                }
            }
        }
        Finding::Nothing(closest.unwrap_or_default())
    }

    /// The error is the response that could not be read as a legal move.
    async fn play(&mut self, dialect: &Dialect, reading: &Reading) -> Result<(), Heard> {
        for game in 0..GAMES {
            let (kept, mut dice) = (self.begin(dialect).await?, Dice::new(game, &[]));
            let mut position = Position::new(self.rules);
            position = position.after(game as Cell % position.cells().len());
            while position.outcome().is_none() {
                let heard = self.ask(dialect, &position, &kept).await?;
                let answer =
                    reading.reply.read(&heard.text, &dialect.symbols, reading.order, &position);
                let cell = answer.ok().and_then(|answer| readings::legal_move(&position, &answer));
                position = position.after(cell.ok_or(heard)?.0);
                if let (None, Some(cell)) = (position.outcome(), dice.pick(&position.legal_moves()))
                {
                    position = position.after(cell);
                }
            }
        }
        Ok(())
    }

    async fn begin(&mut self, dialect: &Dialect) -> Result<Vec<(String, String)>, Heard> {
        begin(self.site, self.target, dialect, self.rules).await
    }

    async fn ask(
        &mut self,
        dialect: &Dialect,
        position: &Position,
        kept: &[(String, String)],
    ) -> Result<Heard, Heard> {
        let question = Question { values: kept, ..Question::new(position, 0, 0) };
        if let Some(tell) = &dialect.tell {
            send(self.site, &tell.requests(self.target, dialect), &question).await?;
        }
        let requests = self.moves(dialect);
        send(self.site, &requests, &question).await
    }

    fn moves(&self, dialect: &Dialect) -> Requests {
        Requests::new(self.target.clone(), Preset::Board, dialect.clone())
    }
}

/// Makes the set-up call, if there is one, and returns the values that are kept from it.
pub async fn begin(
    site: &mut dyn Site,
    target: &Template<Slot>,
    dialect: &Dialect,
    rules: Rules,
) -> Result<Vec<(String, String)>, Heard> {
    let Some(call) = &dialect.new_game else { return Ok(Vec::new()) };
    site.begin_session();
    let heard =
        send(site, &call.requests(target, dialect), &Question::new(&Position::new(rules), 0, 0))
            .await?;
    read_kept(call.keep.iter(), heard.text.as_bytes()).map_err(|_| heard)
}

async fn send(
    site: &mut dyn Site,
    requests: &Requests,
    question: &Question<'_>,
) -> Result<Heard, Heard> {
    let heard = site.send(requests.request(question).once()).await.unwrap_or_default();
    if heard.is_success() { Ok(heard) } else { Err(heard) }
}
