//! The `referee` program. Its modules are private: the command line is the interface.

#![cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "used by the sandbox"))]

mod arbiter;
mod bot;
mod class;
mod cli;
mod console;
mod discovery;
mod error;
mod example;
#[cfg(fuzzing)]
pub mod fuzz;
mod game;
mod live;
mod os;
mod protocol;
mod record;
mod report;
mod run;
mod score;
mod secrets;
mod serve;
mod spec;
mod strategy;
mod supervise;
mod text;
mod text_file;
mod transport;

/// Runs the command line and returns its exit code.
pub fn main() -> std::process::ExitCode {
    os::run_main(cli::main)
}
