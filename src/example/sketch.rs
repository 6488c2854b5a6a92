//! Writes requests with placeholders as the keys of a roster entry, with variables for their secrets.

use super::ExampleError;
use super::board::text;
use super::request::{Body, Part, Request};
use crate::secrets::{is_credential, may_be_secret, variable_name};
use crate::text::{
    encode_for_url, encode_value, escape_variables, in_json_string, pattern, toml_key,
};
use regex::Regex;
use serde_json::Value;
use std::sync::LazyLock;

/// A string that starts with one of these is a template. In JSON, the second loses its quotes.
const STRING: char = '\u{e000}';
const BARE: char = '\u{e001}';

/// The referee sends its own, or they say nothing to a bot.
static NOISE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^(:|sec-|if-|accept-|proxy-)|^(host|user-agent|connection|content-(length|type)|transfer-encoding|cache-control|pragma|priority|dnt|te|upgrade-insecure-requests)$",
    )
});
/// A browser sends these whether or not the server wants them.
const OF_A_BROWSER: [&str; 4] = ["cookie", "origin", "referer", "accept"];

pub fn slot(template: &str, is_string: bool) -> Value {
    format!("{}{template}", if is_string { STRING } else { BARE }).into()
}

pub fn is_slot(text: &str) -> bool {
    text.starts_with([STRING, BARE])
}

/// An entry, but for its symbols and its reply.
#[derive(Debug, Clone, PartialEq)]
pub struct Sketch {
    pub ask: Request,
    pub tell: Option<Request>,
    pub new_game: Option<Request>,
    /// Names, each with its pointer into the response to `new_game`.
    pub keep: Vec<(String, String)>,
    pub last_base: i64,
    /// How the example writes the sides, if it names one.
    pub sides: Option<[Value; 2]>,
    /// It needs a move to answer, so it plays only O.
    pub is_second: bool,
    pub is_like_a_browser: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Variable {
    pub name: String,
    pub purpose: String,
    pub value: String,
}

impl Sketch {
    pub fn new(ask: Request, new_game: Option<Request>) -> Sketch {
        let (tell, keep, last_base, sides, is_second, is_like_a_browser) = Default::default();
        Sketch { ask, tell, new_game, keep, last_base, sides, is_second, is_like_a_browser }
    }

    pub fn has_browsers_headers(&self) -> bool {
        self.ask.headers.iter().any(|(name, _)| OF_A_BROWSER.contains(&&*name.to_lowercase()))
    }

    /// Its address, its keys and its secrets. These are variables named after `bot`, if that is given.
    pub fn write(
        &self,
        bot: Option<&str>,
    ) -> Result<(String, String, Vec<Variable>), ExampleError> {
        let mut writer = Writer { bot, variables: Vec::new() };
        let (target, body) = writer.request(&self.ask);
        let credentials = match &self.ask.user_and_password {
            Some((user, password)) if password.is_empty() => {
                format!("{}@", writer.secret("user", user, encode_value))
            }
            Some((user, password)) => format!(
                "{}:{}@",
                encode_value(user),
                writer.secret("password", password, encode_value)
            ),
            None => String::new(),
        };
        let address = self.ask.origin.replacen("://", &format!("://{credentials}"), 1) + &target;
        let mut keys = Vec::new();
        let is_sent = |(name, _): &&(String, String)| {
            !NOISE.is_match(name)
                && (self.is_like_a_browser || !OF_A_BROWSER.contains(&&*name.to_lowercase()))
        };
        let headers = self.ask.headers.iter().filter(is_sent);
        let headers: toml::Table = headers
            .map(|(name, value)| (name.clone(), writer.header(name, value).into()))
            .collect();
        keys.extend((!headers.is_empty()).then(|| toml_key("headers", headers)));
        keys.extend(
            self.new_game.iter().map(|it| format!("new_game = {}", writer.call(it, &self.keep))),
        );
        keys.extend(self.tell.iter().map(|it| format!("tell = {}", writer.call(it, &[]))));
        let implied = if body.is_some() { "POST" } else { "GET" };
        keys.extend((self.ask.method != implied).then(|| toml_key("method", &*self.ask.method)));
        keys.extend(body.map(|body| toml_key("body", body)));
        keys.extend(self.is_second.then(|| toml_key("seats", "o")));
        keys.extend((self.last_base != 0).then(|| toml_key("last_base", self.last_base)));
        static SHELL: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?:^| )\$\{?([A-Z_][A-Z0-9_]*)\}?$"));
        match writer.variables.iter().find_map(|it| SHELL.captures(&it.value)) {
            Some(groups) => Err(ExampleError::ShellVariable(groups[1].into())),
            None => {
                Ok((address, keys.iter().flat_map(|line| [line, "\n"]).collect(), writer.variables))
            }
        }
    }
}

struct Writer<'a> {
    bot: Option<&'a str>,
    variables: Vec<Variable>,
}

impl Writer<'_> {
    /// `escape` writes the value itself for the place where it stands.
    fn secret(&mut self, key: &str, value: &str, escape: impl Fn(&str) -> String) -> String {
        let mut name = variable_name(&format!("{}_{key}", self.bot.unwrap_or_default()));
        while self.variables.iter().any(|it| it.name == name && it.value != value) {
            name += "_2";
        }
        if self.variables.iter().all(|it| it.name != name) {
            self.variables.push(Variable {
                name: name.clone(),
                purpose: key.into(),
                value: value.into(),
            });
        }
        if self.bot.is_some() { format!("${{{name}}}") } else { escape_variables(&escape(value)) }
    }

    fn header(&mut self, name: &str, value: &str) -> String {
        let is_public = ["origin", "accept", "x-requested-with"].contains(&&*name.to_lowercase());
        match !is_public && (is_credential(name) || may_be_secret(name, value)) {
            true => self.secret(name, value, str::to_string),
            false => escape_variables(value),
        }
    }

    fn call(&mut self, request: &Request, keep: &[(String, String)]) -> String {
        let (path, body) = self.request(request);
        let mut keys = Vec::from_iter(
            (request.method != "POST").then(|| toml_key("method", &*request.method)),
        );
        keys.push(toml_key("path", path));
        keys.extend(body.map(|body| toml_key("body", body)));
        let keep: toml::Table =
            keep.iter().map(|(name, pointer)| (name.clone(), pointer.as_str().into())).collect();
        keys.extend((!keep.is_empty()).then(|| toml_key("keep", keep)));
        format!("{{ {} }}", keys.join(", "))
    }

    /// Its path with its query, and its body.
    fn request(&mut self, request: &Request) -> (String, Option<String>) {
        static TOKEN: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[\w.:=+/-]{20,}$"));
        let mut request = request.clone();
        request.visit(&mut |place, value| {
            let given = text(value);
            let is_secret = match place.part {
                _ if !(value.is_string() || value.is_number())
                    || is_slot(&given)
                    || given.is_empty() =>
                {
                    false
                }
                _ if TOKEN.is_match(&given) && given.contains(|c: char| c.is_ascii_digit()) => true,
                Part::Pairs => may_be_secret(place.key, &given),
                Part::Json => is_credential(place.key),
                Part::Path | Part::Text => false,
            };
            if is_secret {
                let key = if place.part == Part::Path { "path" } else { place.key };
                let is_encoded = matches!(place.part, Part::Path | Part::Pairs);
                let escape =
                    |it: &str| if is_encoded { encode_value(it) } else { in_json_string(it) };
                *value = slot(&self.secret(key, &given, escape), value.is_string());
            } else if let (Value::String(given), Part::Json | Part::Text) = (value, place.part)
                && !is_slot(given)
            {
                *given = escape_variables(given);
            }
        });
        let segment = |it: &Value| {
            template(it).unwrap_or_else(|| {
                encode_for_url(&text(it).replace('%', "%25"))
                    .replace('/', "%2F")
                    .replace('?', "%3F")
                    .replace('#', "%23")
            })
        };
        let path: String = request.path.iter().map(|it| format!("/{}", segment(it))).collect();
        let query = pairs(&request.query);
        let body = match &request.body {
            Body::None => None,
            Body::Json(value) => Some(json(value)),
            Body::Form(value) => Some(pairs(value)),
            Body::Text(value) => Some(template(value).unwrap_or_else(|| text(value))),
        };
        (if query.is_empty() { path } else { format!("{path}?{query}") }, body)
    }
}

fn template(value: &Value) -> Option<String> {
    value.as_str()?.strip_prefix([STRING, BARE]).map(String::from)
}

fn pairs(fields: &Value) -> String {
    let mut pairs = Vec::new();
    for (key, value) in fields.as_object().into_iter().flatten() {
        for item in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
            let item = template(item).unwrap_or_else(|| encode_value(&text(item)));
            pairs.push(format!("{}={item}", encode_value(key)));
        }
    }
    pairs.join("&")
}

fn json(value: &Value) -> String {
    let list = |items: Vec<String>| items.join(", ");
    match (value, template(value)) {
        (Value::String(text), Some(template)) if text.starts_with(STRING) => {
            format!("\"{template}\"")
        }
        (_, Some(template)) => template,
        (Value::Array(items), _) => format!("[{}]", list(items.iter().map(json).collect())),
        (Value::Object(fields), _) => {
            let pair = |(key, value): (&String, &Value)| {
                format!("\"{}\": {}", escape_variables(&in_json_string(key)), json(value))
            };
            format!("{{{}}}", list(fields.iter().map(pair).collect()))
        }
        _ => value.to_string(),
    }
}
