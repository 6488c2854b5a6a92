//! Functions that are not written as the manual says: each is played exactly, or refused.

use crate::support::*;
use serde_json::{Value, json};

const LINES: [[usize; 3]; 8] =
    [[0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 3, 6], [1, 4, 7], [2, 5, 8], [0, 4, 8], [2, 4, 6]];

/// The player that every bot here is: it wins, or else blocks, or else takes the last free cell.
fn expected_move(moves: &[usize]) -> usize {
    let completes = |cell: usize, parity: usize| {
        let holds =
            |it: &usize| *it == cell || moves.iter().skip(parity).step_by(2).any(|m| m == it);
        LINES.iter().any(|line| line.contains(&cell) && line.iter().all(holds))
    };
    let free: Vec<usize> = (0..9).rev().filter(|cell| !moves.contains(cell)).collect();
    let find = |parity| free.iter().copied().find(|&cell| completes(cell, parity));
    find(moves.len() % 2).or(find(1 - moves.len() % 2)).unwrap_or(free[0])
}

/// `pick(cells, me, other, is_free)` is that player, on a flat list.
const PYTHON: &str = "
def pick(cells, me, other, is_free):
    free = [i for i in range(8, -1, -1) if is_free(cells[i])]
    lines = [(0,1,2),(3,4,5),(6,7,8),(0,3,6),(1,4,7),(2,5,8),(0,4,8),(2,4,6)]
    for mark in me, other:
        for i in free:
            if any(i in line and all(j == i or cells[j] == mark for j in line) for line in lines):
                return i
    return free[0]
";
const JAVASCRIPT: &str = "
const lines = [[0,1,2],[3,4,5],[6,7,8],[0,3,6],[1,4,7],[2,5,8],[0,4,8],[2,4,6]];
function pick(cells, me, other, isFree) {
  const free = [8,7,6,5,4,3,2,1,0].filter((i) => isFree(cells[i]));
  const completes = (mark) => (i) => lines.some((l) => l.includes(i) && l.every((j) => j === i || cells[j] === mark));
  return free.find(completes(me)) ?? free.find(completes(other)) ?? free[0];
}
";

/// Plays the bot `b` from both seats against random play.
fn play(folder: &Folder, bot: &str) -> Output {
    let mut run = referee("--o builtin:random --games 20 --swap --seed 1 --record r --x").arg(bot);
    run.0.current_dir(folder.path(""));
    run.run()
}

#[track_caller]
fn assert_played_exactly(folder: &Folder, source: &str) {
    let games = folder.games("r");
    assert_eq!(games.len(), 20);
    for game in games {
        let moves: Vec<usize> = serde_json::from_value(game["moves"].clone()).unwrap();
        assert_eq!(game["faults"], Value::Null, "{source}");
        for ply in (usize::from(game["o"] == "b")..moves.len()).step_by(2) {
            assert_eq!(moves[ply], expected_move(&moves[..ply]), "{moves:?} in\n{source}");
        }
    }
}

#[test]
#[ignore = "needs Python"]
fn python_games_are_played_as_they_were_written() {
    let sources = [
        "def minimax(board, depth, maximising): return 0\n\
         def best_move(board): return pick(board, 'O', 'X', lambda it: it == ' ')\n\
         while True:\n  try: n = int(input())\n  except: pass",
        "board = {n: ' ' for n in range(1, 10)}\nplayer = input('X or O?')\nbot = 'X' if player == 'O' else 'O'\n\
         def comp_move():\n  board[1 + pick(list(board.values()), bot, player, lambda it: it == ' ')] = bot\n  exit()",
        "def getComputerMove(board, computerLetter):\n  other = 'O' if computerLetter == 'X' else 'X'\n  \
         assert len(board) == 10\n  return 1 + pick(board[1:], computerLetter, other, lambda it: it == ' ')",
        "import tkinter as tk\nclass Game(tk.Frame):\n  def __init__(self):\n    self.board = [[0] * 3 for _ in range(3)]\n    \
         tk.Tk().mainloop()\n  def ai_move(self):\n    return divmod(pick(sum(self.board, []), -1, 1, lambda it: it == 0), 3)\nGame()",
        "class Board:\n  def __init__(self): self.board = [' '] * 9\n  def options(self): return [i for i in range(9) if self.board[i] == ' ']\n\
         def best_move(cells): return pick(cells, 'O', 'X', lambda it: it == ' ')",
        "def search(state, depth, alpha, beta):\n  return 0, pick(state, 'x', 'o', lambda it: it.isdigit()) + 1\nwhile True: pass",
    ];
    in_parallel(sources, |source| {
        let folder = Folder::new();
        folder.write("game/tools.py", PYTHON);
        folder.write("game/bot.py", format!("from .tools import pick\n{source}"));
        play(&folder, "b=python:game/bot.py").expect(0);
        assert_played_exactly(&folder, source);
    });
}

#[test]
#[ignore = "needs Node"]
fn javascript_is_played_as_a_module_or_as_a_page_script() {
    let sources = [
        (
            "bot.js",
            "module.exports = (board, mark) => pick(board.flat(), mark, mark === 'X' ? 'O' : 'X', (it) => it === null);",
        ),
        (
            "bot.mjs",
            "import path from 'node:path';\nexport async function bestMove(squares) { return { index: pick(squares, 'O', 'X', (it) => !it) }; }",
        ),
        (
            "bot.js",
            "const cells = document.querySelectorAll('.cell');\nlet origBoard;\nconst aiPlayer = 'X', huPlayer = 'O';\n\
          function startGame() { origBoard = [...Array(9).keys()]; cells.forEach((it) => it.addEventListener('click', turn)); }\nstartGame();\n\
          function bestSpot() { console.log('hm'); return pick(origBoard, aiPlayer, huPlayer, (it) => typeof it === 'number'); }",
        ),
        (
            "bot.js",
            "$(document).ready(function () {\n  const board = ['', '', '', '', '', '', '', '', ''];\n  \
          function computerTurn() { setTimeout(() => { board[pick(board, 'o', 'x', (it) => it === '')] = 'o'; }, 500); }\n});",
        ),
        (
            "bot.js",
            "class Ai { constructor(symbol) { this.me = symbol; }\n  getMove(grid) { const i = pick(grid.flat(), this.me, this.me === 'X' ? 'O' : 'X', (it) => it === '-');\n  \
          return { x: i % 3, y: Math.floor(i / 3) }; } }",
        ),
    ];
    in_parallel(sources, |(file, source)| {
        let folder = Folder::new();
        folder.write(file, format!("{source}\n{JAVASCRIPT}"));
        play(&folder, &format!("b=js:{file}")).expect(0);
        assert_played_exactly(&folder, source);
    });
}

/// A function in a format that is drawn from `seed`, whose move is the expression `choice`.
fn drawn_function(seed: u64, choice: &str) -> String {
    let mut state = seed.wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let mut draw = |options: usize| {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % options
    };
    let (cells, put) = [
        ("[board[i] for i in range(9)]", "board[i] = me"),
        ("[board[i // 3][i % 3] for i in range(9)]", "board[i // 3][i % 3] = me"),
        ("[board[i + 1] for i in range(9)]", "board[i + 1] = me"),
    ][draw(3)];
    let ((x, o), empties) = [
        (("'X'", "'O'"), &["' '", "''", "None", "'-'"][..]),
        (("'x'", "'o'"), &["'_'", "'.'"]),
        (("1", "-1"), &["0"]),
        (("1", "2"), &["0", "None"]),
    ][draw(4)];
    let empty = empties[draw(empties.len())];
    let (parameter, me) = [
        (", mark", "mark".to_string()),
        ("", format!("{x} if cells.count({x}) == cells.count({o}) else {o}")),
        ("", o.into()),
        ("", x.into()),
    ][draw(4)]
    .clone();
    let result = [
        "return i",
        "return i + 1",
        "return divmod(i, 3)",
        "return {'row': i // 3, 'col': i % 3}",
        put,
    ][draw(5)];
    format!(
        "import random\nfrom tools import pick\ndef move(board{parameter}):\n  cells = {cells}\n  me = {me}\n  \
         other = {o} if me == {x} else {x}\n  is_free = lambda it: it == {empty}\n  i = {choice}\n  {result}\n"
    )
}

#[test]
#[ignore = "needs Python"]
fn a_function_in_a_drawn_format_is_played_exactly_or_refused() {
    let sound = "pick(cells, me, other, is_free)";
    let random = "random.choice([i for i in range(9) if is_free(cells[i])])";
    let outcome = |seed, choice: &str| {
        let (folder, source) = (Folder::new(), drawn_function(seed, choice));
        folder.write("tools.py", PYTHON);
        folder.write("bot.py", &source);
        let output = play(&folder, "b=python:bot.py");
        (folder, source, output)
    };
    for seed in 0..24 {
        let (folder, source, output) = outcome(seed, sound);
        assert_eq!(output.code, Some(0), "{source}\n{output:?}");
        assert_played_exactly(&folder, &source);
    }
    for seed in 24..28 {
        let (folder, source, output) = outcome(seed, random);
        let has_no_fault = || folder.games("r").iter().all(|game| game["faults"].is_null());
        assert!(output.code == Some(2) || has_no_fault(), "{source}");
        // One that cannot move forfeits, and is never given a format.
        let (folder, source, output) = outcome(seed, "cells[99]");
        assert!(!output.stderr.contains("Found the format"), "{source}");
        assert!(folder.games("r").iter().all(|game| game["faults"][0]["bot"] == "b"));
    }
}

#[test]
#[ignore = "needs Python"]
fn a_bot_that_only_blocks_is_not_taken_for_one_that_only_wins() {
    let folder = Folder::new();
    folder.write("tools.py", PYTHON);
    folder.write("bot.py", "from tools import pick\ndef move(board): return pick(board, 'X', 'X', lambda it: it == ' ') # 'O'\nMARKS = 'X', 'O'");
    play(&folder, "b=python:bot.py").expect(2).says(&[
        "two ways",
        "function = \"move\"",
        "own = \"X\"",
    ]);
}

#[test]
#[ignore = "needs Python"]
fn a_found_format_is_saved_resumed_and_needed_by_a_gate() {
    let folder = Folder::new();
    folder.write("tools.py", PYTHON);
    folder.write(
        "bot.py",
        "from tools import pick\ndef move(b): return pick(b, 'O', 'X', lambda it: it == '-')",
    );
    let run = |arguments: &str| {
        let mut run = referee(arguments);
        run.0.current_dir(folder.path(""));
        run
    };
    let gate = "--o builtin:random --games 20 --swap --seed 1 --max-forfeits 0";
    run(&format!("--x b=python:bot.py {gate}")).expect_refusal(&["referee check", "--save"]);
    run("check b=python:bot.py --save r.toml").run().expect(0);
    let saved = run(&format!("--roster r.toml --x b {gate} --record r")).run().expect(0);
    assert!(!saved.stderr.contains("Found"), "{saved:?}");
    assert_played_exactly(&folder, &folder.read("r.toml"));

    std::fs::remove_file(folder.path("r")).unwrap();
    play(&folder, "b=python:bot.py").expect(0);
    folder.write("r", folder.read("r").split_inclusive('\n').take(5).collect::<String>());
    let resumed =
        run("--x b=python:bot.py --o builtin:random --games 20 --swap --record r --resume").run();
    assert!(!resumed.expect(0).stderr.contains("Found"));
    assert_played_exactly(&folder, "resumed");
}

#[test]
#[ignore = "needs Python"]
fn an_entry_says_the_call_outright_and_a_fault_shows_it() {
    let folder = Folder::new();
    folder.write("game.py", "def best(cells, side):\n  assert side == 'nought'\n  return (0, 1, 1) if 4 not in cells else 4");
    let entry = "[[bot]]\nname = 'b'\naddress = 'python:game.py:best'\nargs = '{cells}, \"{me}\"'\n\
        symbols = { empty = '{cell}' }\nsides = { x = 'cross', o = 'nought' }";
    let summary =
        referee("--x script:0,1 --o b --roster").arg(&folder.write("r.toml", entry)).json();
    let fault = &summary["faults"][0]["example"];
    assert_eq!(summary["only_game"]["moves"], json!([0, 4, 1]));
    assert_eq!(fault["sent"], r#"best(["X", "X", 2, 3, "O", 5, 6, 7, 8], "nought")"#);
    assert_eq!(fault["reply"], "(0, 1, 1)");
}

#[test]
#[ignore = "needs Python"]
fn a_helper_that_lists_the_free_cells_is_not_taken_for_the_bot() {
    let folder = Folder::new();
    let helpers =
        "def moves(board): return [i for i in range(9) if board[i] == ' ']\ndef full(board): pass";
    folder.write("bot.py", helpers);
    play(&folder, "b=python:bot.py").expect(3).says(&["no function that gave legal moves"]);
}
