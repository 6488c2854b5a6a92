//! A thread that ends a confined group which passes a cap, and pauses one that works off its turn.

use crate::spec::Sandbox;
use crate::transport::system::{self, Group};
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
        let now = Some((load_field(5), lock(&WATCHED).len()));
        if std::mem::replace(&mut newest, now) != now {
            members = system::processes().collect();
        }
        let mut uses: Vec<Use> = members.iter().filter_map(|&pid| Use::of(pid)).collect();
        let mut all = lock(&WATCHED);
        all.retain(|watched| watched.strong_count() > 0);
        let watched: Vec<Arc<Watched>> = all.iter().filter_map(Weak::upgrade).collect();
        uses.retain(|it| watched.iter().any(|watched| watched.group.id() == it.group));
        members = uses.iter().map(|it| it.pid).collect();
        for watched in watched {
            watched.enforce(uses.iter().filter(|it| it.group == watched.group.id()));
        }
    }
}

impl Watched {
    fn enforce<'a>(&self, uses: impl Iterator<Item = &'a Use> + Clone) {
        let total = |part: fn(&Use) -> u64| uses.clone().map(part).sum::<u64>();
        let memory = self.sandbox.memory;
        let passed = if total(|it| it.bytes) > memory {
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

/// What one process uses.
struct Use {
    pid: i32,
    group: i32,
    /// Processor time, with that of its children that have ended.
    ticks: u64,
    threads: u64,
    bytes: u64,
}

impl Use {
    fn of(pid: i32) -> Option<Use> {
        // The name, in brackets, is the program's to choose and need not be text.
        let stat = std::fs::read(format!("/proc/{pid}/stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        let fields: Vec<&str> = stat.rsplit_once(") ")?.1.split(' ').collect();
        let number = |index: usize| fields.get(index)?.parse::<u64>().ok();
        Some(Use {
            pid,
            group: number(2)? as i32,
            ticks: (11..=14).filter_map(number).sum(),
            threads: number(17)?,
            bytes: number(21)? * rustix::param::page_size() as u64,
        })
    }
}

pub fn tasks_on_the_machine() -> u64 {
    load_field(4)
}

/// The fifth is the number of tasks, and the sixth the newest one's id.
fn load_field(index: usize) -> u64 {
    let load = std::fs::read_to_string("/proc/loadavg").unwrap_or_default();
    load.trim().split([' ', '/']).nth(index).and_then(|field| field.parse().ok()).unwrap_or(0)
}
