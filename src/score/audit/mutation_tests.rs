//! Seeded changes to a 3x3 bot, judged by a baseline and by an enumeration that shares no code
//! with it.

use super::tests::{CLASSIC, audit};
use super::*;
use crate::game::notation::board_text;
use crate::game::{Dice, Rules};
use crate::record::Seats;
use crate::score::Gates;
use crate::score::summary::Verdict;
use std::collections::{BTreeMap, HashMap};

const LINES: [[usize; 3]; 8] =
    [[0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 3, 6], [1, 4, 7], [2, 5, 8], [0, 4, 8], [2, 4, 6]];
/// Divisible by the opponent's choices in any game, so that chances are whole numbers.
const ALL_CHANCES: u64 = 945 * 384;

type Board = [u8; 9];
/// A reply for every unfinished board.
type Bot = HashMap<Board, usize>;
/// To the side that is to move.
type Values = HashMap<Board, i8>;

fn free(board: Board) -> Vec<usize> {
    (0..9).filter(|&cell| board[cell] == b'.').collect()
}

fn put(mut board: Board, cell: usize) -> Board {
    board[cell] = if free(board).len() % 2 == 1 { b'X' } else { b'O' };
    board
}

fn is_won(board: Board) -> bool {
    LINES.iter().any(|line| line.iter().all(|&i| board[i] != b'.' && board[i] == board[line[0]]))
}

fn solve(board: Board, values: &mut Values) -> i8 {
    if !values.contains_key(&board) {
        let nexts = if is_won(board) { Vec::new() } else { free(board) };
        let best = nexts.into_iter().map(|cell| -solve(put(board, cell), values)).max();
        values.insert(board, best.unwrap_or(-i8::from(is_won(board))));
    }
    values[&board]
}

/// Every game of one seat.
#[derive(Default)]
struct Walk {
    losses: u64,
    chance_of_loss: u64,
    blunders: u64,
    /// For each board that the bot meets: the value that its move leaves, and if it can lose there.
    boards: BTreeMap<Board, (i8, bool)>,
}

impl Walk {
    fn of(bot: &Bot, values: &Values, moves_first: bool) -> Walk {
        let mut walk = Walk::default();
        walk.visit(bot, values, *b".........", moves_first, ALL_CHANCES);
        walk
    }

    fn visit(&mut self, bot: &Bot, values: &Values, board: Board, is_own: bool, chance: u64) {
        let cells = free(board);
        if is_won(board) || cells.is_empty() {
            let is_lost = u64::from(is_own && is_won(board));
            self.losses += is_lost;
            self.chance_of_loss += is_lost * chance;
        } else if is_own {
            let (next, losses) = (put(board, bot[&board]), self.losses);
            self.blunders += u64::from(-values[&next] < values[&board]);
            self.visit(bot, values, next, false, chance);
            self.boards.insert(board, (-values[&next], self.losses > losses));
        } else {
            for &cell in &cells {
                self.visit(bot, values, put(board, cell), true, chance / cells.len() as u64);
            }
        }
    }

    fn is_worse_on_a_board(&self, old: &Walk) -> bool {
        self.boards.iter().any(|(board, now)| {
            old.boards.get(board).is_some_and(|old| now.0 < old.0 || (now.1 && !old.1))
        })
    }

    fn is_worse_overall(&self, old: &Walk) -> bool {
        self.losses > old.losses || self.chance_of_loss > old.chance_of_loss
    }
}

fn audit_of(bot: &Bot, seats: Seats) -> Audit {
    audit(Scope { seats, ..CLASSIC }, |position| {
        vec![bot[board_text(position.cells(), '.').as_bytes()]]
    })
}

#[test]
fn a_baseline_fails_every_worse_bot_and_passes_every_other() {
    let mut values = Values::new();
    solve(*b".........", &mut values);
    let mut boards: Vec<Board> = values.keys().copied().collect();
    boards.retain(|&board| !is_won(board) && !free(board).is_empty());
    boards.sort_unstable();
    let reply = |board: Board, is_careless: bool, dice: &mut Dice| {
        let mut cells = free(board);
        cells.retain(|&cell| is_careless || -values[&put(board, cell)] == values[&board]);
        dice.pick(&cells).unwrap()
    };
    let walks = |bot: &Bot| [true, false].map(|first| Walk::of(bot, &values, first));
    let (mut worse_on_a_board, mut worse_only_overall, mut no_worse) = (0, 0, 0);
    for (seed, percent_careless) in [0, 3, 10, 30].into_iter().enumerate() {
        let mut dice = Dice::new(seed as u64, &[]);
        let mut old = Bot::new();
        for &board in &boards {
            old.insert(board, reply(board, dice.below(100) < percent_careless, &mut dice));
        }
        let saved = audit_of(&old, Seats::Both).baseline().to_string();
        let (baseline, before) = (Baseline::parse(&saved, Rules::CLASSIC).unwrap(), walks(&old));
        for round in 0..75 {
            // Only the seat that changes is audited, and mostly X, whose games are fewer.
            let (mut new, seat) = (old.clone(), usize::from(round % 4 == 0));
            for _ in 0..=dice.below(3) {
                // Early boards are picked as often as late ones, since they open whole new lines.
                let empty = 9 - dice.below(6);
                let met = before[seat].boards.keys().copied();
                let met: Vec<Board> = met.filter(|&board| free(board).len() >= empty - 1).collect();
                let board = dice.pick(&met).unwrap();
                new.insert(board, reply(board, dice.below(4) == 0, &mut dice));
            }
            let (now, before) = (Walk::of(&new, &values, seat == 0), &before[seat]);
            let expected = if now.is_worse_on_a_board(before) {
                worse_on_a_board += 1;
                Verdict::Failed
            } else if now.is_worse_overall(before) {
                worse_only_overall += 1;
                Verdict::Failed
            } else if now.blunders > before.blunders {
                continue;
            } else {
                no_worse += 1;
                Verdict::Passed
            };
            let summary = audit_of(&new, [Seats::X, Seats::O][seat])
                .summary(&Gates::default(), Some(&baseline));
            assert_eq!(summary.verdict(), expected, "{:?}", summary.regressions);
            assert_eq!(summary.gates[0].example.is_some(), expected == Verdict::Failed);
        }
    }
    let counts = [worse_on_a_board, worse_only_overall, no_worse];
    assert!(counts.iter().all(|&count| count >= 10), "{counts:?}");
    println!("{counts:?}");
}
