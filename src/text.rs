//! Text from outside, made safe to show, and the small phrases that messages share.

use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};
use regex::Regex;
use std::borrow::Cow;
use std::fmt::{Display, Write};
use std::io::ErrorKind;
use std::path::is_separator;
use std::sync::LazyLock;
use std::time::Duration;

/// Characters that move the cursor, start an escape sequence, reorder text or are invalid in XML.
pub fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(c, '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// One line of plain text, with every unsafe character written as an escape.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if is_unsafe(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    Cow::Owned(shown)
}

/// At most `most` characters, ending in an ellipsis if some were cut.
pub fn shorten(text: &str, most: usize) -> Cow<'_, str> {
    if text.chars().nth(most).is_none() {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.chars().take(most.saturating_sub(1)).chain(['…']).collect())
}

/// A short, safe, quoted excerpt for use inside a sentence.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", printable(&shorten(text, 80)))
}

/// For a pattern that is part of the program, and so known to be valid.
pub fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// The last that is not blank.
pub fn last_line(text: &str) -> Option<&str> {
    text.lines().rfind(|line| !line.trim().is_empty())
}

/// In lower case: `api` and `key` for `apiKey` or `API_KEY`.
pub fn words_in_name(name: &str) -> impl Iterator<Item = String> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| pattern("[A-Z]?[a-z]+|[A-Z]+"));
    WORD.find_iter(name).map(|word| word.as_str().to_lowercase())
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Bytes as text, keeping those that are not UTF-8 visible as `\xNN`.
pub fn from_bytes(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02x}");
        }
    }
    text
}

/// The start and the end of a long text, in about `most` bytes.
pub fn without_middle(text: &str, most: usize) -> Cow<'_, str> {
    if text.len() <= most {
        return text.into();
    }
    let boundary = |from: usize| (from..).find(|&at| text.is_char_boundary(at)).unwrap_or(from);
    let (start, end) = (boundary(most / 2), boundary(text.len() - most / 2));
    format!(
        "{}\n[… {} bytes left out …]\n{}",
        &text[..start],
        end.saturating_sub(start),
        &text[end..]
    )
    .into()
}

/// Encodes a value, so that it arrives unchanged from any part of a URL or a form.
pub fn encode_value(value: &str) -> String {
    const RESERVED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    utf8_percent_encode(value, RESERVED).collect()
}

/// Encodes what cannot stand in a request line. `%` can, so an encoded URL stays as it is.
pub fn encode_for_url(text: &str) -> String {
    const NOT_IN_URL: &AsciiSet = &CONTROLS
        .add(b' ')
        .add(b'"')
        .add(b'<')
        .add(b'>')
        .add(b'\\')
        .add(b'^')
        .add(b'`')
        .add(b'{')
        .add(b'|')
        .add(b'}');
    utf8_percent_encode(text, NOT_IN_URL).to_string()
}

/// As it stands between the quotes of a JSON string.
pub fn in_json_string(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    quoted[1..quoted.len() - 1].into()
}

/// A key as one step of a JSON pointer.
pub fn in_json_pointer(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

/// `key = value`, as in a roster.
pub fn toml_key(key: &str, value: impl Into<toml::Value>) -> String {
    format!("{key} = {}", value.into())
}

/// So that a roster takes nothing in it for a variable.
pub fn escape_variables(text: &str) -> String {
    text.replace("${", "$${")
}

/// `1 game`, `2 games`.
pub fn count<N: Display + PartialEq + From<u8>>(number: N, noun: &str) -> String {
    let ending = if number == N::from(1) { "" } else { "s" };
    format!("{number} {noun}{ending}")
}

/// A duration to about three digits: `87µs`, `20.3ms`, `5s`.
pub fn duration(time: Duration) -> String {
    let micros = time.as_secs_f64() * 1e6;
    let (value, unit) = match micros {
        ..999.5 => return format!("{micros:.0}µs"),
        ..999_500.0 => (micros / 1e3, "ms"),
        _ => (micros / 1e6, "s"),
    };
    let decimals = usize::from(value < 10.0) + usize::from(value < 100.0);
    let digits = format!("{value:.decimals$}");
    let digits =
        if decimals > 0 { digits.trim_end_matches('0').trim_end_matches('.') } else { &digits };
    format!("{digits}{unit}")
}

/// An error as the end of a sentence: "connection refused".
pub fn reason(error: &std::io::Error) -> String {
    let text = match error.kind() {
        // Windows has a long sentence for each.
        ErrorKind::ConnectionRefused => "connection refused".into(),
        ErrorKind::AddrInUse => "address already in use".into(),
        _ => error.to_string().to_lowercase(),
    };
    text.split(" (os error").next().unwrap_or_default().trim_end_matches('.').into()
}

/// The end of a message about an unknown word: the nearest known one, or all of them.
pub fn suggestion(word: &str, known: &[&str]) -> String {
    let word = word.to_lowercase();
    let distance = |other: &&&str| strsim::damerau_levenshtein(&word, &other.to_lowercase());
    match known.iter().min_by_key(distance) {
        Some(nearest) if distance(&nearest) <= 1 + word.len() / 6 => {
            format!("did you mean `{nearest}`?")
        }
        _ => format!("use one of: {}", shorten(&known.join(", "), 400)),
    }
}

/// The words of a command, or `None` if a quote is left open. Quotes group words as in a POSIX
/// shell. Where paths are written with backslashes, a backslash escapes nothing.
pub fn split_command(command: &str) -> Option<Vec<String>> {
    /// No command can hold it.
    const STAND_IN: &str = "\0";
    if !is_separator('\\') {
        return shlex::split(command);
    }
    let words = shlex::split(&command.replace('\\', STAND_IN))?;
    Some(words.iter().map(|word| word.replace(STAND_IN, "\\")).collect())
}

/// A word that `split_command` reads back unchanged.
pub fn quote_word(word: &str) -> String {
    let is_plain =
        |c: char| c.is_ascii_alphanumeric() || is_separator(c) || "_-+=:,.@%".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.into()
    } else if is_separator('\\') {
        // `cmd` knows only double quotes.
        format!("\"{}\"", word.replace('"', "\"'\"'\""))
    } else {
        shlex::try_quote(word).map(Cow::into_owned).unwrap_or_default()
    }
}

/// Words joined so that the user's shell reads them back unchanged.
pub fn shell_words<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    words.into_iter().map(|word| quote_word(&printable(word))).collect::<Vec<_>>().join(" ")
}

/// For people: `2026-01-31 09:30:00 UTC`.
pub fn moment(time: &str) -> String {
    time.replace('T', " ").replace('Z', " UTC")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_stay_text() {
        assert_eq!(printable("a\x1b[2J\n\u{202e}é"), "a\\u{1b}[2J\\n\\u{202e}é");
        assert_eq!(from_bytes(b"a\xff"), "a\\xff");
    }

    #[test]
    fn durations_keep_three_digits() {
        let shown = [87, 1_000, 20_340, 100_000, 999_999, 60_000_000]
            .map(|micros| duration(Duration::from_micros(micros)));
        assert_eq!(shown, ["87µs", "1ms", "20.3ms", "100ms", "1s", "60s"]);
    }

    #[test]
    fn shell_words_read_back() {
        let words = ["referee", "exec:a b", "$(x)", "it's", "", r"C:\my bots\", "say \"x\""];
        assert_eq!(split_command(&shell_words(words)).unwrap(), words);
    }
}
