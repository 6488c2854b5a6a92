//! Redirects and cookies, as a web framework uses them to keep a game.

use super::reply_with;
use crate::support::*;
use std::sync::{Arc, Mutex};

/// Plays as O, against an X who fills the first row in three moves, and returns each request's
/// method, target and cookies. `answer` is also given the request's number in its game.
fn requests(keys: &str, games: u32, answer: fn(&Request, usize) -> Vec<u8>) -> Vec<String> {
    let seen = Arc::new(Mutex::new(Vec::<String>::new()));
    let log = seen.clone();
    let server = Server::http(move |request| {
        let mut log = log.lock().unwrap();
        let cookies = request.header("Cookie").unwrap_or_default();
        log.push(format!("{} {} {cookies}", request.method, request.target).trim().into());
        answer(request, log.iter().rev().position(|it| it.starts_with("POST /new")).unwrap())
    });
    let folder = Folder::new();
    let entry = format!(
        "[[bot]]\nname = 'bot'\naddress = '{}/move'\nnew_game = {{ path = '/new' }}\n\
        body = '{{last}}'\nreply = {{ cell = '' }}\n{keys}",
        server.url()
    );
    let roster = folder.write("r.toml", entry);
    let summary =
        referee(&format!("--roster {roster} --x builtin:first --o bot --games {games}")).json();
    assert_eq!(results(&summary, "bot"), [0, 0, games.into(), 0], "{}", summary["faults"]);
    seen.lock().unwrap().clone()
}

/// Answers X's 0 with 8, and its 1 with 7.
fn play(request: &Request, header: &str) -> Vec<u8> {
    reply_with(200, header, if request.body == "0" { b"8" } else { b"7" })
}

#[test]
fn a_302_after_a_post_is_fetched_with_its_cookie_and_the_post_is_not_repeated() {
    let seen = requests("", 1, |request, number| match number {
        0 => reply_with(302, "Location: /game\r\nSet-Cookie: id=1", b""),
        1 => http_reply(429, ""),
        _ => play(request, "A: b"),
    });
    let expected =
        ["POST /new", "GET /game id=1", "GET /game id=1", "POST /move id=1", "POST /move id=1"];
    assert_eq!(seen, expected);
}

#[test]
fn a_cookie_lasts_until_it_expires_or_the_game_ends() {
    let seen = requests("", 2, |request, number| match number {
        0 => play(request, "Set-Cookie: brief=1"),
        1 => play(request, "Set-Cookie: brief=\"\"; Max-Age=0\r\nSet-Cookie: other=2; Path=/else"),
        _ => play(request, "Set-Cookie: late=3"),
    });
    assert_eq!(seen, ["POST /new", "POST /move brief=1", "POST /move"].repeat(2));
}

#[test]
fn the_rosters_cookies_are_sent_with_the_servers() {
    let seen = requests("headers = { Cookie = 'csrf=ours' }", 1, |request, _| {
        play(request, "Set-Cookie: id=1\r\nSet-Cookie: csrf=theirs")
    });
    assert_eq!(seen[..2], ["POST /new csrf=ours", "POST /move csrf=ours; id=1"]);
}
