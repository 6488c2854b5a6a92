//! The system calls that would lead round Landlock. They fail with "operation not permitted".

use libc::c_int;
use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};
use std::collections::BTreeMap;

const ALWAYS: &[i64] = &[
    // It stays in its process group, where it is counted and ended.
    libc::SYS_setsid,
    libc::SYS_setpgid,
    libc::SYS_unshare,
    libc::SYS_ptrace,
    libc::SYS_io_uring_setup,
    libc::SYS_bpf,
    libc::SYS_perf_event_open,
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
    libc::SYS_setpriority,
    libc::SYS_ioprio_set,
];

/// Landlock does not guard a file's mode and attributes. A build needs them for its output.
const CHANGING_FILES: &[i64] = &[
    libc::SYS_fchmod,
    libc::SYS_fchmodat,
    FCHMODAT2,
    libc::SYS_fchown,
    libc::SYS_fchownat,
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    SETXATTRAT,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chmod,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chown,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_lchown,
];
const FCHMODAT2: i64 = 452;
const SETXATTRAT: i64 = 463;

/// Their first argument is a process, or 0 for the caller.
const ON_ANOTHER_PROCESS: &[i64] = &[
    libc::SYS_prlimit64,
    libc::SYS_sched_setaffinity,
    libc::SYS_sched_setscheduler,
    libc::SYS_sched_setattr,
    libc::SYS_sched_setparam,
];

/// Takes the flags off a socket's type.
const TYPE: u64 = 0xf;
/// Marks the number of a call in x86-64's second interface.
const X32: i64 = 0x4000_0000;

pub fn filter(has_port: bool, is_for_build: bool) -> Result<BpfProgram, BackendError> {
    let mut denied: BTreeMap<i64, Vec<SeccompRule>> = BTreeMap::new();
    let changing_files = CHANGING_FILES.iter().filter(|_| !is_for_build);
    denied.extend(ALWAYS.iter().chain(changing_files).map(|&call| (call, Vec::new())));
    for &call in ON_ANOTHER_PROCESS {
        denied.insert(call, vec![when(&[(0, Ne, 0)])?]);
    }
    // Landlock guards plain TCP alone.
    let other_than_tcp = vec![
        when(&[(0, Ne, libc::AF_INET), (0, Ne, libc::AF_INET6)])?,
        when(&[(1, MaskedEq(TYPE), libc::SOCK_DGRAM)])?,
        when(&[(1, MaskedEq(TYPE), libc::SOCK_SEQPACKET)])?,
        when(&[(2, Ne, 0), (2, Ne, libc::IPPROTO_TCP)])?,
    ];
    denied.insert(libc::SYS_socket, if has_port { other_than_tcp } else { Vec::new() });
    // Such a pair can send to any local address.
    let datagrams = [libc::SOCK_DGRAM, libc::SOCK_RAW]
        .map(|kind| when(&[(0, Eq, libc::AF_UNIX), (1, MaskedEq(TYPE), kind)]));
    denied.insert(libc::SYS_socketpair, datagrams.into_iter().collect::<Result<_, _>>()?);
    // Fast Open connects without `connect`.
    let fast_open = MaskedEq(libc::MSG_FASTOPEN as u64);
    for (call, flags) in [(libc::SYS_sendto, 3), (libc::SYS_sendmsg, 2), (libc::SYS_sendmmsg, 3)] {
        denied.insert(call, vec![when(&[(flags, fast_open.clone(), libc::MSG_FASTOPEN)])?]);
    }
    if cfg!(target_arch = "x86_64") {
        denied.extend(denied.clone().into_iter().map(|(call, rules)| (call | X32, rules)));
    }
    let refusal = SeccompAction::Errno(libc::EPERM as u32);
    SeccompFilter::new(denied, SeccompAction::Allow, refusal, std::env::consts::ARCH.try_into()?)?
        .try_into()
}

/// Each condition is on the argument with that index, and all must hold.
fn when(conditions: &[(u8, SeccompCmpOp, c_int)]) -> Result<SeccompRule, BackendError> {
    let condition = |(index, test, value): &(u8, SeccompCmpOp, c_int)| {
        SeccompCondition::new(*index, SeccompCmpArgLen::Dword, test.clone(), *value as u64)
    };
    SeccompRule::new(conditions.iter().map(condition).collect::<Result<_, _>>()?)
}
