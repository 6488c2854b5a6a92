//! Games on several threads: all that holds on one must hold on any number.

use crate::misbehaviour::{assert_none_alive, processes};
use crate::support::*;
use crate::watch::state;
use rustix::process::{Signal, test_kill_process};
use serde_json::Value;

const WORKERS: [usize; 3] = [1, 2, 8];

/// The games in the order of the record, and the summary, without their times.
fn play(arguments: &str) -> (Vec<Value>, Value) {
    let folder = Folder::new();
    let mut summary = referee(&format!("{arguments} --record {}", folder.path("r.jsonl"))).json();
    (summary["move_times"], summary["ended_at"]) = (Value::Null, Value::Null);
    let record = folder.read("r.jsonl");
    let games = record.lines().skip(1).map(|line| serde_json::from_str(line).unwrap());
    (untimed(games.collect()), summary)
}

fn by_number(mut games: Vec<Value>) -> Vec<Value> {
    games.sort_by_key(|game| game["game"].as_u64());
    games
}

/// How many threads of a process are workers, not counting the first.
#[cfg(target_os = "linux")]
fn extra_workers(running: &Running) -> usize {
    let threads = std::fs::read_dir(format!("/proc/{}/task", running.id())).unwrap().flatten();
    let names = threads.filter_map(|it| std::fs::read_to_string(it.path().join("comm")).ok());
    names.filter(|name| name == "worker\n").count()
}

#[test]
fn a_seeded_tournament_has_the_same_games_on_any_number_of_workers() {
    let web = MockServer::start("http", "");
    let (brain, script) = (mock("gomocup", ""), mock("board", ""));
    let cheat = mock("quiz", "quirk=taken from=6");
    let bots = format!(
        "builtin:random builtin:greedy brain={brain} script={script} cheat={cheat} web={}",
        web.address
    );
    let [one, two, eight] = WORKERS.map(|workers| {
        let (games, summary) = play(&format!(
            "tournament {bots} --size 6x6 --k 5 --openings random:2 --games 4 --seed 7 \
            --timeout 1m --retries 0 --concurrency {workers} --workers {workers}"
        ));
        (by_number(games), summary)
    });
    assert_eq!((one.0.len(), faults(&one.1)), (120, vec!["cheat overwrite 40".into()]));
    assert_eq!(one, two);
    assert_eq!(one, eight);
}

#[test]
fn instant_games_are_recorded_in_order_and_a_test_ends_at_the_same_game() {
    for run in [
        "tournament builtin:random builtin:greedy builtin:first script:4,0 --games 400",
        "match a=builtin:greedy b=builtin:random --games 100000 --sprt 0,2",
    ] {
        let [one, two, eight] = WORKERS.map(|workers| {
            play(&format!("{run} --seed 3 --concurrency {workers} --workers {workers}"))
        });
        let numbers = one.0.iter().map(|game| game["game"].as_u64().unwrap() as usize);
        assert!(numbers.eq(1..=one.0.len()) && (300..5000).contains(&one.0.len()), "{}", one.1);
        assert!(one == two && one == eight, "{run}");
    }
}

#[test]
fn a_bot_with_a_limit_on_its_games_has_no_more_processes_than_that() {
    let folder = Folder::new();
    let limited = mock_entry("one", "board+exec", &format!("pids={}", folder.path("pids")));
    let free = ["a", "b"].map(|name| mock_entry(name, "board+exec", "")).concat();
    let roster = folder.write("r.toml", limited + "concurrency = 1\n" + &free);
    let run = format!("tournament --roster {roster} --games 30 --concurrency 8 --workers 8");
    assert_eq!(referee(&run).json()["games"], 180);
    assert_eq!(processes(&folder).len(), 1);
}

#[test]
fn what_was_found_out_about_a_bot_holds_on_every_worker() {
    // It ends at a CR, and notes each such end.
    let engine = r#"cr=$(printf '\r')
        while read -r line; do
          case $line in
            *"$cr") echo >> "$0.choked"; exit 1 ;;
            START*|RESTART) echo OK; x=0 ;;
            BEGIN|TURN*) echo "$x,$1"; x=$((x + 1)) ;;
          esac
        done"#;
    let folder = Folder::new();
    let engine = folder.write("engine.sh", engine);
    let run = format!(
        "--x 'a=gomocup+exec:sh {engine} 0' --o 'b=gomocup+exec:sh {engine} 1' --size 15x15 \
        --games 40 --timeout 1m --concurrency 4 --workers 4"
    );
    assert_eq!(results(&referee(&run).json(), "a"), [40, 0, 0, 0]);
    assert_eq!(folder.read("engine.sh.choked").lines().count(), 2);
}

#[test]
#[ignore = "needs Python"]
fn a_function_is_called_in_the_way_that_was_found_on_every_worker() {
    let folder = Folder::new();
    let bot = folder.write("bot.py", "def pick(cells): return cells.index(' ')");
    let run = format!("--x bot=python:{bot} --o builtin:first --games 40 --concurrency 4");
    let output = referee(&format!("{run} --workers 4 --format json")).run().expect(0);
    assert_eq!(results(&output.json(), "bot"), [40, 0, 0, 0]);
    assert_eq!(output.stderr.matches("Found the format").count(), 1, "{output:?}");
}

#[test]
fn secrets_are_hidden_on_every_worker() {
    let folder = Folder::new();
    let bot = mock_command("board stdio");
    let script = folder.write("bot.sh", format!("echo \"key $1\" >&2; exec {bot}"));
    let entry = format!("[[bot]]\nname = 'a'\naddress = 'board+exec:sh {script} ${{API_KEY}}'");
    let roster = folder.write("r.toml", entry);
    let run = format!("--roster {roster} --x a --o builtin:first --games 40 --trace");
    let run = referee(&format!("{run} --concurrency 4 --workers 4"));
    let output = run.env("API_KEY", "sk-hidden-value").run().expect(0);
    assert!(output.stderr.matches("! \"key ").count() >= 4, "{output:?}");
    assert!(!output.stderr.contains("hidden-value"), "{output:?}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_signal_leaves_no_child_and_a_record_that_resumes() {
    in_parallel([Signal::INT, Signal::KILL], |signal| {
        let folder = Folder::new();
        let bot = mock("board", &format!("sleep=2 pids={}", folder.path("pids")));
        let run = format!(
            "match a={bot} b={bot} --games 1000 --seed 1 --timeout 1m --concurrency 8 --workers 4 \
            --record {} --resume --format json",
            folder.path("r.jsonl")
        );
        let running = referee(&run).spawn();
        let record = || std::fs::read_to_string(folder.path("r.jsonl")).unwrap_or_default();
        eventually("some games", || record().lines().count() > 20 && extra_workers(&running) == 3);
        running.signal(signal);
        let output = running.finish();
        if signal == Signal::INT {
            assert_eq!(output.expect(130).json()["games"], folder.games("r.jsonl").len());
            assert_none_alive(&folder);
        }
        let is_running = |pid| {
            let status = std::fs::read_to_string(format!("/proc/{pid}/status"));
            test_kill_process(pid).is_ok() && status.is_ok_and(|it| !it.contains("zombie"))
        };
        eventually("the bots to end", || !processes(&folder).into_iter().any(is_running));

        assert_eq!(results(&referee(&run).run().expect(0).json(), "a"), [500, 0, 500, 0]);
        let numbers = folder.games("r.jsonl").into_iter().map(|game| game["game"].as_u64());
        assert!(numbers.eq((1..=1000).map(Some)));
    });
}

#[test]
fn the_live_page_shows_the_moves_of_every_worker() {
    let run = "match a=builtin:first b=builtin:first --games 9999 --pace 100ms --watch";
    let mut running = referee(&format!("{run} --concurrency 4 --workers 4")).spawn();
    let port = running.port();
    eventually("four boards with moves", || {
        let has_moves = |board: &&Value| board["moves"].as_array().is_some_and(|it| it.len() > 1);
        state(port)["boards"].as_array().unwrap().iter().filter(has_moves).count() == 4
    });
}

#[test]
fn by_default_workers_do_not_multiply_the_processes_of_a_large_field() {
    let folder = Folder::new();
    let bot = mock("board", &format!("pids={}", folder.path("pids")));
    let field = format!("{bot} ").repeat(12);
    assert_eq!(
        referee(&format!("tournament {field} --games 2 --concurrency 2")).json()["games"],
        264
    );
    // On two workers each bot would have two. On one, only those that were twice in play at once.
    assert!(processes(&folder).len() < 20, "{}", processes(&folder).len());
}
