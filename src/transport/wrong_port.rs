//! Notices a launched server that has settled on another port than its own. Only Linux tells.

use super::system::{self, Group};
use std::collections::HashSet;
use std::time::Duration;

const PAUSE: Duration = Duration::from_millis(250);
/// A server may open a port for its debugger first, so it must also stay idle for this many looks.
const LOOKS: u32 = 12;
const LISTENING: &str = "0A";

/// Waits until that has happened, and returns the port.
pub async fn wrong_port(group: Group, own: u16) -> u16 {
    let mut looks = 0;
    loop {
        tokio::time::sleep(PAUSE).await;
        let ports = tokio::task::spawn_blocking(move || ports_if_idle(group)).await;
        let ports = ports.unwrap_or_default();
        looks = if ports.is_empty() || ports.contains(&own) { 0 } else { looks + 1 };
        if looks == LOOKS {
            return ports[0];
        }
    }
}

fn ports_if_idle(group: Group) -> Vec<u16> {
    if system::running_threads_by_group(|it| it == group).iter().any(|&(_, running)| running > 0) {
        return Vec::new();
    }
    let open_files = group.members().flat_map(|pid| std::fs::read_dir(format!("/proc/{pid}/fd")));
    let targets: HashSet<_> =
        open_files.flatten().flatten().flat_map(|file| file.path().read_link()).collect();
    let port = |line: &str| {
        let fields: Vec<&str> = line.split_whitespace().collect();
        let socket = std::path::PathBuf::from(format!("socket:[{}]", fields.get(9)?));
        let port = u16::from_str_radix(fields[1].rsplit(':').next()?, 16).ok()?;
        (fields[3] == LISTENING && targets.contains(&socket)).then_some(port)
    };
    let tables = ["/proc/net/tcp", "/proc/net/tcp6"].into_iter().flat_map(std::fs::read_to_string);
    tables.collect::<String>().lines().filter_map(port).collect()
}
