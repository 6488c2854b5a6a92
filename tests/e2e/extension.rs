//! `--extend`: a record that grows.

use crate::support::*;
use serde_json::Value;

const FIELD: [&str; 4] =
    ["a=script:4,0,8", "b=builtin:first", "c=script:8,7,6,2", "d=script:2,4,6"];

fn tournament(bots: &[&str], options: &str) -> Referee {
    referee(&format!("tournament {} --openings random:2 --seed 3 {options}", bots.join(" ")))
}

fn games_in_the_file(folder: &Folder) -> usize {
    folder.read("r").lines().filter(|line| line.starts_with("{\"game\"")).count()
}

fn results(summary: &Value) -> [&Value; 3] {
    ["standings", "pairings", "games"].map(|key| &summary[key])
}

#[test]
fn an_extended_record_gives_the_standings_of_one_run_and_plays_only_what_is_new() {
    let folder = Folder::new();
    let [a, b, c, d] = FIELD;
    let changed = "c=script:1,3,5";
    let steps: [(&[&str], &str, usize); 7] = [
        (&[a, b], "--games 2", 4),
        (&[c, a, b], "--games 2", 8),
        (&[c, a, b], "--games 3", 6),
        (&[a, changed, d], "--games 3", 18),
        (&[a, b, changed, d], "--games 3", 12),
        (&[a, b, changed, d], "--games 3", 0),
        (&[a, b, changed, d], "--games 3 --replace d", 18),
    ];
    let mut in_the_file = 0;
    for (bots, options, new_games) in steps {
        let extended =
            tournament(bots, options).arg("--extend").arg("--record").arg(&folder.path("r")).json();
        in_the_file += new_games;
        assert_eq!(games_in_the_file(&folder), in_the_file, "{bots:?} {options}");
        assert_eq!(results(&extended), results(&tournament(bots, &options[..9]).json()));
        assert_eq!(results(&extended), results(&referee("report").arg(&folder.path("r")).json()));
    }
    assert!(folder.read("r").contains("\n{\"format\":2,"));
    for line in folder.read("r").lines() {
        crate::schemas::validate("record", &serde_json::from_str(line).unwrap()).unwrap();
    }
}

#[test]
fn an_extension_that_was_cut_off_anywhere_is_finished_by_running_it_again() {
    let folder = Folder::new();
    let run =
        |bots: &[&str], flag: &str| tournament(bots, flag).arg("--record").arg(&folder.path("r"));
    run(&FIELD[..2], "").json();
    let before = folder.read("r").len();
    let whole = run(&FIELD, "--extend").json();
    let record = folder.read("r");
    for length in [before, before + 5, before + 100, record.len() - 200] {
        folder.write("r", &record[..length]);
        assert_eq!(results(&run(&FIELD, "--extend").json()), results(&whole));
        assert_eq!(games_in_the_file(&folder), 12);
    }
    folder.write("r", &record[..record.len() - 200]);
    assert_eq!(results(&run(&FIELD, "--resume").json()), results(&whole));

    run(&FIELD, "--extend --size 4x4").expect_refusal(&["another run", "size"]);
    run(&FIELD, "--extend --replace e").expect_refusal(&["--replace"]);
    assert_eq!(games_in_the_file(&folder), 12);
}

#[test]
fn a_changed_program_plays_again() {
    let folder = Folder::new();
    let bot = format!("'s=board+exec:sh {}'", folder.write("bot.sh", crate::class::LOWEST));
    let extend = || {
        tournament(&[&bot, FIELD[0], FIELD[1]], "--extend --record").arg(&folder.path("r")).json()
    };
    extend();
    folder.write("bot.sh", "exit 1");
    assert_eq!(crate::support::results(&extend(), "s"), [0, 0, 0, 4]);
    assert_eq!(games_in_the_file(&folder), 6 + 4);
}

#[test]
fn what_an_extension_does_not_give_comes_from_the_record() {
    let folder = Folder::new();
    let run =
        |bots: &[&str], options: &str| referee(&format!("tournament {} {options}", bots.join(" ")));
    let extend =
        |bots, options| run(bots, options).arg("--extend").arg("--record").arg(&folder.path("r"));
    let given = "--games 3 --size 4x4 --k 3 --openings random:2 --seed 3 --clock 1m --retries 1";
    extend(&FIELD[..2], given).json();
    let extended = extend(&FIELD[..3], "").json();
    assert_eq!(results(&extended), results(&run(&FIELD[..3], given).json()));
    assert_eq!(games_in_the_file(&folder), 18);

    let record = folder.read("r");
    extend(&FIELD, "--games 2").expect_refusal(&["would lose games", "--games 3"]);
    extend(&FIELD, "--gauntlet d").expect_refusal(&["would lose games", "--gauntlet"]);
    assert_eq!(folder.read("r"), record);
}
