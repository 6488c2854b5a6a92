//! What earlier releases wrote, under `fixtures/`, still opens and resumes.

use crate::support::*;
use serde_json::Value;

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/format-1");

fn sample(name: &str) -> String {
    std::fs::read_to_string(format!("{SAMPLES}/{name}")).unwrap()
}

fn among_samples(arguments: &str) -> Referee {
    let mut command = referee(arguments);
    command.0.current_dir(SAMPLES);
    command
}

/// Every key of `old` is in `new` too, at any depth.
#[track_caller]
fn assert_keeps_keys(old: &Value, new: &Value) {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            for (key, value) in old {
                assert_keeps_keys(value, new.get(key).unwrap_or_else(|| panic!("no {key}")));
            }
        }
        (Value::Array(old), Value::Array(new)) => {
            old.iter().zip(new).for_each(|(old, new)| assert_keeps_keys(old, new));
        }
        _ => {}
    }
}

#[test]
fn each_record_gives_the_results_and_the_fields_of_its_summary() {
    for name in ["tournament", "match", "test-one-seat", "lobby"] {
        let old: Value = serde_json::from_str(&sample(&format!("{name}.json"))).unwrap();
        // A test from one seat has no verdict.
        let code = if name == "test-one-seat" { 4 } else { 0 };
        let new =
            among_samples(&format!("report {name}.jsonl --format json")).run().expect(code).json();
        assert_keeps_keys(&old, &new);
        for standing in old["standings"].as_array().unwrap() {
            let bot = standing["name"].as_str().unwrap();
            assert_eq!(results(&new, bot), results(&old, bot), "{bot} in {name}");
        }
        assert_eq!(new["comparison"]["samples"], old["comparison"]["samples"], "{name}");
    }
    let shards = among_samples("report shard-1.jsonl shard-2.jsonl").json();
    assert_eq!((&shards["games"], &shards["missing"]), (&18.into(), &Value::Null));
}

#[test]
fn half_of_each_record_resumes_to_the_same_games() {
    let pair = "--x greedy --o random";
    let runs = [
        ("tournament", "tournament greedy random opener --openings all:1".into()),
        ("match", format!("{pair} --swap --openings random:2 --games 20 --clock 1m+1s")),
        ("shard-2", format!("{pair} --swap --openings all:1 --shard 2/2")),
    ];
    in_parallel(runs, |(name, command): (&str, String)| {
        let (folder, whole) = (Folder::new(), sample(&format!("{name}.jsonl")));
        folder.write("whole", &whole);
        let half: String = whole.split_inclusive('\n').take(whole.lines().count() / 2).collect();
        let resume = among_samples(&format!("{command} --roster roster.toml --resume --record"));
        let output = resume.arg(&folder.write("half", half)).run().expect(0);
        assert!(!output.stderr.contains("changed"), "{output:?}");
        assert_eq!(untimed(folder.games("half")), untimed(folder.games("whole")), "{name}");
    });
}

#[test]
fn a_test_that_was_begun_from_one_seat_resumes_and_gives_no_verdict() {
    let (folder, whole) = (Folder::new(), sample("test-one-seat.jsonl"));
    let half: String = whole.split_inclusive('\n').take(whole.lines().count() / 2).collect();
    let test = "--x greedy --o random --sprt 0,100 --openings openings.txt --roster roster.toml";
    let resume = among_samples(&format!("{test} --resume --record"));
    resume.arg(&folder.write("half", half)).run().expect(4);
    folder.write("whole", &whole);
    assert_eq!(untimed(folder.games("half")), untimed(folder.games("whole")));
}

#[test]
fn the_baseline_passes_its_own_bot_and_the_audit_keeps_its_fields() {
    let audit = among_samples("audit builtin:first --seed 1 --baseline baseline.json").json();
    assert_eq!(audit["gates"][0]["verdict"], "passed");
    assert_keeps_keys(&serde_json::from_str(&sample("audit.json")).unwrap(), &audit);
}

#[test]
fn a_released_record_is_extended() {
    let folder = Folder::new();
    let field = "greedy random opener builtin:first --openings all:1 --roster roster.toml";
    let extend = among_samples(&format!("tournament {field} --extend --record"));
    let summary = extend.arg(&folder.write("r", sample("tournament.jsonl"))).json();
    // Nine openings for each of five new pairings; `opener` takes one seat only.
    assert_eq!(summary["games"], 36 + 45);
    assert_eq!(folder.read("r").lines().count(), 2 + 36 + 45);
}

#[test]
fn each_record_of_format_2_opens_and_resumes_to_the_same_games() {
    let samples = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/format-2");
    let field = "builtin:first builtin:greedy builtin:random";
    let runs = [
        ("ultimate", 4, "--x greedy --o random --roster roster.toml --resume".into()),
        ("knockout", 8, "tournament --roster knockout.toml --resume".into()),
        ("extended", 12, format!("tournament {field} --games 2 --seed 1 --extend")),
    ];
    in_parallel(runs, |(name, games, command): (&str, u64, String)| {
        let record = std::fs::read_to_string(format!("{samples}/{name}.jsonl")).unwrap();
        let folder = Folder::new();
        let whole = referee("report").arg(&folder.write("whole", &record)).json();
        assert_eq!(whole["games"], games, "{name}");
        assert_eq!(whole["rules"].as_str(), (name == "ultimate").then_some(name));

        let part = folder.write("part", &record[..record.len() * 3 / 4]);
        let mut resume = referee(&format!("{command} --record")).arg(&part);
        resume.0.current_dir(samples);
        resume.run().expect(0);
        let played = |file: &str| {
            let mut lines = folder.games(file);
            lines.retain(|line| line.get("game").is_some());
            untimed(lines)
        };
        assert_eq!(played("part").len() as u64, games, "{name}");
        assert_eq!(played("part"), played("whole"), "{name}");
    });
}

/// Runs among the samples with launched bots, which are this referee serving built-in ones.
fn among_bots(arguments: &str) -> Referee {
    let mut command = referee(arguments);
    command.0.current_dir(BOTS);
    command
        .env("PATH", &path_with_referee())
        .env("KEY", "sample-key")
        .env("PASSWORD", "sample-password")
}

const BOTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/format-2-bots");

#[test]
fn released_records_of_launched_bots_resume_and_extend_without_a_game_played_twice() {
    let runs = [
        ("league", "tournament --roster league.toml --no-sandbox"),
        ("web", "--x keyed --o found --roster web.toml --swap --games 4"),
        ("gated", "--x builtin:greedy --o builtin:random --games 6 --max-forfeits 0"),
    ];
    in_parallel(runs, |(name, command)| {
        let whole = std::fs::read_to_string(format!("{BOTS}/{name}.jsonl")).unwrap();
        let half: String =
            whole.split_inclusive('\n').take(whole.lines().count() / 2 + 1).collect();
        let folder = Folder::new();
        folder.write("whole", &whole);
        for flags in [["--resume", "--extend"], ["--extend", "--extend"]] {
            let record = folder.write("r", &half);
            for flag in flags {
                among_bots(&format!("{command} {flag} --record")).arg(&record).run().expect(0);
            }
            let mut played = folder.games("r");
            played.retain(|line| line.get("game").is_some());
            assert_eq!(untimed(played), untimed(folder.games("whole")), "{name} {flags:?}");
        }
    });
}

#[test]
fn a_changed_bot_is_noticed_in_a_released_record() {
    let folder = Folder::new();
    let half = std::fs::read(format!("{BOTS}/league-half.jsonl")).unwrap();
    let roster = std::fs::read_to_string(format!("{BOTS}/league.toml")).unwrap();
    let changed =
        roster.replace("submissions/", &format!("{BOTS}/submissions/")).replace("\"3\"", "\"4\"");
    let resume = among_bots("tournament --no-sandbox --resume --roster")
        .arg(&folder.write("r.toml", changed));
    resume
        .arg("--record")
        .arg(&folder.write("r", half))
        .expect_refusal(&["another version of ada"]);
}

#[test]
fn a_released_baseline_with_a_found_format_passes_its_bot_and_a_saved_entry_plays() {
    let audit =
        among_bots("audit found --roster web.toml --seed 1 --baseline baseline.json").json();
    assert_eq!(audit["gates"][0]["verdict"], "passed");
    let summary = among_bots("--x saved --o builtin:first --roster saved.toml").json();
    assert_eq!(summary["games"], 1);
}
