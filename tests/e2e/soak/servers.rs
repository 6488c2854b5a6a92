//! Web bots for the soak. Each takes the first legal move.

use crate::support::*;
use serde_json::{Value, json};
use std::io::Write;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

fn board_reply(request: &Request) -> String {
    let board = request.board();
    if !request.target.contains("legal=") {
        return play_first(&board);
    }
    let legal: Vec<usize> = serde_json::from_str(&request.query("legal")).unwrap();
    with_mark(&board, legal[0], mover(&board))
}

/// Redirects each question, sets a new cookie, and compresses its reply.
pub fn roundabout() -> Server {
    let count = AtomicU64::new(0);
    Server::http(move |request| {
        let cookie = format!("Set-Cookie: c{}=1", count.fetch_add(1, Relaxed));
        if !request.target.starts_with("/move") {
            let location = format!("Location: /move{}", request.target);
            return format!(
                "HTTP/1.1 307 Go\r\n{location}\r\n{cookie}\r\nContent-Length: 0\r\n\r\n"
            )
            .into();
        }
        let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        packer.write_all(board_reply(request).as_bytes()).unwrap();
        let body = packer.finish().unwrap();
        let head = format!(
            "HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: {}\r\n\r\n",
            body.len()
        );
        [head.into(), body].concat()
    })
}

/// Of every 50 requests, one gets 429 and one gets 503.
pub fn busy() -> Server {
    let count = AtomicU64::new(0);
    Server::http(move |request| match count.fetch_add(1, Relaxed) % 50 {
        20 => http_reply(429, "slow down"),
        40 => http_reply(503, "restarting"),
        _ => http_reply(200, &board_reply(request)),
    })
}

/// Hangs up on everyone for 200 ms, at its 30th request and each 1,000th after that.
pub fn with_outages() -> Server {
    let (count, back_at) = (AtomicU64::new(0), Mutex::new(None));
    Server::tcp(move |mut peer| {
        while let Some(request) = peer.request() {
            let mut back_at = back_at.lock().unwrap();
            // The first two are refused however slow the machine, since one is sent again.
            let number = count.fetch_add(1, Relaxed) % 1000;
            if (30..32).contains(&number) {
                *back_at = Some(Instant::now() + Duration::from_millis(200));
            }
            if back_at.is_some_and(|time| Instant::now() < time) {
                return;
            }
            peer.send(http_reply(200, &board_reply(&request)));
        }
    })
}

/// `{move}` in `words` stands for the move.
pub fn model(words: &'static str) -> Server {
    Server::http(move |request| {
        let body: Value = serde_json::from_str(&request.body).unwrap();
        let prompt = body["messages"][0]["content"].as_str().unwrap();
        let legal = prompt.lines().find(|line| line.starts_with("Your legal moves")).unwrap();
        let first = legal.split(": ").nth(1).unwrap().split(' ').next().unwrap();
        let message = json!({"content": words.replace("{move}", first)});
        http_reply(200, &json!({"choices": [{"message": message}]}).to_string())
    })
}

/// `offset` is added to its column.
pub fn connectx(offset: usize) -> Server {
    Server::http(move |request| {
        let body: Value = serde_json::from_str(&request.body).unwrap();
        let column = (0..7).find(|&col| body["state"]["observation"]["board"][col] == 0).unwrap();
        http_reply(200, &json!({"action": column + offset}).to_string())
    })
}

/// Its format is for the referee to find.
pub fn undescribed() -> Server {
    Server::http(|request| {
        let body: Value = serde_json::from_str(&request.body).unwrap_or_default();
        let cells = body["board"].as_array().filter(|cells| cells.len() == 9);
        match cells.and_then(|cells| cells.iter().position(|cell| cell == "")) {
            Some(cell) => http_reply(200, &json!({"move": cell}).to_string()),
            None => http_reply(400, "board is required"),
        }
    })
}
