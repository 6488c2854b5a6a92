//! The `quiz` protocol, byte for byte.

use crate::support::*;
use serde_json::{Value, json};
use std::sync::mpsc;

/// Answers each prompt with the next of `moves`, and returns all that it was sent.
fn converse(mut peer: Peer, moves: &[&str]) -> Vec<String> {
    let mut heard: Vec<String> = [peer.line(), peer.line()].into_iter().flatten().collect();
    peer.send("hello\n");
    let mut moves = moves.iter();
    while let Some(line) = peer.line() {
        if line == "move" {
            let Some(reply) = moves.next() else { break };
            peer.send(reply);
            if !reply.ends_with('\n') {
                break;
            }
        }
        heard.push(line);
    }
    heard
}

fn play_as_x(moves: &'static [&'static str], options: &str) -> (Value, Vec<String>) {
    let (send, heard) = mpsc::channel();
    let bot = Server::tcp(move |peer| send.send(converse(peer, moves)).unwrap());
    (
        referee(&format!("--x bot={} --o builtin:first {options}", bot.tcp_url())).json(),
        heard.recv().unwrap(),
    )
}

#[test]
fn a_dialled_bot_hears_exactly_the_protocol() {
    let (summary, heard) = play_as_x(&["1,0\n", " 1 , 1 \r\n", "1,2\n"], "--size 3x4");
    let expected = [
        "X 3x4",
        "____ ____ ____",
        "move",
        "____ X___ ____",
        "O___ X___ ____",
        "move",
        "O___ XX__ ____",
        "OO__ XX__ ____",
        "move",
        "OO__ XXX_ ____",
        "win",
    ];
    assert_eq!(heard[1..], expected);
    assert_eq!(summary["only_game"]["moves"], json!([4, 0, 5, 1, 6]));
}

#[test]
fn a_bot_that_dials_in_is_told_a_loss_and_a_draw() {
    for (opponent, moves, verdict) in [
        ("0,1,2", &["1,0\n", "1,1\n"][..], "lose"),
        ("4,2,3,7,8", &["0,0\n", "2,0\n", "1,2\n", "0,1\n"], "draw"),
    ] {
        let mut running = referee(&format!("--x script:{opponent} --o listen://:0")).spawn();
        let heard = converse(Peer::dial(running.port()), moves);
        assert_eq!(
            (heard[1].as_str(), heard[2].as_str(), heard.last().unwrap().as_str()),
            ("O 3x3", "___ ___ ___", verdict)
        );
        running.finish().expect(0);
    }
}

#[test]
fn a_cube_takes_three_numbers() {
    let (summary, heard) = play_as_x(&["0,2,2\n", "1,2,2\n", "2,2,2\n"], "--size 3x3x3");
    assert_eq!((heard[1].as_str(), heard[2].len()), ("X 3x3x3", 27 + 8));
    assert_eq!(summary["only_game"]["moves"], json!([8, 0, 17, 1, 26]));
}

#[test]
fn a_bad_move_is_asked_for_again_and_shows_in_the_record() {
    let (summary, heard) = play_as_x(&["3,0\n", "huh\n", "1,0\n", "0,0\n", "1,1\n", "1,2\n"], "");
    assert_eq!(heard[2..7], ["___ ___ ___", "move", "move", "move", "___ X__ ___"]);
    assert_eq!(results(&summary, "bot"), [1, 0, 0, 0]);
    let kinds: Vec<_> = summary["only_game"]["retries"]
        .as_array()
        .unwrap()
        .iter()
        .map(|retry| retry["kind"].clone())
        .collect();
    assert_eq!(kinds, ["out-of-range", "malformed", "overwrite"]);
}

#[test]
fn retries_run_out() {
    assert_eq!(
        faults(&play_as_x(&["a\n", "b\n", "0,-1\n", "1,1\n"], "").0),
        ["bot out-of-range 1"]
    );
    assert_eq!(faults(&play_as_x(&["a\n", "1,1\n"], "--retries 0").0), ["bot malformed 1"]);
}

#[test]
fn a_move_that_arrived_is_judged_before_the_hang_up() {
    let (summary, _) = play_as_x(&["1,0\n", "1,1\n", "1,2"], "");
    assert_eq!(
        results(&summary, "bot"),
        [1, 0, 0, 0],
        "the end of the stream completes the winning move"
    );
    let (summary, _) = play_as_x(&["1,0\n", "1,1"], "");
    assert_eq!(faults(&summary), ["bot disconnected 1"]);
    assert_eq!(summary["only_game"]["moves"], json!([3, 0, 4, 1]));
}

#[test]
fn a_second_move_is_out_of_turn_but_not_after_the_last() {
    assert_eq!(faults(&play_as_x(&["1,0\n1,1\n"], "").0), ["bot out-of-turn 1"]);
    assert_eq!(faults(&play_as_x(&["1,0\n\n", "1,1\n", "1,2\n2,2\n"], "").0), [""; 0]);
}

#[test]
fn a_board_bot_on_tcp_may_hang_up_after_each_reply() {
    let bot = Server::tcp(|mut peer| {
        _ = peer.line().map(|line| peer.send(play_first(line.trim_matches('|'))))
    });
    let summary =
        referee(&format!("--x bot=board+{} --o builtin:first --games 4 --swap", bot.tcp_url()))
            .json();
    assert_eq!(results(&summary, "bot"), [2, 0, 2, 0]);
}
