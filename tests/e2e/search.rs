//! What the search for a web bot's format learns, and where it refuses to guess.

use crate::support::*;
use serde_json::{Value, json};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

/// `answer` is given the JSON body. Without an answer the status is 400.
pub fn json_bot(
    answer: impl Fn(&Request, &Value) -> Option<Value> + Send + Sync + 'static,
) -> Server {
    Server::http(move |request| {
        match answer(request, &serde_json::from_str(&request.body).unwrap_or_default()) {
            Some(reply) => http_reply(200, &reply.to_string()),
            None => http_reply(400, "no"),
        }
    })
}

fn play(server: &Server) -> Output {
    let options = "--o builtin:perfect --swap --games 6 --seed 1 --format json";
    referee(&format!("--x bot={}/move {options}", server.url())).run()
}

fn assert_never_loses(server: &Server, keys: &[&str]) {
    let output = play(server).expect(0);
    assert_eq!(results(&output.json(), "bot"), [0, 6, 0, 0], "{}", output.stderr);
    output.says(keys);
}

fn letters(cells: &Value) -> Option<String> {
    board_of(cells, json!(["", "X", "O"]))
}

#[test]
fn a_key_may_be_repeated_for_each_cell() {
    let server = json_bot(|request, _| {
        let pairs = url::form_urlencoded::parse(request.target.split_once('?')?.1.as_bytes());
        let cells = pairs.filter(|(key, _)| key == "board[]").map(|(_, cell)| cell).collect();
        Some(json!({"move": best_cell(&letters(&cells)?, 'O')}))
    });
    assert_never_loses(&server, &["separator = \"&board[]=\""]);
}

#[test]
fn a_bot_that_ignores_unknown_marks_is_sent_its_words() {
    in_parallel([["human", "ai"], ["❌", "⭕"], ["player", "computer"]], |[other, own]| {
        let server = json_bot(move |_, body| {
            Some(
                json!({"move": best_cell(&board_of(&body["board"], json!(["", other, own]))?, 'O')}),
            )
        });
        assert_never_loses(&server, &[&format!("own = \"{own}\"")]);
    });
}

#[test]
fn free_cells_may_hold_their_number() {
    let server = json_bot(|_, body| {
        let mut cells = body["board"].as_array()?.clone();
        let sign = |(at, cell): (usize, &Value)| {
            if *cell == at { Some(" ") } else { cell.as_str().filter(|it| ["X", "O"].contains(it)) }
                .map(String::from)
        };
        let board: String = cells.iter().enumerate().map(sign).collect::<Option<_>>()?;
        (board.len() == 9).then(|| cells[best_cell(&board, 'O')] = "O".into())?;
        Some(json!({"board": cells}))
    });
    assert_never_loses(&server, &["empty = \"{cell}\""]);
}

#[test]
fn the_side_may_be_written_unlike_the_cells() {
    let server = json_bot(|_, body| {
        let board = board_of(&body["board"], json!([0, -1, 1])).filter(|it| !it.contains('?'))?;
        let me = body["current_player"].as_str().filter(|it| ["x", "o"].contains(it))?;
        Some(json!({"move": best_cell(&board, me.to_uppercase().parse().ok()?)}))
    });
    assert_never_loses(&server, &["sides = { x = \"x\", o = \"o\" }", "x = -1"]);
}

#[test]
fn openapi_is_read_at_its_usual_paths_for_the_body_and_the_query() {
    let schema = json!({"properties": {"layout": {"type": "array"}}});
    let depth = json!({"name": "depth", "in": "query", "schema": {"type": "integer"}});
    let new = json!({"parameters": [depth], "requestBody": {"content": {"application/json": {"schema": schema}}}});
    let old = json!({"parameters": [depth, {"in": "body", "schema": schema}]});
    let places =
        [("/openapi.json", &new), ("/swagger/v1/swagger.json", &new), ("/swagger.json", &old)];
    in_parallel(places, |(place, operation)| {
        let document = json!({"paths": {"/move": {"post": operation}}});
        let server = json_bot(move |request, body| match &*request.target {
            "/move?depth=9" => Some(json!(best_cell(&letters(&body["layout"])?, 'O'))),
            target => (target == place).then(|| document.clone()),
        });
        assert_never_loses(&server, &["depth=9"]);
    });
}

#[test]
fn a_long_error_page_does_not_stop_the_search() {
    let server = Server::http(|request| {
        match letters(&serde_json::from_str::<Value>(&request.body).unwrap_or_default()["board"]) {
            Some(board) => http_reply(200, &best_cell(&board, 'O').to_string()),
            None => http_reply(500, &format!("<html>{}", "trace ".repeat(22_000))),
        }
    });
    assert_never_loses(&server, &[]);
}

#[test]
fn a_key_stays_if_play_is_worse_without_it() {
    let server = json_bot(|_, body| {
        let board = letters(&body["board"])?;
        Some(match (body["ai"].as_str(), body["human"].as_str()) {
            _ if &board[4..5] == " " => json!(4),
            (Some(me), Some(_)) => json!(best_cell(&board, me.chars().next()?)),
            _ => json!(board.find(' ')),
        })
    });
    assert_never_loses(&server, &[r#"'{"board": {cells}, "ai": "{me}", "human": "{opponent}"}'"#]);
}

#[test]
fn requests_that_are_never_answered_do_not_use_up_the_search() {
    let server = json_bot(|_, body| {
        let board = board_of(&body["board"], json!([null, "x", "o"]))?;
        if board.contains('?') || body["opponent"] == body["player"] || body["opponent"].is_null() {
            std::thread::sleep(Duration::from_secs(600));
        }
        Some(json!(best_cell(&board, body["player"].as_str()?.to_uppercase().parse().ok()?)))
    });
    assert_never_loses(&server, &[]);
}

#[test]
fn the_search_stops_where_requests_create_things() {
    let rows = Arc::new(AtomicUsize::new(0));
    let count = rows.clone();
    let server = Server::http(move |request| match &*request.method {
        "POST" => {
            http_reply(201, &json!({"id": count.fetch_add(1, Ordering::Relaxed) + 100}).to_string())
        }
        _ => http_reply(200, "[]"),
    });
    play(&server).says(&["seems to create something", "referee learn"]);
    assert_eq!(rows.load(Ordering::Relaxed), 2);
}

#[test]
fn a_field_beside_a_broken_move_is_not_taken_for_the_move() {
    let server = json_bot(|_, body| {
        Some(json!({"move": 4, "firstFree": letters(&body["board"])?.find(' ')}))
    });
    assert_eq!(results(&play(&server).json(), "bot"), [0, 0, 0, 6]);
}

#[test]
fn two_formats_that_give_different_games_are_both_shown_and_nothing_is_scored() {
    let only_blocks = json_bot(|_, body| {
        let board = letters(&body["board"])?;
        Some(json!(winning_cell(&board, 'X').or(board.find(' '))))
    });
    let output =
        play(&only_blocks).expect(2).says(&["fits two formats", "own = \"X\"", "own = \"O\""]);
    assert_eq!((output.stdout.as_str(), output.stderr.matches("[[bot]]").count()), ("", 2));

    let two_cells = json_bot(|_, body| {
        let board = letters(&body["board"])?;
        Some(json!({"a": board.find(' '), "b": board.rfind(' ')}))
    });
    play(&two_cells).expect(2).says(&["cell = \"/a\"", "cell = \"/b\""]);
}

#[test]
fn a_bot_that_ignores_the_marks_plays_as_x_and_o_unless_it_answers_with_others() {
    let bot = |extra: Value| {
        json_bot(move |_, body| {
            Some(json!({"move": letters(&body["board"])?.find(' '), "as": extra}))
        })
    };
    play(&bot(Value::Null)).expect(0).says(&[r#"'{"board": {cells}}'"#, r#"x = "X", o = "O""#]);
    play(&bot("o".into())).expect(0).says(&[r#"x = "x", o = "o""#]);
}
