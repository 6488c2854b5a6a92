//! A report page under construction: its sections, and the data that its script draws.

use super::exhibit::Dimensions;
use super::markup::{self, escape};
use super::shell;
use crate::game::Size;
use crate::report::data::escape_json;
use crate::report::document::Document;
use crate::text::{printable, shorten};
use serde_json::{Map, Value, json};

/// Leaves room under 5 MB for the script, the styles and the notes on what was left out.
const MOST_BYTES: usize = 4_500_000;
const LONGEST_TEXT: usize = 420;

struct Section {
    id: &'static str,
    title: &'static str,
    html: String,
}

pub struct Page {
    sections: Vec<Section>,
    data: Map<String, Value>,
    bytes: usize,
}

impl Page {
    pub fn new(size: Size) -> Page {
        let data = Map::from_iter([("size".into(), json!(Dimensions::from(size)))]);
        Page { sections: Vec::new(), data, bytes: 0 }
    }

    /// Adds a section of text and tables, unless the document is empty.
    pub fn section(&mut self, id: &'static str, title: &'static str, document: &Document) {
        if !document.blocks.is_empty() {
            let html = markup::render(document);
            self.bytes += html.len();
            self.sections.push(Section { id, title, html });
        }
    }

    /// Gives the script what to draw at the end of the section with this `id`.
    pub fn drawing(&mut self, id: &'static str, mut value: Value) {
        make_printable(&mut value);
        self.bytes += embed(&value).len();
        self.data.insert(id.into(), value);
    }

    /// As many of the first `items` as fit in `most_bytes` and in what is left of the page.
    pub fn fit(&self, items: impl Iterator<Item = Value>, most_bytes: usize) -> Vec<Value> {
        let mut room = most_bytes.min(MOST_BYTES.saturating_sub(self.bytes));
        let fits = |item: &Value| {
            let mut shown = item.clone();
            make_printable(&mut shown);
            room.checked_sub(embed(&shown).len() + 1).inspect(|&left| room = left).is_some()
        };
        items.take_while(fits).collect()
    }

    pub fn finish(self, title: &str, subtitle: &str) -> String {
        let link = |Section { id, title, .. }: &Section| format!("<a href=\"#{id}\">{title}</a>");
        let section = |Section { id, title, html }: &Section| {
            format!("<section id=\"{id}\">\n<h2>{title}</h2>\n{html}</section>\n")
        };
        let body = format!(
            "<header>\n<h1>{}</h1>\n<p>{}</p>\n<nav>{}</nav>\n</header>\n<main>\n\
             <noscript><p>The boards and charts need JavaScript.</p></noscript>\n{}</main>\n\
             <script id=\"data\" type=\"application/json\">{}</script>\n",
            escape(title),
            escape(subtitle),
            self.sections.iter().map(link).collect::<String>(),
            self.sections.iter().map(section).collect::<String>(),
            embed(&Value::Object(self.data)),
        );
        shell::REPORT.wrap(title, &body)
    }
}

/// JSON that cannot end the script element that holds it.
fn embed(value: &Value) -> String {
    escape_json(&value.to_string(), |c| matches!(c, '<' | '>' | '&'))
}

fn make_printable(value: &mut Value) {
    match value {
        // A board has a character for each cell, and must keep them all.
        Value::String(text) if text.chars().all(|c| matches!(c, ' ' | 'X' | 'O')) => {}
        Value::String(text) => *text = printable(&shorten(text, LONGEST_TEXT)).into_owned(),
        Value::Array(items) => items.iter_mut().for_each(make_printable),
        Value::Object(fields) => fields.values_mut().for_each(make_printable),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}
