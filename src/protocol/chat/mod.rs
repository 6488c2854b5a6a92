//! `chat`: a language model behind a chat-completions endpoint.

mod answer;
mod completion;

pub use completion::{Completion, error_message, is_passing_error, read};

use super::dialect::{Slot, Template};
use super::{Answer, Coordinates, Failure, malformed, numbered_move};
use crate::game::notation::{move_text, parse_point};
use crate::game::{Look, Mark, Position};
use serde_json::{Value, json};

const DEFAULT_PROMPT: &str = "You are playing a board game as {me}. {rules_text}\n\n\
    {drawing}\n\nYour legal moves, each written as {move_form}: {legal_moves}\n\n\
    Choose one of them. You may reason first. End your reply with this line:\n\
    Final Answer: {move_form}";

/// Room for the reasoning that comes with a reply.
pub const MAX_REPLY: usize = 4 << 20;

/// The placeholders that only a prompt has.
pub const PROMPT_NAMES: [&str; 4] = ["rules_text", "drawing", "legal_moves", "move_form"];

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Model {
    pub name: String,
    /// The roster's own, in place of ours.
    pub prompt: Option<Template<Slot>>,
    pub system: Option<Template<Slot>>,
    /// Further fields of the request, such as `temperature`.
    pub settings: Vec<(String, Value)>,
}

impl Model {
    pub fn prompt(&self) -> Template<Slot> {
        self.prompt.clone().unwrap_or_else(|| Template::lenient(DEFAULT_PROMPT))
    }

    /// Empty if it has none.
    pub fn options_text(&self) -> String {
        let options = Value::from_iter(self.settings.iter().cloned());
        if self.settings.is_empty() { String::new() } else { options.to_string() }
    }

    /// `said` is the prompt, and then each reply with what was wrong with it.
    pub fn body(&self, system: Option<&str>, said: &[String]) -> String {
        let roles = ["user", "assistant"].into_iter().cycle();
        let turns = system
            .map(|text| ("system", text))
            .into_iter()
            .chain(roles.zip(said.iter().map(String::as_str)));
        let messages = turns.map(|(role, text)| json!({"role": role, "content": text}));
        let mut body = json!({"model": self.name, "messages": Value::from_iter(messages)});
        for (key, value) in &self.settings {
            body[key] = value.clone();
        }
        body.to_string()
    }

    pub fn answer(&self, completion: &Completion, position: &Position) -> Result<Answer, Failure> {
        if completion.is_cut_short {
            return Err(malformed("ran out of tokens before the end of its reply"));
        }
        let answer::Written { numbers, is_column_first } = answer::last_in(&completion.text)
            .ok_or_else(|| malformed("gave no \"Final Answer:\" with one move"))?;
        let order = if is_column_first { Coordinates::ColRow } else { Coordinates::RowCol };
        let point =
            parse_point(position.size(), &numbers).map(|it| Answer::Point(order.to_row_first(it)));
        // Our prompt numbers no cells, so there a lone number can only be a column.
        let may_be_number =
            self.prompt.is_some() || position.rules().variant.look() == Look::Columns;
        let number = if may_be_number { numbered_move(position, &numbers) } else { None };
        point
            .or(number)
            .ok_or_else(|| malformed(format!("gave an answer that is no {}", move_form(position))))
    }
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
