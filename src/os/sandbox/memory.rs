//! How much memory a confined group holds, in its processes and beside them.

use super::scratch::MOUNT_POINT;
use crate::os::Group;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

/// What Linux lets a socket hold by default.
const SOCKET_BYTES: u64 = 212_992;
/// Below this, mappings that have gone are not worth a search.
const FEW_BYTES: u64 = 1_000_000;

/// Shared memory without a file. It keeps its pages when they leave every process's count, so each
/// mapping is charged in full when it is made, until the group has none left.
#[derive(Debug, Default)]
pub struct SharedMappings(AtomicU64);

impl SharedMappings {
    pub fn add(&self, group: Group, bytes: u64) {
        let mut before = self.0.load(SeqCst);
        if before > FEW_BYTES && !group.members().filter_map(Use::of).any(|it| it.has_mappings()) {
            before = 0;
        }
        self.0.store(before.saturating_add(bytes), SeqCst);
    }
}

/// Whether these processes together hold more than `cap` bytes.
pub fn exceeds(cap: u64, members: &[i32], mappings: &SharedMappings, has_mount: bool) -> bool {
    let uses: Vec<Use> = members.iter().copied().filter_map(Use::of).collect();
    let sum = |part: fn(&Use) -> u64| uses.iter().map(part).sum::<u64>();
    let files = uses.iter().filter(|_| has_mount).find_map(Use::in_mount).unwrap_or(0);
    let in_kernel = sum(Use::in_kernel) + files;
    let mapped = mappings.0.load(SeqCst);
    if (sum(Use::resident) + in_kernel).saturating_add(mapped) <= cap {
        return false;
    }
    // That counted a page once for each process that shares it. This is slower, and does not.
    let mapped = if uses.iter().any(Use::has_mappings) { mapped } else { 0 };
    (sum(Use::share) + in_kernel).saturating_add(mapped) > cap
}

/// One process, seen through a thread that lives: its first may have ended, and then shows nothing.
struct Use {
    thread: PathBuf,
    status: String,
}

impl Use {
    fn of(process: i32) -> Option<Use> {
        let threads = std::fs::read_dir(format!("/proc/{process}/task")).ok()?.flatten();
        threads.map(|thread| thread.path()).find_map(|thread| {
            let status = read(&thread.join("status"))?;
            field(&status, "RssAnon:").map(|_| Use { thread, status })
        })
    }

    fn resident(&self) -> u64 {
        bytes(&self.status, &["RssAnon:", "VmSwap:", "HugetlbPages:"])
    }

    fn share(&self) -> u64 {
        let rollup = read(&self.thread.join("smaps_rollup"));
        rollup.filter(|text| field(text, "Pss_Anon:").is_some()).map_or(self.resident(), |text| {
            bytes(&text, &["Pss_Anon:", "SwapPss:", "Private_Hugetlb:", "Shared_Hugetlb:"])
        })
    }

    fn in_kernel(&self) -> u64 {
        let open = std::fs::read_dir(self.thread.join("fd")).into_iter().flatten().flatten();
        let sockets =
            open.filter(|it| it.path().metadata().is_ok_and(|it| it.file_type().is_socket()));
        bytes(&self.status, &["VmPTE:"]) + SOCKET_BYTES * sockets.count() as u64
    }

    fn in_mount(&self) -> Option<u64> {
        let space = rustix::fs::statvfs(format!("{}/root{MOUNT_POINT}", self.thread.display()));
        space.ok().map(|space| (space.f_blocks - space.f_bfree) * space.f_frsize)
    }

    fn has_mappings(&self) -> bool {
        let is_shared = |line: &str| {
            line.split(' ').nth(1).is_some_and(|mode| mode.ends_with('s'))
                && (line.ends_with("/dev/zero (deleted)") || line.contains("[anon_shmem:"))
        };
        read(&self.thread.join("maps")).is_none_or(|maps| maps.lines().any(is_shared))
    }
}

/// A program's name and files need not be text.
fn read(path: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&std::fs::read(path).ok()?).into())
}

/// The number on the line that starts with `name`.
pub fn field(text: &str, name: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse().ok()
}

fn bytes(text: &str, names: &[&str]) -> u64 {
    1024 * names.iter().filter_map(|name| field(text, name)).sum::<u64>()
}
