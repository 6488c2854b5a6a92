//! A CSV file in which single cells can be replaced, while every other byte stays as it is.
//!
//! A CSV library would write the file anew, and does not say where in it a cell lies.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use std::collections::BTreeMap;
use std::ops::Range;

pub const SEPARATORS: [u8; 3] = [b',', b';', b'\t'];

pub struct Sheet {
    /// Without a byte order mark. A file in UTF-16 is held as UTF-8.
    bytes: Vec<u8>,
    /// What the byte order mark says, if there is one.
    marked: Option<&'static Encoding>,
    pub separator: u8,
    spans: Vec<Vec<Range<usize>>>,
    /// Each cell without its quotes and outer spaces.
    pub rows: Vec<Vec<String>>,
    /// The row, from 0, in which a quote opens and never closes.
    pub open_quote: Option<usize>,
}

impl Sheet {
    pub fn read(file: &[u8], separator: u8) -> Sheet {
        let (marked, start) = Encoding::for_bom(file).unzip();
        let bytes = match marked {
            Some(wide) if wide != UTF_8 => wide.decode(file).0.as_bytes().to_vec(),
            _ => file[start.unwrap_or(0)..].to_vec(),
        };
        let encoding = if str::from_utf8(&bytes).is_ok() { UTF_8 } else { WINDOWS_1252 };
        let (spans, is_open) = spans(&bytes, separator);
        let cell = |span: &Range<usize>| {
            let text = encoding.decode_without_bom_handling(&bytes[span.clone()]).0;
            match text.trim().strip_prefix('"').and_then(|it| it.strip_suffix('"')) {
                Some(inner) => inner.replace("\"\"", "\"").trim().to_string(),
                None => text.trim().into(),
            }
        };
        let rows = spans.iter().map(|row| row.iter().map(cell).collect()).collect();
        Sheet {
            open_quote: is_open.then(|| spans.len() - 1),
            bytes,
            marked,
            separator,
            spans,
            rows,
        }
    }

    pub fn cell(&self, row: usize, column: usize) -> &str {
        self.rows[row].get(column).map_or("", String::as_str)
    }

    /// The file with these numbers, by row, in one column.
    pub fn with(&self, column: usize, numbers: &BTreeMap<usize, String>) -> Vec<u8> {
        let (mut out, mut copied) = (Vec::new(), 0);
        for (&row, number) in numbers {
            let spans = &self.spans[row];
            let end = spans.last().map_or(0, |last| last.end);
            let span = spans.get(column).cloned().unwrap_or(end..end);
            out.extend(&self.bytes[copied..span.start]);
            out.extend(vec![self.separator; (column + 1).saturating_sub(spans.len())]);
            let is_quoted = self.bytes[span.clone()].starts_with(b"\"")
                || number.as_bytes().contains(&self.separator);
            let quote = if is_quoted { "\"" } else { "" };
            out.extend(format!("{quote}{number}{quote}").bytes());
            copied = span.end;
        }
        out.extend(&self.bytes[copied..]);
        let wide = |unit: fn(u16) -> [u8; 2]| {
            format!("\u{feff}{}", String::from_utf8_lossy(&out))
                .encode_utf16()
                .flat_map(unit)
                .collect()
        };
        match self.marked {
            Some(encoding) if encoding == UTF_16LE => wide(u16::to_le_bytes),
            Some(encoding) if encoding == UTF_16BE => wide(u16::to_be_bytes),
            Some(_) => ["\u{feff}".as_bytes(), &out].concat(),
            None => out,
        }
    }
}

/// Where each cell lies, and whether the file ends inside quotes.
fn spans(bytes: &[u8], separator: u8) -> (Vec<Vec<Range<usize>>>, bool) {
    let (mut rows, mut row, mut start) = (Vec::new(), Vec::new(), 0);
    // A quote is special only in a cell that begins with one.
    let (mut is_inside, mut is_quoted, mut is_blank) = (false, false, true);
    for (at, &byte) in bytes.iter().enumerate() {
        if byte == b'"' && (is_quoted || is_blank) {
            (is_inside, is_quoted, is_blank) = (!is_inside, true, false);
        } else if byte == b'\n' && at == start && at > 0 && bytes[at - 1] == b'\r' {
            start += 1;
        } else if !is_inside && [separator, b'\r', b'\n'].contains(&byte) {
            row.push(start..at);
            (start, is_quoted, is_blank) = (at + 1, false, true);
            if byte != separator {
                rows.push(std::mem::take(&mut row));
            }
        } else {
            is_blank &= byte == b' ';
        }
    }
    row.push(start..bytes.len());
    rows.push(row);
    (rows, is_inside)
}
