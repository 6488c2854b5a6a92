//! A bot behind HTTP or HTTPS, in any dialect.

mod format_search;
mod kept_game;
mod model;
mod session;
mod waiting;

use super::finder::Finder;
use super::link::Dialer;
use super::{Abilities, Bot, BotOptions, Game, Session};
use crate::game::{Mark, Position, Rules};
use crate::protocol::Unsupported;
use crate::protocol::dialect::{Dialect, Preset, Question, Requests, Selector, Slot};
use crate::protocol::{Coordinates, Failure};
use crate::spec::{BotSpec, WebAddress};
use crate::supervise::Supervisor;
use crate::transport::Tracer;
use crate::transport::http::Client;
use async_trait::async_trait;
use format_search::FormatSearch;
use session::WebSession;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub struct WebBot {
    name: String,
    web: WebAddress,
    /// It is replaced at most once, by the one that is found.
    format: RefCell<Rc<Format>>,
    search: FormatSearch,
    /// The roster says how many games it plays at once.
    has_own_limit: bool,
    /// It gets a new process for each game.
    restarts: bool,
    dialer: Dialer,
    client: Client,
    tracer: Tracer,
    supervisor: Rc<Supervisor>,
    /// It has answered with some other status than 404.
    has_other_status: Cell<bool>,
    /// Makes this bot's `{uuid}`s its own, so that a server never meets one twice.
    nonce: u64,
}

/// A dialect, made ready.
struct Format {
    requests: Requests,
    new_game: Option<Requests>,
    tell: Option<Requests>,
    order: Coordinates,
}

impl Format {
    fn new(web: &WebAddress, dialect: Dialect, order: Coordinates) -> Rc<Format> {
        let [new_game, tell] = [&dialect.new_game, &dialect.tell]
            .map(|call| call.as_ref().map(|call| call.requests(&web.target, &dialect)));
        let requests = Requests::new(web.target.clone(), web.preset, dialect);
        Rc::new(Format { requests, new_game, tell, order })
    }

    fn all(&self) -> impl Iterator<Item = &Requests> {
        [&self.requests].into_iter().chain(&self.new_game).chain(&self.tell)
    }
}

impl WebBot {
    pub fn new(
        spec: &BotSpec,
        web: &WebAddress,
        dialer: Dialer,
        supervisor: Rc<Supervisor>,
        options: &BotOptions,
    ) -> WebBot {
        let (remote, occupancy) = (dialer.remote.clone(), dialer.occupancy.clone());
        let client =
            Client::new(web, remote, occupancy, options.pool.clone(), dialer.startup.timeout);
        WebBot {
            name: spec.name.clone(),
            web: web.clone(),
            format: Format::new(web, web.dialect.clone(), spec.coordinates).into(),
            search: FormatSearch::new(spec.is_bare, Finder::new(spec, options.discovery.clone())),
            has_own_limit: spec.concurrency.is_some(),
            restarts: spec.restart,
            dialer,
            client,
            tracer: options.tracer(spec),
            supervisor,
            has_other_status: Cell::new(false),
            nonce: getrandom::u64().unwrap_or_default(),
        }
    }

    async fn connect(&self) -> Result<(), Failure> {
        if !self.client.has_proxy() {
            self.dialer.start_with(async || self.knock().await).await?;
        }
        if self.web.is_https || self.client.has_proxy() { self.probe().await } else { Ok(()) }
    }

    /// Sees that the port is open. A bad certificate is not waited out, so that is checked apart.
    async fn knock(&self) -> Result<(), Failure> {
        // Each request to a server that keeps the game has a connection of its own.
        if self.web.is_https || self.web.dialect.keeps_the_game() {
            return self.dialer.dial().await.map(drop);
        }
        self.client.probe().await
    }

    async fn probe(&self) -> Result<(), Failure> {
        self.client.probe().await
    }
}

#[async_trait(?Send)]
impl Bot for WebBot {
    fn abilities(&self) -> Abilities {
        let (dialect, format) = (&self.web.dialect, self.format.borrow());
        let has_id = dialect.new_game.as_ref().is_some_and(|call| !call.keep.is_empty())
            || format.all().any(|requests| requests.uses(Slot::Uuid) || requests.uses(Slot::Game));
        let has_one_game = dialect.keeps_the_game() && !has_id && !self.has_own_limit;
        Abilities {
            sees_history: Slot::OF_HISTORY.into_iter().any(|slot| format.requests.needs(slot)),
            from_position: !dialect.keeps_the_game(),
            games_at_once: (has_one_game || self.restarts).then_some(1),
            retries: self.web.model.is_some(),
            variants: Some(self.web.preset.variants()),
            is_stateless: !dialect.keeps_the_game(),
            ..Abilities::default()
        }
    }

    fn supports(&self, rules: Rules) -> Result<(), Unsupported> {
        let (format, size) = (self.format.borrow(), rules.size);
        self.web.preset.supports(rules)?;
        let lacks_layer = |reply: &_| matches!(reply, &Selector::Point { layer: None, .. });
        if !size.is_flat() && self.web.dialect.replies.iter().any(|it| lacks_layer(&it.selector)) {
            return Err(Unsupported::NoLayer(size));
        }
        let position = Position::new(rules);
        let mut told = Slot::OF_HISTORY.into_iter().chain([Slot::Legal]);
        let is_told = told.any(|slot| format.all().any(|requests| requests.uses(slot)));
        if !position.small_boards().is_empty() && !is_told && self.web.preset != Preset::Chat {
            return Err(Unsupported::NoHistory(rules.variant));
        }
        let kept = self.web.dialect.kept_names().map(|name| (name.into(), "0".into()));
        let question =
            Question { values: &kept.collect::<Vec<_>>(), ..Question::new(&position, 1, 0) };
        if format.all().any(|requests| requests.has_invalid_json(&question)) {
            return Err(Unsupported::InvalidJson);
        }
        Ok(())
    }

    async fn start(&self, _rules: Rules) -> Result<(), Failure> {
        match self.connect().await {
            Err(Failure::Bot(reason, _)) if self.web.model.is_some() => {
                Err(Failure::Unplayed(format!("has a provider that {}", reason.message)))
            }
            connected => connected,
        }
    }

    /// A model's moves cost money, and a server that keeps the game would be left with half of one.
    fn is_cold(&self) -> bool {
        let takes_warm_up = self.web.model.is_none() && !self.web.dialect.keeps_the_game();
        takes_warm_up && (!self.restarts || self.search.is_open.get()) && self.dialer.is_cold()
    }

    async fn change_format(self: Rc<Self>, rules: Rules) -> Result<bool, Failure> {
        self.find_format(rules).await
    }

    fn end_warm_up(&self) {
        self.search.is_open.set(false);
    }

    fn keep_format(&self, keys: Option<&str>) -> Result<(), crate::spec::RosterError> {
        self.settle_format(keys)
    }

    fn session(self: Rc<Self>, game: Rc<Game>, _seat: Mark) -> Box<dyn Session> {
        Box::new(WebSession::new(self, game.number))
    }
}
