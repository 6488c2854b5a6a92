//! `--rules`: Ultimate, gravity, renju and caro, from the command line.

use crate::audit::replayed;
use crate::human::play as play_by_hand;
use crate::schemas::{assert_valid_record, validate};
use crate::support::{Folder, Referee, Server, faults, in_parallel, referee};
use serde_json::{Value, json};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

const RULE_SETS: [&str; 4] = ["ultimate", "gravity", "renju", "caro"];
const FIRST: &str = "--x builtin:first --o builtin:first";

/// X has two open twos that meet at 7,7, and is to move.
const BEFORE_A_DOUBLE_THREE: &str = "7,5 0,0 7,6 0,2 5,7 0,4 6,7 0,6";

/// A match in which two scripts play these moves in turn.
fn scripted(options: &str, moves: &[usize]) -> Referee {
    let script = |seat: usize| {
        let cells: Vec<_> = moves.iter().skip(seat).step_by(2).map(usize::to_string).collect();
        cells.join(",")
    };
    referee(&format!("--x x=script:{} --o o=script:{} {options}", script(0), script(1)))
}

#[test]
fn a_forbidden_move_forfeits_and_the_sentence_says_why() {
    let cases: [(&str, &[usize], &str); 7] = [
        ("ultimate", &[0, 40], "4,4, but the top left small board (rows 0-2, columns 0-2) was due"),
        (
            "ultimate",
            &[0, 1, 3, 9, 27, 2, 6, 10, 30, 11, 33, 18],
            "O has won the top left small board",
        ),
        ("gravity", &[38, 3], "0,3, but the mark would float; in column 3 it falls to 4,3"),
        ("gravity --size 2x4", &[4, 0, 1], "in column 1 it falls to 1,1"),
        ("renju", &[110, 0, 111, 2, 82, 4, 97, 6, 112], "7,7, but it makes a double three"),
        ("renju", &[105, 0, 106, 2, 107, 4, 109, 6, 110, 8, 108], "makes an overline"),
        ("renju", &[105, 0, 107, 2, 109, 4, 111, 6, 108], "makes a double four"),
    ];
    in_parallel(cases, |(rules, moves, sentence)| {
        let summary = scripted(&format!("--rules {rules}"), moves).json();
        let fault = &summary["only_game"]["faults"][0];
        assert_eq!((&fault["kind"], &fault["ply"]), (&json!("forbidden"), &json!(moves.len())));
        assert!(fault["message"].as_str().unwrap().contains(sentence), "{fault}");
        validate("summary", &summary).unwrap();
    });
}

#[test]
fn ultimate_without_a_line_goes_to_the_side_with_more_boards_and_says_so() {
    let reference: Value =
        serde_json::from_str(include_str!("../../fixtures/reference/ultimate.json")).unwrap();
    let games = reference["games"].as_array().unwrap();
    let game = games.iter().find(|game| game["scores"] == json!([3, 4])).unwrap();
    let moves: Vec<usize> = serde_json::from_value(game["moves"].clone()).unwrap();
    let output = scripted("--rules ultimate", &moves).run().expect(0);
    output.says(&["o wins in", "the small boards decide: X has 3 and O has 4."]);
}

#[test]
fn every_rule_set_is_played_recorded_resumed_and_reported() {
    in_parallel(RULE_SETS, |rules| {
        let folder = Folder::new();
        let bots = "builtin:first builtin:random builtin:greedy --openings random:3 --games 2";
        let run = |rules: &str, file: &str| {
            let record = folder.path(file);
            referee(&format!(
                "tournament {bots} --rules {rules} --seed 1 --resume --record {record}"
            ))
        };
        let summary = run(rules, "whole").json();
        assert_eq!((&summary["format"], &summary["rules"]), (&json!(2), &json!(rules)));
        assert_eq!((&summary["games"], faults(&summary).len()), (&json!(12), 0));
        validate("summary", &summary).unwrap();
        let record = folder.read("whole");
        assert!(record.starts_with("{\"format\":2,"));
        assert_valid_record(&record);
        folder.write("half", &record[..record.len() / 2]);
        assert_eq!(run(rules, "half").json()["standings"], summary["standings"]);
        let reported = referee("report").arg(&folder.path("whole")).json();
        assert_eq!(reported["standings"], summary["standings"]);
        run("plain", "whole").expect_refusal(&[&format!("`rules` is {rules}, not plain")]);
        let passed_off = folder.write("old", record.replacen("\"format\":2", "\"format\":1", 1));
        referee("report").arg(&passed_off).expect_refusal(&["`format` has been changed"]);
    });
    let plain = referee(&format!("{FIRST} --rules plain")).json();
    assert_eq!((&plain["format"], plain.get("rules")), (&json!(1), None));
}

#[test]
fn a_wrong_mix_is_refused_with_what_would_be_right() {
    let cases = [
        ("--rules gravity --size 4x4x4", "needs a flat board, not 4x4x4; give a --size such as"),
        ("--rules gravity --size 3x3", "give --k from 1 to 3"),
        ("--rules ultimate --size 4x4", "is played on 9x9, not 4x4"),
        ("--rules ultimate --k 4", "leave out --k"),
        ("--rules renju --exact", "leave out --exact"),
        ("--rules renju --size 5x5", "at least 6x6"),
        ("--rules caro --k 4", "is won by 5 in a row"),
        ("--rules caro --size 5x5x5", "leave out --size for 15x15"),
        ("--rules chess", "ultimate, gravity, renju, caro"),
        ("--rules gravity --max-blunders 0", "at most 16 cells"),
        (
            "--rules gravity --opening 3 --notation cells",
            "would float; in column 3 it falls to 5,3; write columns",
        ),
        ("--rules ultimate --opening '0 40'", "top left small board"),
    ];
    in_parallel(cases, |(options, phrase)| {
        referee(&format!("{FIRST} {options}")).expect_refusal(&[phrase]);
    });
    referee("--x builtin:perfect --o builtin:first --rules gravity")
        .expect_refusal(&["use builtin:search"]);
}

#[test]
fn a_bot_whose_protocol_cannot_carry_the_rules_is_refused_before_play() {
    let was_called = Arc::new(AtomicBool::new(false));
    let flag = was_called.clone();
    let bot = Server::tcp(move |_| flag.store(true, Relaxed)).tcp_url();
    let runs = [
        format!("--x builtin:first --o {bot}"),
        format!("audit {bot}"),
        format!("check {bot}"),
        "lobby --on listen://:0".into(),
        "serve builtin:first --on listen://:0".into(),
    ];
    in_parallel(runs, |run| {
        referee(&format!("{run} --rules ultimate"))
            .expect_refusal(&["cannot carry --rules ultimate"]);
    });
    assert!(!was_called.load(Relaxed));
}

#[test]
fn openings_follow_the_rules() {
    // The reference counts 238 positions after three moves, and 720 sequences of two.
    assert_eq!(referee(&format!("{FIRST} --rules gravity --openings all:3")).json()["games"], 238);
    assert_eq!(referee(&format!("{FIRST} --rules ultimate --openings all:2")).json()["games"], 720);
    let game =
        referee(&format!("{FIRST} --rules gravity --opening ddc")).json()["only_game"].take();
    assert_eq!(game["moves"].as_array().unwrap()[..3], [38, 31, 37]);
}

#[test]
fn gravity_on_a_small_board_is_solved_and_audited() {
    let small = "--rules gravity --size 4x4";
    let ties =
        referee(&format!("--x builtin:perfect --o builtin:perfect {small} --games 4")).json();
    assert_eq!(ties["standings"][0]["ties"], 4);
    let audit = referee(&format!("audit builtin:first {small} --samples 2")).json();
    assert_eq!([&audit["finding"], &audit["certainty"]], ["beatable", "proof"]);
    assert_eq!(replayed(&audit)["moves"], audit["shortest_loss"]);
    validate("audit", &audit).unwrap();
    // From a separate enumeration, in which the opponent picks any column that has room.
    assert_eq!(
        audit["as_x"]["against_uniform_random"],
        json!({"win": "677/1152", "tie": "451/1728", "loss": "523/3456"})
    );
    let folder = Folder::new();
    let (tiny, path) = ("--rules gravity --size 3x4 --k 3", folder.path("baseline"));
    referee(&format!("audit builtin:first {tiny} --save {path}")).run().expect(0);
    referee(&format!("audit builtin:first {tiny} --baseline {path}")).run().expect(0);
    referee(&format!("audit builtin:random {tiny} --seed 1 --baseline {path}")).run().expect(1);
    referee(&format!("audit builtin:first --size 3x4 --baseline {path}"))
        .expect_refusal(&["is for 3x4, gravity"]);
    let unsolved = referee("audit builtin:first --rules ultimate --max-positions 50").run();
    unsolved.expect(0).says(&["too large to solve"]);
}

#[test]
fn a_person_drops_marks_into_columns() {
    let arguments = "--x human --o script:4,9 --rules gravity --size 3x4 --k 3";
    let (output, games) = play_by_hand(arguments, "0\n0\n0\n9\n0,1\n1\n2\n3\n3\n");
    assert_eq!(games[0]["moves"].as_array().unwrap()[..5], [8, 4, 0, 9, 5]);
    assert!(games[0]["faults"].is_null());
    output.says(&["Type a move as a column", "O played column 0.", "column 0 is full. Try again."]);
}

#[test]
fn a_person_sees_the_small_board_that_is_due_and_forbidden_points() {
    let (output, _) = play_by_hand("--x human --o script:30 --rules ultimate", "4,4\n8,8\n");
    let output = output.says(&["not allowed: the top left small board"]);
    assert!(
        output.stderr.contains("0  *  *  * │ .  .  . │ .  .  .      *  .  ."),
        "{}",
        output.stderr
    );
    let renju =
        format!("--x human --o builtin:first --rules renju --opening '{BEFORE_A_DOUBLE_THREE}'");
    let (output, _) = play_by_hand(&renju, "7,7\n");
    output.says(&[
        "7 . . . . . X X # .",
        "# is forbidden to X",
        "not allowed: it makes a double three",
    ]);
}

#[test]
fn psq_is_written_column_first_from_1_and_read_as_an_opening() {
    let folder = Folder::new();
    let record = folder.path("record");
    let game = scripted("--size 6x7 --k 2 --opening 9", &[9, 0, 10]);
    game.arg("--record").arg(&record).run().expect(0);
    let psq = referee(&format!("report {record} --format psq")).run().expect(0).stdout;
    let points: Vec<_> =
        psq.lines().map(|line| line.rsplit_once(',').map_or(line, |it| it.0)).collect();
    assert_eq!(points, ["Piskvorky 7x6, 11:11", "3,2", "1,1", "4,2", "x", "o", "-1"]);

    let book = "\u{feff}Piskvorky 7x6, 11:11, 0\r\n3,2,0\r\n1,1,15\r\na.exe\r\nb.exe\r\n-1\r\n";
    let opened = |text: &str, options: &str| {
        referee(&format!("{FIRST} {options} --openings")).arg(&folder.write("book.psq", text))
    };
    let game = opened(book, "--size 6x7").json()["only_game"].take();
    assert_eq!(
        (&game["moves"].as_array().unwrap()[..2], &game["forced"]),
        (&[json!(9), json!(0)][..], &json!(2))
    );
    assert_eq!(opened(&format!("{book}{}", &book[3..]), "--size 6x7").json()["games"], 2);
    opened(book, "--rules renju").expect_refusal(&["line 1: this game is on \"7x6\", not 15x15"]);
    opened(&book.replace("3,2,0", "3;2"), "--size 6x7")
        .expect_refusal(&["line 2:", "is not a move"]);
    opened(&psq, "--size 6x7 --k 2").expect_refusal(&["already over"]);

    let gravity = folder.path("gravity");
    referee(&format!("{FIRST} --rules gravity --record {gravity}")).run().expect(0);
    referee(&format!("report {gravity} --format psq")).expect_refusal(&["try --html"]);
}

#[test]
#[ignore = "slow unless optimised, as .ci/run does"]
fn search_takes_nine_tenths_of_the_points_from_greedy() {
    for rules in RULE_SETS {
        let games = "--swap --games 40 --concurrency 2 --seed 1 --min-score 90% --max-forfeits 0";
        referee(&format!("--x builtin:search --o builtin:greedy --rules {rules} {games}"))
            .run()
            .expect(0);
    }
}

#[test]
fn a_well_known_name_plays_the_same_game_as_the_options_that_it_stands_for() {
    let game = |options: &str| {
        let summary = referee(&format!("{FIRST} {options}")).json();
        ["/rules", "/size", "/k", "/only_game/moves"].map(|path| summary.pointer(path).cloned())
    };
    assert_eq!(game("--rules connect4"), game("--rules gravity"));
    assert_eq!(game("--rules Gomoku"), game("--size 15x15 --k 5"));
    assert_eq!(game("--rules gomoku --size 9x9"), game("--size 9x9"));
}
