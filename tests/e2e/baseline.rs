//! `audit --save` and `--baseline`.

use crate::audit::replayed;
use crate::support::*;

const SAMPLE: &str = include_str!("../../fixtures/baseline.json");
const SAMPLE_AUDIT: &str = "audit builtin:first --size 2x3 --k 3";

/// The terminal wraps long cells.
const UNWRAPPED: &str = "--format markdown";

#[test]
fn only_a_worse_move_fails_and_a_failure_is_not_saved() {
    let folder = Folder::new();
    let path = folder.path("baseline.json");
    let audit = |exceptions, options: &str| {
        let bot = sound_bot_except(exceptions).url();
        referee(&format!("audit {bot} --samples 1 --save {path} {options}")).run()
    };
    // It can already be beaten, after X takes the last cell.
    audit(&[("        X", 7)], "").expect(0);
    let (saved, compared) =
        (folder.read("baseline.json"), format!("--baseline {path} {UNWRAPPED}"));
    audit(&[("        X", 7), ("    X    ", 1)], &compared)
        .expect(1)
        .says(&["....X.... | O | now plays 0,1 and leaves a loss, not a tie"]);
    audit(&[("        X", 8)], &compared).expect(1).says(&["........X | O | now forfeits here"]);
    assert_eq!(folder.read("baseline.json"), saved);
    audit(&[("        X", 5), ("    X    ", 8)], &compared).expect(0);
    assert_ne!(folder.read("baseline.json"), saved);
}

#[test]
fn the_file_is_stable_and_reads_the_same_from_windows() {
    let folder = Folder::new();
    referee(&format!("{SAMPLE_AUDIT} --save {}", folder.path("new.json"))).run().expect(0);
    assert_eq!(folder.read("new.json"), SAMPLE);
    let path = folder.write("windows.json", format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n")));
    let positions = format!("any of the {} positions", SAMPLE.matches("plays").count());
    referee(&format!("{SAMPLE_AUDIT} --baseline {path}")).run().expect(0).says(&[&positions]);
}

#[test]
fn a_bot_that_never_moves_replaces_no_baseline() {
    let folder = Folder::new();
    let path = folder.write("baseline.json", SAMPLE);
    for (status, file) in [(404, &path), (200, &path), (500, &folder.path("new.json"))] {
        let bot = Server::http(move |_| http_reply(status, "not here")).url();
        let cause = if status == 404 { "check the path" } else { "never m" };
        referee(&format!("audit {bot} --save {file}")).run().expect(3).says(&[cause]);
    }
    assert_eq!(folder.read("baseline.json"), SAMPLE);
    assert!(!std::fs::exists(folder.path("new.json")).unwrap());
}

#[test]
fn a_baseline_without_a_move_passes_no_bot() {
    let folder = Folder::new();
    let text = r#"{"baseline": 1, "size": "2x3", "k": 3, "exact": false, "positions":
        {"......": {"plays": [], "leaves": "forfeit", "worst": "forfeit"}}}"#;
    let audit = referee(&format!("{SAMPLE_AUDIT} --baseline {}", folder.write("b", text)));
    audit.run().expect(3).says(&["never moved in the baseline"]);
}

#[test]
fn a_file_that_could_pass_anything_is_refused() {
    let folder = Folder::new();
    let damaged = [
        (SAMPLE.replace("\"baseline\": 1", "\"baseline\": 2"), "has format 2"),
        (SAMPLE.replace("2x3", "3x3"), "is for 3x3"),
        (SAMPLE.replacen("\"tie\"", "\"draw\"", 1), "line 7"),
        (SAMPLE.replace("\"......\"", "\"      \""), "no 2x3 position"),
        (SAMPLE[..200].into(), "is not a baseline"),
    ];
    for (text, reason) in damaged {
        let path = folder.write("baseline.json", text);
        referee(&format!("{SAMPLE_AUDIT} --baseline {path}")).expect_refusal(&[&path, reason]);
    }
    let empty = r#"{"baseline": 1, "size": "2x3", "k": 3, "exact": false, "positions": {}}"#;
    let path = folder.write("baseline.json", empty);
    referee(&format!("{SAMPLE_AUDIT} --baseline {path}")).run().expect(3);
}

/// Audits a sound bot with the exceptions `now` against the baseline of one with `before`.
fn compared(
    before: &'static [(&str, usize)],
    now: &'static [(&str, usize)],
    options: &str,
) -> Output {
    let folder = Folder::new();
    let [before, now] = [before, now].map(|exceptions| sound_bot_except(exceptions).url());
    let path = folder.path("baseline.json");
    referee(&format!("audit {before} --samples 1 --save {path}")).run().expect(0);
    referee(&format!("audit {now} --samples 1 --baseline {path} {options}")).run()
}

/// It opens in a corner, and can be beaten in one line there.
const CORNER: [(&str, usize); 2] = [("         ", 0), ("X   O    ", 1)];
const OLD: &[(&str, usize)] = &[CORNER[0], CORNER[1], ("XXO O    ", 8), ("        X", 7)];
/// It opens in the centre, which is as good, and goes wrong more often after that.
const NEW: &[(&str, usize)] = &[
    ("         ", 4),
    ("O   X    ", 8),
    ("O O X   X", 3),
    ("OO  X   X", 3),
    ("O   X O X", 1),
    ("O  OX   X", 1),
    ("        X", 7),
];

#[test]
fn an_equally_good_move_into_worse_lines_fails_and_the_change_comes_first() {
    let output = compared(OLD, NEW, UNWRAPPED).expect(1).says(&[
        "......... | X | now plays 1,1 and loses",
        "0,0 | 0,0 0,1 0,2 1,0 1,1 1,2 2,0 2,1 2,2",
        "4 blunders in lines that the baseline never reached",
        "with `--save` in place of `--baseline`",
    ]);
    let second_heading = output.stdout.lines().filter(|line| !line.is_empty()).nth(1);
    assert_eq!(second_heading, Some("### Worse than the baseline in 1 position"));
    let audit = compared(OLD, NEW, "--format json").expect(1).json();
    assert_eq!(audit["regressions"][0]["played_before"], serde_json::json!([0]));
    let game = replayed(&audit);
    assert_eq!((&game["moves"][0], &game["result"]), (&4.into(), &"o".into()));
    assert_eq!(game["moves"], audit["gates"][0]["example"]["moves"]);
}

#[test]
fn a_pass_lists_what_got_better_and_gives_no_advice_on_accepting() {
    let output = compared(OLD, &CORNER, UNWRAPPED).expect(0).says(&[
        "Better than the baseline",
        "........X | O | now plays 1,1 and leaves a tie, not a loss",
        "can no longer be beaten from here",
    ]);
    assert!(!output.stdout.contains("--save"));
    compared(NEW, OLD, UNWRAPPED).expect(0).says(&["......... | X | now plays 0,0 and loses"]);
}

#[test]
fn a_mistake_outside_a_partial_baseline_is_undecided() {
    let folder = Folder::new();
    let path = folder.path("baseline.json");
    referee(&format!("audit builtin:first --max-positions 5 --save {path}")).run().expect(0);
    let output = referee(&format!("audit builtin:first --baseline {path}")).run();
    output.expect(4).says(&["the baseline covers too little"]);
}
