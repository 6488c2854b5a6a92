//! Which launched bots are keeping the machine busy.

use super::{process, system};
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// Looking takes milliseconds, and many games may run out of time together.
const LOOK_AGAIN_AFTER: Duration = Duration::from_millis(50);

/// The running threads of each bot, by name.
type Threads = BTreeMap<String, usize>;

/// If other launched bots have as many running threads as there are cores: the cores, and those
/// bots with their threads, the busiest first. Only Linux tells.
pub fn filled_by_others(bot: &str) -> Option<(usize, Vec<(String, usize)>)> {
    static LAST_LOOK: Mutex<Option<(Instant, Threads)>> = Mutex::new(None);
    let cores = system::cores();
    if system::threads().running <= cores {
        return None;
    }
    let mut last_look = LAST_LOOK.lock().unwrap_or_else(PoisonError::into_inner);
    last_look.take_if(|(time, _)| time.elapsed() > LOOK_AGAIN_AFTER);
    let (_, threads) = last_look.get_or_insert_with(|| {
        let threads = look();
        (Instant::now(), threads)
    });
    let mut others: Vec<_> =
        threads.clone().into_iter().filter(|(name, threads)| name != bot && *threads > 0).collect();
    others.sort_by_cached_key(|&(_, threads)| std::cmp::Reverse(threads));
    (others.iter().map(|(_, threads)| threads).sum::<usize>() >= cores).then_some((cores, others))
}

fn look() -> Threads {
    let mut threads = Threads::new();
    for (group, running) in
        system::running_threads_by_group(|group| process::owner_of(group).is_some())
    {
        *threads.entry(process::owner_of(group).unwrap_or_default().to_string()).or_default() +=
            running;
    }
    threads
}
