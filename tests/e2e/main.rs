//! Runs the real binary against bots on real sockets and in real child processes.

mod apl;
mod audit;
mod baseline;
mod command_line;
mod formats;
mod gates;
mod gomocup;
mod http;
mod human;
mod misbehaviour;
mod quiz;
mod sprt;
mod support;
mod verdicts;
