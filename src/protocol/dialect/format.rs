//! How an HTTP bot is asked and how its reply is read. The presets are values of this one type.

use super::template::{Placeholder, Template};
use crate::game::Size;
use regex::Regex;
use serde_json::Value;
use std::fmt;

/// A placeholder in an address, a header or a body.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    Board,
    Cells,
    Rows,
    Me,
    Opponent,
    Moves,
    Uuid,
    Game,
    Size,
    Height,
    Width,
    K,
}

impl Placeholder for Slot {
    const NAMED: &[(&str, Slot)] = &[
        ("board", Slot::Board),
        ("cells", Slot::Cells),
        ("rows", Slot::Rows),
        ("me", Slot::Me),
        ("opponent", Slot::Opponent),
        ("moves", Slot::Moves),
        ("uuid", Slot::Uuid),
        ("game", Slot::Game),
        ("size", Slot::Size),
        ("height", Slot::Height),
        ("width", Slot::Width),
        ("k", Slot::K),
    ];
}

impl Slot {
    pub fn shows_position(self) -> bool {
        matches!(self, Slot::Board | Slot::Cells | Slot::Rows | Slot::Moves)
    }
}

/// A placeholder in one item of `{moves}`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MoveSlot {
    Mark,
    Cell,
    Layer,
    Row,
    Col,
    /// The column as a letter.
    Letter,
    RowLetter,
}

impl Placeholder for MoveSlot {
    const NAMED: &[(&str, MoveSlot)] = &[
        ("mark", MoveSlot::Mark),
        ("cell", MoveSlot::Cell),
        ("layer", MoveSlot::Layer),
        ("row", MoveSlot::Row),
        ("col", MoveSlot::Col),
        ("letter", MoveSlot::Letter),
        ("row_letter", MoveSlot::RowLetter),
    ];
}

/// How the values of placeholders go into a body.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Json,
    Form,
    Text,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Symbols {
    pub empty: Value,
    /// X's and O's, or if `is_relative` the bot's own and its opponent's.
    pub marks: [Value; 2],
    pub is_relative: bool,
}

/// Where in a reply the move is. Strings are JSON pointers.
#[derive(Debug, Clone, PartialEq)]
pub enum Selector {
    /// The reply is a board and nothing else.
    Whole,
    Board(String),
    Cell(String),
    Point {
        layer: Option<String>,
        row: String,
        col: String,
    },
    Pattern(Pattern),
}

#[derive(Debug, Clone)]
pub struct Pattern(pub Regex);

impl PartialEq for Pattern {
    fn eq(&self, other: &Pattern) -> bool {
        self.0.as_str() == other.0.as_str()
    }
}

/// What the keys of a roster entry say.
#[derive(Debug, Clone, PartialEq)]
pub struct Dialect {
    pub method: Option<&'static str>,
    pub headers: Vec<(String, Template<Slot>)>,
    pub body: Option<(Template<Slot>, Encoding)>,
    pub symbols: Symbols,
    pub move_item: Template<MoveSlot>,
    pub move_separator: String,
    /// What the history counts from.
    pub move_base: i64,
    pub selector: Selector,
    /// What the reply counts from, if the user said.
    pub reply_base: Option<i64>,
    /// Replies that mean `refused`.
    pub error: Option<Pattern>,
}

/// The keys as a roster has them, but for `headers`, which may hold secrets.
impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = |text: &str| toml::Value::from(text).to_string();
        let symbol = |symbol: &Value| match symbol {
            Value::String(symbol) => text(symbol),
            _ => format!("{{ json = {} }}", text(&symbol.to_string())),
        };
        if let Some(method) = self.method {
            writeln!(f, "method = {}", text(method))?;
        }
        if let Some((body, _)) = &self.body {
            writeln!(f, "body = {}", text(&body.to_string()))?;
        }
        let [a, b] = if self.symbols.is_relative { ["own", "opponent"] } else { ["x", "o"] };
        let (empty, [first, second]) =
            (symbol(&self.symbols.empty), self.symbols.marks.each_ref().map(symbol));
        writeln!(f, "symbols = {{ empty = {empty}, {a} = {first}, {b} = {second} }}")?;
        let (item, separator) = (text(&self.move_item.to_string()), text(&self.move_separator));
        writeln!(
            f,
            "moves = {{ item = {item}, separator = {separator}, base = {} }}",
            self.move_base
        )?;
        let key = |key: &str, value: &str| format!("{key} = {}", text(value));
        let mut reply = match &self.selector {
            Selector::Whole => Vec::new(),
            Selector::Board(pointer) => vec![key("board", pointer)],
            Selector::Cell(pointer) => vec![key("cell", pointer)],
            Selector::Point { layer, row, col } => layer
                .iter()
                .map(|layer| key("layer", layer))
                .chain([key("row", row), key("col", col)])
                .collect(),
            Selector::Pattern(pattern) => vec![key("pattern", pattern.0.as_str())],
        };
        reply.extend(self.reply_base.map(|base| format!("base = {base}")));
        reply.extend(self.error.as_ref().map(|error| key("error", error.0.as_str())));
        writeln!(f, "reply = {{ {} }}", reply.join(", "))
    }
}

/// The dialects that need no roster.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Preset {
    Board,
    Plain,
    Tttm,
}

impl Preset {
    pub const NAMED: [(&str, Preset); 3] =
        [("board", Preset::Board), ("plain", Preset::Plain), ("tttm", Preset::Tttm)];

    /// What an address in this preset starts with.
    pub fn prefix(self) -> String {
        Preset::NAMED[1..]
            .iter()
            .filter(|named| named.1 == self)
            .map(|named| format!("{}+", named.0))
            .collect()
    }

    /// Its own rule for a board, where that is not ours.
    pub fn own_k(self, size: Size) -> Option<usize> {
        (self == Preset::Tttm
            && size.is_flat()
            && matches!((size.rows(), size.cols()), (5, 5) | (7, 7)))
        .then_some(4)
    }

    pub fn default_path(self) -> &'static str {
        if self == Preset::Tttm { "/move" } else { "/" }
    }

    /// Added to an address that does not itself show the position; the second on any board but
    /// the classic one.
    pub fn queries(self) -> [&'static str; 2] {
        match self {
            Preset::Board => ["board=%7C{board}%7C", "&size={size}&k={k}&turn={me}"],
            Preset::Plain => ["board={board}", "&size={size}&k={k}"],
            Preset::Tttm => ["gid={uuid}&size={width}&playing={me}&moves={moves}", ""],
        }
    }

    pub fn dialect(self) -> Dialect {
        let pattern = |text: &str| Pattern(Regex::new(text).expect("a preset is valid"));
        let symbols = |marks: [&str; 2], is_relative: bool| Symbols {
            empty: " ".into(),
            marks: marks.map(Value::from),
            is_relative,
        };
        let board = Dialect {
            method: None,
            headers: Vec::new(),
            body: None,
            symbols: symbols(["X", "O"], false),
            move_item: Template::lenient("{cell}"),
            move_separator: ",".into(),
            move_base: 0,
            selector: Selector::Whole,
            reply_base: None,
            error: None,
        };
        match self {
            Preset::Board => board,
            Preset::Plain => Dialect { symbols: symbols(["o", "x"], true), ..board },
            Preset::Tttm => Dialect {
                move_item: Template::lenient("{mark}-{row}-{col}"),
                move_separator: "_".into(),
                selector: Selector::Pattern(pattern(
                    r"Move:(?<mark>[XO])-(?<row>-?[0-9]+)-(?<col>-?[0-9]+)",
                )),
                error: Some(pattern("Error:")),
                ..board
            },
        }
    }
}
