//! `--watch`, `--pace` and the progress in a log. What the page draws is tested in `web/test`.

use crate::support::{
    Folder, Peer, Server, eventually, faults, http_reply, mock, referee, results,
};
use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, Signal, kill_process};
use rustix::pty::{self, OpenptFlags};
use serde_json::{Value, json};
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::time::{Duration, Instant};

fn request(port: u16, line: &str) -> String {
    let mut peer = Peer::dial(port);
    peer.send(format!("{line} HTTP/1.1\r\nHost: here\r\nConnection: close\r\n\r\n"));
    let mut response = String::new();
    peer.0.read_to_string(&mut response).unwrap();
    response
}

pub fn state(port: u16) -> Value {
    serde_json::from_str(request(port, "GET /state").split_once("\r\n\r\n").unwrap().1).unwrap()
}

#[test]
fn the_page_is_read_only_and_is_told_no_address_reply_or_stderr() {
    let broken = Server::http(|_| http_reply(500, "SECRET-REPLY"));
    let noisy = r#"noisy="board+exec:sh -c 'echo SECRET-STDERR >&2'""#;
    let bots = format!("board+{}/?key=SECRET-KEY {noisy} builtin:first", broken.url());
    let mut running =
        referee(&format!("tournament {bots} --games 9999 --pace 5ms --watch")).spawn();
    let port = running.port();
    running.wait_for("\"Bot 1\"");
    let mut seen = String::new();
    eventually("a forfeit by each", || {
        seen = state(port).to_string();
        seen.contains(r#"["Bot 1"," sent an HTTP error"]"#) && seen.contains(r#"["noisy"," "#)
    });
    let bot_port = broken.url().rsplit(':').next().unwrap().trim_matches('/').to_owned();
    for secret in ["SECRET", "127.0.0.1", "local", "sh -c", &format!(":{bot_port}\"")] {
        assert!(!seen.contains(secret), "{secret} in {seen}");
    }
    assert!(request(port, "GET /").contains("<!doctype html>"));
    assert!(request(port, "POST /state").starts_with("HTTP/1.1 405"));
    assert!(request(port, "GET /../Cargo.toml").starts_with("HTTP/1.1 404"));
}

#[test]
fn only_games_without_a_board_are_counted_as_unseen() {
    let first = "a=builtin:first b=builtin:first";
    let mut crowded =
        referee(&format!("tournament {first} --games 99 --concurrency 15 --pace 1s --watch"))
            .spawn();
    let port = crowded.port();
    eventually("twelve boards and three more", || state(port)["unseen"] == 3);

    // A game that a bot has vanished from is held back, and so are those after it.
    let held = "gone=exec:false --withdraw-after 0 --games 9999 --concurrency 2 --pace 5ms";
    let mut running = referee(&format!("tournament {first} {held} --watch")).spawn();
    let port = running.port();
    eventually("twenty games", || {
        let state = state(port);
        assert_eq!(state["unseen"], 0, "{state}");
        for board in state["boards"].as_array().unwrap() {
            let has_row = !board["line"].as_array().unwrap().is_empty();
            assert!(!has_row || board["outcome"] == "X wins", "{board}");
        }
        state["games"].as_u64() >= Some(20)
    });
}

#[test]
fn the_pace_is_kept_and_is_on_no_clock() {
    let (bot, folder) = (mock("board", ""), Folder::new());
    let limits = "--timeout 2s --clock 2s --pace 2100ms --opening 0,1,2,3";
    let started = Instant::now();
    let run = referee(&format!("--x a={bot} --o b={bot} {limits} --record {}", folder.path("r")));
    let summary = run.json();
    assert_eq!((results(&summary, "a"), faults(&summary)), ([1, 0, 0, 0], vec![]));
    assert_eq!(folder.games("r")[0]["moves"], json!([0, 1, 2, 3, 4, 5, 6]));
    assert!(started.elapsed() > 3 * Duration::from_millis(2100));
}

#[test]
fn a_resumed_run_shows_the_games_that_it_had() {
    let folder = Folder::new();
    let run = "--x a=builtin:first --o b=builtin:first --games 9 --resume --record";
    referee(run).arg(&folder.path("whole")).json();
    let begun: Vec<_> = folder.read("whole").lines().take(6).map(String::from).collect();
    let cut = folder.write("cut", begun.join("\n"));
    let mut running = referee(&format!("{run} {cut} --pace 1h --watch")).spawn();
    let port = running.port();
    eventually("the five games", || state(port)["games"] == 5);
    assert_eq!(state(port)["standings"][0]["results"]["wins"], 5);
}

#[test]
fn a_page_that_was_fetched_just_before_the_end_still_gets_the_result() {
    let mut running = referee("--x builtin:first --o builtin:first --pace 1h --watch").spawn();
    let port = running.port();
    request(port, "GET /");
    running.signal(Signal::INT);
    eventually("the result", || {
        state(port)["result"].as_str().is_some_and(|it| it.starts_with("Interrupted"))
    });
    running.finish().expect(130);
}

#[test]
fn more_spectators_than_descriptors_cost_no_bot_a_game() {
    let bot = mock("board", "");
    let arguments = format!("--x {bot} --o {bot} --games 40 --pace 10ms --format json --watch");
    let mut command = std::process::Command::new("sh");
    command.args(["-c", "ulimit -n 128 && exec \"$@\"", "sh", env!("CARGO_BIN_EXE_referee")]);
    command.args(shlex::split(&arguments).unwrap());
    let mut running = crate::support::Referee(command).spawn();
    let port = running.port();
    let _silent: Vec<_> = (0..200).map(|_| Peer::dial(port)).collect();
    assert!(request(port, "GET /state").starts_with("HTTP/1.1 200"));
    let summary = running.finish().expect(0).json();
    assert_eq!((&summary["games"], faults(&summary)), (&json!(40), vec![]));
}

#[test]
fn a_wrong_place_for_the_page_is_refused_before_any_game() {
    let folder = Folder::new();
    referee("tournament --watch builtin:first builtin:random builtin:greedy")
        .expect_refusal(&["http://HOST:PORT", "put it before --watch"]);
    let taken = Server::tcp(drop);
    let run = format!("--x builtin:first --o builtin:first --watch {}", taken.url());
    let output = referee(&run).arg("--record").arg(&folder.path("r")).run();
    output.expect(3).says(&["--watch cannot listen on 127.0.0.1:"]);
    assert!(!std::path::Path::new(&folder.path("r")).exists());
}

#[test]
fn a_roster_can_ask_for_the_page() {
    let folder = Folder::new();
    for (value, is_served) in [("true", true), ("'http://127.0.0.1:0'", true), ("false", false)] {
        let roster = folder.write("roster.toml", format!("watch = {value}\npace = '1ms'"));
        let output = referee("--x builtin:first --o builtin:first --roster").arg(&roster).run();
        assert_eq!(output.expect(0).stderr.contains("To watch, open"), is_served, "{value}");
    }
}

#[test]
fn a_log_gets_the_score_after_ten_seconds_and_a_short_run_leaves_it_alone() {
    let pair = "--x new=builtin:random --o old=builtin:random --seed 1";
    assert_eq!(referee(&format!("{pair} --games 50")).run().expect(0).stderr, "");

    let test = referee(&format!("{pair} --sprt 0,1 --pace 5ms")).spawn();
    let field = "builtin:perfect builtin:first builtin:first --games 9999 --pace 5ms";
    let table = referee(&format!("tournament {field}")).spawn();
    let stuck = referee(&format!("{pair} --games 3 --pace 1h")).spawn();
    let expected = [
        (
            test,
            r"^After 1\ds: \d+ games; new \+\d+ =\d+ -\d+, Elo [-+]?\d+ ±\d+, LLR -?\d\.\d\d \(-2\.94, 2\.94\)$",
        ),
        (table, r"^After 1\ds: \d+/59,994 games; perfect leads with [\d.]+%; game \d+, move \d$"),
        (stuck, r"^After 1\ds: 0/3 games$"),
    ];
    for (mut running, pattern) in expected {
        let line = running.wait_for("After");
        assert!(regex::Regex::new(pattern).unwrap().is_match(&line), "{line}");
    }
}

/// Both ends of a terminal.
fn terminal() -> (File, File) {
    let screen = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    pty::grantpt(&screen).and_then(|()| pty::unlockpt(&screen)).unwrap();
    let name = pty::ptsname(&screen, Vec::new()).unwrap();
    let device = rustix::fs::open(name, OFlags::RDWR | OFlags::NOCTTY, Mode::empty()).unwrap();
    (screen.into(), device.into())
}

#[test]
fn the_page_outlasts_only_a_command_that_was_typed_with_nothing_redirected() {
    let start = |is_own_job: bool, shows_stderr: bool| {
        let (screen, device) = terminal();
        let mut command = referee("--x builtin:first --o builtin:first --watch").0;
        let on_device = || Stdio::from(device.try_clone().unwrap());
        command.stdin(on_device()).stdout(on_device());
        command.stderr(if shows_stderr { on_device() } else { Stdio::null() });
        if is_own_job {
            command.process_group(0);
        }
        (command.spawn().unwrap(), screen)
    };
    for (is_own_job, shows_stderr) in [(false, true), (true, false)] {
        let (mut child, _screen) = start(is_own_job, shows_stderr);
        eventually("its exit", || child.try_wait().unwrap().is_some());
        assert!(child.wait().unwrap().success());
    }

    let (mut child, screen) = start(true, true);
    let mut lines = BufReader::new(screen).lines().map(Result::unwrap);
    let line = lines.find(|line| line.contains("until you press Ctrl-C")).unwrap();
    let port = line.rsplit(':').next().unwrap().split(['/', ' ']).next().unwrap();
    assert_eq!(state(port.parse().unwrap())["result"], "first-1 wins 1–0");
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert!(child.wait().unwrap().success());
}
