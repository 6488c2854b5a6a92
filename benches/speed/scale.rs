//! How time and memory grow, how soon the referee starts and stops, and how well `search` plays.

use crate::measure::{median, referee, referee_command, verdict};
use crate::mock::mock;
use rustix::process::{Pid, Signal, kill_process};
use std::process::Stdio;
use std::time::{Duration, Instant};

const RANDOM: &str = "--x builtin:random --o builtin:random --seed 1";

/// Time for a move may differ this much between two runs and still count as the same.
const NOISE: f64 = 1.25;

/// Runs the small and the large case in turn, and reports the round with the median ratio.
fn growth(title: &str, sizes: [usize; 2], arguments: impl Fn(usize) -> String) {
    const ROUNDS: usize = 3;
    let round = |_| {
        let runs = sizes.map(|size| referee(&arguments(size)));
        runs.map(|run| (run.seconds, 1e6 / run.moves_per_second(), run.megabytes))
    };
    let mut rounds: Vec<_> = (0..ROUNDS).map(round).collect();
    rounds.sort_by(|[a, b], [c, d]| (b.1 / a.1).total_cmp(&(d.1 / c.1)));
    let [(short, before, small), (long, after, large)] = rounds[ROUNDS / 2];
    let time = verdict(after <= NOISE * before, "no slower");
    println!(
        "  {title}: {short:.2} s to {long:.2} s, or {before:.2} to {after:.2} µs a move{time}"
    );
    println!("    {small:.0} MB to {large:.0} MB{}", verdict(large < 64.0, "under 64 MB"));
}

pub fn games() {
    const COUNTS: [usize; 2] = [100_000, 1_000_000];
    let folder = tempfile::tempdir().expect("a temporary folder");
    let record = |games: usize| folder.path().join(format!("{games}.jsonl"));
    let page = folder.path().join("page.html");
    growth("100,000 to 1,000,000 games on 4x4, recorded", COUNTS, |games| {
        // A record is never overwritten.
        let _ = std::fs::remove_file(record(games));
        format!("{RANDOM} --size 4x4 --swap --games {games} --record {:?}", record(games))
    });
    growth("the same, read back into a page", COUNTS, |games| {
        format!("report {:?} --html {page:?}", record(games))
    });
    let size = page.metadata().expect("the page is written").len() as f64 / 1e6;
    println!("  the page: {size:.1} MB{}", verdict(size < 5.0, "under 5 MB"));
}

pub fn bots() {
    let tournament = |bots: usize, games: usize| {
        format!("tournament {} --seed 1 --games {games}", "builtin:random ".repeat(bots))
    };
    growth("30 to 300 bots, with --games 10", [30, 300], |bots| tournament(bots, 10));
    let most = referee(&tournament(1000, 1));
    let small = verdict(most.megabytes < 64.0, "under 64 MB");
    println!(
        "  1,000 bots, with --games 1: {:.1} s, {:.0} MB{small}",
        most.seconds, most.megabytes
    );
}

pub fn cells() {
    growth("100 to 1,024 cells, 10,000 games", [10, 32], |side| {
        format!("{RANDOM} --size {side}x{side} --games 10000")
    });
}

pub fn latency() {
    let one_game = |_| 1e3 * referee("--x builtin:perfect --o builtin:perfect").seconds;
    let milliseconds = median((0..51).map(one_game).collect());
    println!(
        "  one game, from start to exit: {milliseconds:.1} ms{}",
        verdict(milliseconds < 10.0, "under 10 ms")
    );

    let stuck = mock("quiz", "quirk=grandchild sleep=600000");
    let mut running = referee_command(&format!("--x {stuck} --o builtin:first --timeout 60s"))
        .stdout(Stdio::null())
        .spawn()
        .expect("it starts");
    std::thread::sleep(Duration::from_millis(500));
    let interrupted = Instant::now();
    kill_process(Pid::from_child(&running), Signal::INT).expect("it is running");
    assert_eq!(running.wait().expect("it ends").code(), Some(130));
    let seconds = interrupted.elapsed().as_secs_f64();
    println!(
        "  Ctrl-C, with a child that ignores TERM: {seconds:.2} s{}",
        verdict(seconds < 2.0, "under 2 s")
    );
}

pub fn search() {
    for size in ["4x4x4", "15x15"] {
        let summary = referee(&format!(
            "--x builtin:search --o builtin:greedy --size {size} --games 200 --swap --seed 1"
        ))
        .summary();
        let of_search = |list: &str, key: &str| {
            let mut rows = summary[list].as_array().into_iter().flatten();
            rows.find(|row| row["name"] == "search")
                .and_then(|row| row[key].as_f64())
                .unwrap_or(f64::NAN)
        };
        let (share, p99) = (of_search("standings", "share"), of_search("move_times", "p99_ms"));
        let met = verdict(share >= 0.95, "at least 95%");
        println!(
            "  {size}: {:.1}% of the points from greedy; 99% of moves within {p99:.0} ms{met}",
            100.0 * share
        );
    }
}
