//! Rows of text under column titles.

use super::layout::{self, PAGE_WIDTH, Style};
use crate::text::printable;
use comfy_table::{CellAlignment, ColumnConstraint, TableStyle, Width};
use std::borrow::Cow;

const MIN_NAME_WIDTH: usize = 8;
/// Enough for a student's number.
const MAX_UNBROKEN_WORD: usize = 12;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Align {
    Left,
    Right,
}

#[derive(Debug, Clone, Default)]
pub struct Table {
    pub columns: Vec<(String, Align)>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    /// Adds a column of words, with one cell for each row.
    pub fn words(self, title: &str, cells: impl IntoIterator<Item = impl ToString>) -> Table {
        self.column(title, Align::Left, cells)
    }

    /// Adds a column of figures, with one cell for each row.
    pub fn figures(self, title: &str, cells: impl IntoIterator<Item = impl ToString>) -> Table {
        self.column(title, Align::Right, cells)
    }

    fn column(
        mut self,
        title: &str,
        align: Align,
        cells: impl IntoIterator<Item = impl ToString>,
    ) -> Table {
        self.columns.push((title.into(), align));
        for (index, cell) in cells.into_iter().enumerate() {
            if index == self.rows.len() {
                self.rows.push(Vec::new());
            }
            self.rows[index].push(cell.to_string());
        }
        self
    }

    /// The titles, a rule and the rows: aligned, styled, safe to show and no wider than the page.
    /// Words are wrapped to fit, but a name that is too long for its column has a line to itself.
    pub fn lines(&self) -> Vec<String> {
        let grid = self.fitted_grid();
        let titles = self.columns.iter().map(|(title, _)| printable(title)).collect();
        let mut lines: Vec<_> = grid.draw(titles).iter().map(|it| Style::BOLD.paint(it)).collect();
        lines.push(Style::DIM.paint(&"─".repeat(grid.width())));
        for row in &self.rows {
            let mut cells: Vec<_> = row.iter().map(|cell| printable(cell)).collect();
            if let Some(at) = self.name_column()
                && layout::width(&cells[at]) > grid.columns[at].0
            {
                lines.extend(grid.widened_at(at).draw(cells[..=at].to_vec()));
                cells[..=at].fill("".into());
            }
            lines.extend(grid.draw(cells));
        }
        lines
    }

    /// The first column of words.
    pub fn name_column(&self) -> Option<usize> {
        self.columns.iter().position(|(_, align)| *align == Align::Left)
    }

    /// Whether it does so without wrapping anything.
    pub fn fits_the_page(&self) -> bool {
        self.whole_grid().width() <= PAGE_WIDTH
    }

    fn widest_cell(&self, column: usize) -> usize {
        self.rows.iter().map(|row| layout::width(&printable(&row[column]))).max().unwrap_or(0)
    }

    fn whole_grid(&self) -> Grid {
        let column = |(at, (title, align)): (usize, &(String, Align))| {
            (layout::width(title).max(self.widest_cell(at)).max(1), *align)
        };
        Grid { columns: self.columns.iter().enumerate().map(column).collect(), gap: 2 }
    }

    /// A figure is never broken, nor a word of a title.
    fn least_width(&self, column: usize) -> usize {
        let (title, align) = &self.columns[column];
        let cells = match align {
            Align::Left if self.name_column() == Some(column) => MIN_NAME_WIDTH,
            Align::Left => {
                let words = self.rows.iter().flat_map(|row| row[column].split(' '));
                words.map(layout::width).max().unwrap_or(0).min(MAX_UNBROKEN_WORD)
            }
            Align::Right => self.widest_cell(column),
        };
        title.split(' ').map(layout::width).fold(cells.max(1), usize::max)
    }

    fn fitted_grid(&self) -> Grid {
        let mut whole = self.whole_grid();
        if let Some(at) = self.name_column() {
            // The names that get a line to themselves leave their room to the other columns.
            let room = self.narrowed(whole.clone()).columns[at].0;
            let names = self.rows.iter().map(|row| layout::width(&printable(&row[at])));
            let title = layout::width(&self.columns[at].0).max(1);
            whole.columns[at].0 = names.filter(|&it| it <= room).fold(title, usize::max);
        }
        self.narrowed(whole)
    }

    /// Narrows the column with the most to spare until the table fits, and if need be the gaps.
    fn narrowed(&self, mut grid: Grid) -> Grid {
        let least = |(at, &(width, _)): (usize, &(usize, Align))| self.least_width(at).min(width);
        let least: Vec<_> = grid.columns.iter().enumerate().map(least).collect();
        if least.iter().map(|width| width + grid.gap).sum::<usize>() > PAGE_WIDTH + grid.gap {
            grid.gap = 1;
        }
        for _ in PAGE_WIDTH..grid.width() {
            let spare = |&at: &usize| grid.columns[at].0 - least[at];
            let Some(at) = (0..least.len()).max_by_key(spare).filter(|at| spare(at) > 0) else {
                break;
            };
            grid.columns[at].0 -= 1;
        }
        grid
    }
}

/// The width of each column, and the space between two.
#[derive(Clone)]
struct Grid {
    columns: Vec<(usize, Align)>,
    gap: usize,
}

impl Grid {
    fn width(&self) -> usize {
        let with_gaps: usize = self.columns.iter().map(|(width, _)| width + self.gap).sum();
        with_gaps.saturating_sub(self.gap)
    }

    /// With this column as the last, reaching to the edge of the page.
    fn widened_at(&self, column: usize) -> Grid {
        let mut grid = Grid { columns: self.columns[..=column].to_vec(), gap: self.gap };
        grid.columns[column].0 += PAGE_WIDTH.saturating_sub(grid.width());
        grid
    }

    /// One row, on as many lines as it needs.
    fn draw(&self, cells: Vec<Cow<'_, str>>) -> Vec<String> {
        let mut table = comfy_table::Table::new();
        table.load_style(TableStyle::new()).add_row(cells);
        for (column, &(width, align)) in table.column_iter_mut().zip(&self.columns) {
            let gap = if column.index > 0 { self.gap as u16 } else { 0 };
            column.set_padding((gap, 0));
            column.set_constraint(ColumnConstraint::Absolute(Width::Fixed(gap + width as u16)));
            if align == Align::Right {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        table.lines().map(|line| line.trim_end().to_owned()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_name_stands_whole_above_its_figures() {
        let (name, figure) = ("n".repeat(70), "9".repeat(20));
        let table = Table::default().figures("#", [1, 2]).words("Bot", [&*name, "ada"]);
        let lines = table.figures("Games", [&*figure, "7"]).lines();
        let rows = [format!("1  {name}"), format!("{figure:>28}"), format!("2  ada{:>22}", 7)];
        assert_eq!(lines[2..], rows);
    }

    #[test]
    fn wide_letters_and_endless_words_stay_on_the_page() {
        let table =
            Table::default().words("From", ["棋".repeat(90)]).words("Chat", ["ab ".repeat(90)]);
        let lines = table.lines();
        assert!(lines.iter().all(|line| layout::width(line) <= PAGE_WIDTH), "{lines:#?}");
        assert_eq!(["棋", "ab"].map(|it| lines.concat().matches(it).count()), [90, 90]);
    }
}
