//! The game itself: rules, positions, notation and dice. No I/O.

mod dice;
mod error;
mod mark;
pub mod notation;
mod position;
mod rules;
mod variant;

pub use dice::Dice;
pub use error::{BoardError, RulesError};
pub use mark::{BySeat, Mark};
pub use position::{IllegalMove, Outcome, Position};
pub use rules::{Cell, Point, Rules, Size};
pub use variant::{Look, SmallBoard, Variant};
