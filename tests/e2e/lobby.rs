//! `referee lobby`.

use crate::support::*;
use serde_json::json;

fn open(options: &str) -> (Running, u16) {
    let mut lobby = referee(&format!("lobby --on listen://:0 --format json {options}")).spawn();
    let port = lobby.port();
    (lobby, port)
}

/// Dials, and returns with the mark that it is told.
fn call(port: u16) -> (Peer, char) {
    let mut peer = Peer::dial(port);
    peer.line();
    let mark = peer.line().unwrap().chars().next().unwrap();
    (peer, mark)
}

/// Plays the lowest free cell, checking that it appears as `mark`. Returns the verdict.
fn play((mut peer, mark): (Peer, char), hello: &str) -> String {
    peer.send(format!("{hello}\n"));
    let (mut state, mut played) = (String::new(), None);
    while let Some(line) = peer.line() {
        if line == "move" {
            let cell = *played.insert(state.find('_').unwrap());
            peer.send(format!("{},{}\n", cell / 4, cell % 4));
        } else {
            assert!(
                played.take().is_none_or(|cell| line[cell..].starts_with(mark)),
                "{mark} in {line}"
            );
            state = line;
        }
    }
    state
}

fn play_together(callers: Vec<((Peer, char), &'static str)>) -> Vec<String> {
    let players: Vec<_> = callers
        .into_iter()
        .map(|(caller, hello)| std::thread::spawn(move || play(caller, hello)))
        .collect();
    players.into_iter().map(|player| player.join().unwrap()).collect()
}

#[test]
fn players_are_paired_as_they_dial_and_named_by_their_hello() {
    let folder = Folder::new();
    let (mut lobby, port) = open(&format!("--games 2 --record {}", folder.path("r")));
    assert_eq!(
        play_together(vec![(call(port), "hello my name is Ada"), (call(port), "\x1b[31m bo ")]),
        ["win", "lose"]
    );
    lobby.wait_for("Points");
    play_together(vec![(call(port), "Ada"), (call(port), "Ada")]);
    let output = lobby.finish().expect(0);
    let names: Vec<_> =
        folder.games("r").iter().map(|game| json!([game["x"], game["o"]])).collect();
    assert_eq!(names, [json!(["Ada", "\x1b[31m bo"]), json!(["Ada", "Ada (2)"])]);
    assert!(!output.stderr.contains('\x1b'));
    assert_eq!(
        referee(&format!("report {}", folder.path("r"))).json()["standings"],
        output.json()["standings"]
    );
}

#[test]
fn two_hundred_players_finish_among_fifty_that_stay_silent() {
    let (lobby, port) = open("--games 100 --hello-timeout 1h");
    let mut silent = Vec::new();
    std::thread::scope(|scope| {
        for index in 0..200 {
            if index % 4 == 0 {
                silent.push(Peer::dial(port));
            }
            scope.spawn(move || {
                assert!(["win", "lose"].contains(&play(call(port), &format!("p{index}")).as_str()))
            });
        }
    });
    let summary = lobby.finish().expect(0).json();
    assert_eq!((summary["standings"].as_array().unwrap().len(), faults(&summary)), (200, vec![]));
}

#[test]
fn two_players_that_were_told_the_same_mark_still_meet() {
    let (lobby, port) = open("--games 1");
    let [first, _silent, third] = [call(port), call(port), call(port)];
    assert_eq!((first.1, third.1), ('X', 'X'));
    let mut verdicts = play_together(vec![(first, "a"), (third, "b")]);
    verdicts.sort();
    assert_eq!(verdicts, ["lose", "win"]);
    lobby.finish().expect(0);
}

#[test]
fn the_house_plays_whoever_is_left_waiting_but_not_one_who_has_gone() {
    let (lobby, port) = open("--games 1 --house builtin:perfect --house-after 2s");
    call(port).0.send("gone\n\n");
    assert_eq!(play(call(port), "perfect"), "lose");
    let summary = lobby.finish().expect(0).json();
    assert_eq!(
        (results(&summary, "perfect"), results(&summary, "perfect (2)")),
        ([1, 0, 0, 0], [0, 0, 1, 0])
    );
}

#[test]
fn silent_callers_are_sent_away_when_time_or_room_runs_out() {
    let (_lobby, port) = open("--hello-timeout 100ms");
    assert_eq!(call(port).0.line(), None);
    let (lobby, port) = open("--games 1 --max-connections 4 --hello-timeout 1h");
    let mut silent: Vec<_> = (0..10).map(|_| call(port).0).collect();
    assert_eq!(silent[0].line(), None);
    play_together(vec![(call(port), "a"), (call(port), "b")]);
    lobby.finish().expect(0);
}

#[test]
fn a_player_that_stalls_forfeits_and_columns_may_come_first() {
    let (lobby, port) = open(
        "--games 1 --house builtin:first --house-after 0s --coordinates col,row --timeout 2s --size 3x4",
    );
    let (mut peer, _) = call(port);
    peer.send("slow\n");
    while peer.line().unwrap() != "move" {}
    peer.send("3,1\n");
    let summary = lobby.finish().expect(0).json();
    assert_eq!(
        (&summary["only_game"]["moves"], faults(&summary)),
        (&json!([7, 0]), vec!["slow timeout 1".into()])
    );
}
