//! Rows of text under column titles.

use super::layout;
use crate::text::printable;
use comfy_table::{CellAlignment, ContentLineStyle, LineStyle, TableStyle};

const RULED_HEADER: TableStyle = TableStyle::new()
    .header_lines(ContentLineStyle::none().junction(' '))
    .header_separator(LineStyle::none().fill('─').junction('─'))
    .content_lines(ContentLineStyle::none().junction(' '));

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

    /// The titles, a rule and the rows, aligned and safe to show.
    pub fn lines(&self) -> Vec<String> {
        let mut table = comfy_table::Table::new();
        table.load_style(RULED_HEADER);
        table.set_header(self.columns.iter().map(|(title, _)| printable(title)));
        table.add_rows(self.rows.iter().map(|row| row.iter().map(|cell| printable(cell))));
        for (column, (_, align)) in table.column_iter_mut().zip(&self.columns) {
            column.set_padding((u16::from(column.index > 0), 0));
            if *align == Align::Right {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        table.lines().map(|line| line.trim_end().to_owned()).collect()
    }

    pub fn fits_the_page(&self) -> bool {
        self.lines().iter().all(|line| layout::width(line) <= layout::PAGE_WIDTH)
    }
}
