//! `python:FILE[:FUNCTION]` and `js:FILE[:FUNCTION]`: a plain function, run by a small program of
//! ours. That host answers a greeting with what the file defines, and a call with its outcome.

mod calling;
mod contents;

pub use calling::{Calling, Description, Outcome, Request, Trial, Way, as_list};
pub use contents::{Contents, Function, Parameter};

use super::stream::{Conversation, Limits, Line, LineEnd, Lines, Reuse};
use super::{Protocol, malformed};
use crate::game::{Position, Variant};
use std::cell::OnceCell;
use std::path::Path;
use std::rc::Rc;

pub const PYTHON: Protocol = Protocol {
    name: "python",
    transports: &["exec:"],
    keys: &["coordinates", "args"],
    variants: Variant::ALL,
    is_function: true,
    lines: Some(Lines {
        line_end: LineEnd::Lf,
        reuse: Reuse::Stateless,
        farewell: "",
        converse: |seat| {
            let calling = seat.options.calling.clone();
            Box::new(Caller { calling, game: seat.game, asked: None, shown: None })
        },
        respond: None,
    }),
    ..Protocol::BASE
};

pub const JAVASCRIPT: Protocol = Protocol { name: "js", ..PYTHON };

pub const GREETING: &[u8] = b"hello\n";

/// The command that runs a function. `-B` keeps Python from writing `__pycache__` beside it.
pub fn python_command(file: &str, function: Option<&str>) -> Vec<String> {
    let environment =
        ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().find_map(|name| std::env::var(name).ok());
    let python = environment.map_or("python3".into(), |folder| {
        // On Windows, those of `venv` and of conda.
        let places = ["Scripts/python.exe", "python.exe"].map(|it| format!("{folder}/{it}"));
        let found = places.into_iter().find(|place| Path::new(place).is_file());
        found.unwrap_or(format!("{folder}/bin/python"))
    });
    // The host imports its loader, which is not on the disk either.
    let [loader, host] =
        [include_str!("referee_loader.py"), include_str!("host.py")].map(serde_json::Value::from);
    let start = format!(
        "-cimport sys, types\n\
         loader = sys.modules['referee_loader'] = types.ModuleType('referee_loader')\n\
         exec({loader}, vars(loader))\nexec({host})"
    );
    let words = [python.as_str(), "-B", "-u", &start, file].into_iter().chain(function);
    words.map(String::from).collect()
}

pub fn node_command(file: &str, function: Option<&str>) -> Vec<String> {
    let host = concat!("--eval=", include_str!("host.js"));
    ["node", host, "--", file].into_iter().chain(function).map(String::from).collect()
}

struct Caller {
    calling: Rc<OnceCell<Calling>>,
    game: u64,
    asked: Option<(Position, Request)>,
    /// What the last call returned, as its language writes it.
    shown: Option<String>,
}

impl Conversation for Caller {
    fn greet(&self, out: &mut Vec<u8>, _is_reused: bool) {
        out.extend(GREETING);
    }

    fn ask(&mut self, out: &mut Vec<u8>, position: &Position, limits: &Limits, _: bool) {
        let Some(calling) = self.calling.get() else { return };
        let request = calling.request(position, self.game, limits);
        out.extend(request.line());
        (self.asked, self.shown) = (Some((position.clone(), request)), None);
    }

    fn read(&mut self, line: &[u8]) -> Line {
        let outcome = serde_json::from_slice::<Outcome>(line).ok();
        let (Some(outcome), Some(calling), Some((position, _))) =
            (outcome, self.calling.get(), &self.asked)
        else {
            return Line::Bad(malformed("returned something that could not be read"));
        };
        self.shown.clone_from(&outcome.shown);
        calling.answer(&outcome, position).map_or_else(Line::Bad, Line::Answer)
    }

    fn in_own_terms(&self) -> Option<(String, Option<String>)> {
        let (calling, (_, request)) = (self.calling.get()?, self.asked.as_ref()?);
        Some((request.as_code(calling.is_python), self.shown.clone()))
    }
}
