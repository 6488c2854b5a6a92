//! Confines a launched bot, with no root and no namespaces.

mod calls;
mod paths;
mod watcher;

pub use watcher::{Awake, wake};

use super::system::Group;
use crate::spec::{Program, Sandbox};
use landlock::{
    ABI, Access, AccessFs, AccessNet, CompatLevel, Compatible, NetPort, Ruleset, RulesetAttr,
    RulesetCreated, RulesetCreatedAttr, RulesetError, Scope, path_beneath_rules,
};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities};
use std::fs::Permissions;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use tempfile::TempDir;
use watcher::Watched;

/// The first that keeps signals in.
const LANDLOCK: ABI = ABI::V6;
pub const MAX_FILE_BYTES: u64 = 100_000_000;
/// A bot that forks without end is held here until the watcher has ended it.
const SPARE_TASKS: u64 = 2_048;

/// What interpreters need to be found and to read text.
const KEPT_VARIABLES: [&str; 10] = [
    "PATH",
    "LANG",
    "LC_ALL",
    "TZ",
    "VIRTUAL_ENV",
    "CONDA_PREFIX",
    "JAVA_HOME",
    "PYENV_ROOT",
    "PYENV_VERSION",
    "RBENV_ROOT",
];

/// Says what the kernel lacks, if anything.
pub fn check_kernel(_has_port: bool) -> Result<(), String> {
    ruleset().map_err(|_| "Landlock 6, which came with Linux 6.12 and must be switched on")?;
    // A filter holds only for the thread that applies it.
    let filter = calls::filter(false, false).map_err(|_| "seccomp filters for this processor")?;
    let applied = std::thread::spawn(move || seccompiler::apply_filter(&filter).is_ok()).join();
    if applied.unwrap_or(false) { Ok(()) } else { Err("seccomp filters".into()) }
}

fn ruleset() -> Result<RulesetCreated, RulesetError> {
    Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(LANDLOCK))?
        .handle_access(AccessNet::from_all(LANDLOCK))?
        .scope(Scope::from_all(LANDLOCK))?
        .create()
}

/// One launch in a sandbox. Dropping it removes the program's temporary folder.
#[derive(Debug)]
pub struct Confinement {
    sandbox: Arc<Sandbox>,
    _folder: TempDir,
    watched: Option<Arc<Watched>>,
}

impl Confinement {
    /// Makes `command` run confined. Call it before setting the command's own variables.
    pub fn apply(
        command: &mut Command,
        program: &Program,
        sandbox: &Arc<Sandbox>,
        port: Option<u16>,
    ) -> io::Result<Confinement> {
        let private = Permissions::from_mode(0o700);
        let folder = tempfile::Builder::new().prefix("referee-").permissions(private).tempdir()?;
        let kept = KEPT_VARIABLES.iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        command.env_clear().envs(kept).env("HOME", folder.path()).env("TMPDIR", folder.path());

        let mut rules =
            Some(rules(program, sandbox, folder.path(), port).map_err(io::Error::other)?);
        let filter =
            calls::filter(port.is_some(), sandbox.is_for_build).map_err(io::Error::other)?;
        let max_tasks = super::system::threads().total as u64 + SPARE_TASKS;
        let confine = move || {
            let limits = [
                (Resource::Fsize, MAX_FILE_BYTES),
                (Resource::Nproc, max_tasks),
                (Resource::Core, 0),
            ];
            for (resource, max) in limits {
                let max = Some(getrlimit(resource).maximum.map_or(max, |old| old.min(max)));
                setrlimit(resource, Rlimit { current: max, maximum: max })?;
            }
            let none = CapabilitySet::empty();
            set_capabilities(
                None,
                CapabilitySets { effective: none, permitted: none, inheritable: none },
            )?;
            let restricted = rules.take().is_some_and(|rules| rules.restrict_self().is_ok());
            match restricted && seccompiler::apply_filter(&filter).is_ok() {
                true => Ok(()),
                false => Err(io::Error::last_os_error()),
            }
        };
        // SAFETY: between fork and exec it only makes system calls, and allocates nothing.
        #[allow(unsafe_code, reason = "only the child can confine itself")]
        unsafe {
            command.pre_exec(confine)
        };
        Ok(Confinement { sandbox: sandbox.clone(), _folder: folder, watched: None })
    }

    /// Holds the launched group to its caps from now on.
    pub fn watch(&mut self, group: Group) {
        self.watched = Some(watcher::watch(group, self.sandbox.clone()));
    }

    /// The cap for which it was ended, as the end of a sentence that starts with "it".
    pub fn passed_cap(&self) -> Option<&str> {
        self.watched.as_ref()?.passed_cap.get().map(String::as_str)
    }
}

fn rules(
    program: &Program,
    sandbox: &Sandbox,
    temporary: &Path,
    port: Option<u16>,
) -> Result<RulesetCreated, RulesetError> {
    let own = program.dir.as_deref().unwrap_or(Path::new("."));
    let readable = paths::readable(program).into_iter().chain([own.into()]);
    let writable = paths::DEVICES.map(Path::new).into_iter().chain([temporary]);
    let writable = writable.chain(sandbox.is_for_build.then_some(own));
    let access = if sandbox.dials { AccessNet::ConnectTcp } else { AccessNet::BindTcp };
    ruleset()?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(LANDLOCK)))?
        .add_rules(path_beneath_rules(writable, AccessFs::from_all(LANDLOCK)))?
        .add_rules(port.map(|port| Ok(NetPort::new(port, access))))
}
