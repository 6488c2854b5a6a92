//! How time and memory grow, how soon the referee starts and stops, and how well `search` plays.

use crate::measure::{Run, median, referee, referee_command, verdict};
use crate::mock::mock;
use rustix::process::{Pid, Signal, kill_process};
use std::process::Stdio;
use std::time::{Duration, Instant};

const RANDOM: &str = "--x builtin:random --o builtin:random --seed 1";

/// Time for a move may differ this much between two runs and still count as the same.
const NOISE: f64 = 1.25;

fn growth(title: &str, small: &Run, large: &Run) {
    let [before, after] = [small, large].map(|run| 1e6 / run.moves_per_second());
    let time = verdict(after <= NOISE * before, "no slower");
    println!(
        "  {title}: {:.2} s to {:.2} s, or {before:.2} to {after:.2} µs a move{time}",
        small.seconds, large.seconds
    );
    println!(
        "    {:.0} MB to {:.0} MB{}",
        small.megabytes,
        large.megabytes,
        verdict(large.megabytes < 64.0, "under 64 MB")
    );
}

pub fn games() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let path = |name: &str| folder.path().join(name).display().to_string();
    let [small, large] = [100_000, 1_000_000].map(|games| {
        let (record, page) = (path(&format!("{games}.jsonl")), path("page.html"));
        let played =
            referee(&format!("{RANDOM} --size 4x4 --swap --games {games} --record '{record}'"));
        (played, referee(&format!("report '{record}' --html '{page}'")))
    });
    growth("100,000 to 1,000,000 games on 4x4, recorded", &small.0, &large.0);
    growth("the same, read back into a page", &small.1, &large.1);
    let size =
        std::fs::metadata(path("page.html")).map_or(f64::NAN, |page| page.len() as f64 / 1e6);
    println!("  the page: {size:.1} MB{}", verdict(size < 5.0, "under 5 MB"));
}

pub fn bots() {
    let tournament = |bots: usize, games: usize| {
        referee(&format!("tournament {} --seed 1 --games {games}", "builtin:random ".repeat(bots)))
    };
    growth("30 to 300 bots, with --games 10", &tournament(30, 10), &tournament(300, 10));
    let most = tournament(1000, 1);
    println!("  1,000 bots, with --games 1: {:.1} s, {:.0} MB", most.seconds, most.megabytes);
}

pub fn cells() {
    let [small, large] =
        ["10x10", "32x32"].map(|size| referee(&format!("{RANDOM} --size {size} --games 10000")));
    growth("100 to 1,024 cells, 10,000 games", &small, &large);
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
