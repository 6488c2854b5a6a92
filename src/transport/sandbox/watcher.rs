//! A thread that ends a confined group which passes a cap, and pauses one that works off its turn.

use crate::spec::Sandbox;
use crate::transport::system::{self, Group, Status};
use bytesize::ByteSize;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, Once, OnceLock, PoisonError, Weak};
use std::time::Duration;

const TICK: Duration = Duration::from_millis(20);
const MAX_PROCESSES: u64 = 64;
const MAX_THREADS: u64 = 512;

/// Also held to pause and to wake, so that a bot that is being asked is never paused.
static WATCHED: Mutex<Vec<Weak<Watched>>> = Mutex::new(Vec::new());

#[derive(Debug)]
pub struct Watched {
    group: Group,
    sandbox: Arc<Sandbox>,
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

pub fn watch(group: Group, sandbox: Arc<Sandbox>) -> Arc<Watched> {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| drop(std::thread::spawn(run)));
    let (passed_cap, is_paused, idle_at) = Default::default();
    let watched = Arc::new(Watched { group, sandbox, passed_cap, is_paused, idle_at });
    lock(&WATCHED).push(Arc::downgrade(&watched));
    watched
}

fn run() {
    let (mut members, mut newest) = (Vec::new(), None);
    loop {
        std::thread::sleep(TICK);
        // Reading every process is slow, and needed only if one has been started.
        let now = Some((system::threads().newest, lock(&WATCHED).len()));
        if std::mem::replace(&mut newest, now) != now {
            members = system::processes().collect();
        }
        let mut uses: Vec<_> =
            members.iter().filter_map(|&pid| Some((pid, Status::of(pid)?))).collect();
        let mut all = lock(&WATCHED);
        all.retain(|watched| watched.strong_count() > 0);
        let watched: Vec<Arc<Watched>> = all.iter().filter_map(Weak::upgrade).collect();
        uses.retain(|(_, it)| watched.iter().any(|watched| watched.group == it.group));
        members = uses.iter().map(|&(pid, _)| pid).collect();
        for watched in watched {
            watched.enforce(uses.iter().map(|(_, it)| it).filter(|it| it.group == watched.group));
        }
    }
}

impl Watched {
    fn enforce<'a>(&self, uses: impl Iterator<Item = &'a Status> + Clone) {
        let total = |part: fn(&Status) -> u64| uses.clone().map(part).sum::<u64>();
        let memory = self.sandbox.memory;
        let passed = if total(|it| it.resident_bytes) > memory {
            Some(format!("used more than {} of memory (--memory)", ByteSize(memory).display().si()))
        } else if total(|_| 1) > MAX_PROCESSES || total(|it| it.threads) > MAX_THREADS {
            Some(format!("had more than {MAX_PROCESSES} processes or {MAX_THREADS} threads"))
        } else {
            None
        };
        if let Some(passed) = passed {
            self.passed_cap.get_or_init(|| passed);
            self.group.kill();
        } else if self.sandbox.askers.load(SeqCst) == 0 {
            let ticks = total(|it| it.ticks);
            if lock(&self.idle_at).replace(ticks).is_some_and(|before| ticks > before) {
                self.is_paused.store(true, SeqCst);
                self.group.pause();
            }
        }
    }
}
