//! The one thread that collects every child, and tells the thread that launched it.
//!
//! It waits for any child, so orphans and zombies are found wherever they come from.

use crate::os::{self, ChildEvents, Exit, Group, Spawned};
use std::collections::HashMap;
use std::convert::Infallible;
use std::io;
use std::process::Command;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};
use tokio::runtime::Builder;
use tokio::sync::mpsc::UnboundedSender;

/// Where a thread hears of its children's ends.
pub type Notices = UnboundedSender<(Group, Exit)>;

/// Once the reaper runs: the children that the referee inherited, and must leave alone.
static INHERITED: Mutex<Option<Vec<i32>>> = Mutex::new(None);
static OWNERS: LazyLock<Mutex<HashMap<Group, Notices>>> = LazyLock::new(Mutex::default);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `owner` is told when the child has ended.
pub fn spawn(command: Command, has_terminal: bool, owner: Notices) -> io::Result<Spawned> {
    start()?;
    let _launching = os::while_launching();
    let spawned = os::spawn(command, has_terminal)?;
    lock(&OWNERS).insert(spawned.group, owner);
    Ok(spawned)
}

/// Does nothing if the reaper runs already.
fn start() -> io::Result<()> {
    let mut inherited = lock(&INHERITED);
    if inherited.is_some() {
        return Ok(());
    }
    let (report, started) = mpsc::channel();
    std::thread::Builder::new().name("reaper".into()).spawn(move || {
        let runtime = Builder::new_current_thread().enable_all().build();
        let Err(error) = runtime.and_then(|runtime| runtime.block_on(run(&report)));
        let _ = report.send(Err(error));
    })?;
    started.recv().map_err(io::Error::other)??;
    *inherited = Some(os::children());
    Ok(())
}

async fn run(report: &mpsc::Sender<io::Result<()>>) -> io::Result<Infallible> {
    let mut events = ChildEvents::listen()?;
    let _ = report.send(Ok(()));
    loop {
        events.next().await;
        let _reaping = os::while_reaping();
        while let Some((group, exit)) = os::reap() {
            if let Some(owner) = lock(&OWNERS).remove(&group) {
                let _ = owner.send((group, exit));
            }
        }
    }
}

/// Kills what is left when every group has been ended: on Linux, processes that left their group.
pub fn end_strays() {
    const MAX_WAIT: Duration = Duration::from_secs(1);
    let Some(inherited) = lock(&INHERITED).clone() else { return };
    let started = Instant::now();
    while started.elapsed() < MAX_WAIT {
        let mut strays = os::children();
        strays.retain(|child| !inherited.contains(child));
        if strays.is_empty() {
            return;
        }
        strays.into_iter().for_each(os::kill);
        std::thread::sleep(Duration::from_millis(1));
    }
}
