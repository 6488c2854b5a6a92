//! Runs the referee.

use super::eventually;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

pub struct Referee(pub Command);

/// `arguments` is split as a shell would split it.
pub fn referee(arguments: &str) -> Referee {
    // `.ci/platforms` gives a script that runs the program of another system.
    let emulated = std::env::var_os("EMULATED_REFEREE");
    let mut command = Command::new(emulated.unwrap_or(env!("CARGO_BIN_EXE_referee").into()));
    command.args(shlex::split(arguments).unwrap());
    for variable in ["http_proxy", "https_proxy", "all_proxy", "no_proxy", "clicolor_force"] {
        command.env_remove(variable).env_remove(variable.to_uppercase());
    }
    Referee(command)
}

/// A `PATH` on which a script finds this build as `referee`.
pub fn path_with_referee() -> String {
    let programs = std::path::Path::new(env!("CARGO_BIN_EXE_referee")).parent().unwrap();
    format!("{}:{}", programs.display(), std::env::var("PATH").unwrap())
}

impl Referee {
    /// Adds one argument as it is.
    pub fn arg(mut self, argument: &str) -> Referee {
        self.0.arg(argument);
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Referee {
        self.0.env(name, value);
        self
    }

    pub fn spawn(mut self) -> Running {
        let mut child = self
            .0
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (stdout, stderr) =
            (Capture::of(child.stdout.take().unwrap()), Capture::of(child.stderr.take().unwrap()));
        Running { child, stdout, stderr }
    }

    pub fn run(self) -> Output {
        self.spawn().finish()
    }

    /// Runs it with `--format json`, expects exit 0, and returns what it printed.
    pub fn json(self) -> Value {
        self.arg("--format=json").run().expect(0).json()
    }

    /// Expects exit 2, with nothing on stdout and each of `phrases` on stderr.
    #[track_caller]
    pub fn expect_refusal(self, phrases: &[&str]) -> Output {
        let output = self.run().expect(2).says(phrases);
        assert_eq!(output.stdout, "");
        output
    }
}

struct Capture(Arc<Mutex<Vec<u8>>>, Option<JoinHandle<()>>);

impl Capture {
    fn of(mut pipe: impl Read + Send + 'static) -> Capture {
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let shared = bytes.clone();
        let reader = std::thread::spawn(move || {
            let mut chunk = [0; 8192];
            while let Ok(length @ 1..) = pipe.read(&mut chunk) {
                shared.lock().unwrap().extend(&chunk[..length]);
            }
        });
        Capture(bytes, Some(reader))
    }

    fn so_far(&self) -> String {
        String::from_utf8_lossy(&self.0.lock().unwrap()).into()
    }

    fn all(&mut self) -> String {
        self.1.take().into_iter().for_each(|reader| reader.join().unwrap());
        self.so_far()
    }
}

/// Asked to end when dropped.
pub struct Running {
    child: Child,
    stdout: Capture,
    stderr: Capture,
}

impl Running {
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    pub fn type_in(&mut self, text: &str) {
        self.child.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    }

    /// Waits for a whole line on stderr that holds `phrase`, and returns it.
    pub fn wait_for(&mut self, phrase: &str) -> String {
        let mut found = None;
        eventually(phrase, || {
            let was_running = self.is_running();
            let text = if was_running { self.stderr.so_far() } else { self.stderr.all() };
            found = text
                .split_inclusive('\n')
                .find(|line| line.contains(phrase) && line.ends_with('\n'))
                .map(|line| line.trim().into());
            assert!(was_running || found.is_some(), "it ended without saying {phrase:?}:\n{text}");
            found.is_some()
        });
        found.unwrap()
    }

    /// The port in the line on stderr that says where it listens.
    pub fn port(&mut self) -> u16 {
        let line = self.wait_for("127.0.0.1:");
        let after = line.rsplit("127.0.0.1:").next().unwrap();
        after.split(|c: char| !c.is_ascii_digit()).next().unwrap().parse().unwrap()
    }

    /// Closes its stdin and waits for it to exit.
    pub fn finish(mut self) -> Output {
        self.child.stdin.take();
        eventually("the referee's exit", || !self.is_running());
        Output {
            code: self.child.wait().unwrap().code(),
            stdout: self.stdout.all(),
            stderr: self.stderr.all(),
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if self.is_running() {
            self.signal(Signal::TERM);
            std::thread::sleep(std::time::Duration::from_millis(if std::thread::panicking() {
                1000
            } else {
                20
            }));
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
    }
}

#[derive(Debug)]
pub struct Output {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    #[track_caller]
    pub fn expect(self, code: i32) -> Output {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Expects each of `phrases` on stdout or stderr, however the lines are wrapped.
    #[track_caller]
    pub fn says(self, phrases: &[&str]) -> Output {
        let words = format!("{} {}", self.stdout, self.stderr)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        for phrase in phrases {
            assert!(words.contains(phrase), "no {phrase:?} in:\n{}\n{}", self.stdout, self.stderr);
        }
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}
