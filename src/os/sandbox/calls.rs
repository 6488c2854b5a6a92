//! The system calls that would lead round Landlock, or that an older Landlock does not guard.
//!
//! Each is denied, or made to look missing so that a library falls back on a call that can be
//! judged, or put to the `supervisor`.

use super::kernel::Kernel;
use libc::c_int;
use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};
use std::collections::BTreeMap;

const DENIED: &[i64] = &[
    // It stays in its process group, where it is counted and ended.
    libc::SYS_setsid,
    libc::SYS_setpgid,
    libc::SYS_unshare,
    libc::SYS_setns,
    libc::SYS_ptrace,
    libc::SYS_io_uring_setup,
    libc::SYS_bpf,
    libc::SYS_perf_event_open,
    // Memory that no process would be charged for.
    libc::SYS_memfd_create,
    libc::SYS_memfd_secret,
    libc::SYS_vmsplice,
    libc::SYS_mq_open,
    libc::SYS_msgget,
    libc::SYS_semget,
    // Shared with the user's other programs.
    libc::SYS_keyctl,
    libc::SYS_add_key,
    libc::SYS_request_key,
    libc::SYS_shmget,
    libc::SYS_shmat,
    libc::SYS_shmctl,
    libc::SYS_msgsnd,
    libc::SYS_msgrcv,
    libc::SYS_msgctl,
    libc::SYS_semctl,
    libc::SYS_semop,
    libc::SYS_semtimedop,
    libc::SYS_mq_unlink,
    libc::SYS_setpriority,
    libc::SYS_ioprio_set,
    // Landlock does not guard a file's owner.
    libc::SYS_fchown,
    libc::SYS_fchownat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chown,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_lchown,
    // Older forms of `utimensat`.
    #[cfg(target_arch = "x86_64")]
    libc::SYS_utime,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_utimes,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_futimesat,
];

const ABSENT: &[i64] = &[
    // A filter cannot see their flags.
    libc::SYS_clone3,
    libc::SYS_openat2,
    libc::SYS_pidfd_send_signal,
    // Landlock does not guard a file's attributes, and `cp` does without them.
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    libc::SYS_fremovexattr,
    FCHMODAT2,
    SETXATTRAT,
    REMOVEXATTRAT,
    FILE_SETATTR,
];
const FCHMODAT2: i64 = 452;
const SETXATTRAT: i64 = 463;
const REMOVEXATTRAT: i64 = 466;
const FILE_SETATTR: i64 = 469;

/// Landlock does not guard a file's mode and times.
const CHANGING_FILES: &[i64] = &[
    libc::SYS_utimensat,
    libc::SYS_fchmod,
    libc::SYS_fchmodat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chmod,
];

const MOVING: &[i64] = &[
    libc::SYS_renameat2,
    libc::SYS_linkat,
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    RENAMEAT,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_rename,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_link,
];
pub const RENAMEAT: i64 = if cfg!(target_arch = "x86_64") { 264 } else { 38 };

/// Their first argument is a process, or 0 for the caller.
const ON_ANOTHER_PROCESS: &[i64] = &[
    libc::SYS_prlimit64,
    libc::SYS_sched_setaffinity,
    libc::SYS_sched_setscheduler,
    libc::SYS_sched_setattr,
    libc::SYS_sched_setparam,
];

/// Their first argument says who gets the signal.
pub const SIGNALLING: &[i64] = &[
    libc::SYS_kill,
    libc::SYS_tkill,
    libc::SYS_tgkill,
    libc::SYS_rt_sigqueueinfo,
    libc::SYS_rt_tgsigqueueinfo,
];

/// Each with the index of its flags.
const OPENING: &[(i64, u8)] = &[
    (libc::SYS_openat, 2),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_open, 1),
];

/// Requests that name who is signalled when a descriptor is ready.
const F_SETOWN_EX: c_int = 15;
const FIOSETOWN: c_int = 0x8901;
const SIOCSPGRP: c_int = 0x8902;

/// Takes the flags off a socket's type.
const TYPE: u64 = 0xf;
/// Marks the number of a call in x86-64's second interface.
const X32: i64 = 0x4000_0000;

/// On the argument with that index.
type Condition = (u8, SeccompCmpOp, c_int);

pub struct Filters {
    pub denied: BpfProgram,
    pub absent: BpfProgram,
    pub asked: BpfProgram,
}

pub fn filters(
    kernel: Kernel,
    has_port: bool,
    is_for_build: bool,
) -> Result<Filters, BackendError> {
    let (mut denied, mut absent, mut asked) = <(Calls, Calls, Calls)>::default();
    denied.always(DENIED);
    absent.always(ABSENT);
    denied.when(libc::SYS_clone, &[has_flags(0, libc::CLONE_NEWUSER)]);
    // That would hide it from the watcher.
    denied.when(libc::SYS_prctl, &[(0, Eq, libc::PR_SET_DUMPABLE), (1, Eq, 0)]);
    ON_ANOTHER_PROCESS.iter().for_each(|&call| denied.when(call, &[(0, Ne, 0)]));
    asked.when(libc::SYS_mmap, &[has_flags(3, libc::MAP_SHARED | libc::MAP_ANONYMOUS)]);
    deny_sockets(&mut denied, has_port, kernel.can_use_sockets);
    if kernel.can_use_sockets {
        asked.always(&[libc::SYS_bind, libc::SYS_listen, libc::SYS_connect]);
    }
    if kernel.can_read_callers {
        asked.always(CHANGING_FILES);
    } else if !is_for_build {
        // A build could not make its output executable.
        denied.always(CHANGING_FILES);
    }
    if !kernel.allows_moves() && kernel.can_read_callers {
        asked.always(MOVING);
    }
    if !kernel.guards_truncation() {
        deny_truncation(&mut denied);
    }
    if !kernel.guards_signals() {
        asked.always(SIGNALLING);
        for request in [libc::F_SETOWN, F_SETOWN_EX] {
            denied.when(libc::SYS_fcntl, &[(1, Eq, request)]);
        }
        for request in [FIOSETOWN, SIOCSPGRP] {
            denied.when(libc::SYS_ioctl, &[(1, Eq, request)]);
        }
    }
    Ok(Filters {
        denied: denied.compile(SeccompAction::Errno(libc::EPERM as u32))?,
        absent: absent.compile(SeccompAction::Errno(libc::ENOSYS as u32))?,
        asked: asked.compile_as_questions()?,
    })
}

/// A filter with which to try whether filters work.
pub fn probe() -> Result<BpfProgram, BackendError> {
    let mut calls = Calls::default();
    calls.always(&[libc::SYS_ptrace]);
    calls.compile_as_questions()
}

/// Leaves plain TCP to a bot with a port, and local streams where their addresses can be checked.
fn deny_sockets(denied: &mut Calls, has_port: bool, has_local: bool) {
    let families =
        [(libc::AF_INET, has_port), (libc::AF_INET6, has_port), (libc::AF_UNIX, has_local)];
    let allowed = families.into_iter().filter(|&(_, is_allowed)| is_allowed);
    let is_another: Vec<Condition> = allowed.map(|(family, _)| (0, Ne, family)).collect();
    denied.when(libc::SYS_socket, &is_another);
    denied.when(libc::SYS_socket, &[(2, Ne, 0), (2, Ne, libc::IPPROTO_TCP)]);
    denied.when(libc::SYS_socket, &[(1, MaskedEq(TYPE), libc::SOCK_SEQPACKET)]);
    // Even one of a pair can send to any local address.
    for call in [libc::SYS_socket, libc::SYS_socketpair] {
        denied.when(call, &[(1, MaskedEq(TYPE), libc::SOCK_DGRAM)]);
        denied.when(call, &[(1, MaskedEq(TYPE), libc::SOCK_RAW)]);
    }
    // Fast Open connects without `connect`.
    for (call, flags) in [(libc::SYS_sendto, 3), (libc::SYS_sendmsg, 2), (libc::SYS_sendmmsg, 3)] {
        denied.when(call, &[has_flags(flags, libc::MSG_FASTOPEN)]);
    }
}

/// Leaves only the ways that need a file to be opened for writing, which Landlock has always guarded.
fn deny_truncation(denied: &mut Calls) {
    denied.always(&[libc::SYS_truncate]);
    let mask = MaskedEq((libc::O_TRUNC | libc::O_ACCMODE) as u64);
    for &(call, flags) in OPENING {
        for mode in [libc::O_RDONLY, libc::O_ACCMODE] {
            denied.when(call, &[(flags, mask.clone(), libc::O_TRUNC | mode)]);
        }
    }
}

fn has_flags(index: u8, flags: c_int) -> Condition {
    (index, MaskedEq(flags as u64), flags)
}

/// For each call, the cases in which it is meant. In a case, all conditions must hold.
#[derive(Default)]
struct Calls(BTreeMap<i64, Vec<Vec<Condition>>>);

impl Calls {
    fn always(&mut self, calls: &[i64]) {
        calls.iter().for_each(|&call| self.when(call, &[]));
    }

    fn when(&mut self, call: i64, conditions: &[Condition]) {
        self.0.entry(call).or_default().push(conditions.to_vec());
    }

    fn compile(self, action: SeccompAction) -> Result<BpfProgram, BackendError> {
        let mut rules = BTreeMap::new();
        for (call, cases) in self.0 {
            let is_always = cases.iter().any(Vec::is_empty);
            let cases = cases.into_iter().filter(|_| !is_always);
            rules.insert(call, cases.map(rule).collect::<Result<Vec<_>, _>>()?);
        }
        let processor = std::env::consts::ARCH.try_into()?;
        let mut program: BpfProgram =
            SeccompFilter::new(rules, SeccompAction::Allow, action, processor)?.try_into()?;
        if cfg!(target_arch = "x86_64") {
            program.splice(0..0, without_x32());
        }
        Ok(program)
    }

    /// seccompiler has no action that asks, so another takes its place and is then replaced.
    fn compile_as_questions(self) -> Result<BpfProgram, BackendError> {
        let mut program = self.compile(SeccompAction::Trap)?;
        for step in &mut program {
            if u32::from(step.code) == libc::BPF_RET && step.k == libc::SECCOMP_RET_TRAP {
                step.k = libc::SECCOMP_RET_USER_NOTIF;
            }
        }
        Ok(program)
    }
}

/// That interface gives every call a second number, so all of it is made to look missing.
fn without_x32() -> [seccompiler::sock_filter; 3] {
    let step = |code: u32, jf, k| seccompiler::sock_filter { code: code as u16, jt: 0, jf, k };
    [
        step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
        step(libc::BPF_JMP | libc::BPF_JGE, 1, X32 as u32),
        step(libc::BPF_RET, 0, libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32),
    ]
}

fn rule(conditions: Vec<Condition>) -> Result<SeccompRule, BackendError> {
    let condition = |(index, test, value): Condition| {
        SeccompCondition::new(index, SeccompCmpArgLen::Dword, test, value as u64)
    };
    SeccompRule::new(conditions.into_iter().map(condition).collect::<Result<_, _>>()?)
}
