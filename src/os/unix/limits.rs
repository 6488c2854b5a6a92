//! What the machine has, and what it can run short of.

use rustix::io::Errno;
use rustix::process::{self as os, Resource, Rlimit};
use std::io;

pub(in crate::os) const WHEN_SHORT: &str = "lower --concurrency, or raise the limit (ulimit)";

/// Whether the machine, not a bot, has run out of something.
pub fn is_shortage(error: &io::Error) -> bool {
    use Errno as E;
    let shortages = [E::MFILE, E::NFILE, E::NOMEM, E::NOBUFS, E::NOSPC, E::AGAIN, E::ADDRNOTAVAIL];
    Errno::from_io_error(error).is_some_and(|errno| shortages.contains(&errno))
}

/// Takes as many descriptors as the system allows.
pub fn raise_descriptor_limit() {
    let Rlimit { current, maximum } = os::getrlimit(Resource::Nofile);
    // Children inherit the limit, and some close every descriptor below it as they start.
    let enough = |most: u64| Some(maximum.map_or(most, |maximum| maximum.min(most)));
    // macOS refuses more than 10,240 whatever it reports.
    for wanted in [enough(65_536), enough(10_240)] {
        let is_enough = current.is_none() || current >= wanted;
        if is_enough || os::setrlimit(Resource::Nofile, Rlimit { current: wanted, maximum }).is_ok()
        {
            return;
        }
    }
}

pub fn descriptor_limit() -> usize {
    os::getrlimit(Resource::Nofile).current.map_or(usize::MAX, |limit| limit as usize)
}

/// How long a closed connection holds its port.
pub const PORT_HELD_SECONDS: u64 = 60;

/// Whether a call failed because no local port was free.
pub fn is_out_of_ports(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::AddrNotAvailable
}
