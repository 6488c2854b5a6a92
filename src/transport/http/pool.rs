//! The idle connections of a run. They are shared, because a server that takes one connection at
//! a time may host both bots.

use super::{Client, Connection, Trust};
use crate::transport::system;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

pub struct Pool {
    pub(super) trust: Trust,
    /// Oldest first, each with its scheme, host and port.
    idle: RefCell<VecDeque<(Origin, Connection)>>,
    max_idle: usize,
}

type Origin = (bool, Rc<str>, u16);

fn origin(client: &Client) -> Origin {
    (client.is_https, client.remote.host.clone(), client.remote.port.get())
}

impl Pool {
    pub fn new(trust: Trust) -> Pool {
        Pool {
            trust,
            idle: RefCell::default(),
            max_idle: (system::descriptor_limit() / 4).min(2048),
        }
    }

    pub(super) fn keep(&self, client: &Client, connection: Connection) {
        let mut idle = self.idle.borrow_mut();
        idle.push_back((origin(client), connection));
        if idle.len() > self.max_idle {
            idle.pop_front();
        }
    }

    pub(super) fn take(&self, client: &Client) -> Option<Connection> {
        let (mut idle, wanted) = (self.idle.borrow_mut(), origin(client));
        loop {
            let place = idle.iter().rposition(|(origin, _)| *origin == wanted)?;
            let (_, mut connection) = idle.remove(place)?;
            let is_spoiled = match &mut connection {
                Connection::Direct(wire) => wire.is_spoiled(),
                Connection::Reqwest(_) => false,
            };
            if !is_spoiled {
                return Some(connection);
            }
        }
    }
}
