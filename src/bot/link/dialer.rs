//! A bot that the referee dials, over HTTP or TCP: launched if need be, and waited for.

use super::{Launcher, StartupLimit};
use crate::protocol::Failure;
use crate::record::FaultKind;
use crate::spec::Endpoint;
use crate::text::duration;
use crate::transport::process::Process;
use crate::transport::tcp::Remote;
use crate::transport::{Occupancy, ReservedPort};
use std::cell::Cell;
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
            launching: Mutex::new(()),
        }
    }

    pub fn process(&self) -> Option<Rc<Process>> {
        self.launcher.as_ref()?.process()
    }

    /// Brings the bot up for its first game, and returns the connection that showed it to be up.
    pub async fn start(&self) -> Result<TcpStream, Failure> {
        match self.revive().await? {
            Some(stream) => Ok(stream),
            None => self.remote.dial_until_up(self.startup.wait, self.startup.timeout).await,
        }
    }

    /// Launches the bot unless it is running and sound, or is not the referee's to launch.
    pub async fn revive(&self) -> Result<Option<TcpStream>, Failure> {
        let Some(launcher) = &self.launcher else { return Ok(None) };
        let _launching = self.launching.lock().await;
        match launcher.process().filter(|process| process.exit().is_none()) {
            Some(process) if !process.is_retired() => return Ok(None),
            Some(process) if process.is_in_use() && self.has_fixed_port => return Ok(None),
            Some(process) if process.is_in_use() => {}
            _ => launcher.end().await,
        }
        self.choose_port().await?;
        let process = launcher.launch(self.remote.port.get())?;
        let limit = self.startup.limit();
        let dialled = tokio::select! {
            dialled = self.remote.dial_until_up(limit, self.startup.timeout) => dialled,
            port = process.wrong_port(self.remote.port.get()), if !self.has_fixed_port => {
                let problem = format!("listens on port {port}, and not on {}{NOT_ITS_PORT}", self.remote);
                self.startup.note(false);
                return Err(launcher.unreachable(&process, &problem).await.into());
            }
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

    async fn choose_port(&self) -> Result<(), Failure> {
        if !self.has_fixed_port {
            // A new port each time: the old one may be refused to a bot that binds it again.
            let reserved = ReservedPort::find()?;
            self.remote.port.set(reserved.number);
            self.reserved.set(Some(reserved));
        } else if self.remote.dial_within(self.startup.timeout).await.is_ok() {
            let problem = format!(
                "was not started, since another program listens on {}; use {{port}}",
                self.remote
            );
            return Err(FaultKind::Unreachable.because(problem).into());
        }
        Ok(())
    }
}
