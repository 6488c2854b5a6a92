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
    let run = referee("tournament --format json --roster").arg(&folder.write("r.toml", roster));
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
            "tournament a builtin:first --roster {roster} --extend --record {}",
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
#[cfg(target_os = "linux")]
fn a_server_on_another_port_is_told_so_without_the_whole_wait() {
    let (folder, port) = (Folder::new(), free_port());
    let start = format!(
        "{} serve builtin:first --on http://127.0.0.1:{port}",
        env!("CARGO_BIN_EXE_referee")
    );
    let roster = folder.write(
        "r.toml",
        format!("[[bot]]\nname = 'a'\naddress = 'http://127.0.0.1:{{port}}'\nstart = '{start}'"),
    );
    let output = referee("--x a --o builtin:first --wait 1h --roster").arg(&roster).run();
    output.expect(3).says(&[&format!("listens on port {port}"), "PORT"]);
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
    let commands =
        if crate::sandbox::is_enforced() { commands } else { commands.replace(" --sandbox", "") };
    let printed = crate::readme::run(&format!(
        "cp -r examples/class {0}; cd {0}\n{commands}",
        folder.path("c")
    ));
    assert!(printed.contains("Cross table"), "{printed}");
    for name in ["centre", "corners", "lowest"] {
        let row = folder
            .read("c/grades.csv")
            .lines()
            .find(|row| row.starts_with(name))
            .unwrap()
            .to_owned();
        assert!(row.ends_with(",4520,yes,,"), "{row}");
    }
    assert!(folder.read("c/feedback/off-by-one.html").contains("StopIteration"));
    assert!(folder.read("c/feedback/missing-semicolon.html").contains("bot.c:2"));
}
