//! Runs the real binary against bots on real sockets and in real child processes.

mod audit;
mod baseline;
mod formats;
mod gates;
mod human;
mod sprt;
mod support;
