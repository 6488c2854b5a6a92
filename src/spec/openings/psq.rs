//! Piskvork's saved games as openings: a line with the board's size, then a line for each move.

use super::line::check;
use super::{Book, BookError};
use crate::game::notation::parse_integer;
use crate::game::{Cell, Rules};
use crate::text::quoted;

const FIRST_WORD: &str = "piskvorky";

pub fn is_psq(text: &str) -> bool {
    board_of(text.trim_start()).is_some()
}

/// One opening for each game in the file.
pub fn parse(text: &str, rules: Rules) -> Result<Book, BookError> {
    let size = rules.size;
    // Each game with the number of its first line. Its moves end at its players' names.
    let (mut games, mut end_of_moves) = (Vec::<(usize, Vec<Cell>)>::new(), None);
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        let fail = |number: usize, problem: String| Err(BookError::Line { number, problem });
        let numbers: Option<Vec<i64>> = line.split(',').map(parse_integer).collect();
        if let Some(board) = board_of(line.trim_start()) {
            if !size.is_flat() || board != format!("{}x{}", size.cols(), size.rows()) {
                let board = quoted(&board);
                return fail(
                    number,
                    format!("this game is on {board}, not {size}; give its --size"),
                );
            }
            games.push((number, Vec::new()));
            end_of_moves = None;
            continue;
        }
        match (numbers.as_deref(), end_of_moves, games.last_mut()) {
            (Some(&[col, row] | &[col, row, _]), None, Some((_, moves))) => {
                match size.cell([0, row - 1, col - 1]) {
                    Some(cell) => moves.push(cell),
                    None => {
                        return fail(number, format!("{} leaves the {size} board", quoted(line)));
                    }
                }
            }
            (Some([_, _, _]), Some((number, line)), _) => {
                return fail(number, format!("{} is not a move such as 8,8,0", quoted(line)));
            }
            _ => end_of_moves = end_of_moves.or(Some((number, line))),
        }
    }
    let checked = |(number, moves)| {
        check(moves, rules).map_err(|error| BookError::Line { number, problem: error.to_string() })
    };
    games.into_iter().map(checked).collect()
}

/// The columns and rows that the first line of a game gives, as in `15x15`.
fn board_of(line: &str) -> Option<String> {
    let (word, rest) = line.split_at_checked(FIRST_WORD.len())?;
    let (board, _) = rest.split_once(',')?;
    word.eq_ignore_ascii_case(FIRST_WORD).then(|| board.trim().to_lowercase())
}
