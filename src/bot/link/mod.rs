//! Gets a connection to a bot, whichever side dials and whoever starts it. Knows no protocol.

mod dialer;
mod launcher;
mod listener;
mod startup;

pub use dialer::Dialer;
pub use launcher::{Launcher, add_process_evidence};
pub use listener::Listener;
pub use startup::{Purpose, StartupLimit};

use super::Evidence;
use crate::protocol::Failure;
use crate::record::FaultKind;
use crate::spec::Program;
use crate::text::duration;
use crate::transport::process::{InUse, Process};
use crate::transport::{Occupancy, Stopwatch, Stream, Tracer, Wire, hung_up};
use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};
use tokio::time::timeout;

/// What a child gets to exit by itself once it has been told to.
const TIME_TO_EXIT: Duration = Duration::from_secs(1);

pub enum Route {
    Dial(Dialer),
    Listen(Listener),
    Exec(Program),
    /// One connection that is already there.
    Connected,
}

pub struct Link {
    route: Route,
    pub startup: Rc<StartupLimit>,
    tracer: Tracer,
    /// The connection that showed the bot to be up. It plays the first game: some bots serve only one.
    first: RefCell<Option<Connection>>,
}

pub struct Connection {
    pub wire: Wire,
    /// The process behind it, if the referee started one.
    pub process: Option<InUse>,
}

impl Link {
    pub fn new(route: Route, startup: Rc<StartupLimit>, tracer: Tracer) -> Link {
        Link { route, startup, tracer, first: RefCell::default() }
    }

    pub fn connected(wire: Wire) -> Link {
        let startup = StartupLimit::new(Duration::ZERO, super::DEFAULT_TIMEOUT);
        let link = Link::new(Route::Connected, startup.into(), wire.received.tracer.clone());
        link.first.replace(Some(Connection { wire, process: None }));
        link
    }

    /// Whether each connection is a child process of its own.
    pub fn is_exec(&self) -> bool {
        matches!(self.route, Route::Exec(..))
    }

    /// For a bot that the referee dials.
    pub fn occupancy(&self) -> Option<&Occupancy> {
        if let Route::Dial(dialer) = &self.route { Some(&dialer.occupancy) } else { None }
    }

    /// One launched process that dials in is one game at a time.
    pub fn games_at_once(&self) -> Option<usize> {
        matches!(&self.route, Route::Listen(listener) if listener.launcher.is_some()).then_some(1)
    }

    pub async fn start(&self) -> Result<(), Failure> {
        let connection = match &self.route {
            Route::Dial(dialer) => self.over_tcp(dialer.start().await?),
            Route::Listen(listener) => self.over_tcp(listener.start().await?),
            Route::Exec(program) => self.spawn_first(program).await?,
            Route::Connected => return Ok(()),
        };
        self.first.replace(Some(connection));
        Ok(())
    }

    /// Greets a child before any game, and says in its own words why it could not be loaded.
    pub async fn load_first(
        &self,
        greet: impl AsyncFn(&mut Wire, &Stopwatch) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let mut slot = None;
        match (self.open(&mut slot, 0, greet).await, &slot) {
            (Err(Failure::Bot(..)), Some(Connection { process: Some(process), .. })) => {
                let problem = match process.exit_soon().await {
                    Some(_) => "could not be loaded",
                    None => "was not loaded in time (--wait)",
                };
                Err(launcher::unreachable(process, problem, &self.tracer).await.into())
            }
            (opened, _) => opened.map(|()| drop(self.first.replace(slot))),
        }
    }

    /// A connection for one game. Every wait in it is bounded.
    async fn connect(&self, game: u64) -> Result<Connection, Failure> {
        let mut first = self.first.take();
        if let Route::Dial(_) = self.route {
            first.take_if(|connection| connection.wire.is_closed());
        }
        let mut connection = match (first, &self.route) {
            (first, Route::Connected) => return first.ok_or_else(hung_up),
            (Some(first), _) => first,
            (None, Route::Dial(dialer)) => self.over_tcp(match dialer.revive().await? {
                Some(stream) => stream,
                None => dialer.remote.dial_within(dialer.startup.timeout).await?,
            }),
            (None, Route::Listen(listener)) => self.over_tcp(listener.accept().await?),
            (None, Route::Exec(program)) => self.spawn(program)?,
        };
        connection.wire.received.tracer = self.tracer.in_game(game);
        Ok(connection)
    }

    /// Connects into `slot` and runs a protocol's greeting, in the time that a bot has to come up.
    /// A launched bot that was on its way out from another game is started again.
    pub async fn open(
        &self,
        slot: &mut Option<Connection>,
        game: u64,
        greet: impl AsyncFn(&mut Wire, &Stopwatch) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        const MAX_RELAUNCHES: usize = 3;
        let mut relaunches = 0;
        loop {
            let earlier = self.launched_process().filter(|process| process.exit().is_none());
            let opened = self.open_once(slot, game, &greet).await;
            let is_gone = matches!(
                opened.as_ref().map_err(Failure::kind),
                Err(Some(FaultKind::Unreachable | FaultKind::Disconnected))
            );
            let (Some(process), true) = (earlier, is_gone && relaunches < MAX_RELAUNCHES) else {
                return opened;
            };
            let was_heard = slot.as_ref().is_some_and(|connection| !connection.wire.was_reset());
            let grace = if was_heard { TIME_TO_EXIT / 4 } else { TIME_TO_EXIT };
            if timeout(grace, process.exited()).await.is_err() && was_heard {
                return opened;
            }
            process.retire();
            (*slot, relaunches) = (None, relaunches + 1);
        }
    }

    async fn open_once(
        &self,
        slot: &mut Option<Connection>,
        game: u64,
        greet: &impl AsyncFn(&mut Wire, &Stopwatch) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let Connection { wire, process } = slot.insert(self.connect(game).await?);
        let startup = &self.startup;
        // A child is still starting once it is connected, and so may a server be that has yet to answer.
        let first_answer = startup.for_first_answer(process.as_deref());
        let limit =
            if self.is_exec() { startup.limit() } else { first_answer.unwrap_or(startup.timeout) };
        let watch = Stopwatch::start();
        let greeted = watch.within(Some(limit), greet(wire, &watch)).await;
        // A protocol without a greeting has learnt nothing yet.
        if wire.has_sent() && self.is_exec() {
            startup.note(greeted.is_some());
        } else if wire.has_sent() && first_answer.is_some() {
            startup
                .note_first_answer(process.as_deref(), greeted.is_some().then(|| watch.elapsed()));
        }
        let late = || {
            FaultKind::Timeout
                .because(format!("did not answer the greeting within {}", duration(limit)))
        };
        greeted.ok_or_else(late)?
    }

    /// A child that is not greeted has started once it reads what it was sent.
    pub async fn await_first_read(&self, wire: &mut Wire) {
        let (started, limit) = (Instant::now(), self.startup.start_up());
        while wire.is_undelivered() && wire.unread().is_empty() && !wire.has_ended() {
            if started.elapsed() >= limit {
                return self.startup.note(false);
            }
            let _ = timeout(Duration::from_millis(1), wire.fill()).await;
        }
        if self.is_exec() {
            self.startup.note(true);
        }
    }

    /// Whether a hang-up was the end of an earlier exchange rather than a crash over this one.
    /// `has_answered`: there was an earlier exchange on this connection.
    pub async fn had_finished(&self, connection: Option<&Connection>, has_answered: bool) -> bool {
        match connection {
            // A child can have finished only with its own connection; a server, with another.
            Some(Connection { wire, process: Some(process) })
                if wire.has_ended() && self.is_exec() == has_answered =>
            {
                process.has_ended_apart(!wire.was_reset() && !wire.is_undelivered()).await
            }
            _ => has_answered,
        }
    }

    /// Readies a connection that is kept from game to game for the next one.
    pub fn enter(&self, connection: &mut Connection, game: u64) {
        connection.wire.received.tracer = self.tracer.in_game(game);
        if let Some(process) = &connection.process {
            process.clear_tail();
        }
    }

    pub async fn evidence(&self, connection: Option<&Connection>) -> Evidence {
        let mut evidence = Evidence::default();
        let (launched, mut has_hung_up) = (self.launched_process(), false);
        let mut process = launched.as_deref();
        if let Some(connection) = connection {
            (evidence.sent, evidence.reply) =
                (connection.wire.last_sent(), connection.wire.last_received());
            (process, has_hung_up) = (connection.process.as_deref(), connection.wire.has_ended());
        }
        if let Some(process) = process {
            add_process_evidence(&mut evidence, process, has_hung_up, &self.tracer).await;
        }
        evidence
    }

    /// Hangs up. A child is ended, and a launched bot that is stuck gets no further game.
    pub async fn close(&self, connection: Connection, is_stuck: bool) {
        let Connection { wire, process } = connection;
        drop(wire);
        match process {
            Some(process) if is_stuck && matches!(self.route, Route::Dial(_)) => process.retire(),
            Some(process) if is_stuck => process.end().await,
            Some(process) if self.is_exec() => {
                process.end_within(TIME_TO_EXIT);
                // A bot that saves what it learnt should be done before it is started again.
                let _ = timeout(TIME_TO_EXIT / 10, process.exited()).await;
            }
            _ => {}
        }
    }

    fn launched_process(&self) -> Option<Rc<Process>> {
        match &self.route {
            Route::Dial(dialer) => dialer.process(),
            Route::Listen(listener) => listener.process(),
            Route::Exec(_) | Route::Connected => None,
        }
    }

    fn over_tcp(&self, stream: tokio::net::TcpStream) -> Connection {
        Connection {
            wire: Wire::new(Stream::Tcp(stream), self.tracer.clone()),
            process: self.launched_process().map(InUse::new),
        }
    }

    /// An interpreter starts even if its script is not there, but then the bot has not.
    async fn spawn_first(&self, program: &Program) -> Result<Connection, Failure> {
        let connection = self.spawn(program)?;
        if let (Some(script), Some(process)) = (program.script(), &connection.process)
            && !program.dir.clone().unwrap_or_default().join(script).exists()
            && timeout(TIME_TO_EXIT, process.exited()).await.is_ok()
        {
            let problem = self
                .tracer
                .hide(&format!("could not be started: there is no file {}", script.display()));
            return Err(launcher::unreachable(process, &problem, &self.tracer).await.into());
        }
        Ok(connection)
    }

    fn spawn(&self, program: &Program) -> Result<Connection, Failure> {
        let (process, stdin, stdout) = Process::piped(program, &self.tracer)?;
        Ok(Connection {
            wire: Wire::new(Stream::Pipes(stdin, stdout), self.tracer.clone()),
            process: Some(InUse::new(process.into())),
        })
    }
}

/// The wire of a session that has begun.
pub fn wire_of(connection: &mut Option<Connection>) -> Result<&mut Wire, Failure> {
    connection.as_mut().map(|connection| &mut connection.wire).ok_or_else(hung_up)
}

pub fn out_of_turn() -> Failure {
    FaultKind::OutOfTurn.because("sent a move on its opponent's turn").into()
}
