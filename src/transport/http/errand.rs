//! What reqwest asks while it sends one request: may it follow this redirect, and with what cookies.

use crate::protocol::http::Request;
use crate::transport::Tracer;
use reqwest::StatusCode;
use reqwest::cookie::{CookieStore, Jar};
use reqwest::header::HeaderValue;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use url::Url;

const MAX_REDIRECTS: usize = 5;
/// Enough to set the largest cookie at every move of the longest game.
const MAX_COOKIE_BYTES: usize = 4096 * 512;

/// Those that a server has set in one game.
#[derive(Default)]
pub struct Cookies {
    jar: Jar,
    bytes_set: AtomicUsize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unfollowed {
    /// To another host, from HTTPS to HTTP, or with credentials to another origin.
    Elsewhere,
    TooMany,
}

#[derive(Clone)]
pub struct Errand {
    /// Cookies are for this URL's origin, and no other.
    home: Url,
    /// Where the request has got to.
    pub url: Url,
    pub followed: Vec<(StatusCode, Url)>,
    pub unfollowed: Option<(Url, Unfollowed)>,
    cookies: Arc<Cookies>,
    /// The roster's `Cookie` header.
    own_cookies: String,
    /// Its headers or its body hold something that is meant for one origin only.
    is_private: bool,
    has_secret_target: bool,
}

impl Errand {
    pub fn new(home: Url, request: &Request, cookies: Arc<Cookies>, tracer: &Tracer) -> Errand {
        let has_secret = |text: &String| tracer.hide(text) != *text;
        let own = request.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("cookie"));
        Errand {
            url: home.clone(),
            home,
            followed: Vec::new(),
            unfollowed: None,
            cookies,
            own_cookies: own.map(|(_, value)| value.clone()).unwrap_or_default(),
            is_private: request.has_own_headers || request.body.as_ref().is_some_and(has_secret),
            has_secret_target: has_secret(&request.target),
        }
    }

    pub fn may_go(&self, to: &Url) -> bool {
        let from = &self.url;
        let is_upgrade = (from.scheme(), to.scheme()) == ("http", "https");
        let stays_on_host =
            to.host() == from.host() && (is_upgrade || to.scheme() == from.scheme());
        let would_leak = self.is_private || (self.has_secret_target && !is_upgrade);
        stays_on_host && (to.origin() == from.origin() || !would_leak)
    }

    /// Notes a redirect, and returns whether it is followed.
    pub fn redirect(&mut self, status: StatusCode, to: &Url) -> bool {
        if !self.may_go(to) {
            self.unfollowed = Some((to.clone(), Unfollowed::Elsewhere));
        } else if self.followed.len() == MAX_REDIRECTS {
            self.unfollowed = Some((to.clone(), Unfollowed::TooMany));
        } else {
            self.followed.push((status, to.clone()));
            self.url = to.clone();
        }
        self.unfollowed.is_none()
    }

    /// Whether it has been redirected, and only for good.
    pub fn has_moved(&self) -> bool {
        let is_lasting = |(status, _): &(StatusCode, _)| matches!(status.as_u16(), 301 | 308);
        !self.followed.is_empty() && self.followed.iter().all(is_lasting)
    }
}

/// The errand that a connection is on.
#[derive(Default)]
pub struct Current(Mutex<Option<Errand>>);

impl Current {
    pub fn start(&self, errand: Errand) {
        *self.0.lock().expect("nothing panics with it") = Some(errand);
    }

    pub fn with<T>(&self, read: impl FnOnce(&mut Errand) -> T) -> Option<T> {
        self.0.lock().ok()?.as_mut().map(read)
    }
}

impl CookieStore for Current {
    fn set_cookies(&self, headers: &mut dyn Iterator<Item = &HeaderValue>, url: &Url) {
        self.with(|Errand { home, cookies, .. }| {
            let fits = |it: &&HeaderValue| {
                cookies.bytes_set.fetch_add(it.len(), Relaxed) < MAX_COOKIE_BYTES
            };
            if url.origin() == home.origin() {
                cookies.jar.set_cookies(&mut headers.filter(fits), url);
            }
        });
    }

    /// The roster's, and then those of the server's that have other names.
    fn cookies(&self, url: &Url) -> Option<HeaderValue> {
        self.with(|Errand { home, cookies, own_cookies, .. }| {
            if own_cookies.is_empty() && cookies.bytes_set.load(Relaxed) == 0 {
                return None;
            }
            let set = cookies.jar.cookies(url);
            let set = String::from_utf8_lossy(set.as_ref().map_or(&[], HeaderValue::as_bytes));
            let is_new = |pair: &&str| pairs(own_cookies).all(|own| name(own) != name(pair));
            let all: Vec<_> = pairs(own_cookies).chain(pairs(&set).filter(is_new)).collect();
            let is_due = !all.is_empty() && url.origin() == home.origin();
            is_due.then(|| all.join("; ").try_into().ok())?
        })?
    }
}

fn pairs(header: &str) -> impl Iterator<Item = &str> {
    header.split(';').map(str::trim).filter(|pair| !pair.is_empty())
}

fn name(pair: &str) -> Option<&str> {
    pair.split('=').next()
}
