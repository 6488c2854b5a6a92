//! One fault with its evidence: the exchange, and the boards before and after.

use super::document::Document;
use super::{board, layout};
use crate::game::notation::parse_board;
use crate::game::{Cell, Mark, Size};
use crate::record::Fault;
use crate::text::shorten;

const LONGEST_VALUE: usize = 400;
const STDERR_LINES: usize = 8;

pub fn document(fault: &Fault, size: Size) -> Document {
    let mut document = Document::default();
    document.text(&fault.message);
    document.fields(exchange(fault));
    document.figure(boards(fault, size).unwrap_or_default());
    document
}

fn exchange(fault: &Fault) -> Vec<(&'static str, String)> {
    // The quotes keep spaces at either end visible: in a board they are cells.
    let quote = |text: &String| format!("\"{}\"", shorten(text, LONGEST_VALUE));
    let mut fields = Vec::new();
    fields.extend(fault.sent.iter().map(|sent| ("sent", quote(sent))));
    fields.extend(fault.reply.iter().map(|reply| ("reply", quote(reply))));
    fields.extend(fault.exit.iter().map(|exit| ("ended", exit.clone())));
    let stderr: Vec<_> = fault.stderr.iter().flat_map(|tail| tail.trim_end().lines()).collect();
    for (index, line) in stderr[stderr.len().saturating_sub(STDERR_LINES)..].iter().enumerate() {
        fields.push((if index == 0 { "stderr" } else { "" }, shorten(line, LONGEST_VALUE).into()));
    }
    fields
}

/// Nothing for an empty board that got no answer, which would tell the reader nothing.
fn boards(fault: &Fault, size: Size) -> Option<String> {
    let read = |text: &str| parse_board(text).filter(|cells| cells.len() == size.cells());
    let before = read(&fault.board)?;
    let panel = |caption, cells: &[Option<Mark>], marked: &[Cell]| {
        board::captioned(caption, &board::draw_cells(size, cells, marked))
    };
    let after = match (fault.returned.as_deref().and_then(read), fault.cell) {
        (Some(returned), _) => {
            let changed: Vec<_> = (0..size.cells()).filter(|&c| before[c] != returned[c]).collect();
            Some(panel("after", &returned, &changed))
        }
        (None, Some(cell)) => {
            let mut played = before.clone();
            *played.get_mut(cell)? = Some(fault.seat);
            Some(panel("after", &played, &[cell]))
        }
        (None, None) if before.iter().all(Option::is_none) => return None,
        (None, None) => None,
    };
    let panels: Vec<_> = [panel("before", &before, &[])].into_iter().chain(after).collect();
    Some(layout::side_by_side(&panels))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::{samples, terminal};

    #[test]
    fn the_changed_cell_is_marked_beside_the_board_that_was_sent() {
        let shown = terminal::plain(&document(&samples::overwrite("bob"), Size::CLASSIC));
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
        let fault = Fault { board: "X".into(), ..samples::overwrite("bob") };
        assert_eq!(boards(&fault, Size::CLASSIC), None);
    }
}
