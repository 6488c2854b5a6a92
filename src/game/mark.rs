//! The two marks, which also name the two seats.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::{Index, IndexMut};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    X,
    O,
}

impl Mark {
    pub const BOTH: [Mark; 2] = [Mark::X, Mark::O];

    /// Who moves after `plies` moves.
    pub fn after(plies: usize) -> Mark {
        Mark::BOTH[plies % 2]
    }

    pub fn other(self) -> Mark {
        match self {
            Mark::X => Mark::O,
            Mark::O => Mark::X,
        }
    }

    pub fn letter(self) -> char {
        match self {
            Mark::X => 'X',
            Mark::O => 'O',
        }
    }

    pub fn from_letter(letter: char) -> Option<Mark> {
        match letter {
            'X' | 'x' => Some(Mark::X),
            'O' | 'o' => Some(Mark::O),
            _ => None,
        }
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.letter())
    }
}

/// One value for each seat.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BySeat<T> {
    pub x: T,
    pub o: T,
}

impl<T> BySeat<T> {
    pub fn from_fn(mut value: impl FnMut(Mark) -> T) -> Self {
        BySeat { x: value(Mark::X), o: value(Mark::O) }
    }

    pub fn map<U>(self, mut change: impl FnMut(T) -> U) -> BySeat<U> {
        BySeat { x: change(self.x), o: change(self.o) }
    }

    /// The value of `seat`, then that of its opponent.
    pub fn split_mut(&mut self, seat: Mark) -> (&mut T, &mut T) {
        match seat {
            Mark::X => (&mut self.x, &mut self.o),
            Mark::O => (&mut self.o, &mut self.x),
        }
    }
}

impl<T> Index<Mark> for BySeat<T> {
    type Output = T;

    fn index(&self, seat: Mark) -> &T {
        match seat {
            Mark::X => &self.x,
            Mark::O => &self.o,
        }
    }
}

impl<T> IndexMut<Mark> for BySeat<T> {
    fn index_mut(&mut self, seat: Mark) -> &mut T {
        self.split_mut(seat).0
    }
}
