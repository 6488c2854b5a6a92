//! Output for programs: JSON and CSV that are also safe on a terminal and in a spreadsheet.

use crate::score::summary::Summary;
use crate::text::{is_unsafe, printable};
use serde::Serialize;
use std::io::{self, Write};

/// Indented JSON, ending in a newline.
pub fn json(value: &impl Serialize) -> String {
    let mut json = Vec::new();
    write_json(&mut json, value).expect("reports have only string keys, and this goes to memory");
    String::from_utf8_lossy(&json).into_owned()
}

/// Piece by piece, since the pairings of a large tournament make many megabytes.
pub fn write_json(mut out: impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(Escaping(&mut out), value)?;
    out.write_all(b"\n")
}

/// Relies on `serde_json` never splitting a character between two writes.
struct Escaping<W>(W);

impl<W: Write> Write for Escaping<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (piece, needs_escape) = (String::from_utf8_lossy(bytes), |c| c != '\n' && is_unsafe(c));
        if piece.contains(needs_escape) {
            self.0.write_all(escape_json(&piece, needs_escape).as_bytes())?;
        } else {
            self.0.write_all(bytes)?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Writes characters as `\uXXXX`. Only those that JSON allows nowhere but in a string may be picked.
pub fn escape_json(json: &str, needs_escape: impl Fn(char) -> bool) -> String {
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        if needs_escape(c) {
            escaped.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// Rows of equal length under their titles. Text from outside goes through `csv_text` first.
pub fn csv<const N: usize>(
    titles: impl IntoIterator<Item = &'static str>,
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    Vec::from_iter(titles).join(",") + "\n" + &csv_rows(rows)
}

pub fn csv_rows<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        writer.write_record(row).expect("rows are equally long and go to memory");
    }
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}

/// Text that no spreadsheet takes for a formula.
pub fn csv_text(text: &str) -> String {
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    format!("{guard}{}", printable(text))
}

pub fn standings_csv(summary: &Summary) -> String {
    let titles = "rank,name,games,wins,ties,losses,forfeits,points,share,elo,elo_error,\
                  median_ms,p99_ms,slowest_ms";
    let rounded = |value: Option<f64>, decimals: usize| {
        value.map(|value| format!("{value:.decimals$}")).unwrap_or_default()
    };
    let rows = summary.standings.iter().zip(&summary.move_times).map(|(standing, times)| {
        [
            standing.rank.to_string(),
            csv_text(&standing.name),
            standing.results.games.to_string(),
            standing.results.wins.to_string(),
            standing.results.ties.to_string(),
            standing.results.losses.to_string(),
            standing.results.forfeits.to_string(),
            format!("{:.1}", standing.points),
            rounded(standing.share, 4),
            rounded(standing.elo, 1),
            rounded(standing.elo_error, 1),
            rounded(times.median_ms, 3),
            rounded(times.p99_ms, 3),
            rounded(times.slowest_ms, 3),
        ]
    });
    csv(titles.split(','), rows)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::test_data::{self, HOSTILE_NAMES};

    #[test]
    fn json_reads_back_exactly_and_holds_no_control_character() {
        let text = json(&HOSTILE_NAMES);
        assert!(!text.contains(['\x1b', '\x7f', '\u{9b}', '\u{202e}']), "{text}");
        assert_eq!(serde_json::from_str::<Vec<String>>(&text).unwrap(), HOSTILE_NAMES);
    }

    #[test]
    fn a_name_stays_one_csv_field_and_is_no_formula() {
        let text = standings_csv(&test_data::summary(&["=1+1", "a,\"b\"\n", " @c", "-d"]));
        let mut reader = csv::Reader::from_reader(text.as_bytes());
        let names: Vec<_> = reader.records().map(|row| row.unwrap()[1].to_owned()).collect();
        assert_eq!(names, ["'=1+1", "a,\"b\"\\n", "' @c", "'-d"]);
    }
}
