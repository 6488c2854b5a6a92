//! One fault with its evidence: the exchange, and the boards before and after.

use super::board::Grid;
use super::document::Document;
use super::{board, layout};
use crate::game::notation::parse_board;
use crate::game::{Cell, Mark, Size};
use crate::protocol::error_output::{is_error_line, is_frame};
use crate::record::Fault;
use crate::text::{count, shorten};

const MAX_VALUE_LENGTH: usize = 400;
const BUILD_LINES: usize = 12;
const STDERR_LINES: usize = 8;
/// Of each stack trace: the later ones are usually the runtime's own.
const MAX_FRAMES: usize = 2;
const REST_HINT: &str = "`--format json` holds more of this, and `--trace` shows all of it.";

pub fn document(fault: &Fault, grid: impl Into<Grid>) -> Document {
    let grid = grid.into();
    let mut document = Document::default();
    document.text(&fault.message);
    document.fields(exchange(fault));
    if !shortened_parts(fault).is_empty() {
        document.hint(REST_HINT);
    }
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
    let built = fault.build_output.iter().flat_map(|output| output.lines());
    for (index, line) in built.take(BUILD_LINES).enumerate() {
        fields.push((if index == 0 { "build" } else { "" }, with_spaces_for_tabs(line)));
    }
    for (index, line) in stderr_excerpt(&stderr_lines(fault)).into_iter().enumerate() {
        fields.push((if index == 0 { "stderr" } else { "" }, line));
    }
    fields
}

/// The label and the whole text of each part that `exchange` shortens.
pub fn shortened_parts(fault: &Fault) -> Vec<(&'static str, &str)> {
    let mut parts = Vec::new();
    for (label, text) in [("sent", &fault.sent), ("reply", &fault.reply)] {
        if let Some(text) = text
            && shorten(text, MAX_VALUE_LENGTH) != *text
        {
            parts.push((label, text.as_str()));
        }
    }
    let lines = stderr_lines(fault);
    if stderr_excerpt(&lines) != lines {
        parts.extend(fault.stderr.as_deref().map(|stderr| ("stderr", stderr)));
    }
    parts
}

/// Stack traces are often indented with tabs, which would be shown as `\t`.
pub fn with_spaces_for_tabs(line: &str) -> String {
    line.replace('\t', "    ")
}

fn stderr_lines(fault: &Fault) -> Vec<String> {
    let lines = fault.stderr.iter().flat_map(|stderr| stderr.lines());
    lines.filter(|line| !line.trim().is_empty()).map(with_spaces_for_tabs).collect()
}

/// The last error with its first frames, and the last lines. Each gap says how long it is.
fn stderr_excerpt(lines: &[String]) -> Vec<String> {
    let is_outer_frame =
        |at: usize| at >= MAX_FRAMES && lines[at - MAX_FRAMES..=at].iter().all(|it| is_frame(it));
    let useful: Vec<usize> = (0..lines.len()).filter(|&at| !is_outer_frame(at)).collect();
    let last = &useful[useful.len().saturating_sub(STDERR_LINES)..];
    let error = lines.iter().rposition(|line| is_error_line(line));
    let is_shown = |at: usize| {
        last.contains(&at) || error.is_some_and(|error| (error..=error + MAX_FRAMES).contains(&at))
    };
    let numbers: Vec<usize> = (0..lines.len()).collect();
    let mut excerpt = Vec::new();
    for run in numbers.chunk_by(|&a, &b| is_shown(a) == is_shown(b)) {
        if is_shown(run[0]) || run.len() == 1 {
            excerpt.extend(run.iter().map(|&at| shorten(&lines[at], MAX_VALUE_LENGTH).into()));
        } else {
            excerpt.push(format!("… {} left out", count(run.len(), "line")));
        }
    }
    excerpt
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

    fn shown_with_stderr(stderr: String) -> String {
        let fault = Fault { stderr: Some(stderr), ..test_data::overwrite("bob") };
        terminal::plain(&document(&fault, Size::CLASSIC))
    }

    #[test]
    fn an_error_is_shown_however_many_lines_follow_it() {
        let frames: String = (0..10).map(|at| format!("    at f{at} (bot.js)\n")).collect();
        let shown = shown_with_stderr(format!("TypeError: no\n{frames}\nNode.js v20\n"));
        for part in ["TypeError: no", "at f1 ", "… 8 lines left out", "Node.js v20", "--trace"] {
            assert!(shown.contains(part), "{shown}");
        }
        let shown = shown_with_stderr(format!("panic: no\n{}", "main.f()\n".repeat(30)));
        assert!(shown.contains("panic: no") && shown.contains("… 20 lines left out"), "{shown}");
        assert!(!shown_with_stderr("one\n\ntwo\n".into()).contains("--trace"));
    }

    #[test]
    fn a_board_of_the_wrong_size_is_left_out() {
        let fault = Fault { board: "X".into(), ..test_data::overwrite("bob") };
        assert_eq!(Boards::of(&fault, Size::CLASSIC), None);
    }
}
