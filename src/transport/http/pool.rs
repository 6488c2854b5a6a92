//! The idle connections of a run. They are shared, because a server that takes one connection at
//! a time may host both bots.

use super::connection::Connection;
use super::trust::Trust;
use crate::os;
use crate::transport::{Counted, Occupancy};
use std::cell::RefCell;
use std::collections::VecDeque;

pub struct Pool {
    pub(super) tls: rustls::ClientConfig,
    /// Oldest first.
    idle: RefCell<VecDeque<(Connection, Counted)>>,
    max_idle: usize,
}

impl Pool {
    pub fn new(trust: Trust) -> Pool {
        let max_idle = (os::descriptor_limit() / 4).min(2048);
        Pool { tls: trust.into_config(), idle: RefCell::default(), max_idle }
    }

    /// Closes it instead if a question to the same server is waiting behind it.
    pub(super) fn keep(&self, connection: Connection, server: &Occupancy) {
        let Some(counted) = server.count_idle() else { return };
        let mut idle = self.idle.borrow_mut();
        idle.push_back((connection, counted));
        if idle.len() > self.max_idle {
            idle.pop_front();
        }
    }

    pub(super) fn take(&self, origin: &str) -> Option<Connection> {
        let mut idle = self.idle.borrow_mut();
        loop {
            let place = idle.iter().rposition(|(connection, _)| connection.origin == origin)?;
            let (connection, _) = idle.remove(place)?;
            if !connection.is_closed() {
                return Some(connection);
            }
        }
    }

    /// Those to the same server, under any of its names.
    pub(super) fn close_idle(&self, server: &Occupancy) {
        self.idle.borrow_mut().retain(|(_, counted)| !server.counts_as_idle(counted));
    }
}
