//! A document as HTML.

use crate::report::document::{Block, Document, Tone};
use crate::report::table::{Align, Table};
use crate::report::{layout, terminal};
use crate::text::printable;

/// These two bound a table's size whatever a lobby's players call themselves.
pub const MAX_ROWS: usize = 1000;
const MAX_NAME_LENGTH: usize = 64;

pub fn render(document: &Document) -> String {
    let block = |block: &Block| match block {
        Block::Heading(tone, text) => format!("<h3{}>{}</h3>\n", class(*tone), escape(text)),
        Block::Text(tone, text) => format!("<p{}>{}</p>\n", class(*tone), escape(text)),
        Block::Hint(text) => format!("<p class=\"hint\">{}</p>\n", with_code(text)),
        Block::Table(rows) => table(rows),
        Block::Fields(fields) => preformatted("fields", &terminal::field_lines(fields).join("\n")),
        Block::Figure(figure) => preformatted("figure", figure),
    };
    document.blocks.iter().map(block).collect()
}

/// One line of text, fit for an element or a quoted attribute.
pub fn escape(text: &str) -> String {
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

fn class(tone: Tone) -> &'static str {
    match tone {
        Tone::Plain => "",
        Tone::Good => " class=\"good\"",
        Tone::Warning => " class=\"warning\"",
        Tone::Bad => " class=\"bad\"",
    }
}

fn with_code(hint: &str) -> String {
    let part = |(index, part)| match index % 2 {
        0 => escape(part),
        _ => format!("<code>{}</code>", escape(part)),
    };
    hint.split('`').enumerate().map(part).collect()
}

fn preformatted(class: &str, lines: &str) -> String {
    let lines: Vec<_> = layout::unstyled(lines).lines().map(escape).collect();
    format!("<pre class=\"{class}\" tabindex=\"0\">{}</pre>\n", lines.join("\n"))
}

fn table(table: &Table) -> String {
    let names = table.name_column();
    let class = |column: usize| match table.columns[column].1 {
        Align::Left if names == Some(column) => " class=\"words name\"",
        Align::Left if table.columns[column].0.is_empty() => " class=\"words aside\"",
        Align::Left => " class=\"words\"",
        Align::Right => "",
    };
    let titles = (table.columns.iter().enumerate())
        .map(|(at, (title, _))| format!("<th{}><span>{}</span></th>", class(at), escape(title)));
    let cell = |(at, text): (usize, &String)| {
        let text = if names == Some(at) { &without_middle(text) } else { text };
        format!("<td{}>{}</td>", class(at), escape(text))
    };
    let rows = (table.rows.iter().take(MAX_ROWS))
        .map(|row| format!("<tr>{}</tr>\n", row.iter().enumerate().map(cell).collect::<String>()));
    format!(
        "<div class=\"scroll\" tabindex=\"0\"><table class=\"rows\">\n\
         <thead><tr>{}</tr></thead>\n<tbody>\n{}</tbody></table></div>\n",
        titles.collect::<String>(),
        rows.collect::<String>()
    )
}

/// Long names often differ only at their ends.
fn without_middle(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    if letters.len() <= MAX_NAME_LENGTH {
        return name.into();
    }
    let half = MAX_NAME_LENGTH / 2;
    letters[..half - 1].iter().chain(&['…']).chain(&letters[letters.len() - half..]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::test_data::HOSTILE_NAMES;

    #[test]
    fn hostile_text_reads_back_as_text() {
        for name in HOSTILE_NAMES {
            let mut document = Document::default();
            document.heading(Tone::Bad, name);
            document.table(Table::default().words("Bot", [name]));
            let html = format!("<main>{}</main>", render(&document));
            let parsed = roxmltree::Document::parse(&html).unwrap();
            let text = |tag| parsed.descendants().find(|node| node.has_tag_name(tag))?.text();
            assert_eq!([text("h3"), text("td")], [Some(&*printable(name)); 2]);
        }
    }
}
