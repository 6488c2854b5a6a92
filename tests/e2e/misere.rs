//! `--rules misere`, where a row loses: nothing may assume that it wins.

use crate::schemas::{assert_valid_record, validate};
use crate::support::*;
use serde_json::json;
use std::sync::{Arc, Mutex};

const X_MAKES_A_ROW: &str = "--x maker=script:0,1,2 --o other=script:3,4 --rules misere";

/// Moves for the side to move on a 3x3 board, each with its value by a minimax of the test's own.
fn valued_moves(board: &str) -> Vec<(usize, i8)> {
    const ROWS: [(usize, usize); 8] =
        [(0, 1), (3, 1), (6, 1), (0, 3), (1, 3), (2, 3), (0, 4), (2, 2)];
    let mark = mover(board);
    let value = |cell| {
        let next = with_mark(board, cell, mark);
        let holds = |cell: usize| next.as_bytes()[cell] == mark as u8;
        if ROWS.iter().any(|(first, step)| (0..3).all(|n| holds(first + n * step))) {
            return -1;
        }
        -valued_moves(&next).into_iter().map(|(_, value)| value).max().unwrap_or(0)
    };
    board.match_indices(' ').map(|(cell, _)| (cell, value(cell))).collect()
}

#[test]
fn the_maker_of_a_row_loses_in_every_output() {
    let folder = Folder::new();
    let (record, page) = (folder.path("r"), folder.path("page"));
    let summary = referee(&format!("{X_MAKES_A_ROW} --record {record} --html {page}")).json();
    assert_eq!((&summary["format"], &summary["only_game"]["result"]), (&json!(3), &json!("o")));
    validate("summary", &summary).unwrap();
    assert_valid_record(&folder.read("r"));
    let sentence = "other wins in 5 moves. X made 3 in a row, which loses.";
    referee(&format!("report {record}")).run().expect(0).says(&["3 in a row loses", sentence]);
    assert!(valued_moves("XX OO    ").iter().any(|&(_, value)| value >= 0));
    assert!(folder.read("page").contains("Move 5, X at 0,2, lost the game."));
    referee(&format!("report {record} --format psq")).expect_refusal(&["a row wins"]);
    let older = folder.write("older", folder.read("r").replace("\"format\":3", "\"format\":2"));
    referee(&format!("report {older}")).expect_refusal(&["`format`"]);
}

#[test]
fn a_person_is_told_why_their_row_lost() {
    let (output, _) =
        crate::human::play("--x human --o script:3,4 --rules misere", "0,0\n0,1\n0,2\n");
    output.says(&["wins as O", "X made 3 in a row, which loses."]);
}

#[test]
fn audits_and_grades_pass_sound_play_and_fail_play_for_a_row() {
    let sound = Server::board(|board| {
        let (cell, _) = valued_moves(board).into_iter().max_by_key(|&(_, value)| value).unwrap();
        with_mark(board, cell, mover(board))
    });
    let bots = [sound.url(), "builtin:perfect".into(), sound_bot_except(&[]).url()];
    in_parallel(bots.iter().zip([true, true, false]), |(bot, is_sound)| {
        let options = "--rules misere --timeout 1m";
        let audit = referee(&format!("audit {bot} {options}")).json();
        validate("audit", &audit).unwrap();
        assert_eq!([&audit["as_x"]["value"], &audit["as_o"]["value"]], ["tie", "tie"]);
        assert_eq!(audit["shortest_loss"].is_null(), is_sound, "{bot}");
        let grade = &referee(&format!("grade {bot} {options}")).json()["grades"][0];
        assert_eq!((&grade["positions"], grade["right"] == 4520), (&json!(4520), is_sound));
    });
}

#[test]
fn openings_keep_the_value_of_the_game() {
    for openings in ["all:1", "random:5"] {
        let folder = Folder::new();
        let run = "--x a=builtin:perfect --o b=builtin:perfect --rules misere --games 10 --seed 1";
        referee(&format!("{run} --openings {openings} --record {}", folder.path("r"))).json();
        let games = folder.games("r");
        assert_eq!(games.len(), 10);
        assert!(games.iter().all(|game| game["moves"][0] == 4 && game["result"] == "tie"));
    }
}

#[test]
fn search_avoids_rows_on_a_board_too_large_to_solve() {
    let run = "--x s=builtin:search --o builtin:first --rules misere --size 5x5 --k 3 --seed 1";
    assert_eq!(results(&referee(&format!("{run} --timeout 1m")).json(), "s"), [1, 0, 0, 0]);
}

#[test]
fn a_model_is_told_that_a_row_loses() {
    let prompt = Arc::new(Mutex::new(String::new()));
    let seen = prompt.clone();
    let model = Server::http(move |request| {
        seen.lock().unwrap().clone_from(&request.body);
        http_reply(200, &json!({"choices": [{"message": {"content": "0,0"}}]}).to_string())
    });
    referee(&format!("--x 'chat+{}#m' --o builtin:first --rules misere", model.url())).json();
    let prompt = prompt.lock().unwrap();
    assert!(prompt.contains("3 in a row, straight or diagonal, loses."), "{prompt}");
    assert!(!prompt.contains("wins"), "{prompt}");
}

#[test]
fn a_protocol_that_cannot_say_that_a_row_loses_is_refused() {
    for protocol in ["quiz", "codingame", "gomocup"] {
        referee(&format!("--x {protocol}+exec:true --o builtin:first --rules misere"))
            .expect_refusal(&["misere"]);
    }
}
