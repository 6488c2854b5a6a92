//! A bot that the referee dials, over HTTP or TCP: launched if need be, and waited for.

use super::{Launcher, StartupLimit};
use crate::protocol::Failure;
use crate::record::FaultKind;
use crate::spec::Endpoint;
use crate::text::duration;
use crate::transport::process::Process;
use crate::transport::tcp::{Remote, until_up};
use crate::transport::{Occupancy, ReservedPort};
use std::cell::{Cell, OnceCell};
use std::rc::Rc;
use tokio::net::TcpStream;
use tokio::sync::Mutex;

const NOT_ITS_PORT: &str = "; it must take its port from {port} or the variable PORT";

pub struct Dialer {
    pub remote: Rc<Remote>,
    pub occupancy: Rc<Occupancy>,
    pub startup: Rc<StartupLimit>,
    launcher: Option<Launcher>,
    has_fixed_port: bool,
    reserved: Cell<Option<ReservedPort>>,
    /// A program that could not be started is not launched again.
    failed_start: OnceCell<Failure>,
    /// Held through a launch, so that games in flight share one.
    launching: Mutex<()>,
}

impl Dialer {
    pub fn new(
        endpoint: &Endpoint,
        launcher: Option<Launcher>,
        startup: Rc<StartupLimit>,
        occupancy: Rc<Occupancy>,
    ) -> Dialer {
        let remote = Rc::new(Remote::new(&endpoint.host, endpoint.port.unwrap_or(0)));
        Dialer {
            remote,
            occupancy,
            startup,
            launcher,
            has_fixed_port: endpoint.port.is_some(),
            reserved: Cell::new(None),
            failed_start: OnceCell::new(),
            launching: Mutex::new(()),
        }
    }

    pub fn process(&self) -> Option<Rc<Process>> {
        self.launcher.as_ref()?.process()
    }

    /// Brings the bot up for its first game, and returns the connection that showed it to be up.
    pub async fn start(&self) -> Result<TcpStream, Failure> {
        self.start_with(async || self.dial().await).await
    }

    /// The same, with the caller's way to connect.
    pub async fn start_with<T>(
        &self,
        dial: impl AsyncFn() -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        match self.revive_with(&dial).await {
            Ok(Some(connection)) => Ok(connection),
            Ok(None) => until_up(self.startup.wait_to_connect, dial).await,
            Err(failure) => Err(self.failed_start.get_or_init(|| failure).clone()),
        }
    }

    /// Whether the next request would be the first to its server.
    pub fn is_cold(&self) -> bool {
        let is_new = self.needs_launch() || !self.startup.is_warm(self.process().as_deref());
        is_new && self.failed_start.get().is_none()
    }

    /// A stuck process keeps a fixed port for as long as other games use it.
    fn needs_launch(&self) -> bool {
        let is_kept = |process: Rc<Process>| {
            process.exit().is_none()
                && (!process.is_retired() || (process.is_in_use() && self.has_fixed_port))
        };
        self.launcher.is_some() && !self.process().is_some_and(is_kept)
    }

    /// Launches the bot unless it is running and sound, or is not the referee's to launch.
    pub async fn revive(&self) -> Result<Option<TcpStream>, Failure> {
        self.revive_with(async || self.dial().await).await
    }

    /// The same, with the caller's way to connect.
    pub async fn revive_with<T>(
        &self,
        dial: impl AsyncFn() -> Result<T, Failure>,
    ) -> Result<Option<T>, Failure> {
        let Some(launcher) = &self.launcher else { return Ok(None) };
        let _launching = self.launching.lock().await;
        if let Some(failure) = self.failed_start.get() {
            return Err(failure.clone());
        }
        if !self.needs_launch() {
            return Ok(None);
        }
        if !self.process().is_some_and(|process| process.exit().is_none() && process.is_in_use()) {
            launcher.end().await;
        }
        self.choose_port().await?;
        let process = launcher.launch(self.remote.port.get())?;
        let limit = self.startup.limit();
        let dialled = tokio::select! {
            dialled = until_up(limit, dial) => dialled,
            exit = process.exited() => {
                let hint = if launcher.is_confined() { " on its port, the only one that the sandbox allows ({port}, PORT)" } else { "" };
                return Err(launcher.exited_early(&process, exit, &format!("listened{hint}")).await.into());
            }
        };
        self.startup.note(dialled.is_ok());
        if let Err(Failure::Bot(_, _)) = dialled {
            let hint = if self.has_fixed_port { "" } else { NOT_ITS_PORT };
            let problem = format!(
                "did not listen on {} within {} (--wait){hint}",
                self.remote,
                duration(limit)
            );
            return Err(launcher.unreachable(&process, &problem).await.into());
        }
        dialled.map(Some)
    }

    pub async fn dial(&self) -> Result<TcpStream, Failure> {
        self.remote.dial_within(self.startup.timeout).await
    }

    async fn choose_port(&self) -> Result<(), Failure> {
        if !self.has_fixed_port {
            // A new port each time: the old one may be refused to a bot that binds it again.
            let reserved = ReservedPort::find()?;
            self.remote.port.set(reserved.number);
            self.reserved.set(Some(reserved));
        } else if self.dial().await.is_ok() {
            let problem = format!(
                "was not started, since another program listens on {}; use {{port}}",
                self.remote
            );
            return Err(FaultKind::Unreachable.because(problem).into());
        }
        Ok(())
    }
}
