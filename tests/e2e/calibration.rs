//! What the program prints about two bots of known strength, from 2 games to 100.
//!
//! `CALIBRATION_RUNS=400 cargo test --test e2e calibration -- --nocapture` prints the rates.

use crate::support::*;
use serde_json::Value;

fn comparison(bots: &str, games: u64, seed: u64) -> Value {
    referee(&format!("{bots} --swap --games {games} --seed {seed}")).json()["comparison"].take()
}

fn is_sure(comparison: &Value) -> bool {
    comparison["los_percent"].as_f64().is_some_and(|percent| (percent - 50.0).abs() > 47.5)
}

#[test]
fn equal_bots_are_seldom_told_apart_at_any_number_of_games() {
    let runs: u64 = std::env::var("CALIBRATION_RUNS").map_or(40, |runs| runs.parse().unwrap());
    // 5%, and three deviations for chance.
    let allowed = 0.05 * runs as f64 + 3.0 * (0.05 * 0.95 * runs as f64).sqrt();
    for games in [2, 4, 6, 10, 20, 30, 50, 100] {
        let bots = "--x a=builtin:random --o b=builtin:random";
        let all: Vec<Value> =
            (0..runs).map(|run| comparison(bots, games, games * runs + run)).collect();
        let intervals =
            || all.iter().filter_map(|it| it["elo"].as_f64().zip(it["elo_error"].as_f64()));
        let missed = intervals().filter(|(elo, error)| elo.abs() > *error).count();
        let (shown, sure) = (intervals().count(), all.iter().filter(|it| is_sure(it)).count());
        println!("| {games} | {shown} | {missed} | {sure} |");
        assert!(missed.max(sure) as f64 <= allowed, "{games} games: {missed} and {sure} of {runs}");
        assert!(games < 50 || shown as u64 * 10 > runs * 9, "{games} games: {shown} of {runs}");
    }
}

#[test]
fn a_stronger_bot_is_told_apart_but_not_in_six_games() {
    let bots = "--x builtin:greedy --o builtin:random";
    assert!((1..=5).all(|seed| is_sure(&comparison(bots, 100, seed))));
    let folder = Folder::new();
    let run = format!("{bots} --swap --games 6 --seed 1 --html {}", folder.path("page"));
    let table = referee(&run).run().expect(0).stdout;
    for text in [table, folder.read("page")] {
        assert!(!text.contains('±') && !text.contains("superiority"), "{text}");
    }
    let short = referee("tournament builtin:greedy builtin:random builtin:perfect").json();
    assert!(short["standings"].as_array().unwrap().iter().all(|bot| bot["elo_error"].is_null()));
}

#[test]
fn fixed_seats_are_shown_and_give_no_elo_in_any_format() {
    let folder = Folder::new();
    let entry = |name, seat| {
        format!("[[bot]]\nname = '{name}'\naddress = 'builtin:random'\nseats = '{seat}'\n")
    };
    let roster = folder.write("roster", entry("a", "x") + &entry("b", "o"));
    let runs = [
        ("--x a=builtin:random --o b=builtin:random".into(), "fairly, add"),
        (format!("--x a --o b --roster {roster}"), "the same seat and opponent"),
        (format!("tournament --roster {roster}"), "the same seat and opponent"),
    ];
    for (bots, advice) in runs {
        let run = format!("{bots} --games 200 --seed 1 --html {}", folder.path("page"));
        let table = referee(&run).run().expect(0).says(&["Points Seat", "X", "O", advice]);
        assert!(!table.stdout.contains("Elo"), "{}", table.stdout);
        let page = folder.read("page");
        assert!(page.contains(advice) && page.contains(">Seat<") && !page.contains('±'));
        let summary = referee(&run).json();
        for key in ["elo", "elo_error", "normalized_elo", "normalized_elo_error", "los_percent"] {
            assert!(summary["comparison"][key].is_null() && summary["standings"][0][key].is_null());
        }
    }
}
