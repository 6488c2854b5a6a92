//! What is concluded from a run's games: each figure and verdict, in a case where it must say no.

use crate::support::*;
use serde_json::{Value, json};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

/// It takes a free cell by chance, and fails one move in `one_in`.
fn flaky_bot(one_in: u64) -> Server {
    let asked = AtomicU64::new(0);
    Server::http(move |request| {
        let roll = asked.fetch_add(1, SeqCst).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let roll = (roll ^ (roll >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 20;
        let board = request.board();
        let free: Vec<usize> = board.match_indices(' ').map(|(cell, _)| cell).collect();
        let cell = free[(roll / one_in) as usize % free.len()];
        let status = if roll.is_multiple_of(one_in) { 500 } else { 200 };
        http_reply(status, &with_mark(&board, cell, mover(&board)))
    })
}

fn first_moves(options: &str) -> Vec<u64> {
    let folder = Folder::new();
    let run = format!("--x builtin:first --o builtin:first --swap {options} --record");
    referee(&run).arg(&folder.path("r")).run();
    folder.games("r").iter().step_by(2).map(|game| game["moves"][0].as_u64().unwrap()).collect()
}

#[test]
fn a_test_alternates_seats_and_so_fails_a_bot_against_itself() {
    let test = "--x new=builtin:greedy --o old=builtin:greedy --sprt 0,20 --alpha 0.001 --seed 1";
    referee(test).run().expect(1).says(&["The bots alternate seats"]);
}

#[test]
fn one_seat_claims_no_superiority() {
    let run = "--x new=builtin:greedy --o old=builtin:greedy --games 200 --seed 1";
    let comparison = referee(run).json()["comparison"].take();
    assert_eq!((&comparison["los_percent"], &comparison["only_seat"]), (&Value::Null, &json!("x")));

    let folder = Folder::new();
    let roster =
        folder.write("r", "[[bot]]\nname = 'new'\naddress = 'builtin:greedy'\nseats = 'x'");
    let test = referee("--x new --o builtin:greedy --sprt 0,20 --seed 1 --roster").arg(&roster);
    test.expect_refusal(&["new", "cannot take both seats", "--sprt"]);
}

#[test]
fn generated_openings_are_shuffled_and_a_file_is_when_asked_or_tested() {
    let folder = Folder::new();
    let file = format!("--openings {}", folder.write("o", "0\n1\n2\n3\n4\n5\n6\n7\n8\n"));
    let in_order: Vec<u64> = (0..9).collect();
    assert_eq!(first_moves(&format!("{file} --seed 1")), in_order);
    let tested = format!("{file} --sprt 0,5 --games 18");
    for options in ["--openings all:1", &format!("{file} --shuffle"), &tested] {
        let [mut one, again, two] =
            [1, 1, 2].map(|seed| first_moves(&format!("{options} --seed {seed}")));
        assert!(one == again && one != two && one != in_order, "{options}: {one:?}");
        one.sort_unstable();
        assert_eq!(one, in_order);
    }
}

#[test]
fn bots_that_both_forfeit_are_compared_as_the_table_has_them() {
    let (folder, bot) = (Folder::new(), flaky_bot(30));
    let bots = format!("--x new={0} --o old={0}", bot.url());
    let record = folder.path("r");
    let new = referee(&format!("{bots} --swap --games 600 --record {record}")).json();
    let old = referee(&format!("report {record} --subject old")).json();
    let elo = |summary: &Value| summary["comparison"]["elo"].as_f64().unwrap();
    assert!(results(&new, "new")[3] > 30 && results(&new, "old")[3] > 30);
    assert!((elo(&new) + elo(&old)).abs() < 1e-9);
    assert!(elo(&new).abs() < new["comparison"]["elo_error"].as_f64().unwrap(), "{new}");
    referee(&format!("{bots} --sprt -50,0")).run().expect(0);
}

#[test]
fn no_test_passes_on_the_opponents_forfeits() {
    let test = format!("--x builtin:random --o {} --sprt 0,50 --seed 1", flaky_bot(8).url());
    referee(&test).run().expect(1).says(&["leaves out forfeited games"]);
}

#[test]
fn the_odd_game_is_mentioned() {
    let run = "--x builtin:first --o builtin:random --swap --games 21 --seed 1";
    referee(run).run().says(&["Left out of that figure: 1 game with no counted game in the other"]);
    assert_eq!(referee(run).json()["comparison"]["left_out"]["unpaired"], 1);
}

#[test]
fn a_rare_variation_does_not_make_repeats_count() {
    let folder = Folder::new();
    let openings = folder.write("o", "4 0\n0 4\n");
    for (fails, odd_question) in [(true, 0), (true, 40), (false, 0), (false, 40)] {
        let asked = AtomicU64::new(0);
        let bot = Server::http(move |request| match asked.fetch_add(1, SeqCst) == odd_question {
            true if fails => http_reply(500, "oops"),
            true => http_reply(200, &play_first(&request.board())),
            false => http_reply(200, &play_soundly(&request.board())),
        });
        let test = format!("--x {} --o builtin:first --openings {openings} --sprt 0,5", bot.url());
        let output = referee(&test).run().expect(4).says(&["keep repeating 2 pairs"]);
        assert!(!output.stdout.contains("--openings") && !output.stdout.contains("Unfinished"));
    }
}

#[test]
fn ratings_are_on_the_scale_of_a_match() {
    let run = "tournament builtin:perfect builtin:greedy --openings random:1 --games 500 --seed 1";
    let summary = referee(run).json();
    assert_eq!(results(&summary, "perfect"), [467, 533, 0, 0]);
    // `ordo -W` gives these games ±104.6 and a first move of 153.3, with 202 points to our 200.24.
    let figures = [&summary["standings"][0]["elo"], &summary["first_move_elo"]];
    for (figure, ordo) in figures.into_iter().zip([104.6, 153.3]) {
        assert!((figure.as_f64().unwrap() - ordo * 200.24 / 202.0).abs() < 0.3, "{figure}");
    }
}

#[test]
fn a_win_by_forfeit_goes_only_to_a_bot_that_can_move() {
    let broken = Server::board(|_| "nonsense".into()).url();
    let against = |o: &str| referee(&format!("--x a={broken} --o b={o} --games 10"));
    let summary = against(&broken).json();
    assert_eq!([results(&summary, "a"), results(&summary, "b")], [[0, 0, 0, 10]; 2]);
    let output = against(&broken).run().says(&["never moved", "Never made a legal move", "trial"]);
    assert!(!output.stdout.contains("--openings"));
    for sound in [&Server::board(play_first).url(), &mock("quiz", ""), "builtin:first"] {
        assert_eq!(results(&against(sound).json(), "b"), [10, 0, 0, 0], "{sound}");
    }
}

#[test]
fn bots_that_never_moved_change_no_rating() {
    let broken = Server::board(|_| "nonsense".into()).url();
    let sound = "tournament builtin:first script:8,7,6 script:4,2,6,1 --openings all:1";
    let (alone, all) =
        (referee(sound).json(), referee(&format!("{sound} {broken} {broken}")).json());
    let column = |summary: &Value, key: &str| -> Vec<Value> {
        summary["standings"].as_array().unwrap().iter().map(|row| row[key].clone()).collect()
    };
    assert_eq!(column(&all, "elo"), [column(&alone, "elo"), vec![Value::Null; 2]].concat());
    assert_eq!(column(&all, "points")[3..], [0.0, 0.0]);
    assert_eq!(column(&all, "never_moved"), [false, false, false, true, true]);
}

#[test]
fn a_gate_can_fail_on_missing_games_but_not_pass() {
    let folder = Folder::new();
    let run = "--x builtin:perfect --o builtin:first --games 6 --seed 1 --record";
    referee(run).arg(&folder.path("r")).run().expect(0);
    let cut =
        folder.write("cut", folder.read("r").split_inclusive('\n').take(2).collect::<String>());
    let report = |gate: &str| referee(&format!("report {cut} {gate}")).run();
    report("--max-losses 0").expect(4).says(&["Undecided --max-losses", "the run lacks 5 games"]);
    report("--subject first --min-score 90%").expect(1);
    report("").expect(0);
}

#[test]
fn a_gate_does_not_pass_on_a_few_counted_games() {
    let asked = AtomicU64::new(0);
    let dying = Server::board(move |board| match asked.fetch_add(1, SeqCst) {
        0 | 1 => play_first(board),
        _ => "oops".into(),
    });
    let run = format!("--x script:0,4,8 --o {} --games 50 --max-losses 0 --wait 0s", dying.url());
    referee(&run).run().expect(4).says(&["only 1 of its 50 games could be counted"]);
}

#[test]
fn a_report_exits_as_the_run_did() {
    let runs = [
        ("--sprt 0,50", 1),
        ("--sprt 0,50 --subject greedy", 0),
        ("--sprt 0,5 --games 4", 4),
        ("--games 20 --max-losses 0", 1),
        ("--games 20 --subject greedy --max-forfeits 0", 0),
    ];
    in_parallel(runs, |(options, code)| {
        let folder = Folder::new();
        let run = format!("--x builtin:random --o builtin:greedy --seed 1 {options} --record");
        let played = referee(&run).arg(&folder.path("r")).run().expect(code);
        assert_eq!(
            referee("report").arg(&folder.path("r")).run().expect(code).stdout,
            played.stdout
        );
    });
}

#[test]
fn shards_of_different_bots_are_named_and_a_new_password_is_no_change() {
    let (folder, port) = (Folder::new(), Server::board(play_first).port);
    let shard = |index: u8, name: &str, password: &str, level: &str| {
        let bot = format!("ai=http://me:{password}@127.0.0.1:{port}/?level={level}");
        let run = format!("--x {bot} --o builtin:first --games 4 --seed 1 --shard {index}/2");
        referee(&run).arg("--record").arg(&folder.path(name)).run().expect(0);
        assert!(!folder.read(name).contains(password) && !folder.read(name).contains(level));
        folder.path(name)
    };
    let first = shard(1, "first", "opensesame", "easy");
    let report = |second: String| referee(&format!("report {first} {second}"));
    assert_eq!(report(shard(2, "same", "swordfish", "easy")).json()["changed_bots"], json!([]));
    let changed = report(shard(2, "other", "opensesame", "expert")).run().expect(0);
    changed.says(&[
        "warning: ai is not the same in",
        "address or roster entry",
        "two versions: ai.",
    ]);
    report(folder.path("other")).arg("--max-forfeits=0").run().expect(4);
}

#[test]
fn no_gate_passes_on_a_record_in_which_a_bot_changed() {
    let folder = Folder::new();
    let play = referee("--x ai=builtin:first --o builtin:first --max-losses 0 --record");
    play.arg(&folder.path("r")).run().expect(0);
    // As format 2 marked the games of a bot that had changed before a resume.
    let marked = folder.read("r").replace("\"result\"", "\"changed\":[\"x\"],\"result\"");
    let report = referee("report").arg(&folder.write("r", marked)).run().expect(4);
    report.says(&["two versions: ai.", "ai changed during the run"]);
}

#[test]
fn conflicting_copies_are_named_and_pass_no_gate_in_either_order() {
    let (folder, games) = (Folder::new(), AtomicU64::new(0));
    let bot = Server::board(move |board| match board.trim() {
        "" => with_mark(board, if games.fetch_add(1, SeqCst) == 4 { 4 } else { 0 }, 'X'),
        _ => play_soundly(board),
    });
    let [old, new] = ["old", "new"].map(|name| {
        let run =
            format!("--x {} --o builtin:first --games 3 --seed 1 --wait 0s --record", bot.url());
        referee(&run).arg(&folder.path(name)).run().expect(0);
        folder.path(name)
    });
    let [one, other] = [[&old, &new], [&new, &old]].map(|[first, second]| {
        let report = referee(&format!("report {first} {second} --max-losses 0")).run().expect(4);
        report.says(&["different copies of 1 game: 2.", "the records disagree"]).stdout
    });
    assert_eq!(one, other);
}
