//! `console`: a game that expects a person at the keyboard. It is told nothing: its menus are
//! answered, the opponent's move is typed, and its own is read from the board that it draws.

pub mod drawing;
pub mod prompts;

use super::{Protocol, Unsupported};
use crate::game::{Cell, Rules};

pub const PROTOCOL: Protocol = Protocol {
    name: "console",
    transports: &["exec:"],
    keys: &["answers"],
    supports,
    from_position: false,
    sees_history: true,
    ..Protocol::BASE
};

fn supports(rules: Rules) -> Result<(), Unsupported> {
    if rules == Rules::CLASSIC { Ok(()) } else { Err(Unsupported::NotClassic(rules)) }
}

/// A way of typing a move. A line break parts the answers to two prompts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Form(&'static str);

const FORMS: [&str; 21] = [
    "{number}",
    "{cell}",
    "{keypad}",
    "{row1} {col1}",
    "{row} {col}",
    "{row1},{col1}",
    "{row},{col}",
    "{row1}\n{col1}",
    "{row}\n{col}",
    "{col1} {row1}",
    "{col} {row}",
    "{col1},{row1}",
    "{col},{row}",
    "{col1}\n{row1}",
    "{col}\n{row}",
    "{col_letter}{row1}",
    "{row_letter}{col1}",
    "{row1}{col_letter}",
    "{row1}{col1}",
    "{row}{col}",
    "{col1} {row_up}",
];

impl Form {
    /// All of them, and first those that suit what the game asks for.
    pub fn for_prompt(prompt: &str) -> Vec<Form> {
        let prompt = prompt.to_lowercase();
        let (has_row, has_column) = (prompt.contains("row"), prompt.contains("col"));
        let suits = |form: &&str| match (has_row, has_column) {
            (false, false) => !form.contains("row"),
            (true, true) => form.contains("row") && !form.contains('\n'),
            _ => form.contains('\n'),
        };
        let (likely, others): (Vec<&str>, Vec<&str>) = FORMS.into_iter().partition(suits);
        likely.into_iter().chain(others).map(Form).collect()
    }

    pub fn write(self, cell: Cell) -> String {
        let (row, col) = (cell / 3, cell % 3);
        let numbers = [
            ("{cell}", cell),
            ("{number}", cell + 1),
            ("{keypad}", 7 - 3 * row + col),
            ("{row}", row),
            ("{col}", col),
            ("{row1}", row + 1),
            ("{col1}", col + 1),
            ("{row_up}", 3 - row),
        ];
        let letters = ["A", "B", "C"];
        let text =
            self.0.replace("{row_letter}", letters[row]).replace("{col_letter}", letters[col]);
        numbers.iter().fold(text, |text, (name, number)| text.replace(name, &number.to_string()))
    }
}
