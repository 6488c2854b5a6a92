//! Runs the real binary against bots on real sockets and in real child processes.

mod apl;
mod audit;
mod baseline;
mod check;
mod command_line;
mod dialects;
mod formats;
mod gates;
mod gomocup;
mod http;
mod human;
mod lobby;
mod misbehaviour;
mod openings;
mod quiz;
mod records;
mod report;
mod roster;
mod schemas;
mod serve;
mod sprt;
mod support;
mod tournament;
mod verdicts;
