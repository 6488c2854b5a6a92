//! The HTTP client. Redirects, compression and what is sent again are decided here and in
//! `origin.rs`. Below them, plain HTTP goes straight down a socket, and HTTPS and proxies go
//! through reqwest.

mod direct;
mod origin;
mod pool;
mod redirects;
mod trust;
mod with_reqwest;

pub use origin::Origin;
pub use pool::Pool;
#[cfg(fuzzing)]
pub use redirects::Redirects;
pub use trust::Trust;

use super::{Stopwatch, Tracer, Wire};
use crate::protocol::Failure;
use crate::protocol::http::{Cookies, Request, Response};
use std::rc::Rc;
use url::Url;

const MAX_REDIRECTS: usize = 5;

/// One request and what came of it. The caller owns it, so that it outlives a timeout.
pub struct Exchange {
    pub request: Request,
    pub response: Response,
    /// The server took the request, whatever it did next.
    pub was_delivered: bool,
    /// Redirects and repeats included.
    pub times_sent: usize,
    /// The redirect that was not followed, and why.
    pub unfollowed: Option<(Url, Unfollowed)>,
    /// It went out on a connection that had been kept.
    was_reused: bool,
    /// The socket of a request that has no whole reply.
    wire: Option<Wire>,
}

impl Exchange {
    pub fn new(request: Request) -> Exchange {
        let response = Response::default();
        Exchange {
            request,
            response,
            was_delivered: false,
            times_sent: 0,
            unfollowed: None,
            was_reused: false,
            wire: None,
        }
    }

    /// The reply's body, or as much as came of a reply that is not whole.
    pub fn received(&self) -> &[u8] {
        self.wire.as_ref().map_or(&self.response.body, Wire::unread)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unfollowed {
    /// To another host, from HTTPS to HTTP, or with credentials to another origin.
    Elsewhere,
    TooMany,
}

/// For one bot.
pub struct Client {
    pub home: Rc<Origin>,
    redirects: redirects::Redirects,
}

impl Client {
    pub fn new(home: Origin) -> Client {
        Client { home: home.into(), redirects: Default::default() }
    }

    /// Has no deadline. Connecting is taken off `watch`. The status is left for the caller to judge.
    pub async fn call(
        &self,
        exchange: &mut Exchange,
        cookies: &mut Cookies,
        watch: &Stopwatch,
        tracer: &Tracer,
    ) -> Result<(), Failure> {
        let mut origin = self.redirects.recall(&self.home, &mut exchange.request, tracer);
        let mut redirects = 0;
        let request = &exchange.request;
        let has_own_cookies = request.has_own_headers
            && request.headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("cookie"));
        loop {
            // Cookies are for the origin that was given, and no other.
            let is_home = Rc::ptr_eq(&origin, &self.home);
            if is_home && !has_own_cookies {
                cookies.add_to(&mut exchange.request);
            }
            exchange.times_sent += 1;
            origin.call(exchange, watch, tracer).await?;
            if is_home {
                cookies.take_from(&exchange.response);
            }
            match self.redirects.follow(&origin, exchange, redirects < MAX_REDIRECTS, tracer) {
                Some(next) => (origin, redirects) = (next, redirects + 1),
                None => return exchange.response.decompress(),
            }
        }
    }
}
