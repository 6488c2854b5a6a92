//! Looks for the format of a bot that was given none and did not understand its unscored question.

use super::session::WebSession;
use super::{Format, WebBot};
use crate::bot::Session;
use crate::bot::finder::Finder;
use crate::console;
use crate::discovery::{self, Channel, Finding, Heard};
use crate::game::{Position, Rules};
use crate::protocol::dialect::{Dialect, Preset, Question, Requests};
use crate::protocol::http::Request;
use crate::protocol::{Answer, Failure, page};
use crate::record::FaultKind;
use crate::spec;
use crate::transport::Stopwatch;
use async_trait::async_trait;
use std::cell::Cell;
use std::rc::Rc;
use std::time::Instant;

/// These say nothing about the format: no credentials, too busy, or not up yet.
const UNTELLING: [u16; 7] = [401, 403, 408, 429, 502, 503, 504];

pub struct FormatSearch {
    /// The bot has no format of its own, and has neither been understood nor searched.
    pub is_open: Cell<bool>,
    /// Its last answer was an error, or no board or move.
    was_misunderstood: Cell<bool>,
    pub finder: Finder,
}

impl FormatSearch {
    pub fn new(is_open: bool, finder: Finder) -> FormatSearch {
        FormatSearch { is_open: is_open.into(), was_misunderstood: false.into(), finder }
    }

    /// `status` is 0 if no response came.
    pub fn note_answer(&self, position: &Position, status: u16, answer: &Result<Answer, Failure>) {
        self.was_misunderstood.set(match answer {
            // Some servers echo the board, or send a new one, when they find no move to make.
            Ok(Answer::Board(cells)) => {
                cells == position.cells() || cells.iter().all(Option::is_none)
            }
            Err(Failure::Bot(flaw, None)) if flaw.kind == FaultKind::Malformed => status > 0,
            Err(_) => status >= 400 && !UNTELLING.contains(&status),
            Ok(_) => false,
        });
    }
}

impl WebBot {
    /// `keys` are those of a roster entry; with none it keeps the format that it has.
    pub(super) fn settle_format(&self, keys: Option<&str>) -> Result<(), crate::spec::RosterError> {
        if let (Some(keys), true) = (keys, self.search.is_open.replace(false)) {
            let (dialect, order) = spec::read_format(keys, &self.web.dialect)?;
            self.format.replace(Format::new(&self.web, dialect, order));
        }
        Ok(())
    }

    /// Returns whether the bot now has another format than the one that it was asked in.
    pub(super) async fn find_format(self: &Rc<Self>, rules: Rules) -> Result<bool, Failure> {
        let search = &self.search;
        if !(search.is_open.get() && search.was_misunderstood.take()) {
            return Ok(false);
        }
        let Some(keys) = self.look_for_format(rules).await else { return Ok(false) };
        if self.settle_format(Some(&keys)).is_err() {
            return Ok(false);
        }
        search.finder.accept(keys).map(|()| true)
    }

    async fn look_for_format(self: &Rc<Self>, rules: Rules) -> Option<String> {
        let finding = match rules.variant.is_plain() {
            false => {
                Finding::Nothing("other formats are looked for only under the plain rules".into())
            }
            true => {
                let mut prober = Prober { bot: self.clone(), started: Instant::now(), sent: 0 };
                let openapi = prober.openapi(&Position::new(rules)).await.unwrap_or_default();
                let target = self.web.target.to_string();
                let path = target.split('?').next().unwrap_or_default();
                discovery::over_http(&mut prober, rules, &openapi.text, path).await
            }
        };
        let is_wrong_path =
            !self.has_other_status.get() && self.search.finder.shared.excuses_wrong_path.get();
        match finding {
            Finding::Found(format) => return Some(self.tracer.hide(&format.keys("body"))),
            Finding::Nothing(closest) if !is_wrong_path => console::warn(&format!(
                "{} does not understand the default format, `board`, and no other was found: \
                 {closest}. Describe its format in a roster entry, with `body` or `query`, \
                 `symbols` and `reply`; or if it keeps the game, with `new_game`",
                self.name
            )),
            Finding::SpeaksBoard | Finding::Nothing(_) => {}
        }
        None
    }
}

struct Prober {
    bot: Rc<WebBot>,
    started: Instant,
    /// Redirects and repeats included.
    sent: usize,
}

impl Prober {
    fn request(&self, dialect: &Dialect, position: &Position) -> Request {
        let web = &self.bot.web;
        let dialect = Dialect { headers: web.dialect.headers.clone(), ..dialect.clone() };
        let requests = Requests::new(web.target.clone(), Preset::Board, dialect);
        requests.request(&Question::new(position, 0, self.bot.nonce)).once()
    }

    async fn openapi(&mut self, position: &Position) -> Option<Heard> {
        let request = self.request(&Preset::Board.dialect(), position);
        // That document says nothing about the bot's own path.
        let has_other_status = self.bot.has_other_status.get();
        let heard = self.send(Request { target: "/openapi.json".into(), ..request }).await;
        self.bot.has_other_status.set(has_other_status);
        heard
    }

    async fn send(&mut self, request: Request) -> Option<Heard> {
        let left = discovery::MAX_TIME.checked_sub(self.started.elapsed())?;
        if self.sent >= discovery::MAX_REQUESTS {
            return None;
        }
        let (mut session, watch) = (WebSession::new(self.bot.clone(), 0), Stopwatch::start());
        let limit = self.bot.dialer.startup.timeout;
        let asking = async {
            session.begin().await?;
            watch.within(Some(limit), session.send(request, &watch)).await.transpose().map(drop)
        };
        let outcome = tokio::time::timeout(left, asking).await.ok()?;
        if outcome
            .is_err_and(|failure| failure.kind().is_none_or(|kind| kind == FaultKind::Unreachable))
        {
            return None;
        }
        let exchange = session.exchange.as_ref()?;
        self.sent += exchange.times_sent.max(1) + session.usage.waits as usize;
        let body = &exchange.response.body;
        let text = page::text_of(body).unwrap_or_else(|| String::from_utf8_lossy(body).into());
        Some(Heard { status: exchange.response.status, text: session.tracer.hide(&text) })
    }
}

#[async_trait(?Send)]
impl Channel for Prober {
    async fn ask(&mut self, dialect: &Dialect, position: &Position) -> Option<Heard> {
        self.send(self.request(dialect, position)).await
    }
}
