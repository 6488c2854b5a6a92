//! Reads the 3x3 boards in what a game prints.

use crate::game::Mark;
use crate::text::pattern;
use regex::Regex;
use std::sync::LazyLock;

/// The marks as they are drawn. The game's X need not be the side that moved first.
pub type Drawn = [Option<Mark>; 9];

type Row = [char; 3];

/// Where a board's rows are among the lines that look like rows. The others are padding.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Layout {
    lines: usize,
    rows: [usize; 3],
    /// The digit 0 stands for O.
    has_zero: bool,
}

const SHAPES: [(usize, [usize; 3]); 7] = [
    (3, [0, 1, 2]),
    (9, [1, 4, 7]),
    (5, [0, 2, 4]),
    (6, [1, 3, 5]),
    (6, [0, 2, 4]),
    (7, [1, 3, 5]),
    (8, [1, 4, 7]),
];

/// `[X]`, or `'X'` in a list.
static ENCLOSED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"\[ ?([^\[\]'"]?) ?\]|'([^']?)'|"([^"]?)"|\b(N)one\b"#));

impl Layout {
    pub fn all() -> Vec<Layout> {
        let with = |has_zero| SHAPES.map(|(lines, rows)| Layout { lines, rows, has_zero });
        [with(false), with(true)].concat()
    }

    /// In the order in which they were drawn.
    pub fn boards(self, text: &str) -> Vec<Drawn> {
        let mark = |c: char| match c {
            'X' | 'x' | '❌' | '✖' | '×' => Some(Mark::X),
            'O' | 'o' | '⭕' | '○' | '◯' => Some(Mark::O),
            '0' if self.has_zero => Some(Mark::O),
            _ => None,
        };
        let mut boards = Vec::new();
        for block in blocks(text) {
            // A line of column labels may come before a board, but none after it.
            for lines in block[block.len() % self.lines..].chunks_exact(self.lines) {
                boards.push(std::array::from_fn(|cell| mark(lines[self.rows[cell / 3]][cell % 3])));
            }
        }
        boards
    }
}

/// The runs of lines that look like rows. Rules and blank lines do not end a run, but words do.
fn blocks(text: &str) -> Vec<Vec<Row>> {
    let text = text.replace(['│', '┃', '║', '¦'], "|").replace("||", "|").replace('\u{fe0f}', "");
    let has_bars = text.lines().any(|line| between_bars(line).is_some());
    let mut blocks = vec![Vec::new()];
    for line in text.lines() {
        let row = if has_bars { between_bars(line) } else { without_bars(line) };
        match (row, blocks.last_mut()) {
            (Some(row), Some(block)) => block.push(row),
            _ if line.contains(char::is_alphanumeric) => blocks.push(Vec::new()),
            _ => {}
        }
    }
    blocks
}

fn between_bars(line: &str) -> Option<Row> {
    let parts: Vec<&str> = line.split('|').collect();
    let is_blank = |part: &str| part.trim().is_empty();
    // Beside the outer cells there may be a row's label, or a second board with the cells' numbers.
    let last_word = |part| str::split_whitespace(part).last().unwrap_or_default();
    let first_word = |part| str::split_whitespace(part).next().unwrap_or_default();
    match parts[..] {
        ["", inner, ""] if inner.chars().count() == 7 => {
            let chars: Vec<char> = inner.chars().collect();
            Some([chars[1], chars[3], chars[5]])
        }
        [first, second, third] if first.split_whitespace().count() <= 2 => {
            cells([last_word(first), second, third])
        }
        [first, second, third, end] if is_blank(end) && !first.is_empty() => {
            cells([first, second, third])
        }
        [_, first, second, third] => cells([first, second, third]),
        [_, first, second, third, end]
            if is_blank(end) || end.trim().len() < 3 && cell(third).is_some() =>
        {
            cells([first, second, third])
        }
        [first, second, third, _, _] => cells([first, second, first_word(third)]),
        _ => None,
    }
}

fn without_bars(line: &str) -> Option<Row> {
    let enclosed = ENCLOSED.captures_iter(line).map(|it| it.iter().skip(1).flatten().next());
    let enclosed: Vec<&str> = enclosed.map(|it| it.map_or("", |it| it.as_str())).collect();
    let words: Vec<&str> = line.split_whitespace().collect();
    match (&enclosed[..], &words[..]) {
        (&[first, second, third], _)
        | (_, &[first, second, third] | &[_, first, second, third]) => {
            cells([first, second, third])
        }
        (_, [word]) if word.chars().all(|c| "XOxo._-".contains(c)) => {
            word.chars().collect::<Vec<_>>().try_into().ok()
        }
        _ => None,
    }
}

fn cells(parts: [&str; 3]) -> Option<Row> {
    Some([cell(parts[0])?, cell(parts[1])?, cell(parts[2])?])
}

fn cell(part: &str) -> Option<char> {
    let mut chars = part.trim_matches([' ', '\t', '_', '[', ']']).chars();
    let first = chars.next().unwrap_or(' ');
    chars.next().is_none().then_some(first)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_board_is_read_however_it_is_drawn() {
        let drawings = [
            "X |   |  \n---------\n  |   | O\n---------\n  |   |  \n",
            "| X | 2 | 3 |\n+---+\n| 4 | 5 | O |\n| 7 | 8 | 9 |\n",
            "   |   |\n X |   |\n   |   |\n-------\n   |   |\n   |   | O\n   |   |\n-------\n   |   |\n   |   |\n   |   |\n",
            "  0 1 2\n0 X . .\n1 . . O\n2 . . .\n",
            "['x', ' ', ' ']\n[' ', ' ', 'o']\n[' ', ' ', ' ']\n",
            "[X][ ][ ]\n[ ][ ][0]\n[ ][ ][ ]\n",
            "---------\n| X     |\n|     O |\n|       |\n---------\n",
            "_X_|___|___\n___|___|_O_\n   |   |   \n",
            "X..\n..O\n...\n",
            "1  X │   │  \n2    │   │ O\n3    │   │  \n",
        ];
        let mut expected: Drawn = [None; 9];
        (expected[0], expected[5]) = (Some(Mark::X), Some(Mark::O));
        for drawing in drawings {
            let text = format!("Computer plays.\n{drawing}Your move: ");
            assert!(Layout::all().iter().any(|it| it.boards(&text) == [expected]), "{drawing}");
        }
    }
}
