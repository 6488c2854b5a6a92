//! Whose fault an error of reqwest's is. Its own message is never shown: that holds the whole URL.

use super::trust::NoRoots;
use crate::os;
use crate::protocol::{Failure, MAX_REPLY, malformed, oversized};
use crate::record::FaultKind;
use crate::text;
use crate::transport::hung_up;
use crate::transport::tcp::Remote;
use std::error::Error;
use std::io::{self, ErrorKind};

const NOT_HTTP: &str = "sent something that is not valid HTTP";

/// For an error that came before the head of a response.
pub fn in_sending(error: &reqwest::Error, remote: &Remote, proxy: Option<&hyper::Uri>) -> Failure {
    let io_error = io_error(error);
    if let Some(failure) = io_error.and_then(os::own_failure) {
        return failure;
    }
    let root = causes(error).last().map(ToString::to_string).unwrap_or_default();
    let reason = io_error.map_or(root, text::reason);
    match (cause(error), proxy, cause::<hyper::Error>(error)) {
        (Some(rustls::Error::Other(other)), ..) if other.0.is::<NoRoots>() => {
            Failure::Referee(NoRoots.to_string())
        }
        (Some(rustls::Error::InvalidCertificate(_)), ..) => {
            remote.unreachable(&format!("{reason}; to trust it, give --ca-cert FILE"), None)
        }
        (Some(rustls::Error::InvalidMessage(_)), ..) if error.is_connect() => {
            remote.unreachable("it does not speak TLS; try http:// in its address", None)
        }
        (None, Some(proxy), _) if error.is_connect() => by_proxy(proxy, &reason),
        _ if error.is_connect() => remote.unreachable(&reason, io_error),
        _ if error.is_builder() => {
            malformed(format!("needs a request that HTTP cannot carry: {reason}"))
        }
        (.., Some(error)) if error.is_parse_too_large() => oversized(MAX_REPLY),
        (.., Some(error)) if error.is_parse() => malformed(NOT_HTTP),
        _ => hung_up(),
    }
}

/// For a connection that was not made in time.
pub fn timed_out(remote: &Remote, proxy: Option<&hyper::Uri>) -> Failure {
    proxy
        .map_or_else(|| remote.failure(&ErrorKind::TimedOut.into()), |it| by_proxy(it, "timed out"))
}

fn by_proxy(proxy: &hyper::Uri, reason: &str) -> Failure {
    Failure::Unplayed(format!(
        "is behind a proxy, at {}, that cannot be reached or refused the call ({reason}); \
         mend the proxy variables, or put the bot's host in no_proxy",
        proxy.host().unwrap_or_default()
    ))
}

pub fn in_body(error: &reqwest::Error) -> Failure {
    match cause::<hyper::Error>(error) {
        _ if is_cut_off(error) => {
            FaultKind::Disconnected.because("hung up in the middle of its reply").into()
        }
        Some(_) => malformed(NOT_HTTP),
        None => malformed("sent a compressed reply that is damaged"),
    }
}

/// Whether the connection ended, as opposed to carrying something unreadable.
pub fn is_cut_off(error: &reqwest::Error) -> bool {
    let is_unreadable =
        matches!(io_kind(error), Some(ErrorKind::InvalidData | ErrorKind::InvalidInput));
    cause::<hyper::Error>(error).is_some() && !is_unreadable
}

/// Whether the request went out, and nothing says that the server left it unread.
pub fn was_delivered(error: &reqwest::Error) -> bool {
    let is_reset =
        matches!(io_kind(error), Some(ErrorKind::ConnectionReset | ErrorKind::BrokenPipe));
    !is_reset
        && cause::<hyper::Error>(error)
            .is_some_and(|error| !error.is_canceled() && !error.is_closed())
}

pub fn io_error(error: &reqwest::Error) -> Option<&io::Error> {
    cause(error)
}

fn io_kind(error: &reqwest::Error) -> Option<ErrorKind> {
    io_error(error).map(io::Error::kind)
}

fn cause<T: Error + 'static>(error: &reqwest::Error) -> Option<&T> {
    causes(error).find_map(|cause| cause.downcast_ref())
}

/// An `io::Error` does not give the error that it wraps as its source.
fn causes(error: &reqwest::Error) -> impl Iterator<Item = &(dyn Error + 'static)> {
    std::iter::successors(error.source(), |&cause| match cause.downcast_ref::<io::Error>() {
        Some(wrapper) => wrapper.get_ref().map(|inner| inner as &dyn Error),
        None => cause.source(),
    })
}
