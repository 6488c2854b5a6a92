//! Perfect play on small boards: alpha-beta search, with a cache shared by threads.
//!
//! Plain and misère are searched on bit sets, and cut short by what their rows allow. Any other rule
//! set is asked for its moves and outcomes, so a new one is solved rightly, if more slowly.

use super::rows::rows;
use crate::game::{Cell, Mark, Outcome, Position, Rules, Variant};
use std::cmp::Reverse;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

/// A set of cells, one bit each.
type Cells = u16;

pub const MAX_CELLS: usize = Cells::BITS as usize;

/// A cache takes at most 2 MiB, and only those of the latest few rules are kept.
const MAX_CACHE_BITS: usize = 18;
const MAX_CACHES: usize = 4;

/// The result for the side to move.
type Value = i8;
const LOSS: Value = -1;
const TIE: Value = 0;
const WIN: Value = 1;

pub fn can_solve(rules: Rules) -> bool {
    rules.size.cells() <= MAX_CELLS
}

/// The result under perfect play, if the board can be solved.
pub fn value(position: &Position) -> Option<Outcome> {
    let solver = Solver::shared(position.rules())?;
    let mover = position.turn();
    position.outcome().or_else(|| {
        let (own, other) = (held(position, mover), held(position, mover.other()));
        let value = match position.rules().variant {
            Variant::Plain => solver.search(own, other, LOSS, WIN),
            Variant::Misere => solver.search_avoiding_rows(own, other, LOSS, WIN),
            _ => solver.search_by_the_rules(&mut position.clone(), LOSS, WIN),
        };
        Some(match value {
            WIN => Outcome::Won(mover),
            TIE => Outcome::Tie,
            _ => Outcome::Won(mover.other()),
        })
    })
}

/// Every move that keeps the position's value. None if the game is over or cannot be solved.
pub fn best_moves(position: &Position) -> Vec<Cell> {
    let Some(best) = value(position) else { return Vec::new() };
    let mut moves = position.legal_moves();
    moves.retain(|&cell| value(&position.after(cell)) == Some(best));
    moves
}

/// The best moves on a board that can be solved, and every legal move on any other.
pub fn sound_moves(position: &Position) -> Vec<Cell> {
    if can_solve(position.rules()) { best_moves(position) } else { position.legal_moves() }
}

fn held(position: &Position, mark: Mark) -> Cells {
    let cells = position.cells().iter().enumerate();
    cells.filter(|&(_, &owner)| owner == Some(mark)).map(|(cell, _)| 1 << cell).sum()
}

struct RowMask {
    cells: Cells,
    overline_cells: Cells,
}

/// What one side can still do.
struct Prospects {
    /// The cells that make a row at once.
    finishing_cells: Cells,
    /// Whether it has the room and the moves to finish any row.
    can_finish: bool,
}

struct Solver {
    rules: Rules,
    rows: Vec<RowMask>,
    /// Each cell as a set, those on the most rows first.
    move_order: Vec<Cells>,
    cache: BoundsCache,
}

impl Solver {
    fn shared(rules: Rules) -> Option<Arc<Solver>> {
        static RECENT: Mutex<Vec<Arc<Solver>>> = Mutex::new(Vec::new());
        if !can_solve(rules) {
            return None;
        }
        let mut recent = RECENT.lock().unwrap_or_else(PoisonError::into_inner);
        let solver = match recent.iter().position(|solver| solver.rules == rules) {
            Some(index) => recent.remove(index),
            None => Arc::new(Solver::new(rules)),
        };
        recent.truncate(MAX_CACHES - 1);
        recent.insert(0, Arc::clone(&solver));
        Some(solver)
    }

    fn new(rules: Rules) -> Solver {
        let set = |cells: &[Cell]| cells.iter().map(|cell| 1 << cell).sum();
        let rows: Vec<RowMask> = (rows(rules).iter())
            .map(|row| RowMask { cells: set(&row.cells), overline_cells: set(&row.overline_cells) })
            .collect();
        let cells = rules.size.cells();
        let mut move_order: Vec<Cells> = (0..cells).map(|cell| 1 << cell).collect();
        move_order.sort_by_cached_key(|cell| {
            Reverse(rows.iter().filter(|row| row.cells & cell != 0).count())
        });
        Solver { rules, rows, move_order, cache: BoundsCache::new((cells + 4).min(MAX_CACHE_BITS)) }
    }

    /// The value for the side that holds `own` and is to move: exact between `alpha` and `beta`,
    /// and otherwise a bound on the same side of them as the true value.
    fn search(&self, own: Cells, other: Cells, alpha: Value, beta: Value) -> Value {
        let taken = own | other;
        let free = self.move_order.len() as u32 - taken.count_ones();
        let ours = self.prospects(own, other, free.div_ceil(2));
        if ours.finishing_cells != 0 {
            return WIN;
        }
        let theirs = self.prospects(other, own, free / 2);
        if theirs.finishing_cells.count_ones() > 1 {
            return LOSS;
        }
        let limits =
            (if theirs.can_finish { LOSS } else { TIE }, if ours.can_finish { WIN } else { TIE });
        let playable = if theirs.finishing_cells == 0 { !taken } else { theirs.finishing_cells };
        let moves = self.move_order.iter().filter(|&cell| cell & playable != 0);
        self.best_of((own, other), limits, (alpha, beta), moves, |&cell, alpha, beta| {
            self.search(other, own | cell, alpha, beta)
        })
    }

    /// The same where a row loses.
    fn search_avoiding_rows(&self, own: Cells, other: Cells, alpha: Value, beta: Value) -> Value {
        let taken = own | other;
        let free = self.move_order.len() as u32 - taken.count_ones();
        let ours = self.prospects(own, other, free.div_ceil(2));
        let theirs = self.prospects(other, own, free / 2);
        let limits =
            (if ours.can_finish { LOSS } else { TIE }, if theirs.can_finish { WIN } else { TIE });
        let safe = !(taken | ours.finishing_cells);
        // A cell that the opponent cannot use will keep, so the others are tried first.
        let among =
            |cells: Cells| self.move_order.iter().rev().filter(move |&cell| cell & cells != 0);
        let moves =
            among(safe & !theirs.finishing_cells).chain(among(safe & theirs.finishing_cells));
        self.best_of((own, other), limits, (alpha, beta), moves, |&cell, alpha, beta| {
            self.search_avoiding_rows(other, own | cell, alpha, beta)
        })
    }

    /// The same for any rule set, though slower, since it assumes nothing about rows.
    fn search_by_the_rules(&self, position: &mut Position, alpha: Value, beta: Value) -> Value {
        let (mover, moves) = (position.turn(), position.legal_moves());
        match position.outcome() {
            Some(Outcome::Won(winner)) => return if winner == mover { WIN } else { LOSS },
            Some(Outcome::Tie) => return TIE,
            None if moves.iter().any(|&cell| position.wins_at(cell, mover)) => return WIN,
            None => {}
        }
        let marks = (held(position, mover), held(position, mover.other()));
        self.best_of(marks, (LOSS, WIN), (alpha, beta), moves, |cell, alpha, beta| {
            position.play(cell).expect("only legal moves are tried");
            let value = self.search_by_the_rules(position, alpha, beta);
            position.undo();
            value
        })
    }

    /// One step of alpha-beta. The value is known to lie within `limits`, and `search_after` gives
    /// the opponent's after a move.
    fn best_of<Move>(
        &self,
        (own, other): (Cells, Cells),
        limits: (Value, Value),
        (alpha, beta): (Value, Value),
        moves: impl IntoIterator<Item = Move>,
        mut search_after: impl FnMut(Move, Value, Value) -> Value,
    ) -> Value {
        let (least, most) = self.cache.bounds(own, other).unwrap_or(limits);
        if least == most || least >= beta {
            return least;
        }
        if most <= alpha {
            return most;
        }
        let (alpha, beta) = (alpha.max(least), beta.min(most));
        let mut best = least;
        for next in moves {
            best = best.max(-search_after(next, -beta, -alpha.max(best)));
            if best >= beta {
                break;
            }
        }
        let bounds =
            (if best > alpha { best } else { least }, if best < beta { best } else { most });
        self.cache.store(own, other, bounds);
        best
    }

    fn prospects(&self, own: Cells, other: Cells, moves_left: u32) -> Prospects {
        let mut prospects = Prospects { finishing_cells: 0, can_finish: false };
        for row in &self.rows {
            let needed = row.cells & !own;
            let is_open = row.cells & other == 0 && row.overline_cells & own == 0;
            if is_open && needed.count_ones() <= moves_left {
                prospects.can_finish = true;
                prospects.finishing_cells |= if needed.is_power_of_two() { needed } else { 0 };
            }
        }
        prospects
    }
}

/// The least and the most that positions are known to be worth. A new entry replaces whatever
/// shared its slot, and holds its whole key, so a lost entry costs time and never changes a result.
struct BoundsCache {
    slots: Box<[AtomicU64]>,
}

impl BoundsCache {
    fn new(bits: usize) -> BoundsCache {
        BoundsCache { slots: (0..1 << bits).map(|_| AtomicU64::new(0)).collect() }
    }

    /// The top bit tells the empty board from an empty slot.
    fn key(own: Cells, other: Cells) -> u64 {
        1 << 32 | u64::from(own) << 16 | u64::from(other)
    }

    fn slot(&self, key: u64) -> &AtomicU64 {
        let scattered = key.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        &self.slots[(scattered >> (u64::BITS - self.slots.len().ilog2())) as usize]
    }

    fn bounds(&self, own: Cells, other: Cells) -> Option<(Value, Value)> {
        let key = BoundsCache::key(own, other);
        let entry = self.slot(key).load(Ordering::Relaxed);
        (entry >> 16 == key).then_some(((entry >> 8) as Value, entry as Value))
    }

    fn store(&self, own: Cells, other: Cells, (least, most): (Value, Value)) {
        let key = BoundsCache::key(own, other);
        let entry = key << 16 | u64::from(least as u8) << 8 | u64::from(most as u8);
        self.slot(key).store(entry, Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Dice;
    use std::collections::HashMap;

    fn rules(size: &str, k: usize, exact: bool) -> Rules {
        Rules::new(size.parse().unwrap(), Some(k), exact).unwrap()
    }

    /// Plain minimax, which holds the solver to its answer in every position on the way.
    fn minimax(position: &mut Position, seen: &mut HashMap<Vec<Option<Mark>>, Outcome>) -> Outcome {
        if let Some(outcome) = position.outcome().or_else(|| seen.get(position.cells()).copied()) {
            return outcome;
        }
        let mut results = Vec::new();
        for cell in position.legal_moves() {
            position.play(cell).unwrap();
            results.push((cell, minimax(position, seen)));
            position.undo();
        }
        let mover = position.turn();
        let best = [Outcome::Won(mover), Outcome::Tie, Outcome::Won(mover.other())]
            .into_iter()
            .find(|&wanted| results.iter().any(|&(_, result)| result == wanted))
            .unwrap();
        let moves: Vec<Cell> = results.iter().filter(|r| r.1 == best).map(|r| r.0).collect();
        assert_eq!((value(position), best_moves(position)), (Some(best), moves), "{position:?}");
        seen.insert(position.cells().to_vec(), best);
        best
    }

    #[test]
    fn values_match_the_reference() {
        let reference: serde_json::Value =
            serde_json::from_str(include_str!("../../fixtures/reference/rules.json")).unwrap();
        for board in reference["boards"].as_array().unwrap() {
            let k = board["k"].as_u64().unwrap() as usize;
            let rules = rules(board["size"].as_str().unwrap(), k, false);
            let expected = board["value"].as_str().map(|value| match value {
                "x" => Outcome::Won(Mark::X),
                _ => Outcome::Tie,
            });
            assert_eq!(value(&Position::new(rules)), expected, "{rules}");
        }
    }

    #[test]
    fn every_position_of_small_boards_agrees_with_minimax_under_every_rule_set() {
        let boards = [("3x3", 3), ("3x3", 2), ("2x2x2", 2), ("1x9", 3), ("1x7", 2), ("1x2", 1)];
        let mut solved = Vec::new();
        for &variant in Variant::ALL {
            for (size, k) in boards {
                for exact in [false, true] {
                    if let Ok(rules) = Rules::of(variant, size.parse().ok(), Some(k), exact) {
                        minimax(&mut Position::new(rules), &mut HashMap::new());
                        solved.push(variant);
                    }
                }
            }
        }
        solved.dedup();
        // The others have no board that is small enough.
        assert_eq!(solved, [Variant::Plain, Variant::Gravity, Variant::Misere]);
    }

    #[test]
    fn a_rule_set_with_a_shortcut_is_also_solved_by_its_rules_alone() {
        for variant in [Variant::Plain, Variant::Misere] {
            let rules = Rules { variant, ..Rules::CLASSIC };
            Position::new(rules).for_each_next(|next| {
                let is_lost = minimax(&mut next.clone(), &mut HashMap::new()) != Outcome::Tie;
                let found = Solver::new(rules).search_by_the_rules(&mut next.clone(), LOSS, WIN);
                assert_eq!(found, if is_lost { WIN } else { TIE }, "{next:?}");
            });
        }
    }

    #[test]
    fn boards_with_gravity_agree_with_minimax() {
        for (size, k, opening) in
            [("3x4", 3, &[][..]), ("3x3", 3, &[]), ("4x4", 4, &[12, 13, 9, 14, 15, 10])]
        {
            let rules = Rules::of(Variant::Gravity, size.parse().ok(), Some(k), false).unwrap();
            minimax(&mut Position::from_moves(rules, opening).unwrap(), &mut HashMap::new());
        }
    }

    #[test]
    fn endings_of_the_largest_boards_agree_with_minimax() {
        let boards = [("4x4", 4, false), ("4x4", 3, true), ("2x8", 3, true), ("2x2x4", 3, false)];
        for (size, k, exact) in boards {
            for seed in 0..12 {
                let variant = if seed < 8 { Variant::Plain } else { Variant::Misere };
                let mut position = Position::new(Rules { variant, ..rules(size, k, exact) });
                let mut dice = Dice::new(seed, &[]);
                while position.moves().len() < 8 && position.outcome().is_none() {
                    position.play(dice.pick(&position.legal_moves()).unwrap()).unwrap();
                }
                minimax(&mut position, &mut HashMap::new());
            }
        }
    }
}
