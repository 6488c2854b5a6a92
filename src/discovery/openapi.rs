//! Reads how a path is to be called from a server's OpenAPI or Swagger document.

use super::request::Carrier;
use serde_json::Value;

/// Each key comes with its JSON Schema.
pub struct Operation {
    pub route: (&'static str, Carrier),
    pub in_body: Vec<(String, Value)>,
    pub in_query: Vec<(String, Value)>,
}

/// The first on `path` that names any key.
pub fn operation(text: &str, path: &str) -> Option<Operation> {
    let document: Value = serde_json::from_str(text).ok()?;
    let base = document["basePath"].as_str().unwrap_or_default().trim_end_matches('/');
    let is_ours = |(known, _): &(&String, &Value)| {
        format!("{base}{known}")
            .trim_end_matches('/')
            .eq_ignore_ascii_case(path.trim_end_matches('/'))
    };
    let (_, operations) = document["paths"].as_object()?.iter().find(is_ours)?;
    let read = |method: &'static str| read(&document, method, &operations[method.to_lowercase()]);
    ["POST", "GET", "PUT", "PATCH"].into_iter().find_map(read)
}

fn read(document: &Value, method: &'static str, operation: &Value) -> Option<Operation> {
    let resolve = |schema: &Value| {
        let target = schema["$ref"].as_str().and_then(|to| document.pointer(to.strip_prefix('#')?));
        target.unwrap_or(schema).clone()
    };
    let parameters = |place: &'static str| {
        operation["parameters"].as_array().into_iter().flatten().filter(move |it| it["in"] == place)
    };
    let in_query: Vec<_> = parameters("query")
        .filter_map(|it| {
            Some((it["name"].as_str()?.into(), resolve(it.get("schema").unwrap_or(it))))
        })
        .collect();
    let content = &operation["requestBody"]["content"];
    let json = content.get("application/json").or(parameters("body").next());
    let (carrier, body) = match (json, content.get("application/x-www-form-urlencoded")) {
        (Some(json), _) => (Carrier::Json, resolve(&json["schema"])),
        (None, Some(form)) => (Carrier::Form, resolve(&form["schema"])),
        (None, None) => (Carrier::Query, Value::Null),
    };
    let properties = body["properties"].as_object().into_iter().flatten();
    let in_body: Vec<_> =
        properties.map(|(name, schema)| (name.clone(), resolve(schema))).collect();
    let keys = if carrier == Carrier::Query { &in_query } else { &in_body };
    (!keys.is_empty()).then_some(Operation { route: (method, carrier), in_body, in_query })
}
