//! What a report says, apart from how it looks. Each renderer escapes the text in its own way.

use super::table::Table;

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    Plain,
    Good,
    Warning,
    Bad,
}

#[derive(Debug, Clone)]
pub enum Block {
    Heading(Tone, String),
    Text(Tone, String),
    /// Our own words, so backticks in them mark code.
    Hint(&'static str),
    Table(Table),
    /// Labelled values that are shown exactly, one line each.
    Fields(Vec<(&'static str, String)>),
    /// Fixed-width lines that are already safe to show. They may hold ANSI styles.
    Figure(String),
}

/// Blocks in reading order. Any text but a figure's may come from a bot.
#[derive(Debug, Clone, Default)]
pub struct Document {
    pub blocks: Vec<Block>,
}

impl Document {
    pub fn heading(&mut self, tone: Tone, text: impl Into<String>) {
        self.blocks.push(Block::Heading(tone, text.into()));
    }

    pub fn text(&mut self, text: impl Into<String>) {
        self.toned(Tone::Plain, text);
    }

    pub fn toned(&mut self, tone: Tone, text: impl Into<String>) {
        self.blocks.push(Block::Text(tone, text.into()));
    }

    pub fn hint(&mut self, text: &'static str) {
        self.blocks.push(Block::Hint(text));
    }

    pub fn table(&mut self, table: Table) {
        self.blocks.push(Block::Table(table));
    }

    pub fn fields(&mut self, fields: Vec<(&'static str, String)>) {
        if !fields.is_empty() {
            self.blocks.push(Block::Fields(fields));
        }
    }

    pub fn figure(&mut self, lines: String) {
        if !lines.is_empty() {
            self.blocks.push(Block::Figure(lines));
        }
    }

    pub fn append(&mut self, other: Document) {
        self.blocks.extend(other.blocks);
    }
}
