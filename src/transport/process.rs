//! Child processes. The thread that launched a group sees that it ends: ask, wait, then kill.
//!
//! A bot may be a script that starts others, so what is ended is its whole process group. That takes
//! time and `Drop` cannot wait, so a group's state outlives its `Process`, and a task finishes.

use super::reaper::Notices;
use super::{TracedStream, Tracer, launch};
use crate::os::sandbox::{Confinement, MAX_FILE_BYTES};
use crate::os::{self, Exit, Group, PipeReader, PipeWriter, Spawned, Tether};
use crate::protocol::{Failure, error_output};
use crate::record::FaultKind;
use crate::spec::Program;
use crate::text;
use regex::bytes::Regex;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use tokio::sync::{Notify, mpsc};
use tokio::task::{JoinHandle, yield_now};
use tokio::time::{sleep, timeout};

/// From asking a group to end until it is killed.
const GRACE: Duration = Duration::from_millis(400);
const TICK: Duration = Duration::from_millis(25);
const TAIL_LENGTH: usize = 2048;
/// As much as a pipe holds.
const CHUNK_LENGTH: usize = 64 * 1024;
/// Of one move. More is kept, so that a secret which this cuts in two is still found.
const LOG_LENGTH: usize = KEPT_LENGTH / 2;
/// More is kept, to find an error above a long stack trace, and a secret that the tail cuts in two.
const KEPT_LENGTH: usize = 8 * TAIL_LENGTH;

/// How programs report what the sandbox denies.
const DENIALS: [&str; 9] = [
    "permission denied",
    "operation not permitted",
    "function not implemented",
    "cross-device link",
    "file too large",
    "eacces",
    "accessdenied",
    "no module named",
    "cannot find module",
];
const DENIAL_NOTE: &str = "[referee: it ran in the sandbox, which may have denied this]";

static COLOUR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*[mK]").expect("the pattern is valid"));

thread_local! {
    static GROUPS: RefCell<HashMap<Group, Rc<GroupState>>> = RefCell::default();
    /// Set by this thread's first launch.
    static NOTICES: OnceCell<Notices> = const { OnceCell::new() };
}

#[derive(Debug, Default)]
struct GroupState {
    exit: Cell<Option<Exit>>,
    is_gone: Cell<bool>,
    changed: Notify,
    /// When the group is to be asked to end.
    due: Cell<Option<Instant>>,
    was_asked: Cell<bool>,
    confinement: Option<Confinement>,
    _tether: Option<Tether>,
    /// A compiler's first errors are the real ones.
    head: RefCell<Vec<u8>>,
    tail: RefCell<Vec<u8>>,
    /// How many bytes have come since its log was last taken.
    unlogged: Cell<usize>,
    traced: RefCell<Option<TracedStream>>,
    /// Tasks that read its stderr until the group has gone, once its owner has let go.
    drains: RefCell<Vec<JoinHandle<()>>>,
}

/// Dropping it ends the program and its descendants.
#[derive(Debug)]
pub struct Process {
    group: Group,
    state: Rc<GroupState>,
    drains: Vec<JoinHandle<()>>,
    /// What those tasks read.
    outputs: Vec<Rc<PipeReader>>,
    /// A server's stdin is held open, since some stop when it ends.
    held_stdin: Option<PipeWriter>,
    is_retired: Cell<bool>,
    /// It has answered a question.
    pub is_ready: Cell<bool>,
    /// The games in flight that rely on it.
    games: Cell<usize>,
}

impl Process {
    /// Starts a program that talks on stdin and stdout.
    pub fn piped(
        program: &Program,
        tracer: &Tracer,
    ) -> Result<(Process, PipeWriter, PipeReader), Failure> {
        Process::spawn(program, None, tracer)
    }

    /// Starts a program that talks over the network on `port`. Its stdout joins its stderr.
    pub fn on_port(program: &Program, port: u16, tracer: &Tracer) -> Result<Process, Failure> {
        let (mut process, stdin, stdout) = Process::spawn(program, Some(port), tracer)?;
        process.drain(stdout, tracer);
        process.held_stdin = Some(stdin);
        Ok(process)
    }

    /// Starts a program that is only to be waited for. Its stdout joins its stderr.
    pub fn without_input(program: &Program, tracer: &Tracer) -> Result<Process, Failure> {
        let (mut process, _, stdout) = Process::spawn(program, None, tracer)?;
        process.drain(stdout, tracer);
        Ok(process)
    }

    fn spawn(
        program: &Program,
        port: Option<u16>,
        tracer: &Tracer,
    ) -> Result<(Process, PipeWriter, PipeReader), Failure> {
        if let Some(problem) = program.build.as_ref().and_then(|build| build.failure()) {
            return Err(FaultKind::Unreachable.because(&problem.message).into());
        }
        let owner = NOTICES.with(|notices| notices.get_or_init(watch_groups).clone());
        let (Spawned { group, tether, stdin, stdout, stderr }, confinement) =
            launch::launch(program, port, tracer, owner)?;
        let state = Rc::new(GroupState { confinement, _tether: tether, ..GroupState::default() });
        GROUPS.with_borrow_mut(|groups| groups.insert(group, state.clone()));
        let mut process = Process {
            group,
            state,
            drains: Vec::new(),
            outputs: Vec::new(),
            held_stdin: None,
            is_retired: Cell::new(false),
            is_ready: Cell::new(false),
            games: Cell::new(0),
        };
        process.drain(stderr, tracer);
        Ok((process, stdin, stdout))
    }

    fn drain(&mut self, pipe: PipeReader, tracer: &Tracer) {
        let (state, pipe) = (self.state.clone(), Rc::new(pipe));
        state.traced.borrow_mut().get_or_insert_with(|| TracedStream::new(tracer.clone(), "!"));
        self.outputs.push(pipe.clone());
        self.drains.push(tokio::task::spawn_local(async move {
            let mut chunk = Vec::with_capacity(CHUNK_LENGTH);
            while os::read_pipe(&pipe, &mut chunk).await.is_ok_and(|length| length > 0) {
                state.keep(&chunk);
                chunk.clear();
                yield_now().await;
            }
        }));
    }

    /// What it prints from now on is traced as part of this game, unless it is playing others too.
    pub fn trace_as(&self, tracer: &Tracer) {
        if let Some(traced) =
            self.state.traced.borrow_mut().as_mut().filter(|_| self.games.get() <= 1)
        {
            traced.tracer = tracer.clone();
        }
    }

    /// The end of what it has printed since this was last called, up to its latest move.
    pub fn take_log(&self, tracer: &Tracer) -> String {
        // What it printed before its move may still be in the pipe.
        let mut chunk = Vec::with_capacity(CHUNK_LENGTH);
        for pipe in &self.outputs {
            os::read_pipe_now(pipe, &mut chunk);
            self.state.keep(&std::mem::take(&mut chunk));
            chunk.reserve(CHUNK_LENGTH);
        }
        let (kept, printed) = (self.state.tail.borrow(), self.state.unlogged.take());
        let length = printed.min(LOG_LENGTH).min(kept.len());
        let log = tracer.hide_from(&kept, kept.len() - length);
        let log =
            String::from_utf8_lossy(&COLOUR.replace_all(log.as_bytes(), &[][..])).into_owned();
        match printed - length {
            0 => log,
            dropped => format!("[… {dropped} bytes left out …]\n{log}"),
        }
    }

    pub fn exit(&self) -> Option<Exit> {
        self.state.exit.get()
    }

    /// `exit`, with the sandbox's cap if that was the cause.
    pub fn describe(&self, exit: Exit) -> String {
        let Some(confinement) = &self.state.confinement else { return exit.to_string() };
        match confinement.passed_cap() {
            Some(cap) => format!("{exit} from the sandbox, because it {cap}"),
            None if exit.is_for_file_size() => format!(
                "{exit} from the sandbox, because it wrote a file of more than {} MB",
                MAX_FILE_BYTES / 1_000_000
            ),
            None => exit.to_string(),
        }
    }

    /// Marks it as not to be given new work. It runs until its last user lets go.
    pub fn retire(&self) {
        self.is_retired.set(true);
    }

    pub fn is_retired(&self) -> bool {
        self.is_retired.get()
    }

    pub fn is_in_use(&self) -> bool {
        self.games.get() > 0
    }

    /// Whether a process that hung up has ended for a reason other than the request it was sent.
    pub async fn has_ended_apart(&self, took_request: bool) -> bool {
        self.exit_soon().await.is_some_and(|exit| !took_request || exit == Exit::Status(0))
    }

    pub async fn exited(&self) -> Exit {
        loop {
            match self.exit() {
                Some(exit) => return exit,
                None => self.state.changed.notified().await,
            }
        }
    }

    /// How it ended, if it has or does so very soon: a hang-up is seen before the exit behind it.
    pub async fn exit_soon(&self) -> Option<Exit> {
        timeout(Duration::from_millis(250), self.exited()).await.ok()
    }

    /// Its `output`, and a line that names the sandbox if that may be the cause.
    pub async fn tail(&self, tracer: &Tracer) -> Option<String> {
        let output = self.output(tracer).await?;
        Some(match self.denial_note(&output) {
            Some(note) => format!("{}\n{note}", output.trim_end()),
            None => output,
        })
    }

    pub fn denial_note(&self, output: &str) -> Option<&'static str> {
        let output = self.state.confinement.as_ref().map(|_| output.to_ascii_lowercase())?;
        DENIALS.iter().any(|denial| output.contains(denial)).then_some(DENIAL_NOTE)
    }

    /// The end of its stderr, after a moment for what is still in the pipe. If its last error is
    /// further back, that takes half of the room.
    pub async fn output(&self, tracer: &Tracer) -> Option<String> {
        for _ in 0..4 {
            yield_now().await;
        }
        let kept = self.state.tail.borrow();
        // Where the start has been dropped, what is left may begin with the end of a secret.
        let first_safe = if kept.len() < KEPT_LENGTH { 0 } else { TAIL_LENGTH };
        let kept = COLOUR.replace_all(&kept, &[][..]);
        let tail_start = kept.len().saturating_sub(TAIL_LENGTH);
        match error_output::last_error_start(&kept) {
            Some(start) if (first_safe..tail_start).contains(&start) => {
                let error = tracer.excerpt(&kept, start)?;
                let end = tracer.excerpt(&kept, kept.len() - TAIL_LENGTH / 2)?;
                Some(format!("{}\n{end}", text::shorten(&error, TAIL_LENGTH / 2 - 1)))
            }
            _ => tracer.excerpt(&kept, tail_start),
        }
    }

    /// The start of its stderr, once it has ended.
    pub fn first_output(&self, tracer: &Tracer) -> String {
        let head = self.state.head.borrow();
        let text = tracer.hide(&text::from_bytes(&COLOUR.replace_all(&head, &[][..])));
        text::shorten(text.trim_end(), TAIL_LENGTH).into()
    }

    /// Forgets its stderr so far, which belongs to earlier games.
    pub fn clear_tail(&self) {
        self.state.tail.borrow_mut().clear();
        self.state.unlogged.set(0);
    }

    /// Gives it `grace` to end by itself before it is asked to.
    pub fn end_within(&self, grace: Duration) {
        self.state.end_by(Instant::now() + grace);
        self.state.enforce(self.group);
    }

    /// Ends it now, and waits until its whole group has gone.
    pub async fn end(&self) {
        self.end_within(Duration::ZERO);
        let gone = async {
            while !self.state.is_gone.get() {
                self.state.changed.notified().await;
            }
        };
        let _ = timeout(2 * GRACE, gone).await;
    }
}

/// A game's use of a process.
#[derive(Debug)]
pub struct InUse(Rc<Process>);

impl InUse {
    pub fn new(process: Rc<Process>) -> InUse {
        process.games.set(process.games.get() + 1);
        InUse(process)
    }
}

impl Clone for InUse {
    fn clone(&self) -> InUse {
        InUse::new(self.0.clone())
    }
}

impl std::ops::Deref for InUse {
    type Target = Process;

    fn deref(&self) -> &Process {
        &self.0
    }
}

impl Drop for InUse {
    fn drop(&mut self) {
        self.games.set(self.games.get() - 1);
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.state.due.get().is_none() {
            self.end_within(Duration::ZERO);
        }
        // A descendant that left the group could hold the pipes open for ever.
        let drains = std::mem::take(&mut self.drains);
        if self.state.is_gone.get() {
            drains.iter().for_each(JoinHandle::abort);
        } else {
            self.state.drains.replace(drains);
        }
    }
}

impl GroupState {
    fn keep(&self, chunk: &[u8]) {
        self.traced.borrow_mut().iter_mut().for_each(|traced| traced.push(chunk));
        self.unlogged.update(|length| length + chunk.len());
        let mut head = self.head.borrow_mut();
        let room = (2 * TAIL_LENGTH).saturating_sub(head.len());
        head.extend(chunk.iter().take(room));
        let mut tail = self.tail.borrow_mut();
        tail.extend(&chunk[chunk.len().saturating_sub(KEPT_LENGTH)..]);
        let excess = tail.len().saturating_sub(KEPT_LENGTH);
        tail.drain(..excess);
    }

    fn end_by(&self, time: Instant) {
        self.due.set(Some(self.due.get().map_or(time, |due| due.min(time))));
    }

    /// Sends whichever signal is due, and returns whether the group is still to be watched.
    fn enforce(&self, group: Group) -> bool {
        let overdue = self.due.get().and_then(|due| Instant::now().checked_duration_since(due));
        let Some(overdue) = overdue else { return true };
        if self.is_gone.get() || (self.exit.get().is_some() && group.is_empty()) {
            self.is_gone.set(true);
            self.drains.take().iter().for_each(JoinHandle::abort);
            self.changed.notify_waiters();
            return false;
        }
        if !self.was_asked.get() {
            self.was_asked.set(true);
            group.ask_to_end();
        } else if overdue > GRACE {
            group.kill();
        }
        true
    }
}

fn watch_groups() -> Notices {
    let (notices, mut inbox) = mpsc::unbounded_channel();
    tokio::task::spawn_local(async move {
        loop {
            if let Ok(Some((group, exit))) = timeout(TICK, inbox.recv()).await
                && let Some(state) = GROUPS.with_borrow(|groups| groups.get(&group).cloned())
            {
                state.exit.set(Some(exit));
                // What a program leaves behind could hold its pipes or its port.
                state.end_by(Instant::now());
                state.changed.notify_waiters();
            }
            enforce_all();
        }
    });
    notices
}

fn enforce_all() {
    GROUPS.with_borrow_mut(|groups| groups.retain(|&group, state| state.enforce(group)));
}

/// Ends every group that this thread started.
pub async fn end_all() {
    const MAX_WAIT: Duration = Duration::from_secs(3);
    GROUPS.with_borrow(|groups| {
        for state in groups.values().filter(|state| state.due.get().is_none()) {
            state.end_by(Instant::now());
        }
    });
    let started = Instant::now();
    enforce_all();
    while !GROUPS.with_borrow(HashMap::is_empty) && started.elapsed() < MAX_WAIT {
        sleep(Duration::from_millis(1)).await;
        enforce_all();
    }
}
