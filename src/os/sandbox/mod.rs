//! Confines a launched bot, with no root.
//!
//! Landlock guards files, and in later kernels ports and signals. Filters (`calls`) close the ways
//! round it, and a `supervisor` judges the calls that need more than a filter can see. The
//! `watcher` holds a group to its caps. `kernel` finds out which of these the system offers.

mod caller;
mod calls;
mod kernel;
mod memory;
mod paths;
mod scratch;
mod supervisor;
mod watcher;

pub use kernel::check_kernel;
pub use watcher::{Awake, wake};

use crate::os::Group;
use crate::spec::{Program, Sandbox};
use calls::Filters;
use kernel::Kernel;
use landlock::{
    Access, AccessFs, AccessNet, NetPort, PathBeneath, RulesetCreated, RulesetCreatedAttr,
    RulesetError, path_beneath_rules,
};
use memory::SharedMappings;
use paths::Place;
use rustix::fs::{Mode, OFlags};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities};
use scratch::{MOUNT_POINT, Mount};
use std::io;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use supervisor::Supervisor;
use tempfile::TempDir;
use watcher::Watched;

pub const MAX_FILE_BYTES: u64 = 100_000_000;
/// A bot that forks without end is held here until the watcher has ended it.
const SPARE_TASKS: u64 = 2_048;
const MAX_OPEN_FILES: u64 = 4_096;

/// What interpreters need to be found and to read text.
const KEPT_VARIABLES: [&str; 11] = [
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
    "RUSTUP_TOOLCHAIN",
];

#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    #[error("it is a link to something that was not handed in, which the sandbox does not follow")]
    LeadsOut,
    #[error("it is not a plain file of at most 100 MB, which the sandbox needs")]
    NoPlainFile,
    #[error(transparent)]
    System(#[from] io::Error),
}

/// One launch in a sandbox. Dropping it removes the program's temporary folder.
pub struct Confinement {
    kernel: Kernel,
    sandbox: Arc<Sandbox>,
    port: Option<u16>,
    place: Place,
    /// None if it has a mount of its own.
    folder: Option<TempDir>,
    /// On which the child hands over its filter's listener.
    channel: Option<UnixStream>,
    watched: Option<Arc<Watched>>,
}

impl Confinement {
    pub fn new(
        program: &Program,
        sandbox: &Arc<Sandbox>,
        port: Option<u16>,
    ) -> Result<Confinement, SetupError> {
        let kernel = Kernel::get().map_err(io::Error::other)?;
        let place = Place::of(program)?;
        let can_mount = kernel.has_namespaces && !place.own.starts_with(MOUNT_POINT);
        let folder = (!can_mount).then(scratch::folder_on_disk).transpose()?;
        let sandbox = sandbox.clone();
        Ok(Confinement { kernel, sandbox, port, place, folder, channel: None, watched: None })
    }

    /// Where it runs, if not in the program's own `dir`.
    pub fn dir(&self) -> Option<&Path> {
        self.place.moved_to.as_deref()
    }

    /// Makes `command` run confined. Call it before setting the command's own variables.
    pub fn apply(&mut self, command: &mut Command, program: &Program) -> io::Result<()> {
        let home = self.folder.as_ref().map_or(Path::new(MOUNT_POINT), TempDir::path);
        let kept = KEPT_VARIABLES.iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        command.env_clear().envs(kept).env("HOME", home).env("TMPDIR", home);
        command.envs(paths::in_home().map(|(variable, folder, _)| (variable, folder)));

        let (channel, childs_channel) =
            self.kernel.can_ask.then(UnixStream::pair).transpose()?.unzip();
        self.channel = channel;
        let mut child = Child {
            kernel: self.kernel,
            mount: self.folder.is_none().then(|| Mount::new(self.sandbox.memory)).transpose()?,
            max_tasks: crate::os::threads().total as u64 + SPARE_TASKS,
            rules: Some(self.rules(program).map_err(io::Error::other)?),
            filters: calls::filters(self.kernel, self.port.is_some(), self.sandbox.is_for_build)
                .map_err(io::Error::other)?,
            channel: childs_channel,
        };
        // SAFETY: between fork and exec it only makes system calls, and allocates nothing.
        #[allow(unsafe_code, reason = "only the child can confine itself")]
        unsafe {
            command.pre_exec(move || child.confine_itself())
        };
        Ok(())
    }

    fn writable(&self) -> Vec<PathBuf> {
        let temporary = self.folder.iter().flat_map(|folder| folder.path().canonicalize());
        temporary.chain(self.sandbox.is_for_build.then(|| self.place.own.clone())).collect()
    }

    fn rules(&self, program: &Program) -> Result<RulesetCreated, RulesetError> {
        let version = self.kernel.landlock;
        let readable = paths::readable(program).into_iter().chain([self.place.own.clone()]);
        let writable = self.writable().into_iter().chain(["/dev/null".into()]);
        let access = if self.sandbox.dials { AccessNet::ConnectTcp } else { AccessNet::BindTcp };
        let port = self.port.filter(|_| self.kernel.guards_tcp());
        kernel::ruleset(version)?
            .add_rules(path_beneath_rules(readable, AccessFs::from_read(version)))?
            .add_rules(path_beneath_rules(writable, AccessFs::from_all(version)))?
            .add_rules(port.map(|port| Ok(NetPort::new(port, access))))
    }

    /// Answers the launched group's calls and holds it to its caps from now on.
    pub fn watch(&mut self, group: Group) -> io::Result<()> {
        let (mappings, has_mount) = (Arc::<SharedMappings>::default(), self.folder.is_none());
        self.watched =
            Some(watcher::watch(group, self.sandbox.clone(), mappings.clone(), has_mount));
        let Some(channel) = self.channel.take() else { return Ok(()) };
        let supervisor = Supervisor {
            port: self.port,
            dials: self.sandbox.dials,
            is_on_loopback: self.sandbox.is_on_loopback,
            writable: self.writable(),
            has_mount,
            mappings,
        };
        supervisor.start(&channel, group)
    }

    /// The cap for which it was ended, as the end of a sentence that starts with "it".
    pub fn passed_cap(&self) -> Option<&str> {
        self.watched.as_ref()?.passed_cap.get().map(String::as_str)
    }
}

impl std::fmt::Debug for Confinement {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Confinement").field("sandbox", &self.sandbox).finish_non_exhaustive()
    }
}

/// What a child needs between fork and exec, made beforehand.
struct Child {
    kernel: Kernel,
    mount: Option<Mount>,
    max_tasks: u64,
    rules: Option<RulesetCreated>,
    filters: Filters,
    channel: Option<UnixStream>,
}

impl Child {
    fn confine_itself(&mut self) -> io::Result<()> {
        let mut rules = self.rules.take().ok_or(io::ErrorKind::InvalidInput)?;
        if let Some(mount) = &self.mount {
            mount.enter()?;
            let root =
                rustix::fs::open(MOUNT_POINT, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
            let rule = PathBeneath::new(root, AccessFs::from_all(self.kernel.landlock));
            rules = rules.add_rule(rule).map_err(last_error)?;
        }
        let none = CapabilitySet::empty();
        set_capabilities(
            None,
            CapabilitySets { effective: none, permitted: none, inheritable: none },
        )?;
        rules.restrict_self().map_err(last_error)?;
        close_inherited_files();
        for filter in [&self.filters.denied, &self.filters.absent] {
            seccompiler::apply_filter(filter).map_err(last_error)?;
        }
        match &self.channel {
            Some(channel) => {
                let listener = supervisor::listen(&self.filters.asked, self.kernel.landlock)?;
                supervisor::hand_over(listener, channel)?;
            }
            None => seccompiler::apply_filter(&self.filters.asked).map_err(last_error)?,
        }
        // Last, since the referee may have more files open than the program may.
        self.set_limits()
    }

    fn set_limits(&self) -> io::Result<()> {
        let limits = [
            (Resource::Fsize, MAX_FILE_BYTES),
            (Resource::Nproc, self.max_tasks),
            (Resource::Nofile, MAX_OPEN_FILES),
            (Resource::Core, 0),
        ];
        for (resource, max) in limits {
            let max = Some(getrlimit(resource).maximum.map_or(max, |old| old.min(max)));
            setrlimit(resource, Rlimit { current: max, maximum: max })?;
        }
        Ok(())
    }
}

/// At exec. Landlock does not guard a file that whoever started the referee left open.
#[allow(unsafe_code, reason = "rustix does not offer the call")]
fn close_inherited_files() {
    // SAFETY: it takes no pointer, and only marks the descriptors.
    unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) };
}

/// In place of a library's error, which could not be passed on without allocating.
fn last_error<E>(_: E) -> io::Error {
    io::Error::last_os_error()
}
