//! What a confined program may read besides its own folder.

use crate::spec::Program;
use std::path::{Path, PathBuf};

const SYSTEM: [&str; 13] = [
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/etc",
    "/opt",
    "/nix",
    "/proc",
    "/sys/devices/system",
    "/sys/fs/cgroup",
    "/dev/urandom",
];
pub const DEVICES: [&str; 3] = ["/dev/null", "/dev/zero", "/dev/random"];

/// The parts of an interpreter's installation. The rest of that folder may be a home.
const INSTALLED: [&str; 13] = [
    "bin",
    "lib",
    "lib64",
    "libexec",
    "include",
    "conf",
    "release",
    "pyvenv.cfg",
    "shims",
    "versions",
    "version",
    "plugins",
    "pyenv.d",
];

pub fn readable(program: &Program) -> Vec<PathBuf> {
    let mut paths = Vec::from(SYSTEM.map(PathBuf::from));
    // A relative path leads into the bot's own folder, where a link could point anywhere.
    let name = &program.words[0];
    let found = which::which(name).ok().filter(|_| name.starts_with('/') || !name.contains('/'));
    let target = found.as_ref().and_then(|path| path.canonicalize().ok());
    for interpreter in found.into_iter().chain(target) {
        let bin = interpreter.parent().filter(|it| it.ends_with("bin") || it.ends_with("shims"));
        if let Some(root) = bin.and_then(Path::parent) {
            paths.extend(INSTALLED.map(|part| root.join(part)));
        }
        paths.push(interpreter);
    }
    paths
}
