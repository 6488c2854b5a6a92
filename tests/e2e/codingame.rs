//! CodinGame bots.

use crate::support::*;
use serde_json::json;

/// A bot in sh that runs `answer` on each turn, with the last listed move in `$move`.
fn scripted(folder: &Folder, answer: &str) -> String {
    let script = format!(
        "turn=0; while read last && read count; do\n\
        while [ $count -gt 0 ]; do read move; count=$((count - 1)); done\n\
        {answer}; turn=$((turn + 1)); done; while :; do :; done"
    );
    format!("'m=codingame+exec:sh {}'", folder.write("bot.sh", script))
}

#[test]
fn each_game_has_a_process_and_the_seed_shuffles_the_moves() {
    for rules in ["plain", "ultimate"] {
        let play = |seed: u8| {
            let folder = Folder::new();
            let bot = mock("codingame", &format!("pids={}", folder.path("pids")));
            let options = format!(
                "--rules {rules} --games 4 --swap --timeout 1m --seed {seed} --record {}",
                folder.path("r")
            );
            assert_eq!(
                faults(&referee(&format!("--x m={bot} --o builtin:first {options}")).json()),
                [""; 0]
            );
            assert_eq!(folder.read("pids").lines().count(), 4);
            untimed(folder.games("r"))
        };
        assert_eq!(play(1), play(1));
        assert_ne!(play(1), play(2));
    }
}

#[test]
fn a_message_after_the_move_is_recorded() {
    let folder = Folder::new();
    let bot = scripted(&folder, "echo $move after $last");
    let game = &referee(&format!("--x script:40 --o {bot} --rules ultimate --timeout 1m")).json()["only_game"];
    assert_eq!(game["messages"].as_array().unwrap()[..2], [json!(""), json!("after 4 4")]);
}

#[test]
fn the_first_turn_has_a_second_and_the_others_a_tenth() {
    for (answer, options, message) in [
        ("sleep 9", "", "within 1s"),
        ("sleep 9", "--timeout 1500ms", "within 1.5s"),
        // The margin keeps a busy machine from making the first turn late.
        ("[ $turn = 0 ] && echo $move", "--margin 1s", "within 100ms"),
    ] {
        let folder = Folder::new();
        referee(&format!("--x {} --o builtin:first {options}", scripted(&folder, answer)))
            .run()
            .expect(0)
            .says(&[message]);
    }
}

#[test]
fn it_is_checked_and_audited_on_whole_games() {
    let folder = Folder::new();
    let check = |bot: &str| referee(&format!("check {bot} --rules ultimate --timeout 1m")).run();
    check(&mock("codingame", ""))
        .expect(0)
        .says(&["ok: plays a whole game as X", "ok: plays a whole game as O"]);
    let tires = scripted(&folder, "[ $turn -lt 3 ] && echo $move || echo 9 9");
    check(&tires).expect(1).says(&[
        "ok: moves as O",
        "FAILED: plays a whole game as X",
        "off the 9x9 board",
    ]);
    let audit = |bot: &str| {
        referee(&format!("audit {bot} --max-forfeits 0 --max-positions 200 --timeout 1m")).run()
    };
    audit(&tires).expect(1);
    assert_ne!(audit(&mock("codingame", "")).code, Some(1));
}

#[test]
fn what_the_protocol_cannot_carry_is_refused() {
    for (options, phrase) in [
        ("--size 4x4", "plain 3x3 or --rules ultimate"),
        ("--rules renju", "only plain, ultimate"),
        ("--rules ultimate --openings random:2", "cannot start from a position"),
    ] {
        referee(&format!("--x codingame+exec:nothing --o builtin:first {options}"))
            .expect_refusal(&[phrase]);
    }
    referee("check codingame+tcp://:1").expect_refusal(&["codingame+exec: only"]);
}
