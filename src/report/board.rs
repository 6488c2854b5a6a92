//! Boards as text: labelled from 0, layers side by side, and readable without colour.

use super::layout::{self, Style};
use crate::game::{Cell, Look, Mark, Position, Rules, Size, SmallBoard};

/// The side of a small board, in cells, and of the whole board, in small boards.
const SMALL: usize = 3;

/// What a board looks like when it is empty.
#[derive(Debug, Clone, Copy)]
pub struct Grid {
    pub size: Size,
    pub look: Look,
}

impl From<Rules> for Grid {
    fn from(rules: Rules) -> Grid {
        Grid { size: rules.size, look: rules.variant.look() }
    }
}

impl From<Size> for Grid {
    fn from(size: Size) -> Grid {
        Grid { size, look: Look::Grid }
    }
}

/// The cells that stand out.
#[derive(Default)]
struct Highlights<'a> {
    marked: &'a [Cell],
    line: &'a [Cell],
    forbidden: &'a [Cell],
    /// Shown only in a game that leaves few.
    legal: &'a [Cell],
}

/// A position, with its last move in `[ ]` and the rest of a completed row in `( )`.
pub fn draw(position: &Position) -> String {
    let (rules, last) = (position.rules(), position.moves().last().copied());
    let highlights = Highlights {
        marked: last.as_slice(),
        line: &position.final_row(),
        forbidden: &position.forbidden_points(),
        legal: &if rules.variant.places_freely() { Vec::new() } else { position.legal_moves() },
    };
    let board = drawing(rules.into(), position.cells(), &highlights);
    match &position.small_boards()[..] {
        [] if highlights.forbidden.is_empty() => board,
        [] => format!(
            "{board}\n{}",
            Style::DIM.paint(&format!("# is forbidden to {}", position.turn()))
        ),
        small_boards => layout::side_by_side(&[board, owners(small_boards)]),
    }
}

/// Any marks, legal or not, with the `marked` cells in `[ ]`.
pub fn draw_cells(grid: Grid, cells: &[Option<Mark>], marked: &[Cell]) -> String {
    drawing(grid, cells, &Highlights { marked, ..Highlights::default() })
}

/// A drawing under a title, for setting beside others.
pub fn captioned(caption: &str, drawing: &str) -> String {
    format!("{caption}\n{drawing}")
}

/// One character for the state of a small board, here and in the pages.
pub fn small_board_symbol(board: SmallBoard) -> char {
    match board {
        SmallBoard::Due => '*',
        SmallBoard::Open => '.',
        SmallBoard::Won(mark) => mark.letter(),
        SmallBoard::Full => '=',
    }
}

fn painted(symbol: char) -> String {
    let style = match symbol {
        'X' => Style::CYAN,
        'O' => Style::YELLOW,
        '*' => Style::GREEN,
        '#' => Style::RED,
        _ => Style::DIM,
    };
    style.paint(&symbol.to_string())
}

fn owners(small_boards: &[SmallBoard]) -> String {
    let mut lines = vec![Style::DIM.paint("small boards")];
    for row in small_boards.chunks(SMALL) {
        lines
            .push(row.iter().map(|&it| format!(" {} ", painted(small_board_symbol(it)))).collect());
    }
    for (state, meaning) in [(SmallBoard::Due, "is due"), (SmallBoard::Full, "is full")] {
        if small_boards.contains(&state) {
            lines.push(Style::DIM.paint(&format!("{} {meaning}", small_board_symbol(state))));
        }
    }
    lines.join("\n")
}

fn drawing(Grid { size, look }: Grid, cells: &[Option<Mark>], highlights: &Highlights) -> String {
    let digits = |count: usize| (count - 1).to_string().len();
    let (margin, pitch) = (digits(size.rows()), digits(size.cols()).max(2) + 1);
    let square = |cell: Cell| {
        let mark = painted(match cells[cell] {
            Some(mark) => mark.letter(),
            None if highlights.forbidden.contains(&cell) => '#',
            None if highlights.legal.contains(&cell) => '*',
            None => '.',
        });
        let square = match cell {
            _ if highlights.marked.contains(&cell) => format!("[{mark}]"),
            _ if highlights.line.contains(&cell) => format!("({mark})"),
            _ => format!(" {mark} "),
        };
        format!("{}{square}", " ".repeat(pitch - 3))
    };
    let group = match look {
        Look::SmallBoards => SMALL,
        Look::Columns => 1,
        Look::Grid | Look::Stones => size.cols(),
    };
    // One line across the board, with `wall` between its groups of columns.
    let across = |label: &str, wall: &str, part: &dyn Fn(usize) -> String| {
        let groups: Vec<String> = (0..size.cols())
            .step_by(group)
            .map(|col| (col..col + group).map(part).collect())
            .collect();
        let label = Style::DIM.paint(&format!("{label:>margin$}"));
        format!("{label} {}", groups.join(&Style::DIM.paint(wall)))
    };
    let rule = |wall| across("", wall, &|_| Style::DIM.paint(&"─".repeat(pitch)));
    let layer = |layer: usize| {
        let mut lines = Vec::new();
        if !size.is_flat() {
            lines.push(format!("{:margin$}  layer {layer}", ""));
        }
        let labels = across("", " ", &|col| format!("{col:>0$} ", pitch - 1));
        lines.push(Style::DIM.paint(layout::unstyled(&labels).trim_end()));
        for row in 0..size.rows() {
            if look == Look::SmallBoards && row > 0 && row % SMALL == 0 {
                lines.push(rule("┼"));
            }
            let first = (layer * size.rows() + row) * size.cols();
            lines.push(across(&row.to_string(), "│", &|col| square(first + col)));
        }
        if look == Look::Columns {
            lines.push(rule("┴"));
        }
        lines.join("\n")
    };
    layout::side_by_side(&(0..size.layers()).map(layer).collect::<Vec<_>>())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(size: &str, moves: &[Cell]) -> String {
        let rules = Rules::new(size.parse().unwrap(), None, false).unwrap();
        layout::unstyled(&draw(&Position::from_moves(rules, moves).unwrap()))
    }

    #[test]
    fn the_last_move_and_the_row_show_without_colour() {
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
