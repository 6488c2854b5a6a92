//! Records survive crashes, shards and full disks, and show when they have been changed.

use crate::support::{
    Folder, Referee, Server, eventually, in_parallel, play_first, referee, untimed,
};
use rustix::process::Signal;
use serde_json::{Value, json};
use std::process::Command;
use std::sync::{Arc, Barrier, Condvar, Mutex};

/// Sixty games that depend on the seed.
const RUN: &str = "tournament builtin:random builtin:greedy builtin:perfect --games 10";

fn recording(folder: &Folder, name: &str, arguments: &str) -> Referee {
    referee(arguments).arg("--record").arg(&folder.path(name))
}

fn play(folder: &Folder, name: &str, options: &str) -> Referee {
    recording(folder, name, &format!("{RUN} {options}"))
}

fn assert_same_games(folder: &Folder, name: &str, other: &str) {
    assert_eq!(untimed(folder.games(name)), untimed(folder.games(other)));
}

/// A bot that gives only as many answers as it is allowed, so that a run stops where a test wants.
struct Rationed {
    server: Server,
    answers_left: Arc<(Mutex<u32>, Condvar)>,
}

impl Rationed {
    fn new() -> Rationed {
        let answers_left = Arc::new((Mutex::new(0), Condvar::new()));
        let shared = answers_left.clone();
        let server = Server::board(move |board| {
            *shared.1.wait_while(shared.0.lock().unwrap(), |left| *left == 0).unwrap() -= 1;
            play_first(board)
        });
        Rationed { server, answers_left }
    }

    fn allow(&self, answers: u32) {
        *self.answers_left.0.lock().unwrap() = answers;
        self.answers_left.1.notify_all();
    }
}

#[test]
fn shards_and_a_killed_run_give_the_games_and_standings_of_an_unbroken_one() {
    let (folder, bot) = (Folder::new(), Rationed::new());
    let options = format!("web={} --seed 7 --openings random:2 --timeout 2m", bot.server.url());
    let run = |name: &str, more: &str| play(&folder, name, &format!("{options} {more}"));

    bot.allow(60);
    let killed = run("killed", "--concurrency 4").spawn();
    let lines =
        || std::fs::read_to_string(folder.path("killed")).unwrap_or_default().lines().count();
    eventually("ten recorded games", || lines() > 10);
    killed.signal(Signal::KILL);
    assert_eq!(killed.finish().code, None);
    assert!(lines() < 121);
    let text = folder.read("killed");
    let last_line = text.trim_end().rfind('\n').unwrap() + 1;
    folder.write("killed", &text[..last_line.midpoint(text.len())]);

    bot.allow(u32::MAX);
    let resumed = run("killed", "--concurrency 3 --resume").json();
    let unbroken = run("unbroken", "").json();
    assert_eq!(unbroken["games"], 4 * 3 * 10);
    assert!(folder.read("killed").starts_with(&text[..last_line]));
    assert_same_games(&folder, "killed", "unbroken");

    let (mut report, mut games) = (referee("report"), Vec::new());
    for shard in ["3", "1", "2"] {
        assert_eq!(run(shard, &format!("--shard {shard}/3 --concurrency 2")).json()["games"], 40);
        games.extend(folder.games(shard));
        report = report.arg(&folder.path(shard));
    }
    games.sort_by_key(|game| game["game"].as_u64());
    assert_eq!(untimed(games), untimed(folder.games("unbroken")));
    let merged = report.json();
    for key in ["standings", "pairings", "distinct_games", "first_move_elo", "missing"] {
        assert_eq!([&resumed[key], &merged[key]], [&unbroken[key]; 2], "{key}");
    }
}

#[test]
fn a_record_cut_anywhere_resumes() {
    let folder = Folder::new();
    let run = "--x é=builtin:random --o builtin:random --games 2 --seed 3 --resume";
    recording(&folder, "whole", run).run().expect(0);
    let whole = folder.read("whole");
    let header = whole.find('\n').unwrap();
    let inside_a_letter = whole.rfind('é').unwrap() + 1;
    for length in
        [0, 4, header / 2, header, header + 1, header + 2, inside_a_letter, whole.len() - 1]
    {
        for padding in [&[][..], &[0; 100]] {
            folder.write("cut", [&whole.as_bytes()[..length], padding].concat());
            recording(&folder, "cut", run).run().expect(0);
            assert_same_games(&folder, "cut", "whole");
        }
    }
}

#[test]
fn a_resumed_run_keeps_the_seed_that_it_drew() {
    let folder = Folder::new();
    let seed = play(&folder, "whole", "").json()["seed"].clone();
    folder.write("cut", folder.read("whole").split_inclusive('\n').take(5).collect::<String>());
    assert_eq!(play(&folder, "cut", "--resume").json()["seed"], seed);
    assert_same_games(&folder, "cut", "whole");
}

#[test]
fn a_sequential_test_resumes_whatever_its_decimals() {
    let folder = Folder::new();
    let run = "--x builtin:random --o builtin:random --games 4 --sprt 0,5 --alpha 2.9% --resume";
    recording(&folder, "r", run).run().expect(4);
    recording(&folder, "r", run).run().expect(4);
}

#[test]
fn a_record_of_another_run_is_refused_and_left_as_it_was() {
    let folder = Folder::new();
    play(&folder, "r", "--seed 1").run().expect(0);
    let before = folder.read("r");
    for (options, phrase) in [
        ("--seed 1", "already exists; add --resume"),
        ("--resume --seed 2", "`seed` is 1, not 2"),
        ("--resume --size 4x4", r#"`size` is "3x3", not "4x4""#),
        ("--resume builtin:first", "`bots` holds 3, not 4"),
        ("--resume --timeout 1s", "`bots[0].timeout_us` is 5000000, not 1000000"),
        ("--resume --openings random:1", "`openings` is null"),
        ("--resume --seed 1 --shard 1/2", "`shard` is null"),
    ] {
        play(&folder, "r", options).expect_refusal(&[phrase]);
    }
    referee(RUN).arg("--html").arg(&folder.path("r")).expect_refusal(&["never overwritten"]);
    assert_eq!(folder.read("r"), before);
}

#[test]
fn a_file_that_is_no_record_is_not_resumed_over() {
    let folder = Folder::new();
    for text in ["my notes\n", "{\"unfinished\": ", "{}"] {
        folder.write("notes", text);
        play(&folder, "notes", "--resume --seed 1").expect_refusal(&["line 1"]);
        assert_eq!(folder.read("notes"), text);
    }
}

#[test]
fn two_referees_cannot_write_one_record() {
    let (folder, meeting) = (Folder::new(), Arc::new(Barrier::new(2)));
    let shared = meeting.clone();
    let bot = Server::board(move |board| {
        if board.trim().is_empty() {
            shared.wait();
            shared.wait();
        }
        play_first(board)
    });
    let run =
        format!("--x {} --o builtin:first --seed 1 --timeout 2m --wait 0s --resume", bot.url());
    let first = recording(&folder, "r", &run).spawn();
    meeting.wait();
    recording(&folder, "r", &run).expect_refusal(&["is being written by another referee"]);
    meeting.wait();
    first.finish().expect(0);
    assert_eq!(folder.games("r").len(), 1);
}

#[test]
fn a_full_disk_ends_the_run_with_a_record_that_resumes() {
    let folder = Folder::new();
    play(&folder, "whole", "--seed 1").run().expect(0);
    // No room for the header, and room for some games.
    for blocks in ["0", "4"] {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("ulimit -f {blocks}; exec \"$@\""), "sh"]);
        let run = play(&folder, blocks, "--seed 1 --format json").0;
        shell.arg(run.get_program()).args(run.get_args());
        let output = Referee(shell).run().expect(3).says(&["cannot be written", "--resume"]);
        if blocks != "0" {
            let recorded = folder.games(blocks).len();
            assert!((1..60).contains(&recorded));
            assert_eq!(output.json()["games"], recorded);
        }
        play(&folder, blocks, "--seed 1 --resume").run().expect(0);
        assert_same_games(&folder, blocks, "whole");
    }
}

#[test]
fn a_shard_needs_a_seed_and_a_part_that_exists() {
    referee(RUN).arg("--shard=1/3").expect_refusal(&["--shard needs a --seed"]);
    in_parallel(["0/3", "4/3", "3"], |shard| {
        referee(&format!("{RUN} --seed 1 --shard {shard}")).expect_refusal(&["--shard"]);
    });
}

#[test]
fn a_report_names_the_games_and_shards_that_are_missing() {
    let folder = Folder::new();
    let run = "--x builtin:first --o builtin:first --games 7 --seed 1 --shard 2/3";
    recording(&folder, "r", run).run().expect(0);
    let report = || referee("report").arg(&folder.path("r"));
    let shards = [1, 3].map(|index| json!({"index": index, "count": 3}));
    assert_eq!(
        report().json()["missing"],
        json!({"games": 5, "ranges": [[1, 1], [3, 4], [6, 7]], "shards": shards})
    );
    report().run().expect(0).says(&["5 games", "1/3", "3/3"]);
}

#[test]
fn a_report_counts_a_repeated_game_once_and_refuses_another_run() {
    let folder = Folder::new();
    let whole = play(&folder, "whole", "--seed 1").json();
    play(&folder, "part", "--seed 1 --shard 1/4").run().expect(0);
    play(&folder, "other", "--seed 2").run().expect(0);
    let report = |name: &str| referee("report").arg(&folder.path(name)).arg(&folder.path("whole"));
    let output = report("part").arg("--format=json").run().expect(0);
    let merged = output.says(&["15 games came more than once"]).json();
    assert_eq!((&merged["standings"], &merged["missing"]), (&whole["standings"], &Value::Null));
    report("other").expect_refusal(&["is of another run", "`seed` is 1, not 2"]);
}

#[test]
fn a_record_that_is_replaced_during_the_run_loses_no_game() {
    let run = |change: fn(&Folder), code| {
        let folder = std::sync::Arc::new(Folder::new());
        let (shared, once) = (folder.clone(), std::sync::Once::new());
        let bot = Server::board(move |board| {
            if shared.read("r").lines().count() > 3 {
                once.call_once(|| change(&shared));
            }
            play_first(board)
        });
        let play = referee(&format!("--x {} --o builtin:first --games 9 --record", bot.url()));
        let said = play.arg(&folder.path("r")).run().expect(code).stderr;
        (folder, said)
    };
    let (folder, _) =
        run(|it| std::fs::rename(it.write("copy", it.read("r")), it.path("r")).unwrap(), 0);
    assert_eq!(folder.games("r").len(), 9);

    let (folder, said) =
        run(|it| std::fs::rename(it.write("copy", "notes"), it.path("r")).unwrap(), 3);
    assert_eq!(folder.read("r"), "notes");
    let rescued = said.split_whitespace().find(|word| word.contains("rescued-")).unwrap();
    assert!(
        referee("report").arg(rescued.trim_end_matches(',')).json()["games"].as_u64() > Some(3)
    );

    let (_, said) = run(|it| drop(it.write("r", "")), 3);
    assert!(said.contains("another program has written"), "{said}");
}
