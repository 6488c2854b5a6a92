//! `chat`: a language model behind a chat-completions endpoint.

use super::dialect::{Slot, Template};
use super::{Answer, Failure, malformed, numbered_move};
use crate::game::notation::{move_text, parse_point};
use crate::game::{Look, Mark, Position};
use crate::record::Tokens;
use crate::text::pattern;
use regex::Regex;
use serde_json::{Value, json};
use std::sync::LazyLock;

const DEFAULT_PROMPT: &str = "You are playing a board game as {me}. {rules_text}\n\n\
    {drawing}\n\nYour legal moves, each written as {move_form}: {legal_moves}\n\n\
    Choose one of them. You may reason first. End your reply with this line:\n\
    Final Answer: {move_form}";

/// The placeholders that only a prompt has.
pub const PROMPT_NAMES: [&str; 4] = ["rules_text", "drawing", "legal_moves", "move_form"];

#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    pub name: String,
    /// The roster's own, in place of ours.
    pub prompt: Option<Template<Slot>>,
    /// Further fields of the request, such as `temperature`.
    pub settings: Vec<(String, Value)>,
}

/// What a response holds.
pub struct Completion {
    pub text: String,
    pub is_cut_short: bool,
    pub tokens: Tokens,
}

impl Model {
    pub fn prompt(&self) -> Template<Slot> {
        self.prompt.clone().unwrap_or_else(|| Template::lenient(DEFAULT_PROMPT))
    }

    /// `said` is the prompt, and then each reply with what was wrong with it.
    pub fn body(&self, said: &[String]) -> String {
        let roles = ["user", "assistant"].into_iter().cycle();
        let messages = roles.zip(said).map(|(role, text)| json!({"role": role, "content": text}));
        let mut body = json!({"model": self.name, "messages": Value::from_iter(messages)});
        for (key, value) in &self.settings {
            body[key] = value.clone();
        }
        body.to_string()
    }

    /// The last explicit answer. A number from elsewhere in the text would be a move invented by us.
    pub fn answer(&self, completion: &Completion, position: &Position) -> Result<Answer, Failure> {
        static LABEL: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?i)final\s+answer[*_\s]*(?::|is\b:?)"));
        // Up to the end of the line or the sentence, so that "1,1 or 2,2" is no answer.
        static MOVE: LazyLock<Regex> = LazyLock::new(|| {
            let (open, close) = (r#"(?:[\s*_`$(\[{<"']|\\boxed|\\)*"#, r#"[ \t*_`$)\]}>"'\\]*"#);
            let number = r"(?:(?:layer|row|col|column)[ =:]*)?-?[0-9]+";
            pattern(&format!(
                r"(?i)^{open}({number}(?:\s*,\s*{number}){{0,2}}){close}(?:$|[\r\n]|[.!](?:\s|$|\*)|\s[-(—])"
            ))
        });
        if completion.is_cut_short {
            return Err(malformed("ran out of tokens before the end of its reply"));
        }
        let text = completion.text.rsplit("</think>").next().unwrap_or_default().trim();
        let written = match LABEL.find_iter(text).last() {
            Some(label) => MOVE.captures(&text[label.end()..]),
            None => MOVE.captures(text).filter(|groups| groups[0].len() == text.len()),
        };
        let written = written
            .ok_or_else(|| malformed("gave no \"Final Answer:\" with one move"))?[1]
            .to_lowercase();
        let numbers: String =
            written.chars().filter(|c| !c.is_alphabetic() && !"=:".contains(*c)).collect();
        let point = parse_point(position.size(), &numbers).map(|[layer, first, second]| {
            Answer::Point(if written.starts_with("col") {
                [layer, second, first]
            } else {
                [layer, first, second]
            })
        });
        // Our prompt numbers no cells, so there a lone number can only be a column.
        let may_be_number =
            self.prompt.is_some() || position.rules().variant.look() == Look::Columns;
        let number = if may_be_number { numbered_move(position, &numbers) } else { None };
        point
            .or(number)
            .ok_or_else(|| malformed(format!("gave an answer that is no {}", move_form(position))))
    }
}

pub fn read(body: &[u8]) -> Option<Completion> {
    let response: Value = serde_json::from_slice(body).unwrap_or_default();
    let choice = &response["choices"][0];
    if !choice["message"].is_object() || error_in(&response).is_some() {
        return None;
    }
    let count = |key: &str| response["usage"][key].as_u64().unwrap_or(0).min(u32::MAX.into());
    Some(Completion {
        text: choice["message"]["content"].as_str().unwrap_or_default().into(),
        is_cut_short: choice["finish_reason"] == "length",
        tokens: Tokens { prompt: count("prompt_tokens"), completion: count("completion_tokens") },
    })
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

/// `problem` completes a sentence that starts with the bot's name.
pub fn correction(model: &Model, problem: &str, position: &Position) -> String {
    // The roster's prompt may ask for moves in another form than ours.
    if model.prompt.is_some() {
        return format!(
            "That move was not accepted: you {problem}. Answer again, as you were asked."
        );
    }
    let [legal, form] = [legal_moves(position), move_form(position).into()];
    format!(
        "That move was not accepted: you {problem}. Your legal moves are: {legal}\n\
         End your reply with this line:\nFinal Answer: {form}"
    )
}

/// The values of `PROMPT_NAMES`.
pub fn prompt_values(position: &Position) -> Vec<(String, String)> {
    let values = [
        position.rules().explanation(),
        drawing(position),
        legal_moves(position),
        move_form(position).into(),
    ];
    PROMPT_NAMES.into_iter().map(String::from).zip(values).collect()
}

fn move_form(position: &Position) -> &'static str {
    match position.rules().variant.look() {
        Look::Columns => "column",
        _ if position.size().is_flat() => "row,column",
        _ => "layer,row,column",
    }
}

fn legal_moves(position: &Position) -> String {
    let moves = position
        .legal_moves()
        .into_iter()
        .map(|cell| move_text(position.rules(), cell).replace("column ", ""));
    moves.collect::<Vec<_>>().join(" ")
}

fn drawing(position: &Position) -> String {
    let size = position.size();
    let mut text =
        String::from("The board, with rows and columns counted from 0 and . for a free cell:");
    for (line, cells) in position.cells().chunks(size.cols()).enumerate() {
        if line % size.rows() == 0 {
            if !size.is_flat() {
                text += &format!("\n\nLayer {}", line / size.rows());
            }
            text += "\n  ";
            text.extend((0..size.cols()).map(|col| format!("{col:3}")));
        }
        text += &format!("\n{:2}", line % size.rows());
        text.extend(cells.iter().map(|cell| format!("  {}", cell.map_or('.', Mark::letter))));
    }
    if let Some(&last) = position.moves().last() {
        text += &format!("\nThe last move was {}.", move_text(position.rules(), last));
    }
    text
}
