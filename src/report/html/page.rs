//! A report page under construction: its sections, and the data that its script draws.

use super::drawings::Dimensions;
use super::markup::{self, escape};
use super::payload::printable_json;
use super::template;
use crate::game::Rules;
use crate::record::Moment;
use crate::report::document::Document;
use crate::report::headline::Headline;
use crate::report::summary::faults::CHECK_HINT;
use crate::text;
use serde::Serialize;
use serde_json::Value;

/// Leaves room under 5 MB for the script, the styles and the notes on what was left out.
const MAX_BYTES: usize = 4_500_000;
const MAX_FAULT_BYTES: usize = 1_000_000;

struct Section {
    id: &'static str,
    title: &'static str,
    html: String,
}

pub struct Page {
    pub headline: Option<Headline>,
    /// The present moment, unless it is replaced.
    pub ended_at: Option<String>,
    /// The bot whose feedback it is.
    pub owner: Option<String>,
    sections: Vec<Section>,
    /// Members of a JSON object. As text they take a tenth of the memory of `Value`s.
    data: String,
    html_bytes: usize,
}

impl Page {
    pub fn new(rules: Rules) -> Page {
        let mut page = Page {
            headline: None,
            ended_at: Some(Moment::now().to_string()),
            owner: None,
            sections: Vec::new(),
            data: String::new(),
            html_bytes: 0,
        };
        page.drawing("size", Dimensions::from(rules));
        page
    }

    /// Adds a section of text and tables, unless the document is empty.
    pub fn section(&mut self, id: &'static str, title: &'static str, document: &Document) {
        self.section_at(self.next_place(), id, title, document);
    }

    /// The same for HTML in which all text has been escaped.
    pub fn section_of_markup(&mut self, id: &'static str, title: &'static str, html: String) {
        if !html.is_empty() {
            self.html_bytes += html.len();
            self.sections.push(Section { id, title, html });
        }
    }

    /// Where the next section would stand. One that takes all remaining room is added there later.
    pub fn next_place(&self) -> usize {
        self.sections.len()
    }

    pub fn section_at(
        &mut self,
        place: usize,
        id: &'static str,
        title: &'static str,
        document: &Document,
    ) {
        if !document.blocks.is_empty() {
            let html = markup::render(document);
            self.html_bytes += html.len();
            self.sections.insert(place, Section { id, title, html });
        }
    }

    /// Gives the script what to draw at the end of the section with this `id`.
    pub fn drawing(&mut self, id: &str, value: impl Serialize) {
        self.start_member(id);
        self.data += &printable_json(value);
    }

    /// The same for a list, an item at a time.
    pub fn drawings(&mut self, id: &str, items: impl Iterator<Item = impl Serialize>) {
        self.start_member(id);
        self.data.push('[');
        for (index, item) in items.enumerate() {
            if index > 0 {
                self.data.push(',');
            }
            self.data += &printable_json(item);
        }
        self.data.push(']');
    }

    /// How many of the first `items` fit in `max_bytes` and in the page.
    pub fn fit(&self, items: impl Iterator<Item = impl Serialize>, max_bytes: usize) -> usize {
        let mut room = max_bytes.min(MAX_BYTES.saturating_sub(self.html_bytes + self.data.len()));
        let mut fitting = 0;
        for item in items.map(printable_json) {
            let Some(left) = room.checked_sub(item.len() + 1) else { break };
            room = left;
            fitting += 1;
        }
        fitting
    }

    /// Adds the section of faults, with as many of these examples as fit.
    pub fn faults(
        &mut self,
        examples: impl Iterator<Item = Value> + Clone,
        all: usize,
        needs_check: bool,
    ) {
        if all == 0 {
            return;
        }
        let shown = self.fit(examples.clone(), MAX_FAULT_BYTES);
        let mut document = left_out(shown, all, "faults");
        if needs_check {
            document.hint(CHECK_HINT);
        } else {
            document.hint("The earliest of each kind is shown.");
        }
        self.section("faults", "Faults", &document);
        self.drawings("faults", examples.take(shown));
    }

    pub fn finish(self, title: &str, subtitle: &str) -> String {
        let link = |Section { id, title, .. }: &Section| format!("<a href=\"#{id}\">{title}</a>");
        let section = |Section { id, title, html }: &Section| {
            format!("<section id=\"{id}\">\n<h2>{title}</h2>\n{html}</section>\n")
        };
        let headline = self.headline.map(|it| markup::render(&it.document())).unwrap_or_default();
        let ended = self.ended_at.map(|it| format!(" · ended {}", escape(&text::moment(&it))));
        let ended = ended.unwrap_or_default();
        let before_data = format!(
            "<header>\n<h1>{}</h1>\n<p>{}{ended}</p>\n<div id=\"headline\">{headline}</div>\n<nav>{}</nav>\n</header>\n<main>\n\
             <noscript><p>The boards and charts need JavaScript.</p></noscript>\n{}</main>\n\
             <script id=\"data\" type=\"application/json\">{{",
            escape(title),
            escape(subtitle),
            self.sections.iter().map(link).collect::<String>(),
            self.sections.iter().map(section).collect::<String>(),
        );
        // The data is most of the page, so the rest is put around it without a copy.
        let mut body = self.data;
        body.insert_str(0, &before_data);
        template::REPORT.wrap(title, self.owner.as_deref(), body + "}</script>\n")
    }

    fn start_member(&mut self, id: &str) {
        let comma = if self.data.is_empty() { "" } else { "," };
        self.data += &format!("{comma}\"{id}\":");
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
