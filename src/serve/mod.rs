//! The referee on the other side of a protocol: offering a bot, or hosting the lobby.

mod host;
pub mod lobby;
mod streams;
mod web;

pub use host::Host;

use crate::console;
use crate::error::{Error, Result};
use crate::os;
use crate::protocol::{Failure, Protocol};
use crate::spec::{Address, Endpoint, Transport};
use crate::transport::Stream;
use crate::transport::tcp::{self, Remote};
use std::rc::Rc;
use std::time::Duration;
use tokio::net::TcpListener;

/// Offers the host's bot at `address`. Only a bot that dials or is on stdio ever finishes.
pub async fn offer(
    host: Rc<Host>,
    address: &Address,
    games: Option<u64>,
    wait: Duration,
) -> Result<()> {
    let listen_at = async |endpoint: &Endpoint| {
        let (listener, at) = listen(endpoint).await?;
        let scheme = if matches!(address, Address::Web(_)) { "http://" } else { "" };
        console::note(&format!("Serving {} on {scheme}{at}", host.player.name));
        Ok::<_, Error>(listener)
    };
    match address {
        Address::Web(web) => {
            let (listener, preset) = (listen_at(&web.endpoint).await?, web.preset);
            let answer = async move |request| web::answer(&host, preset, &request).await;
            match crate::transport::server::serve(listener, answer).await {}
        }
        &Address::Stream(protocol, Transport::Listen(ref endpoint)) => {
            let listener = listen_at(endpoint).await?;
            let mut callers = tokio::task::JoinSet::new();
            for _ in 0..games.unwrap_or(u64::MAX) {
                let stream = Stream::Tcp(tcp::accept_retrying(&listener).await);
                let host = host.clone();
                callers.spawn_local(
                    async move { streams::talk(&host, protocol, stream, false).await },
                );
                while callers.try_join_next().is_some() {}
            }
            callers.join_all().await;
            Ok(())
        }
        &Address::Stream(protocol, Transport::Dial(ref endpoint)) => {
            join(&host, protocol, endpoint, games, wait).await
        }
        &Address::Stream(protocol, Transport::Stdio) => {
            let stdio = Stream::Stdio(Box::new((tokio::io::stdout(), tokio::io::stdin())));
            streams::talk(&host, protocol, stdio, false).await;
            Ok(())
        }
        _ => Err(Error::bug("this address cannot be served")),
    }
}

async fn listen(endpoint: &Endpoint) -> Result<(TcpListener, std::net::SocketAddr)> {
    tcp::listen(&endpoint.host, endpoint.port.unwrap_or(0)).await.map_err(Error::Run)
}

/// Dials again after each game, until the server has gone or has no game to offer.
async fn join(
    host: &Host,
    protocol: &Protocol,
    endpoint: &Endpoint,
    games: Option<u64>,
    wait: Duration,
) -> Result<()> {
    let remote = Remote::new(&endpoint.host, endpoint.port.unwrap_or(0));
    for played in 0..games.unwrap_or(u64::MAX) {
        let wait = if played == 0 { wait } else { Duration::ZERO };
        let dial = async || remote.dial_within(crate::bot::DEFAULT_TIMEOUT).await;
        let stream = match tcp::until_up(wait, dial).await {
            Ok(stream) => stream,
            Err(Failure::Bot(_, _)) if played > 0 => break,
            Err(failure) => return Err(failure.into_error("the server")),
        };
        // A server that closes just as it is called can lose the call without saying so.
        os::probe_when_silent(&stream);
        if !streams::talk(host, protocol, Stream::Tcp(stream), true).await {
            return if played > 0 {
                Ok(())
            } else {
                Err(Error::Run(format!("no game came about at {remote}")))
            };
        }
    }
    Ok(())
}
