//! The game itself: rules, positions, notation and openings. No I/O.

mod dice;
mod mark;
pub mod notation;
mod position;
mod rules;

pub use dice::Dice;
pub use mark::{BySeat, Mark};
pub use position::{Outcome, Position};
pub use rules::{Cell, Point, Rules, Size};
