//! What the end-to-end tests share.

mod any_mark;
mod command;
mod mock;
mod servers;
mod sound_bot;
mod tls;

pub use any_mark::{best_cell, board_of, winning_cell};
pub use command::{Output, Referee, Running, path_with_referee, referee};
pub use mock::{MockServer, mock, mock_command, mock_entry, windows_mock};
pub use servers::{Peer, Request, Server, free_port, http_reply};
pub use sound_bot::{play_soundly, sound_bot_except, value_to_mover};
pub use tls::{Route, on_both_routes, tls_config};

use serde_json::Value;
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// A temporary folder.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Folder {
        Folder(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().into()
    }

    /// Returns the file's path.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = PathBuf::from(self.path(name));
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self.path(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// How many processes have it in their command, on Linux. Wine's own ids mean nothing there.
    pub fn named_by_processes(&self) -> usize {
        let commands = (std::fs::read_dir("/proc").unwrap().flatten())
            .filter_map(|process| std::fs::read_to_string(process.path().join("cmdline")).ok());
        commands.filter(|command| command.contains(&self.path(""))).count()
    }

    /// The games of a record, by number.
    pub fn games(&self, name: &str) -> Vec<Value> {
        let mut games: Vec<Value> = self
            .read(name)
            .lines()
            .skip(1)
            .map(|line| serde_json::from_str(line).unwrap())
            .collect();
        games.sort_by_key(|game| game["game"].as_u64());
        games
    }
}

/// Waits for something that is bound to happen. The limit only keeps a broken test from hanging,
/// and allows for an emulated machine.
pub fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !has_happened() {
        assert!(started.elapsed() < Duration::from_secs(400), "gave up waiting: {what}");
        std::thread::sleep(Duration::from_millis(3));
    }
}

/// The mark whose turn it is on a board of spaces, `X` and `O`.
pub fn mover(board: &str) -> char {
    if board.matches('X').count() > board.matches('O').count() { 'O' } else { 'X' }
}

pub fn with_mark(board: &str, cell: usize, mark: char) -> String {
    format!("{}{mark}{}", &board[..cell], &board[cell + 1..])
}

/// The board after the mover takes the lowest free cell.
pub fn play_first(board: &str) -> String {
    with_mark(board, board.find(' ').unwrap(), mover(board))
}

/// The published PHP bot, served from its recorded replies.
pub fn fragment_bot() -> Server {
    let table = include_str!("../../../fixtures/reference/fragment-bot-replies.tsv");
    let replies: std::collections::HashMap<_, _> =
        table.lines().filter_map(|line| line.split_once('\t')).collect();
    Server::http(move |request| http_reply(200, replies[request.query("board").as_str()]))
}

/// Each fault of a summary as `bot kind count`.
pub fn faults(summary: &Value) -> Vec<String> {
    let text = |fault: &Value| {
        format!(
            "{} {} {}",
            fault["bot"].as_str().unwrap(),
            fault["kind"].as_str().unwrap(),
            fault["count"]
        )
    };
    summary["faults"].as_array().unwrap().iter().map(text).collect()
}

/// A bot's wins, ties, losses and forfeits.
pub fn results(summary: &Value, name: &str) -> [u64; 4] {
    let standing =
        summary["standings"].as_array().unwrap().iter().find(|standing| standing["name"] == name);
    ["wins", "ties", "losses", "forfeits"].map(|key| standing.unwrap()[key].as_u64().unwrap())
}

/// Runs each case on a thread of its own, since most of them only wait.
pub fn in_parallel<T: Send>(cases: impl IntoIterator<Item = T>, check: impl Fn(T) + Sync) {
    std::thread::scope(|scope| {
        cases.into_iter().for_each(|case| drop(scope.spawn(|| check(case))))
    });
}

/// The JSON without its move times, which differ from run to run.
pub fn untimed(mut games: Vec<Value>) -> Vec<Value> {
    for game in &mut games {
        (game["times_us"], game["ended_at"]) = (Value::Null, Value::Null);
    }
    games
}

/// The summary, and how often its record says that a question had to wait.
pub fn summary_and_waits(referee: Referee) -> (Value, u64) {
    let folder = Folder::new();
    let summary = referee.arg("--record").arg(&folder.path("record")).json();
    let waits = |game: &Value| ["x", "o"].map(|seat| game["waits"][seat].as_u64().unwrap_or(0));
    (summary, folder.games("record").iter().flat_map(waits).sum())
}
