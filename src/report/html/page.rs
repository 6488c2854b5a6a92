//! A report page under construction: its sections, and the data that its script draws.

use super::exhibit::Dimensions;
use super::markup::{self, escape};
use super::payload::printable_json;
use super::shell;
use crate::game::Size;
use crate::report::document::Document;
use crate::report::summary::faults::CHECK_HINT;
use serde::Serialize;
use serde_json::{Map, Value, json};

/// Leaves room under 5 MB for the script, the styles and the notes on what was left out.
const MOST_BYTES: usize = 4_500_000;
const MOST_FAULT_BYTES: usize = 1_000_000;
pub const MOST_REPLAY_BYTES: usize = 2_500_000;
pub const MOST_REPLAYS: usize = 3000;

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
    pub fn drawing(&mut self, id: &'static str, value: Value) {
        self.bytes += printable_json(value.clone()).len();
        self.data.insert(id.into(), value);
    }

    /// As many of the first `items` as fit in `most_bytes` and in what is left of the page.
    pub fn fit(
        &self,
        items: impl Iterator<Item = impl Serialize>,
        most_bytes: usize,
    ) -> Vec<Value> {
        let mut room = most_bytes.min(MOST_BYTES.saturating_sub(self.bytes));
        let fits = |item: &Value| {
            room.checked_sub(printable_json(item.clone()).len() + 1)
                .inspect(|&left| room = left)
                .is_some()
        };
        items.map(|item| json!(item)).take_while(fits).collect()
    }

    /// Adds the section of faults, with as many of these examples as fit.
    pub fn faults(&mut self, examples: impl Iterator<Item = Value>, all: usize) {
        if all == 0 {
            return;
        }
        let shown = self.fit(examples, MOST_FAULT_BYTES);
        let mut document = left_out(shown.len(), all, "faults");
        document.hint(CHECK_HINT);
        self.section("faults", "Faults", &document);
        self.drawing("faults", shown.into());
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
            printable_json(self.data.into()),
        );
        shell::REPORT.wrap(title, &body)
    }
}

/// Says so if only the first `shown` of `all` are on the page.
pub fn left_out(shown: usize, all: usize, things: &str) -> Document {
    let mut document = Document::default();
    if shown < all {
        document.text(format!("The first {shown} of {all} {things}; the rest are left out."));
    }
    document
}
