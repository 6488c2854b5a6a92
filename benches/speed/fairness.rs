//! Many games at once between bots that sleep: the rate, and how true the recorded times are.

use crate::measure::{referee, verdict};
use crate::mock::MockServer;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

const SLEEP_MS: f64 = 20.0;

pub fn fairness() {
    for (protocol, concurrency) in [("http", 256), ("board", 256), ("quiz", 256), ("quiz", 64)] {
        let bot = MockServer::start(protocol, &format!("sleep={SLEEP_MS}"));
        let games = 60 * concurrency;
        let (run, own) = beside_sleepers(|| {
            referee(&format!(
                "--x {0} --o {0} --timeout 200ms --games {games} --concurrency {concurrency}",
                bot.address
            ))
        });
        let share = run.moves_per_second() / (f64::from(concurrency) * 1000.0 / SLEEP_MS);
        let summary = run.summary();
        let worst = |key: &str| {
            let of_bot = |bot: usize| summary["move_times"][bot][key].as_f64().expect("a time");
            of_bot(0).max(of_bot(1))
        };
        println!("  {protocol}, {concurrency} at once, no forfeits in {games} games");
        println!("    {share:.2} of the ideal rate{}", verdict(share >= 0.95, "at least 0.95"));
        let (median, p99) = (worst("median_ms"), worst("p99_ms"));
        println!(
            "    recorded: median {median:.1} ms, 99th percentile {p99:.1} ms against the bots' own {own:.1} ms{}",
            verdict(p99 <= own + 3.0, "within 3 ms")
        );
    }
}

/// Also gives the 99th percentile of what the bots' sleep really takes meanwhile, in milliseconds.
fn beside_sleepers<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let is_done = std::sync::Arc::new(AtomicBool::new(false));
    let sleepers = [(); 4].map(|()| {
        let is_done = is_done.clone();
        let sleep = move || {
            let started = Instant::now();
            std::thread::sleep(Duration::from_secs_f64(SLEEP_MS / 1e3));
            (!is_done.load(Relaxed)).then(|| 1e3 * started.elapsed().as_secs_f64())
        };
        std::thread::spawn(|| std::iter::from_fn(sleep).collect::<Vec<f64>>())
    });
    let outcome = work();
    is_done.store(true, Relaxed);
    let mut times: Vec<f64> =
        sleepers.into_iter().flat_map(|sleeper| sleeper.join().expect("it ends")).collect();
    times.sort_by(f64::total_cmp);
    (outcome, times[times.len() * 99 / 100])
}
