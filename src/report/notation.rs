//! Games in the formats that other programs read.

use crate::game::{Mark, Rules};
use crate::record::{FaultKind, GameRecord, GameResult};
use crate::text::printable;

/// One game as Ordo and BayesElo read it: tags and a result. The moves are not chess moves.
pub fn pgn(record: &GameRecord) -> String {
    let result = match record.result {
        GameResult::X => "1-0",
        GameResult::O => "0-1",
        GameResult::Tie => "1/2-1/2",
        GameResult::None => "*",
    };
    let tags = [
        ("Event", "referee"),
        ("Site", "?"),
        ("Date", "????.??.??"),
        ("Round", &record.game.to_string()),
        ("White", &record.x),
        ("Black", &record.o),
        ("Result", result),
    ];
    let tags = tags.map(|(tag, value)| format!("[{tag} \"{}\"]\n", escape(value, '"')));
    format!("{}\n{result}\n\n", tags.concat())
}

/// One game on a flat board, as gomoku viewers read it. X moves first, so it is Black.
pub fn sgf(record: &GameRecord, rules: Rules) -> String {
    let colour = |seat| if seat == Mark::X { 'B' } else { 'W' };
    let (rows, cols) = (rules.size.rows(), rules.size.cols());
    let size = if rows == cols { cols.to_string() } else { format!("{cols}:{rows}") };
    let result = match record.result.winner() {
        Some(seat) if record.faults.is_empty() => format!("{}+", colour(seat)),
        Some(seat) if record.faults[0].kind == FaultKind::Timeout => format!("{}+T", colour(seat)),
        Some(seat) => format!("{}+F", colour(seat)),
        None if record.result == GameResult::Tie => "0".into(),
        None => "Void".into(),
    };
    let mut text = format!(
        "(;FF[4]GM[4]CA[UTF-8]SZ[{size}]RU[{rules}]GN[{}]PB[{}]PW[{}]RE[{result}]",
        record.game,
        escape(&record.x, ']'),
        escape(&record.o, ']'),
    );
    for (ply, &cell) in record.moves.iter().enumerate() {
        let [_, row, col] = rules.size.point(cell).map(sgf_letter);
        text.extend([';', colour(Mark::after(ply)), '[', col, row, ']']);
    }
    text + ")\n"
}

/// One game as Piskvork saves it: a column, a row (both from 1) and milliseconds for each move.
pub fn psq(record: &GameRecord, rules: Rules) -> String {
    let size = rules.size;
    let mut lines = vec![format!("Piskvorky {}x{}, 11:11, 0", size.cols(), size.rows())];
    let times = std::iter::repeat_n(0, record.forced).chain(record.times_us.iter().copied());
    for (&cell, micros) in record.moves.iter().zip(times.chain(std::iter::repeat(0))) {
        let [_, row, col] = size.point(cell);
        lines.push(format!("{},{},{}", col + 1, row + 1, micros / 1000));
    }
    // With a comma, a name could be read as a move.
    lines.extend([&record.x, &record.o].map(|name| printable(name).replace(',', " ")));
    lines.join("\n") + "\n-1\n"
}

/// SGF has letters for 52 rows and columns.
fn sgf_letter(index: i64) -> char {
    ('a'..='z').chain('A'..='Z').nth(index as usize).unwrap_or('?')
}

/// Puts a backslash before backslashes and the character that would end the value.
fn escape(value: &str, end: char) -> String {
    printable(value).replace('\\', "\\\\").replace(end, &format!("\\{end}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::test_data;

    #[test]
    fn pgn_has_tags_a_blank_line_and_the_result() {
        let text = pgn(&test_data::win("a\"]\n", "b\\"));
        let expected = "[White \"a\\\"]\\\\n\"]\n[Black \"b\\\\\"]\n[Result \"1-0\"]\n\n1-0\n\n";
        assert!(text.ends_with(expected), "{text}");
    }

    #[test]
    fn sgf_puts_columns_first() {
        let rules = Rules::new("3x4".parse().unwrap(), None, false).unwrap();
        let record = GameRecord { moves: vec![1, 11, 2, 4, 3], ..test_data::win("a]", "b") };
        let text = sgf(&record, rules);
        assert!(text.contains("SZ[4:3]") && text.contains("PB[a\\]]PW[b]RE[B+]"), "{text}");
        assert!(text.ends_with(";B[ba];W[dc];B[ca];W[ab];B[da])\n"), "{text}");
    }
}
