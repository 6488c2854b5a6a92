//! An `apl` peer: one game a connection, with no result.

mod notices;
mod pulse;
mod session;

use super::link::Link;
use super::{Abilities, Bot, Game, Session};
use crate::game::{Mark, Rules, Size};
use crate::protocol::Failure;
use crate::protocol::Unsupported;
use crate::protocol::apl::{self, Message};
use crate::record::Seats;
use crate::spec::Transport;
use crate::transport::{Stopwatch, Wire, hung_up};
use async_trait::async_trait;
use session::AplSession;
use std::rc::Rc;
use std::time::Duration;
use tokio::time::timeout;

/// How long a `1` is given to become a `12`.
const QUIET: Duration = Duration::from_millis(100);

pub struct AplBot {
    link: Link,
    /// X if the peer dials, O if it is dialled.
    seats: Seats,
    /// Its name is only its address.
    is_unnamed: bool,
}

impl AplBot {
    pub fn new(link: Link, transport: &Transport, is_unnamed: bool) -> AplBot {
        let seats = if matches!(transport, Transport::Dial(_)) { Seats::O } else { Seats::X };
        AplBot { link, seats, is_unnamed }
    }
}

#[async_trait(?Send)]
impl Bot for AplBot {
    fn abilities(&self) -> Abilities {
        Abilities { seats: self.seats, ..Abilities::of(&apl::PROTOCOL, &self.link) }
    }

    fn supports(&self, rules: Rules) -> Result<(), Unsupported> {
        (apl::PROTOCOL.supports)(rules)
    }

    async fn start(&self, _rules: Rules) -> Result<(), Failure> {
        self.link.start().await
    }

    fn session(self: Rc<Self>, game: Rc<Game>, seat: Mark) -> Box<dyn Session> {
        Box::new(AplSession::new(self, game, seat))
    }
}

/// The next whole message on `wire`. The wait for a second digit is taken off `watch`.
pub async fn next_message(
    wire: &mut Wire,
    size: Size,
    watch: &Stopwatch,
    is_from_referee: bool,
) -> Result<Message, Failure> {
    while apl::is_unfinished(wire.unread(), is_from_referee) {
        if !wire.fill().await {
            return Err(hung_up());
        }
    }
    if apl::may_go_on(wire.unread(), size) {
        let _ = watch.uncharged(timeout(QUIET, wire.fill())).await;
    }
    let (message, length) = apl::read(wire.unread());
    wire.consume(length);
    Ok(message)
}
