//! A bot that dials the referee: once for each game, and launched again if it exits after one.

use super::{Launcher, StartupLimit};
use crate::console;
use crate::protocol::Failure;
use crate::record::FaultKind;
use crate::spec::Endpoint;
use crate::text::duration;
use crate::transport::process::Process;
use crate::transport::{Stopwatch, tcp};
use futures_util::FutureExt;
use std::rc::Rc;
use std::time::Duration;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Mutex, OnceCell};
use tokio::time::timeout;

const LAST_CALL: Duration = Duration::from_millis(50);

pub struct Listener {
    name: String,
    endpoint: Endpoint,
    pub launcher: Option<Launcher>,
    startup: Rc<StartupLimit>,
    listener: OnceCell<(TcpListener, u16)>,
    /// Games queue here, so that each gets the whole wait.
    accepting: Mutex<()>,
}

impl Listener {
    pub fn new(
        name: &str,
        endpoint: &Endpoint,
        launcher: Option<Launcher>,
        startup: Rc<StartupLimit>,
    ) -> Listener {
        let (name, endpoint, (listener, accepting)) =
            (name.into(), endpoint.clone(), Default::default());
        Listener { name, endpoint, launcher, startup, listener, accepting }
    }

    pub fn process(&self) -> Option<Rc<Process>> {
        self.launcher.as_ref()?.process()
    }

    pub async fn start(&self) -> Result<TcpStream, Failure> {
        self.accept_within(self.startup.wait_to_connect).await
    }

    pub async fn accept(&self) -> Result<TcpStream, Failure> {
        let _accepting = self.accepting.lock().await;
        self.accept_within(self.startup.limit()).await
    }

    async fn accept_within(&self, limit: Duration) -> Result<TcpStream, Failure> {
        let (listener, port) = self.listener.get_or_try_init(|| self.listen()).await?;
        let accepted =
            Stopwatch::start().within(Some(limit), self.launch_and_accept(listener, *port)).await;
        self.startup.note(accepted.is_some());
        if let Some(accepted) = accepted {
            return accepted;
        }
        let (host, limit) = (&self.endpoint.host, duration(limit));
        let problem = format!("did not dial {host}:{port} within {limit} (--wait)");
        let Some((launcher, process)) = self.launcher.as_ref().zip(self.process()) else {
            return Err(FaultKind::Unreachable.because(problem).into());
        };
        let reason = launcher.unreachable(&process, &problem).await;
        launcher.end().await;
        Err(reason.into())
    }

    async fn listen(&self) -> Result<(TcpListener, u16), Failure> {
        let host = &self.endpoint.host;
        let (listener, at) =
            tcp::listen(host, self.endpoint.port.unwrap_or(0)).await.map_err(Failure::Referee)?;
        let port = at.port();
        if self.launcher.is_none() {
            console::invite(&format!("Waiting for {} to dial {host}:{port}", self.name));
        }
        Ok((listener, port))
    }

    async fn launch_and_accept(
        &self,
        listener: &TcpListener,
        port: u16,
    ) -> Result<TcpStream, Failure> {
        let Some(launcher) = &self.launcher else { return tcp::accept(listener).await };
        // The last game's process either dials again or exits.
        if let Some(process) = launcher.process() {
            tokio::select! {
                biased;
                _ = process.exited() => launcher.end().await,
                stream = tcp::accept(listener) => return stream,
            }
        }
        // A call that the old process left behind is not the new one's.
        tokio::task::yield_now().await;
        while let Some(Ok(_)) = tokio::task::unconstrained(tcp::accept(listener)).now_or_never() {}
        let process = launcher.launch(port)?;
        tokio::select! {
            biased;
            stream = tcp::accept(listener) => stream,
            // News of its end comes from another thread, and may overtake a call that it made.
            exit = process.exited() => match timeout(LAST_CALL, tcp::accept(listener)).await {
                Ok(stream) => stream,
                Err(_) => Err(launcher.exited_early(&process, exit, "dialled").await.into()),
            },
        }
    }
}
