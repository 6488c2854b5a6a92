//! Finds secrets in text, as they are or as JSON, HTML or a URL would spell them.

use super::{HIDDEN, Secrets};
use crate::text::from_bytes;
use aho_corasick::AhoCorasick;
use regex::bytes::{Captures, Regex};
use std::ops::Range;
use std::sync::LazyLock;

/// The last branch is an escape that is cut short. Backslashes pile up in JSON within JSON.
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?sx-u) \\{1,7}u([[:xdigit:]]{4}) | &\#[xX]([[:xdigit:]]{1,6}); | &\#(\d{1,7});
        | %([[:xdigit:]]{2}) | &(amp|lt|gt|quot|apos);
        | (?: \\{1,7}(?:u[[:xdigit:]]{0,3})? | &\#?\w{0,7} | %[[:xdigit:]]? )\z | \\{1,7}(.)";
    Regex::new(pattern).expect("it is valid")
});

#[derive(Debug, Clone, Default)]
pub struct Redactor {
    /// Sorted. Each is a key and its value, with the length of the key.
    patterns: Vec<(Vec<u8>, usize)>,
    finder: Option<AhoCorasick>,
}

impl Redactor {
    pub fn new<'a>(all: impl IntoIterator<Item = &'a Secrets>) -> Redactor {
        let mut patterns = Vec::new();
        for (key, value) in all.into_iter().flat_map(|secrets| &secrets.values) {
            let whole = format!("{key}{value}").into_bytes();
            patterns.push((unescape(&whole).0, unescape(key.as_bytes()).0.len()));
            patterns.push((whole, key.len()));
        }
        patterns.retain(|(text, key_length)| text.len() > *key_length);
        patterns.sort_unstable();
        patterns.dedup();
        let texts = patterns.iter().map(|(text, _)| text);
        let finder = (!patterns.is_empty()).then(|| AhoCorasick::new(texts).expect("they fit"));
        Redactor { patterns, finder }
    }

    pub fn hide(&self, text: &str) -> String {
        self.hide_part(text.as_bytes(), 0..text.len())
    }

    /// `bytes[part]` as text, also without the secrets that only reach into it.
    pub fn hide_part(&self, bytes: &[u8], part: Range<usize>) -> String {
        let (mut shown, mut done) = (Vec::new(), part.start);
        for secret in self.find(bytes) {
            if secret.end > done && secret.start < part.end {
                if secret.start >= done || shown.is_empty() {
                    shown.extend(&bytes[done..secret.start.max(done)]);
                    shown.extend(HIDDEN.as_bytes());
                }
                done = secret.end.min(part.end);
            }
        }
        shown.extend(&bytes[done..part.end]);
        from_bytes(&shown)
    }

    /// How much of a stream can be shown now. The rest may turn out to start a secret.
    pub fn settled_length(&self, bytes: &[u8]) -> usize {
        let Some(finder) = &self.finder else { return bytes.len() };
        let (text, starts) = unescape(bytes);
        let starts_secret = |&at: &usize| {
            let next = self.patterns.partition_point(|(pattern, _)| pattern[..] <= text[at..]);
            self.patterns.get(next).is_some_and(|(pattern, _)| pattern.starts_with(&text[at..]))
        };
        let hidden_until = self.find(bytes).iter().map(|secret| secret.end).max().unwrap_or(0);
        let ending = text.len().saturating_sub(finder.max_pattern_len())..text.len();
        let open = ending.filter(|&at| starts[at] >= hidden_until).find(starts_secret);
        starts[open.unwrap_or(text.len())].max(hidden_until)
    }

    /// In order of their starts.
    fn find(&self, bytes: &[u8]) -> Vec<Range<usize>> {
        let Some(finder) = &self.finder else { return Vec::new() };
        let values = |text| {
            let found = finder.find_overlapping_iter(text);
            found.map(|found| found.start() + self.patterns[found.pattern()].1..found.end())
        };
        let (text, starts) = unescape(bytes);
        let escaped = values(&text[..]).map(|value| starts[value.start]..starts[value.end]);
        let mut found: Vec<_> = values(bytes).chain(escaped).collect();
        found.sort_by_key(|secret| secret.start);
        found
    }
}

/// The text without escapes, and where in `bytes` each of its bytes, and its end, comes from.
fn unescape(bytes: &[u8]) -> (Vec<u8>, Vec<usize>) {
    let (mut text, mut starts, mut done, mut end) = (Vec::new(), Vec::new(), 0, bytes.len());
    for escape in ESCAPE.captures_iter(bytes) {
        let span = escape.get_match().range();
        let Some(meaning) = meaning(&escape) else {
            end = span.start;
            break;
        };
        text.extend(bytes[done..span.start].iter().chain(&meaning));
        starts.extend((done..span.start).chain(std::iter::repeat_n(span.start, meaning.len())));
        done = span.end;
    }
    text.extend(&bytes[done..end]);
    starts.extend(done..=end);
    // A form writes a space as `+`.
    (text.into_iter().map(|byte| if byte == b'+' { b' ' } else { byte }).collect(), starts)
}

fn meaning(escape: &Captures<'_>) -> Option<Vec<u8>> {
    let (group, found) = (1..escape.len()).find_map(|group| Some((group, escape.get(group)?)))?;
    let number = |radix| u32::from_str_radix(&from_bytes(found.as_bytes()), radix).unwrap_or(0);
    let character = |code| char::from_u32(code).unwrap_or_default().to_string().into_bytes();
    Some(match (group, found.as_bytes()) {
        (1 | 2, _) => character(number(16)),
        (3, _) => character(number(10)),
        (4, _) => vec![number(16) as u8],
        (_, b"amp") => b"&".into(),
        (_, b"lt") => b"<".into(),
        (_, b"gt") => b">".into(),
        (_, b"quot") => b"\"".into(),
        (_, b"apos") => b"'".into(),
        (_, b"n") => b"\n".into(),
        (_, itself) => itself.into(),
    })
}
