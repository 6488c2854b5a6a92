//! What a server sends besides a move, and what the referee then sends back to it.

use super::{assert_fits, assert_well_formed, bots_of, early_position, on_some_board, web_of};
use crate::game::Rules;
use crate::protocol::chat::{self as completions, Completion, Model};
use crate::protocol::dialect::{Question, Requests, Template, read_kept};
use crate::protocol::http::{self, Cookies, Request, Response};
use crate::protocol::{Answer, MAX_REPLY};
use crate::spec::BotSpec;
use crate::transport::Tracer;
use crate::transport::http::{Exchange, Origin, Pool, Redirects, Trust};
use crate::transport::tcp::Remote;
use std::rc::Rc;
use std::sync::LazyLock;
use std::time::Duration;

const KEPT_GAMES: &str = r#"
[[bot]]
name = "json"
address = "http://127.0.0.1:8000/game/{id}?key={key}"
new_game = { path = "/new", keep = { id = "/id", key = "/a/0" } }
headers = { X-Game = "{id}" }
body = '{"id": "{id}", "key": "{key}"}'
reply = { cell = "" }

[[bot]]
name = "whole"
address = "http://127.0.0.1:8000/{id}"
new_game = { path = "/new", keep = { id = "" } }
headers = { Authorization = "Bearer {id}" }
reply = { cell = "" }
"#;

static BOTS: LazyLock<Vec<BotSpec>> = LazyLock::new(|| bots_of(KEPT_GAMES));

fn plain_request() -> Request {
    Request {
        method: "GET",
        target: "/move?board=1".into(),
        headers: Rc::new([]),
        body: None,
        is_repeatable: true,
        has_own_headers: false,
    }
}

/// The input is a response, or else the text in one. Only numbers that it holds make a move.
pub fn chat(input: &[u8]) {
    let (rules, body) = on_some_board(input);
    let completion = completions::read(body).unwrap_or_else(|_| Completion {
        text: String::from_utf8_lossy(body).into(),
        is_cut_short: false,
        tokens: Default::default(),
    });
    for prompt in [None, Some(Template::lenient("{board}"))] {
        let model = Model { name: "m".into(), prompt, settings: Vec::new() };
        let answer = model.answer(&completion, &early_position(rules));
        assert_fits(&answer, rules.size);
        if let Ok(Answer::Cell(cell @ 0..1000)) = answer {
            assert!(completion.text.contains(&cell.to_string()));
        }
    }
}

/// A value that a server asks to have back cannot break out of a path, a header or a JSON body.
pub fn kept_game(body: &[u8]) {
    let position = early_position(Rules::CLASSIC);
    for web in BOTS.iter().map(web_of) {
        let keep = web.dialect.new_game.iter().flat_map(|call| &call.keep);
        let Ok(values) = read_kept(keep, body) else { continue };
        let question = Question { values: &values, ..Question::new(&position, 1, 0) };
        let requests = Requests::new(web.target.clone(), web.preset, web.dialect.clone());
        let request = requests.request(&question);
        assert_well_formed(&request);
        if let Some(body) = &request.body {
            let body: serde_json::Value = serde_json::from_str(body).unwrap();
            assert_eq!(body["id"], values[0].1);
        }
    }
}

/// Cookies, `Retry-After` and compression. The input is header lines, a blank line and a body.
pub fn response(input: &[u8]) {
    let bytes = [b"HTTP/1.1 429 Busy\r\n", input].concat();
    let Ok(Some(framed)) = http::read(&bytes, true) else { return };
    let mut exchange = Exchange::new(plain_request());
    exchange.response = framed.response;

    let mut cookies = Cookies::default();
    cookies.take_from(&exchange.response);
    cookies.add_to(&mut exchange.request);
    assert_well_formed(&exchange.request);

    if exchange.response.decompress().is_ok() {
        assert!(exchange.response.body.len() <= MAX_REPLY);
    }
}

/// Each line is a `Location`, whose first byte picks the status. No redirect, followed or
/// remembered, leaves the host or HTTPS. Nothing is dialled.
pub fn redirects(input: &[u8]) {
    let (remote, pool) = (Remote::new("127.0.0.1", 8000), Pool::new(Trust::default()));
    let home =
        Origin::new(web_of(&BOTS[0]), remote.into(), Rc::default(), pool.into(), Duration::ZERO);
    let (home, redirects, tracer) = (Rc::new(home), Redirects::default(), Tracer::default());
    let (mut origin, mut exchange) = (home.clone(), Exchange::new(plain_request()));
    for line in input.split(|&byte| byte == b'\n') {
        let Some((&choice, location)) = line.split_first() else { continue };
        let status = [301, 302, 303, 307, 308][usize::from(choice) % 5];
        let location = Some(String::from_utf8_lossy(location).into());
        exchange.response = Response { status, location, ..Response::default() };
        match redirects.follow(&origin, &mut exchange, true, &tracer) {
            Some(next) => {
                assert!(next.url().starts_with("https") || !origin.url().starts_with("https"));
                origin = next;
            }
            None => {
                exchange.request = plain_request();
                origin = redirects.recall(&home, &mut exchange.request, &tracer);
            }
        }
        assert!(origin.url().contains("://127.0.0.1:"), "{}", origin.url());
        assert_well_formed(&exchange.request);
    }
}
