//! Each bot's score against each other bot.

use crate::report::document::{Document, Tone};
use crate::report::layout::{self, INDENT, PAGE_WIDTH, Style};
use crate::report::table::Table;
use crate::score::summary::Summary;
use crate::text::printable;
use std::collections::HashMap;

/// As many as fit the page at two columns each.
const MAX_BOTS: usize = 30;
const ITSELF: &str = "\\";
const NEVER_MET: &str = ".";

/// One bot's score against another, over both seats.
#[derive(Clone, Copy, Default, serde::Serialize)]
pub struct Score {
    half_points: u64,
    games: u64,
}

pub fn document(summary: &Summary) -> Document {
    let mut document = Document::default();
    let names: Vec<_> = summary.standings.iter().take(MAX_BOTS).map(|bot| &*bot.name).collect();
    if names.len() < 3 || summary.games == 0 {
        return document;
    }
    let scores = scores(summary, &names);
    let table = in_points(&names, &scores);
    document.heading(Tone::Plain, "Cross table");
    if summary.standings.len() > MAX_BOTS {
        document.text(format!("Among the first {MAX_BOTS} of {} bots.", summary.standings.len()));
    }
    if table.fits_the_page() {
        document.hint("Points of the row's bot against the column's.");
        document.table(table);
    } else {
        document.hint("The row's share of the points against the column, in tenths; + is all.");
        document.figure(in_tenths(&names, &scores));
    }
    document
}

/// A row for each of `names`, with a score against each of them.
pub fn scores(summary: &Summary, names: &[&str]) -> Vec<Vec<Score>> {
    let places: HashMap<&str, usize> = names.iter().copied().zip(0..).collect();
    let mut scores = vec![vec![Score::default(); names.len()]; names.len()];
    for pairing in summary.pairings.iter() {
        if let (Some(&x), Some(&o)) = (places.get(&*pairing.x), places.get(&*pairing.o)) {
            for (row, column, wins) in [(x, o, pairing.x_wins), (o, x, pairing.o_wins)] {
                scores[row][column].half_points += u64::from(2 * wins + pairing.ties);
                scores[row][column].games += u64::from(pairing.games);
            }
        }
    }
    scores
}

fn cell(scores: &[Vec<Score>], row: usize, column: usize, show: fn(Score) -> String) -> String {
    match scores[row][column] {
        _ if row == column => ITSELF.into(),
        Score { games: 0, .. } => NEVER_MET.into(),
        score => show(score),
    }
}

fn in_points(names: &[&str], scores: &[Vec<Score>]) -> Table {
    let points = |score: Score| format!("{:.1}", score.half_points as f64 / 2.0);
    let table = Table::default().figures("", 1..=names.len()).words("Bot", names);
    (0..names.len()).fold(table, |table, column| {
        let cells = (0..names.len()).map(|row| cell(scores, row, column, points));
        table.figures(&(column + 1).to_string(), cells)
    })
}

/// One character a cell, under column numbers that are written downwards.
fn in_tenths(names: &[&str], scores: &[Vec<Score>]) -> String {
    let tenths = |score: Score| match score.half_points * 5 / score.games {
        10 => Style::GREEN.paint("+"),
        tenths @ 6.. => Style::GREEN.paint(&tenths.to_string()),
        tenths @ ..4 => Style::RED.paint(&tenths.to_string()),
        tenths => tenths.to_string(),
    };
    let room = PAGE_WIDTH - INDENT.len() - "30 ".len() - 2 * names.len();
    let labels: Vec<_> = names.iter().map(|name| layout::clip(&printable(name), room)).collect();
    let margin = labels.iter().map(|label| layout::width(label)).max().unwrap_or(0) + "30 ".len();
    let line = |label: &str, cell: &dyn Fn(usize) -> String| {
        let cells: String = (0..names.len()).map(|column| format!(" {}", cell(column))).collect();
        (layout::pad(label, margin) + &cells).trim_end().to_owned()
    };
    let heading = [0, 1].map(|digit| {
        Style::BOLD.paint(&line("", &|column| format!("{:2}", column + 1)[digit..=digit].into()))
    });
    let rows = labels.iter().enumerate().map(|(row, label)| {
        line(&format!("{:2} {label}", row + 1), &|column| cell(scores, row, column, tenths))
    });
    heading.into_iter().chain(rows).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_clean_sweep_is_a_plus() {
        let score = |half_points| Score { half_points, games: 50 };
        let scores = [
            vec![score(0), score(100), score(99)],
            vec![score(0), score(0), Score::default()],
            vec![score(1), Score::default(), score(0)],
        ];
        let shown = layout::unstyled(&in_tenths(&["a", "b", "c"], &scores));
        assert_eq!(shown, "\n     1 2 3\n 1 a \\ + 9\n 2 b 0 \\ .\n 3 c 0 . \\");
    }
}
