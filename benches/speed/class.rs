//! How long a class takes to grade, and what the sandbox adds to a launch.

use crate::measure::{median, referee, verdict};
use std::fs;

pub fn class() {
    const BOTS: usize = 300;
    const HANGING: usize = 10;
    const LAUNCHES: u32 = 200;
    let folder = tempfile::tempdir().expect("a temporary folder");
    let write = |name: String, text: &str| {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().expect("it has a folder")).expect("the folder is made");
        fs::write(&path, text).expect("the file is written");
        path
    };
    let hand_in = |student: usize, body: &str| {
        write(format!("student_{student}_{student}_bot.py"), &format!("def move(board):\n {body}"))
    };
    let grade = || {
        let run = referee(&format!(
            "grade {:?} --feedback {:?}",
            folder.path(),
            folder.path().join("out")
        ));
        let grades = run.summary()["grades"].as_array().cloned().unwrap_or_default();
        assert_eq!(grades.iter().filter(|grade| grade["right"] == 2651).count(), BOTS);
        run.seconds
    };
    (0..BOTS).for_each(|student| drop(hand_in(student, "return sum(board, []).index(None)")));
    let quick = grade();
    println!(
        "  {BOTS} Python submissions graded: {quick:.1} s{}",
        verdict(quick < 120.0, "under 120 s")
    );
    (BOTS..BOTS + HANGING).for_each(|student| drop(hand_in(student, "while True: pass")));
    let added = grade() - quick;
    println!("  {HANGING} more that hang add {added:.1} s{}", verdict(added < 60.0, "under 60 s"));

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
