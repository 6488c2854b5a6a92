//! Servers that keep the game.

use crate::support::*;
use serde_json::{Value, json};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

/// It takes the lowest free cell. `/new` begins a game, which it knows by a cookie or by its path.
pub fn server() -> Server {
    let games = Mutex::new(Vec::<Vec<u64>>::new());
    Server::http(move |request| {
        let mut games = games.lock().unwrap();
        if request.target == "/new" {
            let body = json!({"game": {"id": games.len()}}).to_string();
            let cookie = format!("Set-Cookie: game={}; Path=/", games.len());
            games.push(Vec::new());
            let length = body.len();
            return format!(
                "HTTP/1.1 200 OK\r\n{cookie}\r\nContent-Length: {length}\r\n\r\n{body}"
            )
            .into();
        }
        let by_cookie = || request.header("Cookie")?.strip_prefix("game=");
        let id = request.target.split('/').nth(2).or_else(by_cookie).unwrap();
        let taken = &mut games[id.parse::<usize>().unwrap()];
        let told = serde_json::from_str::<Value>(&request.body).unwrap_or_default();
        match told["cell"].as_u64() {
            Some(cell) if taken.contains(&cell) => return http_reply(409, "taken"),
            cell => taken.extend(cell),
        }
        if !request.target.starts_with("/tell") {
            taken.push((0..).find(|cell| !taken.contains(cell)).unwrap());
        }
        http_reply(200, &json!({"cell": taken.last()}).to_string())
    })
}

fn play(server: &Server, path: &str, keys: &str, options: &str) -> Output {
    let folder = Folder::new();
    let entry = format!(
        "[[bot]]\nname = 'bot'\naddress = '{}{path}'\nreply = {{ cell = '/cell' }}\n{keys}",
        server.url()
    );
    let roster = folder.write("r.toml", entry);
    referee(&format!(
        "--roster {roster} --x bot --o builtin:first --games 8 --swap --format json {options}"
    ))
    .run()
}

pub const BY_ID: &str = r#"new_game = { path = "/new", keep = { id = "/game/id" } }
body = '{"cell": {last}}'"#;

#[test]
fn a_game_is_known_by_a_kept_value_or_a_cookie() {
    let by_cookie = "new_game = { path = '/new' }\nbody = '{\"cell\": {last}}'\nconcurrency = 4";
    let told_apart = r#"new_game = { path = "/new", keep = { id = "/game/id" } }
tell = { path = "/tell/{id}", body = '{"cell": {last}}' }"#;
    for (path, keys) in [("/move/{id}", BY_ID), ("/move", by_cookie), ("/move/{id}", told_apart)] {
        let summary = play(&server(), path, keys, "--concurrency 4").expect(0).json();
        // Two bots that take the lowest free cell: X wins on the seventh move.
        assert_eq!(results(&summary, "bot"), [4, 0, 4, 0], "{summary}");
    }
}

#[test]
fn a_value_that_is_missing_forfeits_and_openings_are_refused() {
    let wrong = BY_ID.replace("/game/id", "/id");
    let summary = play(&server(), "/move/{id}", &wrong, "").expect(0).json();
    assert_eq!(results(&summary, "bot"), [0, 0, 0, 8]);
    assert!(summary["faults"][0]["example"]["message"].as_str().unwrap().contains("/id"));
    play(&server(), "/move/{id}", BY_ID, "--openings random:2").expect(2).says(&["bot"]);
}

#[test]
fn each_connection_is_closed_even_if_the_server_would_keep_it() {
    let (open, most) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicUsize::new(0)));
    let seen = most.clone();
    let server = Server::tcp(move |mut peer| {
        seen.fetch_max(open.fetch_add(1, Relaxed) + 1, Relaxed);
        while peer.request().is_some() {
            peer.send(http_reply(200, r#"{"cell": 8}"#));
        }
        open.fetch_sub(1, Relaxed);
    });
    // Eight games of three requests each.
    let keys = "new_game = { path = '/new' }\nbody = '{last}'";
    assert_eq!(faults(&play(&server, "/move", keys, "").expect(0).json()), ["bot overwrite 8"]);
    assert!(most.load(Relaxed) < 16, "{most:?} connections were open at once");
}
