//! A field that comes from a folder of submissions.

use crate::support::*;
use serde_json::Value;

/// A `board` bot in the shell, which takes the lowest free cell.
pub const LOWEST: &str = r#"
while IFS= read -r board; do
  free=$(printf %s "$board" | tr -cd ' ')
  if [ $((${#free} % 2)) = 1 ]; then mark=X; else mark=O; fi
  printf '%s\n' "${board%% *}$mark${board#* }"
done
"#;

/// What lets submissions run on this system.
pub fn flag() -> &'static str {
    if crate::sandbox::is_enforced() { "" } else { "--no-sandbox" }
}

#[test]
fn each_takes_odd_folder_names_builds_once_and_names_what_it_left() {
    let folder = Folder::new();
    let build = "echo built >> log; test \"$LEVEL$KIND\" = 3b && cp source bot.sh";
    for name in ["a b", "-rf", "é$(x)[1]", "broken", "slow"] {
        folder.write(&format!("in/{name}/source"), LOWEST);
        folder.write(&format!("in/{name}/build.sh"), build);
    }
    folder.write(
        "in/broken/build.sh",
        "printf '\\033[31msource:3: no such word\\033[0m' >&2; exit 2",
    );
    folder.write("in/slow/build.sh", "sleep 600");
    folder.write("in/misnamed/Source.txt", "");
    let roster = "[defaults]\nenv = { LEVEL = '3', KIND = 'a' }\nbuild_timeout = '4s'\n\
        [[bot]]\neach = 'in/*/source'\nbuild = 'sh build.sh'\naddress = 'board+exec:sh bot.sh'\nenv = { KIND = 'b' }\n\
        [[bot]]\naddress = 'builtin:first'";
    let run = referee(&format!("tournament --format json {} --roster", flag()))
        .arg(&folder.write("r.toml", roster));
    let output = run.run().expect(0).says(&[
        "in/misnamed is left out",
        "\"source:3: no such word\"",
        "(build_timeout)",
    ]);
    let summary = output.json();
    for name in ["a b", "-rf", "é$(x)[1]"] {
        assert_eq!(results(&summary, name), [7, 0, 3, 0], "{name}");
        assert_eq!(folder.read(&format!("in/{name}/log")), "built\n");
    }
    assert_eq!(results(&summary, "broken"), [0, 0, 0, 10]);
    let faults = summary["faults"].as_array().unwrap();
    assert!(
        faults
            .iter()
            .any(|it: &Value| it["example"]["message"].to_string().contains("no such word"))
    );
}

#[test]
fn a_change_beside_the_matched_file_is_a_new_submission() {
    let folder = Folder::new();
    folder.write("in/a/bot.sh", ". ./logic.sh");
    folder.write("in/a/logic.sh", LOWEST);
    let roster =
        folder.write("r.toml", "[[bot]]\neach = 'in/*/bot.sh'\naddress = 'board+exec:sh {file}'");
    let extend = || {
        referee(&format!(
            "tournament a builtin:first --roster {roster} --extend {} --record {}",
            flag(),
            folder.path("r")
        ))
        .run()
        .expect(0)
    };
    extend().says(&["2 to play"]);
    extend().says(&["0 to play"]);
    folder.write("in/a/logic.sh", "exit 1");
    extend().says(&["a has changed", "2 to play"]);
}

#[test]
fn a_server_on_another_port_is_told_how_to_find_its_own() {
    let (folder, port) = (Folder::new(), free_port());
    let start = format!(
        "{} serve builtin:first --on http://127.0.0.1:{port}",
        env!("CARGO_BIN_EXE_referee")
    );
    let roster = folder.write(
        "r.toml",
        format!("[[bot]]\nname = 'a'\naddress = 'http://127.0.0.1:{{port}}'\nstart = '{start}'"),
    );
    let output = referee("--x a --o builtin:first --wait 1s --roster").arg(&roster).run();
    output.expect(3).says(&["did not listen on", "PORT"]);
}

#[test]
fn a_wrong_each_or_default_is_refused() {
    let folder = Folder::new();
    for (keys, phrase) in [
        ("[[bot]]\neach = 'bots'\naddress = 'exec:x'", "needs a *"),
        ("[[bot]]\neach = 'nowhere/*'\naddress = 'exec:x'", "no folder"),
        ("[[bot]]\neach = '**/bot.py'\naddress = 'exec:x'", "one * for each level"),
        ("[[bot]]\neach = '*/*/*/*/*'\naddress = 'exec:x'", "at most 4 levels"),
        ("[[bot]]\neach = '.*/bot.py'\naddress = 'exec:x'", "hidden files"),
        ("[[bot]]\naddress = 'builtin:first'\nbuild = 'make'", "line 3"),
        ("[defaults]\nname = 'a'", "one entry"),
    ] {
        referee("tournament --roster").arg(&folder.write("r.toml", keys)).expect_refusal(&[phrase]);
    }
}

#[test]
#[ignore = "needs Python, Node and a C compiler"]
fn the_commands_of_the_manual_take_the_example_from_folder_to_feedback() {
    let folder = Folder::new();
    let page = include_str!("../../docs/class.md");
    let commands = crate::readme::blocks(page, "sh").concat();
    let printed = crate::readme::run(&format!(
        "cp -r examples/class {0}; cd {0}\n{commands}",
        folder.path("c")
    ));
    assert!(printed.contains("Cross table"), "{printed}");
    assert!(printed.contains("did not compile") && !printed.contains("withdrawn"), "{printed}");
    assert!(folder.read("c/filled.csv").contains("lowest,A,5.87\n"));
    assert!(folder.read("c/out/off-by-one.html").contains("StopIteration"));
    assert!(folder.read("c/out/missing-semicolon.html").contains("bot.c:2"));
}

#[test]
fn no_bot_or_build_inherits_a_variable_that_only_another_entry_uses() {
    let folder = Folder::new();
    let note = "echo \"$OWN,$THEIRS,$UNNAMED,$HOME\" >> seen";
    folder.write("note.sh", note);
    let bot = folder.write("bot.sh", format!("cd {}; {note}\n{LOWEST}", folder.path("")));
    let roster = folder.write(
        "r.toml",
        "[[bot]]\nname = 'a'\nbuild = 'sh note.sh'\naddress = 'board+exec:sh bot.sh ${OWN}'\n\
        [[bot]]\nname = 'b'\naddress = 'exec:${HOME}/b ${THEIRS}'",
    );
    for bot in ["a", &format!("board+exec:sh {bot}")] {
        let run = referee("--o builtin:first --roster").arg(&roster).arg("--x").arg(bot);
        let run = run.env("OWN", "own").env("THEIRS", "theirs").env("UNNAMED", "other");
        run.env("HOME", "/home").run().expect(0);
    }
    assert_eq!(folder.read("seen"), "own,,other,/home\nown,,other,/home\n,,other,/home\n");
}

#[test]
#[ignore = "needs Rust, Java, Node and a C compiler"]
fn ordinary_toolchains_build_and_run_in_the_sandbox() {
    let rust = r#"fn main() { for line in std::io::stdin().lines() { println!("{}", line.unwrap().replacen(' ', "X", 1)); } }"#;
    let c = "#include <stdio.h>\n#include <string.h>\n\
        int main() { char l[16]; while (fgets(l, 16, stdin)) { *strchr(l, ' ') = 'X'; fputs(l, stdout); fflush(stdout); } }";
    let java = r#"class Bot { public static void main(String[] a) {
        for (var in = new java.util.Scanner(System.in); in.hasNextLine();) System.out.println(in.nextLine().replaceFirst(" ", "X")); } }"#;
    let node = "require('readline').createInterface(process.stdin).on('line', l => console.log(l.replace(' ', 'X')))";
    let cargo = "sh -c 'cargo init -q --vcs none --name bot && cargo build -q --offline'";
    for (file, source, build, command) in [
        ("ada.rs", rust, "rustc -o bot {file}", "./bot"),
        ("ada/src/main.rs", rust, cargo, "target/debug/bot"),
        ("ada.c", c, "cc -o bot {file}", "./bot"),
        ("ada.java", java, "javac {file}", "java Bot"),
        ("ada.js", node, "node --check {file}", "node {file}"),
    ] {
        for landlock in ["1", "99"] {
            let folder = Folder::new();
            folder.write(&format!("in/{file}"), source);
            let each = file
                .split_once('.')
                .filter(|_| !file.contains('/'))
                .map(|(_, kind)| format!("*.{kind}"));
            let each = each.unwrap_or("*".into());
            let roster = format!(
                "[[bot]]\neach = 'in/{each}'\nbuild = \"{build}\"\naddress = 'board+exec:{command}'"
            );
            let run = referee("--x ada --o builtin:first --timeout 60s --roster")
                .arg(&folder.write("r.toml", roster));
            let summary =
                run.env("REFEREE_TEST_LANDLOCK", landlock).env("TMPDIR", &folder.path("")).json();
            assert_eq!(results(&summary, "ada"), [1, 0, 0, 0], "{summary}");
            assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 2, "a copy was left");
        }
    }
}
