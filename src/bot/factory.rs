//! Joins a protocol to a transport, as an address asks.

use super::Bot;
use super::apl::AplBot;
use super::browser::Browser;
use super::builtin::{Builtin, Script};
use super::console::ConsoleBot;
use super::finder::{Discovery, Finder};
use super::human::{Human, Terminal};
use super::lines::LineBot;
use super::link::{Dialer, Launcher, Link, Listener, Route, StartupLimit};
use super::web::{Budget, WebBot};
use crate::game::Mark;
use crate::protocol::stream::LineOptions;
use crate::protocol::{Coordinates, console, quiz};
use crate::secrets::Redactor;
use crate::spec::{Address, BotSpec, Endpoint, Transport, is_named_after_host};
use crate::supervise::{Host, Policy, Supervisor};
use crate::transport::http::{Pool, Trust};
use crate::transport::{Occupancy, Tracer, Wire};
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

const DEFAULT_WAIT: Duration = Duration::from_secs(30);
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(5);
pub const DEFAULT_MODEL_TIMEOUT: Duration = Duration::from_secs(300);

/// What the bots of a run share.
#[derive(Clone)]
pub struct BotOptions {
    pub wait: Option<Duration>,
    pub grace: Duration,
    pub redactor: Rc<Redactor>,
    pub discovery: Rc<Discovery>,
    pub budget: Rc<Budget>,
    trace: bool,
    pub(super) pool: Rc<Pool>,
    terminal: Rc<Terminal>,
    servers: Rc<RefCell<Servers>>,
}

/// By host and port, since several bots may share a server.
type Servers = HashMap<(String, u16), Rc<Occupancy>>;

impl BotOptions {
    pub fn new(wait: Option<Duration>, grace: Duration, trace: bool, trust: Trust) -> BotOptions {
        let (redactor, terminal, servers, discovery) = Default::default();
        BotOptions {
            wait,
            grace,
            servers,
            discovery,
            redactor,
            budget: Rc::default(),
            trace,
            pool: Pool::new(trust).into(),
            terminal,
        }
    }

    /// Makes the same on another thread, but for what only servers and people use.
    pub fn for_thread(&self) -> impl FnOnce() -> BotOptions + Send + use<> {
        let BotOptions { wait, grace, trace, .. } = *self;
        let redactor = Redactor::clone(&self.redactor);
        move || BotOptions {
            redactor: redactor.into(),
            ..BotOptions::new(wait, grace, trace, Trust::default())
        }
    }

    /// How a bot is waited for.
    pub fn policy(&self, spec: &BotSpec) -> Policy {
        let host = match &spec.address {
            _ if spec.is_model() => Host::Provider,
            Address::Web(_) | Address::Stream(_, Transport::Dial(_)) => Host::Server,
            _ => Host::Other,
        };
        Policy { host, wait: self.wait.unwrap_or(DEFAULT_WAIT), grace: self.grace }
    }

    pub(super) fn tracer(&self, spec: &BotSpec) -> Tracer {
        Tracer::new(&spec.name, self.trace, self.redactor.clone())
    }

    fn occupancy(&self, endpoint: &Endpoint) -> Rc<Occupancy> {
        let Some(port) = endpoint.port else { return Rc::default() };
        let host = if endpoint.is_loopback() { "localhost" } else { &endpoint.host };
        self.servers.borrow_mut().entry((host.into(), port)).or_default().clone()
    }
}

/// Makes a bot without starting it. `timeout` is its limit for a move, if it has one.
pub fn make(
    spec: &BotSpec,
    timeout: Option<Duration>,
    supervisor: Rc<Supervisor>,
    options: &BotOptions,
) -> Result<Rc<dyn Bot>, String> {
    let tracer = options.tracer(spec);
    let launcher = spec.start.clone().map(|program| Launcher::new(program, tracer.clone()));
    let comes_up_later = launcher.is_some()
        || matches!(spec.address, Address::Stream(_, Transport::Listen(_) | Transport::Exec(_)));
    let wait = options.wait.unwrap_or(DEFAULT_WAIT);
    let wait_to_connect = if comes_up_later { wait } else { options.wait.unwrap_or_default() };
    let startup =
        Rc::new(StartupLimit::new(wait, wait_to_connect, timeout.unwrap_or(DEFAULT_TIMEOUT)));
    let (protocol, transport) = match &spec.address {
        Address::Builtin(strategy) => return Ok(Rc::new(Builtin(*strategy))),
        Address::Script(cells) => return Ok(Rc::new(Script(cells.clone()))),
        Address::Human => return Ok(Rc::new(Human(options.terminal.clone()))),
        Address::Browser(at) => return Ok(Rc::new(Browser::new(&spec.name, at.clone()))),
        Address::Web(web) => {
            let dialer =
                Dialer::new(&web.endpoint, launcher, startup, options.occupancy(&web.endpoint));
            return Ok(Rc::new(WebBot::new(spec, web, dialer, supervisor, options)));
        }
        Address::Stream(protocol, Transport::Exec(program)) if **protocol == console::PROTOCOL => {
            let limit = startup.limit();
            return Ok(Rc::new(ConsoleBot::new(program, spec.answers.clone(), tracer, limit)));
        }
        Address::Stream(protocol, transport) => (*protocol, transport),
    };
    let route = match transport {
        Transport::Dial(endpoint) => Route::Dial(Dialer::new(
            endpoint,
            launcher,
            startup.clone(),
            options.occupancy(endpoint),
        )),
        Transport::Listen(endpoint) => {
            Route::Listen(Listener::new(&spec.name, endpoint, launcher, startup.clone()))
        }
        Transport::Exec(program) => Route::Exec(program.clone()),
        Transport::Stdio => {
            return Err("is on stdio, which only `referee serve --on` can use".into());
        }
    };
    (protocol.check_transport(transport.prefix()))
        .map_err(|problem| format!("speaks {}, which {problem}", protocol.name))?;
    let link = Link::new(route, startup, tracer);
    let finder = Finder::new(spec, options.discovery.clone());
    let options = line_options(spec);
    Ok(match &protocol.lines {
        Some(lines) => Rc::new(
            LineBot::new(protocol, lines, options, link)
                .with_format(finder, spec.described.clone()),
        ),
        None => Rc::new(AplBot::new(link, transport, is_named_after_host(spec))),
    })
}

/// A guest of the lobby, already greeted and `told` a mark, for one game.
pub fn make_guest(wire: Wire, told: Mark, coordinates: Coordinates) -> Rc<dyn Bot> {
    let options = LineOptions { coordinates, told_mark: Some(told), ..LineOptions::default() };
    Rc::new(LineBot::new(&quiz::PROTOCOL, &quiz::LINES, options, Link::connected(wire)))
}

pub fn line_options(spec: &BotSpec) -> LineOptions {
    LineOptions {
        coordinates: spec.coordinates,
        line_end: spec.line_end,
        format: spec.line_format.clone(),
        info: spec.info.clone(),
        // A program that must see a game from its start keeps that game.
        restart: spec.restart || (!spec.from_position && spec.line_format.is_some()),
        ..LineOptions::default()
    }
}
