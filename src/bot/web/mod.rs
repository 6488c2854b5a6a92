//! A bot behind HTTP or HTTPS, in any dialect.

mod budget;
mod format;
mod format_search;
mod kept_game;
mod model;
mod prober;
mod server;
mod session;
mod waiting;

pub use budget::Budget;

use super::link::Dialer;
use super::{Abilities, Bot, BotOptions, Game, Session};
use crate::discovery::Site;
use crate::game::{Mark, Position, Rules};
use crate::protocol::Failure;
use crate::protocol::Unsupported;
use crate::protocol::dialect::{Preset, Question, Selector, Slot};
use crate::record::{GameRecord, Tokens};
use crate::spec::{BotSpec, WebAddress};
use crate::supervise::Supervisor;
use crate::transport::http::Client;
use async_trait::async_trait;
use format_search::FormatSearch;
use server::Server;
use session::WebSession;
use std::cell::Cell;
use std::rc::Rc;

pub struct WebBot {
    server: Rc<Server>,
    search: Rc<FormatSearch>,
    /// The roster says how many games it plays at once.
    has_own_limit: bool,
    /// It gets a new process for each game.
    restarts: bool,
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
        let server = Rc::new(Server {
            web: web.clone(),
            dialer,
            client,
            tracer: options.tracer(spec),
            supervisor,
            discovery: options.discovery.clone(),
            budget: options.budget.clone(),
            tokens: Cell::new(None),
            has_other_status: Cell::new(false),
            nonce: getrandom::u64().unwrap_or_default(),
        });
        let search = FormatSearch::new(spec, server.clone()).into();
        WebBot { server, search, has_own_limit: spec.concurrency.is_some(), restarts: spec.restart }
    }
}

#[async_trait(?Send)]
impl Bot for WebBot {
    /// The budget is for the whole record, so that resuming in a loop cannot spend it again.
    fn recall(&self, game: &GameRecord, seat: Mark) {
        self.server.budget.spend(game.tokens[seat].unwrap_or_default().total());
    }

    fn tokens(&self) -> Option<Tokens> {
        self.server.tokens.get()
    }

    fn abilities(&self) -> Abilities {
        let (dialect, format) = (&self.server.web.dialect, self.search.format());
        let has_id = dialect.new_game.as_ref().is_some_and(|call| !call.keep.is_empty())
            || format.all().any(|requests| requests.uses(Slot::Uuid) || requests.uses(Slot::Game));
        let has_one_game = dialect.keeps_the_game() && !has_id && !self.has_own_limit;
        Abilities {
            sees_history: Slot::OF_HISTORY.into_iter().any(|slot| format.requests.needs(slot)),
            from_position: !dialect.keeps_the_game(),
            games_at_once: (has_one_game || self.restarts).then_some(1),
            retries: self.server.web.model.is_some(),
            variants: Some(self.server.web.preset.variants()),
            is_stateless: !dialect.keeps_the_game(),
            ..Abilities::default()
        }
    }

    fn supports(&self, rules: Rules) -> Result<(), Unsupported> {
        let (format, size) = (self.search.format(), rules.size);
        self.server.web.preset.supports(rules)?;
        let lacks_layer = |reply: &_| matches!(reply, &Selector::Point { layer: None, .. });
        if !size.is_flat()
            && self.server.web.dialect.replies.iter().any(|it| lacks_layer(&it.selector))
        {
            return Err(Unsupported::NoLayer(size));
        }
        let position = Position::new(rules);
        let mut told = Slot::OF_HISTORY.into_iter().chain([Slot::Legal]);
        let is_told = told.any(|slot| format.all().any(|requests| requests.uses(slot)));
        if !position.small_boards().is_empty() && !is_told && self.server.web.preset != Preset::Chat
        {
            return Err(Unsupported::NoHistory(rules.variant));
        }
        let kept = self.server.web.dialect.kept_names().map(|name| (name.into(), "0".into()));
        let question =
            Question { values: &kept.collect::<Vec<_>>(), ..Question::new(&position, 1, 0) };
        if format.all().any(|requests| requests.has_invalid_json(&question)) {
            return Err(Unsupported::InvalidJson);
        }
        Ok(())
    }

    async fn start(&self, _rules: Rules) -> Result<(), Failure> {
        match self.server.connect().await {
            Err(Failure::Bot(reason, _)) if self.server.web.model.is_some() => {
                Err(Failure::Unplayed(format!("has a provider that {}", reason.message)))
            }
            connected => connected,
        }
    }

    /// A model's moves cost money, and a server that keeps the game would be left with half of one.
    fn is_cold(&self) -> bool {
        let takes_warm_up =
            self.server.web.model.is_none() && !self.server.web.dialect.keeps_the_game();
        takes_warm_up
            && (!self.restarts || self.search.is_open.get())
            && self.server.dialer.is_cold()
    }

    async fn change_format(self: Rc<Self>, rules: Rules) -> Result<bool, Failure> {
        self.search.find_format(rules).await
    }

    fn site(&self) -> Option<Box<dyn Site>> {
        Some(Box::new(prober::Prober::new(self.server.clone())))
    }

    fn end_warm_up(&self) {
        self.search.is_open.set(false);
    }

    fn keep_format(&self, keys: Option<&str>) -> Result<(), crate::spec::RosterError> {
        self.search.settle_format(keys)
    }

    fn session(self: Rc<Self>, game: Rc<Game>, _seat: Mark) -> Box<dyn Session> {
        Box::new(WebSession::new(
            self.server.clone(),
            self.search.clone(),
            game.number,
            self.restarts,
        ))
    }
}
