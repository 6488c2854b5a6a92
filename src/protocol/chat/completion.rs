//! What a provider answers: a completion, or an error in its place.

use crate::record::Tokens;
use serde_json::Value;

/// With each of these the reply stopped before the model had finished it.
const CUT_SHORT: [&str; 4] = ["length", "max_tokens", "model_length", "content_filter"];

pub struct Completion {
    pub text: String,
    /// What it thought before it answered, if the provider shows that.
    pub reasoning: String,
    /// The version that answered, which may be more exact than the one that was asked for.
    pub model: String,
    pub is_cut_short: bool,
    pub tokens: Tokens,
}

pub fn read(body: &[u8]) -> Option<Completion> {
    let response: Value = serde_json::from_slice(body).unwrap_or_default();
    let choice = &response["choices"][0];
    let message = &choice["message"];
    if !message.is_object() || error_in(&response).is_some() {
        return None;
    }
    let count = |key: &str| response["usage"][key].as_u64().unwrap_or(0).min(u32::MAX.into());
    let parts = message["content"].as_array().into_iter().flatten();
    let thoughts = parts.map(|part| &part["thinking"]);
    let reasonings =
        [&message["reasoning_content"], &message["reasoning"]].into_iter().chain(thoughts);
    Some(Completion {
        text: text_of(&message["content"]),
        reasoning: reasonings.map(text_of).find(|it| !it.is_empty()).unwrap_or_default(),
        model: text_of(&response["model"]),
        is_cut_short: CUT_SHORT.iter().any(|reason| choice["finish_reason"] == *reason),
        tokens: Tokens {
            prompt: count("prompt_tokens"),
            completion: count("completion_tokens"),
            estimated: 0,
        },
    })
}

/// A string, or a list of parts of which some are text.
fn text_of(content: &Value) -> String {
    let is_text = |part: &&Value| ["text", "output_text"].iter().any(|it| part["type"] == *it);
    match content {
        Value::Array(parts) => {
            parts.iter().filter(is_text).filter_map(|it| it["text"].as_str()).collect()
        }
        other => other.as_str().unwrap_or_default().into(),
    }
}

/// Whether a provider's own clients would send the request again.
pub fn is_passing_error(status: u16, body: &[u8]) -> bool {
    let response: Value = serde_json::from_slice(body).unwrap_or_default();
    let error = error_in(&response);
    let is_out_of_credit =
        error.is_some_and(|it| [&it["code"], &it["type"]].contains(&&"insufficient_quota".into()));
    match status {
        200..300 => error.is_some() && !is_out_of_credit,
        408 | 409 | 429 | 500.. => !is_out_of_credit,
        _ => false,
    }
}

/// What a provider says in place of a completion.
pub fn error_message(body: &[u8]) -> String {
    let response: Value = serde_json::from_slice(body).unwrap_or_default();
    let message =
        error_in(&response).and_then(|error| error["message"].as_str().or(error.as_str()));
    message.map_or_else(|| String::from_utf8_lossy(body).trim().into(), String::from)
}

/// A gateway that has already sent its status puts the error in the body, or in the choice.
fn error_in(response: &Value) -> Option<&Value> {
    let choice = &response["choices"][0];
    let error = [&response["error"], &choice["error"]].into_iter().find(|error| !error.is_null());
    error.or((choice["finish_reason"] == "error").then_some(&choice["finish_reason"]))
}
