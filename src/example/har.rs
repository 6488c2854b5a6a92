//! A browser's record of its requests.

use super::ExampleError;
use super::request::Request;
use crate::text::encode_value;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

pub fn read(text: &str) -> Result<Vec<Request>, ExampleError> {
    let file: Value =
        serde_json::from_str(text).map_err(|error| ExampleError::Har(error.to_string()))?;
    let entries = file["log"]["entries"].as_array();
    let entries = entries.ok_or_else(|| ExampleError::Har("it has no `log.entries`".into()))?;
    Ok(entries.iter().filter_map(request).collect())
}

/// `None` for one that failed, or that fetched a part of the page.
fn request(entry: &Value) -> Option<Request> {
    let (sent, content) = (&entry["request"], &entry["response"]["content"]);
    let kind = content["mimeType"].as_str().unwrap_or_default();
    let is_asset = ["image", "font", "css", "script", "audio"].iter().any(|it| kind.contains(it));
    if is_asset || entry["response"]["status"].as_u64().is_some_and(|status| status >= 400) {
        return None;
    }
    let fields = pairs(&sent["postData"]["params"]).into_iter();
    let fields: Vec<_> =
        fields.map(|(name, value)| format!("{name}={}", encode_value(&value))).collect();
    let body = sent["postData"]["text"]
        .as_str()
        .filter(|it| !it.is_empty())
        .map_or(fields.join("&"), String::from);
    let request = Request::new(
        sent["method"].as_str()?,
        sent["url"].as_str()?,
        pairs(&sent["headers"]),
        Some(&body),
    )?;
    let text = content["text"].as_str().unwrap_or_default();
    let bytes = match content["encoding"].as_str() {
        Some("base64") => BASE64_STANDARD.decode(text).unwrap_or_default(),
        _ => text.into(),
    };
    Some(Request { response: serde_json::from_slice(&bytes).unwrap_or_default(), ..request })
}

fn pairs(list: &Value) -> Vec<(String, String)> {
    let pair = |it: &Value| Some((it["name"].as_str()?.into(), it["value"].as_str()?.into()));
    list.as_array().into_iter().flatten().filter_map(pair).collect()
}
