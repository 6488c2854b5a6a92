//! How an HTTP bot is asked and how its reply is read. The presets are values of this one type.

use super::{Preset, Template};
use regex::Regex;
use serde_json::Value;

/// A placeholder in an address or a body.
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

impl Slot {
    pub const NAMED: &[(&str, Slot)] = &[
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

impl MoveSlot {
    pub const NAMED: &[(&str, MoveSlot)] = &[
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

#[derive(Debug, Clone)]
pub struct Symbols {
    pub empty: Value,
    /// X's and O's, or if `is_relative` the bot's own and its opponent's.
    pub marks: [Value; 2],
    pub is_relative: bool,
}

/// Where in a reply the move is. Strings are JSON pointers.
#[derive(Debug, Clone)]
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
    Pattern(Regex),
}

#[derive(Debug, Clone)]
pub struct Dialect {
    pub default_path: &'static str,
    /// Added to an address that does not itself show the position.
    pub query: &'static str,
    /// Also added then, on any board but the classic one.
    pub larger_query: &'static str,
    pub needs_square_board: bool,
    pub method: Option<String>,
    pub headers: Vec<(String, String)>,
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
    pub error: Option<Regex>,
}

impl Dialect {
    pub fn of(preset: Preset) -> Dialect {
        let item = |text: &str| Template::parse(text, MoveSlot::NAMED).expect("a preset is valid");
        let regex = |text: &str| Regex::new(text).expect("a preset is valid");
        let symbols = |marks: [&str; 2], is_relative: bool| Symbols {
            empty: " ".into(),
            marks: marks.map(Value::from),
            is_relative,
        };
        let board = Dialect {
            default_path: "/",
            query: "board=%7C{board}%7C",
            larger_query: "&size={size}&k={k}&turn={me}",
            needs_square_board: false,
            method: None,
            headers: Vec::new(),
            body: None,
            symbols: symbols(["X", "O"], false),
            move_item: item("{cell}"),
            move_separator: ",".into(),
            move_base: 0,
            selector: Selector::Whole,
            reply_base: None,
            error: None,
        };
        match preset {
            Preset::Board => board,
            Preset::Plain => Dialect {
                query: "board={board}",
                larger_query: "&size={size}&k={k}",
                symbols: symbols(["o", "x"], true),
                ..board
            },
            Preset::Tttm => Dialect {
                default_path: "/move",
                query: "gid={uuid}&size={width}&playing={me}&moves={moves}",
                larger_query: "",
                needs_square_board: true,
                move_item: item("{mark}-{row}-{col}"),
                move_separator: "_".into(),
                selector: Selector::Pattern(regex(
                    r"Move:(?<mark>[XO])-(?<row>-?[0-9]+)-(?<col>-?[0-9]+)",
                )),
                error: Some(regex("Error:")),
                ..board
            },
        }
    }
}
