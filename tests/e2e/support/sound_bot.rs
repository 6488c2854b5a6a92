//! A perfect, deterministic 3x3 bot that shares no code with the referee's solver.

use super::{Server, mover, with_mark};
use std::collections::HashMap;
use std::sync::LazyLock;

const LINES: [[usize; 3]; 8] =
    [[0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 3, 6], [1, 4, 7], [2, 5, 8], [0, 4, 8], [2, 4, 6]];

/// For each board, its value to the side to move and the board after a best move.
type Solutions = HashMap<String, (i8, String)>;

static SOLUTIONS: LazyLock<Solutions> = LazyLock::new(|| {
    let mut solutions = Solutions::new();
    solve(&" ".repeat(9), &mut solutions);
    solutions
});

fn solve(board: &str, solutions: &mut Solutions) -> i8 {
    let cells = board.as_bytes();
    if LINES.iter().any(|line| line.iter().all(|&i| cells[i] != b' ' && cells[i] == cells[line[0]]))
    {
        return -1;
    }
    if !solutions.contains_key(board) {
        let nexts = board.match_indices(' ').map(|(cell, _)| with_mark(board, cell, mover(board)));
        let best = nexts.map(|next| (-solve(&next, solutions), next)).max();
        solutions.insert(board.into(), best.unwrap_or_default());
    }
    solutions[board].0
}

/// The board after the mover makes a best move.
pub fn play_soundly(board: &str) -> String {
    SOLUTIONS[board].1.clone()
}

/// 1, 0 or -1 under perfect play. `None` for a board that is won, or that no game reaches.
pub fn value_to_mover(board: &str) -> Option<i8> {
    SOLUTIONS.get(board).map(|&(value, _)| value)
}

/// It plays soundly, except that on each of these boards it marks the given cell.
pub fn sound_bot_except(exceptions: &'static [(&str, usize)]) -> Server {
    Server::board(move |board| match exceptions.iter().find(|(odd, _)| *odd == board) {
        Some(&(_, cell)) => with_mark(board, cell, mover(board)),
        None => play_soundly(board),
    })
}
