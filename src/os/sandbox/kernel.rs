//! What this system offers the sandbox. Each means is tried once, since a container or a
//! distribution may block what the kernel's version promises.

use super::{calls, scratch, supervisor};
use landlock::{ABI, Access, AccessFs, AccessNet, CompatLevel, Compatible, Ruleset, RulesetAttr};
use landlock::{RulesetCreated, RulesetError, Scope};
use rustix::process::{PidfdFlags, PidfdGetfdFlags, getpid, pidfd_getfd, pidfd_open};
use std::os::fd::AsRawFd;
use std::sync::LazyLock;

static KERNEL: LazyLock<Result<Kernel, Missing>> = LazyLock::new(Kernel::probe);

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Missing {
    #[error("Landlock, which Linux has from 5.15 if it is switched on")]
    Landlock,
    #[error("seccomp filters")]
    Seccomp,
    #[error("a way to hold a bot to one port (Linux 6.7, or the right to inspect a child process)")]
    Ports,
}

#[derive(Debug, Clone, Copy)]
pub struct Kernel {
    pub landlock: ABI,
    pub has_namespaces: bool,
    /// A system call can be put to the referee. If not, those that would be just fail.
    pub can_ask: bool,
    /// The referee can also read the caller's memory,
    pub can_read_callers: bool,
    /// and use its sockets.
    pub can_use_sockets: bool,
}

/// Says what the system lacks to confine this kind of bot, if anything.
pub fn check_kernel(has_port: bool) -> Result<(), Missing> {
    Kernel::get()?.check(has_port)
}

impl Kernel {
    pub fn get() -> Result<Kernel, Missing> {
        *KERNEL
    }

    fn check(self, has_port: bool) -> Result<(), Missing> {
        let holds_ports = self.guards_tcp() || self.can_use_sockets;
        if has_port && !holds_ports { Err(Missing::Ports) } else { Ok(()) }
    }

    fn probe() -> Result<Kernel, Missing> {
        let versions = [ABI::V6, ABI::V5, ABI::V4, ABI::V3, ABI::V2, ABI::V1];
        let landlock = versions
            .into_iter()
            .filter(|&version| version <= newest_wanted())
            .find(|&version| ruleset(version).is_ok());
        let landlock = landlock.ok_or(Missing::Landlock)?;
        let filter = calls::probe().map_err(|_| Missing::Seccomp)?;
        // A filter holds only for the thread that applies it.
        let tried = std::thread::spawn(move || {
            seccompiler::apply_filter(&filter).ok()?;
            Some(supervisor::listen(&filter, landlock).is_ok())
        });
        let can_ask = tried.join().ok().flatten().ok_or(Missing::Seccomp)?;
        let can_read_callers = can_ask && may_inspect_children();
        Ok(Kernel {
            landlock,
            has_namespaces: scratch::can_mount(),
            can_ask,
            can_read_callers,
            can_use_sockets: can_read_callers && can_copy_descriptors(),
        })
    }

    /// Before that, Landlock refuses every move from one folder to another.
    pub fn allows_moves(self) -> bool {
        self.landlock >= ABI::V2
    }

    pub fn guards_truncation(self) -> bool {
        self.landlock >= ABI::V3
    }

    pub fn guards_tcp(self) -> bool {
        self.landlock >= ABI::V4
    }

    pub fn guards_signals(self) -> bool {
        self.landlock >= ABI::V6
    }
}

/// Denies all that this version of Landlock can.
pub fn ruleset(version: ABI) -> Result<RulesetCreated, RulesetError> {
    let mut ruleset = Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(version))?;
    if version >= ABI::V4 {
        ruleset = ruleset.handle_access(AccessNet::from_all(version))?;
    }
    if version >= ABI::V6 {
        ruleset = ruleset.scope(Scope::from_all(version))?;
    }
    ruleset.create()
}

/// Lets the tests try on one kernel what stands in on all older ones. A release ignores it.
fn newest_wanted() -> ABI {
    let wanted = std::env::var("REFEREE_TEST_LANDLOCK").ok().filter(|_| cfg!(debug_assertions));
    wanted.and_then(|version| version.parse::<i32>().ok()).map_or(ABI::V6, ABI::from)
}

fn may_inspect_children() -> bool {
    let scope = std::fs::read_to_string("/proc/sys/kernel/yama/ptrace_scope");
    scope.map_or(true, |scope| ["0", "1"].contains(&scope.trim()))
}

/// Docker blocks it.
fn can_copy_descriptors() -> bool {
    pidfd_open(getpid(), PidfdFlags::empty())
        .and_then(|own| pidfd_getfd(&own, own.as_raw_fd(), PidfdGetfdFlags::empty()))
        .is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_bot_with_a_port_is_refused_and_only_if_nothing_can_hold_it() {
        for (landlock, can_use_sockets, with_port) in [
            (ABI::V1, true, Ok(())),
            (ABI::V3, false, Err(Missing::Ports)),
            (ABI::V4, false, Ok(())),
        ] {
            let kernel = Kernel {
                landlock,
                has_namespaces: false,
                can_ask: true,
                can_read_callers: true,
                can_use_sockets,
            };
            assert_eq!([kernel.check(false), kernel.check(true)], [Ok(()), with_port]);
        }
    }
}
