//! Runs things, times them and prints the figures.

use serde_json::Value;
use std::process::Command;
use std::time::{Duration, Instant, SystemTime};

pub const ROUNDS: usize = 5;

pub struct Run {
    pub seconds: f64,
    /// Until its last write to stdout.
    pub seconds_to_output: f64,
    /// The peak of resident memory, where the system tells.
    pub megabytes: f64,
    /// The processor time of its first thread, likewise.
    pub first_thread_seconds: f64,
    pub stdout: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Run {
        // Reading a pipe would take a core from a program that prints as it goes.
        let stdout = tempfile::NamedTempFile::new().expect("a temporary file");
        let (started, started_on_disk) = (Instant::now(), SystemTime::now());
        let mut child =
            command.stdout(stdout.reopen().expect("it opens")).spawn().expect("the program starts");
        let id = child.id();
        let watcher = std::thread::spawn(move || {
            let samples = std::iter::from_fn(|| {
                let sample = usage(id)?;
                std::thread::sleep(Duration::from_millis(20));
                Some(sample)
            });
            samples.last().unwrap_or_default()
        });
        let exit = child.wait().expect("the program ends");
        let seconds = started.elapsed().as_secs_f64();
        assert!(exit.success(), "{command:?} failed");
        let (megabytes, first_thread_seconds) = watcher.join().expect("the watcher ends");
        let written = stdout.as_file().metadata().and_then(|file| file.modified());
        let to_output = written.expect("it has a time").duration_since(started_on_disk);
        let seconds_to_output = to_output.unwrap_or_default().as_secs_f64();
        Run {
            seconds,
            seconds_to_output,
            megabytes,
            first_thread_seconds,
            stdout: std::fs::read_to_string(stdout).expect("it is text"),
        }
    }

    pub fn summary(&self) -> Value {
        serde_json::from_str(&self.stdout).expect("the referee prints JSON")
    }

    /// A run with a forfeit measures something else, so that is an error.
    pub fn moves(&self) -> f64 {
        let summary = self.summary();
        assert_eq!(summary["faults"], serde_json::json!([]));
        summary["move_times"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|bot| bot["moves"].as_f64())
            .sum()
    }

    pub fn moves_per_second(&self) -> f64 {
        self.moves() / self.seconds
    }
}

/// `megabytes` and `first_thread_seconds` so far.
fn usage(process: u32) -> Option<(f64, f64)> {
    let read = |file: &str| std::fs::read_to_string(format!("/proc/{process}/{file}")).ok();
    let status = read("status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    let kibibytes: f64 = peak.trim().strip_suffix(" kB")?.parse().ok()?;
    let nanoseconds = read("schedstat").and_then(|it| it.split(' ').next()?.parse::<f64>().ok());
    Some((kibibytes * 1024.0 / 1e6, nanoseconds.unwrap_or(0.0) / 1e9))
}

pub fn referee_command(arguments: &str) -> Command {
    let program = std::env::var_os("REFEREE").unwrap_or(env!("CARGO_BIN_EXE_referee").into());
    let mut command = Command::new(program);
    command.args(shlex::split(arguments).expect("the quotes match")).arg("--format=json");
    command
}

pub fn referee(arguments: &str) -> Run {
    Run::of(&mut referee_command(arguments))
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Something that the referee's rate is held against. It gives `None` if it is not installed.
pub struct Yardstick<'a> {
    pub name: &'a str,
    pub target: Option<f64>,
    pub rate: &'a dyn Fn() -> Option<f64>,
}

pub fn compare(title: &str, ours: &dyn Fn() -> f64, yardsticks: &[Yardstick<'_>]) {
    let round = |_| (ours(), yardsticks.iter().map(|yardstick| (yardstick.rate)()).collect());
    let rounds: Vec<(f64, Vec<Option<f64>>)> = (0..ROUNDS).map(round).collect();
    println!("  {title}: {:.0} moves/s", median(rounds.iter().map(|round| round.0).collect()));
    for (index, Yardstick { name, target, .. }) in yardsticks.iter().enumerate() {
        let Some(rates) = rounds.iter().map(|round| round.1[index]).collect::<Option<Vec<f64>>>()
        else {
            println!("    {name}: skipped, since it was not found");
            continue;
        };
        let ratio = median(rounds.iter().zip(&rates).map(|(round, rate)| round.0 / rate).collect());
        let verdict = target.map(|target| verdict(ratio >= target, &format!("at least {target}")));
        println!(
            "    {ratio:.2} x {name} ({:.0} moves/s){}",
            median(rates),
            verdict.unwrap_or_default()
        );
    }
}

pub fn verdict(is_met: bool, target: &str) -> String {
    format!("  [{}: {target}]", if is_met { "met" } else { "MISSED" })
}
