//! The commands in the README, and the examples, really run.

use crate::support::*;
use std::path::Path;
use std::process::Command;

const README: &str = include_str!("../../README.md");

pub fn blocks(page: &'static str, language: &str) -> Vec<&'static str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
        .collect()
}

/// Runs a block in a shell, in a folder that holds the examples, and returns its stdout.
pub fn run(block: &str) -> String {
    let folder = Folder::new();
    std::os::unix::fs::symlink(
        Path::new("examples").canonicalize().unwrap(),
        folder.path("examples"),
    )
    .unwrap();
    let script = ["8001", "8002", "8003"]
        .iter()
        .fold(block.to_string(), |script, port| script.replace(port, &free_port().to_string()));
    let script = script
        .replace("cargo run -q --", "referee")
        .replace("cargo test\n", "")
        .replace(" &\n", " &\nbots=\"$bots $!\"\ntrap 'kill $bots' EXIT\n");
    let mut shell = Command::new("sh");
    shell.args(["-ec", &script]).current_dir(folder.path("")).env("PATH", path_with_referee());
    Referee(shell).run().expect(0).stdout
}

/// The one shell block of the README that holds `phrase`.
fn block_with(phrase: &str) -> &'static str {
    let found: Vec<_> =
        blocks(README, "sh").into_iter().filter(|block| block.contains(phrase)).collect();
    assert_eq!(found.len(), 1, "blocks with {phrase:?}");
    found[0]
}

#[track_caller]
fn assert_holds(printed: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(printed.contains(phrase), "no {phrase:?} in:\n{printed}");
    }
}

/// `.ci/installs` covers installing, and each of the other blocks has a test below.
#[test]
fn no_block_of_commands_is_left_untested() {
    let phrases =
        ["cargo install", "json_bot.py", "cargo run", "--baseline", "grade", "--sprt", "check"];
    assert_eq!(blocks(README, "sh"), phrases.map(block_with));
}

#[test]
fn the_match_of_built_in_bots_prints_the_table_that_is_shown() {
    let printed = run(block_with("cargo run"));
    // The last two columns are times.
    let figures = |text: &str| {
        text.lines()
            .map(|line| line.split_whitespace().take(7).collect::<String>())
            .collect::<Vec<_>>()
    };
    assert_eq!(figures(&printed)[5..], figures(blocks(README, "text")[0])[5..]);
}

#[test]
#[ignore = "needs Python"]
fn the_example_bots_play_without_a_fault() {
    let printed = run(block_with("json_bot.py")) + &run(block_with("check"));
    assert_holds(&printed, &["100 games played", "This address works", "240 games played"]);
    assert!(!printed.contains("referee check BOT"), "{printed}");
}

#[test]
#[ignore = "needs Python"]
fn the_baseline_passes_the_same_bot_and_fails_a_worse_one() {
    let worse = "referee audit builtin:first --baseline baseline.json || echo \"exit $?\"";
    let printed = run(&format!("{}cat audit.xml\n{worse}", block_with("--baseline")));
    assert_holds(&printed, &["Passed --baseline", "<testcase", "Failed --baseline", "exit 1"]);
}

#[test]
#[ignore = "needs Python, Node and a C compiler"]
fn the_class_gets_a_league_and_grades_and_feedback() {
    let commands = block_with("grade");
    let printed = run(&format!("{commands}cat filled.csv\nls league.html out/*"));
    assert_holds(&printed, &["20 games played", "out/missing-semicolon.html"]);
    assert_holds(&printed, &["lowest,A,5.87", "semicolon,A,0.00", "excused,A,EX"]);
}

#[test]
#[ignore = "needs Python"]
fn the_new_engine_passes_the_sequential_test() {
    let printed = run(block_with("--sprt"));
    assert_holds(&printed, &["Passed: After 53 pairs"]);
    assert!(!printed.contains("referee check BOT"), "{printed}");
}
