//! The scripts of the GitHub Action, with the files and variables that a runner gives them.

use crate::support::*;
use std::path::Path;
use std::process::Command;

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");
const GATE: &str = "--o builtin:perfect --games 2 --swap --max-losses 0";

/// The folder of one job.
struct Job(Folder);

impl Job {
    fn step(&self, script: &str) -> Referee {
        let mut command = Command::new(script);
        command.current_dir(self.0.path("")).env("RUNNER_TEMP", self.0.path(""));
        for file in ["GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY"] {
            command.env(file, self.0.write(file, ""));
        }
        Referee(command).env("PATH", &path_with_referee())
    }

    fn run(&self, args: &str) -> Output {
        self.step(&format!("{PROJECT}/action/run")).env("REFEREE_ARGS", args).run()
    }

    fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.0.path(file)).unwrap()
    }

    fn shell(&self, script: &str) {
        self.step("sh").arg("-ec").arg(script).arg("sh").arg(PROJECT).run().expect(0);
    }

    /// The action's scripts beside a small program, which stands in for one that is slow to build.
    fn with_source(version: &str) -> Job {
        let job = Job(Folder::new());
        job.0.write("a/Cargo.toml", "[package]\nname = 'referee'\nedition = '2024'\n[workspace]");
        job.0.write("a/src/main.rs", format!("fn main() {{ println!(\"{version}\") }}"));
        job.0.write("a/web/src/page.css", "");
        job.shell("cp -R \"$1/action\" a && cd a && cargo generate-lockfile --offline");
        job
    }

    /// Returns what the installed program prints, and whether it is to be saved in the cache.
    fn install(&self, tag: &str) -> (String, bool) {
        let step = (self.step(&self.0.path("a/action/install")))
            .env("GITHUB_SERVER_URL", &format!("file://{}", self.0.path("server")))
            .env("REFEREE_FOLDER", &self.0.path("installed"))
            .env("REFEREE_REPOSITORY", "owner/referee");
        step.env("REFEREE_REF", tag).run().expect(0);
        let mut program = Command::new(Path::new(self.read("GITHUB_PATH").trim()).join("referee"));
        program.arg("--version");
        (Referee(program).run().expect(0).stdout, self.read("GITHUB_OUTPUT") == "is-new=true\n")
    }
}

#[test]
#[ignore = "needs bash"]
fn the_summary_and_the_exit_code_follow_the_bot() {
    let job = Job(Folder::new());
    job.run(&format!("--x builtin:perfect\n{GATE}\n")).expect(0).says(&["Passed --max-losses"]);
    assert!(job.read("GITHUB_STEP_SUMMARY").starts_with("## Match"));
    assert_eq!(job.read("GITHUB_OUTPUT"), "exit-code=0\n");

    job.run(&format!("--x builtin:first \\\n {GATE} --html 'a page.html'")).expect(1);
    assert!(job.read("GITHUB_STEP_SUMMARY").contains("> Failed --max-losses: first lost 2 games"));
    assert_eq!(job.read("GITHUB_OUTPUT"), "exit-code=1\n");
    assert!(job.read("a page.html").contains("Failed --max-losses"));

    job.run(&format!("--x builtin:perfect {GATE} --format csv")).expect(0);
    assert!(job.read("GITHUB_STEP_SUMMARY").starts_with("    rank,name,"));
    job.run("--gmes 3").expect(2);
    assert!(job.read("GITHUB_STEP_SUMMARY").contains("    error: unexpected argument '--gmes'"));
}

#[test]
#[ignore = "needs bash"]
fn no_shell_reads_the_arguments() {
    let job = Job(Folder::new());
    for name in ["$(touch ran)", "`touch ran`", "; touch ran #", "$HOME", "*", "a > ran"] {
        job.run(&format!("--x builtin:perfect {GATE} --html \"{name}\"")).expect(0);
        assert!(job.read(name).starts_with("<!doctype html>"), "{name}");
    }
    for rest in ["; touch ran", "&& touch ran", "$(touch ran)", "\ntouch ran", "> ran"] {
        job.run(&format!("--x builtin:perfect {GATE} {rest}")).expect(2);
    }
    job.run("--x \"; touch ran").expect(2).says(&["a quote that is not closed"]);
    assert!(!Path::new(&job.0.path("ran")).exists());
}

#[test]
#[ignore = "needs bash"]
fn the_runner_takes_no_command_from_a_bot() {
    let job = Job(Folder::new());
    job.0.write("bot.sh", "read -r board; echo one >&2; echo '::error::two' >&2; exit 1");
    let log = job.run("--x 'board+exec:sh bot.sh' --o builtin:first").expect(0).stdout;
    let token = log.lines().next().unwrap().strip_prefix("::stop-commands::").unwrap();
    assert!(log.contains("::error::two") && log.ends_with(&format!("\n::{token}::\n")), "{log}");
}

#[test]
#[ignore = "needs bash and curl"]
fn it_installs_a_release_or_else_builds_and_then_does_neither() {
    let job = Job::with_source("from source");
    job.shell(
        "release=server/owner/referee/releases/download/v1.0.0; mkdir -p $release
         printf '#!/bin/sh\necho released\n' >referee; chmod +x referee
         tar -czf \"$release/referee-$(uname -s)-$(uname -m).tar.gz\" referee",
    );
    assert_eq!(job.install("v1.0.0"), ("released\n".into(), true));
    job.shell("rm -r installed");
    assert_eq!(job.install("v2.0.0"), ("from source\n".into(), true));
    job.shell("rm -r a/src");
    assert_eq!(job.install("v2.0.0"), ("from source\n".into(), false));
}

#[test]
#[ignore = "needs bash and git"]
fn the_cache_key_changes_with_the_source_alone() {
    let keys = ["one", "one", "two"].map(|version| {
        let job = Job::with_source(version);
        job.step(&job.0.path("a/action/locate")).run().expect(0);
        job.read("GITHUB_OUTPUT").lines().find(|line| line.starts_with("key=")).unwrap().to_owned()
    });
    assert!(keys[0] == keys[1] && keys[1] != keys[2], "{keys:?}");
}
