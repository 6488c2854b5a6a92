//! Every way in which one reply can be read as a legal move.

use crate::game::{Cell, Mark, Position};
use crate::protocol::dialect::{Pattern, Reply, Selector, Symbols};
use crate::protocol::{Answer, Coordinates};
use crate::text;
use regex::Regex;
use serde_json::Value;
use std::sync::LazyLock;

const MAX_REPLY_BYTES: usize = 16 * 1024;
const MAX_PLACES: usize = 100;
const MAX_PATTERNS: usize = 6;

#[derive(Debug, Clone, PartialEq)]
pub struct Reading {
    pub reply: Reply,
    pub order: Coordinates,
    /// Of the arrays that it looks into, or the numbers on its line. A list of the free cells
    /// changes its length; a move does not.
    lengths: Vec<usize>,
}

/// A reading with the move that it gives, and the mark, where the reply shows one.
pub struct Read {
    pub reading: Reading,
    pub cell: Cell,
    pub mark: Option<Mark>,
}

/// A selector, and the lengths of the arrays that it looks into.
type Place = (Selector, Vec<usize>);

/// `is_in_lines`: the text is several lines, of which the first that can be read is the answer.
pub fn of(text: &str, symbols: &Symbols, position: &Position, is_in_lines: bool) -> Vec<Read> {
    if text.len() > MAX_REPLY_BYTES {
        return Vec::new();
    }
    let parts: Vec<&str> =
        if is_in_lines { text.lines().take(MAX_PLACES).collect() } else { vec![text] };
    let mut places = Vec::new();
    for part in parts.iter().rev() {
        match serde_json::from_str::<Value>(part) {
            Ok(json) => in_json(&json, "", &[], position.cells().len(), &mut places),
            Err(_) if is_in_lines => in_text(part, None, &[numbers_in(part)], &mut places),
            Err(_) => in_text(part, None, &[], &mut places),
        }
    }
    places.truncate(MAX_PLACES);
    let mut found: Vec<Read> = Vec::new();
    for reading in places.into_iter().flat_map(|place| variants(place, symbols)) {
        let answer = parts
            .iter()
            .find_map(|part| reading.reply.read(part, symbols, reading.order, position).ok());
        if let Some((cell, mark)) = answer.and_then(|answer| legal_move(position, &answer))
            && !found.iter().any(|other| other.reading == reading)
        {
            found.push(Read { reading, cell, mark });
        }
    }
    found
}

/// As `of`, but a reply that has a field for its move is not read from one such as `firstFree`.
pub fn of_move(text: &str, symbols: &Symbols, position: &Position, is_in_lines: bool) -> Vec<Read> {
    static MOVE: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(r#"(?i-u)"(?:(?:best|next|ai|bot|computer)_?)?move"\s*:\s*[-0-9\[{]"#)
    });
    static PLACE: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern("(?i-u)move|cell|index|pos|square|spot|action|row|col|/[xy]$")
    });
    let mut found = of(text, symbols, position, is_in_lines);
    if MOVE.is_match(text) {
        found.retain(|read| match &read.reading.reply.selector {
            Selector::Cell(pointer) | Selector::Point { row: pointer, .. } => {
                PLACE.is_match(pointer)
            }
            Selector::Pattern(Some(_), _) => false,
            _ => true,
        });
    }
    found
}

fn numbers_in(line: &str) -> usize {
    line.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty()).count()
}

fn in_json(value: &Value, pointer: &str, lengths: &[usize], cells: usize, places: &mut Vec<Place>) {
    let children: Vec<(String, &Value)> = match value {
        _ if places.len() >= MAX_PLACES => return,
        Value::String(text) => return in_text(text, Some(pointer), lengths, places),
        Value::Number(_) => return places.push((Selector::Cell(pointer.into()), lengths.into())),
        Value::Array(_)
            if leaves(value) >= cells && value[0].as_array().is_none_or(|it| it.len() < cells) =>
        {
            return places.push((Selector::Board(pointer.into()), lengths.into()));
        }
        Value::Array(items) => (0..).map(|index: usize| index.to_string()).zip(items).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(key, value)| (text::in_json_pointer(key), value)).collect()
        }
        _ => return,
    };
    let lengths: Vec<usize> =
        lengths.iter().copied().chain(value.as_array().map(Vec::len)).collect();
    let is_axis =
        |value: &Value| value.is_number() || value.as_str().is_some_and(|it| it.len() <= 2);
    let axes: Vec<&String> =
        children.iter().filter(|it| is_axis(it.1)).map(|it| &it.0).take(6).collect();
    for row in &axes {
        for col in axes.iter().filter(|col| *col != row) {
            let (row, col) = (format!("{pointer}/{row}"), format!("{pointer}/{col}"));
            places.push((Selector::Point { layer: None, row, col }, lengths.clone()));
        }
    }
    if value.as_array().is_some_and(|items| items.len() == 3) {
        places.push((Selector::Cell(pointer.into()), lengths.clone()));
    }
    for (key, child) in children {
        in_json(child, &format!("{pointer}/{key}"), &lengths, cells, places);
    }
}

fn leaves(value: &Value) -> usize {
    value.as_array().map_or(1, |items| items.iter().map(leaves).sum())
}

/// The text as a whole, and each number or pair of numbers in it, known by the words before it.
fn in_text(text: &str, pointer: Option<&str>, lengths: &[usize], places: &mut Vec<Place>) {
    static NUMBERS: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r"((?:[A-Za-z]+[ -/:-@\[]+){0,2}[A-Za-z]*[ -/:-@\[]*)[0-9]+([ -/:-~]{1,9}[0-9]+)?";
        text::pattern(pattern)
    });
    let whole = pointer.unwrap_or_default();
    places.push((Selector::Cell(whole.into()), lengths.into()));
    places.push((Selector::Board(whole.into()), lengths.into()));
    let mut patterns = Vec::new();
    for groups in NUMBERS.captures_iter(text) {
        let before = match &groups[1] {
            "" if groups.get(0).is_some_and(|whole| whole.start() == 0) => "^".into(),
            "" => continue,
            words => regex::escape(words).replace(r"\ ", " "),
        };
        match groups
            .get(2)
            .map(|second| second.as_str().trim_end_matches(|c: char| c.is_ascii_digit()))
        {
            Some(between) => {
                let between = regex::escape(between);
                patterns.push(format!(r"{before}(?<row>\d+){between}(?<col>\d+)"));
                patterns.push(format!(r"{before}(?<cell>\d+)"));
            }
            None if before != "^" => patterns.push(format!(r"{before}(?<cell>\d+)")),
            None => {}
        }
    }
    let known = places.iter().filter(|place| matches!(place.0, Selector::Pattern(..))).count();
    for pattern in
        patterns.iter().take(MAX_PATTERNS.saturating_sub(known)).flat_map(|it| Regex::new(it))
    {
        places
            .push((Selector::Pattern(pointer.map(String::from), Pattern(pattern)), lengths.into()));
    }
}

/// What a place leaves open: what it counts from, which axis is first, and how a board is written.
fn variants((selector, lengths): Place, symbols: &Symbols) -> Vec<Reading> {
    let plain = Reply::of(selector);
    let reading =
        |reply: Reply, order: Coordinates| Reading { reply, order, lengths: lengths.clone() };
    if let Selector::Board(_) = plain.selector {
        let with_empty = |empty: &str| Some(Symbols { empty: empty.into(), ..symbols.clone() });
        let replies = [
            plain.clone(),
            Reply { trailing: 1, ..plain.clone() },
            Reply { symbols: with_empty("+"), ..plain.clone() },
            Reply { symbols: with_empty("0"), ..plain },
        ];
        return replies.map(|reply| reading(reply, Coordinates::RowCol)).into();
    }
    // The pointers of a `Point` come in both orders already.
    let orders = match plain.selector {
        Selector::Point { .. } => &[Coordinates::RowCol][..],
        _ => &[Coordinates::RowCol, Coordinates::ColRow],
    };
    let bases = orders.iter().flat_map(|&order| [(None, order), (Some(1), order)]);
    bases.map(|(base, order)| reading(Reply { base, ..plain.clone() }, order)).collect()
}

/// A legal move that shows no mark but the mover's.
pub fn own_move(position: &Position, answer: &Answer) -> Option<Cell> {
    let (cell, mark) = legal_move(position, answer)?;
    mark.is_none_or(|mark| mark == position.turn()).then_some(cell)
}

/// Unlike the arbiter it lets the wrong mark pass, since who the bot is has yet to be found out.
pub fn legal_move(position: &Position, answer: &Answer) -> Option<(Cell, Option<Mark>)> {
    let (cell, mark) = match answer {
        Answer::Cell(number) => (usize::try_from(*number).ok()?, None),
        Answer::Point(point) => (position.size().cell(*point)?, None),
        Answer::Marked(..) => return None,
        Answer::Board(cells) => {
            let mut changed =
                (0..cells.len()).filter(|&cell| cells[cell] != position.cells()[cell]);
            let (Some(cell), None) = (changed.next(), changed.next()) else { return None };
            (cell, cells[cell])
        }
    };
    position.check(cell).is_ok().then_some((cell, mark))
}
