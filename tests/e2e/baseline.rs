//! `audit --save` and `--baseline`.

use crate::support::*;

const SAMPLE: &str = include_str!("../../fixtures/baseline.json");
const SAMPLE_AUDIT: &str = "audit builtin:first --size 2x3 --k 3";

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
    let (saved, compared) = (folder.read("baseline.json"), format!("--baseline {path}"));
    audit(&[("        X", 7), ("    X    ", 1)], &compared)
        .expect(1)
        .says(&["....X.... O now plays 0,1 and leaves a loss, not a tie"]);
    audit(&[("        X", 8)], &compared).expect(1).says(&["........X O now forfeits here"]);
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
fn saving_a_bot_that_varies_warns() {
    let folder = Folder::new();
    let save = format!("--size 2x3 --k 3 --seed 1 --save {}", folder.path("baseline.json"));
    referee(&format!("audit builtin:random {save}")).run().expect(0).says(&["the bot varies"]);
    assert_eq!(referee(&format!("audit builtin:first {save}")).run().expect(0).stderr, "");
}

#[test]
fn a_file_that_could_pass_anything_expect_refusal() {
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
