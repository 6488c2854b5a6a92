//! The ways in which one function might be called, the likeliest first.

use super::names::{Role, is_whose_turn, role};
use crate::protocol::dialect::{Symbols, Template};
use crate::protocol::function::{Contents, Description, Function, Parameter};
use serde_json::{Map, Value, json};

const MAX_ARGUMENT_LISTS: usize = 8;

/// A way of writing the board and the marks.
#[derive(Debug, Clone)]
pub struct Spelling {
    pub layout: &'static str,
    pub symbols: Symbols,
}

pub struct Candidates<'a> {
    contents: &'a Contents,
    function: &'a Function,
    /// Those that the function sees: its object's, or its module's.
    variables: &'a Map<String, Value>,
    cells: usize,
}

impl<'a> Candidates<'a> {
    pub fn new(contents: &'a Contents, function: &'a Function, cells: usize) -> Candidates<'a> {
        let variables = function.attributes.as_ref().unwrap_or(&contents.variables);
        Candidates { contents, function, variables, cells }
    }

    /// With X and O as they are on the board. `with_sides` gives the other ways for one that fits.
    pub fn spellings(&self) -> Vec<Spelling> {
        let mut spellings = Vec::new();
        if self.board_parameter().is_none() && self.board_variables().is_empty() {
            return spellings;
        }
        let (layouts, marks) = (self.layouts(), self.marks());
        for empty in self.empties() {
            for marks in &marks {
                let is_numbered = empty.as_str().is_some_and(|it| it.starts_with('{'));
                let suits = marks[0].is_string() || !(empty.is_string() || is_numbered);
                let symbols = Symbols::new(empty.clone(), marks.clone());
                let spelling =
                    |&layout: &&'static str| Spelling { layout, symbols: symbols.clone() };
                let fits_text = |it: &Spelling| {
                    it.layout != "\"{board}\"" || empty.as_str().is_some_and(|it| it.len() == 1)
                };
                if suits && !marks.contains(&empty) {
                    spellings.extend(layouts.iter().map(spelling).filter(fits_text));
                }
            }
        }
        spellings
    }

    /// A function may count the marks or be told its own, or it may know itself as one of them.
    pub fn with_sides(&self, spelling: &Spelling) -> Vec<Spelling> {
        let [first, second] = spelling.symbols.marks.clone();
        let as_own = |marks| Spelling {
            symbols: Symbols { marks, is_relative: true, ..spelling.symbols.clone() },
            ..spelling.clone()
        };
        let mut sides = vec![as_own([second.clone(), first.clone()]), as_own([first, second])];
        if let Some(own) = self.declared(Role::Me).filter(|it| spelling.symbols.marks.contains(it))
        {
            sides.retain(|it| it.symbols.marks[0] == *own);
        }
        sides.insert(0, spelling.clone());
        sides
    }

    /// Whether the file says which mark is the bot's.
    pub fn declares_own_mark(&self) -> bool {
        self.declared(Role::Me).is_some()
    }

    pub fn descriptions(&self, spelling: &Spelling) -> Vec<Description> {
        let quote = if spelling.symbols.marks[0].is_string() { "\"" } else { "" };
        let [me, opponent] = ["me", "opponent"].map(|side| format!("{quote}{{{side}}}{quote}"));
        let mut state: Vec<_> =
            self.board_variables().into_iter().map(|it| (it, spelling.layout)).collect();
        // A function that is given its mark has no use for a variable that holds it.
        let is_told = self.function.parameters.iter().any(|it| role(&it.name) == Role::Me);
        for name in self.unset_variables().filter(|_| !is_told) {
            match role(name) {
                _ if name.to_lowercase().contains("move") => {}
                _ if is_whose_turn(name) => {}
                Role::Me => state.push((name, &me)),
                Role::Opponent => state.push((name, &opponent)),
                Role::Either if state.iter().any(|(it, _)| role(it) == Role::Me) => {
                    state.push((name, &opponent))
                }
                _ => {}
            }
        }
        let is_mark = |it: &Value| it.is_null() || spelling.symbols.marks.contains(it);
        let turns = self.variables.iter().filter(|(name, it)| is_whose_turn(name) && is_mark(it));
        if !state.is_empty() {
            state.extend(turns.map(|(name, _)| (name.as_str(), me.as_str())));
        }
        let entries: Vec<String> =
            state.iter().map(|(name, it)| format!("\"{name}\": {it}")).collect();
        let state = (!entries.is_empty()).then(|| format!("{{{}}}", entries.join(", ")));
        let lists = |parameters, board| {
            argument_lists(parameters, board, spelling.layout, [&me, &opponent])
        };
        let new = lists(&self.function.new, None).into_iter().next().filter(|it| !it.is_empty());
        let describe = |args: String| {
            let mut description = Description::new(Template::lenient(&args));
            description.state = state.as_deref().map(Template::lenient);
            description.new = new.as_deref().map(Template::lenient);
            description.dialect.symbols = spelling.symbols.clone();
            description
        };
        lists(&self.function.parameters, self.board_parameter()).into_iter().map(describe).collect()
    }

    fn board_parameter(&self) -> Option<usize> {
        let with_role =
            |wanted| self.function.parameters.iter().position(|it| role(&it.name) == wanted);
        let is_required = |index: &usize| !self.function.parameters[*index].is_optional;
        with_role(Role::Board).or(with_role(Role::Unknown).filter(is_required))
    }

    /// Those that hold a board, or else are called one and have yet to.
    fn board_variables(&self) -> Vec<&'a str> {
        let holding = self.variables.iter().filter(|(_, value)| self.shape_of(value).is_some());
        let mut names: Vec<&str> = holding.map(|(name, _)| name.as_str()).collect();
        if names.iter().any(|name| role(name) == Role::Board) {
            names.retain(|name| role(name) == Role::Board);
        } else if names.is_empty() && self.board_parameter().is_none() {
            names.extend(self.unset_variables().filter(|name| role(name) == Role::Board));
        }
        names.truncate(2);
        names
    }

    fn unset_variables(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let is_blank =
            |value: &Value| [json!(null), json!(""), json!([]), json!({})].contains(value);
        let blank = self.variables.iter().filter(move |(_, it)| is_blank(it)).map(|(name, _)| name);
        let unset = self.function.attributes.is_none().then_some(&self.contents.unset);
        let mut names: Vec<&str> =
            blank.chain(unset.into_iter().flatten()).map(String::as_str).collect();
        // `player` is known only once the bot's own variable has been seen.
        names.sort_unstable_by_key(|name| (role(name) == Role::Either, *name));
        names.into_iter()
    }

    /// The layout of an empty board, and what its cells hold.
    fn shape_of(&self, value: &Value) -> Option<(&'static str, Value)> {
        let (layout, cells): (_, Vec<&Value>) = match value {
            Value::Object(items) if items.contains_key("1") => {
                ("{cells_by_number}", items.values().collect())
            }
            Value::Array(items) if items.len() == self.cells + 1 => {
                ("{cells_from_1}", items[1..].iter().collect())
            }
            Value::Array(items) if items.first()?.is_array() => {
                ("{rows}", items.iter().filter_map(Value::as_array).flatten().collect())
            }
            Value::Array(items) => ("{cells}", items.iter().collect()),
            _ => return None,
        };
        let counts_from = |first: usize, write: fn(usize) -> Value| {
            cells.iter().copied().cloned().eq((first..first + self.cells).map(write))
        };
        let empty = match () {
            () if cells.len() != self.cells || cells[0].is_array() || cells[0].is_object() => {
                return None;
            }
            () if cells.iter().all(|it| *it == cells[0]) => cells[0].clone(),
            () if counts_from(0, Value::from) => "{cell}".into(),
            () if counts_from(1, Value::from) => "{number}".into(),
            () if counts_from(0, |it| it.to_string().into()) => "{cell_text}".into(),
            () if counts_from(1, |it| it.to_string().into()) => "{number_text}".into(),
            () => return None,
        };
        Some((layout, empty))
    }

    fn own_shapes(&self) -> impl Iterator<Item = (&'static str, Value)> {
        self.board_variables()
            .into_iter()
            .filter_map(|name| self.shape_of(self.variables.get(name)?))
    }

    fn layouts(&self) -> Vec<&'static str> {
        let mut layouts: Vec<_> = self.own_shapes().map(|(layout, _)| layout).collect();
        if layouts.is_empty() {
            layouts =
                vec!["{cells}", "{rows}", "{cells_from_1}", "{cells_by_number}", "\"{board}\""];
        }
        if self.contents.has_numpy {
            layouts.extend(["{\"numpy\": {rows}}", "{\"numpy\": {cells}}"]);
        }
        distinct(layouts)
    }

    fn empties(&self) -> Vec<Value> {
        let own: Vec<Value> = self.own_shapes().map(|(_, empty)| empty).collect();
        if !own.is_empty() {
            return distinct(own);
        }
        let is_named =
            |name: &str| ["empty", "blank"].iter().any(|it| name.to_lowercase().contains(it));
        let named =
            self.contents.variables.iter().filter(|(name, it)| is_named(name) && is_plain(it));
        let in_file = [" ", "", "-", "_", ".", "*", "#"].into_iter().filter(|it| self.has_text(it));
        let numbered = ["{cell}", "{number}", "{number_text}", "{cell_text}"];
        let usual =
            [json!(null), json!(0), json!(" ")].into_iter().chain(numbered.map(Value::from));
        distinct(
            named.map(|(_, it)| it.clone()).chain(in_file.map(Value::from)).chain(usual).collect(),
        )
    }

    fn marks(&self) -> Vec<[Value; 2]> {
        let texts = [["X", "O"], ["x", "o"], ["X", "0"], ["x", "0"]];
        let in_file = texts.into_iter().filter(|pair| pair.iter().all(|it| self.has_text(it)));
        let mut marks: Vec<[Value; 2]> = in_file.map(|pair| pair.map(Value::from)).collect();
        let opponent = self.declared(Role::Opponent).or(self.declared(Role::Either));
        if let (Some(own), Some(other)) = (self.declared(Role::Me), opponent)
            && own != other
            && !marks.iter().any(|pair| pair.contains(own) && pair.contains(other))
        {
            marks.insert(0, [other.clone(), own.clone()]);
        }
        if marks.is_empty() {
            let is_lower = ["x", "o"].iter().any(|it| self.has_text(it));
            marks.push(if is_lower { ["x", "o"] } else { ["X", "O"] }.map(Value::from));
        }
        marks.extend([[1, -1], [1, 2]].map(|pair| pair.map(Value::from)));
        distinct(marks)
    }

    /// The mark in a variable such as `computer = "O"`.
    fn declared(&self, wanted: Role) -> Option<&'a Value> {
        let is_count = |name: &str| {
            ["score", "win", "count", "turn", "move"]
                .iter()
                .any(|it| name.to_lowercase().contains(it))
        };
        let is_mark = |value: &Value| match value {
            Value::String(text) => !text.trim().is_empty() && text.len() <= 8,
            other => other.as_i64().is_some_and(|it| it != 0 && it.abs() <= 2),
        };
        let mut variables = self.variables.iter().chain(&self.contents.variables);
        variables
            .find(|(name, it)| role(name) == wanted && is_mark(it) && !is_count(name))
            .map(|(_, it)| it)
    }

    fn has_text(&self, text: &str) -> bool {
        self.contents.texts.iter().any(|it| it == text)
    }
}

/// Every combination of the values that each parameter may want, as far as the limit.
fn argument_lists(
    parameters: &[Parameter],
    board: Option<usize>,
    layout: &str,
    [me, opponent]: [&str; 2],
) -> Vec<String> {
    let is_needed = |(index, it): (usize, &Parameter)| {
        !it.is_optional
            || Some(index) == board
            || [Role::Me, Role::Opponent, Role::Either].contains(&role(&it.name))
    };
    let given = parameters.iter().enumerate().rposition(is_needed).map_or(0, |last| last + 1);
    let has_own = parameters.iter().any(|it| role(&it.name) == Role::Me);
    let mut lists = vec![Vec::new()];
    for (index, parameter) in parameters[..given].iter().enumerate() {
        let values: &[&str] = match role(&parameter.name) {
            _ if Some(index) == board => &[layout],
            Role::Board => &[layout],
            Role::Me => &[me],
            Role::Opponent => &[opponent],
            Role::Either if has_own => &[opponent, me],
            Role::Either => &[me, opponent, "true", "1"],
            Role::Legal => &["{legal}"],
            Role::Depth => &["{free}", "0"],
            Role::Alpha => &["-1000000"],
            Role::Beta => &["1000000"],
            Role::Flag => &["true", "false"],
            Role::Unknown => &[me, opponent, "0"],
        };
        let longer = |list: Vec<_>| values.iter().map(move |value| [&list[..], &[*value]].concat());
        lists = lists.into_iter().flat_map(longer).take(MAX_ARGUMENT_LISTS).collect();
    }
    lists.iter().map(|list| list.join(", ")).collect()
}

fn is_plain(value: &Value) -> bool {
    !(value.is_array() || value.is_object())
}

fn distinct<T: PartialEq>(items: Vec<T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}
