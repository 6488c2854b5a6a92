//! Kaggle's ConnectX protocol, against requests that Kaggle's own runner sent.

use crate::support::*;
use serde_json::{Value, json};
use std::sync::{Arc, Mutex};

#[test]
fn the_requests_are_those_of_kaggles_runner() {
    let wire = include_str!("../../fixtures/reference/kaggle-connectx-wire.json");
    let wire: Value = serde_json::from_str(wire).unwrap();
    let requests = Arc::<Mutex<Vec<Value>>>::default();
    let seen = requests.clone();
    let server = Server::http(move |request| {
        let body: Value = serde_json::from_str(&request.body).unwrap();
        let column = (0..7).find(|&col| body["state"]["observation"]["board"][col] == 0);
        seen.lock().unwrap().push(body);
        http_reply(200, &json!({"action": column}).to_string())
    });
    let url = server.url();
    let summary =
        referee(&format!("--x a=connectx+{url} --o b=connectx+{url} --rules gravity --wait 0s"))
            .json();
    assert_eq!(results(&summary, "a"), [1, 0, 0, 0]);
    let requests = requests.lock().unwrap();
    for (seat, key) in ["as_first", "as_second"].into_iter().enumerate() {
        let expected = wire[key].as_array().unwrap().iter().map(|turn| &turn["request"]);
        assert!(expected.eq(requests.iter().skip(seat).step_by(2)), "{requests:?}");
    }
}

#[test]
fn a_full_column_is_forbidden_and_other_rules_are_refused() {
    let server = Server::http(|_| http_reply(200, r#"{"action": 3}"#));
    let pair = format!("--x a=connectx+{0} --o b=connectx+{0}", server.url());
    assert_eq!(faults(&referee(&format!("{pair} --rules gravity")).json()), ["a forbidden 1"]);
    referee(&pair).expect_refusal(&["--rules gravity"]);
    referee(&format!("--x tttm+{} --o builtin:first --rules gravity", server.url()))
        .expect_refusal(&["cannot carry"]);
}

#[test]
fn a_board_bot_is_told_the_rules_the_legal_moves_and_the_last_move() {
    let server = Server::http(|request| {
        assert_eq!(request.query("rules"), "ultimate");
        let board = request.board();
        let legal = request.query("legal");
        let legal: Vec<usize> = serde_json::from_str(&legal).unwrap();
        if let Ok(last) = request.query("last").parse::<usize>() {
            assert_ne!(board.as_bytes()[last], b' ');
        }
        http_reply(200, &with_mark(&board, legal[0], mover(&board)))
    });
    let run = format!("--x {} --o builtin:random --rules ultimate --games 2 --swap", server.url());
    assert!(faults(&referee(&run).json()).is_empty());
    referee(&format!("check {} --rules ultimate", server.url())).run().expect(0);
}
