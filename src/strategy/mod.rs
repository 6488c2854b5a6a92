//! Built-in players and the solver. No I/O.

mod playouts;
mod rows;
mod search;
pub mod solver;
mod threats;

use crate::game::{Cell, Dice, Position, Rules, Size};

/// On a board with more cells, guessing a legal move is quicker than listing them all.
const MAX_CELLS_TO_LIST: usize = 32;

/// The end of a sentence that starts with the player's name.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "solves boards of up to {max} cells, and {0} has {cells}; use builtin:search there",
    max = solver::MAX_CELLS,
    cells = .0.cells()
)]
pub struct TooLarge(Size);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Strategy {
    /// The lowest legal cell.
    First,
    /// Any legal move, uniformly.
    Random,
    /// Wins if it can, else blocks, else plays at random, but not a move that loses at once.
    Greedy,
    /// Any move that keeps the position's value, uniformly.
    Perfect,
    /// Looks ahead for a fixed amount of work, on any board.
    Search,
}

impl Strategy {
    const ALL: [Strategy; 5] =
        [Self::First, Self::Random, Self::Greedy, Self::Perfect, Self::Search];
    pub const NAMES: [&str; 5] = ["first", "random", "greedy", "perfect", "search"];

    pub fn from_name(name: &str) -> Option<Strategy> {
        Self::ALL.into_iter().find(|strategy| strategy.name() == name)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    pub fn supports(self, rules: Rules) -> Result<(), TooLarge> {
        if self == Self::Perfect && !solver::can_solve(rules) {
            return Err(TooLarge(rules.size));
        }
        Ok(())
    }

    /// Whether every move takes well under a millisecond.
    pub fn is_instant(self, rules: Rules) -> bool {
        match self {
            Self::First | Self::Random | Self::Greedy => true,
            Self::Perfect => rules.size.cells() <= Rules::CLASSIC.size.cells(),
            Self::Search => false,
        }
    }

    /// The move in an unfinished position, on a board that the strategy supports.
    pub fn choose(self, position: &Position, dice: &mut Dice) -> Cell {
        let variant = position.rules().variant;
        let choices = match self {
            Self::First => position.first_legal_move().into_iter().collect(),
            Self::Random
                if variant.places_freely() && position.cells().len() > MAX_CELLS_TO_LIST =>
            {
                return guess_move(position, dice);
            }
            Self::Random => position.legal_moves(),
            Self::Greedy => greedy_moves(position),
            Self::Perfect => solver::best_moves(position),
            Self::Search if variant.is_race_to_a_row() => return search::choose(position, dice),
            Self::Search => return playouts::choose(position, dice),
        };
        dice.pick(&choices).expect("an unfinished position on a supported board has a move")
    }
}

fn guess_move(position: &Position, dice: &mut Dice) -> Cell {
    assert!(position.outcome().is_none(), "only an unfinished position has a legal move");
    loop {
        let cell = dice.below(position.cells().len());
        if position.check(cell).is_ok() {
            return cell;
        }
    }
}

fn greedy_moves(position: &Position) -> Vec<Cell> {
    let legal = position.legal_moves();
    for mark in [position.turn(), position.turn().other()] {
        let wins: Vec<_> = legal.iter().copied().filter(|&it| position.wins_at(it, mark)).collect();
        if !wins.is_empty() {
            return wins;
        }
    }
    let (losing, safe): (Vec<_>, Vec<_>) =
        legal.into_iter().partition(|&cell| position.loses_at(cell, position.turn()));
    if safe.is_empty() { losing } else { safe }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Variant;
    use std::collections::BTreeSet;

    fn moves_seen(strategy: Strategy, moves: &[Cell]) -> Vec<Cell> {
        let position = Position::from_moves(Rules::CLASSIC, moves).unwrap();
        let chosen = (0..200).map(|seed| strategy.choose(&position, &mut Dice::new(seed, &[])));
        chosen.collect::<BTreeSet<_>>().into_iter().collect()
    }

    #[test]
    fn first_and_random_take_free_cells() {
        assert_eq!(moves_seen(Strategy::First, &[0, 2]), [1]);
        assert_eq!(moves_seen(Strategy::Random, &[0, 2]), [1, 3, 4, 5, 6, 7, 8]);
    }

    #[test]
    fn random_is_uniform_on_a_large_board() {
        let rules = Rules::new("7x7".parse().unwrap(), None, false).unwrap();
        let position = Position::from_moves(rules, &[0, 48, 24]).unwrap();
        let (mut counts, mut dice) = ([0; 49], Dice::new(1, &[]));
        for _ in 0..46_000 {
            counts[Strategy::Random.choose(&position, &mut dice)] += 1;
        }
        for (cell, count) in counts.into_iter().enumerate() {
            // 1,000 give or take four standard deviations.
            let expected = if [0, 48, 24].contains(&cell) { 0..=0 } else { 875..=1125 };
            assert!(expected.contains(&count), "cell {cell} was played {count} times");
        }
    }

    #[test]
    fn greedy_wins_before_it_blocks() {
        assert_eq!(moves_seen(Strategy::Greedy, &[0, 3, 1, 4]), [2]);
        assert_eq!(moves_seen(Strategy::Greedy, &[0, 3, 8, 4]), [5]);
        assert_eq!(moves_seen(Strategy::Greedy, &[4]).len(), 8);
    }

    #[test]
    fn under_misere_a_row_is_made_only_when_nothing_else_is_left() {
        let seen = |strategy: Strategy, size: &str, moves: &[Cell]| {
            let rules = Rules::of(Variant::Misere, size.parse().ok(), Some(3), false).unwrap();
            let position = Position::from_moves(rules, moves).unwrap();
            let chosen = (0..100).map(|seed| strategy.choose(&position, &mut Dice::new(seed, &[])));
            Vec::from_iter(BTreeSet::from_iter(chosen))
        };
        assert_eq!(seen(Strategy::Greedy, "3x3", &[0, 3, 1, 4]), [5, 6, 7, 8]);
        assert_eq!(seen(Strategy::Greedy, "1x5", &[0, 3, 1, 4]), [2]);
        // X holds a tie only by starting in the centre.
        assert_eq!(seen(Strategy::Perfect, "3x3", &[]), [4]);
        assert_eq!(seen(Strategy::Search, "3x3", &[]), [4]);
    }

    #[test]
    fn perfect_varies_among_the_moves_that_hold() {
        assert_eq!(moves_seen(Strategy::Perfect, &[0]), [4]);
        assert_eq!(moves_seen(Strategy::Perfect, &[4]), [0, 2, 6, 8]);
        assert_eq!(moves_seen(Strategy::Perfect, &[0, 4, 8]), [1, 3, 5, 7]);
    }

    #[test]
    fn perfect_refuses_a_board_that_it_cannot_solve() {
        let rules = |size: &str| Rules::new(size.parse().unwrap(), None, false).unwrap();
        assert!(Strategy::Perfect.supports(rules("4x4")).is_ok());
        assert!(
            Strategy::Perfect
                .supports(rules("3x6"))
                .unwrap_err()
                .to_string()
                .contains("3x6 has 18")
        );
    }
}
