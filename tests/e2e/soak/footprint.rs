//! What the referee holds while it runs.

use crate::support::*;
use serde_json::Value;

pub fn games_wanted() -> u64 {
    std::env::var("SOAK_GAMES").map_or(2000, |games| games.parse().unwrap())
}

/// Each fault as `bot kind`, sorted.
pub fn verdicts(summary: &Value) -> Vec<String> {
    let mut verdicts: Vec<String> =
        faults(summary).iter().map(|fault| fault.rsplit_once(' ').unwrap().0.into()).collect();
    verdicts.sort();
    verdicts
}

/// Open descriptors, child processes, and resident kilobytes.
fn footprint(pid: u32) -> Option<[usize; 3]> {
    let read = |path: String| std::fs::read_to_string(path).ok();
    let is_child = |stat: &String| {
        stat.rsplit(')').next().unwrap().split(' ').nth(2) == Some(&pid.to_string())
    };
    let stats = std::fs::read_dir("/proc")
        .ok()?
        .filter_map(|entry| read(format!("{}/stat", entry.ok()?.path().display())));
    let status = read(format!("/proc/{pid}/status"))?;
    let resident = status
        .lines()
        .find_map(|line| line.strip_prefix("RssAnon:")?.split_whitespace().next()?.parse().ok())?;
    Some([
        std::fs::read_dir(format!("/proc/{pid}/fd")).ok()?.count(),
        stats.filter(is_child).count(),
        resident,
    ])
}

/// The summary of a run, and its peak footprint in each half of its games, which it puts in
/// `record`. `seats` is its bots times its games at once: no bot needs more than a process and
/// three pipes for each.
pub fn measure(referee: Referee, record: &str, seats: usize) -> (Value, [[usize; 3]; 2]) {
    let recorded = || std::fs::metadata(record).map_or(0, |file| file.len());
    let (mut running, mut samples) = (referee.spawn(), Vec::new());
    while running.is_running() {
        samples.extend(footprint(running.id()).map(|sample| (recorded(), sample)));
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    let summary = running.finish().expect(0).json();
    let peaks = |samples: &[(u64, [usize; 3])]| {
        [0, 1, 2].map(|kind| samples.iter().map(|(_, sample)| sample[kind]).max().unwrap())
    };
    // Not by time: half of that can go on starting the bots.
    let half = samples.partition_point(|&(bytes, _)| bytes < recorded() / 2);
    let (early, late) = samples.split_at(half.min(samples.len() - 1));
    let (early, late) = (peaks(early), peaks(late));
    println!(
        "{} games of {} {}; peak descriptors, children and kB: {early:?} in the first half, {late:?} in the second",
        summary["games"],
        summary["size"].as_str().unwrap(),
        summary["rules"].as_str().unwrap_or("plain"),
    );
    assert!(
        late[0] <= 3 * seats && late[1] <= seats && late[2] < early[2] + 8000,
        "{early:?} grew to {late:?}"
    );
    (summary, [early, late])
}
