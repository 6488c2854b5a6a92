//! The requests that a web bot is sent.

use crate::protocol::Coordinates;
use crate::protocol::dialect::{Dialect, Requests};
use crate::spec::WebAddress;
use std::rc::Rc;

/// A dialect, made ready.
pub struct Format {
    pub requests: Requests,
    pub new_game: Option<Requests>,
    pub tell: Option<Requests>,
    pub order: Coordinates,
}

impl Format {
    pub fn new(web: &WebAddress, dialect: Dialect, order: Coordinates) -> Rc<Format> {
        let [new_game, tell] = [&dialect.new_game, &dialect.tell]
            .map(|call| call.as_ref().map(|call| call.requests(&web.target, &dialect)));
        let requests = Requests::new(web.target.clone(), web.preset, dialect);
        Rc::new(Format { requests, new_game, tell, order })
    }

    pub fn all(&self) -> impl Iterator<Item = &Requests> {
        [&self.requests].into_iter().chain(&self.new_game).chain(&self.tell)
    }
}
