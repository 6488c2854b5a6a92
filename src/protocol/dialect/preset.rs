//! The dialects that need no roster.

use super::{Dialect, Encoding, Pattern, Reply, Selector, Symbols, Template};
use crate::game::{Rules, Size, Variant};
use crate::protocol::Unsupported;
use crate::text;
use serde_json::Value;

/// What Kaggle's runner sends to an agent at a URL.
const CONNECTX_BODY: &str = r#"{"action":"act","configuration":{"episodeSteps":1000,"actTimeout":2,"runTimeout":1200,"columns":{width},"rows":{height},"inarow":{k},"agentTimeout":60,"timeout":2},"environment":"connectx","state":{"observation":{"remainingOverageTime":60,"step":{ply},"board":{cells},"mark":{me}}}}"#;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Preset {
    Board,
    Plain,
    Tttm,
    ConnectX,
    Chat,
}

impl Preset {
    pub const NAMED: [(&str, Preset); 5] = [
        ("board", Preset::Board),
        ("plain", Preset::Plain),
        ("tttm", Preset::Tttm),
        ("connectx", Preset::ConnectX),
        ("chat", Preset::Chat),
    ];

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
        match self {
            Preset::Tttm => "/move",
            Preset::Chat => "/v1/chat/completions",
            _ => "/",
        }
    }

    pub fn variants(self) -> &'static [Variant] {
        if self == Preset::Tttm { &[Variant::Plain] } else { Variant::ALL }
    }

    /// Says why it cannot carry these rules, as the end of a sentence that starts with a bot's name.
    pub fn supports(self, rules: Rules) -> Result<(), Unsupported> {
        let size = rules.size;
        match self {
            Preset::Tttm if !(size.is_flat() && size.rows() == size.cols()) => {
                Err(Unsupported::NotSquare(size))
            }
            Preset::ConnectX if rules.variant != Variant::Gravity || rules.exact => {
                Err(Unsupported::ConnectX)
            }
            _ => Ok(()),
        }
    }

    /// Added to an address that does not itself show the position: the second on any board but the
    /// classic one, and the third under any rules but the plain ones.
    pub fn queries(self) -> [&'static str; 3] {
        let rules = "&rules={rules}&legal={legal}&last={last}";
        match self {
            Preset::Board => ["board=%7C{board}%7C", "&size={size}&k={k}&turn={me}", rules],
            Preset::Plain => ["board={board}", "&size={size}&k={k}", rules],
            Preset::Tttm => ["gid={uuid}&size={width}&playing={me}&moves={moves}", "", ""],
            Preset::ConnectX | Preset::Chat => [""; 3],
        }
    }

    pub fn dialect(self) -> Dialect {
        let pattern = |source: &str| Pattern(text::pattern(source));
        let symbols = |marks: [&str; 2], is_relative: bool| Symbols {
            is_relative,
            ..Symbols::new(" ".into(), marks.map(Value::from))
        };
        let board = Dialect {
            method: None,
            headers: Vec::new(),
            body: None,
            symbols: symbols(["X", "O"], false),
            move_item: Template::lenient("{cell}"),
            move_separator: ",".into(),
            move_base: 0,
            last_base: 0,
            replies: vec![Reply::of(Selector::Whole)],
            error: None,
            query: None,
            new_game: None,
            tell: None,
        };
        match self {
            Preset::Board => board,
            Preset::Plain => Dialect { symbols: symbols(["o", "x"], true), ..board },
            Preset::Tttm => Dialect {
                move_item: Template::lenient("{mark}-{row}-{col}"),
                move_separator: "_".into(),
                replies: vec![Reply::of(Selector::Pattern(
                    None,
                    pattern(r"Move:(?<mark>[XO])-(?<row>-?[0-9]+)-(?<col>-?[0-9]+)"),
                ))],
                error: Some(pattern("Error:")),
                ..board
            },
            Preset::ConnectX => Dialect {
                body: Some((Template::lenient(CONNECTX_BODY), Encoding::Json)),
                symbols: Symbols::new(0.into(), [1.into(), 2.into()]),
                replies: vec![Reply::of(Selector::Column("/action".into()))],
                error: Some(pattern(r#""action"\s*:\s*""#)),
                ..board
            },
            // The body is written by `protocol::chat`.
            Preset::Chat => Dialect {
                query: Some(Template::lenient("")),
                body: Some((Template::lenient("{}"), Encoding::Json)),
                ..board
            },
        }
    }
}
