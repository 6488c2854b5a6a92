//! Results as text, JSON, CSV, Markdown, JUnit, PGN, SGF and HTML. They only consume data.

pub mod audit;
pub mod board;
pub mod check;
mod data;
mod document;
mod evidence;
pub mod figures;
mod game;
pub mod grades;
pub mod headline;
pub mod html;
pub mod interim;
mod junit;
mod layout;
mod lessons;
mod markdown;
mod notation;
mod summary;
mod table;
pub mod tables;
mod terminal;
#[cfg(test)]
mod test_data;
mod thoughts;

pub use data::{json, write_json};
pub use junit::{junit, junit_failure};
pub use notation::{pgn, psq, sgf};
pub use summary::notes::{conflicts, left_out};
pub use summary::run_title;

use crate::game::Rules;
use crate::record::GameRecord;
use crate::score::summary::Summary;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Table,
    Json,
    Csv,
    Markdown,
}

/// The results of a run, ending in a newline. A table holds ANSI styles.
pub fn summary(summary: &Summary, format: Format) -> String {
    match format {
        Format::Table => terminal::styled(&summary::document(summary)),
        Format::Markdown => markdown::render(&summary::document(summary)),
        Format::Json => data::json(summary),
        Format::Csv => data::standings_csv(summary),
    }
}

/// The table of standings alone.
pub fn standings(summary: &Summary) -> String {
    terminal::table(&summary::standings::with_times(summary))
}

/// One game, move by move.
pub fn game(record: &GameRecord, rules: Rules) -> String {
    terminal::styled(&game::document(record, rules))
}
