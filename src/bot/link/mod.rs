//! Gets a connection to a bot, whichever side dials and whoever starts it. Knows no protocol.

mod dialer;
mod launcher;
mod listener;
mod startup;

pub use dialer::Dialer;
pub use launcher::{Launcher, add_process_evidence};
pub use listener::Listener;
pub use startup::StartupLimit;

use super::Evidence;
use super::tools::missing_tool_in;
use crate::os::Exit;
use crate::protocol::Failure;
use crate::record::FaultKind;
use crate::spec::Program;
use crate::text::duration;
use crate::transport::process::{InUse, Process};
use crate::transport::{Occupancy, Stopwatch, Stream, Tracer, Wire, hung_up};
use std::cell::RefCell;
use std::path::Path;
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
    pub tracer: Tracer,
    /// The connection that showed the bot to be up. It plays the first game: some bots serve only one.
    first: RefCell<Option<Connection>>,
}

/// What every launch of a child would come to.
pub struct FailedLoad {
    /// As a game would find it.
    pub failure: Failure,
    pub evidence: Evidence,
    /// The same as a sentence that needs no evidence beside it.
    pub explained: Failure,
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
        let startup = StartupLimit::new(Duration::ZERO, Duration::ZERO, super::DEFAULT_TIMEOUT);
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

    /// Whether its next connection would be the first to a server, or from a peer.
    pub fn is_cold(&self) -> bool {
        match &self.route {
            Route::Dial(dialer) => dialer.is_cold(),
            Route::Listen(_) => self.first.borrow().is_some(),
            Route::Exec(_) | Route::Connected => false,
        }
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

    /// Launches a child into `slot` and greets it. If it could not be loaded, it says why in its
    /// own words.
    pub async fn load(
        &self,
        slot: &mut Option<Connection>,
        greet: impl AsyncFn(&mut Wire, &Stopwatch) -> Result<(), Failure>,
    ) -> Result<(), Box<FailedLoad>> {
        let Err(failure) = self.open(slot, 0, greet).await else { return Ok(()) };
        let evidence = self.evidence(slot.as_ref()).await;
        let explained = match (&failure, slot.as_ref().and_then(|it| it.process.as_ref())) {
            (Failure::Bot(..), Some(process)) => {
                let problem = match process.exit_soon().await {
                    Some(_) => "could not be loaded",
                    None => "was not loaded in time (--wait)",
                };
                launcher::unreachable(process, problem, &self.tracer).await.into()
            }
            _ => failure.clone(),
        };
        Err(Box::new(FailedLoad { failure, evidence, explained }))
    }

    pub fn keep_as_first(&self, connection: Connection) {
        self.first.replace(Some(connection));
    }

    /// For a child that ended with an error before it read anything.
    pub async fn failed_load(
        &self,
        connection: &Connection,
        failure: &Failure,
    ) -> Option<FailedLoad> {
        let (Route::Exec(program), Connection { wire, process }) = (&self.route, connection) else {
            return None;
        };
        let is_unread = wire.has_ended() && (wire.was_reset() || wire.is_undelivered());
        process
            .as_ref()
            .filter(|_| is_unread)?
            .exit_soon()
            .await
            .filter(|&it| it != Exit::Status(0))?;
        let evidence = self.evidence(Some(connection)).await;
        let missing = missing_tool_in(evidence.stderr.as_deref().unwrap_or_default(), program);
        let failure = missing.unwrap_or_else(|| failure.clone());
        Some(FailedLoad { explained: failure.clone(), failure, evidence })
    }

    /// Whether its program and its script are there, so that it need not be launched to see.
    pub fn has_its_files(&self) -> bool {
        let Route::Exec(program) = &self.route else { return false };
        let is_there = |file: &Path| program.folder().join(file).exists();
        let is_built = program.build.as_ref().is_none_or(|it| it.problem.get() == Some(&None));
        let command = Path::new(&program.words[0]);
        is_built
            && (command.components().count() == 1 || is_there(command))
            && program.script().is_none_or(is_there)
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
                None => dialer.dial().await?,
            }),
            (None, Route::Listen(listener)) => self.over_tcp(listener.accept().await?),
            (None, Route::Exec(program)) => self.spawn(program)?,
        };
        self.label(&mut connection, game);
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
        let (startup, process) = (&self.startup, process.as_deref());
        // A child is still starting once it is connected, and so may a server be that has yet to answer.
        let (limit, watch) = (startup.for_request(process), Stopwatch::start());
        let greeted = watch.within(Some(limit), greet(wire, &watch)).await;
        // A protocol without a greeting has learnt nothing yet.
        if wire.has_sent() {
            startup.note_request(process, greeted.is_some());
        }
        let late = || {
            FaultKind::Timeout
                .because(format!("did not answer the greeting within {}", duration(limit)))
        };
        greeted.ok_or_else(late)?
    }

    /// A child that is not greeted has started once it reads what it was sent.
    /// `allowance` is the start-up that its protocol leaves uncharged, if that has a limit.
    pub async fn await_first_read(&self, wire: &mut Wire, allowance: Option<Duration>) {
        let (started, limit) = (Instant::now(), allowance.unwrap_or(self.startup.start_up()));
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
        self.label(connection, game);
        if let Some(process) = &connection.process {
            process.clear_tail();
        }
    }

    fn label(&self, connection: &mut Connection, game: u64) {
        connection.wire.received.tracer = self.tracer.in_game(game);
        if let Some(process) = &connection.process {
            process.trace_as(&connection.wire.received.tracer);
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
            && !program.folder().join(script).exists()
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
