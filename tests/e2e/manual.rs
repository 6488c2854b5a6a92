//! Every example in the manual runs, and does what the text around it says.

use crate::readme::blocks;
use crate::support::*;
use serde_json::json;
use std::process::Command;
use std::sync::{Arc, Mutex};

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

/// The blocks of one language on all pages.
fn examples(language: &str) -> Vec<&'static str> {
    let pages = std::fs::read_dir(format!("{PROJECT}/docs")).unwrap().map(|it| it.unwrap().path());
    let pages = pages.filter(|path| path.extension().is_some_and(|it| it == "md"));
    pages.flat_map(|path| blocks(std::fs::read_to_string(path).unwrap().leak(), language)).collect()
}

pub fn example(language: &str, phrase: &str) -> &'static str {
    let found: Vec<_> = examples(language).into_iter().filter(|it| it.contains(phrase)).collect();
    assert_eq!(found.len(), 1, "blocks with {phrase:?}");
    found[0]
}

/// Each row is a phrase that only one block holds, a command to run after it, and what is printed.
type Rows = &'static [(&'static str, &'static str, &'static [&'static str])];

const WITH_RUST_ALONE: Rows = &[
    ("check http://localhost:8001/move\n", "", &["moves as O", "This address works"]),
    ("audit http://localhost:8001/bot", "", &["Audit of", "0 0 0 tie"]),
    ("--max-blunders 0", "", &["Passed --max-blunders", "Passed --min-score"]),
    ("--baseline baseline.json  #", "", &["Passed --baseline"]),
    ("--x new --o old --roster", "", &["Passed: After"]),
    ("check ada=http", "cat roster.toml", &["name = \"ada\"", "name = \"bob\"", "1 game played"]),
    ("--x ada=http://localhost:8001/move", "", &["ada 100 0 100 0 0"]),
    ("referee completions", "cat referee.bash referee.1", &["complete -F", ".TH referee"]),
    ("--html report.html", "cat report.html", &["600 games played", "<!doctype html>"]),
    ("--roster bots.toml --x ada", "", &["ada 1 0 1 0 0", "Tournament of 4 bots"]),
    ("--record renju.jsonl", "cat game.psq", &["Piskvorky 15x15"]),
    ("tournament --knockout", "", &["Knockout of 4 bots", "Final"]),
    ("--openings all:2", "", &["144 games played"]),
    ("why.jsonl --game 1", "", &["1 game played", "Game 1"]),
    ("--game 7", "", &["| Bot |", "Game 7"]),
];

const WITH_PYTHON: Rows = &[
    ("python:tictactoe.py", "", &["Audit of tictactoe", "100 games played"]),
    ("codingame+exec:./old", "", &["100 games played"]),
    (
        "builtin:perfect --games 50\nreferee",
        "ls",
        &["300 games played", "240 games", "results.html"],
    ),
    ("--top 2 --from", "", &["Knockout of 2 bots"]),
    (
        "--record games.jsonl --resume",
        "wc -l games.jsonl",
        &["240 games played", "241 games.jsonl"],
    ),
    ("--shard $k/3", "", &["80 games played", "240 games played"]),
    ("sbatch --parsable", "ls", &["240 games played", "results.html"]),
];

/// These wait for a person or a peer. Each row is the block, and the line that it then prints.
const THAT_WAIT: &[(&str, &str)] = &[
    ("referee serve builtin", "127.0.0.1"),
    ("referee lobby", "127.0.0.1"),
    ("--x human --o builtin:perfect", "Your move"),
    ("--rules ultimate --swap --games 20", "Your move"),
    ("--x browser --o builtin:search", "http://"),
    ("apl+listen://0.0.0.0", "to dial"),
    ("apl+tcp://HOST", "http://"),
    ("--watch --pace", "http://"),
];

/// `class.rs` runs the first. The others are for working on the referee, and `.ci/` runs their like.
const RUN_ELSEWHERE: &[&str] = &["grade submissions", "cargo ", "fuzz/run.sh", ".ci/package"];

const CODINGAME_BOT: &str = "#!/bin/sh\nwhile read -r last; do read -r count; read -r move\n\
    while [ $((count -= 1)) -gt 0 ]; do read -r other; done; echo $move; done";
/// Runs an array's tasks in turn, or the command that it is to wrap.
const SBATCH: &str = "#!/bin/sh\nif [ $2 = --wrap ]; then exec sh -c \"$3\"; fi\nshift 2\n\
    for task in 1 2 3; do SLURM_ARRAY_TASK_ID=$task SLURM_ARRAY_TASK_COUNT=3 \
    SLURM_ARRAY_TASK_MIN=1 bash \"$@\" >&2; done; echo '7;cluster'";

/// A shell in a folder that holds what the manual's examples take for granted.
fn shell(folder: &Folder, script: &str) -> Referee {
    for shared in ["examples", "fixtures"] {
        std::os::unix::fs::symlink(format!("{PROJECT}/{shared}"), folder.path(shared)).unwrap();
    }
    let entry = |(name, bot)| format!("[[bot]]\nname = '{name}'\naddress = 'builtin:{bot}'\n");
    let strong = if script.contains("--max-blunders") { "search" } else { "perfect" };
    let bots = [("mybot", strong), ("ada", "perfect"), ("new", "greedy"), ("old", "first")];
    folder.write("bots.toml", bots.map(entry).concat());
    for file in ["bot.py", "tictactoe.py"] {
        folder.write(file, example("python", "def choose"));
    }
    let game = crate::console::plain_game();
    for (file, text) in
        [("new", CODINGAME_BOT), ("old", CODINGAME_BOT), ("sbatch", SBATCH), ("game", &game)]
    {
        let executable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
        std::fs::set_permissions(folder.write(file, text), executable).unwrap();
    }
    let mut shell = Command::new("sh");
    shell.args(["-ec", script]).current_dir(folder.path(""));
    Referee(shell).env("PATH", &format!("{}:{}", folder.path(""), path_with_referee()))
}

fn run_rows(rows: Rows) {
    let bot = Server::board(play_soundly);
    for (phrase, then, printed) in rows {
        let block = example("sh", phrase).replace("8001", &bot.port.to_string());
        // A debug build searches too slowly for so many games on so large a board.
        let block =
            block.replace("--size 15x15 --swap --games 200", "--size 15x15 --swap --games 2");
        let block = block.replace("--o builtin:greedy --roster", "--o builtin:first --roster");
        let folder = Folder::new();
        folder.write("example.txt", format!("curl '{}/?board=|X++++++++|'", bot.url()));
        shell(&folder, &format!("{block}{then}")).run().expect(0).says(printed);
    }
}

#[test]
fn no_block_of_commands_is_left_untested() {
    let phrases = WITH_RUST_ALONE.iter().chain(WITH_PYTHON).map(|row| row.0);
    let phrases: Vec<_> = phrases
        .chain(THAT_WAIT.iter().map(|row| row.0))
        .chain(RUN_ELSEWHERE.iter().copied())
        .collect();
    for block in examples("sh") {
        assert!(phrases.iter().any(|phrase| block.contains(phrase)), "no test runs:\n{block}");
    }
}

#[test]
fn the_commands_print_what_the_manual_says() {
    run_rows(WITH_RUST_ALONE);
}

#[test]
#[ignore = "needs Python"]
fn the_commands_with_python_bots_print_what_the_manual_says() {
    run_rows(WITH_PYTHON);
}

#[test]
fn the_commands_that_wait_get_as_far_as_waiting() {
    let peer = Server::tcp(|mut peer| while peer.packet().is_some() {});
    in_parallel(THAT_WAIT, |(phrase, printed)| {
        let block = example("sh", phrase)
            .replace("--games 20", "--games 1")
            .replace("0.0.0.0", "127.0.0.1");
        let block = block.replace("HOST:3333", &format!("127.0.0.1:{}", peer.port));
        let block = block
            .replace(":3333", ":0")
            .replace(":8001", ":0")
            .replace("lobby", "lobby --on listen://:0");
        // The last command takes the shell's place, so that the test can end it.
        let (before, last) = block.split_at(block.rfind("referee ").unwrap());
        let folder = Folder::new();
        shell(&folder, &format!("exec 1>&2\n{before}exec {last}")).spawn().wait_for(printed);
    });
}

#[test]
#[ignore = "needs Python"]
fn the_python_function_takes_the_centre_and_else_the_first_free_cell() {
    let folder = Folder::new();
    let bot = folder.write("bot.py", example("python", "def choose"));
    let summary = referee(&format!("--x python:{bot} --o script:8,7")).json();
    assert_eq!(summary["only_game"]["moves"], json!([4, 8, 0, 7, 1, 2, 3, 5]));
}

#[test]
fn each_web_entry_sends_its_request_and_reads_its_reply() {
    let cases = [
        (
            "rows",
            r#"{"row": 0, "col": 2}"#,
            r#"/move {"board": [[" "," "," "],[" ","X"," "],[" "," "," "]], "mark": "O"}"#,
        ),
        ("path", r#"{"recommendation": 2}"#, "/api/----X----/O "),
        (
            "history",
            r#"{"cell": "C1"}"#,
            r#"/next-move {"player": "O", "moves": [{"player": "X", "cell": "B2"}]}"#,
        ),
        ("keeper", r#"{"id": "g7", "move": 2}"#, r#"/games/g7/move {"cell": 4}"#),
        (
            "model",
            r#"{"choices": [{"message": {"content": "Final Answer: 0,2"}}]}"#,
            r#""reasoning_effort":"low""#,
        ),
    ];
    in_parallel(cases, |(name, reply, request)| {
        let seen = Arc::new(Mutex::new(String::new()));
        let log = seen.clone();
        let server = Server::http(move |it| {
            *log.lock().unwrap() += &format!("{} {}\n", it.target, it.body);
            http_reply(200, reply)
        });
        let origin = regex::Regex::new("https?://[^/]+").unwrap();
        let roster =
            origin.replace_all(example("toml", &format!("name = \"{name}\"")), server.url());
        let folder = Folder::new();
        let play =
            referee(&format!("--x script:4 --o {name} --roster")).arg(&folder.write("r", &*roster));
        let summary = play.env("ROWS_TOKEN", "token").env("MODEL_KEY", "key").json();
        assert_eq!(summary["only_game"]["moves"][1], 2, "{name}");
        assert!(seen.lock().unwrap().contains(request), "{name}: {seen:?}");
    });
}

#[test]
#[ignore = "needs Python"]
fn each_launched_entry_plays_a_bot_that_is_written_for_it() {
    let script =
        "import sys\nfor line in sys.stdin: print('I play', line.index('-') + 1, flush=True)";
    let function =
        "def best_move(cells, me): return next(it for it in cells if it not in ('X', 'O'))";
    let example_bot =
        |name: &str| std::fs::read_to_string(format!("{PROJECT}/examples/{name}")).unwrap();
    let (web, engine) = (example_bot("http_bot.py"), example_bot("gomocup_engine.py"));
    let cases = [
        ("script", "bot.py", script.into(), "3x3"),
        ("function", "game.py", function.into(), "3x3"),
        ("mybot", "bot.py", web.clone(), "3x3"),
        ("main", "main/bot.py", web.clone(), "3x3"),
        (
            "ada",
            "bots/ada/bot.py",
            format!("import sys\ndel sys.argv[1]\n{}", web.replace("from __future__", "#")),
            "3x3",
        ),
        ("engine", "pbrain-engine", format!("#!/usr/bin/env python3\n{engine}"), "15x15"),
    ];
    in_parallel(cases, |(name, file, program, size): (_, _, String, _)| {
        let folder = Folder::new();
        let executable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
        std::fs::set_permissions(folder.write(file, program), executable).unwrap();
        let roster = folder.write("r.toml", example("toml", &format!("name = \"{name}\"")));
        let play = format!("--x {name} --o builtin:first --size {size} --games 1 --roster");
        let summary = referee(&play).arg(&roster).json();
        assert_eq!((&summary["games"], faults(&summary)), (&json!(1), vec![]), "{name}");
    });
}

#[test]
fn the_sample_game_is_one_of_the_sample_record() {
    let record =
        std::fs::read_to_string(format!("{PROJECT}/fixtures/sample/record.jsonl")).unwrap();
    assert!(record.contains(example("json", "\"game\":7")));
}
