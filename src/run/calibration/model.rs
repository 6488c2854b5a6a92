//! 3x3 bots whose expected score against each other is known exactly. They use no code of `game`.

use crate::game::{Cell, Dice, Mark};
use crate::record::{GameRecord, GameResult};
use std::collections::HashMap;

const LINES: [[Cell; 3]; 8] =
    [[0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 3, 6], [1, 4, 7], [2, 5, 8], [0, 4, 8], [2, 4, 6]];

/// The cells of X and of O, one bit each.
type Board = [u16; 2];

#[derive(Debug, Clone, Copy)]
pub struct Model {
    /// The chance that it takes a win or a block that is there, and not just any cell.
    pub alertness: f64,
    /// It always makes the same choice on the same board.
    pub is_deterministic: bool,
    /// For each move.
    pub forfeit_chance: f64,
}

fn chance(dice: &mut Dice) -> f64 {
    dice.roll() as f64 / u64::MAX as f64
}

fn has_line(cells: u16) -> bool {
    LINES.iter().any(|&[a, b, c]| cells >> a & cells >> b & cells >> c & 1 == 1)
}

fn mover(board: Board) -> usize {
    (board[0] | board[1]).count_ones() as usize % 2
}

fn with(mut board: Board, cell: Cell) -> Board {
    board[mover(board)] |= 1 << cell;
    board
}

fn result(board: Board) -> Option<GameResult> {
    match board {
        [x, _] if has_line(x) => Some(GameResult::X),
        [_, o] if has_line(o) => Some(GameResult::O),
        [x, o] => (x | o == 0x1ff).then_some(GameResult::Tie),
    }
}

impl Model {
    /// Each free cell with the chance that it is played.
    fn choices(self, board: Board) -> Vec<(Cell, f64)> {
        let free: Vec<Cell> =
            (0..9).filter(|cell| (board[0] | board[1]) >> cell & 1 == 0).collect();
        let completing = |side: usize| free.iter().find(|&cell| has_line(board[side] | 1 << cell));
        let urgent = completing(mover(board)).or(completing(1 - mover(board)));
        let alertness = if urgent.is_some() { self.alertness } else { 0.0 };
        let share = |cell: &Cell| {
            (1.0 - alertness) / free.len() as f64 + f64::from(urgent == Some(cell)) * alertness
        };
        let choices: Vec<(Cell, f64)> = free.iter().map(|cell| (*cell, share(cell))).collect();
        if !self.is_deterministic {
            return choices;
        }
        vec![(pick(&choices, &mut Dice::new(self.alertness.to_bits(), &board.map(u64::from))), 1.0)]
    }
}

fn pick(choices: &[(Cell, f64)], dice: &mut Dice) -> Cell {
    let mut left = chance(dice);
    for &(cell, share) in choices {
        left -= share;
        if left <= 0.0 {
            return cell;
        }
    }
    choices[0].0
}

/// Two bots in fixed seats.
pub struct Seating {
    bots: [Model; 2],
    /// For each unfinished board, X's expected score and the mover's choices.
    known: HashMap<Board, (f64, Vec<(Cell, f64)>)>,
}

impl Seating {
    pub fn new(x: Model, o: Model) -> Seating {
        Seating { bots: [x, o], known: HashMap::new() }
    }

    /// X's, where a forfeit is a loss.
    pub fn expected_score(&mut self, opening: &[Cell]) -> f64 {
        self.value(opening.iter().fold([0; 2], |board, &cell| with(board, cell)))
    }

    fn value(&mut self, board: Board) -> f64 {
        match (result(board), self.known.get(&board)) {
            (Some(GameResult::X), _) => return 1.0,
            (Some(GameResult::O), _) => return 0.0,
            (Some(_), _) => return 0.5,
            (None, Some((value, _))) => return *value,
            (None, None) => {}
        }
        let (bot, after_a_forfeit) = (self.bots[mover(board)], mover(board) as f64);
        let choices = bot.choices(board);
        let played: f64 = choices.iter().map(|&(cell, p)| p * self.value(with(board, cell))).sum();
        let value = played + bot.forfeit_chance * (after_a_forfeit - played);
        self.known.insert(board, (value, choices));
        value
    }

    /// Plays on from an opening that `expected_score` has seen. Returns the seat that forfeits.
    pub fn play(&self, game: &mut GameRecord, dice: &mut Dice) -> Option<Mark> {
        let mut board = game.moves.iter().fold([0; 2], |board, &cell| with(board, cell));
        while let Some((_, choices)) = self.known.get(&board) {
            if chance(dice) < self.bots[mover(board)].forfeit_chance {
                return Some(Mark::BOTH[mover(board)]);
            }
            let cell = pick(choices, dice);
            game.moves.push(cell);
            board = with(board, cell);
        }
        game.result = result(board).unwrap();
        None
    }
}
