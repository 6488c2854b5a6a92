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

fn needs_python(block: &&str) -> bool {
    block.contains("examples/")
}

#[test]
fn the_match_of_built_in_bots_prints_the_table_that_is_shown() {
    let printed = run(blocks(README, "sh")[1]);
    // The last two columns are times.
    let figures = |text: &str| {
        text.lines()
            .map(|line| line.split_whitespace().take(7).collect::<String>())
            .collect::<Vec<_>>()
    };
    assert_eq!(figures(&printed)[4..], figures(blocks(README, "text")[1])[4..]);
}

#[test]
fn the_commands_that_need_only_rust_succeed() {
    let printed: String =
        blocks(README, "sh").into_iter().filter(|block| !needs_python(block)).map(run).collect();
    assert!(printed.contains("Cross table"), "{printed}");
}

#[test]
#[ignore = "needs Python"]
fn the_example_bots_play_without_a_fault() {
    let printed: String = blocks(README, "sh").into_iter().filter(needs_python).map(run).collect();
    assert!(
        printed.contains("100 games played")
            && printed.contains("This address works")
            && printed.contains("240 games played"),
        "{printed}"
    );
    assert!(!printed.contains("referee check BOT"), "{printed}");
}

#[test]
fn the_rosters_in_the_manual_are_valid() {
    let rosters = [
        include_str!("../../docs/roster.md"),
        include_str!("../../docs/bots.md"),
        include_str!("../../docs/formats.md"),
    ]
    .map(|page| blocks(page, "toml"))
    .concat();
    assert!(rosters.len() > 3);
    for roster in rosters {
        let folder = Folder::new();
        let arguments = format!(
            "--roster {} --x builtin:first --o builtin:first",
            folder.write("r.toml", roster)
        );
        referee(&arguments).env("ROWS_TOKEN", "token").env("MODEL_KEY", "key").run().expect(0);
    }
}
