//! Drives any protocol of lines: connects, greets, asks, listens, launches again and closes.

mod function;
mod greeting;
mod session;

use super::finder::Finder;
use super::link::{Connection, FailedLoad, Link};
use super::{Abilities, Bot, Evidence, Game, Session, Settled};
use crate::console;
use crate::game::{Mark, Rules};
use crate::protocol::Unsupported;
use crate::protocol::stream::{LineEnd, LineOptions, Lines, Overage, Reuse};
use crate::protocol::{Failure, Protocol};
use crate::spec::{self, Described, RosterError};
use async_trait::async_trait;
use futures_util::future::join_all;
use session::LineSession;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

pub struct LineBot {
    protocol: &'static Protocol,
    lines: &'static Lines,
    options: Rc<LineOptions>,
    link: Link,
    /// Each with the rules of its last game.
    idle: RefCell<Vec<(Rules, Connection)>>,
    /// False too once it has refused or ignored the greeting for a further game.
    is_reusable: Cell<bool>,
    /// It has moved after a stray line, so such lines are not its answers.
    prints_stray_lines: Cell<bool>,
    line_end: Cell<LineEnd>,
    /// Some engines choke on a CR, so one that fails its first warm-up gets another without.
    may_try_lf: Cell<bool>,
    has_ever_answered: Cell<bool>,
    /// A program that cannot load is launched once, and not for every game.
    failed_load: OnceCell<FailedLoad>,
    finder: Finder,
    /// What its entry or a record says about how to call a function.
    described: RefCell<Described>,
}

impl LineBot {
    pub fn new(
        protocol: &'static Protocol,
        lines: &'static Lines,
        options: LineOptions,
        link: Link,
    ) -> LineBot {
        let is_reusable = Cell::new(match lines.reuse {
            _ if options.restart => false,
            Reuse::Never | Reuse::Ended => false,
            Reuse::Greeted => true,
            Reuse::Stateless => link.is_exec(),
        });
        LineBot {
            line_end: options.line_end.unwrap_or(lines.line_end).into(),
            may_try_lf: (lines.line_end == LineEnd::CrLf
                && options.line_end.is_none()
                && link.is_exec())
            .into(),
            protocol,
            lines,
            options: options.into(),
            link,
            idle: RefCell::default(),
            is_reusable,
            prints_stray_lines: Cell::new(false),
            has_ever_answered: Cell::new(false),
            failed_load: OnceCell::new(),
            finder: Finder::default(),
            described: RefCell::default(),
        }
    }

    pub fn with_format(self, finder: Finder, described: Described) -> LineBot {
        LineBot { finder, described: described.into(), ..self }
    }

    /// Every game of the bot then fails in this way, and nothing is launched for it.
    fn refuse_to_load(&self, failure: Failure) -> Failure {
        let (evidence, explained) = (Evidence::default(), failure.clone());
        self.failed_load
            .get_or_init(|| FailedLoad { failure, evidence, explained })
            .explained
            .clone()
    }

    async fn dismiss(&self, mut connection: Connection, is_stuck: bool) {
        connection.wire.send_now(self.lines.farewell.as_bytes());
        if let (Some(process), true) = (&connection.process, self.options.restart) {
            process.retire();
        }
        self.link.close(connection, is_stuck || self.lines.reuse == Reuse::Ended).await;
    }
}

#[async_trait(?Send)]
impl Bot for LineBot {
    fn abilities(&self) -> Abilities {
        let abilities = Abilities::of(self.protocol, &self.link);
        // A line that the roster gives can say whatever the rules need.
        Abilities {
            games_at_once: abilities
                .games_at_once
                .or((self.options.restart && !self.link.is_exec()).then_some(1)),
            variants: abilities.variants.filter(|_| self.options.format.is_none()),
            ..abilities
        }
    }

    fn supports(&self, rules: Rules) -> Result<(), Unsupported> {
        (self.protocol.supports)(rules)
    }

    async fn start(&self, rules: Rules) -> Result<(), Failure> {
        if self.lines.reuse == Reuse::Ended && self.link.has_its_files() {
            return Ok(());
        }
        if self.protocol.is_function {
            return self.settle_calling(rules).await;
        }
        self.link.start().await
    }

    fn overage(&self, rules: Rules) -> Option<Overage> {
        self.options.calling.get()?.overage(rules)
    }

    fn keep_format(&self, keys: Option<&str>) -> Result<(), RosterError> {
        let is_open = self.protocol.is_function && self.described.borrow().1.is_none();
        if let Some(keys) = keys.filter(|_| is_open) {
            self.described.replace(spec::read_calling(keys)?);
        }
        Ok(())
    }

    fn is_cold(&self) -> bool {
        let is_new = match self.link.is_exec() {
            true => self.is_reusable.get() && self.idle.borrow().is_empty(),
            false => self.lines.reuse == Reuse::Stateless && self.link.is_cold(),
        };
        is_new && !self.options.restart && self.failed_load.get().is_none()
    }

    async fn change_format(self: Rc<Self>, _rules: Rules) -> Result<bool, Failure> {
        if !self.may_try_lf.get() || self.failed_load.get().is_some() {
            return Ok(false);
        }
        let is_first_failure = self.line_end.get() == LineEnd::CrLf;
        self.line_end.set(if is_first_failure { LineEnd::Lf } else { LineEnd::CrLf });
        Ok(is_first_failure)
    }

    fn end_warm_up(&self) {
        if self.may_try_lf.replace(false) && self.line_end.get() == LineEnd::Lf {
            let name = &self.link.tracer.name;
            console::note(&format!("{name} failed on lines that end in CRLF, so it is sent LF"));
        }
    }

    fn settled(&self) -> Option<Settled> {
        (self.link.is_exec() && self.has_ever_answered.get()).then(|| Settled {
            line_end: Some(self.line_end.get()),
            calling: self.options.calling.get().cloned(),
            prints_stray_lines: self.prints_stray_lines.get(),
            is_reusable: self.is_reusable.get(),
        })
    }

    fn take_on(&self, settled: &Settled) {
        self.has_ever_answered.set(true);
        self.may_try_lf.set(false);
        self.line_end.set(settled.line_end.unwrap_or(self.lines.line_end));
        self.prints_stray_lines.set(settled.prints_stray_lines);
        self.is_reusable.set(settled.is_reusable);
        if let Some(calling) = &settled.calling {
            self.options.calling.get_or_init(|| calling.clone());
        }
    }

    fn session(self: Rc<Self>, game: Rc<Game>, mark: Mark) -> Box<dyn Session> {
        Box::new(LineSession::new(self, game, mark))
    }

    async fn stop(&self) {
        join_all(self.idle.take().into_iter().map(|(_, idle)| self.dismiss(idle, false))).await;
    }
}
