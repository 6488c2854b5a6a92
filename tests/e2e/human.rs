//! A person at the terminal, played through a pipe.

use crate::support::{Folder, Output, Server, eventually, referee};
use serde_json::json;
use std::sync::mpsc;

/// Plays with `typed` as all of stdin, and returns the output and the recorded games.
pub fn play(arguments: &str, typed: &str) -> (Output, Vec<serde_json::Value>) {
    let folder = Folder::new();
    let mut running = referee(arguments).arg("--record").arg(&folder.path("games")).spawn();
    running.type_in(typed);
    (running.finish(), folder.games("games"))
}

#[test]
fn moves_are_typed_row_first_as_the_board_is_labelled() {
    let arguments = "--x human --o builtin:first --size 3x4 --format json";
    let (output, games) = play(arguments, "2,1\n 2 , 2\r\n2 3");
    assert_eq!(games[0]["moves"], json!([9, 0, 10, 1, 11]));
    let output = output.expect(0).says(&["O played 0,1. Your move as X:", "human wins as X."]);
    assert!(output.stderr.contains("2  . (X)(X)[X]"), "{}", output.stderr);
    assert_eq!(output.json()["standings"][0]["wins"], 1);
}

#[test]
fn any_number_of_mistakes_is_asked_again_and_is_no_fault() {
    let mistakes = "middle\x1b[2J\n\n0,0\n1,1\n3,0\n-1,0\n1,2,3\n";
    let (output, games) =
        play("--x human --o builtin:first --retries 0", &format!("1,1\n{mistakes}1,0\n1,2\n"));
    output.expect(0).says(&["\"middle\\u{1b}[2J\" is not a move", "Try again."]);
    assert_eq!(games[0]["moves"], json!([4, 0, 3, 1, 5]));
    assert!(games[0]["faults"].is_null() && games[0]["retries"].is_null());
}

#[test]
fn two_people_share_one_keyboard_on_a_3d_board() {
    let (output, games) =
        play("--x ada=human --o bob=human --size 3x3x3", "0,0,0\n0,0,1\n1,1,1\n0,0,2\n2,2,2\n");
    assert_eq!(games[0]["moves"], json!([0, 1, 13, 2, 26]));
    let output = output.expect(0).says(&["layer 0 layer 1 layer 2"]);
    assert_eq!(output.stderr.matches("ada wins as X.").count(), 1);
}

#[test]
fn the_end_of_input_stops_the_run_and_forfeits_nothing() {
    let (output, games) = play("--x human --o builtin:first --games 2", "1,1\n1,0\n1,2\n1,1\n");
    output.expect(130).says(&["Unfinished: 1 of 2 games played."]);
    assert_eq!(games.len(), 1);
}

#[test]
fn a_time_limit_ends_the_run_while_stdin_stays_open() {
    let mut running = referee("--x human --o builtin:first --timeout 50ms").spawn();
    eventually("the exit", || !running.is_running());
    running.finish().expect(0).says(&["human did not answer within 50ms."]);
}

#[test]
fn chat_goes_both_ways_with_an_apl_peer() {
    let (heard, packets) = mpsc::channel();
    let peer = Server::tcp(move |mut peer| {
        peer.send("hello\x1b[2J");
        heard.send(peer.packet()).unwrap();
    });
    let arguments = format!("--x ada=human --o bob=apl+{} --size 4x4x4", peer.tcp_url());
    let mut running = referee(&arguments).spawn();
    assert_eq!(running.wait_for("bob says"), "bob says: hello\\u{1b}[2J");
    running.type_in("say good luck\n");
    let chat = packets.recv().unwrap().unwrap();
    assert!(chat.starts_with("ada") && chat.trim_end().ends_with("good luck"), "{chat}");
}
