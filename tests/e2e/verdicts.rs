//! The arbiter's verdicts on `board` bots over HTTP.

use crate::support::*;
use serde_json::{Value, json};

fn as_o(bot: &Server, options: &str) -> Value {
    referee(&format!("--x builtin:first --o bot={} {options}", bot.url())).json()
}

#[test]
fn the_published_bot_ties_itself_in_one_distinct_game() {
    let (bot, folder) = (fragment_bot(), Folder::new());
    let output =
        referee(&format!("--x {0} --o {0} --games 100 --record {1}", bot.url(), folder.path("r")))
            .run();
    output.expect(0).says(&["1 distinct game", "--openings", "audit"]);
    let games = folder.games("r");
    assert_eq!(games.len(), 100);
    assert_ne!(games[0]["x"], games[0]["o"]);
    assert!(
        games
            .iter()
            .all(|game| game["result"] == "tie"
                && game["moves"] == json!([2, 1, 0, 6, 3, 4, 7, 5, 8]))
    );
}

#[test]
fn the_published_bot_has_its_known_strength() {
    let bot = fragment_bot();
    let summary =
        referee(&format!("--x bot={} --o builtin:random --games 2000 --seed 1", bot.url())).json();
    // Three quarters, within four standard deviations.
    assert!(results(&summary, "bot")[0].abs_diff(1500) < 78, "{summary}");
    let summary =
        referee(&format!("--x bot={} --o builtin:perfect --games 200 --swap", bot.url())).json();
    assert_eq!(results(&summary, "bot")[0], 0);
}

#[test]
fn each_wrong_board_has_its_kind_and_its_evidence() {
    for (reply, kind) in [
        ("|XXXXXXXXX|", "refused"),
        ("|OOOOOOOOO|", "refused"),
        ("<html>", "malformed"),
        ("", "malformed"),
        ("|XO        |", "malformed"),
        ("|O        |", "overwrite"),
        ("|OO       |", "overwrite"),
        ("| O       |", "erased"),
        ("|         |", "erased"),
        ("|X        |", "no-move"),
        ("|XOO      |", "many-moves"),
        ("|XXX      |", "many-moves"),
        ("|XX       |", "wrong-mark"),
    ] {
        let summary = as_o(&Server::board(move |_| reply.into()), "--games 3");
        assert_eq!(faults(&summary), [format!("bot {kind} 3")], "{reply}");
        assert_eq!(
            (results(&summary, "bot"), results(&summary, "first")),
            ([0, 0, 0, 3], [3, 0, 0, 0])
        );
        let example = &summary["faults"][0]["example"];
        assert_eq!((&example["ply"], &example["board"]), (&json!(2), &json!("X        ")));
        assert_eq!(example["reply"].as_str().unwrap_or_default(), reply);
    }
}

#[test]
fn a_trimmed_board_is_malformed_and_the_message_says_so() {
    let bot = Server::board(|board| play_first(board).trim().into());
    referee(&format!("--x builtin:first --o {}", bot.url())).run().expect(0).says(&[
        "sent no move",
        "trimmed",
        "referee check",
    ]);
}

#[test]
fn every_spelling_of_a_board_is_the_same_move() {
    let spellings: [fn(String) -> String; 11] = [
        |board| board,
        |board| format!("|{board}|"),
        |board| format!("{board}\n"),
        |board| format!("|{board}|\r\n"),
        |board| format!("\u{feff}|{board}|"),
        |board| board.to_lowercase(),
        |board| board.replace(' ', "_"),
        |board| board.replace(' ', "."),
        |board| board.replace(' ', "-"),
        |board| format!("\"{board}\""),
        |board| format!("\u{feff}\"|{}|\"\n", board.to_lowercase()),
    ];
    for spell in spellings {
        // The last free cell, so that the board starts with spaces.
        let bot = Server::board(move |board| {
            spell(with_mark(board, board.rfind(' ').unwrap(), mover(board)))
        });
        let summary = referee(&format!("--x {} --o script:4,0", bot.url())).json();
        assert_eq!(
            summary["only_game"]["moves"],
            json!([8, 4, 7, 0, 6]),
            "{}",
            spell("X O".into())
        );
    }
}

#[test]
fn each_failure_to_answer_has_its_kind() {
    let long = "x".repeat(65 * 1024);
    let cases = [
        (http_reply(500, "|XO       |"), "http-status"),
        (
            b"HTTP/1.1 302 Found\r\nLocation: /else\r\nContent-Length: 0\r\n\r\n".to_vec(),
            "http-status",
        ),
        (http_reply(500, &long), "http-status"),
        (http_reply(200, &long), "oversized"),
        (format!("HTTP/1.1 200 OK\r\n\r\n{long}").into(), "oversized"),
        // reqwest reads about 400 KiB of a head before it gives up.
        (format!("HTTP/1.1 200 OK\r\nX: {}", long.repeat(16)).into(), "oversized"),
        (format!("HTTP/1.1 200 OK\r\nX: {long}").into(), "disconnected"),
        (Vec::new(), "disconnected"),
        (b"HTTP/1.1 200 OK\r\nContent-Length: 11\r\n\r\n|XO".to_vec(), "disconnected"),
        (b"|XO       |\n".to_vec(), "malformed"),
    ];
    for (response, kind) in cases {
        let bot = Server::tcp(move |mut peer| _ = peer.request().map(|_| peer.send(&response)));
        assert_eq!(faults(&as_o(&bot, "--games 2")), [format!("bot {kind} 2")]);
    }
}

#[test]
fn a_win_on_the_last_cell_is_a_win_and_nobody_is_asked_after_it() {
    let script = [0, 2, 4, 7, 8];
    let bot = Server::board(move |board| with_mark(board, script[board.matches('X').count()], 'X'));
    let game = &referee(&format!("--x {} --o script:1,3,5,6", bot.url())).json()["only_game"];
    assert_eq!(
        (&game["moves"], &game["result"]),
        (&json!([0, 1, 2, 3, 4, 5, 7, 6, 8]), &json!("x"))
    );
}

#[test]
fn a_larger_board_is_described_in_the_query_after_what_was_there() {
    let bot = Server::http(|request| {
        let board = request.board();
        let rest = format!("&size=3x4&k=3&turn={}&exact=1", mover(&board));
        let is_right = request.target.starts_with("/a%20b?mine=1&board=%7C")
            && request.target.ends_with(&rest);
        http_reply(
            if is_right && !request.target.contains('+') { 200 } else { 400 },
            &play_first(&board),
        )
    });
    let summary = referee(&format!(
        "--x '{0}/a b?mine=1' --o '{0}/a b?mine=1' --size 3x4 --exact",
        bot.url()
    ))
    .json();
    // X holds 0, 4 and 8: the first column.
    assert_eq!(summary["only_game"]["moves"], json!([0, 1, 2, 3, 4, 5, 6, 7, 8]));
    assert_eq!(summary["only_game"]["result"], "x");
}

#[test]
fn a_late_reply_is_never_taken_for_the_next_move() {
    let asked = std::sync::atomic::AtomicBool::new(false);
    let bot = Server::board(move |board| {
        if asked.swap(true, std::sync::atomic::Ordering::Relaxed) {
            return play_first(board);
        }
        std::thread::sleep(std::time::Duration::from_millis(2500));
        "|XXXXXXXXX|".into()
    });
    assert_eq!(faults(&as_o(&bot, "--games 5 --timeout 2s --wait 0s")), ["bot timeout 1"]);
}

#[test]
fn a_silent_bot_is_withdrawn_from_that_seat_only() {
    let bot = Server::tcp(|mut peer| {
        while let Some(request) = peer.request().filter(|request| mover(&request.board()) == 'X') {
            peer.send(http_reply(200, &play_first(&request.board())));
        }
    });
    let summary = as_o(&bot, "--games 20 --swap --withdraw-after 3");
    assert_eq!(faults(&summary), ["bot disconnected 3", "bot withdrawn 7"]);
    assert_eq!(results(&summary, "bot"), [10, 0, 0, 10]);
}

#[test]
fn the_clock_runs_over_the_whole_game() {
    let bot = MockServer::start("http", "sleep=1000");
    let play = |clock: &str| {
        faults(
            &referee(&format!("--x builtin:first --o bot={} --clock {clock}", bot.address)).json(),
        )
    };
    assert_eq!(play("2500ms"), ["bot timeout 1"], "three moves of a second");
    assert_eq!(play("2500ms+5s"), [""; 0]);
}

#[test]
fn time_for_which_the_referee_is_stopped_is_not_the_bots() {
    use rustix::process::Signal;
    let (asked, wait_until_asked) = std::sync::mpsc::sync_channel(9);
    let bot = Server::board(move |board| {
        let _ = asked.send(());
        std::thread::sleep(std::time::Duration::from_millis(100));
        play_first(board)
    });
    let running =
        referee(&format!("--x builtin:first --o {} --timeout 2s --format json", bot.url())).spawn();
    wait_until_asked.recv().unwrap();
    running.signal(Signal::STOP);
    std::thread::sleep(std::time::Duration::from_millis(2500));
    running.signal(Signal::CONT);
    assert_eq!(faults(&running.finish().expect(0).json()), [""; 0]);
}
