//! Gomocup brains.

use crate::support::*;
use serde_json::json;

/// The lines sent to the bot `m`, from the trace.
fn sent(options: &str, mock_options: &str) -> Vec<String> {
    let run = referee(&format!(
        "--x m={} --o builtin:first --trace {options}",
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
    assert_eq!(lines[..10], expected);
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
    let lines = sent("--size 6x6", "quirk=suggest");
    let begin = lines.iter().position(|line| line == "BEGIN").unwrap();
    assert_eq!(lines[begin + 1..begin + 4], ["PLAY 0,0", "TURN 1,0", "PLAY 2,0"]);
}

#[test]
fn a_brain_lives_through_the_match_unless_it_cannot_restart() {
    for (quirk, processes) in [("none", 1), ("no-restart", 4), ("exit-between-games", 4)] {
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
