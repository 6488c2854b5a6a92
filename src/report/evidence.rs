//! One fault with its evidence: the exchange, and the boards before and after.

use super::board::Grid;
use super::document::Document;
use super::{board, layout};
use crate::game::notation::parse_board;
use crate::game::{Cell, Mark, Size};
use crate::record::Fault;
use crate::text::shorten;

const MAX_VALUE_LENGTH: usize = 400;
const STDERR_LINES: usize = 8;

pub fn document(fault: &Fault, grid: impl Into<Grid>) -> Document {
    let grid = grid.into();
    let mut document = Document::default();
    document.text(&fault.message);
    document.fields(exchange(fault));
    document
        .figure(Boards::of(fault, grid.size).map(|boards| boards.draw(grid)).unwrap_or_default());
    document
}

/// What was sent and received, and how the bot ended, as labels and values.
pub fn exchange(fault: &Fault) -> Vec<(&'static str, String)> {
    // The quotes keep spaces at either end visible: in a board they are cells.
    let quote = |text: &String| format!("\"{}\"", shorten(text, MAX_VALUE_LENGTH));
    let mut fields = Vec::new();
    fields.extend(fault.sent.iter().map(|sent| ("sent", quote(sent))));
    fields.extend(fault.reply.iter().map(|reply| ("reply", quote(reply))));
    fields.extend(fault.exit.iter().map(|exit| ("ended", exit.clone())));
    let stderr: Vec<_> = fault.stderr.iter().flat_map(|tail| tail.trim_end().lines()).collect();
    for (index, line) in stderr[stderr.len().saturating_sub(STDERR_LINES)..].iter().enumerate() {
        fields
            .push((if index == 0 { "stderr" } else { "" }, shorten(line, MAX_VALUE_LENGTH).into()));
    }
    fields
}

/// The board that a bot was sent, and what its reply made of it.
#[derive(Debug, PartialEq, Eq)]
pub struct Boards {
    pub before: Vec<Option<Mark>>,
    pub after: Option<Vec<Option<Mark>>>,
    pub changed: Vec<Cell>,
}

impl Boards {
    /// Nothing for an empty board that got no answer, which would tell the reader nothing.
    pub fn of(fault: &Fault, size: Size) -> Option<Boards> {
        let read = |text: &str| parse_board(text).filter(|cells| cells.len() == size.cells());
        let before = read(&fault.board)?;
        let (after, changed) = match (fault.returned.as_deref().and_then(read), fault.cell) {
            (Some(returned), _) => {
                let changed = (0..size.cells()).filter(|&c| before[c] != returned[c]).collect();
                (Some(returned), changed)
            }
            (None, Some(cell)) => {
                let mut played = before.clone();
                *played.get_mut(cell)? = Some(fault.seat);
                (Some(played), vec![cell])
            }
            (None, None) if before.iter().all(Option::is_none) => return None,
            (None, None) => (None, Vec::new()),
        };
        Some(Boards { before, after, changed })
    }

    fn draw(&self, grid: Grid) -> String {
        let panel = |caption, cells: &[Option<Mark>], marked: &[Cell]| {
            board::captioned(caption, &board::draw_cells(grid, cells, marked))
        };
        let mut panels = vec![panel("before", &self.before, &[])];
        panels.extend(self.after.iter().map(|after| panel("after", after, &self.changed)));
        layout::side_by_side(&panels)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::{terminal, test_data};

    #[test]
    fn the_changed_cell_is_marked_beside_the_board_that_was_sent() {
        let shown = terminal::plain(&document(&test_data::overwrite("bob"), Size::CLASSIC));
        let expected = [
            "  before        after",
            "     0  1  2       0  1  2",
            "  0  .  .  .    0  .  .  .",
            "  1  .  X  .    1  . [O] .",
        ];
        assert!(shown.contains(&expected.join("\n")), "{shown}");
    }

    #[test]
    fn a_board_of_the_wrong_size_is_left_out() {
        let fault = Fault { board: "X".into(), ..test_data::overwrite("bob") };
        assert_eq!(Boards::of(&fault, Size::CLASSIC), None);
    }
}
