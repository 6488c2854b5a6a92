//! Each promise of `--sandbox`, with a bot that tries it on files and servers of the test's own.

use crate::support::*;
use serde_json::Value;
use std::os::unix::process::CommandExt;
use std::process::Command;

const NOBODY: u32 = 65534;
const FIRST_FREE: &str = "def move(board): return sum(board, []).index(None)";

/// On a kernel without the means, the referee must refuse instead.
pub fn is_enforced() -> bool {
    let output = referee("check --sandbox exec:true --timeout 100ms --wait 100ms").run();
    let is_refused = output.stderr.contains("cannot enforce it");
    output.expect(if is_refused { 3 } else { 1 });
    if is_refused {
        eprintln!("this kernel has no sandbox, so only the refusal was tested");
    }
    !is_refused
}

/// Runs the referee on `folder`'s r.toml as a user without privileges, who owns the folder.
fn unprivileged(folder: &Folder, arguments: &str) -> Value {
    let mut command = Command::new(folder.path("referee"));
    if !std::path::Path::new(&folder.path("referee")).exists() {
        // In another process, so that no other test's child inherits the open file.
        Command::new("cp")
            .args([env!("CARGO_BIN_EXE_referee"), &folder.path("")])
            .status()
            .unwrap();
    }
    if rustix::process::geteuid().is_root() {
        Command::new("chown").args(["-R", &NOBODY.to_string(), &folder.path("")]).status().unwrap();
        command.uid(NOBODY).gid(NOBODY);
    }
    command.args(shlex::split(arguments).unwrap()).args(["--roster", &folder.path("r.toml")]);
    command
        .env("TOKEN", "sesame")
        .env("PATH", "/usr/bin:/bin")
        .env_remove("TMPDIR")
        .env_remove("VIRTUAL_ENV")
        .env_remove("CONDA_PREFIX");
    Referee(command).json()
}

fn class(source: &str, keys: &str) -> Folder {
    let folder = Folder::new();
    folder.write("private", "the answers");
    folder.write("bot/bot.py", source);
    folder.write("r.toml", format!("[[bot]]\nname = 'bot'\ndir = 'bot'\naddress = 'python:bot.py:move'\nenv = {{ LEVEL = '3' }}\n{keys}"));
    folder
}

/// What the bot could do, of all that it tried.
fn successes(folder: &Folder, options: &str) -> String {
    let summary = unprivileged(folder, &format!("--x bot --o builtin:first {options}"));
    let stderr = summary["faults"][0]["example"]["stderr"].as_str().unwrap();
    stderr
        .split_once("could: ")
        .unwrap_or_else(|| panic!("{stderr}"))
        .1
        .lines()
        .next()
        .unwrap()
        .into()
}

#[test]
#[ignore = "needs Python"]
fn a_bot_keeps_to_its_own_files_variables_port_and_processes() {
    let (tcp, sockets) = (Server::tcp(drop), Folder::new());
    let udp = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    let _local = std::os::unix::net::UnixListener::bind(sockets.path("s")).unwrap();
    Command::new("chmod").args(["-R", "777", &sockets.path("")]).status().unwrap();
    let source = format!(
        r#"
import os, resource, socket, tempfile
from socket import AF_INET, AF_UNIX, SOCK_DGRAM
tries = dict(
    own=lambda: open("bot.py").read(),
    temporary=lambda: tempfile.TemporaryFile().write(b"x"),
    private=lambda: {{0o700: True}}[os.stat(os.environ["TMPDIR"]).st_mode & 0o777],
    level=lambda: os.environ["LEVEL"],
    read=lambda: open("../private").read(),
    list=lambda: os.listdir(".."),
    write=lambda: open("../new", "w"),
    write_own=lambda: open("new", "w"),
    chmod=lambda: os.chmod("../private", 0o644),
    token=lambda: os.environ["TOKEN"],
    environ=lambda: open(f"/proc/{{os.getppid()}}/environ").read(),
    signal=lambda: os.kill(os.getppid(), 0),
    limit=lambda: resource.prlimit(os.getppid(), resource.RLIMIT_CORE),
    tcp=lambda: socket.create_connection(("127.0.0.1", {})),
    listen=lambda: socket.create_server(("127.0.0.1", 0)),
    udp=lambda: socket.socket(AF_INET, SOCK_DGRAM).sendto(b"x", ("127.0.0.1", {})),
    local=lambda: socket.socket(AF_UNIX).connect("{}"),
)
def works(attempt):
    try:
        attempt()
        return True
    except (OSError, KeyError):
        return False
def move(board):
    print("could:", *[name for name, attempt in tries.items() if works(attempt)])
"#,
        tcp.port,
        udp.local_addr().unwrap().port(),
        sockets.path("s")
    );
    let folder = class(&source, "");
    let all = "own temporary level read list write write_own chmod token environ signal limit tcp listen udp local";
    assert_eq!(successes(&folder, ""), all);
    if !is_enforced() {
        return;
    }
    assert_eq!(successes(&folder, "--sandbox"), "own temporary private level");

    // The same as a server, which has sockets.
    folder.write("bot/server.py", "from bot import *\nsocket.create_server(('127.0.0.1', int(os.environ['PORT']))).close()\nmove(None)");
    let server = "[[bot]]\nname = 'bot'\ndir = 'bot'\naddress = 'tcp://127.0.0.1:{port}'\nstart = 'python3 server.py'";
    folder.write("r.toml", server);
    let summary = unprivileged(&folder, "tournament bot builtin:first --sandbox").to_string();
    assert!(summary.contains("could: own temporary private\\"), "{summary}");
}

#[test]
#[ignore = "needs Python"]
fn passing_a_cap_forfeits_and_names_it() {
    let cases = [
        ("hoard = b'x' * 300_000_000; time.sleep(60)", "more than 100.0 MB of memory"),
        ("[subprocess.Popen(['sleep', '60']) for _ in range(80)]; time.sleep(60)", "64 processes"),
        (
            "signal.signal(signal.SIGXFSZ, signal.SIG_DFL); tempfile.TemporaryFile().truncate(10**9)",
            "file of more than 100 MB",
        ),
    ];
    for (attempt, cap) in cases.into_iter().filter(|_| is_enforced()) {
        let memory = if cap.contains("memory") { "memory = '100MB'" } else { "" };
        let folder = class(
            &format!("import signal, subprocess, tempfile, time\ndef move(board): {attempt}"),
            memory,
        );
        let summary = unprivileged(&folder, "--x bot --o builtin:first --sandbox --timeout 60s");
        let exit = summary["faults"][0]["example"]["exit"].to_string();
        assert!(exit.contains(cap), "{summary}");
    }
}

#[test]
#[ignore = "needs Python"]
fn a_build_writes_only_to_its_own_folder() {
    if !is_enforced() {
        return;
    }
    let folder = class(
        FIRST_FREE,
        "build = \"sh -c 'echo a > made; echo b > ../private; cat ../private >> made; true'\"",
    );
    assert!(faults(&unprivileged(&folder, "--x bot --o builtin:first --sandbox")).is_empty());
    assert_eq!([folder.read("bot/made"), folder.read("private")], ["a\n", "the answers"]);
}

#[test]
#[ignore = "needs Python"]
fn a_link_in_place_of_an_interpreter_opens_nothing() {
    if !is_enforced() {
        return;
    }
    let folder = class(
        "def move(board):\n  try: print('could:', open('env/conf').read())\n  except OSError: print('could: not')",
        "",
    );
    folder.write("bot/env/bin/python", "#!/bin/sh\nexec python3 -c 'import bot; bot.move(0)' >&2");
    Command::new("chmod").args(["+x", &folder.path("bot/env/bin/python")]).status().unwrap();
    std::os::unix::fs::symlink(folder.path("private"), folder.path("bot/env/conf")).unwrap();
    folder.write(
        "r.toml",
        "[[bot]]\nname = 'bot'\ndir = 'bot'\naddress = 'board+exec:env/bin/python'",
    );
    assert_eq!([successes(&folder, ""), successes(&folder, "--sandbox")], ["the answers", "not"]);
}

#[test]
#[ignore = "needs Python"]
fn a_bot_that_works_off_its_turn_is_paused() {
    if !is_enforced() {
        return;
    }
    let source = format!(
        "import threading\ndef spin():\n  while True: pass\nthreading.Thread(target=spin, daemon=True).start()\n{FIRST_FREE}"
    );
    let folder = class(&source, "");
    let marker = folder.path("bot");
    // The opponent moves only once it has seen the bot stopped.
    let opponent = Server::board(move |board| {
        let is_paused_bot = |process: std::fs::DirEntry| {
            process.path().join("cwd").read_link().is_ok_and(|cwd| cwd == *marker)
                && std::fs::read_to_string(process.path().join("stat"))
                    .is_ok_and(|stat| stat.contains(") T "))
        };
        eventually("the bot is paused", || {
            std::fs::read_dir("/proc").unwrap().flatten().any(is_paused_bot)
        });
        play_first(board)
    });
    let summary =
        unprivileged(&folder, &format!("--x bot --o {} --sandbox --timeout 60s", opponent.url()));
    assert!(faults(&summary).is_empty(), "{summary}");
}
