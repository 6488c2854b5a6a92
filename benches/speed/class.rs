//! How long a class takes to grade, and what the sandbox adds to a launch.

use crate::measure::{median, referee, verdict};
use std::fs;

pub fn class() {
    const BOTS: usize = 30;
    const LAUNCHES: u32 = 200;
    let folder = tempfile::tempdir().expect("a temporary folder");
    let write = |name: String, text: &str| {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().expect("it has a folder")).expect("the folder is made");
        fs::write(&path, text).expect("the file is written");
        path
    };
    for bot in 0..BOTS {
        write(format!("{bot}/bot.py"), "def move(board): return sum(board, []).index(None)");
    }
    let roster = write("r.toml".into(), "[[bot]]\neach = '*/bot.py'\naddress = 'python:bot.py'");
    let run = referee(&format!("grade --roster {roster:?} --sandbox"));
    let grades = run.summary()["grades"].as_array().cloned().unwrap_or_default();
    assert!(grades.len() == BOTS && grades.iter().all(|grade| grade["commonest_fault"].is_null()));
    let is_met = verdict(run.seconds < 60.0, "under 60 s");
    println!("  {BOTS} Python functions graded in the sandbox: {:.1} s{is_met}", run.seconds);

    // On a board of one cell, each game is one launch and one move.
    let games = format!(
        "--x 'board+exec:sh -c \"read b; echo X\"' --o builtin:first --size 1x1 --games {LAUNCHES}"
    );
    let milliseconds = |options: &str| {
        let run = referee(&format!("{games} {options}"));
        run.seconds * 1e3 / run.moves()
    };
    let added = median((0..5).map(|_| milliseconds("--sandbox") - milliseconds("")).collect());
    println!(
        "  the sandbox adds {added:.1} ms to a launch{}",
        verdict(added < 10.0, "under 10 ms")
    );
}
