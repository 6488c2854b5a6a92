//! Who plays whom, how many at once, and what becomes of bots that are broken.

use crate::support::{
    Folder, MockServer, Referee, Server, eventually, faults, free_port, http_reply, mock_entry,
    mover, play_first, referee, results, untimed, with_mark,
};
use serde_json::{Value, json};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

fn entry(name: &str, address: &str, keys: &str) -> String {
    format!("[[bot]]\nname = '{name}'\naddress = '{address}'\n{keys}\n")
}

/// Records to the file `record`.
fn tournament(folder: &Folder, entries: &[String], options: &str) -> Referee {
    let roster = folder.write("roster", entries.concat());
    referee(&format!("tournament {options} --roster '{roster}' --record"))
        .arg(&folder.path("record"))
}

/// Each ordered pair that played, as `x-o games`.
fn pairings(summary: &Value) -> Vec<String> {
    let text = |pairing: &Value| {
        format!("{}-{} {}", pairing["x"], pairing["o"], pairing["games"]).replace('"', "")
    };
    let mut pairings: Vec<_> = summary["pairings"].as_array().unwrap().iter().map(text).collect();
    pairings.sort();
    pairings
}

#[test]
fn every_ordered_pair_plays_whatever_their_protocols() {
    let entries = [("a", "http+http"), ("b", "quiz+listen"), ("c", "board+exec")]
        .map(|(name, place)| mock_entry(name, place, ""));
    let summary = tournament(&Folder::new(), &entries, "--games 3 --concurrency 3").json();
    assert_eq!(pairings(&summary), ["a-b 3", "a-c 3", "b-a 3", "b-c 3", "c-a 3", "c-b 3"]);
    // Each takes the lowest free cell, so X always wins and nothing parts them.
    for standing in summary["standings"].as_array().unwrap() {
        let figures = [&standing["rank"], &standing["as_x"]["wins"], &standing["as_o"]["losses"]];
        assert_eq!(figures, [1, 6, 6]);
    }
}

#[test]
fn a_gauntlet_plays_one_bot_against_the_rest() {
    let run = "tournament a=builtin:first b=builtin:first c=builtin:first --games 2 --gauntlet";
    assert_eq!(pairings(&referee(run).arg("b").json()), ["a-b 2", "b-a 2", "b-c 2", "c-b 2"]);
    referee(run).arg("d").expect_refusal(&["--gauntlet names no bot"]);
}

#[test]
fn a_bot_with_one_seat_plays_only_that_and_the_table_ranks_by_share() {
    let entries = [("a", ""), ("b", ""), ("c", ""), ("opener", "seats = 'x'")]
        .map(|(name, keys)| entry(name, "builtin:first", keys));
    let folder = Folder::new();
    let summary = tournament(&folder, &entries, "").json();
    assert_eq!(results(&summary, "opener"), [3, 0, 0, 0]);
    assert_eq!(results(&summary, "a"), [2, 0, 3, 0]);
    let [first, second] = [0, 1].map(|place| &summary["standings"][place]);
    assert_eq!((&first["name"], &first["as_o"]["games"]), (&json!("opener"), &json!(0)));
    assert_eq!([&first["share"], &second["share"]], [1.0, 0.4]);
    assert_eq!(summary["ranked_by"], "share");
    referee("report").arg(&folder.path("record")).run().expect(0).says(&["by share"]);
}

#[test]
fn a_bot_that_cannot_play_on_the_board_is_left_out() {
    let run = referee("tournament a=builtin:first b=builtin:first five=gomocup+exec:cat");
    let output = run.arg("--format=json").run().expect(0).says(&["five", "pairings are skipped"]);
    assert_eq!(pairings(&output.json()), ["a-b 1", "b-a 1"]);
}

#[test]
fn each_bot_is_asked_as_much_at_once_as_its_limit_allows_and_no_more() {
    let bots = [1, 3].map(|limit| {
        let (asked, most) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
        let peak = most.clone();
        let server = Server::board(move |board| {
            most.fetch_max(asked.fetch_add(1, SeqCst) + 1, SeqCst);
            // The bot with one game at a time never waits here, so the two cannot deadlock.
            eventually("a full load", || most.load(SeqCst) >= limit);
            // Gives a request too many the chance to overlap.
            std::thread::sleep(Duration::from_millis(2));
            asked.fetch_sub(1, SeqCst);
            play_first(board)
        });
        (entry(&format!("takes {limit}"), &server.url(), &format!("concurrency = {limit}")), peak)
    });
    let mut entries = bots.clone().map(|(entry, _)| entry).to_vec();
    entries.extend(["a", "b"].map(|name| entry(name, "builtin:random", "")));
    let options = "--games 6 --concurrency 16 --timeout 2m --wait 0s";
    let summary = tournament(&Folder::new(), &entries, options).json();
    assert_eq!((&summary["games"], &summary["faults"]), (&json!(72), &json!([])));
    assert_eq!(bots.map(|(_, peak)| peak.load(SeqCst)), [1, 3]);
}

#[test]
fn the_other_pairs_finish_while_a_slow_bot_thinks() {
    let may_answer = Arc::new(AtomicBool::new(false));
    let shared = may_answer.clone();
    let slow = Server::board(move |board| {
        eventually("leave to answer", || shared.load(SeqCst));
        play_first(board)
    });
    let mut entries = vec![entry("slow", &slow.url(), "timeout = '5m'")];
    entries.extend(["a", "b", "c"].map(|name| entry(name, "builtin:random", "")));
    let folder = Folder::new();
    folder.write("record", "");
    let running = tournament(&folder, &entries, "--games 20 --concurrency 4 --wait 0s").spawn();
    eventually("the 120 games of the quick bots", || folder.read("record").lines().count() == 121);
    may_answer.store(true, SeqCst);
    running.finish().expect(0);
    assert_eq!(folder.games("record").len(), 240);
}

#[test]
fn when_both_bots_are_down_both_forfeit_and_neither_scores() {
    let entries = [
        entry("web", &format!("http://127.0.0.1:{}", free_port()), ""),
        entry("lines", &format!("tcp://127.0.0.1:{}", free_port()), ""),
        entry("lost", "exec:./no-such-program", ""),
        entry("up", "builtin:first", ""),
    ];
    let folder = Folder::new();
    let run = tournament(&folder, &entries, "--games 6 --withdraw-after 4 --format json");
    let summary = run.run().expect(0).says(&["web (", "lines (", "lost ("]).json();
    assert_eq!(results(&summary, "up"), [36, 0, 0, 0]);
    for name in ["web", "lines", "lost"] {
        assert_eq!(results(&summary, name), [0, 0, 0, 36], "{name}");
    }
    assert_eq!(folder.games("record").iter().filter(|game| game["result"] == "none").count(), 36);
}

#[test]
fn a_bot_is_withdrawn_only_from_the_seat_in_which_it_is_silent() {
    let bot = Server::tcp(|mut peer| {
        while let Some(request) = peer.request().filter(|request| request.board() != "         ") {
            peer.send(http_reply(200, &play_first(&request.board())));
        }
    });
    let run = format!("tournament shy={} builtin:first --games 5 --withdraw-after", bot.url());
    let summary = referee(&run).arg("2").json();
    assert_eq!(faults(&summary), ["shy disconnected 2", "shy withdrawn 3"]);
    assert_eq!(results(&summary, "shy"), [0, 0, 5, 5]);
    assert_eq!(faults(&referee(&run).arg("0").json()), ["shy disconnected 5"]);
}

#[test]
fn five_broken_bots_among_thirty_change_no_honest_result() {
    let honest: Vec<String> = (0..25)
        .map(|number| {
            let server = Server::board(move |board| {
                let free: Vec<usize> = board.match_indices(' ').map(|(cell, _)| cell).collect();
                let cell = free[number * number % 23 % free.len()];
                with_mark(board, cell, mover(board))
            });
            entry(&format!("honest {number}"), &server.url(), "timeout = '2m'")
        })
        .collect();
    let broken = [
        ("timeout", MockServer::start("http", "quirk=silent"), "timeout = '100ms'"),
        ("overwrite", MockServer::start("quiz", "quirk=taken from=1"), ""),
        ("disconnected", MockServer::start("quiz", "quirk=hang-up"), ""),
        ("oversized", MockServer::start("board", "quirk=endless-line"), ""),
    ];
    let mut everyone = honest.clone();
    for (place, (name, server, keys)) in broken.iter().enumerate() {
        everyone.insert(7 * place, entry(name, &server.address, keys));
    }
    everyone.push(entry("unreachable", &format!("http://127.0.0.1:{}", free_port()), ""));

    let honest_games = |entries: &[String]| {
        let folder = Folder::new();
        let summary = tournament(&folder, entries, "--concurrency 16").json();
        let mut games = untimed(folder.games("record"));
        games
            .retain(|game| ["x", "o"].iter().all(|seat| game[seat].to_string().contains("honest")));
        games.iter_mut().for_each(|game| game["game"] = Value::Null);
        games.sort_by_cached_key(Value::to_string);
        (games, summary, folder)
    };
    let (alone, summary_alone, _) = honest_games(&honest);
    let (among_broken, summary, folder) = honest_games(&everyone);
    assert_eq!((alone.len(), &summary["games"]), (25 * 24, &json!(30 * 29)));
    assert_eq!(alone, among_broken);
    for name in (0..25).map(|number| format!("honest {number}")) {
        let [wins, ties, losses, _] = results(&summary_alone, &name);
        assert_eq!(results(&summary, &name), [wins + 10, ties, losses, 0]);
    }
    // Each broken bot is named after its fault.
    for fault in summary["faults"].as_array().unwrap() {
        assert!(fault["kind"] == fault["bot"] || fault["kind"] == "withdrawn", "{fault}");
    }
    let table = referee("report").arg(&folder.path("record")).run().expect(0).stdout;
    let cross_table =
        table.split_once("Cross table").unwrap().1.split_once("Results by").unwrap().0;
    assert_eq!(cross_table.matches("honest").count(), 25);
    assert!(cross_table.lines().all(|line| line.chars().count() <= 80), "{table}");
}
