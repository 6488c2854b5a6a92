//! A knockout's bracket: a tree of its last rounds, and a table of every tie.

use crate::record::DecidedBy;
use crate::report::document::{Document, Tone};
use crate::report::layout::{self, INDENT, PAGE_WIDTH, Style};
use crate::report::table::Table;
use crate::score::knockout::{Knockout, Round, SideSummary, TieSummary};
use crate::text::printable;

/// More would leave too little room for a name.
const MAX_ROUNDS_DRAWN: usize = 4;
/// What a column of the tree takes besides its name: `─ `, ` ─` and a corner.
const JOINT_WIDTH: usize = 5;

pub const RULE: &str =
    "If two bots are level, the one with fewer forfeits goes through, or else the higher seed.";

pub fn document(knockout: &Knockout) -> Document {
    let mut document = Document::default();
    let rounds = &knockout.bracket;
    document.heading(Tone::Plain, "Bracket");
    document.hint(RULE);
    document.figure(tree(&rounds[rounds.len().saturating_sub(MAX_ROUNDS_DRAWN)..]));
    document.table(ties(rounds));
    document
}

fn ties(rounds: &[Round]) -> Table {
    let mut rows: Vec<[String; 5]> = Vec::new();
    for round in rounds {
        for tie in round.ties.iter().filter(|tie| tie.sides.iter().any(Option::is_some)) {
            let mut sides: Vec<&SideSummary> = tie.sides.iter().flatten().collect();
            sides.sort_by_key(|side| Some(&side.name) != tie.winner.as_ref());
            let label = |at: usize| {
                sides.get(at).map(|it| format!("{} ({})", it.name, it.seed)).unwrap_or_default()
            };
            let score = match sides[..] {
                [first, second] if tie.games > 0 => format!("{}-{}", first.points, second.points),
                _ => String::new(),
            };
            rows.push([round.name.clone(), label(0), score, label(1), reason(tie).into()]);
        }
    }
    let column = |at: usize| rows.iter().map(move |row| &row[at]);
    Table::default()
        .words("Round", column(0))
        .words("Bot (seed)", column(1))
        .figures("Score", column(2))
        .words("Against", column(3))
        .words("Decided by", column(4))
}

fn reason(tie: &TieSummary) -> &'static str {
    match tie.decided_by {
        Some(DecidedBy::Points) => "points",
        Some(DecidedBy::Forfeits) => "fewer forfeits",
        Some(DecidedBy::Seed) => "higher seed",
        Some(DecidedBy::Bye) => "a bye",
        None => "(not decided)",
    }
}

/// Each name has a line of its own, with the winner of a tie between its two bots.
fn tree(rounds: &[Round]) -> String {
    let name = |tie: &TieSummary, side: &Option<SideSummary>| match side {
        Some(side) => side.name.clone(),
        None if tie.decided_by == Some(DecidedBy::Bye) => "(bye)".into(),
        None => "?".into(),
    };
    let names = |round: &Round| -> Vec<String> {
        round.ties.iter().flat_map(|tie| tie.sides.iter().map(|side| name(tie, side))).collect()
    };
    let mut columns: Vec<Vec<String>> = rounds.iter().map(names).collect();
    let last = &rounds[rounds.len() - 1].ties[0];
    columns.push(vec![last.winner.clone().unwrap_or("?".into())]);

    let room = (PAGE_WIDTH - INDENT.len() - JOINT_WIDTH * rounds.len()) / columns.len();
    let mut lines = vec![String::new(); 2 * columns[0].len() - 1];
    for (depth, column) in columns.iter().enumerate() {
        let names: Vec<_> = column.iter().map(|it| layout::clip(&printable(it), room)).collect();
        let width = names.iter().map(|name| layout::width(name)).max().unwrap_or(0);
        let (lead, pitch) = (if depth == 0 { "" } else { "─ " }, 2 << depth);
        let blank = " ".repeat(layout::width(lead) + width + 2);
        for (row, line) in lines.iter_mut().enumerate() {
            // Counted from the upper name of its tie, with the lower name one pitch on.
            let offset = (row + 2 * pitch + 1 - pitch / 2) % (2 * pitch);
            let name = &names[row / pitch];
            let named = |corner: char| {
                format!("{lead}{name} {}{corner}", "─".repeat(width + 1 - layout::width(name)))
            };
            line.push_str(&match offset {
                0 if names.len() == 1 => format!("{lead}{}", Style::BOLD.paint(name)),
                _ if names.len() == 1 => String::new(),
                0 => named('┐'),
                _ if offset == pitch => named('┘'),
                _ if offset == pitch / 2 => format!("{blank}├"),
                _ if offset < pitch => format!("{blank}│"),
                _ => format!("{blank} "),
            });
        }
    }
    lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n")
}
