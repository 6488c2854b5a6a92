//! HTTP bots in the formats that people have already written, each played through its roster entry.

use crate::support::*;
use serde_json::{Value, json};
use std::sync::{Arc, Mutex};

/// Plays the bot as O against X at 1,1 and then 0,2; it is to answer 1,2 and then anything.
/// Returns its first two requests.
fn requests(address: &str, keys: &str, reply: &'static str) -> [Request; 2] {
    let (summary, seen) = play(address, keys, reply, "--x script:4,2 --o bot");
    assert_eq!(summary["only_game"]["moves"], json!([4, 5, 2]), "{keys}: {}", summary["faults"]);
    seen.try_into().unwrap()
}

fn play(address: &str, keys: &str, reply: &'static str, seats: &str) -> (Value, Vec<Request>) {
    let (folder, seen) = (Folder::new(), Arc::new(Mutex::new(Vec::new())));
    let log = seen.clone();
    let bot = Server::http(move |request| {
        log.lock().unwrap().push(request.clone());
        http_reply(200, reply)
    });
    let entry = format!(
        "[[bot]]\nname = 'bot'\naddress = '{}'\n{keys}",
        address.replace("URL", &bot.url())
    );
    let summary =
        referee(&format!("--roster {} {seats} --wait 0s", folder.write("roster.toml", entry)))
            .env("TOKEN", "s3cr3t-t0ken")
            .json();
    (summary, seen.lock().unwrap().clone())
}

#[test]
fn plain_is_always_o_whoever_started() {
    assert_eq!(requests("plain+URL", "", "    xo   ")[1].query("board"), "  x xo   ");
    let (summary, seen) = play("plain+URL", "", "\"o        \"\n", "--x bot --o script:4");
    assert_eq!(
        (&summary["only_game"]["moves"], seen[1].query("board")),
        (&json!([0, 4]), "o   x    ".into())
    );
}

#[test]
fn tttm_is_sent_the_history() {
    let [first, second] = requests("tttm+URL", "", "<p>Move:O-1-2</p>");
    let game = first.query("gid");
    assert_eq!(second.target, format!("/move?gid={game}&size=3&playing=O&moves=X-1-1_O-1-2_X-0-2"));
    assert_eq!(game.split('-').map(str::len).collect::<Vec<_>>(), [8, 4, 4, 4, 12]);
    for (reply, kind) in [
        ("Error:no", "refused"),
        ("Move:O-0-0", "wrong-mark"),
        ("Move:X-3-0", "out-of-range"),
        ("hm", "malformed"),
    ] {
        let (summary, seen) = play("tttm+URL", "", reply, "--x bot --o builtin:first");
        assert_eq!(faults(&summary), [format!("bot {kind} 1")]);
        assert!(seen[0].target.ends_with("&moves="));
    }
}

#[test]
fn a_board_in_the_path_and_a_cell_beside_an_echo() {
    let keys = "symbols = { empty = '-' }\nreply = { cell = '/recommendation' }";
    let [_, second] =
        requests("URL/api/v1/{board}/{me}", keys, r#"{"game": "----X----", "recommendation": 5}"#);
    assert_eq!(second.target, "/api/v1/--X-XO---/O");
}

#[test]
fn a_json_body_is_posted_with_its_type_and_headers() {
    let keys = r#"
        headers = { X-Api-Key = "${TOKEN}" }
        body = '{"board": {rows}, "computer": "{me}", "player": "{opponent}", "game": {game}, "on": "{size}/{k}"}'
        reply = { row = "/computer_row", col = "/computer_col" }"#;
    let [first, _] = requests("URL/move", keys, r#"{"computer_row": 1, "computer_col": 2}"#);
    let board = json!([[" ", " ", " "], [" ", "X", " "], [" ", " ", " "]]);
    let expected =
        json!({"board": board, "computer": "O", "player": "X", "game": 1, "on": "3x3/3"});
    assert_eq!(serde_json::from_str::<Value>(&first.body).unwrap(), expected);
    assert_eq!((first.method.as_str(), first.target.as_str()), ("POST", "/move"));
    assert_eq!(
        [first.header("Content-Type"), first.header("X-Api-Key")],
        [Some("application/json"), Some("s3cr3t-t0ken")]
    );
}

#[test]
fn cells_may_be_numbers_and_null_in_both_directions() {
    let keys = "body = '{cells}'\nsymbols = { empty = { json = 'null' }, own = 1, opponent = -1 }\nreply = { board = '/result' }";
    let [first, _] = requests(
        "URL",
        keys,
        r#"{"result": [[null, null, null], [null, -1, 1], [null, null, null]]}"#,
    );
    assert_eq!(first.body, "[null,null,null,null,-1,null,null,null,null]");
}

#[test]
fn columns_may_be_letters_in_both_directions() {
    let keys = r#"
        body = '{"player": "{me}", "moves": [{moves}]}'
        moves = { item = '{"player":"{mark}","cell":"{letter}{row}"}' }
        reply = { cell = "/cell" }"#;
    let [_, second] = requests("URL", keys, r#"{"cell": "C2"}"#);
    let moves =
        r#"[{"player":"X","cell":"B2"},{"player":"O","cell":"C2"},{"player":"X","cell":"C1"}]"#;
    assert_eq!(second.body, format!(r#"{{"player": "O", "moves": {moves}}}"#));
}

#[test]
fn every_selector_finds_the_same_move() {
    for (keys, reply) in [
        ("reply = { cell = '' }", "5\n"),
        ("reply = { cell = '/move', base = 1 }", r#"{"move": "6"}"#),
        ("reply = { cell = '/move' }", r#"{"move": [1, 2]}"#),
        ("reply = { cell = '/move' }\ncoordinates = 'col,row'", r#"{"move": [2, 1]}"#),
        ("reply = { row = '/1', col = '/0', base = 1 }", "[3.0, 2.0]"),
        ("reply = { board = '/a~1b' }", r#"{"a/b": "....xo..."}"#),
        (r"reply = { pattern = 'I take (?<cell>\d)' }", "Well. I take 5!"),
        (r"reply = { pattern = '(?<col>[a-c])(?<row>\d)' }", "c2"),
        (r"reply = { pattern = '<pre>(?<board>.*)</pre>' }", "<pre>    XO   </pre>"),
    ] {
        requests("URL", keys, reply);
    }
}

#[test]
fn a_reply_is_never_guessed_at() {
    for (keys, reply, kind) in [
        ("reply = { cell = '/move' }", r#"{"cell": 0}"#, "malformed"),
        ("reply = { cell = '/move' }", r#"{"move": 0.5}"#, "malformed"),
        ("reply = { cell = '/move' }", r#"{"move": -1}"#, "out-of-range"),
        ("reply = { cell = '/move', error = '-1' }", r#"{"move": -1}"#, "refused"),
        ("", r#"{"board": "X        "}"#, "malformed"),
    ] {
        assert_eq!(
            faults(&play("URL", keys, reply, "--x bot --o builtin:first").0),
            [format!("bot {kind} 1")]
        );
    }
}

#[test]
fn an_empty_post_has_a_length_and_a_form_is_encoded() {
    let [first, _] = requests("URL", "method = 'post'", "    XO   ");
    assert_eq!((first.method.as_str(), first.header("Content-Length")), ("POST", Some("0")));
    assert!(first.header("User-Agent").unwrap().starts_with("referee/"));
    let [first, _] = requests("URL", "body = 'b={board}'", "    XO   ");
    assert_eq!(first.body, "b=%20%20%20%20X%20%20%20%20");
    assert_eq!(first.header("Content-Type"), Some("application/x-www-form-urlencoded"));
}

#[test]
fn values_are_escaped_inside_a_json_string_once() {
    for separator in [r#""\n""#, r"'\n'"] {
        let keys = format!(
            "body = '{{\"a\\\"\": {{cells}}, \"moves\": \"{{moves}}\", \"text\": \"{{cells}}\"}}'\n\
            moves = {{ separator = {separator} }}\nreply = {{ cell = '' }}"
        );
        let body: Value = serde_json::from_str(&requests("URL", &keys, "5")[1].body).unwrap();
        assert_eq!(body["moves"], "4\n5\n2");
        assert_eq!(body["text"], body["a\""].to_string());
    }
}

#[test]
fn placeholders_are_filled_in_headers_and_cannot_end_one() {
    let keys = "headers = { X-Seat = '{me} in {game}', X-Moves = '{moves}', X-Other = '{unknown}' }\n\
        moves = { separator = \"\\r\\n\" }\nreply = { cell = '' }";
    let [_, second] = requests("URL", keys, "5");
    assert_eq!(
        ["X-Seat", "X-Moves", "X-Other"].map(|name| second.header(name).unwrap()),
        ["O in 1", "4%0D%0A5%0D%0A2", "{unknown}"]
    );
}
