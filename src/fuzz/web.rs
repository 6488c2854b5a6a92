//! What a server sends besides a move, and what the referee then sends back to it.

use super::{assert_fits, assert_well_formed, bots_of, early_position, on_some_board, web_of};
use crate::game::Rules;
use crate::protocol::Answer;
use crate::protocol::chat::{self as completions, Completion, Model};
use crate::protocol::dialect::{Question, Requests, Template, read_kept};
use crate::protocol::http::{Request, retry_after};
use crate::spec::BotSpec;
use crate::transport::Tracer;
use crate::transport::http::{Current, Errand};
use reqwest::cookie::CookieStore;
use reqwest::header::{HeaderMap, HeaderName};
use std::rc::Rc;
use std::sync::LazyLock;
use url::Url;

const HOME: &str = "http://127.0.0.1:8000/move?board=1";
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

fn errand(has_own_headers: bool) -> Errand {
    let request = Request {
        method: "GET",
        target: "/move?board=1".into(),
        headers: Rc::new([]),
        body: None,
        max_reply: crate::protocol::MAX_REPLY,
        is_repeatable: true,
        has_own_headers,
    };
    Errand::new(HOME.parse().unwrap(), &request, Default::default(), &Tracer::default())
}

/// The input is a response, or else the text in one. Only numbers that it holds make a move.
pub fn chat(input: &[u8]) {
    let (rules, body) = on_some_board(input);
    let completion = completions::read(body).unwrap_or_else(|| Completion {
        text: String::from_utf8_lossy(body).into(),
        reasoning: String::new(),
        model: String::new(),
        is_cut_short: false,
        tokens: Default::default(),
    });
    for prompt in [None, Some(Template::lenient("{board}"))] {
        let model = Model { name: "m".into(), prompt, system: None, settings: Vec::new() };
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

/// The input is header lines. No cookie goes to another origin.
pub fn response(input: &[u8]) {
    let header = |line: &str| {
        let (name, value) = line.split_once(": ")?;
        Some((name.parse::<HeaderName>().ok()?, value.parse().ok()?))
    };
    let headers: HeaderMap = String::from_utf8_lossy(input).lines().filter_map(header).collect();
    retry_after(&headers);

    let (current, home) = (Current::default(), HOME.parse().unwrap());
    current.start(errand(false));
    current.set_cookies(&mut headers.get_all("set-cookie").iter(), &home);
    current.cookies(&home);
    assert_eq!(current.cookies(&"http://127.0.0.1:8001/move".parse().unwrap()), None);
}

/// Each line is a `Location`, whose first byte picks the status. No redirect leaves the host or
/// HTTPS, or takes the user's headers to another origin.
pub fn redirects(input: &[u8]) {
    let home: Url = HOME.parse().unwrap();
    for is_private in [false, true] {
        let mut errand = errand(is_private);
        for line in input.split(|&byte| byte == b'\n') {
            let Some((&choice, location)) = line.split_first() else { continue };
            let status: u16 = [301, 302, 303, 307, 308][usize::from(choice) % 5];
            let Ok(to) = errand.url.join(&String::from_utf8_lossy(location)) else { continue };
            let was_https = errand.url.scheme() == "https";
            errand.redirect(status.try_into().unwrap(), &to);
            assert!(
                errand.url.scheme() == "https" || (errand.url.scheme() == "http" && !was_https)
            );
            assert_eq!(errand.url.host(), home.host());
            assert!(!is_private || errand.url.origin() == home.origin());
        }
    }
}
