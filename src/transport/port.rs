//! Ports for launched bots, which must stay free until the bot binds them.
//!
//! The referee cannot hold such a port itself, since a bot without `SO_REUSEADDR` could then not
//! bind it. It takes an odd one that the system does not hand out by itself, and holds the even one
//! below, which keeps other bots and other referees away.

use crate::os;
use crate::protocol::Failure;
use crate::text::reason;
use std::io::{self, ErrorKind};
use std::iter::repeat_n;
use std::net::Ipv4Addr;
use std::ops::Range;
use tokio::net::TcpSocket;

/// Below those that Linux and macOS give to any program that asks.
const QUIET: Range<u16> = 20_000..30_000;
/// For when bots that keep crashing have used those up: a closed port lingers for a minute.
const SPARE: Range<u16> = 30_000..65_000;
const TRIES: usize = 100;

#[derive(Debug)]
pub struct ReservedPort {
    pub number: u16,
    _claim: TcpSocket,
}

impl ReservedPort {
    pub fn find() -> Result<ReservedPort, Failure> {
        let mut last = io::Error::from(ErrorKind::AddrInUse);
        for ports in repeat_n(QUIET, TRIES).chain(repeat_n(SPARE, TRIES)) {
            let step = getrandom::u32().unwrap_or_default() as usize % ports.len();
            match ReservedPort::claim((ports.start + step as u16) | 1) {
                Ok(port) => return Ok(port),
                Err(error) => last = error,
            }
        }
        let none = || Failure::Referee(format!("cannot find a free port: {}", reason(&last)));
        Err(os::own_failure(&last).unwrap_or_else(none))
    }

    fn claim(number: u16) -> io::Result<ReservedPort> {
        let claim = bind(number - 1)?;
        bind(number).map(|_| ReservedPort { number, _claim: claim })
    }
}

/// Never listens, so nothing can call it.
fn bind(port: u16) -> io::Result<TcpSocket> {
    let socket = TcpSocket::new_v4()?;
    socket.bind((Ipv4Addr::LOCALHOST, port).into()).map(|()| socket)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reserved_port_is_free_for_its_bot_and_for_no_other() {
        let reserved = ReservedPort::find().unwrap();
        assert!(reserved.number < 32_768, "Linux hands out {} by itself", reserved.number);
        let refusal = ReservedPort::claim(reserved.number).unwrap_err();
        assert_eq!(refusal.kind(), ErrorKind::AddrInUse);
        let _bot = bind(reserved.number).unwrap();
    }

    #[test]
    fn a_port_that_a_program_holds_is_not_reserved() {
        let number = ReservedPort::find().unwrap().number;
        let _program = bind(number).unwrap();
        assert_eq!(ReservedPort::claim(number).unwrap_err().kind(), ErrorKind::AddrInUse);
    }
}
