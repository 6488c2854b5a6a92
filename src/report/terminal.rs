//! A document as fixed-width text.

use super::document::{Block, Document, Tone};
use super::layout::{self, INDENT, Style};
use super::table::Table;
use crate::text::printable;

/// With ANSI styles, which the caller strips where they are unwanted.
pub fn styled(document: &Document) -> String {
    let mut text = String::new();
    let mut previous = None;
    for block in &document.blocks {
        if previous.is_some_and(|previous| !follows_closely(previous, block)) {
            text.push('\n');
        }
        text.extend(lines(block).iter().flat_map(|line| [line, "\n"]));
        previous = Some(block);
    }
    text
}

pub fn plain(document: &Document) -> String {
    layout::unstyled(&styled(document))
}

pub fn table(table: &Table) -> String {
    table.lines().join("\n") + "\n"
}

/// Labels in one column and their values in the next.
pub fn field_lines(fields: &[(&str, String)]) -> Vec<String> {
    let widest = fields.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
    let line = |(label, value): &(&str, String)| {
        format!("{}  {}", Style::DIM.paint(&layout::pad(label, widest)), printable(value))
    };
    fields.iter().map(line).collect()
}

fn follows_closely(previous: &Block, block: &Block) -> bool {
    matches!(previous, Block::Heading(..) | Block::Text(..) | Block::Hint(_))
        && matches!(block, Block::Text(..) | Block::Hint(_) | Block::Fields(_))
}

fn lines(block: &Block) -> Vec<String> {
    let indent = |line: &str| if line.is_empty() { line.into() } else { format!("{INDENT}{line}") };
    match block {
        Block::Heading(tone, text) => {
            sentence(colour(*tone), text).iter().map(|line| Style::BOLD.paint(line)).collect()
        }
        Block::Text(tone, text) => sentence(colour(*tone), text),
        Block::Hint(text) => sentence(Style::DIM, text),
        Block::Table(table) => table.lines(),
        Block::Fields(fields) => field_lines(fields).iter().map(|line| indent(line)).collect(),
        Block::Figure(figure) => figure.lines().map(indent).collect(),
    }
}

fn sentence(style: Style, text: &str) -> Vec<String> {
    layout::wrap(&printable(text)).iter().map(|line| style.paint(line)).collect()
}

fn colour(tone: Tone) -> Style {
    match tone {
        Tone::Plain => Style::PLAIN,
        Tone::Good => Style::GREEN,
        Tone::Warning => Style::YELLOW,
        Tone::Bad => Style::RED,
    }
}
