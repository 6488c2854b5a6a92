//! The terminal's tables: their width, and their words.

use crate::support::*;

const LONG: &str = "algorithms-autumn-term-student-17-final-version-2";

/// Runs the command, and gives what it printed once that is known to fit.
#[track_caller]
fn fitting(folder: &Folder, command: &str) -> Output {
    let mut run = referee(command);
    run.0.current_dir(folder.path(""));
    let output = run.run().expect(0);
    assert!(output.stdout.contains("────"), "{output:?}");
    for line in output.stdout.lines() {
        assert!(line.chars().count() <= 80, "{line}\n{}", output.stdout);
    }
    output
}

#[test]
fn tables_fit_80_columns_with_whole_names_and_say_what_went_wrong() {
    let folder = Folder::new();
    let roster = format!(
        "bot = [
            {{ name = '{LONG}', address = 'builtin:greedy' }},
            {{ name = 'a-{LONG}', address = 'builtin:random' }},
            {{ name = 'ada', address = 'builtin:perfect' }},
            {{ name = 'unbuilt', address = 'board+exec:sh', build = 'false' }},
            {{ name = 'b-{LONG}', address = \"board+exec:sh -c 'read b; exit 3'\" }},
        ]"
    );
    folder.write("r.toml", roster);
    let league = fitting(&folder, "tournament --roster r.toml --games 12 --openings random:1");
    let league = league.says(&[LONG, "Elo", "never moved", "did not compile", "crashed"]);
    for kind in ["unreachable", "disconnected"] {
        assert!(!league.stdout.contains(kind), "{league:?}");
    }
    fitting(&folder, "tournament --roster r.toml --knockout").says(&[LONG, "Decided by"]);
    fitting(&folder, &format!("--roster r.toml --x {LONG} --o b-{LONG} --games 2")).says(&["Seat"]);
    folder
        .write("book.csv", "Name,ID,Grade\nada,2026001234,\nunbuilt,2026001235,\nCy,2026001236,\n");
    fitting(&folder, "grade --roster r.toml --positions 40 --gradebook book.csv --points 100")
        .says(&[LONG, "2026001234", "100.0%", "Status"]);

    let mut json = referee("tournament ada unbuilt --roster r.toml --games 1");
    json.0.current_dir(folder.path(""));
    assert_eq!(faults(&json.json()), ["unbuilt unreachable 2"]);
}
