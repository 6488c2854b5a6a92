//! What happens before the first game: launches, and the unscored move.

use crate::class::LOWEST;
use crate::support::*;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

fn in_folder(folder: &Folder, arguments: &str) -> Referee {
    let mut command = referee(arguments);
    command.0.current_dir(folder.path(""));
    command
}

#[test]
fn a_server_that_is_slow_on_its_first_request_passes_its_gate() {
    let run = |options: &str| {
        let is_warm = AtomicBool::new(false);
        let bot = Server::board(move |board| {
            if !is_warm.swap(true, SeqCst) {
                std::thread::sleep(std::time::Duration::from_secs(2));
            }
            play_first(board)
        });
        referee(&format!(
            "--x {} --o builtin:first --timeout 1s --max-forfeits 0 {options}",
            bot.url()
        ))
        .run()
    };
    run("").expect(0);
    run("--wait 0s").expect(1);
}

#[test]
fn each_process_of_an_engine_that_loads_on_its_first_move_gets_one_unscored_move() {
    let folder = Folder::new();
    let engine = "load='sleep 2'; while read -r word rest; do case $word in\n\
        START*|RESTART*) x=0; echo OK;;\n\
        BEGIN*|TURN*) $load; load=; echo $x,5; x=$((x + 1));; esac; done";
    folder.write("engine.sh", engine);
    let options = "--size 6x6 --games 4 --concurrency 2 --timeout 1s --max-forfeits 0";
    let play =
        in_folder(&folder, &format!("--x 'gomocup+exec:sh engine.sh' --o builtin:first {options}"));
    assert!(!play.run().expect(0).stderr.contains("LF"));
}

#[test]
fn a_program_that_cannot_load_is_launched_once() {
    let commands = ["tournament m builtin:first --games 5", "grade m"];
    let entries = [
        "address = 'board+exec:sh bot.sh'",
        "address = 'quiz+exec:sh bot.sh'",
        "address = 'codingame+exec:sh bot.sh'",
        "address = 'http://127.0.0.1:{port}'\nstart = 'sh bot.sh'",
    ];
    in_parallel(entries, |entry| {
        for command in commands {
            let folder = Folder::new();
            folder.write("bot.sh", "echo >> launches; echo 'SyntaxError: no' >&2; exit 1");
            folder.write("r.toml", format!("[[bot]]\nname = 'm'\n{entry}"));
            let output = in_folder(&folder, &format!("{command} --roster r.toml")).run().expect(0);
            assert_eq!(folder.read("launches"), "\n", "{entry}: {output:?}");
            if command.starts_with("tournament") {
                output.says(&["SyntaxError: no"]);
            }
        }
    });
}

#[test]
fn a_failed_start_shows_its_cause_and_not_the_end_of_its_trace() {
    let folder = Folder::new();
    let trace = "Error: Cannot find module helpr\\n    at a\\n    at b\\n}\\n\\nNode.js v20\\n";
    folder.write("bot.sh", format!("printf '{trace}' >&2; exit 1"));
    folder.write(
        "r.toml",
        "[[bot]]\nname = 'm'\naddress = 'http://127.0.0.1:{port}'\nstart = 'sh bot.sh'",
    );
    in_folder(&folder, "audit m --roster r.toml")
        .run()
        .expect(3)
        .says(&["Cannot find module helpr"]);
}

#[test]
fn no_more_bots_load_at_once_than_there_are_cores() {
    let (folder, cores) = (Folder::new(), std::thread::available_parallelism().unwrap().get());
    let load = "echo + >> log; i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done; echo - >> log";
    folder.write("bot.sh", format!("{load}\n{LOWEST}"));
    folder.write("r.toml", "[[bot]]\naddress = 'board+exec:sh bot.sh'\n".repeat(3 * cores + 3));
    in_folder(&folder, "tournament --roster r.toml --gauntlet bot-1").run().expect(0);
    let steps = folder
        .read("log")
        .lines()
        .map(|line| if line == "+" { 1 } else { -1 })
        .collect::<Vec<i64>>();
    let most = (1..=steps.len()).map(|length| steps[..length].iter().sum::<i64>()).max().unwrap();
    // One more may slip in while another is between two of its steps.
    assert!(most <= cores as i64 + 1, "{most} at once");
}

#[test]
fn a_codingame_bot_has_a_margin_and_pays_for_start_up_beyond_a_second() {
    let play = |start_up: u32, second_move: &str| {
        let folder = Folder::new();
        let bot = format!(
            "sleep {start_up}; pause=0; while read -r last; do read -r count; read -r move\n\
             while [ $((count -= 1)) -gt 0 ]; do read -r other; done\n\
             sleep $pause; pause={second_move}; echo $move; done"
        );
        folder.write("bot.sh", bot);
        in_folder(&folder, "--x builtin:first --o 'm=codingame+exec:sh bot.sh'").run().expect(0)
    };
    play(0, "5").says(&["within 100ms and a margin of 50ms"]);
    play(3, "0").says(&["within 1s and a margin of 50ms"]);
}

#[test]
fn check_plays_a_tttm_bot_by_the_rules_of_a_match() {
    let bot = Server::http(|_| http_reply(200, "Error: none"));
    let check = referee(&format!("check tttm+{} --size 5x5 --format json", bot.url())).run();
    assert_eq!(check.json()["k"], 4);
}

#[test]
fn restart_gives_a_bot_a_new_process_for_each_game() {
    for place in ["board+exec", "gomocup+exec", "http+http", "board+tcp"] {
        let folder = Folder::new();
        let entry = mock_entry("m", place, &format!("pids={}", folder.path("pids")));
        let roster = folder.write("r.toml", entry + "restart = true\n");
        let play = referee("--x m --o builtin:first --size 6x6 --games 3 --wait 1m --roster");
        assert_eq!(faults(&play.arg(&roster).json()), [""; 0]);
        // A server with no format of its own needs one more, for its unscored move.
        let processes = if place == "http+http" { 4 } else { 3 };
        assert_eq!(folder.read("pids").lines().count(), processes, "{place}");
    }
}
