//! Each way for a bot to misbehave, on each transport that it applies to.

use crate::support::*;
use rustix::process::{Pid, Signal, test_kill_process};
use serde_json::Value;

const EVERYWHERE: [&str; 11] = [
    "http+http",
    "quiz+tcp",
    "quiz+listen",
    "quiz+exec",
    "board+tcp",
    "board+listen",
    "board+exec",
    "gomocup+tcp",
    "gomocup+exec",
    "apl+tcp",
    "apl+listen",
];

/// Two games between `builtin:first` and a launched mock named `m`.
fn command(folder: &Folder, place: &str, mock_options: &str, options: &str) -> Referee {
    let options_with_pids = format!("{mock_options} cells=36 pids={}", folder.path("pids"));
    let roster = folder.write("roster.toml", mock_entry("m", place, &options_with_pids));
    let seats =
        if place == "apl+listen" { "--x m --o builtin:first" } else { "--x builtin:first --o m" };
    referee(&format!("--roster {roster} {seats} --size 6x6 --k 5 --games 2 --retries 0 {options}"))
}

pub fn processes(folder: &Folder) -> Vec<Pid> {
    let pids = std::fs::read_to_string(folder.path("pids")).unwrap_or_default();
    pids.lines().map(|pid| Pid::from_raw(pid.parse().unwrap()).unwrap()).collect()
}

/// A zombie counts as alive.
#[track_caller]
pub fn assert_none_alive(folder: &Folder) {
    let started = processes(folder);
    if windows_mock().is_some() {
        assert!(!started.is_empty());
        return eventually("the end of its processes", || folder.named_by_processes() == 0);
    }
    assert!(
        !started.is_empty() && started.iter().all(|&pid| test_kill_process(pid).is_err()),
        "{started:?}"
    );
}

fn play(place: &str, mock_options: &str, options: &str) -> Value {
    let folder = Folder::new();
    let summary = command(&folder, place, mock_options, options).json();
    assert_none_alive(&folder);
    summary
}

fn everywhere_but(excepted: &[&str]) -> Vec<&'static str> {
    EVERYWHERE
        .into_iter()
        .filter(|place| !excepted.iter().any(|part| place.contains(part)))
        .collect()
}

fn assert_verdict(places: &[&str], quirk: &str, kind: &str) {
    let timeout = match kind {
        "timeout" => "300ms --wait 5s",
        // A brain's stray lines are judged when its time is up.
        "malformed" => "3s",
        _ => "1m",
    };
    in_parallel(places, |place| {
        let summary = play(place, &format!("quirk={quirk}"), &format!("--timeout {timeout}"));
        let expected: Vec<_> =
            (!kind.is_empty()).then(|| format!("m {kind} 2")).into_iter().collect();
        assert_eq!(faults(&summary), expected, "{quirk} on {place}: {}", summary["faults"]);
    });
}

#[test]
fn an_honest_bot_plays_the_same_game_everywhere() {
    in_parallel(EVERYWHERE, |place| {
        let summary = play(place, "", "--timeout 1m");
        let as_x = if place == "apl+listen" { "m" } else { "first" };
        assert_eq!((results(&summary, as_x), faults(&summary)), ([2, 0, 0, 0], vec![]), "{place}");
    });
}

#[test]
fn silence_is_a_timeout() {
    assert_verdict(&EVERYWHERE, "silent", "timeout");
    assert_verdict(&everywhere_but(&["http", "tcp"]), "stuck", "timeout");
}

#[test]
fn a_trickle_is_a_timeout() {
    assert_verdict(&EVERYWHERE, "trickle", "timeout");
}

#[test]
fn endless_messages_do_not_extend_the_deadline() {
    assert_verdict(&everywhere_but(&["http", "board"]), "messages", "timeout");
    assert_verdict(&["http+http"], "messages", "oversized");
}

#[test]
fn an_endless_line_is_oversized_and_endless_chat_is_capped() {
    assert_verdict(&everywhere_but(&["apl"]), "endless-line", "oversized");
    let summary = play("apl+tcp", "quirk=endless-line", "--timeout 300ms");
    assert_eq!(faults(&summary), ["m timeout 2"]);
    let folder = Folder::new();
    command(
        &folder,
        "apl+tcp",
        "quirk=endless-line",
        &format!("--timeout 300ms --record {}", folder.path("r")),
    )
    .run()
    .expect(0);
    assert!(folder.read("r").len() < 50_000);
}

#[test]
fn silence_at_the_greeting_is_a_timeout() {
    in_parallel(everywhere_but(&["http", "tcp", "listen"]), |place| {
        assert_eq!(
            faults(&play(place, "quirk=mute", "--timeout 200ms --wait 200ms")),
            ["m timeout 2"],
            "{place}"
        );
    });
    assert_verdict(&["quiz+tcp", "quiz+listen", "gomocup+tcp"], "mute", "timeout");
}

#[test]
fn a_crash_is_a_forfeit_and_the_next_game_gets_a_new_process() {
    assert_verdict(&EVERYWHERE, "crash from=2", "disconnected");
    assert_verdict(&everywhere_but(&["http", "tcp", "listen"]), "crash-at-start", "disconnected");
}

#[test]
fn a_hang_up_or_a_half_close_is_a_disconnect() {
    assert_verdict(&everywhere_but(&["exec"]), "half-close", "disconnected");
    assert_verdict(&EVERYWHERE, "hang-up", "disconnected");
}

#[test]
fn bad_moves_have_the_same_kind_everywhere() {
    assert_verdict(&EVERYWHERE, "taken from=1", "overwrite");
    assert_verdict(&everywhere_but(&["http", "board"]), "off-board", "out-of-range");
    assert_verdict(&everywhere_but(&["apl"]), "garbage", "malformed");
    assert_verdict(&everywhere_but(&["http"]), "twice", "out-of-turn");
}

#[test]
fn a_flood_on_stderr_is_harmless_and_its_tail_is_evidence() {
    assert_verdict(&EVERYWHERE, "flood", "");
    in_parallel(EVERYWHERE, |place| {
        let summary = play(place, "quirk=flood-and-crash from=2", "--timeout 1m");
        let fault = &summary["faults"][0]["example"];
        let stderr = fault["stderr"].as_str().unwrap();
        assert!(
            stderr.ends_with("...the last words\n") && stderr.len() <= 2048,
            "{place}: {fault}"
        );
        assert!(fault["exit"] == "exit status 9" && fault["sent"].is_string(), "{place}: {fault}");
    });
}

#[test]
fn no_descendant_outlives_the_run_or_holds_it_up() {
    assert_verdict(&EVERYWHERE, "grandchild", "");
    assert_verdict(&EVERYWHERE, "grandchild-and-crash", "disconnected");
    assert_verdict(&everywhere_but(&["http", "tcp", "listen"]), "ignore-end", "");
    if cfg!(target_os = "linux") {
        assert_verdict(&["http+http", "quiz+exec"], "daemon", "");
    }
}

#[test]
fn no_descendant_outlives_a_signal() {
    let cases = ["http+http", "quiz+listen", "gomocup+exec"].map(|place| {
        [Signal::INT, Signal::TERM, Signal::HUP, Signal::QUIT].map(|signal| (place, signal))
    });
    in_parallel(cases.into_iter().flatten(), |(place, signal)| {
        let folder = Folder::new();
        let running =
            command(&folder, place, "quirk=grandchild sleep=600000", "--timeout 1h").spawn();
        eventually("the grandchild", || processes(&folder).len() == 2);
        running.signal(signal);
        running.finish().expect(130);
        assert_none_alive(&folder);
    });
}

#[test]
fn starting_up_is_not_charged_to_the_first_move() {
    in_parallel(EVERYWHERE, |place| {
        assert_eq!(faults(&play(place, "slow-start=3000", "--timeout 2s")), [""; 0], "{place}");
    });
}

#[test]
fn a_bot_that_exits_between_games_is_started_again() {
    // As O on this board, a `board` bot gives 12 replies a game.
    let cases = [
        ("quiz+tcp", 1),
        ("quiz+listen", 1),
        ("apl+tcp", 1),
        ("apl+listen", 1),
        ("http+http", 12),
        ("board+exec", 1),
    ];
    in_parallel(cases, |(place, games)| {
        let folder = Folder::new();
        let summary = command(&folder, place, &format!("games={games}"), "--timeout 1m").json();
        assert_eq!(faults(&summary), [""; 0], "{place}: {}", summary["faults"]);
        assert!(processes(&folder).len() >= 2, "{place}");
    });
}

#[test]
fn a_launched_bot_that_dies_at_once_is_named_with_its_last_words() {
    for place in ["http+http", "quiz+tcp", "quiz+listen"] {
        let run = command(&Folder::new(), place, "quirk=crash-at-start", "").run();
        run.expect(3).says(&["m (", "exit status 7", "cannot find my model"]);
    }
}

#[test]
fn a_server_that_is_stuck_on_one_game_is_replaced_for_the_next() {
    in_parallel(["http+http", "quiz+tcp"], |place| {
        let folder = Folder::new();
        // With `games`, the mock serves one connection at a time. It sticks only as O.
        let roster = folder.write("r.toml", mock_entry("m", place, "quirk=stuck from=7 games=99"));
        let openings = folder.write("o.txt", "0 1 2 4 3 5 7\n0\n");
        let arguments = format!(
            "--roster {roster} --x builtin:first --o m --openings {openings} --timeout 2s --wait 5s"
        );
        assert_eq!(results(&referee(&arguments).json(), "m"), [0, 0, 1, 1], "{place}");
    });
}

#[test]
fn a_server_that_stops_listening_but_is_slow_to_exit_is_started_again() {
    assert_eq!(faults(&play("quiz+tcp", "games=1 quirk=ignore-end", "--timeout 1m")), [""; 0]);
}

#[test]
fn only_a_timeout_gets_the_hint_on_a_busy_machine() {
    for (second_answer, is_late) in [("sleep 9", true), ("echo nonsense", false)] {
        let folder = Folder::new();
        let script = format!("read a; read b; echo 0 0; read a; {second_answer}; sleep 9");
        let bot = format!("m=codingame+exec:sh {}", folder.write("bot.sh", script));
        let output = referee("--o builtin:first --timeout 500ms --x").arg(&bot).run().expect(0);
        assert_eq!(output.stdout.contains("m did not answer within 500ms"), is_late);
        assert_eq!(output.stdout.contains("make each other late"), is_late, "{}", output.stdout);
    }
}
