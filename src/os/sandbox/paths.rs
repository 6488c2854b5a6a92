//! Where a confined program runs, and what it may read.

use super::{SetupError, scratch};
use crate::spec::{Program, Submission};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

const SYSTEM: [&str; 16] = [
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
    "/sys/kernel/mm/transparent_hugepage",
    "/dev/random",
    "/dev/urandom",
    // Open for writing, it would map shared memory that nobody is charged for.
    "/dev/zero",
];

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

/// What a script or a makefile may call, wherever on the `PATH` it is installed.
const TOOLS: [&str; 7] = ["python3", "node", "java", "javac", "cc", "rustc", "ruby"];

/// What a toolchain would look for in the user's home, which a confined program does not have: the
/// variable that says where it is, its usual place, and the parts of it that are needed.
const IN_HOME: [(&str, &str, &[&str]); 2] = [
    ("RUSTUP_HOME", ".rustup", &["toolchains", "settings.toml"]),
    ("PYTHONUSERBASE", ".local", &["lib"]),
];

static TOOLCHAINS: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
    let tools = TOOLS.iter().filter_map(|name| which::which_global(name).ok());
    let mut paths: Vec<PathBuf> = tools.flat_map(|tool| installation(&tool)).collect();
    for (_, folder, parts) in in_home() {
        paths.extend(parts.iter().map(|part| folder.join(part)));
    }
    paths.retain(|path| path.exists() && !SYSTEM.iter().any(|system| path.starts_with(system)));
    paths
});

/// Those of `IN_HOME` that this user has, each with its folder.
pub fn in_home() -> impl Iterator<Item = (&'static str, PathBuf, &'static [&'static str])> {
    IN_HOME.into_iter().filter_map(|(variable, usual, parts)| {
        let given = std::env::var_os(variable).map(PathBuf::from);
        let folder = given.or_else(|| Some(std::env::home_dir()?.join(usual)))?;
        folder.is_dir().then_some((variable, folder, parts))
    })
}

pub struct Place {
    /// The real path of the folder that it may read, and its build may write.
    pub own: PathBuf,
    /// Where it runs, if not in the program's own `dir`.
    pub moved_to: Option<PathBuf>,
}

impl Place {
    pub fn of(program: &Program) -> Result<Place, SetupError> {
        let Some(submission) = &program.submission else {
            let dir = program.dir.as_deref().unwrap_or(Path::new("."));
            // A folder that is not there is reported when the program is started in it.
            return Ok(Place { own: dir.canonicalize().unwrap_or(dir.into()), moved_to: None });
        };
        // The last part is the student's, and might be a link to anything.
        let root = in_real_folder(&submission.root).ok_or(SetupError::LeadsOut)?;
        if !submission.matched.canonicalize().is_ok_and(|real| real.starts_with(&root)) {
            return Err(SetupError::LeadsOut);
        }
        if root.is_dir() {
            return Ok(Place { own: root, moved_to: None });
        }
        let copy = private_copy(submission, &root)?;
        Ok(Place { own: copy.clone(), moved_to: Some(copy) })
    }
}

/// A file from a folder of everyone's gets a folder of its own.
fn private_copy(submission: &Submission, file: &Path) -> Result<PathBuf, SetupError> {
    if let Some(folder) = submission.copy.get() {
        return Ok(folder.path().canonicalize()?);
    }
    if !file.metadata().is_ok_and(|it| it.is_file() && it.len() <= super::MAX_FILE_BYTES) {
        return Err(SetupError::NoPlainFile);
    }
    let folder = scratch::folder_on_disk()?;
    let name = file.file_name().ok_or(io::Error::from(io::ErrorKind::InvalidInput))?;
    std::fs::copy(file, folder.path().join(name))?;
    Ok(submission.copy.get_or_init(|| folder).path().canonicalize()?)
}

/// Besides its own folder.
pub fn readable(program: &Program) -> Vec<PathBuf> {
    let paths = SYSTEM.map(PathBuf::from).into_iter().chain(TOOLCHAINS.iter().cloned());
    let mut paths: Vec<PathBuf> = paths.chain(interpreter(program)).collect();
    paths.sort_unstable();
    paths.dedup();
    let Some(submission) = &program.submission else { return paths };
    let hidden: Vec<_> = submission.surroundings.iter().flat_map(|it| it.canonicalize()).collect();
    let real = paths.iter().flat_map(|path| path.canonicalize());
    real.flat_map(|path| without(path, &hidden)).collect()
}

/// Landlock can only allow, so a folder that holds a hidden one is allowed entry by entry.
fn without(path: PathBuf, hidden: &[PathBuf]) -> Vec<PathBuf> {
    if !hidden.iter().any(|it| it.starts_with(&path)) {
        return vec![path];
    }
    let entries = path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let entries = entries.filter(|entry| !entry.is_symlink() && !hidden.contains(&path));
    entries.flat_map(|entry| without(entry, hidden)).collect()
}

/// The installation of the program that its command names.
fn interpreter(program: &Program) -> Vec<PathBuf> {
    let name = &program.words[0];
    let folder = program.dir.as_deref().unwrap_or(Path::new("."));
    let Ok(found) = which::which_in(name, std::env::var_os("PATH"), folder) else {
        return Vec::new();
    };
    let mut paths = installation(&found);
    match &program.submission {
        // A student's own file may be a link to anything.
        Some(submission) if is_within(&found, &submission.root) => paths.clear(),
        // Landlock follows links, and one in the bot's own folder could lead anywhere.
        None if name.contains('/') && !name.starts_with('/') => {
            paths.retain(|path| path.is_dir() || path.ends_with("pyvenv.cfg"));
            paths.retain(|path| path.canonicalize().is_ok_and(|real| real == *path));
        }
        _ => {}
    }
    paths
}

/// Going by their names alone.
fn is_within(path: &Path, folder: &Path) -> bool {
    let plain = |path: &Path| {
        path.components().fold(PathBuf::new(), |mut plain, part| {
            match part {
                std::path::Component::ParentDir => drop(plain.pop()),
                part => plain.push(part),
            }
            plain
        })
    };
    plain(path).starts_with(plain(folder))
}

/// A program, what it links to, and the parts that are installed with either.
fn installation(program: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for program in in_real_folder(program).into_iter().chain(program.canonicalize()) {
        let bin = program.parent().filter(|it| it.ends_with("bin") || it.ends_with("shims"));
        let root = bin.and_then(Path::parent);
        paths.extend(root.into_iter().flat_map(|root| INSTALLED.map(|part| root.join(part))));
        paths.push(program);
    }
    paths
}

fn in_real_folder(path: &Path) -> Option<PathBuf> {
    Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_inside_a_system_folder_is_left_out_of_it() {
        let system = tempfile::tempdir().unwrap();
        let at = |name: &str| system.path().join(name);
        for folder in ["lib", "src/other", "src/class/ada"] {
            std::fs::create_dir_all(at(folder)).unwrap();
        }
        std::os::unix::fs::symlink(at("src/class"), at("link")).unwrap();
        let mut allowed = without(system.path().into(), &[at("src/class")]);
        allowed.sort();
        assert_eq!(allowed, [at("lib"), at("src/other")]);
    }
}
