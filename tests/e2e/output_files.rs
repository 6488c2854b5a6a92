//! `--junit`, `--html` and `--save`: whole or not at all, never over an input, and there for CI.

use crate::support::{Folder, Referee, free_port, in_parallel, referee};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

const MATCH: &str = "--x builtin:first --o builtin:first";

fn in_folder(folder: &Folder, arguments: &str) -> Referee {
    let mut command = referee(arguments);
    command.0.current_dir(folder.path(""));
    command
}

#[test]
fn a_write_that_fails_leaves_the_old_file_and_no_other() {
    in_parallel(["--save", "--junit", "--html"], |option| {
        let folder = Folder::new();
        let path = folder.write("old", "what was there");
        let mut limited = Command::new("sh");
        limited.args(["-c", "ulimit -f 1; exec \"$@\"", "sh", env!("CARGO_BIN_EXE_referee")]);
        limited.args(["audit", "builtin:first", option, &path]);
        Referee(limited).run().expect(3).says(&["cannot be written"]);
        assert_eq!(folder.read("old"), "what was there");
        assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 1);
    });
}

#[test]
fn a_replaced_file_keeps_its_links_and_its_permissions() {
    let folder = Folder::new();
    let path = folder.write("real", "old");
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real", folder.path("link")).unwrap();
    in_folder(&folder, &format!("{MATCH} --junit link")).run().expect(0);
    assert!(folder.read("real").starts_with("<?xml"));
    assert_eq!(std::fs::metadata(path).unwrap().permissions().mode() & 0o777, 0o640);
    referee(&format!("{MATCH} --junit /dev/stdout")).run().expect(0).says(&["<testsuites"]);
}

#[test]
fn no_output_overwrites_an_input() {
    let runs = [
        format!("{MATCH} --ca-cert input --junit input"),
        format!("{MATCH} --openings input --html hard"),
        format!("{MATCH} --roster input --html soft"),
        "--x builtin:first --o 'a=exec:sh input' --junit ./input".into(),
        "tournament --roster bots/roster.toml --html input".into(),
        "audit builtin:first --ca-cert input --save input".into(),
        "audit builtin:first --baseline input --junit input".into(),
        "audit 'exec:sh input' --save input".into(),
        "lobby --on listen://:0 --ca-cert input --junit input".into(),
        "lobby --on listen://:0 --house 'exec:sh input' --html input".into(),
        "report input --html hard".into(),
        format!("{MATCH} --junit new --html new"),
        format!("{MATCH} --record new --html new"),
        "audit builtin:first --save new --junit new".into(),
    ];
    in_parallel(runs, |arguments| {
        let folder = Folder::new();
        std::fs::hard_link(folder.write("input", "# mine"), folder.path("hard")).unwrap();
        symlink("input", folder.path("soft")).unwrap();
        folder.write("bots/roster.toml", "[[bot]]\nname = 'a'\naddress = 'exec:sh ../input'");
        in_folder(&folder, &arguments).expect_refusal(&["is given for two purposes"]);
        assert_eq!(folder.read("input"), "# mine");
        assert!(!std::fs::exists(folder.path("new")).unwrap());
    });
}

#[test]
fn junit_says_why_a_bot_did_not_start() {
    let down = format!("http://127.0.0.1:{}", free_port());
    let runs = [
        format!("audit {down}"),
        "audit exec:./missing".into(),
        "audit quitter --roster bots.toml".into(),
        "--x quitter --o builtin:first --roster bots.toml".into(),
    ];
    in_parallel(runs, |arguments| {
        let folder = Folder::new();
        let roster =
            "[[bot]]\nname = 'quitter'\naddress = 'http://127.0.0.1:{port}'\nstart = 'false'";
        folder.write("bots.toml", roster);
        let output = in_folder(&folder, &format!("{arguments} --junit j.xml")).run().expect(3);
        let xml = folder.read("j.xml");
        let report = roxmltree::Document::parse(&xml).unwrap();
        let error = report.descendants().find(|node| node.has_tag_name("error")).unwrap();
        assert!(output.stderr.contains(error.attribute("message").unwrap()), "{xml}");
        // All that Jenkins's junit-10.xsd allows on the root, but for `time`.
        let root: Vec<_> = report.root_element().attributes().map(|it| it.name()).collect();
        assert_eq!(root, ["name", "tests", "failures", "errors"]);
    });
}
