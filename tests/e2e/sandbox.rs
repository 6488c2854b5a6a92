//! Each promise of `--sandbox`, with a bot that tries it on files and servers of the test's own.

mod caps;
mod submissions;

use crate::support::*;
use serde_json::Value;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

const NOBODY: u32 = 65534;
const FIRST_FREE: &str = "def move(board): return sum(board, []).index(None)";

/// The versions of Landlock at which something else stops standing in, and the kernel's own.
const LANDLOCKS: [&str; 4] = ["1", "2", "4", "99"];

/// For tests of other things, which also run where there is no sandbox. Those here never ask.
pub fn is_enforced() -> bool {
    let output = referee("check --sandbox exec:true --timeout 100ms --wait 100ms").run();
    let is_refused = output.stderr.contains("cannot enforce it");
    output.expect(if is_refused { 3 } else { 1 });
    !is_refused
}

/// The referee with `folder`'s r.toml, as a user without privileges who owns the folder.
fn as_user(folder: &Folder, arguments: &str) -> Referee {
    let mut command = Command::new(folder.path("referee"));
    if !std::path::Path::new(&folder.path("referee")).exists() {
        // In another process, so that no other test's child inherits the open file.
        Command::new("cp")
            .args([env!("CARGO_BIN_EXE_referee"), &folder.path("referee")])
            .status()
            .unwrap();
    }
    if rustix::process::geteuid().is_root() {
        Command::new("chown").args(["-R", &NOBODY.to_string(), &folder.path("")]).status().unwrap();
        command.uid(NOBODY).gid(NOBODY);
    }
    command.args(shlex::split(arguments).unwrap()).args(["--roster", &folder.path("r.toml")]);
    // An emulated machine is slow.
    command.args(["--timeout", "100s", "--wait", "100s"]);
    command.env_clear().env("TOKEN", "sesame").env("PATH", "/usr/bin:/bin");
    Referee(command)
}

fn unprivileged(folder: &Folder, arguments: &str) -> Value {
    as_user(folder, arguments).json()
}

/// Whether a user without privileges can mount a file system of their own.
fn has_namespaces() -> bool {
    let mut command = Command::new("unshare");
    if rustix::process::geteuid().is_root() {
        command.uid(NOBODY).gid(NOBODY);
    }
    command
        .args(["-rm", "mount", "-t", "tmpfs", "tmpfs", "/dev/shm"])
        .output()
        .unwrap()
        .status
        .success()
}

fn class(source: &str, keys: &str) -> Folder {
    let folder = Folder::new();
    folder.write("private", "the answers");
    folder.write("bot/bot.py", source);
    folder.write("r.toml", format!("[[bot]]\nname = 'bot'\ndir = 'bot'\naddress = 'python:bot.py:move'\nenv = {{ LEVEL = '3' }}\n{keys}"));
    folder
}

/// What the bot could do, of all that it tried.
fn successes(folder: &Folder, options: &str, landlock: &str) -> String {
    let referee = as_user(folder, &format!("tournament bot builtin:first --games 1 {options}"));
    let summary = referee.env("REFEREE_TEST_LANDLOCK", landlock).json().to_string();
    let (_, rest) = summary.split_once("could: ").unwrap_or_else(|| panic!("{summary}"));
    rest.split(['\\', '"']).next().unwrap().into()
}

/// Python that prints which of `tries` work when it is asked for a move.
const TRYING: &str = r#"
def works(attempt):
    try:
        attempt()
        return True
    except (OSError, KeyError):
        return False
def move(board):
    print("could:", *[name for name, attempt in tries.items() if works(attempt)], flush=True)
"#;

#[test]
#[ignore = "needs Python"]
fn a_bot_keeps_to_its_own_files_variables_port_and_processes() {
    let (tcp, sockets) = (Server::tcp(drop), Folder::new());
    let udp = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    let _local = std::os::unix::net::UnixListener::bind(sockets.path("s")).unwrap();
    Command::new("chmod").args(["-R", "777", &sockets.path("")]).status().unwrap();
    let source = format!(
        r#"
import os, resource, signal, socket, subprocess, tempfile
from socket import AF_INET, AF_UNIX, SOCK_DGRAM
def move_own():
    with tempfile.TemporaryDirectory() as a, tempfile.TemporaryDirectory() as b:
        open(a + "/f", "w").close()
        os.chmod(a + "/f", 0o700)
        os.utime(a + "/f")
        os.utime(a + "/f", (5, 7))
        assert os.stat(a + "/f").st_mtime == 7
        os.rename(a + "/f", b + "/f")
        os.link(b + "/f", a + "/g")
def own_socket():
    with tempfile.TemporaryDirectory() as folder, socket.socket(AF_UNIX) as server:
        server.bind(folder + "/s")
        server.listen()
        socket.socket(AF_UNIX).connect(folder + "/s")
def stop_child():
    child = subprocess.Popen(["sleep", "600"])
    child.kill()
    child.wait()
tries = dict(
    own=lambda: open("bot.py").read(),
    temporary=lambda: tempfile.TemporaryFile().write(b"x"),
    private=lambda: {{0o700: True}}[os.stat(os.environ["TMPDIR"]).st_mode & 0o777],
    level=lambda: os.environ["LEVEL"],
    move_own=move_own,
    own_socket=own_socket,
    stop_child=stop_child,
    signal_self=lambda: signal.raise_signal(signal.SIGURG),
    truncate=lambda: os.truncate("spare", 0),
    open_truncating=lambda: os.open("spare", os.O_RDONLY | os.O_TRUNC),
    move=lambda: (os.rename("../private", "../moved"), os.rename("../moved", "../private")),
    link=lambda: os.link("../private", tempfile.mktemp(dir=os.environ.get("TMPDIR", ".."))),
    times=lambda: os.utime("../private"),
    unbound=lambda: socket.socket().listen(),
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
{TRYING}"#,
        tcp.port,
        udp.local_addr().unwrap().port(),
        sockets.path("s")
    );
    let folder = class(&source, "");
    folder.write("bot/spare", "");
    let own = "level move_own own_socket stop_child signal_self";
    let others = "truncate open_truncating move link times unbound read list write write_own chmod \
        token environ signal limit tcp listen udp local";
    assert_eq!(successes(&folder, "", "99"), format!("own temporary {own} {others}"));
    let confined = format!("own temporary private {own}");
    for landlock in LANDLOCKS {
        assert_eq!(successes(&folder, "--sandbox", landlock), confined, "Landlock {landlock}");
    }

    // The same as a server, which has sockets.
    folder.write("bot/server.py", "from bot import *\nsocket.create_server(('127.0.0.1', int(os.environ['PORT']))).close()\nmove(None)");
    let server = "[[bot]]\nname = 'bot'\ndir = 'bot'\naddress = 'tcp://127.0.0.1:{port}'\nstart = 'python3 server.py'\nenv = { LEVEL = '3' }";
    folder.write("r.toml", server);
    for landlock in ["2", "99"] {
        assert_eq!(successes(&folder, "--sandbox", landlock), confined, "Landlock {landlock}");
    }
}

#[test]
#[ignore = "needs Python"]
fn a_server_and_a_caller_play_on_their_own_ports() {
    let source = r#"
import os, socket, sys
port = int(os.environ["PORT"])
def play(link):
    for line in link.makefile():
        link.sendall(line.replace(" ", "X", 1).encode())
if sys.argv[1] == "calls":
    play(socket.create_connection(("127.0.0.1", port)))
else:
    server = socket.create_server(("", port))
    assert server.getsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, 16) == b"lo\0"
    while True: play(server.accept()[0])
"#;
    let folder = class(source, "");
    for (transport, role) in [("tcp", "serves"), ("listen", "calls")] {
        let address = format!("board+{transport}://127.0.0.1:{{port}}");
        folder.write("r.toml", format!("[[bot]]\nname = 'bot'\ndir = 'bot'\naddress = '{address}'\nstart = 'python3 bot.py {role}'"));
        for landlock in ["2", "99"] {
            let referee = as_user(&folder, "--x bot --o builtin:first --sandbox");
            let summary = referee.env("REFEREE_TEST_LANDLOCK", landlock).json();
            assert_eq!(results(&summary, "bot"), [1, 0, 0, 0], "{summary}");
        }
    }
}

#[test]
#[ignore = "needs Python"]
fn a_build_writes_only_to_its_own_folder() {
    let folder = class(
        FIRST_FREE,
        "build = \"sh -c 'echo a > made; echo b > ../private; cat ../private >> made; chmod 700 made; chmod 0 ../private; true'\"",
    );
    assert!(faults(&unprivileged(&folder, "--x bot --o builtin:first --sandbox")).is_empty());
    assert_eq!([folder.read("bot/made"), folder.read("private")], ["a\n", "the answers"]);
    let mode = |name| std::fs::metadata(folder.path(name)).unwrap().permissions().mode() & 0o700;
    assert_eq!([mode("bot/made"), mode("private")], [0o700, 0o600]);
}

#[test]
#[ignore = "needs Python"]
fn a_link_in_place_of_an_interpreter_opens_nothing() {
    let folder = class(
        "def move(board):\n  try: print('could:', open('env/conf').read())\n  except OSError: print('could: not')",
        "",
    );
    folder.write("bot/env/bin/python", "#!/bin/sh\npython3 -c 'import bot; bot.move(0)' >&2; exit");
    Command::new("chmod").args(["+x", &folder.path("bot/env/bin/python")]).status().unwrap();
    std::os::unix::fs::symlink(folder.path("private"), folder.path("bot/env/conf")).unwrap();
    folder.write(
        "r.toml",
        "[[bot]]\nname = 'bot'\ndir = 'bot'\naddress = 'board+exec:env/bin/python'",
    );
    assert_eq!(
        [successes(&folder, "", "99"), successes(&folder, "--sandbox", "99")],
        ["the answers", "not"]
    );
}

#[test]
#[ignore = "needs Python"]
fn a_bot_that_works_off_its_turn_is_paused() {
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
    let summary = unprivileged(&folder, &format!("--x bot --o {} --sandbox", opponent.url()));
    assert!(faults(&summary).is_empty(), "{summary}");
}

#[test]
#[ignore = "needs Python"]
fn bots_and_their_children_die_with_a_referee_that_is_killed() {
    let source = "import os, time\ndef move(board):\n  os.fork()\n  time.sleep(600)";
    let folder = class(source, "");
    for flag in ["", "--sandbox"] {
        let referee = as_user(&folder, &format!("--x bot --o builtin:first {flag}")).spawn();
        let is_in_folder = |process: &std::fs::DirEntry| {
            process.path().join("cwd").read_link().is_ok_and(|cwd| cwd == *folder.path("bot"))
        };
        let alive = || std::fs::read_dir("/proc").unwrap().flatten().filter(is_in_folder).count();
        eventually("the bot has a child", || alive() == 2);
        referee.signal(rustix::process::Signal::KILL);
        eventually("both have gone", || alive() == 0);
    }
}
