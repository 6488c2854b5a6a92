//! `console+exec:`: games that expect a person at the keyboard.

use crate::support::*;
use serde_json::{Value, json};

/// Its computer takes the last free cell. `draw`, `ask` and `menu` are given by each test.
const GAME: &str = r#"
[ -t 0 ] && [ -t 1 ] || exit 9
for i in 0 1 2 3 4 5 6 7 8; do eval "c$i=' '"; done
at() { eval "printf %s \"\$c$1\""; }
you=X; me=O; starts=
move() {
  for i in 8 7 6 5 4 3 2 1 0; do eval "[ \"\$c$i\" = ' ' ]" && { eval "c$i=$me"; return; }; done
}
menu
[ -z "$starts" ] || move
while :; do
  draw; ask || exit
  case $n in [0-8]) eval "[ \"\$c$n\" = ' ' ]" && eval "c$n=$you" && move;; *) echo Invalid;; esac
done
"#;

const BARS: &str = r#"draw() { printf '\033[2J\033[1m%s | %s | %s\033[0m\n--+--\n%s | %s | %s\n--+--\n%s | %s | %s\n' "$c0" "$c1" "$c2" "$c3" "$c4" "$c5" "$c6" "$c7" "$c8"; }"#;
const BRACKETS: &str =
    r#"draw() { printf '[%s][%s][%s]\n' "$c0" "$c1" "$c2" "$c3" "$c4" "$c5" "$c6" "$c7" "$c8"; }"#;
const FROM_ONE: &str = "ask() { printf 'Your move (1-9): '; read -r n && n=$((n - 1)); }";
const TWO_PROMPTS: &str =
    "ask() { printf 'Column: '; read -r c; printf 'Row: '; read -r r && n=$((3 * r + c)); }";
const NO_MENU: &str = "menu() { :; }";
const MENU: &str = "menu() { printf '1. Two players\\n2. Against the computer\\n> '; read -r a; [ $a = 2 ] || exit\n\
    printf 'Do you want to go first? (y/n) '; read -r a; [ $a = y ] || starts=1; }";

fn entry(folder: &Folder, parts: [&str; 3], keys: &str) -> String {
    folder.write("game.sh", parts.join("\n") + GAME);
    folder.write(
        "r.toml",
        format!("[[bot]]\nname = 'b'\naddress = 'console+exec:sh game.sh'\n{keys}"),
    )
}

#[track_caller]
fn assert_takes_the_last_free_cell(games: &[Value]) {
    for game in games {
        let moves: Vec<usize> = serde_json::from_value(game["moves"].clone()).unwrap();
        assert_eq!(game["faults"], Value::Null, "{game}");
        for ply in (usize::from(game["o"] == "b")..moves.len()).step_by(2) {
            assert_eq!(Some(moves[ply]), (0..9).rev().find(|cell| !moves[..ply].contains(cell)));
        }
    }
}

pub fn plain_game() -> String {
    format!("#!/bin/sh\n{BARS}\n{FROM_ONE}\n{NO_MENU}\n{GAME}")
}

#[test]
fn a_game_is_played_through_its_menus_from_both_seats() {
    in_parallel([[BARS, FROM_ONE, MENU], [BRACKETS, TWO_PROMPTS, MENU]], |parts| {
        let folder = Folder::new();
        let play = referee("--x b --o builtin:random --games 6 --swap --seed 1 --roster");
        let play = play.arg(&entry(&folder, parts, "")).arg("--record").arg(&folder.path("r"));
        play.run().expect(0).says(&["b was answered: > 2"]);
        assert_eq!(folder.games("r").len(), 6);
        assert_takes_the_last_free_cell(&folder.games("r"));
    });
}

#[test]
fn a_game_plays_only_in_the_seats_that_it_offers() {
    let folder = Folder::new();
    let roster = entry(&folder, [BARS, FROM_ONE, NO_MENU], "");
    referee("--x b --o builtin:first --roster").arg(&roster).expect_refusal(&["can play only O"]);
    let league = referee("tournament b builtin:first builtin:random --roster").arg(&roster).json();
    assert_eq!((&league["games"], faults(&league)), (&json!(4), vec![]));
}

#[test]
fn answers_are_typed_at_menus_that_only_the_user_understands() {
    let menu = "menu() { printf 'Passwort? '; read -r a; printf 'Zeichen? '; read -r b; [ $a$b = sesamX ] || exit; }";
    let folder = Folder::new();
    let roster = entry(
        &folder,
        [BARS, FROM_ONE, menu],
        "answers = { '(?i)passwort' = 'sesam', Zeichen = '{opponent}' }",
    );
    let summary = referee("--x builtin:first --o b --roster").arg(&roster).json();
    assert_eq!(summary["only_game"]["moves"], json!([0, 8, 1, 7, 2]));
    let roster = entry(&folder, [BARS, FROM_ONE, menu], "");
    referee("--x builtin:first --o b --roster")
        .arg(&roster)
        .run()
        .expect(3)
        .says(&["Passwort?", "`answers`"]);
}

#[test]
fn a_move_that_does_not_show_up_where_it_was_meant_leaves_the_game_unplayed() {
    let slips = "ask() { printf 'Your move: '; read -r n; n=$((n - 1)); [ $n != 4 ] || n=0; }";
    let folder = Folder::new();
    let play = referee("--x script:4 --o b --format json --roster").arg(&entry(
        &folder,
        [BARS, slips, NO_MENU],
        "",
    ));
    let summary = play.run().expect(3).says(&["did not draw that move where it was meant"]).json();
    assert_eq!((&summary["games"], &summary["unplayed"][0]["count"]), (&json!(0), &json!(1)));
}

#[test]
fn a_crash_forfeits_and_shows_the_screen() {
    let crashes = "ask() { printf 'Your move: '; read -r n; n=$((n - 1)); [ $n != 4 ] || { echo Segfault; exit 3; }; }";
    let folder = Folder::new();
    let summary = referee("--x script:4 --o b --roster")
        .arg(&entry(&folder, [BARS, crashes, NO_MENU], ""))
        .json();
    let fault = &summary["faults"][0]["example"];
    assert_eq!(
        [&fault["kind"], &fault["sent"], &fault["reply"]],
        ["disconnected", "5", "Segfault\n"]
    );
}

#[test]
fn a_script_that_must_see_a_game_from_its_start_gets_a_process_for_each() {
    let folder = Folder::new();
    folder.write("game.sh", "n=9; while read -r last; do n=$((n - 1)); echo \"I take $n\"; done");
    let entry = "[[bot]]\nname = 'b'\naddress = 'board+exec:sh game.sh'\nsend = '{last}'\n\
        reply = { pattern = 'I take (?<cell>\\d)' }\nfrom_position = false";
    let play =
        referee("--x builtin:first --o b --games 3 --roster").arg(&folder.write("r.toml", entry));
    assert_eq!(results(&play.json(), "b"), [0, 0, 3, 0]);
}

#[test]
fn check_finds_a_codingame_bot_also_for_rules_that_only_it_carries() {
    let folder = Folder::new();
    let bot = "while read -r last; do read -r count; read -r move\n\
        while [ $((count -= 1)) -gt 0 ]; do read -r other; done; echo $move; done 2>/dev/null";
    let bot = format!("exec:sh {}", folder.write("bot.sh", bot));
    for rules in ["plain", "ultimate"] {
        referee(&format!("check --timeout 2s --rules {rules}"))
            .arg(&bot)
            .run()
            .expect(0)
            .says(&["codingame+exec:"]);
    }
}

#[test]
fn the_manuals_entry_chooses_the_level_and_the_mark() {
    let menu = "menu() { printf 'Level? '; read -r a; [ $a = 3 ] || exit\n\
        printf 'X or O? '; read -r you; [ $you = X ] || { me=X; starts=1; }; }";
    let folder = Folder::new();
    let game = folder.write("game", format!("#!/bin/sh\n{BARS}\n{FROM_ONE}\n{menu}{GAME}"));
    std::fs::set_permissions(game, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let roster = folder.write("r.toml", crate::manual::example("toml", "name = \"console\""));
    let summary = referee("--x console --o builtin:first --swap --roster").arg(&roster).json();
    assert_eq!(results(&summary, "console"), [1, 0, 1, 0]);
}
