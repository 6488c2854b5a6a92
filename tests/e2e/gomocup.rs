//! Gomocup brains.

use crate::support::*;
use serde_json::json;

/// The lines sent to the bot `m`, from the trace.
fn sent(options: &str, mock_options: &str) -> Vec<String> {
    let run = referee(&format!(
        "--x m={} --o builtin:first --trace --wait 0s {options}",
        mock("gomocup", mock_options)
    ))
    .run()
    .expect(0);
    assert!(!run.stdout.contains("referee check"), "{}", run.stdout);
    let writes = run.stderr.lines().filter_map(|line| line.split_once("m <- \""));
    writes
        .flat_map(|(_, text)| text.trim_end_matches('"').split_terminator(r"\r\n"))
        .map(String::from)
        .collect()
}

#[test]
fn a_brain_is_told_the_board_the_limits_and_each_move_column_first() {
    let lines = sent("--size 5x6 --k 5 --exact --timeout 7s", "");
    let expected = [
        "RECTSTART 6,5",
        "INFO timeout_turn 7000",
        "INFO timeout_match 0",
        "INFO rule 1",
        "INFO time_left 2147483647",
        "BEGIN",
        "TURN 1,0",
        "TURN 3,0",
        "TURN 5,0",
        "TURN 1,1",
    ];
    let each_move = lines.iter().filter(|line| line.starts_with("TURN")).count();
    let (first, mut later) = (&lines[..6], lines[6..].to_vec());
    later.retain(|line| line != "INFO time_left 2147483647");
    assert_eq!([first, &later[..4]].concat(), expected);
    assert_eq!(lines.len() - 6 - later.len(), each_move, "the time left comes before every move");
    assert_eq!(lines.last().unwrap(), "END");
}

#[test]
fn an_opening_is_sent_as_a_board_and_a_clock_before_each_move() {
    let lines = sent("--size 6x6 --opening 7,8,20 --clock 1m", "");
    let board = lines.iter().position(|line| line == "BOARD").unwrap();
    assert_eq!(lines[board..board + 6], ["BOARD", "1,1,1", "2,1,2", "2,3,1", "0,0,2", "DONE"]);
    assert_eq!(lines[..3], ["START 6", "INFO timeout_turn 60000", "INFO timeout_match 60000"]);
    assert!(
        lines
            .windows(2)
            .all(|pair| !pair[1].starts_with("TURN") || pair[0].starts_with("INFO time_left "))
    );
}

#[test]
fn a_suggestion_is_confirmed() {
    let mut lines = sent("--size 6x6", "quirk=suggest");
    lines.retain(|line| !line.starts_with("INFO"));
    let begin = lines.iter().position(|line| line == "BEGIN").unwrap();
    assert_eq!(lines[begin + 1..begin + 4], ["PLAY 0,0", "TURN 1,0", "PLAY 2,0"]);
}

#[test]
fn a_brain_lives_through_the_match_unless_it_cannot_restart() {
    // The first process makes the unscored move.
    for (quirk, processes) in [("none", 1), ("no-restart", 5), ("exit-between-games", 5)] {
        let folder = Folder::new();
        let brain = mock("gomocup", &format!("quirk={quirk} pids={}", folder.path("pids")));
        let summary =
            referee(&format!("--x m={brain} --o builtin:first --size 6x6 --games 4 --swap")).json();
        assert_eq!(
            (results(&summary, "m"), folder.read("pids").lines().count()),
            ([2, 0, 2, 0], processes),
            "{quirk}"
        );
    }
}

#[test]
fn a_brain_that_refuses_the_board_forfeits() {
    let brain = r#"'m=gomocup+exec:sh -c "read start; echo ERROR too small; read end"'"#;
    let summary = referee(&format!("--x {brain} --o builtin:first --size 6x6")).json();
    assert_eq!(faults(&summary), ["m refused 1"]);
    assert_eq!(summary["faults"][0]["example"]["reply"], json!("ERROR too small\n"));
}

/// A brain in sh that answers each request with `answer`, and each greeting with `greeting`.
fn scripted(folder: &Folder, greeting: &str, answer: &str, keys: &str) -> String {
    let script = format!(
        "x=0; while read -r word key value; do echo \"$word $key $value\" >> heard; case $word in\n\
        START*|RESTART*) x=0; {greeting};; BEGIN*|TURN*) {answer}; x=$((x + 1));; esac; done"
    );
    folder.write("brain.sh", script);
    let roster = folder.write(
        "r.toml",
        format!("[[bot]]\nname = 'm'\naddress = 'gomocup+exec:sh brain.sh'\n{keys}"),
    );
    format!("--roster {roster} --x m --o builtin:first --size 6x6")
}

#[test]
fn a_brain_may_use_all_the_time_that_it_was_told() {
    let folder = Folder::new();
    let arguments = scripted(&folder, "echo OK", "[ $x = 0 ] && sleep 0.3; echo $x,5", "");
    let play = |options: &str| referee(&format!("{arguments} --timeout 200ms {options}"));
    assert_eq!(results(&play("--margin 1m").json(), "m"), [1, 0, 0, 0]);
    assert!(folder.read("heard").contains("INFO timeout_turn 200\r"));
    play("--margin 1m --max-move-time 200ms").run().expect(1);
    play("").run().expect(0).says(&["within 200ms and a margin of 50ms"]);
    assert_eq!(faults(&play("--margin 0s").json()), ["m timeout 1"]);
}

#[test]
fn the_limit_for_a_move_stays_the_same_while_the_clock_runs_down() {
    let lines = sent("--size 6 --clock 60+0.001 --games 2", "sleep=5");
    assert_eq!(lines[0], "START 6");
    let limits: Vec<_> = lines.iter().filter(|line| line.contains("timeout_turn")).collect();
    assert_eq!(limits, ["INFO timeout_turn 60000"; 2]);
    assert!(lines.iter().any(|line| line.starts_with("INFO time_left 599")), "{lines:?}");
}

#[test]
fn a_brain_has_its_own_settings_clock_and_line_end() {
    let folder = Folder::new();
    let keys = "info = { max_node = 5000, Thread-Num = 1, pondering = false }\nclock = '50s+50ms'\nline_end = 'LF'";
    let summary = referee(&format!(
        "{} --clock 2m --wait 0s",
        scripted(&folder, "printf 'OK\\r'", "echo $x,5", keys)
    ))
    .json();
    assert_eq!(results(&summary, "m"), [1, 0, 0, 0]);
    let expected = "START 6 \nINFO timeout_turn 50000\nINFO timeout_match 50000\nINFO rule 0\nINFO max_node 5000\n\
        INFO thread_num 1\nINFO pondering 0\nINFO time_left 50000\nBEGIN  \n";
    assert_eq!(folder.read("heard")[..expected.len()], *expected);
    for (keys, phrase) in [
        ("info = { rule = 4 }", "sends this itself"),
        ("info = { a = \"1\\nEND\" }", "one line"),
        ("line_end = 'cr'", "\"lf\" or \"crlf\""),
    ] {
        referee(&scripted(&folder, "", "", keys)).expect_refusal(&["line 4", phrase]);
    }
    let quiz = folder.write("q.toml", mock_entry("q", "quiz+exec", "") + "info = { a = 1 }");
    referee(&format!("check q --roster {quiz}")).expect_refusal(&["speak gomocup"]);
}

#[test]
fn stray_lines_before_a_move_are_passed_over_and_its_last_message_is_kept() {
    for place in ["gomocup+exec", "gomocup+tcp", "gomocup+listen"] {
        let folder = Folder::new();
        let roster = folder.write("r.toml", mock_entry("m", place, "quirk=stray"));
        let game = &referee(&format!("--roster {roster} --x builtin:first --o m --size 6x6"))
            .json()["only_game"];
        assert_eq!(game["faults"], json!(null), "{place}");
        assert_eq!(game["messages"].as_array().unwrap()[..2], [json!(""), json!("depth 3")]);
    }
    let folder = Folder::new();
    let arguments = scripted(&folder, "echo ERROR no config; echo OK", "echo $x,5", "");
    assert_eq!(results(&referee(&format!("{arguments} --games 2")).json(), "m"), [2, 0, 0, 0]);
    assert_eq!(folder.read("heard").matches("RESTART").count(), 2, "after the warm-up and game 1");
}

#[test]
fn stray_lines_are_the_evidence_if_no_move_follows() {
    let cases = [
        ("echo ERROR no idea", "ERROR no idea\n", vec!["m refused 1", "m withdrawn 1"]),
        ("echo '3;4'; exit", "3;4\n", vec!["m malformed 2"]),
        // Once it has moved after such a line, that was not its answer.
        ("echo hm; [ $x = 0 ] && echo 0,5", "hm\n", vec!["m timeout 2"]),
    ];
    in_parallel(cases, |(answer, evidence, expected)| {
        let folder = Folder::new();
        let arguments = scripted(&folder, "echo OK", answer, "");
        let summary =
            referee(&format!("{arguments} --games 2 --timeout 2s --withdraw-after 1")).json();
        assert_eq!(faults(&summary), expected);
        assert_eq!(summary["faults"][0]["example"]["reply"], evidence);
    });
}

#[test]
fn a_fault_says_that_the_move_was_written_column_first() {
    let folder = Folder::new();
    let output = referee(&scripted(&folder, "echo OK", "echo 2,5", "")).run().expect(0);
    output.says(&["played 5,2, which X already holds; that is row 5 and column 2, which it wrote column first."]);
}

#[test]
fn a_brain_is_told_the_rule_set() {
    for (rules, number) in [("renju", 4), ("caro", 8), ("caro --exact", 9)] {
        let output = referee(&format!(
            "--x builtin:first --o m={} --rules {rules} --trace",
            mock("gomocup", "")
        ))
        .run();
        output.expect(0).says(&["START 15", &format!(r"INFO rule {number}\r")]);
    }
    referee(&format!("check {} --rules caro", mock("gomocup", ""))).run().expect(0).says(&["caro"]);
    referee(&format!("--x builtin:first --o {} --rules gravity", mock("gomocup", "")))
        .expect_refusal(&["only plain, renju, caro"]);
}
