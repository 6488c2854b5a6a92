//! Looks for the format of a bot that was given none and did not understand its first question.

use super::session::WebSession;
use super::{Format, WebBot};
use crate::bot::Session;
use crate::console;
use crate::discovery::{self, Channel, Finding, Heard};
use crate::game::{Position, Rules};
use crate::protocol::dialect::{Dialect, Preset, Question, Requests};
use crate::protocol::http::Request;
use crate::protocol::{Answer, Failure, page};
use crate::record::{FaultKind, FoundFormat};
use crate::spec;
use crate::transport::Stopwatch;
use async_trait::async_trait;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Instant;
use tokio::sync::Mutex;

/// These say nothing about the format: no credentials, too busy, or not up yet.
const UNTELLING: [u16; 7] = [401, 403, 408, 429, 502, 503, 504];

/// What the bots of a run share.
#[derive(Default)]
pub struct Discovery {
    /// Under a gate, a changed format is a regression.
    pub is_off: Cell<bool>,
    /// Those that have yet to go into the record.
    pub found: RefCell<Vec<FoundFormat>>,
}

pub struct FormatSearch {
    /// The bot has no format of its own, and has neither been understood nor searched.
    is_open: Cell<bool>,
    /// Held through the search, which other games wait for.
    searching: Mutex<()>,
    shared: Rc<Discovery>,
}

impl FormatSearch {
    pub fn new(is_open: bool, shared: Rc<Discovery>) -> FormatSearch {
        FormatSearch { is_open: is_open.into(), searching: Mutex::new(()), shared }
    }

    pub fn is_open(&self) -> bool {
        self.is_open.get()
    }

    pub fn is_under_way(&self) -> bool {
        self.is_open() && self.searching.try_lock().is_err()
    }

    pub async fn until_over(&self) {
        drop(self.searching.lock().await);
    }
}

impl WebBot {
    /// `keys` are those of a roster entry; with none it keeps the format that it has.
    pub(super) fn settle_format(&self, keys: Option<&str>) -> Result<(), String> {
        if let (Some(keys), true) = (keys, self.search.is_open()) {
            let (dialect, order) = spec::read_format(keys, &self.web.dialect)?;
            self.format.replace(Format::new(&self.web, dialect, order));
        }
        self.search.is_open.set(false);
        Ok(())
    }
}

impl WebSession {
    pub(super) fn note_understanding(
        &mut self,
        position: &Position,
        answer: &Result<Answer, Failure>,
    ) {
        let status = self.exchange.as_ref().map_or(0, |exchange| exchange.response.status);
        self.was_misunderstood = match answer {
            // Some servers echo the board, or send a new one, when they find no move to make.
            Ok(Answer::Board(cells)) => {
                cells == position.cells() || cells.iter().all(Option::is_none)
            }
            Err(Failure::Bot(flaw, None)) if flaw.kind == FaultKind::Malformed => status > 0,
            Err(_) => status >= 400 && !UNTELLING.contains(&status),
            Ok(_) => false,
        };
        let search = &self.bot.search;
        if !self.was_misunderstood && (200..300).contains(&status) && !search.is_under_way() {
            search.is_open.set(false);
        }
    }

    /// Returns whether the bot now has another format than the one that it was asked in.
    pub(super) async fn find_format(&mut self, rules: Rules) -> bool {
        let bot = self.bot.clone();
        let _searching = bot.search.searching.lock().await;
        if bot.search.is_open() {
            let keys = bot.look_for_format(rules, self.game).await;
            match (bot.settle_format(keys.as_deref()), keys) {
                (Ok(()), Some(keys)) => {
                    let line = keys.trim_end().replace('\n', "; ");
                    console::note(&format!("Found the format of {}: {line}", bot.name));
                    bot.search
                        .shared
                        .found
                        .borrow_mut()
                        .push(FoundFormat { bot: bot.name.clone(), keys });
                }
                _ => bot.search.is_open.set(false),
            }
        }
        !Rc::ptr_eq(&self.format, &bot.format.borrow())
    }
}

impl WebBot {
    async fn look_for_format(self: &Rc<Self>, rules: Rules, game: u64) -> Option<String> {
        let problem = format!("{} does not understand the default format, `board`", self.name);
        if self.search.shared.is_off.get() {
            console::warn(&format!(
                "{problem}, and no other is looked for under a gate, a baseline or a test; \
                 `referee check BOT --save FILE` finds it and writes a roster"
            ));
            return None;
        }
        let finding = match rules.variant.is_plain() {
            false => {
                Finding::Nothing("other formats are looked for only under the plain rules".into())
            }
            true => {
                let mut prober =
                    Prober { bot: self.clone(), game, started: Instant::now(), sent: 0 };
                let openapi = prober.openapi(&Position::new(rules)).await.unwrap_or_default();
                let target = self.web.target.to_string();
                let path = target.split('?').next().unwrap_or_default();
                discovery::over_http(&mut prober, rules, &openapi.text, path).await
            }
        };
        match finding {
            Finding::Found(format) => return Some(self.tracer.hide(&format.keys("body"))),
            Finding::SpeaksBoard => {}
            Finding::Nothing(closest) => console::warn(&format!(
                "{problem}, and no other was found: {closest}. Describe its format in a roster \
                 entry, with `body` or `query`, `symbols` and `reply`; or if it keeps the game, \
                 with `new_game`"
            )),
        }
        None
    }
}

struct Prober {
    bot: Rc<WebBot>,
    game: u64,
    started: Instant,
    /// Redirects and repeats included.
    sent: usize,
}

impl Prober {
    fn request(&self, dialect: &Dialect, position: &Position) -> Request {
        let web = &self.bot.web;
        let dialect = Dialect { headers: web.dialect.headers.clone(), ..dialect.clone() };
        let requests = Requests::new(web.target.clone(), Preset::Board, dialect);
        requests.request(&Question::new(position, self.game, self.bot.nonce)).once()
    }

    async fn openapi(&mut self, position: &Position) -> Option<Heard> {
        let request = self.request(&Preset::Board.dialect(), position);
        self.send(Request { target: "/openapi.json".into(), ..request }).await
    }

    async fn send(&mut self, request: Request) -> Option<Heard> {
        let left = discovery::MAX_TIME.checked_sub(self.started.elapsed())?;
        if self.sent >= discovery::MAX_REQUESTS {
            return None;
        }
        // A session of its own, so that no cookie or evidence of a game is touched.
        let (mut session, watch) =
            (WebSession::new(self.bot.clone(), self.game), Stopwatch::start());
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
        self.sent += exchange.times_sent.max(1);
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
