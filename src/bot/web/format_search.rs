//! Looks for the format of a bot that was given none and did not understand its unscored question.

use super::format::Format;
use super::server::Server;
use super::waiting::Caller;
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
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Instant;

/// These say nothing about the format: no credentials, too busy, or not up yet.
const UNTELLING: [u16; 7] = [401, 403, 408, 429, 502, 503, 504];

pub struct FormatSearch {
    name: String,
    server: Rc<Server>,
    /// It is replaced at most once, by the one that is found.
    format: RefCell<Rc<Format>>,
    /// The bot has no format of its own, and has neither been understood nor searched.
    pub is_open: Cell<bool>,
    /// Its last answer was an error, or no board or move.
    was_misunderstood: Cell<bool>,
    finder: Finder,
}

impl FormatSearch {
    pub fn new(spec: &spec::BotSpec, server: Rc<Server>) -> FormatSearch {
        FormatSearch {
            name: spec.name.clone(),
            format: Format::new(&server.web, server.web.dialect.clone(), spec.coordinates).into(),
            is_open: spec.is_bare.into(),
            was_misunderstood: false.into(),
            finder: Finder::new(spec, server.discovery.clone()),
            server,
        }
    }

    pub fn format(&self) -> Rc<Format> {
        self.format.borrow().clone()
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

    /// `keys` are those of a roster entry; with none it keeps the format that it has.
    pub fn settle_format(&self, keys: Option<&str>) -> Result<(), crate::spec::RosterError> {
        if let (Some(keys), true) = (keys, self.is_open.replace(false)) {
            let (dialect, order) = spec::read_format(keys, &self.server.web.dialect)?;
            self.format.replace(Format::new(&self.server.web, dialect, order));
        }
        Ok(())
    }

    /// Returns whether the bot now has another format than the one that it was asked in.
    pub async fn find_format(&self, rules: Rules) -> Result<bool, Failure> {
        if !(self.is_open.get() && self.was_misunderstood.take()) {
            return Ok(false);
        }
        let Some(keys) = self.look_for_format(rules).await else { return Ok(false) };
        if self.settle_format(Some(&keys)).is_err() {
            return Ok(false);
        }
        self.finder.accept(keys).map(|()| true)
    }

    async fn look_for_format(&self, rules: Rules) -> Option<String> {
        let finding = match rules.variant.is_plain() {
            false => {
                Finding::Nothing("other formats are looked for only under the plain rules".into())
            }
            true => {
                let mut prober =
                    Prober { server: self.server.clone(), started: Instant::now(), sent: 0 };
                let openapi = prober.openapi(&Position::new(rules)).await.unwrap_or_default();
                let target = self.server.web.target.to_string();
                let path = target.split('?').next().unwrap_or_default();
                discovery::over_http(&mut prober, rules, &openapi.text, path).await
            }
        };
        match finding {
            Finding::Found(format) => return Some(self.server.tracer.hide(&format.keys("body"))),
            Finding::Nothing(closest) if !self.server.has_wrong_path() => console::warn(&format!(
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
    server: Rc<Server>,
    started: Instant,
    /// Redirects and repeats included.
    sent: usize,
}

impl Prober {
    fn request(&self, dialect: &Dialect, position: &Position) -> Request {
        let web = &self.server.web;
        let dialect = Dialect { headers: web.dialect.headers.clone(), ..dialect.clone() };
        let requests = Requests::new(web.target.clone(), Preset::Board, dialect);
        requests.request(&Question::new(position, 0, self.server.nonce)).once()
    }

    async fn openapi(&mut self, position: &Position) -> Option<Heard> {
        let request = self.request(&Preset::Board.dialect(), position);
        // That document says nothing about the bot's own path.
        let has_other_status = self.server.has_other_status.get();
        let heard = self.send(Request { target: "/openapi.json".into(), ..request }).await;
        self.server.has_other_status.set(has_other_status);
        heard
    }

    async fn send(&mut self, request: Request) -> Option<Heard> {
        let left = discovery::MAX_TIME.checked_sub(self.started.elapsed())?;
        if self.sent >= discovery::MAX_REQUESTS {
            return None;
        }
        let (mut caller, watch) = (Caller::new(self.server.clone(), 0), Stopwatch::start());
        let limit = self.server.dialer.startup.timeout;
        let asking = async {
            caller.begin().await?;
            watch.within(Some(limit), caller.send(request, &watch)).await.transpose().map(drop)
        };
        let outcome = tokio::time::timeout(left, asking).await.ok()?;
        if outcome
            .is_err_and(|failure| failure.kind().is_none_or(|kind| kind == FaultKind::Unreachable))
        {
            return None;
        }
        let exchange = caller.exchange.as_ref()?;
        self.sent += exchange.times_sent.max(1) + caller.usage.waits as usize;
        let body = &exchange.response.body;
        let text = page::text_of(body).unwrap_or_else(|| String::from_utf8_lossy(body).into());
        Some(Heard { status: exchange.response.status, text: caller.tracer.hide(&text) })
    }
}

#[async_trait(?Send)]
impl Channel for Prober {
    async fn ask(&mut self, dialect: &Dialect, position: &Position) -> Option<Heard> {
        self.send(self.request(dialect, position)).await
    }
}
