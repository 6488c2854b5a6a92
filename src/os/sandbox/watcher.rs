//! A thread that ends a confined group which passes a cap, and pauses one that works off its turn.

use super::memory::{self, SharedMappings};
use crate::os::{self, Group, Status};
use crate::spec::Sandbox;
use bytesize::ByteSize;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, Once, OnceLock, PoisonError, Weak};
use std::time::Duration;

const TICK: Duration = Duration::from_millis(20);
const MAX_PROCESSES: usize = 64;
const MAX_THREADS: u64 = 512;

/// Also held to pause and to wake, so that a bot that is being asked is never paused.
static WATCHED: Mutex<Vec<Weak<Watched>>> = Mutex::new(Vec::new());

#[derive(Debug)]
pub struct Watched {
    group: Group,
    sandbox: Arc<Sandbox>,
    mappings: Arc<SharedMappings>,
    has_mount: bool,
    /// The processor time that it had used when its memory was last measured.
    measured_at: AtomicU64,
    pub passed_cap: OnceLock<String>,
    is_paused: AtomicBool,
    /// The processor time that it had used when it was last seen off its turn.
    idle_at: Mutex<Option<u64>>,
}

/// While one exists, the bot's processes run.
pub struct Awake(Arc<Sandbox>);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn wake(sandbox: &Arc<Sandbox>) -> Awake {
    let all = lock(&WATCHED);
    sandbox.askers.fetch_add(1, SeqCst);
    for watched in all.iter().filter_map(Weak::upgrade) {
        if Arc::ptr_eq(&watched.sandbox, sandbox) {
            *lock(&watched.idle_at) = None;
            if watched.is_paused.swap(false, SeqCst) {
                watched.group.resume();
            }
        }
    }
    Awake(sandbox.clone())
}

impl Drop for Awake {
    fn drop(&mut self) {
        self.0.askers.fetch_sub(1, SeqCst);
    }
}

pub fn watch(
    group: Group,
    sandbox: Arc<Sandbox>,
    mappings: Arc<SharedMappings>,
    has_mount: bool,
) -> Arc<Watched> {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| drop(std::thread::spawn(run)));
    let (measured_at, passed_cap, is_paused, idle_at) = Default::default();
    let watched = Arc::new(Watched {
        group,
        sandbox,
        mappings,
        has_mount,
        measured_at,
        passed_cap,
        is_paused,
        idle_at,
    });
    lock(&WATCHED).push(Arc::downgrade(&watched));
    watched
}

fn run() {
    let (mut members, mut newest) = (Vec::new(), None);
    loop {
        std::thread::sleep(TICK);
        // Reading every process is slow, and needed only if one has been started.
        let now = Some((os::threads().newest, lock(&WATCHED).len()));
        if std::mem::replace(&mut newest, now) != now {
            members = os::processes().collect();
        }
        let mut uses: Vec<_> =
            members.iter().filter_map(|&pid| Some((pid, Status::of(pid)?))).collect();
        let watched: Vec<Arc<Watched>> = {
            let mut all = lock(&WATCHED);
            all.retain(|watched| watched.strong_count() > 0);
            all.iter().filter_map(Weak::upgrade).collect()
        };
        uses.retain(|(_, it)| watched.iter().any(|watched| watched.group == it.group));
        members = uses.iter().map(|&(pid, _)| pid).collect();
        for watched in watched {
            let own = uses.iter().filter(|(_, it)| it.group == watched.group);
            let (members, statuses): (Vec<i32>, Vec<&Status>) =
                own.map(|(pid, it)| (*pid, it)).unzip();
            watched.enforce(&members, &statuses);
        }
    }
}

impl Watched {
    fn enforce(&self, members: &[i32], statuses: &[&Status]) {
        let ticks = statuses.iter().map(|it| it.ticks).sum();
        let threads: u64 = statuses.iter().map(|it| it.threads).sum();
        // One that has not run has taken no more. Children that nobody waits for leave no count.
        let has_run = self.measured_at.swap(ticks, SeqCst) != ticks || members.len() > 1;
        let cap = self.sandbox.memory;
        if members.len() > MAX_PROCESSES || threads > MAX_THREADS {
            self.end(format!("had more than {MAX_PROCESSES} processes or {MAX_THREADS} threads"));
        } else if has_run && memory::exceeds(cap, members, &self.mappings, self.has_mount) {
            self.end(format!(
                "used more than {} of memory (--memory)",
                ByteSize(cap).display().si()
            ));
        } else {
            self.pause_if_busy_off_turn(ticks);
        }
    }

    fn end(&self, cause: String) {
        self.passed_cap.get_or_init(|| cause);
        self.group.kill();
    }

    fn pause_if_busy_off_turn(&self, ticks: u64) {
        let _no_waking = lock(&WATCHED);
        if self.sandbox.askers.load(SeqCst) == 0
            && lock(&self.idle_at).replace(ticks).is_some_and(|before| ticks > before)
        {
            self.is_paused.store(true, SeqCst);
            self.group.pause();
        }
    }
}
