//! The positions that a bot is asked about. They are crowded, which keeps a plain minimax quick
//! and leaves a wrong reading of its reply little room to be legal. They are the same in every run.

use super::function::probes::{self as for_functions, Probe, Skill};
use crate::game::{BySeat, Cell, Dice, Mark, Position, Rules};

const QUIET_PER_SEAT: usize = 5;
const CONTESTS_PER_SEAT: usize = 4;
const BLOCKS_PER_SEAT: usize = 2;
const OPEN_PER_SEAT: usize = 2;
const ENDINGS_PER_SEAT: usize = 3;

/// In each list the seats take turns, O first: a bot that knows one mark mostly knows O.
pub struct Probes {
    /// No move ends the game, and the opponent has no double threat: some bots give up when lost.
    pub quiet: Vec<Position>,
    /// Both sides could win with their next move, so a bot's answer shows which it takes itself for.
    pub contests: Vec<Position>,
    /// The opponent threatens to win, on neither the first nor the last free cell.
    pub blocks: Vec<Position>,
    /// The contests and the blocks, two of each in turn.
    pub exam: Vec<Position>,
    /// Nothing is decided at once, but some moves are better than others. Only on a small board.
    pub open: Vec<Position>,
    /// Every move ends the game.
    pub endings: Vec<Position>,
}

impl Probes {
    /// `None` if the board is too small to have enough of them.
    pub fn new(rules: Rules) -> Option<Probes> {
        let cells = rules.size.cells();
        let (mut quiet, mut contests, mut endings) = (Vec::new(), Vec::new(), Vec::new());
        for seed in 0..(3_000 / cells as u64).clamp(16, 300) {
            let mut position = play_without_winning(rules, Dice::new(seed, &[]));
            endings.push(position.clone());
            while position.moves().len() > 2 && !is_quiet(&position) {
                if is_contest(&position) {
                    contests.push(position.clone());
                }
                // On a large board, looking at every position would take seconds.
                for _ in 0..(cells / 16) | 1 {
                    position.undo();
                }
            }
            for _ in Mark::BOTH {
                if is_quiet(&position) {
                    quiet.push(position.clone());
                }
                position.undo();
            }
        }
        let (mut blocks, mut open) = (quiet.clone(), Vec::new());
        if for_functions::is_small(rules) {
            (blocks, open) = (roomy(rules, Skill::Block), roomy(rules, Skill::Plan));
        }
        blocks.retain(needs_block);
        let (contests, blocks) = (balanced(contests), most_crowded(blocks, BLOCKS_PER_SEAT));
        let pairs = (0..CONTESTS_PER_SEAT)
            .flat_map(|index| [contests.chunks(2).nth(index), blocks.chunks(2).nth(index)]);
        let probes = Probes {
            exam: pairs.flatten().flatten().cloned().collect(),
            open: most_crowded(open, OPEN_PER_SEAT),
            blocks,
            quiet: most_crowded(quiet, QUIET_PER_SEAT),
            contests,
            endings: most_crowded(endings, ENDINGS_PER_SEAT),
        };
        (probes.quiet.len() == 2 * QUIET_PER_SEAT && probes.endings.len() > 2).then_some(probes)
    }
}

/// With enough free cells that the right move is seldom made by chance.
fn roomy(rules: Rules, skill: Skill) -> Vec<Position> {
    let is_roomy = |it: &&Probe| it.skill == skill && it.position.legal_moves().len() > 3;
    for_functions::probes(rules).iter().filter(is_roomy).map(|it| it.position.clone()).collect()
}

/// Up to a position in which every move ends the game.
fn play_without_winning(rules: Rules, mut dice: Dice) -> Position {
    let mut position = Position::new(rules);
    let mut untried = position.legal_moves();
    while !untried.is_empty() {
        let cell = untried.swap_remove(dice.below(untried.len()));
        if !ends_the_game(&position, cell) && position.play(cell).is_ok() {
            untried = position.legal_moves();
        }
    }
    position
}

pub fn ends_the_game(position: &Position, cell: Cell) -> bool {
    position.makes_row(cell, position.turn())
        || position.moves().len() + 1 == position.cells().len()
}

fn is_quiet(position: &Position) -> bool {
    !position.legal_moves().into_iter().any(|cell| ends_the_game(position, cell))
        && position.winning_cells(position.turn().other()).len() < 2
}

fn needs_block(position: &Position) -> bool {
    let threats = position.winning_cells(position.turn().other());
    let legal = position.legal_moves();
    threats.first().is_some_and(|cell| ![legal.first(), legal.last()].contains(&Some(cell)))
}

fn is_contest(position: &Position) -> bool {
    let me = position.turn();
    let (own, other) = (position.winning_cells(me), position.winning_cells(me.other()));
    if own.is_empty() || other.is_empty() || own.iter().any(|cell| other.contains(cell)) {
        return false;
    }
    // If blocking leaves it two wins to choose from, a minimax may block first and win later.
    let mut blocked = position.clone();
    position.legal_moves().len() > 9
        || blocked.play(other[0]).is_ok() && blocked.winning_cells(me).len() == 1
}

/// The win is the first free cell in only half of them, or a bot that takes that cell whatever it
/// is told would seem to know its side.
fn balanced(contests: Vec<Position>) -> Vec<Position> {
    let (first, later): (Vec<Position>, Vec<Position>) =
        contests.into_iter().partition(|it| it.wins_at(it.legal_moves()[0], it.turn()));
    let [first, later] = [first, later].map(|half| most_crowded(half, CONTESTS_PER_SEAT));
    let pairs = (0..CONTESTS_PER_SEAT)
        .flat_map(|index| [later.chunks(2).nth(index), first.chunks(2).nth(index)]);
    pairs.flatten().flatten().take(2 * CONTESTS_PER_SEAT).cloned().collect()
}

/// No two of a seat have the same free cells.
fn most_crowded(mut positions: Vec<Position>, per_seat: usize) -> Vec<Position> {
    positions.sort_by_key(|position| std::cmp::Reverse(position.moves().len()));
    let mut chosen = BySeat::<Vec<Position>>::default();
    for position in positions {
        let of_seat = &mut chosen[position.turn()];
        let is_new = of_seat.iter().all(|other| other.legal_moves() != position.legal_moves());
        if of_seat.len() < per_seat && is_new {
            of_seat.push(position);
        }
    }
    let in_turn = (0..per_seat).flat_map(|index| [chosen.o.get(index), chosen.x.get(index)]);
    in_turn.flatten().cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_free_cell_wins_half_of_the_contests() {
        let contests = Probes::new(Rules::CLASSIC).unwrap().contests;
        let wins = contests.iter().filter(|it| it.wins_at(it.legal_moves()[0], it.turn()));
        assert_eq!((wins.count(), contests.len()), (4, 8));
    }

    #[test]
    fn the_exam_has_blocks_for_both_seats() {
        let Probes { blocks, open, .. } = Probes::new(Rules::CLASSIC).unwrap();
        let seats = Vec::from_iter(blocks.iter().map(Position::turn));
        assert_eq!(seats, [Mark::O, Mark::X, Mark::O, Mark::X]);
        assert!(open.len() >= 2);
    }
}
