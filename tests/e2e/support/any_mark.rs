//! Players for either mark, on a board that need not be one of a real game.

use super::with_mark;
use std::collections::HashMap;
use std::sync::{LazyLock, Mutex};

const LINES: [[usize; 3]; 8] =
    [[0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 3, 6], [1, 4, 7], [2, 5, 8], [0, 4, 8], [2, 4, 6]];

fn has_row(board: &str, mark: char) -> bool {
    LINES.iter().any(|line| line.iter().all(|&at| board.as_bytes()[at] == mark as u8))
}

pub fn winning_cell(board: &str, me: char) -> Option<usize> {
    board
        .match_indices(' ')
        .map(|(cell, _)| cell)
        .find(|&cell| has_row(&with_mark(board, cell, me), me))
}

/// The last of the best cells.
pub fn best_cell(board: &str, me: char) -> usize {
    minimax(board, me).1
}

fn minimax(board: &str, me: char) -> (i8, usize) {
    type Known = HashMap<(String, char), (i8, usize)>;
    static KNOWN: LazyLock<Mutex<Known>> = LazyLock::new(Mutex::default);
    if let Some(&known) = KNOWN.lock().unwrap().get(&(board.into(), me)) {
        return known;
    }
    let value = |(cell, _)| {
        let (after, other) = (with_mark(board, cell, me), if me == 'X' { 'O' } else { 'X' });
        (if has_row(&after, me) { 1 } else { -minimax(&after, other).0 }, cell)
    };
    let best = board.match_indices(' ').map(value).max().unwrap_or_default();
    KNOWN.lock().unwrap().insert((board.into(), me), best);
    best
}

/// A board of spaces, `X` and `O` from a flat or nested list. `symbols` are those of the three, and
/// any other is `?`.
pub fn board_of(cells: &serde_json::Value, symbols: serde_json::Value) -> Option<String> {
    let rows = cells.as_array()?.iter();
    let cells = rows.flat_map(|it| it.as_array().cloned().unwrap_or_else(|| vec![it.clone()]));
    let sign = |cell| (0..3).find(|&at| symbols[at] == cell).map_or('?', |at| [' ', 'X', 'O'][at]);
    Some(cells.map(sign).collect::<String>())
        .filter(|board| board.len() == 9 && board.contains(' '))
}
