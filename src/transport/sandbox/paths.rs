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
    let name = &program.words[0];
    let folder = program.dir.as_deref().unwrap_or(Path::new("."));
    let found = which::which_in(name, std::env::var_os("PATH"), folder).ok();
    let target = found.as_ref().and_then(|path| path.canonicalize().ok());
    let in_real_folder =
        |path: PathBuf| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    for interpreter in found.and_then(in_real_folder).into_iter().chain(target) {
        let bin = interpreter.parent().filter(|it| it.ends_with("bin") || it.ends_with("shims"));
        let root = bin.and_then(Path::parent);
        let parts = root.into_iter().flat_map(|root| INSTALLED.map(|part| root.join(part)));
        if name.starts_with('/') || !name.contains('/') {
            paths.extend(parts.chain([interpreter.clone()]));
        } else {
            // Landlock follows links, and one in the bot's own folder could lead anywhere.
            paths.extend(parts.filter(|part| part.canonicalize().is_ok_and(|real| real == *part)));
        }
    }
    paths
}
