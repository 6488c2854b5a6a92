//! The words of an HTML page, since an error page starts with more markup than anyone reads.

use crate::text::pattern;
use regex::Regex;
use std::sync::LazyLock;

/// `None` unless `body` is a page with words, or a warning as PHP writes them.
pub fn text_of(body: &[u8]) -> Option<String> {
    static PAGE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)^[\s\x{feff}]*<(?:!doctype|!--|\?xml|html|head|title|meta|style|body|h1|br />)",
        )
    });
    static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?is)<style.*?(?:</style>|$)|<script.*?(?:</script>|$)|<!--.*?-->|<[^>]*>")
    });
    let html = String::from_utf8_lossy(body);
    if !PAGE.is_match(&html) {
        return None;
    }
    let text = MARKUP.replace_all(&html, " ");
    let words =
        html_escape::decode_html_entities(&text).split_whitespace().collect::<Vec<_>>().join(" ");
    (!words.is_empty()).then_some(words)
}
