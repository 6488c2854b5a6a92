//! What a second worker gains, and how many workers the coordinator can feed.

use crate::measure::{ROUNDS, Yardstick, compare, median, referee};
use crate::mock::mock;

pub fn two_at_once() {
    for size in ["3x3", "4x4"] {
        let rate = |concurrency: usize| {
            referee(&format!(
                "match builtin:random builtin:random --seed 1 --size {size} --games 1000000 \
                --concurrency {concurrency}"
            ))
            .moves_per_second()
        };
        let one = Yardstick { name: "one at a time", target: Some(1.7), rate: &|| Some(rate(1)) };
        compare(&format!("a million games on {size}, two at once"), &|| rate(2), &[one]);
    }
}

/// With so many workers the first thread plays few games itself, so its time is the coordinator's.
pub fn coordinator() {
    const GAMES: usize = 20_000;
    let bot = mock("board", "random");
    for is_recorded in [false, true] {
        let cost = |_| {
            let folder = tempfile::tempdir().expect("a temporary folder");
            let record = format!("--record {:?}", folder.path().join("games.jsonl"));
            let run = referee(&format!(
                "match a={bot} b={bot} --games {GAMES} --concurrency 32 --workers 32 {}",
                if is_recorded { &record } else { "" }
            ));
            1e6 * run.first_thread_seconds / GAMES as f64
        };
        let title = if is_recorded { "with a record" } else { "without a record" };
        println!("  {title}: {:.1} µs a game", median((0..ROUNDS).map(cost).collect()));
    }
}
