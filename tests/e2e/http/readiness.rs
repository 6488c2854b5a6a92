//! Bots that are slow to start, down for a moment or slow once, on each transport that dials.

use super::{assert_clean, plays_cleanly, reply_to};
use crate::support::*;
use rustix::process::{Pid, Signal, kill_process};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread::sleep;
use std::time::Duration;

const SCHEMES: [&str; 3] = ["http", "board+tcp", "tcp"];

/// Plays the lowest free cell. `before_answer` says whether to answer or to hang up.
fn server(
    scheme: &'static str,
    before_answer: impl Fn() -> bool + Send + Sync + 'static,
) -> String {
    let server = Server::tcp(move |mut peer| {
        let mut state = String::new();
        loop {
            let reply = match scheme {
                "http" => peer.request().map(|request| reply_to(&request)),
                _ => peer.line().map(|line| match line.as_str() {
                    _ if scheme == "board+tcp" => {
                        format!("{}\n", play_first(line.trim_matches('|'))).into()
                    }
                    "X 3x3" | "O 3x3" => b"hello\n".into(),
                    "move" => {
                        state.find('_').map(|at| format!("{},{}\n", at / 4, at % 4)).unwrap().into()
                    }
                    _ => {
                        state = line;
                        Vec::new()
                    }
                }),
            };
            match reply {
                Some(reply) if reply.is_empty() || before_answer() => peer.send(reply),
                _ => return,
            };
        }
    });
    format!("{scheme}://127.0.0.1:{}", server.port)
}

#[test]
fn a_slow_first_answer_is_not_scored_within_the_wait() {
    in_parallel(SCHEMES, |scheme| {
        let is_cold = AtomicBool::new(true);
        let bot = server(scheme, move || {
            sleep(Duration::from_secs(if is_cold.swap(false, Relaxed) { 3 } else { 0 }));
            true
        });
        assert_clean(plays_cleanly(&bot, "--timeout 2s --wait 1m --max-move-time 2s"));
    });
}

#[test]
fn each_new_process_gets_an_unscored_question() {
    in_parallel(["http+http", "board+tcp", "board+listen", "board+exec"], |place| {
        let folder = Folder::new();
        let roster = folder.write("r.toml", mock_entry("m", place, "slow-first=2500"));
        assert_clean(plays_cleanly(
            "m",
            &format!("--roster {roster} --timeout 2s --concurrency 2"),
        ));
    });
}

#[test]
fn a_bot_that_is_always_slow_gets_one_unscored_move_for_each_process() {
    let folder = Folder::new();
    let roster = folder.write("r.toml", mock_entry("m", "board+exec", "sleep=600"));
    let output = referee(&format!(
        "--roster {roster} --x m --o builtin:first --games 4 --timeout 200ms --trace --format json"
    ))
    .run();
    assert_eq!(faults(&output.json()), ["m timeout 4"]);
    assert_eq!(output.stderr.matches("m <- ").count(), 4 + 4, "{}", output.stderr);
}

#[test]
fn a_single_threaded_server_that_is_slow_once_forfeits_once() {
    let cases =
        SCHEMES.map(|scheme| (scheme, 1)).into_iter().chain([("http", 4), ("board+tcp", 4)]);
    in_parallel(cases, |(scheme, concurrency)| {
        let asked = Mutex::new(0);
        let bot = server(scheme, move || {
            let mut asked = asked.lock().unwrap();
            *asked += 1;
            sleep(Duration::from_secs(if *asked == 10 { 5 } else { 0 }));
            true
        });
        let options = format!("--games 20 --timeout 2s --grace 1m --concurrency {concurrency}");
        let summary = referee(&format!("--x bot={bot} --o builtin:first {options}")).json();
        assert_eq!(faults(&summary), ["bot timeout 1"], "{scheme} {concurrency}");
    });
}

#[test]
fn an_outage_costs_the_games_in_flight_while_other_pairs_play_on() {
    in_parallel(SCHEMES, |scheme| {
        // It is down from its 20th answer until the other pair has made 30 more moves.
        let (asked, outage) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
        let left = outage.clone();
        let bot = server(scheme, move || {
            if asked.fetch_add(1, Relaxed) == 20 {
                outage.store(30, Relaxed);
            }
            outage.load(Relaxed) == 0
        });
        let other = server("http", move || {
            left.store(left.load(Relaxed).saturating_sub(1), Relaxed);
            true
        });
        let summary = referee(&format!(
            "tournament bot={bot} other={other} builtin:first --games 20 --grace 1h"
        ))
        .json();
        assert_eq!(faults(&summary), ["bot disconnected 1"], "{scheme}");
    });
}

#[test]
fn games_that_are_lost_to_one_outage_together_do_not_withdraw_a_bot() {
    let asked = AtomicUsize::new(0);
    let bot = server("http", move || !(4..12).contains(&asked.fetch_add(1, Relaxed)));
    let options = "--games 30 --concurrency 4 --withdraw-after 1 --grace 1m";
    let summary = referee(&format!("--x bot={bot} --o builtin:first {options}")).json();
    assert!(results(&summary, "bot")[3] <= 4, "{}", summary["faults"]);
}

#[test]
fn grace_runs_out_and_a_bot_that_never_answered_gets_none() {
    for (answers, grace) in [(4, "300ms"), (0, "1h")] {
        let asked = AtomicUsize::new(0);
        let bot = server("http", move || asked.fetch_add(1, Relaxed) < answers);
        let summary = referee(&format!(
            "--x bot={bot} --o builtin:first --games 30 --grace {grace} --wait 0s"
        ))
        .json();
        assert_eq!(
            faults(&summary),
            ["bot disconnected 10".into(), format!("bot withdrawn {}", 20 - answers / 4)]
        );
    }
}

#[test]
fn a_withdrawn_bot_comes_back_when_it_answers_again() {
    let is_up = Arc::new(AtomicBool::new(false));
    let (switch, moves) = (is_up.clone(), Arc::new(AtomicUsize::new(0)));
    let counted = moves.clone();
    let bot =
        server("http", move || is_up.load(Relaxed) && counted.fetch_add(1, Relaxed) < usize::MAX);
    let slow = MockServer::start("http", "sleep=20");
    let mut running = referee(&format!(
        "--x bot={bot} --o {} --games 1000000 --withdraw-after 2 --format json",
        slow.address
    ))
    .spawn();
    running.wait_for("bot is withdrawn as X");
    switch.store(true, Relaxed);
    running.wait_for("bot answers again");
    eventually("whole games", || moves.load(Relaxed) > 12);
    running.signal(Signal::INT);
    assert!(results(&running.finish().expect(130).json(), "bot")[0] > 0);
}

#[test]
fn games_of_bots_that_are_ended_just_before_the_referee_are_void() {
    in_parallel(["http+http", "quiz+exec"], |place| {
        let folder = Folder::new();
        let roster = folder.write(
            "r.toml",
            mock_entry("m", place, &format!("sleep=600000 pids={}", folder.path("pids"))),
        );
        let record = folder.path("record");
        let mut running = referee(&format!("--roster {roster} --x m --o builtin:first --games 9 --timeout 1h --trace --record {record}")).spawn();
        running.wait_for(if place == "quiz+exec" { "move" } else { "GET" });
        eventually("its id", || {
            std::fs::read_to_string(folder.path("pids")).is_ok_and(|pids| !pids.is_empty())
        });
        kill_process(
            Pid::from_raw(folder.read("pids").trim().parse().unwrap()).unwrap(),
            Signal::TERM,
        )
        .unwrap();
        sleep(Duration::from_millis(20));
        running.signal(Signal::TERM);
        running.finish().expect(130);
        assert!(!folder.read("record").contains("faults"), "{}", folder.read("record"));
    });
}
