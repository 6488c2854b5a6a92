//! `referee grade`.

use crate::support::*;
use serde_json::{Value, json};

fn row(grades: &Value, name: &str, keys: &[&str]) -> Value {
    let grade = grades["grades"].as_array().unwrap().iter().find(|grade| grade["name"] == name);
    keys.iter().map(|&key| grade.unwrap()[key].clone()).collect()
}

#[test]
fn every_bot_sits_the_same_exam_and_sees_only_its_own_feedback() {
    let (php, folder) = (fragment_bot(), Folder::new());
    let leaky = Server::http(|_| http_reply(500, "a private traceback"));
    let silent = Server::tcp(|mut peer| while peer.packet().is_some() {});
    let roster = format!(
        "bot = [{{ name = 'php', address = '{}' }}, {{ name = '../leaky', address = 'board+{}' }},
        {{ name = 'silent', address = '{}', timeout = '50ms' }}, {{ name = 'absent', address = 'exec:/no/such/bot' }},
        {{ name = 'as-o', address = 'builtin:perfect', seats = 'o' }}]",
        php.url(), leaky.url(), silent.url()
    );
    let run = referee(&format!(
        "grade --roster {} --feedback {}",
        folder.write("r.toml", roster),
        folder.path("f")
    ));
    let grades = run.json();
    let keys = ["right", "positions", "beatable", "commonest_fault"];
    assert_eq!(row(&grades, "php", &keys[..3]), json!([3829, 4520, true]));
    assert_eq!(row(&grades, "php", &["score"]), json!([3829.0 / 4520.0]));
    // O moves in the 9 + 252 + 1,140 + 696 unfinished positions with an odd number of marks.
    assert_eq!(row(&grades, "as-o", &keys), json!([2097, 2097, false, null]));
    assert_eq!(row(&grades, "absent", &["status", "score"]), json!(["did-not-load", 0.0]));
    for (name, fault) in [("../leaky", "http-status"), ("silent", "timeout")] {
        assert_eq!(row(&grades, name, &keys), json!([0, 4520, true, fault]));
    }
    assert!(folder.read("f/..%2Fleaky.html").contains("a private traceback"));
    let page = folder.read("f/php.html");
    assert!(page.contains("84.7%") && !page.contains("traceback") && !page.contains("leaky"));
}

#[test]
fn a_gate_holds_for_every_bot_unless_one_is_named() {
    let folder = Folder::new();
    let grade =
        |options: &str| referee(&format!("grade builtin:perfect builtin:first {options}")).run();
    let table =
        grade(&format!("--min-score 0.9 --junit {}", folder.path("j.xml"))).expect(1).stdout;
    assert!(table.contains("100.0%") && folder.read("j.xml").matches("<failure").count() == 1);
    let csv = grade("--min-score 1 --max-losses 0 --subject perfect --format csv").expect(0).stdout;
    assert!(csv.contains("\nperfect,1.0000,4520,4520,no,,,,graded,,,1.0000,"), "{csv}");
}

#[test]
fn a_larger_board_is_sampled_and_one_that_cannot_be_solved_is_refused() {
    let grades = referee("grade a=builtin:first b=builtin:first --size 3x4 --seed 1").json();
    assert_eq!(grades["is_sample"], true);
    let [a, b] = ["a", "b"].map(|name| row(&grades, name, &["right", "positions"]));
    assert!(a == b && a[0].as_u64() < a[1].as_u64() && a[1].as_u64() >= Some(2500), "{a} {b}");
    referee("grade builtin:first --size 15").expect_refusal(&["can be solved"]);
}

#[test]
fn a_bot_that_follows_whole_games_is_graded_on_them() {
    let folder = Folder::new();
    let roster =
        folder.write("r.toml", "[[bot]]\naddress = 'builtin:first'\nfrom_position = false");
    let table = referee("grade --roster").arg(&roster).run().expect(0).stdout;
    assert!(table.contains("whole games only"), "{table}");
}

#[test]
fn skills_and_games_are_counted_as_an_independent_solver_counts_them() {
    let grades = referee("grade builtin:first").json();
    let skills = &grades["grades"][0]["skills"];
    let marks = |skill: &str| json!([skills[skill]["right"], skills[skill]["positions"]]);
    let four = ["takes_a_win", "blocks", "makes_a_fork", "stops_a_fork"].map(marks);
    assert_eq!(json!(four), json!([[886, 1904], [251, 820], [61, 192], [90, 206]]));
    assert!((grades["random_score"].as_f64().unwrap() - 0.579650).abs() < 1e-6);
    let by_games = referee("grade builtin:first --by games").json();
    assert_eq!(row(&by_games, "first", &["right", "positions"]), json!([140, 232]));
    assert_eq!(referee("grade builtin:first --positions 77").json()["grades"][0]["positions"], 77);
}

#[test]
fn a_random_bot_is_not_marked_on_positions_that_its_games_never_reached() {
    let roster = "[[bot]]\naddress = 'builtin:random'\nfrom_position = false";
    let folder = Folder::new();
    let grades = referee("grade --seed 1 --roster").arg(&folder.write("r.toml", roster)).json();
    let grade = &grades["grades"][0];
    let skills = grade["skills"].as_object().unwrap().values();
    assert_eq!(grade["asked"], skills.map(|it| it["positions"].as_u64().unwrap()).sum::<u64>());
}
