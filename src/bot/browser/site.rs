//! The page's addresses, and who may use them.

use super::room::Room;
use crate::report::html::{play_page, printable_json};
use crate::transport::server::{PLAIN_TEXT, Request, Response, StatusCode, query_value, respond};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use hyper::header::{self, HeaderName, HeaderValue};
use ring::digest::{SHA256, digest};
use serde::Deserialize;
use std::io;
use std::net::SocketAddr;
use std::rc::Rc;
use std::time::Duration;

/// A request for news is answered after this long even if there is none, so that a page soon
/// notices a referee that has been stopped.
const MAX_POLL: Duration = Duration::from_secs(2);

/// The secret must not leak through a cache or a link, nor the page sit in another's frame.
const PRECAUTIONS: [(HeaderName, &str); 4] = [
    (header::CACHE_CONTROL, "no-store"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CONTENT_SECURITY_POLICY, "frame-ancestors 'none'"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
];

#[derive(Deserialize)]
struct Words {
    text: String,
}

#[derive(Deserialize)]
struct Seen {
    game: u64,
}

pub struct Site {
    address: SocketAddr,
    secret: String,
    room: Rc<Room>,
}

impl Site {
    pub fn new(address: SocketAddr, room: Rc<Room>) -> io::Result<Site> {
        let mut secret = [0; 18];
        getrandom::fill(&mut secret).map_err(|error| io::Error::other(error.to_string()))?;
        Ok(Site { address, secret: BASE64_URL_SAFE_NO_PAD.encode(secret), room })
    }

    pub fn url(&self) -> String {
        format!("http://{}/{}/", self.address, self.secret)
    }

    pub async fn answer(&self, request: &Request) -> Response {
        let mut response = match self.admit(request) {
            Some(action) => self.route(action, request).await,
            None => respond(
                StatusCode::FORBIDDEN,
                PLAIN_TEXT,
                "Open the address that the referee printed.\n",
            ),
        };
        response
            .headers_mut()
            .extend(PRECAUTIONS.map(|(name, value)| (name, HeaderValue::from_static(value))));
        response
    }

    /// The path after the secret, if the request comes from our own page.
    fn admit<'a>(&self, request: &'a Request) -> Option<&'a str> {
        let header = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or(""));
        // On loopback any other host is a foreign name made to resolve to this machine. The port
        // may differ from ours, through a tunnel.
        let host = header(header::HOST)?;
        let name = host.rsplit_once(':').map_or(host, |(name, _)| name);
        let is_ours = !self.address.ip().is_loopback()
            || name == "localhost"
            || name.trim_matches(['[', ']']).parse() == Ok(self.address.ip());
        let is_same_origin =
            header(header::ORIGIN).is_none_or(|origin| origin == format!("http://{host}"));
        let (secret, action) = request.uri().path().strip_prefix('/')?.split_once('/')?;
        // Comparing digests, the time taken says nothing about how much of a guess was right.
        let [given, ours] = [secret, &self.secret].map(|text| digest(&SHA256, text.as_bytes()));
        (is_ours && is_same_origin && given.as_ref() == ours.as_ref()).then_some(action)
    }

    async fn route(&self, action: &str, request: &Request) -> Response {
        let body = request.body();
        match (request.method().as_str(), action) {
            ("GET", "") => respond(StatusCode::OK, "text/html; charset=utf-8", play_page()),
            ("GET", "state") => {
                let number = |key| query_value(request, key).and_then(|it| it.parse().ok());
                let [tab, seen] = ["tab", "seen"].map(|key| number(key).unwrap_or(0));
                let _ = tokio::time::timeout(MAX_POLL, self.room.news(tab, seen)).await;
                respond(StatusCode::OK, "application/json", printable_json(self.room.snapshot()))
            }
            ("POST", "move") => {
                receipt(serde_json::from_slice(body).map(|pick| self.room.pick(&pick)))
            }
            ("POST", "ready") => {
                receipt(serde_json::from_slice(body).map(|Seen { game }| self.room.see(game)))
            }
            ("POST", "chat") => {
                receipt(serde_json::from_slice(body).map(|Words { text }| self.room.say(&text)))
            }
            _ => respond(StatusCode::NOT_FOUND, PLAIN_TEXT, "There is no such page.\n"),
        }
    }
}

fn receipt(was_taken: serde_json::Result<bool>) -> Response {
    match was_taken {
        Ok(true) => respond(StatusCode::OK, PLAIN_TEXT, ""),
        Ok(false) => {
            respond(StatusCode::CONFLICT, PLAIN_TEXT, "The game is not waiting for that.\n")
        }
        Err(error) => respond(StatusCode::BAD_REQUEST, PLAIN_TEXT, format!("{error}\n")),
    }
}
