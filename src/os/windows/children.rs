//! Starting, ending and collecting child processes.
//!
//! Each runs in a job, which its descendants cannot leave. The referee holds the only handle to
//! that job, and Windows ends its processes when that closes, however the referee ends.

use super::pipes::{PipeReader, PipeWriter};
use super::{check, own};
use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use tokio::sync::Notify;
use windows_sys::Win32::Foundation::{self as status, HANDLE};
use windows_sys::Win32::System::JobObjects::*;
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED};

/// Windows' own pseudo-console redraws a program's output, so its prompts cannot be read there.
pub const HAS_TERMINALS: bool = false;

static JOBS: Mutex<BTreeMap<Group, OwnedHandle>> = Mutex::new(BTreeMap::new());
static ENDED: Mutex<Vec<(Group, Exit)>> = Mutex::new(Vec::new());
static HAS_ENDED: Notify = Notify::const_new();

#[link(name = "ntdll")]
unsafe extern "system" {
    /// The documented way needs the first thread's handle, which `Child` keeps to itself.
    fn NtResumeProcess(process: HANDLE) -> i32;
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Yields whenever a child may have ended.
pub struct ChildEvents;

impl ChildEvents {
    pub fn listen() -> io::Result<ChildEvents> {
        Ok(ChildEvents)
    }

    pub async fn next(&mut self) {
        HAS_ENDED.notified().await;
    }
}

/// A launched program and all of its descendants.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Group(u64);

impl Group {
    /// Windows has no way of asking.
    pub fn ask_to_end(self) {
        self.kill();
    }

    pub fn kill(self) {
        if let Some(job) = lock(&JOBS).get(&self) {
            // SAFETY: the handle is open.
            unsafe { TerminateJobObject(job.as_raw_handle(), 1) };
        }
    }

    pub fn is_empty(self) -> bool {
        let mut counts = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        if let Some(job) = lock(&JOBS).get(&self) {
            let (job, size) = (job.as_raw_handle(), size_of_val(&counts) as u32);
            let (kind, counts) = (JobObjectBasicAccountingInformation, (&raw mut counts).cast());
            // SAFETY: the handle is open, and the answer has the size that is given.
            unsafe { QueryInformationJobObject(job, kind, counts, size, null_mut()) };
        }
        counts.ActiveProcesses == 0
    }
}

/// Has Windows kill a group when this is dropped, or when the referee ends in any way.
#[derive(Debug)]
pub struct Tether(Group);

impl Drop for Tether {
    fn drop(&mut self) {
        lock(&JOBS).remove(&self.0);
    }
}

pub struct Spawned {
    pub group: Group,
    pub tether: Option<Tether>,
    pub stdin: PipeWriter,
    pub stdout: PipeReader,
    pub stderr: PipeReader,
}

/// Starts a program in a group of its own. `reap` collects it.
pub fn spawn(mut command: Command, has_terminal: bool) -> io::Result<Spawned> {
    static LAUNCHES: AtomicU64 = AtomicU64::new(0);
    if has_terminal {
        return Err(ErrorKind::Unsupported.into());
    }
    let (stdin, child_stdin) = PipeWriter::new()?;
    let (stdout, child_stdout) = PipeReader::new(true)?;
    let (stderr, child_stderr) = PipeReader::new(false)?;
    command.stdin(child_stdin).stdout(child_stdout).stderr(child_stderr);
    let job = new_job()?;
    // It starts nothing before it is in the job, and the user's Ctrl-C is for the referee alone.
    let mut child = command.creation_flags(CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP).spawn()?;
    if let Err(error) = resume_in(&job, &child) {
        let _ = child.kill();
        return Err(error);
    }
    let group = Group(LAUNCHES.fetch_add(1, Ordering::Relaxed));
    lock(&JOBS).insert(group, job);
    let tether = Some(Tether(group));
    std::thread::Builder::new().spawn(move || {
        let code = child.wait().ok().and_then(|status| status.code());
        lock(&ENDED).push((group, Exit::Status(code.unwrap_or(1))));
        HAS_ENDED.notify_one();
    })?;
    Ok(Spawned { group, tether, stdin, stdout, stderr })
}

fn new_job() -> io::Result<OwnedHandle> {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    // With the second, a crash opens no dialog for a person to close.
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    let (kind, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
    // SAFETY: the handle is new, and the limits have the size that is given.
    unsafe {
        let job = own(CreateJobObjectW(null(), null()))?;
        check(SetInformationJobObject(
            job.as_raw_handle(),
            kind,
            (&raw const limits).cast(),
            size,
        ))?;
        Ok(job)
    }
}

fn resume_in(job: &OwnedHandle, child: &Child) -> io::Result<()> {
    // SAFETY: both handles are open.
    unsafe {
        check(AssignProcessToJobObject(job.as_raw_handle(), child.as_raw_handle()))?;
        match NtResumeProcess(child.as_raw_handle()) {
            0.. => Ok(()),
            failed => {
                Err(io::Error::from_raw_os_error(status::RtlNtStatusToDosError(failed) as i32))
            }
        }
    }
}

/// How a process ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Status(i32),
}

impl Exit {
    pub fn is_for_file_size(self) -> bool {
        false
    }
}

impl std::fmt::Display for Exit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Exit::Status(code) = *self;
        let meaning = match code {
            status::STATUS_ACCESS_VIOLATION => " (access violation)",
            status::STATUS_STACK_OVERFLOW => " (stack overflow)",
            status::STATUS_ILLEGAL_INSTRUCTION => " (an instruction that this processor lacks)",
            status::STATUS_DLL_NOT_FOUND => " (a DLL is missing)",
            _ => "",
        };
        match code as u32 >> 28 {
            0xC => write!(f, "exception {code:#X}{meaning}"),
            _ => write!(f, "exit status {code}"),
        }
    }
}

/// Collects one child that has ended, with its group.
pub fn reap() -> Option<(Group, Exit)> {
    lock(&ENDED).pop()
}

/// Those that have left their group, which none can.
pub fn children() -> Vec<i32> {
    Vec::new()
}

pub fn kill(_child: i32) {}
