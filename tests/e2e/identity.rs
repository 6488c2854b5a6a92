//! What makes a bot another bot, under `--resume` and `--extend`.

use crate::class::LOWEST;
use crate::support::*;

/// A league of the roster's `bot` and two built-in ones.
fn league(folder: &Folder, entry: &str, flag: &str) -> Referee {
    let others = "[[bot]]\naddress = 'builtin:first'\n[[bot]]\naddress = 'script:4'";
    folder.write("r.toml", format!("[[bot]]\n{entry}\n{others}"));
    let mut league = referee(&format!("tournament --roster r.toml --record league {flag}"));
    league.0.current_dir(folder.path(""));
    league.arg("--no-sandbox")
}

fn games_to_play(league: Referee) -> usize {
    let said = league.run().expect(0).stderr;
    let line = said.lines().find_map(|line| line.strip_suffix(" to play")).unwrap();
    line.rsplit(' ').next().unwrap().parse().unwrap()
}

#[test]
fn every_file_that_a_bot_is_made_of_counts_and_no_other() {
    let submission = "each = 'in/*/bot.sh'\naddress = 'board+exec:sh bot.sh'";
    let script = "address = 'board+exec:sh bot.sh'\ndir = 'in/a'";
    let built = "address = 'board+exec:sh made'\ndir = 'in/a'\nbuild = 'sh make.sh'";
    let cases = [
        (submission, "unnamed.h", 4),
        (submission, "deep/er/book.txt", 4),
        (submission, "essay.pdf", 0),
        (script, "lib.sh", 4),
        (script, "imported.py", 4),
        (script, "deep/er/book.txt", 4),
        (script, "unnamed.h", 0),
        (built, "lib.sh", 4),
        (built, "made", 0),
    ];
    in_parallel(cases, |(entry, changed, games)| {
        let folder = Folder::new();
        folder.write("in/a/bot.sh", "# import imported\n. ./lib.sh");
        folder.write("in/a/lib.sh", format!("# deep/er/book.txt\n{LOWEST}"));
        folder.write("in/a/make.sh", "cp bot.sh made");
        for file in ["unnamed.h", "deep/er/book.txt", "essay.pdf", "imported.py"] {
            folder.write(&format!("in/a/{file}"), "1");
        }
        assert_eq!(games_to_play(league(&folder, entry, "--extend")), 6);
        assert_eq!(games_to_play(league(&folder, entry, "--extend")), 0, "{entry}");
        let changed = format!("in/a/{changed}");
        folder.write(&changed, folder.read(&changed) + "\n# 2");
        assert_eq!(games_to_play(league(&folder, entry, "--extend")), games, "{entry} {changed}");
    });
}

#[test]
fn a_file_that_the_bot_writes_is_no_change() {
    let folder = Folder::new();
    folder.write("bot.sh", format!("echo 1 >> old.txt; echo 1 >> new.txt\n{LOWEST}"));
    folder.write("old.txt", "from an earlier run\n");
    let entry = "address = 'board+exec:sh bot.sh'";
    assert_eq!(games_to_play(league(&folder, entry, "--extend")), 6);
    league(&folder, entry, "--resume").run().expect(0);
    assert_eq!(games_to_play(league(&folder, entry, "--extend --games 2")), 6);
    assert_eq!(games_to_play(league(&folder, entry, "--extend")), 0);
}

#[test]
fn a_new_credential_is_no_change_and_a_new_setting_is() {
    let url = Server::board(play_first).url();
    let cases = [
        ("/'\nheaders = { x-api-key = '${V}' }", 0),
        ("/'\nheaders = { Cookie = 'id=${V}' }", 0),
        ("/?key=${V}&level=1'", 0),
        ("/?k=${BOT_TOKEN}'", 0),
        ("/'\nbody = '{\"token\": \"${V}\"}'", 0),
        ("/'\nheaders = { x-level = '${V}' }", 4),
        ("/?level=${V}'", 4),
        ("/${V}'", 4),
    ];
    in_parallel(cases, |(rest, games)| {
        let (folder, entry) = (Folder::new(), format!("address = '{url}{rest}"));
        let run =
            |value| league(&folder, &entry, "--extend").env("V", value).env("BOT_TOKEN", value);
        assert_eq!(games_to_play(run("first-value")), 6);
        assert_eq!(games_to_play(run("second-value")), games, "{rest}");
    });
}

#[test]
fn a_bot_with_other_limits_plays_again_and_limits_that_are_not_given_stay() {
    let (folder, entry) = (Folder::new(), "address = 'script:8'");
    let extend = |flags: &str| games_to_play(league(&folder, entry, &format!("--extend {flags}")));
    assert_eq!(extend("--timeout 2s --margin 1s"), 6);
    assert_eq!(extend(""), 0);
    assert_eq!(extend("--margin 2s"), 6);
    assert_eq!(extend("--timeout 3s"), 6);
}

#[test]
fn resume_refuses_a_changed_bot_so_no_gate_passes_on_its_old_games() {
    let (folder, entry) = (Folder::new(), "name = 'new'\naddress = 'board+exec:sh bot.sh'");
    folder.write("bot.sh", LOWEST);
    league(&folder, entry, "--resume --max-forfeits 0").run().expect(0);
    let record = folder.read("league");
    folder.write("bot.sh", "exit 1");
    league(&folder, entry, "--resume --max-forfeits 0").expect_refusal(&[
        "another version of new",
        "its program differs",
        "--extend",
    ]);
    assert_eq!(folder.read("league"), record);
    league(&folder, entry, "--extend --max-forfeits 0").run().expect(1);
}
