//! `python:FILE[:FUNCTION]`.

use crate::support::*;
use serde_json::Value;

const FIRST_FREE: &str = "next((r, c) for r in range(3) for c in range(3) if board[r][c] is None)";

fn play(folder: &Folder, source: &str, function: &str, options: &str) -> Value {
    let bot = format!("bot=python:{}{function}", folder.write("my bot.py", source));
    referee(&format!("--o builtin:first --games 2 --swap {options} --x")).arg(&bot).json()
}

#[test]
#[ignore = "needs Python"]
fn a_function_is_found_and_may_return_a_cell_a_pair_or_a_board() {
    let sources = [
        format!(
            "def player(board): pass\ndef minimax(board):\n  print(8)\n  return {FIRST_FREE}\ndef winner(board): pass"
        ),
        "from beside import flat\ndef move(board): return flat(board).index(None)".into(),
        format!(
            "def move(board, mark):\n  r, c = {FIRST_FREE}\n  board[r][c] = mark\n  return board"
        ),
    ];
    in_parallel(sources, |source| {
        let folder = Folder::new();
        folder.write("beside.py", "def flat(board): return sum(board, [])");
        assert_eq!(results(&play(&folder, &source, "", ""), "bot"), [1, 0, 1, 0], "{source}");
        assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 2);
    });
}

#[test]
#[ignore = "needs Python"]
fn a_kaggle_agent_plays_connect_four() {
    let agent = "def other(): pass\ndef agent(obs, config):\n  assert obs['mark'] == 1 + obs.step % 2\n  return max(c for c in range(config.columns) if obs.board[c] == 0)";
    let summary = play(&Folder::new(), agent, "", "--rules gravity");
    assert!(faults(&summary).is_empty() && summary["games"] == 2, "{summary}");
}

#[test]
#[ignore = "needs Python"]
fn loading_is_not_charged() {
    let source = format!("import time\ntime.sleep(3)\ndef move(board): return {FIRST_FREE}");
    assert!(faults(&play(&Folder::new(), &source, "", "--timeout 2s")).is_empty());
}

#[test]
#[ignore = "needs Python"]
fn an_exception_forfeits_with_its_traceback_and_a_print_is_no_move() {
    let source = "def raises(board): return 1 / 0\ndef prints(board): print('number 4')";
    let summary = play(&Folder::new(), source, ":raises", "");
    let stderr = summary["faults"][0]["example"]["stderr"].as_str().unwrap();
    assert!(stderr.contains("in raises") && stderr.contains("ZeroDivisionError"), "{stderr}");
    assert_eq!(faults(&play(&Folder::new(), source, ":prints", "")), ["bot malformed 2"]);

    let folder = Folder::new();
    let output = referee(&format!("check python:{}", folder.write("two.py", source))).run();
    assert!(output.expect(1).stdout.replace('\n', " ").contains("raises, prints"));
}

#[test]
#[ignore = "needs Python"]
fn an_agent_is_the_last_thing_that_can_be_called_and_has_its_overage_time() {
    let column = "next(c for c in range(env.columns) if state.board[c] == 0)";
    let sources = [
        format!("def helper(): pass\ndef agent(state, env): return env.runTimeout and {column}"),
        format!(
            "import functools\ndef search(state, env, n): return {column}\nact = functools.partial(search, n=3)"
        ),
        // Here the function before the last has an agent's parameters too.
        format!(
            "import functools\ndef search(obs, env, n):\n  state = obs\n  return {column}\nact = functools.partial(search, n=3)"
        ),
    ];
    for source in sources {
        assert_eq!(
            faults(&play(&Folder::new(), &source, "", "--rules gravity")),
            [""; 0],
            "{source}"
        );
    }
    // Tic-tac-toe's bank is two seconds, and each of these moves takes most of it.
    let slow = "import time\ndef agent(obs, config):\n  \
        if obs.step > 1: time.sleep(config.actTimeout + 1.2)\n  return obs.board.index(0)";
    let summary = play(&Folder::new(), slow, "", "--timeout 100ms");
    let fault = &summary["faults"][0]["example"];
    assert_eq!((fault["ply"].as_u64(), fault["kind"].as_str()), (Some(5), Some("timeout")));
}
