//! What Linux tells of running processes. Any other system seems to have none.

use super::children::Group;
use rustix::process::Pid;

/// The referee's children as Linux lists them, adopted ones included. Elsewhere, none.
pub fn children() -> Vec<i32> {
    let is_child =
        |pid: &i32| Status::of(*pid).is_some_and(|status| status.parent == std::process::id());
    processes().filter(is_child).collect()
}

pub fn processes() -> impl Iterator<Item = i32> {
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

/// Of a process.
pub struct Status {
    parent: u32,
    pub group: Group,
    /// Processor time, with that of its children that have ended.
    pub ticks: u64,
    pub threads: u64,
}

impl Status {
    pub fn of(pid: i32) -> Option<Status> {
        Status::parse(&std::fs::read(format!("/proc/{pid}/stat")).ok()?)
    }

    pub fn parse(stat: &[u8]) -> Option<Status> {
        // The name, in brackets, is the program's to choose and need not be text.
        let stat = String::from_utf8_lossy(stat);
        let fields: Vec<&str> = stat.rsplit_once(')')?.1.split_whitespace().collect();
        let number = |index: usize| fields.get(index)?.parse::<u64>().ok();
        Some(Status {
            parent: number(1)?.try_into().ok()?,
            group: Group(Pid::from_raw(number(2)?.try_into().ok()?)?),
            ticks: (11..=14).filter_map(number).sum(),
            threads: number(17)?,
        })
    }
}
