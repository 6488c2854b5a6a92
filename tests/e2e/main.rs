//! Runs the real binary against bots on real sockets and in real child processes.

mod formats;
mod human;
mod support;
