//! One finished game.

use super::damage::Damage;
use super::{Fault, Moment, WrittenFile};
use crate::game::notation::board_text;
use crate::game::{BySeat, Cell, Mark, Outcome, Position, Rules};
use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GameResult {
    X,
    O,
    Tie,
    /// Both bots forfeited.
    #[default]
    None,
}

impl GameResult {
    /// The result that follows from the faults, or else from the board. `None` if it is unfinished.
    pub fn of(position: &Position, faults: &[Fault]) -> Option<GameResult> {
        let win = |mark: Mark| if mark == Mark::X { GameResult::X } else { GameResult::O };
        match (position.outcome(), faults) {
            (Some(Outcome::Won(mark)), []) => Some(win(mark)),
            (Some(Outcome::Tie), []) => Some(GameResult::Tie),
            (None, [fault]) => Some(win(fault.seat.other())),
            (None, [first, second]) if first.seat != second.seat => Some(GameResult::None),
            _ => None,
        }
    }

    pub fn winner(self) -> Option<Mark> {
        match self {
            GameResult::X => Some(Mark::X),
            GameResult::O => Some(Mark::O),
            GameResult::Tie | GameResult::None => None,
        }
    }
}

impl fmt::Display for GameResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChatLine {
    pub seat: Mark,
    pub text: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    pub prompt: u64,
    pub completion: u64,
    /// For the replies whose provider counted none.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub estimated: u64,
}

impl Tokens {
    pub fn total(self) -> u64 {
        self.prompt.saturating_add(self.completion).saturating_add(self.estimated)
    }
}

impl fmt::Display for Tokens {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.estimated {
            0 => write!(f, "{} prompt and {} completion tokens", self.prompt, self.completion),
            _ => write!(f, "about {} tokens", self.total()),
        }
    }
}

impl std::ops::AddAssign for Tokens {
    fn add_assign(&mut self, more: Tokens) {
        self.prompt = self.prompt.saturating_add(more.prompt);
        self.completion = self.completion.saturating_add(more.completion);
        self.estimated = self.estimated.saturating_add(more.estimated);
    }
}

/// The format that a bot was found to have.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FoundFormat {
    pub bot: String,
    /// As lines of a roster entry.
    pub keys: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GameRecord {
    /// From 1.
    pub game: u64,
    pub x: String,
    pub o: String,
    pub moves: Vec<Cell>,
    pub result: GameResult,
    /// How many of the moves the opening forced.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub forced: usize,
    /// Microseconds taken over each move after the forced ones.
    #[serde(default)]
    pub times_us: Vec<u64>,
    /// What the bot said about each of those moves, up to the last that it said something about.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub messages: Vec<String>,
    /// For each of the same moves, the bot's stderr or a model's transcript, if any are kept.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub logs: Vec<String>,
    /// How often each bot's server had a question wait.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub waits: BySeat<u32>,
    /// What forfeited the game: one fault, or one a seat.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<Fault>,
    /// Bad moves after which the bot was asked again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub retries: Vec<Fault>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub chat: Vec<ChatLine>,
    /// What each language model used.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub tokens: BySeat<Option<Tokens>>,
    /// Those found since the last game was recorded, for any bot of the run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub formats: Vec<FoundFormat>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub written: Vec<WrittenFile>,
    /// In format 2, which let a changed bot resume: the seats of such bots.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changed: Vec<Mark>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ended_at: Option<Moment>,
    /// Its number when it was played, if an extension has given it another.
    #[serde(skip)]
    pub played_as: Option<u64>,
}

pub fn is_zero<T: Default + PartialEq>(number: &T) -> bool {
    *number == T::default()
}

impl GameRecord {
    pub fn name(&self, seat: Mark) -> &str {
        if seat == Mark::X { &self.x } else { &self.o }
    }

    pub fn fault(&self, seat: Mark) -> Option<&Fault> {
        self.faults.iter().find(|fault| fault.seat == seat)
    }

    /// 2 for a win, also by forfeit, and 1 for a tie.
    pub fn half_points(&self, seat: Mark) -> u8 {
        match self.result {
            GameResult::Tie => 1,
            result => 2 * u8::from(result.winner() == Some(seat)),
        }
    }

    /// Whether `seat` made a legal move that the opening did not force.
    pub fn has_moved(&self, seat: Mark) -> bool {
        (self.forced..self.moves.len()).any(|ply| Mark::after(ply) == seat)
    }

    pub fn opening(&self) -> &[Cell] {
        &self.moves[..self.forced]
    }

    /// Microseconds taken over each of the moves that `seat` chose.
    pub fn times_of(&self, seat: Mark) -> impl Iterator<Item = u64> + '_ {
        self.times_us.iter().copied().skip(usize::from(Mark::after(self.forced) != seat)).step_by(2)
    }

    /// Plays the game through the rules and returns its last position, or what is wrong with it.
    pub fn replay(&self, rules: Rules) -> Result<Position, Damage> {
        let position = Position::from_moves(rules, &self.moves)?;
        if self.forced.saturating_add(self.times_us.len()) > self.moves.len() {
            return Err(Damage::TooFewMoves);
        }
        let fits = |fault: &Fault| {
            fault.bot == self.name(fault.seat) && (1..=self.moves.len() + 1).contains(&fault.ply)
        };
        if !self.faults.iter().chain(&self.retries).all(fits) {
            return Err(Damage::StrayFault);
        }
        let shows_this_game = |fault: &Fault| {
            let before = Position::from_moves(rules, &self.moves[..fault.ply - 1]);
            before.is_ok_and(|before| board_text(before.cells(), ' ') == fault.board)
                && fault.cell.is_none_or(|cell| cell < rules.size.cells())
        };
        if !self.faults.iter().chain(&self.retries).all(shows_this_game) {
            return Err(Damage::StrayBoard);
        }
        match GameResult::of(&position, &self.faults) {
            Some(result) if result == self.result => Ok(position),
            Some(found) => Err(Damage::WrongResult { said: self.result, found }),
            None if self.faults.is_empty() => Err(Damage::Unfinished),
            None => Err(Damage::WrongFaults),
        }
    }
}
