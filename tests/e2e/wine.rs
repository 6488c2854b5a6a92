//! What is particular to Windows. `.ci/platforms` runs these with the Windows program, under Wine.

use crate::downloads::zip;
use crate::support::*;
use rustix::process::Signal;
use std::process::Command;

const FIRST_FREE: &str = "def move(board):\n  print('█')\n  return sum(board, []).index(None)\n";

/// A file of the folder as Windows writes it, with a drive and backslashes.
fn windows_path(folder: &Folder, name: &str) -> String {
    format!("Z:{}", folder.path(name).replace('/', "\\"))
}

fn with_engine(name: &str) -> Folder {
    let folder = Folder::new();
    folder.write(name, std::fs::read(windows_mock().unwrap()).unwrap());
    folder
}

fn within(folder: &Folder, arguments: &str) -> Referee {
    let mut run = referee(arguments);
    run.0.current_dir(folder.path(""));
    run
}

/// Taking the first free cell wins as X and loses as O.
#[track_caller]
fn assert_plays(run: Referee, address: &str) {
    let bot = format!("m={address}");
    let run = run.arg(&bot).arg("builtin:first").arg("--games=2").arg("--timeout=1m");
    let summary = run.arg("--wait=1m").json();
    assert_eq!(results(&summary, "m"), [1, 0, 1, 0], "{address}: {}", summary["faults"]);
}

#[test]
#[ignore = "needs Wine"]
fn an_engine_is_found_by_any_spelling_of_its_path_and_a_page_is_written() {
    let folder = with_engine("my engines/new/pbrain.exe");
    let whole = windows_path(&folder, "my engines/new/pbrain.exe");
    for command in [
        format!("\"{whole}\""),
        format!("'{}'", whole.replace('\\', "/")),
        r#"".\my engines\new\PBRAIN""#.into(),
    ] {
        let page = windows_path(&folder, "my engines/page.html");
        let run = within(&folder, "match --size 6x6 --html").arg(&page);
        assert_plays(run, &format!("gomocup+exec:{command} gomocup stdio"));
        assert!(folder.read("my engines/page.html").contains("<title>m against first"));
        std::fs::remove_file(folder.path("my engines/page.html")).unwrap();
    }
}

#[test]
#[ignore = "needs Wine"]
fn a_roster_takes_backslashes_and_batch_files_and_a_changed_engine_is_noticed() {
    let folder = with_engine("my bots/ada/bin/bot.exe");
    folder.write("my bots/start.cmd", "@ada\\bin\\bot http listen:%1\r\n");
    let roster = format!(
        "[[bot]]\neach = 'my bots\\*\\bin'\naddress = 'board+exec:.\\bot board stdio'\n\
         [[bot]]\nname = 'web'\naddress = 'localhost:{{port}}'\nstart = '.\\start {{port}}'\ndir = '{}'",
        windows_path(&folder, "my bots")
    );
    folder.write("r.toml", roster);
    let run = || {
        referee("tournament --no-sandbox --games 2 --timeout 1m --wait 1m --resume --record")
            .arg(&windows_path(&folder, "record"))
            .arg("--roster")
            .arg(&windows_path(&folder, "r.toml"))
    };
    let summary = run().json();
    assert_eq!(["ada", "web"].map(|name| results(&summary, name)), [[2, 0, 2, 0]; 2]);
    let engine = std::fs::read(folder.path("my bots/ada/bin/bot.exe")).unwrap();
    folder.write("my bots/ada/bin/bot.exe", [&engine[..], b"newer"].concat());
    run().expect_refusal(&["another version of ada"]);
}

#[test]
#[ignore = "needs Wine"]
fn functions_run_under_windows_python_and_node() {
    let folder = Folder::new();
    folder.write("my bots/bot.py", FIRST_FREE);
    folder.write("my bots/bot.js", "function move(board) { return board.flat().indexOf(null) }");
    let [python, script] =
        ["py", "js"].map(|it| windows_path(&folder, &format!("my bots/bot.{it}")));
    for address in [format!("python:{python}:move"), python, script] {
        assert_plays(referee("match"), &address);
    }
}

#[test]
#[ignore = "needs Wine"]
fn python_is_that_of_a_virtual_environment_or_else_whichever_is_installed() {
    let folder = Folder::new();
    let environment = windows_path(&folder, "my env");
    let mut python = Command::new("wine");
    python.args(["python.exe", "-m", "venv", "--without-pip", &environment]);
    Referee(python).run().expect(0);
    folder.write("my env/Lib/site-packages/installed.py", "");
    folder.write("bot.py", format!("import installed\n{FIRST_FREE}"));
    assert_plays(within(&folder, "match").env("VIRTUAL_ENV", &environment), "bot.py");

    // The environment's launcher stands in for `py`, beside the stub that opens the Store.
    let scripts = |name: &str| folder.path(&format!("my env/Scripts/{name}.exe"));
    std::fs::rename(scripts("python"), scripts("py")).unwrap();
    folder.write("WindowsApps/python.exe", std::fs::read(windows_mock().unwrap()).unwrap());
    let libraries = std::env::var("WINEPATH").unwrap();
    let libraries = libraries.split(';').find(|it| it.ends_with("bin")).unwrap();
    let path =
        format!("{};{environment}\\Scripts;{libraries}", windows_path(&folder, "WindowsApps"));
    assert_plays(within(&folder, "match").env("WINEPATH", &path), "bot.py");

    let without = within(&folder, "check bot.py").env("WINEPATH", "");
    without.run().expect(3).says(&["\"python3\", which is not installed"]);
}

/// Wine takes INT for Ctrl-C.
#[test]
#[ignore = "needs Wine"]
fn no_descendant_outlives_ctrl_c_or_a_killed_referee() {
    for (signal, code) in [(Signal::INT, Some(130)), (Signal::KILL, None)] {
        let folder = Folder::new();
        let options = format!("quirk=daemon sleep=600000 pids={}", folder.path("pids"));
        let roster = folder.write("r.toml", mock_entry("m", "quiz+exec", &options));
        let running = referee("match m builtin:first --timeout 1h --wait 1h --roster");
        let running = running.arg(&roster).spawn();
        eventually("the referee, the bot and its child", || folder.named_by_processes() == 3);
        running.signal(signal);
        assert_eq!(running.finish().code, code);
        eventually("the end of all three", || folder.named_by_processes() == 0);
    }
}

#[test]
#[ignore = "needs Wine"]
fn a_farewell_reaches_an_engine_that_is_not_reading_at_that_moment() {
    let folder = Folder::new();
    // Its last move is the fifth, and it reads again only once the record shows that the game is over.
    let engine = "import sys, time\nx = 0\nfor line in sys.stdin:\n  \
        if 'START' in line: x = 0; print('OK', flush=True)\n  \
        if line[:4] in ('BEGI', 'TURN'): print(f'{x},5', flush=True); x += 1\n  \
        if line[:3] == 'END': open('heard', 'w').write(line)\n  \
        while x == 5 and len(open('record').readlines()) < 2: time.sleep(0.01)";
    folder.write("engine.py", engine);
    let options = "--o builtin:first --size 6x6 --k 5 --timeout 1m --wait 1m --record record";
    within(&folder, &format!("--x 'gomocup+exec:python engine.py' {options}")).run().expect(0);
    assert_eq!(folder.read("heard"), "END\r\n");
}

#[test]
#[ignore = "needs Wine"]
fn each_move_keeps_all_of_its_own_log() {
    let folder = Folder::new();
    let source = "def move(board):\n  cell = sum(board, []).index(None)\n  \
        for line in range(50): print(cell)\n  return cell";
    folder.write("bot.py", source);
    within(&folder, "--x bot.py --o builtin:first --timeout 1m --wait 1m --logs --record r").json();
    let logs = &folder.games("r")[0]["logs"];
    for cell in [2, 4, 6] {
        assert_eq!(logs[cell], format!("{cell}\r\n").repeat(50));
    }
}

#[test]
#[ignore = "needs Wine"]
fn a_class_is_graded_whatever_its_files_and_students_are_called() {
    let folder = Folder::new();
    let crashes = "import faulthandler\ndef move(board):\n  \
        if board == [['X', 'O', 'X'], [None, 'O', None], [None, 'X', None]]: faulthandler._read_null()\n  \
        return sum(board, []).index(None)";
    let elsewhere = format!("who?/{}", windows_path(&folder, "escaped.txt"));
    let files = [("who?/bot.py", FIRST_FREE), (&elsewhere, ""), ("aux/bot.py", crashes)];
    folder.write("in.zip", zip(&files));
    let grade = "grade in.zip --timeout 1m --wait 1m --feedback pages";
    within(&folder, grade).run().expect(3).says(&["needs the sandbox", "--no-sandbox"]);
    let output = within(&folder, &format!("{grade} --no-sandbox")).run().expect(0);
    // The first free cell is right in 2,651 of 4,520 positions.
    output.says(&["who? 58.6%"]);
    assert!(folder.read("pages/who%3F.html").contains("who?"));
    assert!(folder.read("pages/%61%75%78.html").contains("segmentation fault"));
    assert!(!std::fs::exists(folder.path("escaped.txt")).unwrap());
}

#[test]
#[ignore = "needs Wine"]
fn a_console_game_is_refused_and_not_blamed() {
    let game = format!("console+exec:{}", mock_command("board stdio"));
    for command in ["check", "audit", "match builtin:first"] {
        referee(command).arg(&game).run().expect(3).says(&["cannot be played on Windows"]);
    }
}
