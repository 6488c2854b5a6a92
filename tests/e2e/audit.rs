//! `referee audit`: its counts, its verdict, and the command that replays a loss.

use crate::support::*;
use serde_json::{Value, json};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

fn reference() -> Value {
    serde_json::from_str(include_str!("../../fixtures/reference/fragment-bot.json")).unwrap()
}

/// Any shortest loss will do, so that one key is left out.
fn assert_matches_reference(audit: &Value, part: &str) {
    for (key, expected) in reference()[part].as_object().unwrap() {
        assert!(
            key == "a_shortest_loss" || audit[part][key] == *expected,
            "{key}: {}",
            audit[part]
        );
    }
}

/// Runs the audit's replay command, and returns its one game.
pub fn replayed(audit: &Value) -> Value {
    let command = audit["replay"].as_str().unwrap();
    referee(command.strip_prefix("referee ").unwrap()).json()["only_game"].take()
}

#[test]
fn the_php_bot_has_exactly_the_strength_of_the_reference() {
    let audit = referee(&format!("audit {}", fragment_bot().url())).json();
    assert_matches_reference(&audit, "as_x");
    assert_matches_reference(&audit, "as_o");
    assert_eq!([&audit["finding"], &audit["certainty"]], ["beatable", "proof"]);
    assert_eq!(audit["blunders"].as_array().unwrap().len(), 13 + 13 + 2 + 45 + 25 + 41);
    assert_eq!(audit["blunders"][0]["kind"], "win_to_loss");
    let game = replayed(&audit);
    assert_eq!(game["moves"].as_array().unwrap().len(), 7);
    assert_eq!((&game["moves"], &game["result"]), (&audit["shortest_loss"], &json!("x")));
}

#[test]
fn all_positions_are_graded_as_in_the_reference() {
    let audit =
        referee(&format!("audit {} --all-positions --samples 1", fragment_bot().url())).json();
    for part in ["all_positions", "as_x", "as_o"] {
        assert_matches_reference(&audit, part);
    }
}

#[test]
fn one_bad_position_passes_a_hundred_games_and_fails_the_audit() {
    let flawed = sound_bot_except(&[("        X", 7)]).url();
    referee(&format!("--x {flawed} --o builtin:first --games 100 --swap --max-blunders 0"))
        .run()
        .expect(0);
    let audit = format!("audit {flawed} --max-blunders 0");
    referee(&audit).run().expect(1).says(&["1 blunder, 1 over", "2,1 in position ........X"]);
    let blunders = referee(&audit).arg("--format=json").run().expect(1).json()["blunders"].take();
    let expected = json!({
        "seat": "o", "kind": "tie_to_loss", "board": "        X", "moves": [8], "played": 7, "best": [4]
    });
    assert_eq!(blunders, json!([expected]));
}

#[test]
fn a_sound_deterministic_bot_is_proved_unbeatable() {
    let output =
        referee(&format!("audit bot={} --max-losses 0", sound_bot_except(&[]).url())).run();
    output.expect(0).says(&["bot is unbeatable", "a proof only if the bot is deterministic"]);
}

#[test]
fn the_perfect_player_passes_even_where_it_must_lose() {
    for (size, value_as_o) in [("3x3", "tie"), ("3x4", "loss")] {
        let audit = referee(&format!(
            "audit builtin:perfect --size {size} --max-blunders 0 --samples 2 --seed 1"
        ))
        .json();
        assert_eq!([&audit["finding"], &audit["certainty"]], ["no-flaw", "evidence"]);
        assert_eq!(audit["as_o"]["value"], value_as_o);
        assert_eq!(audit["shortest_loss"].is_null(), value_as_o == "tie");
    }
}

#[test]
fn every_answer_of_a_bot_that_varies_is_followed() {
    let asked = AtomicU64::new(0);
    let bot = Server::board(move |board| match board {
        "    X    " if asked.fetch_add(1, Relaxed) == 2 => with_mark(board, 1, 'O'),
        _ => play_soundly(board),
    });
    let audit = referee(&format!("audit {}", bot.url())).json();
    assert_eq!([&audit["finding"], &audit["certainty"]], ["beatable", "evidence"]);
    assert_eq!(audit["varied_positions"], 1);
    assert_eq!(audit["shortest_loss"].as_array().unwrap()[..2], [4, 1]);
}

#[test]
fn each_question_is_asked_as_often_as_samples_says() {
    const WARM_UP: u64 = 1;
    let asked = Arc::new(AtomicU64::new(0));
    let counter = asked.clone();
    let bot = Server::board(move |board| {
        counter.fetch_add(1, Relaxed);
        play_first(board)
    });
    let audit = referee(&format!("audit {} --samples 2", bot.url())).json();
    assert_eq!(asked.load(Relaxed), WARM_UP + 2 * audit["positions"].as_u64().unwrap());
}

#[test]
fn a_bot_that_cannot_start_from_a_position_is_led_there() {
    // It knows the board only from the moves that it has seen made, one at a time.
    let bot = Server::tcp(|mut peer| {
        peer.send("hello\n");
        let (mut marks, mut board) = (0, String::new());
        while let Some(line) = peer.line() {
            if line == "move" {
                let cell = board.find('_').unwrap();
                peer.send(format!("{},{}\n", cell / 3, cell % 3));
            } else if line.len() == 11 && line.chars().all(|c| "XO_ ".contains(c)) {
                board = line.replace(' ', "");
                if board.matches(['X', 'O']).count() != marks {
                    return;
                }
                marks += 1;
            }
        }
    });
    let folder = Folder::new();
    let entry =
        format!("[[bot]]\nname = 'led'\naddress = '{}'\nfrom_position = false", bot.tcp_url());
    let roster = folder.write("bots.toml", entry);
    let led = referee(&format!("audit led --roster {roster} --samples 2")).json();
    let direct = referee("audit builtin:first").json();
    for seat in ["as_x", "as_o"] {
        for key in ["wins", "ties", "losses", "forfeits", "against_uniform_random"] {
            assert_eq!(led[seat][key], direct[seat][key], "{seat} {key}");
        }
    }
    assert_eq!(led["certainty"], "proof");
    assert_eq!(replayed(&led)["moves"], led["shortest_loss"]);
    referee(&format!("audit led --roster {roster} --all-positions"))
        .expect_refusal(&["cannot start"]);
}

#[test]
fn a_random_bot_that_must_be_led_is_not_chased_for_ever() {
    let folder = Folder::new();
    let entry = "[[bot]]\nname = 'led'\naddress = 'builtin:random'\nfrom_position = false";
    let roster = folder.write("bots.toml", entry);
    let audit =
        referee(&format!("audit led --roster {roster} --max-positions 20000 --seed 1")).json();
    assert_eq!([&audit["finding"], &audit["certainty"]], ["beatable", "partial"]);
    // A thousand games that stray, and the few that do not, at no more than five moves each.
    assert!(audit["move_times"]["moves"].as_u64().unwrap() < 10_000, "{}", audit["move_times"]);
}

#[test]
fn a_forfeit_is_shown_and_replayed() {
    let bot = sound_bot_except(&[("    X    ", 4)]).url();
    let output = referee(&format!("audit {bot} --max-forfeits 0 --format json")).run();
    let audit = output.expect(1).json();
    assert_eq!([&audit["finding"], &audit["faults"][0]["kind"]], ["forfeits", "overwrite"]);
    assert_eq!((&audit["as_o"]["forfeits"], &audit["shortest_loss"]), (&json!(1), &Value::Null));
    assert_eq!(replayed(&audit)["faults"][0]["board"], "    X    ");
    let never_moves = Server::board(str::to_owned).url();
    let audit = referee(&format!("audit {never_moves} --format json")).run().expect(3).json();
    assert_eq!(replayed(&audit)["faults"][0]["kind"], "no-move");
}

#[test]
fn the_replay_keeps_the_board_and_ignores_the_rosters_openings() {
    let folder = Folder::new();
    let text = "openings = 'all:2'\ngames = 9\n[[bot]]\nname = 'my bot'\naddress = 'builtin:first'";
    let roster = folder.write("bots.toml", text);
    let audit = referee(&format!("audit 'my bot' --roster {roster} --size 2x5 --k 3")).json();
    assert_eq!(replayed(&audit)["moves"], audit["shortest_loss"]);
}

#[test]
fn a_partial_audit_claims_and_passes_nothing() {
    let bot = sound_bot_except(&[]).url();
    let output = referee(&format!("audit {bot} --max-positions 40 --max-losses 0")).run();
    assert!(!output.expect(4).says(&["covered only 40 positions"]).stdout.contains("unbeatable"));
    let audit = referee("audit builtin:greedy --size 15x15 --max-positions 300").json();
    assert_eq!((&audit["positions"], &audit["certainty"]), (&json!(300), &json!("partial")));
    assert!(audit["as_x"]["blunders"].is_null());
    referee("audit builtin:greedy --size 15x15 --max-blunders 0")
        .expect_refusal(&["can be solved"]);
}

#[test]
fn a_bot_that_is_absent_or_silent_is_not_waited_for_everywhere() {
    let absent = format!("http://127.0.0.1:{}", free_port());
    assert_eq!(referee(&format!("audit {absent}")).run().expect(3).says(&[&absent]).stdout, "");
    let silent = Server::tcp(|mut peer| while peer.line().is_some() {}).url();
    let output =
        referee(&format!("audit {silent} --all-positions --timeout 20ms --format json")).run();
    assert_eq!(output.expect(3).json()["positions"], 10);
}

#[test]
fn the_same_seed_gives_the_same_audit_at_any_concurrency() {
    let [alone, together] = [1, 8].map(|concurrency| {
        let mut audit =
            referee(&format!("audit builtin:greedy --seed 5 --concurrency {concurrency}")).json();
        audit["move_times"].take();
        audit
    });
    assert_eq!(alone, together);
}

#[test]
fn every_format_agrees_and_none_holds_a_credential() {
    let folder = Folder::new();
    let bot = fragment_bot().url().replace("://", "://me:hunter2pass@") + "/?key=sesame42";
    let files =
        format!("--junit {} --html {}", folder.path("audit.xml"), folder.path("audit.html"));
    let figures = [
        ("table", "O 666 841 319 387 135 0 111"),
        ("markdown", "| 666 | 841 | 319 | 387 | 135 |"),
        ("csv", "o,666,841,319,387,135,0,45,25,41,7,0.447619"),
        ("json", "\"losses\": 135"),
    ];
    for (format, figures) in figures {
        let command = format!("audit {bot} --samples 1 --max-losses 0 --format {format} {files}");
        let output = referee(&command).run().expect(1).says(&[figures]);
        for text in
            [output.stdout, output.stderr, folder.read("audit.xml"), folder.read("audit.html")]
        {
            assert!(!text.contains("hunter2pass") && !text.contains("sesame42"), "{text}");
        }
    }
    let xml = folder.read("audit.xml");
    let report = roxmltree::Document::parse(&xml).unwrap();
    let failure = report.descendants().find(|node| node.has_tag_name("failure")).unwrap();
    assert!(failure.attribute("message").unwrap().contains("lost 153 games"));
}

#[test]
fn one_sample_proves_nothing() {
    let audit = referee("audit builtin:random --samples 1 --seed 1").json();
    assert_eq!(audit["certainty"], "evidence");
    assert_eq!(referee("audit builtin:first --samples 1").json()["certainty"], "evidence");
}

/// A `quiz` bot. `choose` is given every board of its game so far, and gives the next one.
fn quiz_bot(choose: impl Fn(&[String]) -> String + Send + Sync + 'static) -> String {
    let server = Server::tcp(move |mut peer| {
        peer.send("hello\n");
        let mut seen: Vec<String> = Vec::new();
        while let Some(line) = peer.line() {
            if line == "move" {
                let (board, next) = (seen.last().unwrap(), choose(&seen));
                let cell = board.bytes().zip(next.bytes()).position(|(a, b)| a != b).unwrap();
                peer.send(format!("{},{}\n", cell / 3, cell % 3));
            } else if line.len() == 11 && line.chars().all(|c| "XO_ ".contains(c)) {
                seen.push(line.replace(' ', "").replace('_', " "));
            }
        }
    });
    server.tcp_url()
}

#[test]
fn a_flaw_that_needs_the_game_so_far_is_found() {
    let bot = quiz_bot(|seen| match seen.last().unwrap().as_str() {
        board @ "X   O   X" if seen.contains(&"        X".into()) => with_mark(board, 2, 'O'),
        board => play_soundly(board),
    });
    let audit = referee(&format!("audit {bot} --samples 2")).json();
    assert_eq!([&audit["finding"], &audit["certainty"]], ["beatable", "proof"]);
    assert_eq!(audit["shortest_loss"].as_array().unwrap()[..4], [8, 4, 0, 2]);
    assert_eq!(replayed(&audit)["moves"], audit["shortest_loss"]);
}

#[test]
fn a_bot_that_follows_its_games_and_varies_is_still_covered() {
    let asked = AtomicU64::new(0);
    let bot = quiz_bot(move |seen| match seen.last().unwrap().as_str() {
        board @ "         " => with_mark(board, asked.fetch_add(1, Relaxed) as usize % 3, 'X'),
        board => play_soundly(board),
    });
    let audit = referee(&format!("audit {bot} --max-losses 0")).json();
    assert_eq!([&audit["finding"], &audit["certainty"]], ["no-flaw", "evidence"]);
}

#[test]
fn a_tttm_bot_is_audited_on_its_own_k() {
    let bot = Server::http(|_| http_reply(500, "")).url();
    let k = |options| {
        referee(&format!("audit tttm+{bot} --size 5x5 {options} --format json"))
            .run()
            .expect(3)
            .json()["k"]
            .take()
    };
    assert_eq!([k(""), k("--k 5")], [4, 5]);
}
