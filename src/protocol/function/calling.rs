//! How a function is called, and how its result is read.

use crate::game::{Cell, Look, Mark, Position, Rules};
use crate::protocol::dialect::{
    Dialect, Preset, Question, Reply, Selector, Slot, Symbols, Template,
};
use crate::protocol::stream::{Limits, Overage};
use crate::protocol::{Answer, Coordinates, Failure, malformed, numbered_move};
use crate::record::FaultKind;
use crate::text::{shorten, toml_key};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use std::borrow::Cow;
use std::time::Duration;

#[derive(Debug, Clone, PartialEq)]
pub struct Calling {
    pub function: String,
    pub way: Way,
    pub order: Coordinates,
    pub is_python: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Way {
    /// A list of rows, in which a free cell holds this, and any parameters that it names.
    Documented(Value),
    /// As Kaggle calls an agent.
    Agent,
    Described(Box<Description>),
}

/// What the keys of a roster entry say. Each template gives JSON.
#[derive(Debug, Clone, PartialEq)]
pub struct Description {
    pub args: Template<Slot>,
    /// An object of the variables to set before each call: the module's, or a method's object's.
    pub state: Option<Template<Slot>>,
    /// The arguments with which a method's object is made.
    pub new: Option<Template<Slot>>,
    /// Only its symbols and replies count.
    pub dialect: Dialect,
    /// The move is the mark that the function adds to its board, whatever it returns.
    pub in_place: bool,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Request {
    function: String,
    args: Vec<Value>,
    /// Given only to a function that has a parameter of that name.
    named: Map<String, Value>,
    new: Vec<Value>,
    state: Map<String, Value>,
    is_agent: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trial: Option<Trial>,
}

/// A call that is made only to find the format.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Trial {
    pub seed: usize,
    pub seconds: f64,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Outcome {
    pub returned: Value,
    pub shown: Option<String>,
    /// The exception's name. It is empty if the function asked for input or was stopped.
    pub raised: Option<String>,
    /// The variables that were set and the arguments, as they are after the call.
    pub boards: Vec<Value>,
}

impl Description {
    pub fn new(args: Template<Slot>) -> Description {
        let dialect = Preset::Board.dialect();
        Description { args, state: None, new: None, dialect, in_place: false }
    }

    /// `None` if some template does not give JSON.
    pub fn request(&self, question: &Question<'_>) -> Option<Request> {
        let text = |template| question.text(template, &self.dialect);
        let list = |template| serde_json::from_str(&format!("[{}]", text(template))).ok();
        let object = |template| serde_json::from_str(&text(template)).ok();
        Some(Request {
            args: list(&self.args)?,
            new: self.new.as_ref().map_or(Some(Vec::new()), list)?,
            state: self.state.as_ref().map_or(Some(Map::new()), object)?,
            ..Request::default()
        })
    }

    /// None, unless its `reply` says where the move is.
    fn replies(&self) -> &[Reply] {
        let replies = &self.dialect.replies;
        if replies[0].selector == Selector::Whole { &[] } else { replies }
    }
}

impl Calling {
    pub fn request(&self, position: &Position, game: u64, limits: &Limits) -> Request {
        let request = match &self.way {
            Way::Documented(empty) => documented_request(position, empty),
            Way::Agent => agents_request(position, limits),
            Way::Described(it) => it.request(&Question::new(position, game, 0)).unwrap_or_default(),
        };
        Request { function: self.function.clone(), ..request }
    }

    /// Kaggle's limits for these rules, if it is an agent.
    pub fn overage(&self, rules: Rules) -> Option<Overage> {
        (self.way == Way::Agent).then(|| kaggles_limits(rules))
    }

    pub fn answer(&self, outcome: &Outcome, position: &Position) -> Result<Answer, Failure> {
        let usual = |empty: Value| Cow::Owned(Symbols::new(empty, ["X".into(), "O".into()]));
        let (symbols, replies, in_place) = match &self.way {
            Way::Documented(empty) => (usual(empty.clone()), &[][..], false),
            Way::Agent => (usual(Value::Null), &[][..], false),
            Way::Described(it) => (Cow::Borrowed(&it.dialect.symbols), it.replies(), it.in_place),
        };
        let read = |reply: &Reply, value: &Value| {
            let text = as_list(value, position.cells().len()).to_string();
            reply.read(&text, &symbols, self.order, position)
        };
        let as_board = |value: &Value| read(&Reply::of(Selector::Board(String::new())), value);
        let is_changed = |it: &Answer| *it != Answer::Board(position.cells().into());
        let changed = || outcome.boards.iter().filter_map(|it| as_board(it).ok()).find(is_changed);
        // Such a function often ends its program, or asks for the next move, once it has moved.
        if in_place && let Some(board) = changed() {
            return Ok(board);
        }
        if let Some(name) = &outcome.raised {
            return Err(raised(name));
        }
        let answer = match &outcome.returned {
            _ if in_place => return Ok(Answer::Board(position.cells().into())),
            returned if !replies.is_empty() => {
                replies.iter().find_map(|it| read(it, returned).ok())
            }
            Value::Null => changed(),
            returned => self.plain_move(returned, position).or_else(|| as_board(returned).ok()),
        };
        answer.ok_or_else(|| malformed("returned something that is no cell, pair or board"))
    }

    /// A cell's number, or a point.
    fn plain_move(&self, value: &Value, position: &Position) -> Option<Answer> {
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let numbers: Vec<i64> = items.iter().map(Value::as_i64).collect::<Option<_>>()?;
        let point = match (&numbers[..], position.size().is_flat()) {
            ([number], _) => return numbered_move(position, &number.to_string()),
            (&[row, col], true) => [0, row, col],
            (&[layer, row, col], false) => [layer, row, col],
            _ => return None,
        };
        Some(Answer::Point(self.order.to_row_first(point)))
    }

    /// As lines of a roster entry.
    pub fn keys(&self) -> String {
        let key = |key: &str, text: String| toml_key(key, text) + "\n";
        let mut keys = key("function", self.function.clone());
        if let Way::Described(it) = &self.way {
            let templates =
                [("args", Some(&it.args)), ("state", it.state.as_ref()), ("new", it.new.as_ref())];
            keys.extend(
                templates.iter().filter_map(|(name, it)| Some(key(name, it.as_ref()?.to_string()))),
            );
            keys += &it.dialect.keys("").replace("reply = {  }\n", "");
            keys += if it.in_place { "in_place = true\n" } else { "" };
        }
        keys + self.order.roster_line()
    }
}

fn raised(name: &str) -> Failure {
    let is_name = name.chars().all(|c| c.is_alphanumeric() || c == '_');
    let message = match name {
        "" => "asked for input instead of moving".into(),
        _ if is_name => format!("raised {}", shorten(name, 60)),
        _ => "raised an exception".into(),
    };
    FaultKind::Refused.because(message).into()
}

/// A board that is numbered from 1, as a list or a dictionary, becomes a list of its cells.
pub fn as_list(value: &Value, cells: usize) -> Value {
    match value {
        Value::Array(items) if items.len() == cells + 1 => items[1..].into(),
        Value::Object(items) if items.len() == cells => items.values().cloned().collect(),
        _ => value.clone(),
    }
}

fn documented_request(position: &Position, empty: &Value) -> Request {
    let (size, me) = (position.size(), position.turn());
    let mark = |mark: Mark| Value::from(mark.letter().to_string());
    let nest =
        |items: Vec<Value>, length| items.chunks(length).map(Value::from).collect::<Vec<_>>();
    let cells = position.cells().iter().map(|cell| cell.map_or_else(|| empty.clone(), mark));
    let rows = nest(cells.collect(), size.cols());
    let point = |cell: Cell| Value::from(&size.point(cell)[usize::from(size.is_flat())..]);
    let named = [
        ("mark", mark(me)),
        ("player", mark(me)),
        ("opponent", mark(me.other())),
        ("legal", position.legal_moves().into_iter().map(point).collect()),
        ("last", position.moves().last().copied().map(point).into()),
        ("rules", position.rules().variant.to_string().into()),
        ("k", position.rules().k.into()),
    ];
    Request {
        args: vec![if size.is_flat() { rows } else { nest(rows, size.rows()) }.into()],
        named: named.into_iter().map(|(name, value)| (name.into(), value)).collect(),
        ..Request::default()
    }
}

/// Those of its ConnectX, and else of its tic-tac-toe.
fn kaggles_limits(rules: Rules) -> Overage {
    let [per_move, bank] = if rules.variant.look() == Look::Columns { [2, 60] } else { [1, 2] };
    Overage { per_move: Duration::from_secs(per_move), bank: Duration::from_secs(bank) }
}

fn agents_request(position: &Position, limits: &Limits) -> Request {
    let number = |cell: Option<Mark>| cell.map_or(0, |mark| 1 + u8::from(mark == Mark::O));
    let (size, usual) = (position.size(), kaggles_limits(position.rules()));
    let seconds = limits.for_this_move().unwrap_or(usual.per_move).as_secs_f64();
    let observation = json!({
        "board": position.cells().iter().map(|&cell| number(cell)).collect::<Vec<_>>(),
        "mark": number(Some(position.turn())),
        "step": position.moves().len(),
        "remainingOverageTime": limits.overage.unwrap_or(usual.bank).as_secs_f64(),
    });
    let configuration = json!({
        "rows": size.rows(),
        "columns": size.cols(),
        "inarow": position.rules().k,
        "actTimeout": seconds,
        "timeout": seconds,
        "agentTimeout": usual.bank.as_secs(),
        "runTimeout": 1200,
        "episodeSteps": 1000,
    });
    Request { args: vec![observation, configuration], is_agent: true, ..Request::default() }
}

impl Request {
    pub fn line(&self) -> Vec<u8> {
        let mut line = serde_json::to_vec(self).unwrap_or_default();
        line.push(b'\n');
        line
    }

    /// The call as the bot's author would write it.
    pub fn as_code(&self, is_python: bool) -> String {
        let code = |value: &Value| as_code(value, is_python);
        let state = self.state.iter().map(|(name, value)| format!("{name} = {}; ", code(value)));
        let args: Vec<String> = self.args.iter().map(code).collect();
        format!("{}{}({})", state.collect::<String>(), self.function, args.join(", "))
    }
}

fn as_code(value: &Value, is_python: bool) -> String {
    let code = |value: &Value| as_code(value, is_python);
    let entry = |(key, value): (&String, &Value)| match key.parse::<u32>() {
        Ok(number) => format!("{number}: {}", code(value)),
        Err(_) => format!("\"{key}\": {}", code(value)),
    };
    match value {
        Value::Null if is_python => "None".into(),
        Value::Bool(flag) if is_python => if *flag { "True" } else { "False" }.into(),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(code).collect::<Vec<_>>().join(", "))
        }
        Value::Object(items) => {
            format!("{{{}}}", items.iter().map(entry).collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}
