//! `referee report` on the sample under `fixtures/`, as it is and after being tampered with.

use crate::support::{Folder, Referee, faults, in_parallel, referee, results, untimed};
use serde_json::Value;

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/sample");
const RECORD: &str = include_str!("../../fixtures/sample/record.jsonl");

fn report(options: &str) -> Referee {
    referee(&format!("report {options}")).arg(&format!("{SAMPLE}/record.jsonl"))
}

fn rerun() -> Referee {
    referee("tournament --roster").arg(&format!("{SAMPLE}/roster.toml"))
}

/// Counted from the lines of the record.
#[track_caller]
fn assert_sample_standings(summary: &Value) {
    assert_eq!(results(summary, "bottom"), [5, 1, 2, 0]);
    assert_eq!(results(summary, "first"), [6, 1, 1, 0]);
    assert_eq!(results(summary, "echo"), [0, 0, 0, 8]);
    assert_eq!(faults(summary), ["echo no-move 8"]);
}

#[test]
fn the_sample_record_and_its_roster_give_the_same_standings() {
    assert_sample_standings(&report("").json());
    assert_sample_standings(&rerun().json());
}

#[test]
fn the_sample_record_resumes() {
    let folder = Folder::new();
    folder.write("whole", RECORD);
    let cut = folder.write("cut", &RECORD[..RECORD.len() / 2]);
    assert_sample_standings(&rerun().arg("--resume").arg("--record").arg(&cut).json());
    assert_eq!(untimed(folder.games("cut")), untimed(folder.games("whole")));
}

#[test]
fn a_record_reads_and_resumes_however_an_editor_saved_it() {
    let but_the_last_game = &RECORD[..=RECORD.trim_end().rfind('\n').unwrap()];
    let editors: [fn(&str) -> String; 4] = [
        |text| format!("\u{feff}{text}"),
        |text| text.replace('\n', "\r\n"),
        |text| format!("\n{}", text.replace('\n', "\n \n")),
        |text| text.trim_end().into(),
    ];
    in_parallel(editors, |save| {
        let folder = Folder::new();
        assert_sample_standings(&referee("report").arg(&folder.write("r", save(RECORD))).json());
        let path = folder.write("r", save(but_the_last_game));
        rerun().arg("--resume").arg("--record").arg(&path).run().expect(0);
        assert_sample_standings(&referee("report").arg(&path).json());
    });
}

#[test]
fn an_edited_record_is_refused_at_its_line() {
    let edits = [
        (1, r#""format":1"#, r#""format":4"#, "upgrade referee"),
        (1, r#""format":1"#, r#""format":0"#, "`format` has been changed"),
        (1, r#""k":3"#, r#""k":4"#, "nobody can get 4 in a row"),
        (1, r#""name":"echo""#, r#""name":"first""#, "`bots` has been changed"),
        (4, r#""result":"x""#, r#""result":"o""#, r#"it says "o", but its moves give "x""#),
        (2, "[4,0,", "[4,4,", "cell 4 is already taken"),
        (2, "[4,0,", "[4,9,", "cell 9 is off the board"),
        (2, r#""x":"first""#, r#""x":"echo""#, "the schedule has first as X and bottom as O"),
        (2, r#""game":1"#, r#""game":13"#, "no game of that number"),
        (2, r#""game":1"#, r#""game":7"#, "does not start from its opening"),
        (4, r#""faults""#, r#""retries""#, "stop before the game is over"),
        (4, r#""bot":"echo""#, r#""bot":"first""#, "a bot or a move that is not in the game"),
        (4, r#""board":""#, r#""board":"X"#, "shows a board that is not the game's"),
        (4, r#""returned":""#, r#""cell":9,"returned":""#, "shows a board that is not the game's"),
        (3, "}", "", "this is not a game"),
        (13, "{", "", "this is not a game"),
    ];
    in_parallel(edits, |(number, old, new, phrase)| {
        let mut lines: Vec<String> = RECORD.lines().map(Into::into).collect();
        lines[number - 1] = lines[number - 1].replacen(old, new, 1);
        let folder = Folder::new();
        let path = folder.write("r", lines.join("\n"));
        let phrases = [&format!("{path} line {number}:"), phrase];
        referee("report").arg(&path).expect_refusal(&phrases);
        rerun().arg("--resume").arg("--record").arg(&path).expect_refusal(&phrases);
    });
}

#[test]
fn a_torn_last_line_is_left_out_with_a_warning() {
    let folder = Folder::new();
    let report =
        referee("report --format json").arg(&folder.write("r", &RECORD[..RECORD.len() - 9]));
    let output = report.run().expect(0).says(&["is cut short", "1 game, from game 12"]);
    assert_eq!(output.json()["games"], 11);
}

#[test]
fn one_game_is_shown_move_by_move() {
    let phrases = ["Game 4: echo as X, bottom as O", "1. X 1,1", "2. O 0,0", "board unchanged"];
    report("--game 4").run().expect(0).says(&phrases);
    let line: Value = serde_json::from_str(RECORD.lines().nth(4).unwrap()).unwrap();
    assert_eq!(report("--game 4").json(), line);
    report("--game 13").expect_refusal(&["no game 13 among the 12"]);
}

#[test]
fn pgn_has_x_as_white_and_the_result_after_a_blank_line() {
    let pgn = report("--format pgn").run().expect(0).stdout;
    let game = "[Round \"4\"]\n[White \"echo\"]\n[Black \"bottom\"]\n[Result \"0-1\"]\n\n0-1\n\n";
    assert!(pgn.contains(game), "{pgn}");
    assert_eq!(pgn.matches("[Event ").count(), 12);
}

#[test]
fn sgf_holds_flat_boards_only() {
    let sgf = report("--format sgf").run().expect(0).stdout;
    assert_eq!(sgf.lines().count(), 12);
    assert!(sgf.contains("GN[9]PB[bottom]PW[echo]RE[B+F];B[ba])\n"), "{sgf}");
    let folder = Folder::new();
    let cube = referee("--x builtin:first --o builtin:first --size 3x3x3 --record");
    cube.arg(&folder.path("r")).run().expect(0);
    referee("report --format sgf").arg(&folder.path("r")).expect_refusal(&["flat boards"]);
}
