//! Gets a connection to a bot, whichever side dials and whoever starts it. Knows no protocol.

mod caller;
mod launcher;
mod patience;
mod server;

pub use caller::Caller;
pub use launcher::{Launcher, add_post_mortem, has_ended_apart};
pub use patience::Patience;
pub use server::Server;

use super::Evidence;
use crate::record::{FaultKind, Flaw};
use crate::spec::Program;
use crate::text::duration;
use crate::transport::process::Process;
use crate::transport::{Failure, Stopwatch, Stream, Tap, Wire, hung_up};
use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;
use tokio::time::timeout;

/// What a child gets to exit by itself once it has been told to.
const TIME_TO_EXIT: Duration = Duration::from_secs(1);

pub enum Route {
    Dial(Server),
    Listen(Caller),
    Exec(Program, Patience),
}

pub struct Link {
    route: Route,
    tap: Tap,
    /// The connection that showed the bot to be up. It plays the first game: some bots serve only one.
    first: RefCell<Option<Connection>>,
}

pub struct Connection {
    pub wire: Wire,
    /// The process behind it, if the referee started one.
    pub process: Option<Rc<Process>>,
}

impl Connection {
    pub fn last_exchange(&self) -> Evidence {
        Evidence {
            sent: self.wire.last_sent(),
            reply: self.wire.last_received(),
            ..Evidence::default()
        }
    }
}

impl Link {
    pub fn new(route: Route, tap: Tap) -> Link {
        Link { route, tap, first: RefCell::default() }
    }

    /// Whether each connection is a child process of its own.
    pub fn is_exec(&self) -> bool {
        matches!(self.route, Route::Exec(..))
    }

    /// One launched process that dials in is one game at a time.
    pub fn games_at_once(&self) -> Option<usize> {
        matches!(&self.route, Route::Listen(caller) if caller.launcher().is_some()).then_some(1)
    }

    pub fn patience(&self) -> &Patience {
        match &self.route {
            Route::Dial(server) => &server.patience,
            Route::Listen(caller) => &caller.patience,
            Route::Exec(_, patience) => patience,
        }
    }

    pub async fn start(&self) -> Result<(), Failure> {
        let connection = match &self.route {
            Route::Dial(server) => self.over_tcp(server.start().await?),
            Route::Listen(caller) => self.over_tcp(caller.start().await?),
            Route::Exec(program, _) => self.spawn_first(program).await?,
        };
        self.first.replace(Some(connection));
        Ok(())
    }

    /// A connection for one game. Every wait in it is bounded.
    async fn connect(&self, game: u64) -> Result<Connection, Failure> {
        let mut first = self.first.take();
        if let Route::Dial(_) = self.route {
            first.take_if(|connection| connection.wire.is_closed());
        }
        let mut connection = match (first, &self.route) {
            (Some(first), _) => first,
            (None, Route::Dial(server)) => self.over_tcp(match server.revive().await? {
                Some(stream) => stream,
                None => server.remote.dial_within(server.patience.timeout).await?,
            }),
            (None, Route::Listen(caller)) => self.over_tcp(caller.accept().await?),
            (None, Route::Exec(program, _)) => self.spawn(program)?,
        };
        connection.wire.tap = self.tap.in_game(game);
        Ok(connection)
    }

    /// Connects into `slot` and runs a protocol's greeting, in the time that a bot has to come up.
    /// A launched bot that was on its way out from another game is started again.
    pub async fn open(
        &self,
        slot: &mut Option<Connection>,
        game: u64,
        greet: impl AsyncFn(&mut Wire, &Stopwatch) -> Result<(), Flaw>,
    ) -> Result<(), Failure> {
        const MOST_RELAUNCHES: usize = 3;
        let mut relaunches = 0;
        loop {
            let earlier = self.launched_process().filter(|process| process.exit().is_none());
            let opened = self.open_once(slot, game, &greet).await;
            let is_gone =
                matches!(&opened, Err(Failure::Bot(flaw)) if flaw.kind <= FaultKind::Disconnected);
            let Some(process) = earlier.filter(|_| is_gone && relaunches < MOST_RELAUNCHES) else {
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
        greet: &impl AsyncFn(&mut Wire, &Stopwatch) -> Result<(), Flaw>,
    ) -> Result<(), Failure> {
        let wire = &mut slot.insert(self.connect(game).await?).wire;
        let patience = self.patience();
        // Only a child is still starting once it is connected.
        let limit = if self.is_exec() { patience.limit() } else { patience.timeout };
        let watch = Stopwatch::start();
        let greeted = watch.within(Some(limit), greet(wire, &watch)).await;
        // A protocol without a greeting has learnt nothing yet.
        if self.is_exec() && wire.last_sent().is_some() {
            patience.note(greeted.is_some());
        }
        let late = || {
            FaultKind::Timeout
                .because(format!("did not answer the greeting within {}", duration(limit)))
        };
        Ok(greeted.ok_or_else(late)??)
    }

    /// For a protocol without a greeting: whether a launched bot that hung up on its first move
    /// had been ending from its last game, rather than crashing over this one.
    pub async fn was_ending(&self, connection: Option<&Connection>) -> bool {
        match connection.filter(|connection| connection.wire.has_ended() && !self.is_exec()) {
            Some(Connection { wire, process: Some(process) }) => {
                has_ended_apart(process, !wire.was_reset()).await
            }
            _ => false,
        }
    }

    /// Readies a connection that is kept from game to game for the next one.
    pub fn enter(&self, connection: &mut Connection, game: u64) {
        connection.wire.tap = self.tap.in_game(game);
        connection.process.iter().for_each(|process| process.clear_tail());
    }

    pub async fn evidence(&self, connection: Option<&Connection>) -> Evidence {
        let mut evidence = connection.map(Connection::last_exchange).unwrap_or_default();
        let has_hung_up = connection.is_some_and(|connection| connection.wire.has_ended());
        let process = connection.map_or_else(|| self.launched_process(), |it| it.process.clone());
        if let Some(process) = process {
            add_post_mortem(&mut evidence, &process, has_hung_up, &self.tap).await;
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
            Route::Dial(server) => server.process(),
            Route::Listen(caller) => caller.process(),
            Route::Exec(..) => None,
        }
    }

    fn over_tcp(&self, stream: tokio::net::TcpStream) -> Connection {
        Connection {
            wire: Wire::new(Stream::Tcp(stream), self.tap.clone()),
            process: self.launched_process(),
        }
    }

    /// An interpreter starts even if its script is not there, but then the bot has not.
    async fn spawn_first(&self, program: &Program) -> Result<Connection, Failure> {
        let connection = self.spawn(program)?;
        let is_missing =
            |script: &&Path| !program.dir.clone().unwrap_or_default().join(script).exists();
        if let (Some(script), Some(process)) =
            (program.script().filter(is_missing), &connection.process)
            && timeout(TIME_TO_EXIT, process.exited()).await.is_ok()
        {
            let problem = self
                .tap
                .hide(&format!("could not be started: there is no file {}", script.display()));
            return Err(launcher::unreachable(process, &problem, &self.tap).await.into());
        }
        Ok(connection)
    }

    fn spawn(&self, program: &Program) -> Result<Connection, Failure> {
        let (process, stdin, stdout) = Process::piped(program, &self.tap)?;
        Ok(Connection {
            wire: Wire::new(Stream::Pipes(stdin, stdout), self.tap.clone()),
            process: Some(process.into()),
        })
    }
}

/// The wire of a session that has begun.
pub fn wire_of(connection: &mut Option<Connection>) -> Result<&mut Wire, Flaw> {
    connection.as_mut().map(|connection| &mut connection.wire).ok_or_else(hung_up)
}

/// What a line that arrives on the opponent's turn turns out to be.
pub enum Aside {
    Move,
    Harmless,
    /// Left unread, to be judged as the bot's next answer.
    Unknown,
}

/// Listens to a bot on its opponent's turn, and returns only if it moves. A hang-up waits for its
/// own turn: by then the game may be over, and the verdict does not depend on timing.
pub async fn move_out_of_turn(wire: &mut Wire, mut sort: impl FnMut(&[u8]) -> Aside) -> Failure {
    while let Ok(line) = wire.peek_line().await {
        match sort(line) {
            Aside::Move => return out_of_turn(),
            Aside::Harmless => drop(wire.line().await),
            Aside::Unknown => break,
        }
    }
    std::future::pending().await
}

pub fn out_of_turn() -> Failure {
    FaultKind::OutOfTurn.because("sent a move on its opponent's turn").into()
}
