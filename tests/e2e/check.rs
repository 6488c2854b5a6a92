//! `referee check`.

use crate::support::*;
use serde_json::json;

fn check(bot: &str) -> Output {
    referee(&format!("check {bot}")).run()
}

#[test]
fn a_sound_bot_passes_every_step_with_its_exchange_shown() {
    let bot = fragment_bot();
    check(&bot.url()).expect(0).says(&[
        "ok: connects",
        "ok: moves as O",
        "GET /?board=%7CX%20",
        "Read as 0,2",
    ]);
    let found = referee(&format!("check {}", bot.url())).json();
    let steps: Vec<_> = found["steps"]
        .as_array()
        .unwrap()
        .iter()
        .map(|step| json!([step["name"], step["status"]]))
        .collect();
    let names =
        ["connects", "moves as X", "moves as O", "moves in a lopsided position", "stays in time"];
    assert_eq!(steps, names.map(|name| json!([name, "passed"])));
    assert_eq!(found["steps"][1]["reply"], "|  X      |");
}

#[test]
fn every_protocol_can_be_checked() {
    for protocol in ["quiz", "board", "gomocup"] {
        assert!(!check(&mock(protocol, "")).expect(0).stdout.contains("skipped"));
    }
    check(&MockServer::start("apl", "cells=64").address)
        .expect(0)
        .says(&["skipped: moves as X", "ok: moves as O"]);
}

#[test]
fn a_bare_url_is_tried_in_each_preset() {
    let plain = Server::http(|request| match request.query("board") {
        board if board.len() == 9 => http_reply(200, &board.replacen(' ', "o", 1)),
        _ => http_reply(400, "bad board"),
    });
    for name in ["", "ada=", "untrimmed="] {
        check(&format!("{name}{}", plain.url()))
            .expect(0)
            .says(&[&format!("works: plain+{}", plain.url())]);
    }
    let answers_200 = Server::http(|request| match request.query("board") {
        board if board.len() == 9 => http_reply(200, &board.replacen(' ', "o", 1)),
        _ => http_reply(200, "bad board"),
    });
    check(&format!("untrimmed={}", answers_200.url())).expect(0).says(&["works: plain+"]);
    let tttm = Server::http(|request| {
        if !request.target.starts_with("/move?gid=") {
            return http_reply(404, "");
        }
        let mut cells = (0..9).map(|cell| format!("-{}-{}", cell / 3, cell % 3));
        let free = cells.find(|cell| !request.query("moves").contains(cell)).unwrap();
        http_reply(200, &format!("Move:{}{free}", request.query("playing")))
    });
    check(&format!("localhost:{}", tttm.port))
        .expect(0)
        .says(&[&format!("works: tttm+http://localhost:{}", tttm.port)]);
}

#[test]
fn the_usual_mistakes_are_named() {
    let trims = Server::board(|board| play_first(board).trim().into());
    let only_o = Server::board(|board| board.replacen(' ', "O", 1));
    let cases = [
        (mock("quiz", "quirk=swapped"), "swapped rows and columns"),
        (mock("quiz", "quirk=from-one"), "count from 1"),
        (mock("quiz", "quirk=unflushed") + " --wait 300ms --timeout 300ms", "never be flushed"),
        (mock("board", "quirk=unflushed") + " --wait 300ms --timeout 300ms", "never be flushed"),
        (trims.url(), "trimmed spaces"),
        (only_o.url(), "one mark only"),
        (format!("localhost:{}", free_port()), "FAILED: connects"),
        (format!("localhost:{}", free_port()), "Start the bot first"),
        (mock("quiz", "sleep=600") + " --timeout 300ms", "FAILED: stays in time"),
    ];
    in_parallel(&cases, |(bot, mistake)| {
        let output = check(bot).expect(1).says(&[mistake]).stdout;
        let others = cases[..2].iter().filter(|(_, other)| other != mistake);
        assert!(others.into_iter().all(|(_, other)| !output.contains(other)), "{output}");
    });
}
