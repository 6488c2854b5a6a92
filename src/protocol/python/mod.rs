//! `python:FILE[:FUNCTION]`: a plain function, run by a small program of ours that speaks in lines.

use super::stream::{Conversation, Limits, Line, LineEnd, Lines, Reuse};
use super::{Answer, Failure, Protocol, board, malformed};
use crate::game::notation::{board_text, parse_point};
use crate::game::{Position, Rules, Variant};
use crate::record::FaultKind;
use serde_json::json;

pub const PROTOCOL: Protocol = Protocol {
    name: "python",
    transports: &["exec:"],
    keys: &["coordinates"],
    variants: Variant::ALL,
    is_loaded_at_start: true,
    outlives_faults: true,
    lines: Some(Lines {
        line_end: LineEnd::Lf,
        reuse: Reuse::Stateless,
        farewell: "",
        converse: |seat| {
            Box::new(Caller { rules: seat.rules, order: seat.options.coordinates, asked: None })
        },
        respond: None,
    }),
    ..Protocol::BASE
};

/// The command that runs a function. `-B` keeps Python from writing `__pycache__` beside it.
pub fn command(file: &str, function: Option<&str>) -> Vec<String> {
    let environment =
        ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().find_map(|name| std::env::var(name).ok());
    let python = environment.map_or("python3".into(), |folder| format!("{folder}/bin/python"));
    let host = concat!("-c", include_str!("host.py"));
    let words = [python.as_str(), "-B", "-u", host, file].into_iter().chain(function);
    words.map(String::from).collect()
}

struct Caller {
    rules: Rules,
    order: super::Coordinates,
    asked: Option<Position>,
}

impl Conversation for Caller {
    fn greet(&self, out: &mut Vec<u8>, _is_reused: bool) {
        out.extend(b"hello\n");
    }

    fn ask(&mut self, out: &mut Vec<u8>, position: &Position, limits: &Limits, _: bool) {
        let size = position.size();
        let question = json!({
            "board": board_text(position.cells(), '.'),
            "mark": position.turn().letter(),
            "size": [size.layers(), size.rows(), size.cols()],
            "k": self.rules.k,
            "rules": self.rules.variant,
            "legal": position.legal_moves(),
            "last": position.moves().last(),
            "seconds": limits.for_this_move().map(|limit| limit.as_secs_f64()),
        });
        out.extend(format!("{question}\n").as_bytes());
        self.asked = Some(position.clone());
    }

    fn read(&mut self, line: &[u8]) -> Line {
        self.answer(&String::from_utf8_lossy(line)).map_or_else(Line::Bad, Line::Answer)
    }
}

impl Caller {
    fn answer(&self, line: &str) -> Result<Answer, Failure> {
        let no_move = || malformed("returned something that is no cell, pair or board");
        let (kind, value) = line.split_once(' ').ok_or_else(no_move)?;
        match (kind, &self.asked) {
            ("number", Some(position)) => super::numbered_move(position, value).ok_or_else(no_move),
            ("point", _) => (parse_point(self.rules.size, value))
                .map(|point| Answer::Point(self.order.to_row_first(point)))
                .ok_or_else(no_move),
            ("board", _) => board::read(value.as_bytes(), self.rules.size),
            ("raised", _) => Err(FaultKind::Refused.because("raised an exception").into()),
            _ => Err(no_move()),
        }
    }
}
