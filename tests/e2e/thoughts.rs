//! What helps an engine's author: logs, going back to a position, sweeps and tables.

use crate::manual::example;
use crate::schemas::assert_valid_record;
use crate::support::*;
use serde_json::json;

/// Plays its first legal move, says `eval TURN` with it, and runs `thinking` before it.
fn codingame_bot(folder: &Folder, thinking: &str) -> String {
    let script = format!(
        "turn=0\nwhile read -r last; do read -r count; read -r move\n\
         while [ $((count -= 1)) -gt 0 ]; do read -r other; done\n\
         turn=$((turn + 1)); {thinking} >&2; echo $move eval $turn; done"
    );
    format!("b=codingame+exec:sh {}", folder.write("bot.sh", script))
}

fn play(folder: &Folder, bot: &str, options: &str) -> Referee {
    let run = format!("--x '{bot}' --o builtin:first --timeout 30s {options} --record");
    referee(&run).arg(&folder.path("r"))
}

fn report(folder: &Folder, options: &str) -> String {
    referee(&format!("report {} {options}", folder.path("r"))).run().expect(0).stdout
}

#[test]
fn each_move_keeps_its_own_log_and_only_under_logs() {
    let folder = Folder::new();
    let bot = codingame_bot(&folder, r"printf 'thought %s\033[2J\n' $turn");
    play(&folder, &bot, "--rules ultimate --logs").json();
    assert_valid_record(&folder.read("r"));
    let game = &folder.games("r")[0];
    for (ply, log) in game["logs"].as_array().unwrap().iter().enumerate() {
        let expected = format!("thought {}\u{1b}[2J\n", ply / 2 + 1);
        assert_eq!(log, if ply % 2 == 0 { &expected } else { "" });
    }
    let shown = report(&folder, "--game 1");
    let third = shown.split("3. b plays").nth(1).unwrap().split("5. b plays").next().unwrap();
    assert!(third.contains("eval 2") && third.contains("thought 2"), "{shown}");
    assert!(!shown.contains('\u{1b}'));

    std::fs::remove_file(folder.path("r")).unwrap();
    play(&folder, &bot, "--rules ultimate").json();
    assert!(!folder.read("r").contains("thought"));
    assert!(report(&folder, "--game 1").contains("eval 2"));
}

#[test]
fn of_a_flood_only_the_end_is_kept() {
    let folder = Folder::new();
    let bot = codingame_bot(&folder, "{ yes | head -c 3000000; echo last $turn; }");
    assert_eq!(faults(&play(&folder, &bot, "--logs").json()), [""; 0]);
    let log = folder.games("r")[0]["logs"][2].as_str().unwrap().to_owned();
    assert!(log.len() < 8300 && log.ends_with("y\nlast 2\n"), "{}", log.len());
}

#[test]
fn a_secret_is_hidden_in_a_log() {
    let folder = Folder::new();
    codingame_bot(&folder, "echo my key is $KEY");
    let entry =
        "[[bot]]\nname = 'b'\naddress = 'codingame+exec:sh bot.sh'\nenv = { KEY = '${KEY}' }";
    let options = format!("--logs --roster {}", folder.write("r.toml", entry));
    play(&folder, "b", &options).env("KEY", "open-sesame").json();
    let record = folder.read("r");
    assert!(record.contains("my key is") && !record.contains("open-sesame"), "{record}");
}

#[test]
fn a_trace_names_the_game_of_each_line_of_stderr() {
    let folder = Folder::new();
    let bot = codingame_bot(&folder, "echo thought $turn");
    let trace = play(&folder, &bot, "--games 2 --concurrency 2 --trace").run().expect(0).stderr;
    for game in ["game 1", "game 2"] {
        let lines = trace.lines().filter(|it| it.contains(game) && it.contains("thought 2"));
        assert_eq!(lines.count(), 1, "{trace}");
    }
}

#[test]
fn input_is_the_bytes_that_the_program_received() {
    let folder = Folder::new();
    let engine = mock_command("gomocup stdio");
    let codingame = codingame_bot(&folder, ":").replace("b=codingame+exec:", "");
    let cases = [("codingame", codingame, "--rules ultimate"), ("gomocup", engine, "--size 9")];
    in_parallel(cases, |(protocol, command, board)| {
        let folder = Folder::new();
        let spy = folder.write("spy.sh", format!("tee {} | {command}", folder.path("got")));
        let run = format!("--x builtin:random --o '{protocol}+exec:sh {spy}' {board} --seed 3");
        let options = format!("{run} --timeout 30s --wait 0s --record");
        assert_eq!(faults(&referee(&options).arg(&folder.path("r")).json()), [""; 0]);
        assert_eq!(report(&folder, "--game 1 --input o"), folder.read("got"), "{protocol}");
    });
}

#[test]
fn an_opening_may_be_the_start_of_a_recorded_game() {
    let folder = Folder::new();
    let record = folder.path("r");
    referee("--x script:5,6,7,4 --o script:0,1,2 --size 4 --record").arg(&record).json();
    let again = |reference: &str| {
        referee(&format!("--x builtin:first --o builtin:first --opening {record}:{reference}"))
    };
    let summary = again("1:3").json();
    assert_eq!(summary["size"], "4x4");
    assert_eq!(summary["only_game"]["moves"].as_array().unwrap()[..4], [5, 0, 6, 1]);
    again("2:3").expect_refusal(&["no game 2"]);
    again("1:8").expect_refusal(&["only 7 moves"]);
    again("1:3 --size 5").expect_refusal(&["is played on 4x4"]);
}

#[test]
fn vary_makes_a_bot_for_each_combination() {
    let folder = Folder::new();
    let entry =
        "[[bot]]\nname = 's'\naddress = 'script:{a},{b}'\nvary = { a = [0, 4], b = [7, 8] }";
    let run = |entry: &str| referee("tournament --roster").arg(&folder.write("r.toml", entry));
    run(entry).arg("--record").arg(&folder.path("r")).json();
    assert_valid_record(&folder.read("r"));
    let games = folder.games("r");
    let game = games.iter().find(|it| it["x"] == "s-a4-b7" && it["o"] == "s-a0-b8").unwrap();
    assert_eq!(game["moves"].as_array().unwrap()[..4], [4, 0, 7, 8]);
    assert_eq!(games.len(), 12);
    run(&entry.replace("{b}", "8")).expect_refusal(&["nothing in the entry holds {b}"]);
}

#[test]
fn the_manuals_sweep_gives_each_bot_its_value() {
    let folder = Folder::new();
    codingame_bot(&folder, "echo $@");
    let entry = example("toml", "vary =").replace("./mcts", "sh bot.sh");
    let run = referee("tournament --logs --timeout 30s --record").arg(&folder.path("r"));
    run.arg("--roster").arg(&folder.write("r.toml", entry)).json();
    let games = folder.games("r");
    let game = games.iter().find(|it| it["x"] == "mcts-c1.4").unwrap();
    assert_eq!(game["logs"][0], "--explore 1.4\n");
}

#[test]
fn games_come_out_in_the_order_of_the_schedule() {
    let folder = Folder::new();
    referee("--x script:0,1,2 --o script:3,4,5 --swap --games 2 --record")
        .arg(&folder.path("r"))
        .json();
    let record = folder.read("r");
    let lines: Vec<&str> = record.lines().collect();
    folder.write("r", [lines[0], lines[2], lines[1], ""].join("\n"));
    let pgn = report(&folder, "--format pgn");
    assert!(pgn.find("[Round \"1\"]").unwrap() < pgn.find("[Round \"2\"]").unwrap());

    let rows = |table: &str| -> Vec<Vec<String>> {
        let text = report(&folder, &format!("--table {table}"));
        let mut reader = csv::Reader::from_reader(text.as_bytes());
        reader.deserialize().map(Result::unwrap).collect()
    };
    let games = rows("games");
    assert_eq!(games[0][3..6], ["x", "0 3 1 4 2", "5"]);
    assert_eq!(games[1][3..6], ["x", "3 0 4 1 5", "5"]);
    let cells: String = rows("moves").iter().map(|row| row[3].as_str()).collect();
    assert_eq!(cells, "0314230415");
}

#[test]
fn sgf_tells_a_loss_on_time_from_another_forfeit() {
    for (bot, result) in [("sleep 60' --timeout 100ms", "RE[W+T]"), ("yes nonsense'", "RE[W+F]")] {
        let folder = Folder::new();
        let run = format!("--x 'board+exec:{bot} --o builtin:first --wait 0s --record");
        referee(&run).arg(&folder.path("r")).json();
        assert!(report(&folder, "--format sgf").contains(result), "{bot}");
    }
}

#[test]
fn serve_answers_a_swap2_board_once_and_plays_no_move() {
    let mut engine = referee("serve builtin:first --on gomocup+stdio").spawn();
    engine.type_in("START 15\nSWAP2BOARD\n7,7\n8,7\n9,9\nDONE\nBEGIN\nEND\n");
    let output = engine.finish().stdout;
    let words: Vec<_> = output.lines().map(|line| line.split(' ').next()).collect();
    assert_eq!(json!(words), json!(["OK", "UNKNOWN", "0,0"]));
}

#[test]
#[cfg(target_os = "linux")]
fn a_confined_engine_is_told_its_memory_cap() {
    let folder = Folder::new();
    let engine =
        "while read -r word rest; do case $word in START) echo OK;; BEGIN*) exit;; esac; done";
    folder.write("engine.sh", engine);
    let entry = "[[bot]]\nname = 'b'\naddress = 'gomocup+exec:sh engine.sh'";
    let options = "--size 15 --sandbox --memory 100MB --wait 0s --trace --roster";
    let run = play(&folder, "b", &format!("{options} {}", folder.write("r.toml", entry))).run();
    let told = run.stderr.split("INFO max_memory ").nth(1).expect(&run.stderr);
    let bytes: String = told.chars().take_while(char::is_ascii_digit).collect();
    assert!((50_000_000..=104_857_600).contains(&bytes.parse::<u64>().unwrap()), "{bytes}");
}
