//! What a server says about how it wants to be asked: in its statuses, its errors and its OpenAPI.

use super::Heard;
use super::request::{Carrier, Key, Role, Sent};
use super::{marks, openapi};
use crate::game::Rules;
use crate::text;
use regex::Regex;
use serde_json::Value;
use std::sync::LazyLock;

const MAX_KEYS: usize = 10;
const ROUTES: [(&str, Carrier); 8] = [
    ("POST", Carrier::Json),
    ("GET", Carrier::Query),
    ("POST", Carrier::Form),
    ("POST", Carrier::Bare),
    ("POST", Carrier::Query),
    ("PUT", Carrier::Json),
    ("PUT", Carrier::Form),
    ("PATCH", Carrier::Json),
];
/// The routes from this index on are tried only when those before them are ruled out.
const RARE_ROUTES: usize = 4;

#[derive(Debug, Clone, PartialEq)]
pub struct Hints {
    rules: Rules,
    routes: Vec<(&'static str, Carrier)>,
    /// Those that have had an answer other than "no such route".
    known_methods: Vec<&'static str>,
    /// A name whose meaning is unclear has no role.
    keys: Vec<(String, Option<Role>)>,
    /// Those of `keys` that go in the query whatever the body holds.
    in_query: Vec<String>,
    /// The spellings of the marks that the server has used.
    pub marks: Vec<[Value; 2]>,
    /// The server has listed all of its keys.
    pub are_complete: bool,
}

impl Hints {
    pub fn new(rules: Rules) -> Hints {
        let (known_methods, keys, in_query, marks) = Default::default();
        Hints {
            rules,
            routes: ROUTES.into(),
            known_methods,
            keys,
            in_query,
            marks,
            are_complete: false,
        }
    }

    pub fn routes(&self) -> Vec<(&'static str, Carrier)> {
        let is_common = |route: &&(&str, Carrier)| ROUTES[..RARE_ROUTES].contains(route);
        let common: Vec<_> = self.routes.iter().filter(is_common).copied().collect();
        if common.is_empty() { self.routes.clone() } else { common }
    }

    pub fn knows(&self, name: &str) -> bool {
        self.keys.iter().any(|(known, _)| known == name)
    }

    /// The known keys, once for each that may be the board's. Never empty.
    pub fn key_sets(&self) -> Vec<Vec<Key>> {
        let with_board = |board: Option<&String>| -> Vec<Key> {
            // Two unclear names, such as `maxi` and `mini`, are likelier two sides than one twice.
            let mut sides = [Role::Either, Role::Counterpart].into_iter();
            let mut keys = Vec::new();
            for (name, role) in &self.keys {
                let role = match role {
                    Some(role) => role.clone(),
                    None if Some(name) == board => Role::Board,
                    None => sides.next().unwrap_or(Role::Either),
                };
                keys.push(Key {
                    name: name.clone(),
                    role,
                    is_in_query: self.in_query.contains(name),
                });
            }
            keys
        };
        let mut sets = Vec::new();
        if !self.keys.iter().any(|(_, role)| *role == Some(Role::Board)) {
            let unclear = self.keys.iter().filter(|(_, role)| role.is_none());
            sets.extend(unclear.map(|(name, _)| with_board(Some(name))));
        }
        sets.push(with_board(None));
        sets
    }

    /// `heard` is the response to `sent`, or else to the usual request of `board`.
    pub fn learn(&mut self, sent: Option<&Sent<'_>>, heard: &Heard) {
        let usual = ["X", "O"].map(Value::from);
        let as_board = Sent { method: "GET", carrier: Carrier::Query, keys: &[], marks: &usual };
        let &Sent { method, carrier, keys: sent, marks: sent_marks } = sent.unwrap_or(&as_board);
        // Letters are tried early anyway, and a word such as `player` may well be a key.
        for pair in marks::words().skip(2) {
            let is_named = !sent_marks.contains(&pair[1]) && marks::is_shown(&pair[1], &heard.text);
            if is_named && pair[1] != "0" && !self.marks.contains(&pair) {
                self.marks.push(pair);
            }
        }
        match heard.status {
            404 | 405 | 501 if !self.known_methods.contains(&method) => {
                return self.routes.retain(|route| route.0 != method);
            }
            415 => self.routes.retain(|&route| route != (method, carrier)),
            _ if !self.known_methods.contains(&method) => self.known_methods.push(method),
            _ => {}
        }
        let json: Value = serde_json::from_str(&heard.text).unwrap_or_default();
        if let Some(details) = json["detail"].as_array() {
            return self.learn_from_details(method, details);
        }
        let mut names = Vec::new();
        match &json {
            Value::Object(fields) => {
                for (key, value) in fields {
                    let text = value.as_str().map_or_else(|| value.to_string(), String::from);
                    // Django REST framework lists the complaints under each field's name.
                    if value.is_array() && text.contains("This field is required") {
                        names.push(key.clone());
                    }
                    names.extend(missing_names(&text));
                }
            }
            _ => names = missing_names(&heard.text),
        }
        for name in names.iter().filter(|name| !sent.iter().any(|key| key.name == **name)) {
            self.add_key(name, &Value::Null);
        }
    }

    /// FastAPI's 422 says what is missing, and whether from the query or the body.
    fn learn_from_details(&mut self, method: &str, details: &[Value]) {
        let is_missing =
            |detail: &&Value| detail["type"].as_str().is_some_and(|it| it.ends_with("missing"));
        for detail in details.iter().filter(is_missing) {
            let (is_in_query, name) = (detail["loc"][0] == "query", detail["loc"][1].as_str());
            if let Some(name) = name {
                self.add_key(name, &Value::Null);
                if is_in_query && self.knows(name) && !self.in_query.iter().any(|it| it == name) {
                    self.in_query.push(name.into());
                }
            }
            if !is_in_query {
                self.routes.retain(|route| route.0 != method || route.1 != Carrier::Query);
            }
        }
        let is_board =
            |(name, role): &(String, _)| *role == Some(Role::Board) && self.in_query.contains(name);
        if self.keys.iter().any(is_board) {
            self.routes.retain(|route| route.0 != method || route.1 == Carrier::Query);
        }
    }

    pub fn read_openapi(&mut self, text: &str, path: &str) {
        let Some(operation) = openapi::operation(text, path) else { return };
        (self.routes, self.keys, self.are_complete) = (vec![operation.route], Vec::new(), true);
        for (name, schema) in operation.in_body.iter().chain(&operation.in_query) {
            self.add_key(name, schema);
        }
        self.in_query = operation.in_query.into_iter().map(|(name, _)| name).collect();
    }

    /// `schema` is the key's JSON Schema, or null.
    fn add_key(&mut self, name: &str, schema: &Value) {
        if !is_word(name) || self.knows(name) || self.keys.len() == MAX_KEYS {
            return;
        }
        let lower = name.to_lowercase();
        let has = |words: &str| words.split(' ').any(|word| lower.contains(word));
        let choices = schema["enum"].as_array().and_then(|choices| choices.last());
        let fixed = |value: Value| {
            let given = choices.filter(|it| it.is_number() || it.as_str().is_some_and(is_word));
            Some(Role::Fixed(given.cloned().unwrap_or(value)))
        };
        let is_number = schema["type"] == "integer" || schema["type"] == "number";
        let role = if has("size width height dimension") || lower == "n" {
            fixed(self.rules.size.cols().into())
        } else if has("board grid state cell square tile matrix field") || schema["type"] == "array"
        {
            Some(Role::Board)
        } else if has("opponent human user enemy")
            || (has("player") && has("symbol mark")) && !has("ai bot comp")
        {
            Some(Role::Opponent)
        } else if has("turn mark symbol side computer bot ai_ aip ais current next")
            || lower == "ai"
        {
            Some(Role::Own)
        } else if has("player") {
            Some(Role::Either)
        } else if schema.get("default").is_some() {
            return;
        } else if has("depth") || (is_number && has("difficulty level")) {
            fixed(9.into())
        } else if has("difficulty level mode") || choices.is_some() {
            fixed("hard".into())
        } else {
            None
        };
        self.keys.push((name.into(), role));
    }
}

/// Only such text from a server goes into a request or a roster.
fn is_word(text: &str) -> bool {
    (1..=40).contains(&text.len())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
}

/// As in `KeyError: 'grid'`, `missing field "grid"` and `grid is required`.
fn missing_names(message: &str) -> Vec<String> {
    static MISSING: LazyLock<Regex> = LazyLock::new(|| {
        let before = r#"(?:missing|keyerror|provide|undefined (?:array key|index))\W{1,4}"#;
        let filler = r"(?:(?:the|an?|required|query|form|json|key|field|parameter|param|argument|property)\W{1,4})*";
        let after =
            r"\W{1,3}(?:(?:is|key|field|parameter|param|property) ){0,2}(?:required|missing)";
        let pattern = format!(r"(?i-u){before}{filler}(\w{{2,40}})|(\w{{2,40}}){after}");
        text::pattern(&pattern.replace(r"\W", "[ -/:-@\\[-^`]"))
    });
    let is_filler = |name: &&str| {
        ["is", "are", "or", "key", "field", "fields", "parameter", "parameters", "data", "error"]
            .contains(&name.to_lowercase().as_str())
    };
    let found = MISSING.captures_iter(message).filter_map(|groups| groups.get(1).or(groups.get(2)));
    found
        .map(|name| name.as_str())
        .filter(|name| !is_filler(name))
        .take(3)
        .map(uncapitalised)
        .collect()
}

/// "Board is required" means `board`.
fn uncapitalised(name: &str) -> String {
    name[..1].to_lowercase() + &name[1..]
}
