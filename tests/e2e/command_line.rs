//! Arguments, exit codes, signals and pipes.

use crate::support::*;
use rustix::process::Signal;
use std::process::Stdio;

const MATCH: &str = "--x builtin:greedy --o builtin:random";

#[test]
fn wrong_usage_says_what_would_be_right() {
    for (arguments, phrase) in [
        ("--size 3by3", "3x3 or 4x4x4"),
        ("--size 33x33", "1,024"),
        ("--size 0x3", "at least 1"),
        ("--k 4", "from 1 to 3"),
        ("--timeout 5", "give a unit"),
        ("--timeout 0s", "500ms"),
        ("--clock 10s+", "10s+100ms"),
        ("--games 0", "1.."),
        ("--concurrency 0", "1.."),
        ("--shard 0/3 --seed 1", "K from 1"),
        ("--shard 1/3", "--seed"),
        ("--resume", "--record"),
        ("--opening 4,4", "taken"),
        ("--openings all:9", "fewer"),
        ("--openings all:4 --size 15x15", "random:4"),
        ("--openings nowhere.txt", "no such file"),
        ("--subject gredy", "did you mean `greedy`"),
        ("--record /nowhere/r.jsonl", "cannot be written"),
        ("--html /nowhere/r.html", "cannot be written"),
        ("--ca-cert Cargo.toml", "no certificate"),
    ] {
        referee(&format!("{MATCH} {arguments}")).expect_refusal(&[phrase]);
    }
    referee("--x builtin:first").expect_refusal(&["--o"]);
    referee("--x gomocup+js:bot.js --o builtin:first").expect_refusal(&["takes no protocol"]);
    referee("--x bot.rb --o builtin:first").expect_refusal(&["exec:python3 bot.py"]);
    referee("--x builtin:perfect --o builtin:first --size 5x5").expect_refusal(&["perfect", "16"]);
    referee("--x a=builtin:first --o a=builtin:random").expect_refusal(&["two bots are named"]);
}

#[test]
fn a_pairing_that_cannot_be_played_is_refused_before_any_bot_is_reached() {
    let port = free_port();
    for (arguments, phrase) in [
        (format!("--x builtin:first --o tcp://:{port} --size 4x4"), "give --k"),
        (format!("--x apl+tcp://:{port} --o builtin:first"), "only O"),
        (format!("--x builtin:first --o apl+tcp://:{port} --swap"), "--swap"),
        (format!("--x builtin:first --o apl+tcp://:{port} --openings all:1"), "--openings"),
        (format!("--x builtin:first --o apl+tcp://:{port} --size 5x5x5"), "100 cells"),
        (format!("--x listen://:{port} --o listen://:{port}"), "both need port"),
        ("--x gomocup+exec:nothing --o builtin:first".into(), "--size 15x15"),
    ] {
        referee(&arguments).expect_refusal(&[phrase]);
    }
}

#[test]
fn a_bot_that_is_not_there_ends_a_match_by_name_and_leaves_no_record() {
    let (folder, port) = (Folder::new(), free_port());
    let not_executable = folder.write("bot", "#!/bin/sh\n");
    for address in [
        format!("http://127.0.0.1:{port}"),
        format!("https://localhost:{port}"),
        format!("tcp://127.0.0.1:{port}"),
        "listen://:0".into(),
        "exec:./no-such-bot".into(),
        "exec:sh no-such-script.sh".into(),
        format!("board+exec:{not_executable}"),
    ] {
        let files = format!("--record {} --html {}", folder.path("r"), folder.path("h"));
        let run = referee(&format!(
            "--x builtin:first --o 'ada={address}' --games 100 --wait 10ms --max-losses 0 {files}"
        ))
        .run();
        assert_eq!(run.expect(3).says(&["ada", &address]).stdout, "");
        assert!(!std::fs::exists(folder.path("r")).unwrap());
        assert!(folder.read("h").contains("Stopped by an error"));
    }
}

#[test]
fn wait_gives_a_bot_time_to_come_up() {
    let port = free_port();
    let running = referee(&format!("--x 127.0.0.1:{port} --o builtin:first --wait 2m")).spawn();
    std::thread::sleep(std::time::Duration::from_millis(200));
    let _bot = referee(&format!("serve builtin:first --on http://127.0.0.1:{port}")).spawn();
    running.finish().expect(0).says(&["1 game played"]);
}

#[test]
fn the_same_seed_gives_the_same_games_at_any_concurrency() {
    let (folder, bot) = (Folder::new(), fragment_bot());
    let play = |name: &str, options: &str| {
        let arguments =
            format!("--x builtin:random --o {} --games 300 --swap --openings random:1", bot.url());
        referee(&format!("{arguments} --record {} {options}", folder.path(name))).run().expect(0);
        untimed(folder.games(name))
    };
    let one_at_a_time = play("a", "--seed 7");
    assert_eq!(one_at_a_time, play("b", "--seed 7 --concurrency 16"));
    assert_ne!(one_at_a_time, play("c", "--seed 8"));
}

#[test]
fn an_interrupt_keeps_finished_games_and_voids_the_one_in_play() {
    for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
        let (folder, (stuck, wait_until_stuck)) = (Folder::new(), std::sync::mpsc::sync_channel(1));
        let games = std::sync::atomic::AtomicUsize::new(0);
        let bot = Server::board(move |board| {
            if board.trim().is_empty()
                && games.fetch_add(1, std::sync::atomic::Ordering::Relaxed) == 3
            {
                stuck.send(()).unwrap();
                std::thread::park();
            }
            play_first(board)
        });
        // The limit is longer than the test waits, so the run cannot end by sitting it out.
        let arguments = format!(
            "--x {} --o builtin:first --games 9 --timeout 1h --wait 0s --format json",
            bot.url()
        );
        let running = referee(&format!("{arguments} --record {}", folder.path("r"))).spawn();
        wait_until_stuck.recv().unwrap();
        running.signal(signal);
        let summary = running.finish().expect(130).json();
        assert_eq!((results(&summary, "first"), folder.games("r").len()), ([0, 0, 3, 0], 3));
    }
}

#[test]
fn a_run_of_instant_games_can_be_interrupted() {
    let folder = Folder::new();
    let running =
        referee(&format!("{MATCH} --games 1000000000 --record {}", folder.path("r"))).spawn();
    eventually("some games", || {
        std::fs::metadata(folder.path("r")).is_ok_and(|file| file.len() > 10_000)
    });
    running.signal(Signal::INT);
    running.finish().expect(130).says(&["greedy"]);
}

#[test]
fn a_closed_pipe_is_no_error_and_a_full_one_is() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = referee(&format!("--x {} --o builtin:first --trace", mock("quiz", ""))).0;
    assert!(command.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap().success());
    if let Ok(full) = std::fs::File::options().write(true).open("/dev/full") {
        assert_eq!(
            referee(MATCH).0.stdout(full).stderr(Stdio::null()).status().unwrap().code(),
            Some(3)
        );
    }
}

#[test]
fn colour_and_progress_are_for_terminals() {
    let piped = referee(&format!("{MATCH} --games 50")).run().expect(0);
    assert_eq!((piped.stdout.contains('\x1b'), piped.stderr.as_str()), (false, ""));
    assert!(referee(MATCH).env("CLICOLOR_FORCE", "1").run().stdout.contains('\x1b'));
    assert!(
        !referee(MATCH)
            .env("CLICOLOR_FORCE", "1")
            .env("NO_COLOR", "1")
            .run()
            .stdout
            .contains('\x1b')
    );
}

#[test]
fn the_trace_shows_both_directions_escaped() {
    let run = referee(&format!(
        "--x m={} --o builtin:first --trace --retries 0",
        mock("quiz", "quirk=garbage")
    ))
    .run();
    let run = run
        .expect(0)
        .says(&[r#"game 1 m <- "___ ___ ___\nmove\n""#, r#"game 1 m -> "\u{1b}[2Jwhat?\r\n"#]);
    assert!(!run.stderr.contains('\x1b'));
}

#[test]
fn completions_and_the_manual_cover_the_commands() {
    for shell in ["bash", "zsh", "fish"] {
        referee(&format!("completions {shell}"))
            .run()
            .expect(0)
            .says(&["tournament", "withdraw-after"]);
    }
    referee("man").run().expect(0).says(&[
        ".TH referee 1",
        "REFEREE AUDIT",
        r"\-\-house",
        "builtin:perfect",
    ]);
}

#[test]
fn help_shows_the_common_options_on_its_first_screen_and_the_rest_below() {
    for (command, common) in [("", "--x --o --games --timeout"), ("tournament", "--roster --html")]
    {
        let help = referee(&format!("{command} --help")).run().expect(0).stdout;
        let line_of = |flag: &str| {
            let starts = |line: &str| line.trim_start().starts_with(&format!("{flag} "));
            help.lines().position(starts).unwrap_or_else(|| panic!("no {flag} in {help}"))
        };
        for flag in common.split(' ') {
            assert!(line_of(flag) < 30 && line_of(flag) < line_of("--openings"), "{flag}: {help}");
        }
    }
}

#[test]
fn short_help_is_one_screen_that_starts_with_examples() {
    for command in ["", "match", "tournament", "audit", "grade", "report"] {
        let help = referee(&format!("{command} -h")).run().expect(0).stdout;
        assert!(help.starts_with("Examples:") && help.lines().count() <= 30, "{help}");
        assert!(help.lines().all(|line| line.chars().count() <= 80), "{help}");
    }
}

#[test]
fn a_missing_script_and_a_submission_are_told_apart_from_a_wrong_address() {
    let folder = Folder::new();
    referee("check nowhere.py").expect_refusal(&["there is no file", "nowhere.py"]);
    for path in [folder.write("bot.c", ""), folder.path("")] {
        referee("check").arg(&path).expect_refusal(&["is a submission", "referee grade"]);
    }
}

#[test]
fn match_alternates_the_seats() {
    let summary = referee("match a=builtin:first b=builtin:first --games 4").json();
    // With both on the lowest free cell, X wins.
    assert_eq!([results(&summary, "a"), results(&summary, "b")], [[2, 0, 2, 0]; 2]);
}

#[test]
fn quiet_leaves_out_notes_and_keeps_errors() {
    let folder = Folder::new();
    let record = folder.path("r");
    referee("match builtin:first builtin:first --record").arg(&record).json();
    let report = |options: &str| referee(&format!("report {record} {record} {options}")).run();
    report("").expect(0).says(&["more than once"]);
    assert_eq!(report("--quiet").expect(0).stderr, "");
    report("--quiet --game 9").expect(2).says(&["no game 9"]);
}

#[test]
fn an_option_without_effect_is_refused_unless_a_roster_gives_it_one() {
    let run = || referee("match builtin:perfect builtin:first --games 2 --alpha 0.1");
    run().expect_refusal(&["--alpha has no effect without --sprt"]);
    referee("match builtin:first builtin:first --workers 2").expect_refusal(&["--concurrency"]);
    let folder = Folder::new();
    let roster = folder.write("r.toml", "sprt = '0,5'\n[[bot]]\naddress = 'builtin:random'");
    run().arg("--roster").arg(&roster).run().expect(4).says(&["alpha 0.1"]);
}

#[test]
#[ignore = "needs Python"]
fn a_script_is_a_bot_and_a_program_is_told_its_addresses() {
    let folder = Folder::new();
    let script = folder.write("bot.py", "def choose(board, legal): return legal[0]");
    let summary = referee(&format!("match {script} builtin:first")).json();
    assert_eq!(results(&summary, "bot"), [1, 0, 1, 0]);
    let engine = folder.write("engine", "");
    referee(&format!("match {engine} builtin:first"))
        .expect_refusal(&[&format!("gomocup+exec:{engine}")]);
}

#[test]
fn a_run_under_nohup_goes_on_after_a_hang_up() {
    let (asked, wait_until_asked) = std::sync::mpsc::channel();
    let gate = std::sync::Arc::new(std::sync::Mutex::new(()));
    let (closed, passed) = (gate.lock().unwrap(), gate.clone());
    let bot = Server::board(move |board| {
        let _ = asked.send(());
        drop(passed.lock());
        play_first(board)
    });
    let plain = referee(&format!("--x {} --o builtin:first --timeout 1h --wait 1h", bot.url())).0;
    let mut nohup = std::process::Command::new("nohup");
    nohup.arg(plain.get_program()).args(plain.get_args()).env("no_proxy", "*");
    let running = Referee(nohup).spawn();
    wait_until_asked.recv().unwrap();
    running.signal(Signal::HUP);
    drop(closed);
    running.finish().expect(0).says(&["1 game played"]);
}
