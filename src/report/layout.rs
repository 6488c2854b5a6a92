//! Measuring, styling and arranging fixed-width text.

use crate::text::shorten;
use anstream::adapter::strip_str;
use unicode_width::UnicodeWidthStr;

pub const PAGE_WIDTH: usize = 80;
/// How far figures and fields stand in from the margin.
pub const INDENT: &str = "  ";
const GAP: usize = 4;

/// The parameters of an ANSI style.
#[derive(Debug, Clone, Copy)]
pub struct Style(&'static str);

impl Style {
    pub const PLAIN: Style = Style("");
    pub const BOLD: Style = Style("1");
    pub const DIM: Style = Style("2");
    pub const RED: Style = Style("31");
    pub const GREEN: Style = Style("32");
    pub const YELLOW: Style = Style("33");
    pub const CYAN: Style = Style("36");

    pub fn paint(self, text: &str) -> String {
        if self.0.is_empty() { text.into() } else { format!("\x1b[{}m{text}\x1b[0m", self.0) }
    }
}

pub fn unstyled(text: &str) -> String {
    strip_str(text).to_string()
}

/// The columns that a line takes on a terminal.
pub fn width(line: &str) -> usize {
    strip_str(line).map(UnicodeWidthStr::width).sum()
}

/// `line`, filled with spaces up to `columns`.
pub fn pad(line: &str, columns: usize) -> String {
    format!("{line}{}", " ".repeat(columns.saturating_sub(width(line))))
}

/// At most `columns` wide, ending in an ellipsis if it was cut.
pub fn clip(name: &str, columns: usize) -> String {
    let mut shortened = (1..=columns).rev().map(|most| shorten(name, most));
    shortened.find(|name| width(name) <= columns).unwrap_or_default().into()
}

/// Breaks a sentence at spaces to fit the page. A longer word keeps a line to itself.
pub fn wrap(sentence: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in sentence.split(' ') {
        match lines.last_mut() {
            Some(line) if width(line) + 1 + width(word) <= PAGE_WIDTH => line.extend([" ", word]),
            _ => lines.push(word.into()),
        }
    }
    lines
}

/// Sets panels of lines next to each other, in as many rows as the page needs.
pub fn side_by_side(panels: &[String]) -> String {
    let pitch = panels.iter().flat_map(|panel| panel.lines()).map(width).max().unwrap_or(0) + GAP;
    let across = ((PAGE_WIDTH - INDENT.len() + GAP) / pitch).max(1);
    let row = |panels: &[String]| {
        let height = panels.iter().map(|panel| panel.lines().count()).max().unwrap_or(0);
        let line = |index| {
            let part = |panel: &String| pad(panel.lines().nth(index).unwrap_or(""), pitch);
            panels.iter().map(part).collect::<String>().trim_end().to_owned()
        };
        (0..height).map(line).collect::<Vec<_>>().join("\n")
    };
    let are_tall = panels.iter().any(|panel| panel.contains('\n'));
    panels.chunks(across).map(row).collect::<Vec<_>>().join(if are_tall { "\n\n" } else { "\n" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn styles_take_no_room_and_wide_characters_take_two() {
        assert_eq!(width(&Style::BOLD.paint("a棋")), 3);
    }

    #[test]
    fn panels_that_pass_the_margin_start_a_new_row() {
        let panels = ["a", "b", "c"].map(|letter| format!("{}\n{letter}", letter.repeat(30)));
        let [a, b, c] = ["a", "b", "c"].map(|letter| letter.repeat(30));
        assert_eq!(side_by_side(&panels), format!("{a}    {b}\na{:33}b\n\n{c}\nc", ""));
    }
}
