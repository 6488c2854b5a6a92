//! Looks for the format of a bot that was given none and did not understand its unscored question.

use super::format::Format;
use super::prober::Prober;
use super::server::Server;
use crate::bot::finder::Finder;
use crate::console;
use crate::discovery::{self, Finding, Page};
use crate::game::{Position, Rules};
use crate::protocol::{Answer, Failure};
use crate::record::FaultKind;
use crate::spec;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// These say nothing about the format: no credentials, too busy, or not up yet.
const UNTELLING: [u16; 7] = [401, 403, 408, 429, 502, 503, 504];

pub struct FormatSearch {
    name: String,
    address: String,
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
            address: spec.public_address.clone(),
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
        let Some(keys) = self.look_for_format(rules).await? else { return Ok(false) };
        if self.settle_format(Some(&keys)).is_err() {
            return Ok(false);
        }
        self.finder.accept(keys).map(|()| true)
    }

    async fn look_for_format(&self, rules: Rules) -> Result<Option<String>, Failure> {
        let keys = |format: &discovery::Format| self.server.tracer.hide(&format.keys("body"));
        match self.search(rules).await {
            Finding::Found(format) => return Ok(Some(keys(&format))),
            Finding::Two(both) => {
                let entries =
                    both.map(|it| spec::entry_text(&self.name, &self.address, &keys(&it)));
                return Err(Failure::Usage(discovery::in_doubt(entries)));
            }
            Finding::Nothing(closest) if !self.server.has_wrong_path() => console::warn(&format!(
                "{} does not understand the default format, `board`, and no other was found: \
                 {closest}. `referee learn` makes a roster entry from a curl command or a HAR file",
                self.name
            )),
            Finding::SpeaksBoard | Finding::Nothing(_) => {}
        }
        Ok(None)
    }

    async fn search(&self, rules: Rules) -> Finding {
        if !rules.variant.is_plain() {
            return Finding::Nothing(
                "other formats are looked for only under the plain rules".into(),
            );
        }
        let (web, site) = (&self.server.web, &mut Prober::new(self.server.clone()));
        let mut page = Page { site, target: &web.target, headers: &web.dialect.headers, kept: &[] };
        // That document says nothing about the bot's own path.
        let has_other_status = self.server.has_other_status.get();
        let openapi = page.openapi(&Position::new(rules)).await;
        self.server.has_other_status.set(has_other_status);
        let target = web.target.to_string();
        let path = target.split('?').next().unwrap_or_default();
        discovery::over_http(&mut page, rules, &openapi, path).await
    }
}
