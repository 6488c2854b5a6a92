//! One request of an example, with its path, its query and its body as one tree of values.

use crate::text::pattern;
use percent_encoding::percent_decode_str;
use regex::Regex;
use serde_json::{Map, Value};
use std::sync::LazyLock;
use url::{Url, form_urlencoded};

#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    pub method: String,
    /// Such as `https://example.org:8001`.
    pub origin: String,
    pub user_and_password: Option<(String, String)>,
    pub headers: Vec<(String, String)>,
    /// Decoded segments.
    pub path: Vec<Value>,
    /// A key that is repeated has an array.
    pub query: Value,
    pub body: Body,
    /// The body of the response, if that was recorded and is JSON.
    pub response: Value,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Body {
    None,
    Json(Value),
    Form(Value),
    Text(Value),
}

impl Request {
    /// `None` unless `address` is a web address.
    pub fn new(
        method: &str,
        address: &str,
        headers: Vec<(String, String)>,
        body: Option<&str>,
    ) -> Option<Request> {
        let url =
            Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
        let decode = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let credentials = (decode(url.username()), decode(url.password().unwrap_or_default()));
        Some(Request {
            method: method.to_uppercase(),
            origin: url.origin().ascii_serialization(),
            user_and_password: (!url.username().is_empty()).then_some(credentials),
            headers,
            path: url.path_segments()?.map(|segment| decode(segment).into()).collect(),
            query: form(url.query().unwrap_or_default()),
            body: body.filter(|body| !body.is_empty()).map_or(Body::None, Body::read),
            response: Value::Null,
        })
    }

    /// It has neither a query nor a body.
    pub fn is_bare(&self) -> bool {
        self.body == Body::None && self.query.as_object().is_none_or(Map::is_empty)
    }

    pub fn path_text(&self) -> String {
        self.path.iter().filter_map(Value::as_str).flat_map(|segment| ["/", segment]).collect()
    }

    /// Shows `visit` every value, outermost first, with the key that it stands under. For a segment
    /// of the path that is the segment before it.
    pub fn visit(&mut self, visit: &mut dyn FnMut(Place<'_>, &mut Value)) {
        let mut before = String::new();
        for segment in &mut self.path {
            let text = segment.as_str().unwrap_or_default().to_string();
            visit(Place { key: &before, part: Part::Path }, segment);
            before = text;
        }
        descend(Place { key: "", part: Part::Pairs }, &mut self.query, visit);
        match &mut self.body {
            Body::None => {}
            Body::Json(value) => descend(Place { key: "", part: Part::Json }, value, visit),
            Body::Form(value) => descend(Place { key: "", part: Part::Pairs }, value, visit),
            Body::Text(value) => visit(Place { key: "", part: Part::Text }, value),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub key: &'a str,
    pub part: Part,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Path,
    /// A query or a form.
    Pairs,
    Json,
    Text,
}

pub fn descend(place: Place<'_>, value: &mut Value, visit: &mut dyn FnMut(Place<'_>, &mut Value)) {
    visit(place, value);
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| descend(place, item, visit)),
        Value::Object(fields) => {
            fields.iter_mut().for_each(|(key, item)| descend(Place { key, ..place }, item, visit));
        }
        _ => {}
    }
}

impl Body {
    /// By its looks, since a README often leaves out the Content-Type.
    fn read(text: &str) -> Body {
        static FORM: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[\w.%\[\]-]+="));
        static PART: LazyLock<Regex> =
            LazyLock::new(|| pattern(r#"; name="([^"]+)"\r?\n\r?\n([^\r\n]*)"#));
        match serde_json::from_str::<Value>(text) {
            Ok(json) if !json.is_number() => Body::Json(json),
            _ if FORM.is_match(text) => Body::Form(form(text)),
            // A server that reads a multipart form reads a plain one too.
            _ if text.starts_with("--") && PART.is_match(text) => {
                Body::Form(group(PART.captures_iter(text).map(|it| (it[1].into(), it[2].into()))))
            }
            _ => Body::Text(text.into()),
        }
    }
}

fn form(text: &str) -> Value {
    group(form_urlencoded::parse(text.as_bytes()).into_owned())
}

fn group(pairs: impl Iterator<Item = (String, String)>) -> Value {
    let mut fields = Map::new();
    for (key, value) in pairs {
        match fields.get_mut(&key) {
            Some(Value::Array(items)) => items.push(value.into()),
            Some(first) => *first = vec![first.take(), value.into()].into(),
            None => drop(fields.insert(key, value.into())),
        }
    }
    fields.into()
}
