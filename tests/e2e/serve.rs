//! `referee serve`, seen by hand-written clients and by a second referee.

use crate::support::*;

fn serve(bot: &str, on: &str) -> (Running, u16) {
    let mut running = referee(&format!("serve {bot} --on {on}")).spawn();
    let port = running.port();
    (running, port)
}

/// The status and the body.
fn get(port: u16, target: &str) -> (String, String) {
    let mut peer = Peer::dial(port);
    peer.send(format!("GET {target} HTTP/1.0\r\n\r\n"));
    let lines: Vec<String> = std::iter::from_fn(|| peer.line()).collect();
    (lines[0].split(' ').nth(1).unwrap().into(), lines.last().unwrap().clone())
}

#[test]
fn each_http_preset_answers_as_its_originals_do() {
    let cases = [
        ("board", "/?board=%7CXX+OO++++%7C", "200", "|XXXOO    |"),
        ("board", "/any?board=%7CX+++%7C&size=2x2&k=2", "200", "|XO  |"),
        ("board", "/?board=%7CXXX++++++%7C", "200", "|XXXXXXXXX|"),
        ("board", "/", "200", "|XXXXXXXXX|"),
        ("board", "/?board=%7CXXXOO++++%7C", "200", "|OOOOOOOOO|"),
        ("plain", "/?board=x++++++++", "200", "xo       "),
        ("plain", "/?board=ox+++++++", "200", "oxo      "),
        ("plain", "/?board=xxx++++++", "400", "no game has 0 X and 3 O"),
        ("tttm", "/move?gid=1&size=5&playing=X&moves=X-0-0_O-0-1", "200", "Move:X-0-2"),
        (
            "tttm",
            "/move?size=3&playing=O&moves=X-0-0_O-0-0",
            "200",
            "Error:cell 0 is already taken",
        ),
    ];
    for (preset, target, status, body) in cases {
        let (_server, port) = serve("builtin:first", &format!("{preset}+http://127.0.0.1:0"));
        let (got_status, got_body) = get(port, target);
        assert!(
            got_status == status && (got_body == body || status == "400"),
            "{target}: {got_status} {got_body:?}"
        );
    }
}

#[test]
fn a_served_bot_plays_as_it_does_directly_in_every_protocol() {
    let board = "--size 6x6 --k 5";
    let play = |bot: &str| {
        referee(&format!("--x script:0,7,14,22,29,35,5,6 --o bot={bot} {board} --games 2")).json()["standings"].clone()
    };
    let inner = [mock("quiz", ""), mock("gomocup", ""), "builtin:first".into()];
    let expected = play("builtin:first");
    for (on, dial) in [
        ("http://127.0.0.1:0", "http://127.0.0.1"),
        ("plain+http://127.0.0.1:0", "plain+http://127.0.0.1"),
        ("tttm+http://127.0.0.1:0", "tttm+http://127.0.0.1"),
        ("listen://:0", "tcp://"),
        ("board+listen://:0", "board+tcp://"),
        ("apl+listen://:0", "apl+tcp://"),
        ("gomocup+listen://:0", "gomocup+tcp://"),
    ] {
        in_parallel(&inner, |bot| {
            let (_server, port) = serve(&format!("{bot} {board}"), on);
            assert_eq!(play(&format!("{dial}:{port}")), expected, "{bot} on {on}");
        });
    }
    for protocol in ["quiz", "board", "gomocup"] {
        let program = env!("CARGO_BIN_EXE_referee");
        assert_eq!(
            play(&format!(
                "'{protocol}+exec:\"{program}\" serve builtin:first --on {protocol}+stdio {board}'"
            )),
            expected
        );
    }
}

#[test]
fn a_served_bot_joins_a_server_for_each_game_and_leaves_with_it() {
    for protocol in ["quiz", "apl", "board"] {
        let mut host = referee(&format!(
            "--x bot={protocol}+listen://:0 --o builtin:random --games 5 --format json"
        ))
        .spawn();
        let guest =
            referee(&format!("serve builtin:perfect --on {protocol}+tcp://:{}", host.port()))
                .spawn();
        let [wins, ties, ..] = results(&host.finish().expect(0).json(), "bot");
        assert_eq!(wins + ties, 5, "{protocol}");
        guest.finish().expect(0);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_served_bot_has_the_system_check_on_a_silent_server() {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = server.local_addr().unwrap().port();
    let _guest = referee(&format!("serve builtin:first --on quiz+tcp://:{port}")).spawn();
    let (_silent, guest) = server.accept().unwrap();
    let ends = format!("0100007F:{:04X} 0100007F:{port:04X}", guest.port());
    eventually("a keep-alive timer", || {
        let sockets = std::fs::read_to_string("/proc/net/tcp").unwrap();
        let timer = sockets.lines().find(|line| line.contains(&ends));
        timer
            .and_then(|line| line.split_whitespace().nth(5))
            .is_some_and(|it| it.starts_with("02:"))
    });
}

#[test]
fn a_brain_on_stdio_answers_a_manager() {
    let mut brain = referee("serve builtin:greedy --on gomocup+stdio").spawn();
    let own_four = "1,2,1\n2,2,1\n3,2,1\n4,2,1\n0,2,2\n0,0,2\n2,0,2\n4,0,2\n";
    brain.type_in(&format!("START 3\r\nstart 9\rINFO folder x\nWHAT\nBOARD\n{own_four}DONE\nTAKEBACK 5,2\nTURN 0,0\nRESTART\nEND\nABOUT\n"));
    let output = brain.finish().expect(0).stdout;
    let first_words: Vec<_> =
        output.split_terminator("\r\n").map(|line| line.split(' ').next().unwrap()).collect();
    assert_eq!(first_words, ["ERROR", "OK", "UNKNOWN", "5,2", "OK", "ERROR", "OK"]);
}

#[test]
fn a_fault_of_the_served_bot_is_not_passed_on_as_a_move() {
    let (mut server, port) = serve(&mock("quiz", "quirk=off-board"), "http://127.0.0.1:0");
    assert_eq!(get(port, "/?board=%7C+++++++++%7C").0, "502");
    server.wait_for("off the 3x3 board");
}

#[test]
fn what_cannot_be_served_is_refused() {
    for (arguments, phrase) in [
        ("builtin:first --on https://localhost:1", "plain HTTP"),
        ("builtin:first --on exec:cat", "gomocup+stdio"),
        ("apl+tcp://:1 --on http://localhost:1", "cannot start from a position"),
        ("apl+tcp://:1 --on apl+tcp://:2", "cannot play X"),
        ("builtin:perfect --on listen://:0 --size 9x9 --k 5", "16"),
        ("builtin:first --on listen://:0 --size 9x9", "give --k"),
    ] {
        referee(&format!("serve {arguments}")).expect_refusal(&[phrase]);
    }
    let taken = Server::board(play_first);
    referee(&format!("serve builtin:first --on {}", taken.url())).run().expect(3).says(&["in use"]);
}

#[test]
fn a_served_brain_gets_its_managers_limits_and_goes_by_its_own_name() {
    let mut brain =
        referee(&format!("serve ada={} --on gomocup+stdio --trace", mock("gomocup", ""))).spawn();
    brain.type_in("ABOUT\nstart 15 15\nINFO timeout_turn 20000\nINFO timeout_match 90000\nINFO max_memory 7\nINFO time_left 80000\nBEGIN\n");
    brain.type_in(
        "INFO time_left 70000\nTURN 5,5\nRESTART\nINFO rule 2\nBEGIN\nINFO rule 1\nBEGIN\nEND\n",
    );
    let output = brain.finish().expect(0).says(&[
        r#"ada <- "INFO timeout_turn 20000\r\nINFO timeout_match 90000\r\nINFO rule 0\r\nINFO max_memory 7\r\nINFO time_left 80000\r\nBEGIN"#,
        r#"ada <- "INFO time_left 70000\r\nTURN 5,5"#,
    ]);
    let lines: Vec<_> = output.stdout.lines().collect();
    assert!(
        lines[0].starts_with("name=\"ada\", ")
            && lines[5].starts_with("ERROR ada does not play rule 2"),
        "{lines:?}"
    );
    assert_eq!([&lines[1..5], &lines[6..]].concat(), ["OK", "0,0", "1,0", "OK", "0,0"]);
}

#[test]
fn tttm_wins_with_four_on_its_larger_boards() {
    let (_server, port) = serve("builtin:greedy", "tttm+http://127.0.0.1:0");
    for size in [5, 7] {
        let three_in_a_row =
            format!("/move?size={size}&playing=X&moves=X-0-0_O-4-4_X-0-1_O-2-3_X-0-2_O-3-0");
        assert_eq!(get(port, &three_in_a_row).1, "Move:X-0-3");
        let play = |k: &str| {
            referee(&format!(
                "--x tttm+http://127.0.0.1:{port} --o builtin:first --size {size}x{size} {k}"
            ))
            .json()
        };
        assert_eq!([&play("")["k"], &play("--k 3")["k"]], [4, 3]);
    }
}

#[test]
fn a_served_brain_plays_renju_if_its_bot_can() {
    // X has 1 to 3, 5 and 6 of the second row, and the first row is full: 4,1 would make six.
    let first_row = (0..15).map(|x| format!("{x},0,{}\n", if x % 3 == 1 { 1 } else { 2 }));
    let second_row = [1, 2, 3, 5, 6].map(|x| format!("{x},1,1\n"));
    let stones: String = first_row.chain(second_row).chain(["0,1,2\n14,14,1\n".into()]).collect();
    let answer = |bot: &str, rule: u8| {
        let mut brain = referee(&format!("serve {bot} --on gomocup+stdio")).spawn();
        brain.type_in(&format!("START 15\nINFO rule {rule}\nBOARD\n{stones}DONE\nEND\n"));
        brain.finish().expect(0).stdout.lines().last().unwrap().to_string()
    };
    assert_eq!([answer("builtin:first", 0), answer("builtin:first", 4)], ["4,1", "7,1"]);
    assert!(answer(&mock("board", ""), 4).contains("cannot carry --rules renju"));
}
