//! Runs the real binary against bots on real sockets and in real child processes.

#![cfg_attr(
    not(target_os = "linux"),
    allow(dead_code, unused_imports, reason = "used by the tests that need Linux")
)]

mod action;
mod apl;
mod apl_people;
mod audit;
// Only Linux tells the referee that a message was dropped.
#[cfg(target_os = "linux")]
mod backlog;
mod baseline;
mod calibration;
mod chat;
mod check;
mod class;
mod codingame;
mod command_line;
mod conclusions;
mod connectx;
mod console;
mod dialects;
mod discovery;
mod downloads;
mod extension;
mod formats;
mod function_formats;
mod functions;
mod gates;
mod gomocup;
mod grading;
mod http;
mod human;
mod identity;
mod kept_games;
mod knockout;
mod layers;
mod learn;
#[cfg(target_os = "linux")]
mod like_macos;
mod lobby;
mod manual;
mod misbehaviour;
mod misere;
mod openings;
mod output_files;
mod packaging;
mod preparation;
mod quiz;
mod random_baselines;
mod readme;
mod records;
mod released;
mod report;
mod roster;
mod rule_sets;
mod sandbox;
mod schemas;
mod scripts;
mod search;
mod serve;
mod soak;
mod sprt;
mod support;
mod tables;
mod thoughts;
mod tournament;
mod unplayed;
mod variables;
mod verdicts;
mod watch;
mod wine;
mod workers;
