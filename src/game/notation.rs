//! Cells and boards as people and protocols write them.

use super::{Cell, Look, Mark, Point, Rules, Size};

/// `row,col`, or `layer,row,col` on a 3D board.
pub fn point_text(size: Size, [layer, row, col]: Point) -> String {
    if size.is_flat() { format!("{row},{col}") } else { format!("{layer},{row},{col}") }
}

pub fn cell_text(size: Size, cell: Cell) -> String {
    point_text(size, size.point(cell))
}

/// A move as the players of its game name it: a column under gravity, and otherwise a cell.
pub fn move_text(rules: Rules, cell: Cell) -> String {
    match rules.variant.look() {
        Look::Columns => format!("column {}", cell % rules.size.cols()),
        _ => cell_text(rules.size, cell),
    }
}

/// Reads `row,col` or `layer,row,col`, whichever fits the board. The point may be off the board.
pub fn parse_point(size: Size, text: &str) -> Option<Point> {
    let mut numbers = text.split(',').map(parse_integer);
    let layer = if size.is_flat() { 0 } else { numbers.next()?? };
    let point = [layer, numbers.next()??, numbers.next()??];
    numbers.next().is_none().then_some(point)
}

/// A whole number. One too large to hold is still a number, far off any board.
pub fn parse_integer(text: &str) -> Option<i64> {
    let text = text.trim();
    let digits = text.strip_prefix('-').unwrap_or(text);
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| text.parse::<i32>().unwrap_or(i32::MAX).into())
}

/// `A` for column 0, `Z` for 25, `AA` for 26.
pub fn column_letters(col: i64) -> String {
    let last = char::from(b'A' + col.rem_euclid(26) as u8);
    if col < 26 { last.into() } else { format!("{}{last}", column_letters(col / 26 - 1)) }
}

pub fn parse_column_letters(text: &str) -> Option<i64> {
    let is_letters = (1..=3).contains(&text.len()) && text.bytes().all(|b| b.is_ascii_alphabetic());
    let add = |sum: i64, letter: u8| sum * 26 + i64::from(letter.to_ascii_uppercase() - b'A') + 1;
    is_letters.then(|| text.bytes().fold(0, add) - 1)
}

/// Reads `B3`: a column letter, then a row from 1.
pub fn parse_lettered(text: &str) -> Option<Point> {
    let text = text.trim();
    let (letters, digits) = text.split_at(text.find(|c: char| c.is_ascii_digit())?);
    Some([0, parse_integer(digits)? - 1, parse_column_letters(letters)?])
}

/// One character a cell: `X`, `O` or `empty`.
pub fn board_text(cells: &[Option<Mark>], empty: char) -> String {
    cells.iter().map(|cell| cell.map_or(empty, Mark::letter)).collect()
}

/// Reads one character a cell, in either case, with a space, `_`, `.` or `-` for an empty one.
pub fn parse_board(text: &str) -> Option<Vec<Option<Mark>>> {
    let cell = |c: char| match c {
        ' ' | '_' | '.' | '-' => Some(None),
        _ => Mark::from_letter(c).map(Some),
    };
    text.chars().map(cell).collect()
}

/// Cell numbers as `--opening` takes them: `4,0,8`.
pub fn moves_text(moves: &[Cell]) -> String {
    moves.iter().map(Cell::to_string).collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_are_lettered_as_in_a_spreadsheet() {
        assert_eq!([0, 25, 26, 701, 702].map(column_letters), ["A", "Z", "AA", "ZZ", "AAA"]);
        assert!((0..1024).all(|col| parse_column_letters(&column_letters(col)) == Some(col)));
        assert_eq!(parse_lettered("h8"), Some([0, 7, 7]));
    }

    #[test]
    fn a_point_needs_as_many_numbers_as_the_board_has_axes() {
        let cube = "4x4x4".parse().unwrap();
        assert_eq!(parse_point(Size::CLASSIC, " 1 , -2"), Some([0, 1, -2]));
        assert_eq!(parse_point(cube, "1,2,3"), Some([1, 2, 3]));
        assert_eq!(parse_point(cube, "1,2"), None);
        assert_eq!(parse_point(Size::CLASSIC, "1,2,3"), None);
    }
}
