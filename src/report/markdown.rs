//! A document as GitHub-flavoured Markdown, for a pull request or a job summary.

use super::document::{Block, Document, Tone};
use super::table::{Align, Table};
use super::{layout, terminal};
use crate::text::printable;

pub fn render(document: &Document) -> String {
    let block = |(index, block): (usize, &Block)| match block {
        Block::Heading(_, text) if index == 0 => format!("## {}", escape(text)),
        Block::Heading(_, text) => format!("### {}", escape(text)),
        Block::Text(Tone::Plain, text) => paragraph(text),
        Block::Text(_, text) => format!("> {}", paragraph(text)),
        Block::Hint(text) => (*text).into(),
        Block::Table(rows) => table(rows),
        Block::Fields(fields) => fenced(&terminal::field_lines(fields).join("\n")),
        Block::Figure(figure) => fenced(figure),
    };
    document.blocks.iter().enumerate().map(block).collect::<Vec<_>>().join("\n\n") + "\n"
}

fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    let text = printable(text);
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
        // No escape stops a forge from linking `@name` or `#12`, but a space of no width does.
        match (c, chars.peek()) {
            ('@', Some(next)) if !next.is_whitespace() => escaped.push_str("&#8203;"),
            ('#', Some('0'..='9')) => escaped.push_str("&#8203;"),
            _ => {}
        }
    }
    escaped
}

/// Also escapes what would start a list or underline a heading.
fn paragraph(text: &str) -> String {
    let mut escaped = escape(text.trim_start());
    let after_digits = escaped.trim_start_matches(|c: char| c.is_ascii_digit());
    if after_digits.starts_with(['-', '+', '=', '.', ')']) {
        escaped.insert(escaped.len() - after_digits.len(), '\\');
    }
    escaped
}

fn table(table: &Table) -> String {
    let row = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let rule = |align| if align == Align::Left { ":--" } else { "--:" };
    let mut lines = vec![
        row(table.columns.iter().map(|(title, _)| escape(title)).collect()),
        row(table.columns.iter().map(|(_, align)| rule(*align).into()).collect()),
    ];
    lines.extend(table.rows.iter().map(|cells| row(cells.iter().map(|c| escape(c)).collect())));
    lines.join("\n")
}

/// A code block whose fence is longer than any run of backticks inside it.
fn fenced(lines: &str) -> String {
    let longest_run = lines.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}text\n{}\n{fence}", layout::unstyled(lines))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::test_data::HOSTILE_NAMES;
    use pulldown_cmark::{Event, Options, Parser, Tag};

    #[test]
    fn a_name_mentions_nobody_and_links_to_no_issue() {
        let mut document = Document::default();
        document.text("@ada and @org/team beat #12 @ home");
        let text: String = (Parser::new(&render(&document)))
            .filter_map(
                |event| if let Event::Text(text) = event { Some(text.to_string()) } else { None },
            )
            .collect();
        assert_eq!(text, "@\u{200b}ada and @\u{200b}org/team beat #\u{200b}12 @ home");
    }

    #[test]
    fn hostile_text_reads_back_as_text() {
        for name in HOSTILE_NAMES {
            let mut document = Document::default();
            document.text(name);
            document.table(Table::default().words("Bot", [name]));
            document.fields(vec![("reply", name.into())]);
            let mut text = String::new();
            for event in Parser::new_ext(
                &render(&document),
                Options::all() - Options::ENABLE_SMART_PUNCTUATION,
            ) {
                match event {
                    Event::Text(part) => text.push_str(&part),
                    Event::Start(Tag::Paragraph | Tag::CodeBlock(_) | Tag::Table(_))
                    | Event::Start(Tag::TableHead | Tag::TableRow | Tag::TableCell)
                    | Event::End(_) => {}
                    markup => panic!("{name:?} became {markup:?}"),
                }
            }
            let shown = printable(name);
            assert_eq!(text, format!("{shown}Bot{shown}reply  {shown}\n"));
        }
    }
}
