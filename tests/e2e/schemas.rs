//! Real records and summaries, held to the schemas under `schemas/`.

use crate::support::{Folder, Peer, Running, free_port, in_parallel, mock, referee};
use serde_json::{Value, json};

pub fn validate(schema: &str, value: &Value) -> Result<(), String> {
    let (file, part) = schema.split_once('#').unwrap_or((schema, ""));
    let path = format!("{}/schemas/{file}.schema.json", env!("CARGO_MANIFEST_DIR"));
    let location = format!("{}#{part}", url::Url::from_file_path(path).unwrap());
    let mut schemas = boon::Schemas::new();
    let index = boon::Compiler::new().compile(&location, &mut schemas).unwrap();
    schemas.validate(value, index).map_err(|error| format!("{error:#}\n{value}"))
}

pub fn assert_valid_record(record: &str) {
    for (index, line) in record.lines().enumerate() {
        let schema = if index == 0 { "record#/$defs/header" } else { "record#/$defs/game" };
        validate(schema, &serde_json::from_str(line).unwrap()).unwrap();
    }
}

/// `keys` must turn up in the output, so that each run covers what it is meant to.
fn assert_valid_run(arguments: &str, keys: &[&str], take_part: impl FnOnce(&mut Running)) {
    let folder = Folder::new();
    let run = referee(arguments).arg("--format=json").arg("--record").arg(&folder.path("r"));
    let mut running = run.spawn();
    take_part(&mut running);
    let report = referee("report --format=json").arg(&folder.path("r"));
    let summaries = [running.finish().json(), report.run().json()];
    summaries.iter().for_each(|summary| validate("summary", summary).unwrap());
    assert_valid_record(&folder.read("r"));
    let output = format!("{}{}{}", folder.read("r"), summaries[0], summaries[1]);
    keys.iter().for_each(|key| assert!(output.contains(key), "no {key} in {output}"));
}

#[test]
fn matches_and_tournaments_fit_the_schemas() {
    let pair = "--x builtin:random --o builtin:perfect --seed 1";
    let broken = [mock("quiz", "quirk=taken"), mock("board", "quirk=crash")].join(" ");
    let down = format!("http://127.0.0.1:{} tcp://127.0.0.1:{}", free_port(), free_port());
    let runs: [(String, &[&str]); 6] = [
        (format!("{pair} --size 2x2x2 --clock 1m+1s"), &[r#""only_game":{"#, "base_us"]),
        (format!("{pair} --swap --sprt 0,50 --openings random:2"), &["llr", r#"{"random":2}"#]),
        (format!("{pair} --games 9 --max-losses 0 --min-score 0"), &["failed", "passed"]),
        (format!("{pair} --openings all:1 --shard 2/3"), &["ranges", r#"{"list":"#]),
        (format!("{pair} --shard 2/2"), &[r#""games":0"#]),
        (
            format!("tournament builtin:first board+exec:cat {broken} {down}"),
            &[r#""retries":[{"#, r#""none""#, r#""cell""#, "returned", "stderr", r#""exit""#],
        ),
    ];
    in_parallel(runs, |(arguments, keys)| assert_valid_run(&arguments, keys, |_| ()));
}

#[test]
fn chat_fits_the_schemas() {
    let run = "--x apl+listen://:0 --o builtin:first --size 4x4x4 --trace";
    assert_valid_run(run, &[r#""chat":[{"#], |running| {
        let mut peer = Peer::dial(running.port());
        peer.send("good luck\n");
        running.wait_for("good luck");
    });
}

#[test]
fn a_lobby_fits_the_schemas() {
    let run = "lobby --on listen://:0 --house builtin:first --house-after 0s --games 1";
    assert_valid_run(run, &[r#""kind":"lobby""#, r#""name":"ada""#], |running| {
        let mut peer = Peer::dial(running.port());
        peer.send("hello my name is ada\n");
        while peer.line().unwrap() != "move" {}
    });
}

#[test]
fn the_sample_fits_the_schema_and_a_wrong_line_does_not() {
    let sample = include_str!("../../fixtures/sample/record.jsonl");
    assert_valid_record(sample);
    let game: Value = serde_json::from_str(sample.lines().last().unwrap()).unwrap();
    assert_eq!(validate("record", &game), Ok(()));
    for (key, value) in [("result", json!("X")), ("moves", json!([1, 1])), ("extra", json!(1))] {
        let mut game = game.clone();
        game[key] = value;
        assert!(validate("record", &game).is_err(), "{key}");
    }
}

#[test]
fn audits_fit_their_schema() {
    let folder = Folder::new();
    let baseline = folder.path("baseline.json");
    referee(&format!("audit builtin:perfect --seed 1 --save {baseline}")).run().expect(0);
    let runs = [
        (format!("builtin:first --baseline {baseline}"), "played_before"),
        ("builtin:first --all-positions --max-losses 0".into(), "illegal"),
        ("builtin:first --all-positions --size 5x5 --max-positions 30".into(), "unknown"),
        (mock("board", "quirk=taken"), "overwrite"),
    ];
    in_parallel(runs, |(arguments, key)| {
        let mut audit = referee(&format!("audit {arguments} --format json")).run().json();
        assert!(audit.to_string().contains(key), "no {key} in {audit}");
        validate("audit", &audit).unwrap();
        audit["certainty"] = json!("sure");
        assert!(validate("audit", &audit).is_err());
    });
}

/// Validators fetch no other file unless they are told how, so each schema repeats what it shares.
#[test]
fn each_schema_stands_alone_and_agrees_with_the_others() {
    let texts = [
        include_str!("../../schemas/record.schema.json"),
        include_str!("../../schemas/summary.schema.json"),
        include_str!("../../schemas/audit.schema.json"),
    ];
    let mut definitions = std::collections::HashMap::new();
    for text in texts {
        assert_eq!(text.matches("\"$ref\"").count(), text.matches("\"$ref\": \"#/").count());
        let schema: Value = serde_json::from_str(text).unwrap();
        for (name, definition) in schema["$defs"].as_object().unwrap() {
            let first = definitions.entry(name.clone()).or_insert(definition.clone());
            assert_eq!(first, definition, "{name}");
        }
    }
}
