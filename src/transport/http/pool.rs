//! The idle connections of a run. They are shared, because a server that takes one connection at
//! a time may host both bots.

use super::Trust;
use super::origin::{ClientKind, Connection, Origin};
use crate::os as system;
use crate::transport::Counted;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

pub struct Pool {
    pub(super) trust: Trust,
    /// Oldest first.
    idle: RefCell<VecDeque<Idle>>,
    max_idle: usize,
}

struct Idle {
    is_https: bool,
    host: Rc<str>,
    port: u16,
    connection: Connection,
    counted: Counted,
}

impl Pool {
    pub fn new(trust: Trust) -> Pool {
        Pool {
            trust,
            idle: RefCell::default(),
            max_idle: (system::descriptor_limit() / 4).min(2048),
        }
    }

    /// Closes it instead if a question to the same server is waiting behind it.
    pub(super) fn keep(&self, origin: &Origin, connection: Connection) {
        let Some(counted) = origin.occupancy.count_idle() else { return };
        let (host, port) = (origin.remote.host.clone(), origin.remote.port.get());
        let mut idle = self.idle.borrow_mut();
        idle.push_back(Idle { is_https: origin.is_https, host, port, connection, counted });
        if idle.len() > self.max_idle {
            idle.pop_front();
        }
    }

    pub(super) fn take(&self, origin: &Origin) -> Option<Connection> {
        let wanted = (origin.remote.port.get(), origin.is_https, &origin.remote.host);
        let mut idle = self.idle.borrow_mut();
        loop {
            let place =
                idle.iter().rposition(|idle| (idle.port, idle.is_https, &idle.host) == wanted)?;
            let mut connection = idle.remove(place)?.connection;
            let is_spoiled = match &mut connection.client {
                ClientKind::Direct(wire) => wire.is_spoiled(),
                ClientKind::Reqwest(client) => client.is_closed(),
            };
            if !is_spoiled {
                return Some(connection);
            }
        }
    }

    /// Those to the same server, under any of its names.
    pub(super) fn close_idle(&self, origin: &Origin) {
        self.idle.borrow_mut().retain(|idle| !origin.occupancy.counts_as_idle(&idle.counted));
    }
}
