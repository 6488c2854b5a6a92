//! A web bot's server, and what all its games know about it.

use super::budget::Budget;
use crate::bot::finder::Discovery;
use crate::bot::link::Dialer;
use crate::protocol::Failure;
use crate::record::Tokens;
use crate::spec::WebAddress;
use crate::supervise::Supervisor;
use crate::transport::Tracer;
use crate::transport::http::Client;
use std::cell::Cell;
use std::rc::Rc;

pub struct Server {
    pub web: WebAddress,
    pub dialer: Dialer,
    pub client: Client,
    pub tracer: Tracer,
    pub supervisor: Rc<Supervisor>,
    pub discovery: Rc<Discovery>,
    pub budget: Rc<Budget>,
    /// What a model has used in all its games.
    pub tokens: Cell<Option<Tokens>>,
    /// It has answered with some other status than 404.
    pub has_other_status: Cell<bool>,
    /// Makes this bot's `{uuid}`s its own, so that a server never meets one twice.
    pub nonce: u64,
}

impl Server {
    pub async fn connect(&self) -> Result<(), Failure> {
        if !self.client.has_proxy() {
            self.dialer.start_with(async || self.knock().await).await?;
        }
        if self.web.is_https || self.client.has_proxy() {
            self.client.probe().await
        } else {
            Ok(())
        }
    }

    /// Sees that the port is open. A bad certificate is not waited out, so that is checked apart.
    pub async fn knock(&self) -> Result<(), Failure> {
        // Each request to a server that keeps the game has a connection of its own.
        if self.web.is_https || self.web.dialect.keeps_the_game() {
            return self.dialer.dial().await.map(drop);
        }
        self.client.probe().await
    }

    /// Whether its address is most likely mistyped.
    pub fn has_wrong_path(&self) -> bool {
        !self.has_other_status.get() && self.discovery.excuses_wrong_path.get()
    }
}
