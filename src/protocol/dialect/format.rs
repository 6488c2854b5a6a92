//! How an HTTP bot is asked and how its reply is read. The presets are values of this one type.

use super::Reply;
use super::template::{Placeholder, Template};
use regex::Regex;
use serde_json::Value;

/// A placeholder in an address, a header or a body.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    Board,
    Cells,
    Rows,
    /// Ten items on 3x3, of which the first is not used.
    CellsFrom1,
    CellsByNumber,
    Free,
    Me,
    Opponent,
    Moves,
    Uuid,
    Game,
    Size,
    Height,
    Width,
    K,
    Last,
    LastRow,
    LastCol,
    Ply,
    Legal,
    Rules,
}

impl Placeholder for Slot {
    const NAMED: &[(&str, Slot)] = &[
        ("board", Slot::Board),
        ("cells", Slot::Cells),
        ("rows", Slot::Rows),
        ("cells_from_1", Slot::CellsFrom1),
        ("cells_by_number", Slot::CellsByNumber),
        ("free", Slot::Free),
        ("me", Slot::Me),
        ("opponent", Slot::Opponent),
        ("moves", Slot::Moves),
        ("uuid", Slot::Uuid),
        ("game", Slot::Game),
        ("size", Slot::Size),
        ("height", Slot::Height),
        ("width", Slot::Width),
        ("k", Slot::K),
        ("last", Slot::Last),
        ("last_row", Slot::LastRow),
        ("last_col", Slot::LastCol),
        ("ply", Slot::Ply),
        ("legal", Slot::Legal),
        ("rules", Slot::Rules),
    ];
}

impl Slot {
    /// Those that depend on the order of the moves.
    pub const OF_HISTORY: [Slot; 4] = [Slot::Moves, Slot::Last, Slot::LastRow, Slot::LastCol];

    pub fn shows_position(self) -> bool {
        let lists = [Slot::Cells, Slot::Rows, Slot::CellsFrom1, Slot::CellsByNumber];
        lists.contains(&self) || matches!(self, Slot::Board | Slot::Moves)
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
    /// What stands between the cells of `{board}`.
    pub separator: String,
    /// How `{me}` and `{opponent}` write X and O, if not as the cells do.
    pub sides: Option<[Value; 2]>,
}

impl Symbols {
    pub fn new(empty: Value, marks: [Value; 2]) -> Symbols {
        Symbols { empty, marks, is_relative: false, separator: String::new(), sides: None }
    }

    /// What a free cell holds, which may be its own number.
    pub fn of_free_cell(&self, cell: usize) -> Value {
        match self.empty.as_str() {
            Some("{cell}") => cell.into(),
            Some("{number}") => (cell + 1).into(),
            Some("{cell_text}") => cell.to_string().into(),
            Some("{number_text}") => (cell + 1).to_string().into(),
            _ => self.empty.clone(),
        }
    }

    pub fn is_numbered(&self) -> bool {
        self.of_free_cell(0) != self.empty
    }
}

/// Where in a reply the move is. Strings are JSON pointers.
#[derive(Debug, Clone, PartialEq)]
pub enum Selector {
    /// The reply is a board and nothing else.
    Whole,
    Board(String),
    Cell(String),
    /// The move is the lowest free cell of this column.
    Column(String),
    Point {
        layer: Option<String>,
        row: String,
        col: String,
    },
    /// For the text at the pointer, or else the whole reply.
    Pattern(Option<String>, Pattern),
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
    /// Added to the address, in place of the preset's.
    pub query: Option<Template<Slot>>,
    pub body: Option<(Template<Slot>, Encoding)>,
    pub symbols: Symbols,
    pub move_item: Template<MoveSlot>,
    pub move_separator: String,
    /// What the history counts from.
    pub move_base: i64,
    /// What the opponent's last move counts from.
    pub last_base: i64,
    /// The shapes that a reply may have.
    pub replies: Vec<Reply>,
    /// Replies that mean `refused`.
    pub error: Option<Pattern>,
    pub new_game: Option<Call>,
    /// Hands over the opponent's move before the bot is asked for its own.
    pub tell: Option<Call>,
}

impl Dialect {
    pub fn keeps_the_game(&self) -> bool {
        self.new_game.is_some() || self.tell.is_some()
    }

    pub fn kept_names(&self) -> impl Iterator<Item = &str> {
        self.new_game.iter().flat_map(|call| &call.keep).map(|(name, _)| name.as_str())
    }
}

/// A further request to a server that keeps the game.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Call {
    pub method: &'static str,
    /// The bot's address, if none is given.
    pub path: Option<Template<Slot>>,
    pub body: Option<(Template<Slot>, Encoding)>,
    /// Names for values of the response, each with its JSON pointer.
    pub keep: Vec<(String, String)>,
    /// Where the first move is, if the bot makes it in this response.
    pub replies: Vec<Reply>,
}
