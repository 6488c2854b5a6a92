//! Boards as text: labelled from 0, layers side by side, and readable without colour.

use super::layout::{self, Style};
use crate::game::{Cell, Mark, Position, Size};

/// A position, with its last move in `[ ]` and the rest of a winning line in `( )`.
pub fn draw(position: &Position) -> String {
    let last = position.moves().last().copied();
    drawing(position.size(), position.cells(), last.as_slice(), &position.winning_line())
}

/// Any marks, legal or not, with the `marked` cells in `[ ]`.
pub fn draw_cells(size: Size, cells: &[Option<Mark>], marked: &[Cell]) -> String {
    drawing(size, cells, marked, &[])
}

/// A drawing under a title, for setting beside others.
pub fn captioned(caption: &str, drawing: &str) -> String {
    format!("{caption}\n{drawing}")
}

fn drawing(size: Size, cells: &[Option<Mark>], marked: &[Cell], line: &[Cell]) -> String {
    let digits = |count: usize| (count - 1).to_string().len();
    let (margin, pitch) = (digits(size.rows()), digits(size.cols()).max(2) + 1);
    let square = |cell: Cell| {
        let mark = match cells[cell] {
            Some(Mark::X) => Style::CYAN.paint("X"),
            Some(Mark::O) => Style::YELLOW.paint("O"),
            None => Style::DIM.paint("."),
        };
        let square = match cell {
            _ if marked.contains(&cell) => format!("[{mark}]"),
            _ if line.contains(&cell) => format!("({mark})"),
            _ => format!(" {mark} "),
        };
        format!("{}{square}", " ".repeat(pitch - 3))
    };
    let labels: String = (0..size.cols()).map(|col| format!("{col:>0$} ", pitch - 1)).collect();
    let layer = |layer: usize| {
        let title = (!size.is_flat()).then(|| format!("{:margin$}  layer {layer}", ""));
        let top = Style::DIM.paint(format!("{:margin$} {labels}", "").trim_end());
        let rows = (0..size.rows()).map(|row| {
            let first = (layer * size.rows() + row) * size.cols();
            let squares: String = (first..first + size.cols()).map(square).collect();
            format!("{} {squares}", Style::DIM.paint(&format!("{row:>margin$}")))
        });
        title.into_iter().chain([top]).chain(rows).collect::<Vec<_>>().join("\n")
    };
    layout::side_by_side(&(0..size.layers()).map(layer).collect::<Vec<_>>())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Rules;

    fn drawn(size: &str, moves: &[Cell]) -> String {
        let rules = Rules::new(size.parse().unwrap(), None, false).unwrap();
        layout::unstyled(&draw(&Position::from_moves(rules, moves).unwrap()))
    }

    #[test]
    fn the_last_move_and_the_winning_line_show_without_colour() {
        let expected = ["   0  1  2  3", "0 (X) O  .  .", "1  . [X] .  O", "2  .  . (X) ."];
        assert_eq!(drawn("3x4", &[0, 1, 10, 7, 5]), expected.join("\n"));
    }

    #[test]
    fn layers_stand_side_by_side() {
        let expected = [
            "   layer 0       layer 1",
            "   0  1          0  1",
            "0  X  .       0  .  .",
            "1  .  .       1 [O] .",
        ];
        assert_eq!(drawn("2x2x2", &[0, 6]), expected.join("\n"));
    }

    #[test]
    fn many_layers_wrap_within_the_page() {
        let drawing = drawn("10x10x10", &[999]);
        assert!(drawing.lines().all(|line| line.len() <= 78));
        assert!(drawing.contains("layer 9") && drawing.ends_with("[X]"));
    }
}
