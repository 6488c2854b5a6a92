//! Follows redirects that stay on the bot's host, and remembers the lasting ones.

use super::{Exchange, Origin, Unfollowed};
use crate::protocol::http::Request;
use crate::transport::Tracer;
use std::cell::RefCell;
use std::rc::Rc;
use url::{Position, Url};

const SEE_OTHER: u16 = 303;
const LASTING: [u16; 2] = [301, 308];
const TEMPORARY: [u16; 3] = [302, SEE_OTHER, 307];
const MAX_REMEMBERED: usize = 16;

#[derive(Default)]
pub struct Redirects(RefCell<Vec<Lasting>>);

struct Lasting {
    /// The origin as a URL, since a bot that is launched again has a new port.
    from: String,
    to: Rc<Origin>,
    /// The old path and the new one. `None` if the whole origin has moved.
    paths: Option<(String, String)>,
}

impl Redirects {
    /// Where the request is known to end up. Its path is changed to match.
    pub fn recall(&self, home: &Rc<Origin>, request: &mut Request, tracer: &Tracer) -> Rc<Origin> {
        let mut origin = home.clone();
        for lasting in self.0.borrow().iter() {
            let path_length = request.target.find('?').unwrap_or(request.target.len());
            let may_go = Rc::ptr_eq(&origin, &lasting.to) || !is_private(request, tracer);
            match &lasting.paths {
                _ if lasting.from != origin.url() || !may_go => continue,
                Some((old, _)) if *old != request.target[..path_length] => continue,
                Some((_, new)) => request.target.replace_range(..path_length, new),
                None => {}
            }
            origin = lasting.to.clone();
        }
        origin
    }

    /// If the response is a redirect to follow, changes the request and says where it goes next.
    pub fn follow(
        &self,
        origin: &Rc<Origin>,
        exchange: &mut Exchange,
        has_room: bool,
        tracer: &Tracer,
    ) -> Option<Rc<Origin>> {
        let (request, status) = (&mut exchange.request, exchange.response.status);
        let location = exchange.response.location.as_ref()?;
        if !LASTING.contains(&status) && !TEMPORARY.contains(&status) {
            return None;
        }
        let from = Url::parse(&(origin.url() + &request.target)).ok()?;
        let to = from.join(location).ok()?;
        let target = &to[Position::BeforePath..Position::AfterQuery];
        let (is_same, is_https) = (to.origin() == from.origin(), to.scheme() == "https");
        let is_upgrade = is_https && !origin.is_https;
        let stays_on_host = to.host() == from.host() && (is_https || to.scheme() == from.scheme());
        let would_leak =
            is_private(request, tracer) || (!is_upgrade && tracer.hide(target) != target);
        if !is_same && (!stays_on_host || would_leak) {
            exchange.unfollowed = Some((to, Unfollowed::Elsewhere));
            return None;
        }
        if !has_room {
            exchange.unfollowed = Some((to, Unfollowed::TooMany));
            return None;
        }
        let port = to.port_or_known_default()?;
        let next =
            if is_same { origin.clone() } else { origin.on_same_host(is_https, port).into() };
        if LASTING.contains(&status) && to.query_pairs().eq(from.query_pairs()) {
            let moves_whole = to.path() == from.path();
            let paths = (!moves_whole).then(|| (from.path().into(), to.path().into()));
            self.remember(Lasting { from: origin.url(), to: next.clone(), paths });
        }
        request.target = target.into();
        if status == SEE_OTHER {
            (request.method, request.body, request.is_repeatable) = ("GET", None, true);
        }
        Some(next)
    }

    fn remember(&self, new: Lasting) {
        let mut known = self.0.borrow_mut();
        known.retain(|old| (&old.from, &old.paths) != (&new.from, &new.paths));
        if known.len() == MAX_REMEMBERED {
            known.remove(0);
        }
        known.push(new);
    }
}

/// Whether its headers or its body hold something that is meant for one origin only.
fn is_private(request: &Request, tracer: &Tracer) -> bool {
    request.has_own_headers || request.body.as_ref().is_some_and(|body| tracer.hide(body) != *body)
}
