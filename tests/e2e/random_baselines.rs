//! Baselines of bots that play at random: luck must pass, and a worse bot must fail.
//!
//! `CALIBRATION_RUNS=10 cargo test --test e2e random_baselines -- --nocapture` measures the rates.

use crate::support::*;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const LINES: [[usize; 3]; 8] =
    [[0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 3, 6], [1, 4, 7], [2, 5, 8], [0, 4, 8], [2, 4, 6]];

/// The cells that a bot picks from, given the board and a number from 0 to 99 drawn for the move.
type Choices = fn(&str, u64) -> Vec<usize>;

fn free(board: &str) -> Vec<usize> {
    board.match_indices(' ').map(|(cell, _)| cell).collect()
}

/// Wins, or blocks, or takes the centre, or any corner, or any cell.
fn tidy(board: &str, _: u64) -> Vec<usize> {
    let completing = |mark: char| -> Vec<usize> {
        let is_full = |line: &[usize; 3], cell| {
            line.iter().all(|&at| at == cell || board.as_bytes()[at] == mark as u8)
        };
        let completes =
            |&cell: &usize| LINES.iter().any(|it| it.contains(&cell) && is_full(it, cell));
        free(board).into_iter().filter(completes).collect()
    };
    let among = |cells: &[usize]| free(board).into_iter().filter(|it| cells.contains(it)).collect();
    let (own, other) = if mover(board) == 'X' { ('X', 'O') } else { ('O', 'X') };
    let wishes = [completing(own), completing(other), among(&[4]), among(&[0, 2, 6, 8])];
    wishes.into_iter().find(|cells| !cells.is_empty()).unwrap_or_else(|| free(board))
}

/// Plays anywhere in `PERCENT` of its late moves.
fn careless<const PERCENT: u64>(board: &str, roll: u64) -> Vec<usize> {
    if roll < PERCENT && free(board).len() <= 4 { free(board) } else { tidy(board, roll) }
}

/// Answers the centre with an edge one time in five.
fn one_new_blunder(board: &str, roll: u64) -> Vec<usize> {
    if board == "    X    " { vec![0, 2, 6, 8, 1] } else { tidy(board, roll) }
}

/// Varies in its first move and nowhere else.
fn two_first_moves(board: &str, _: u64) -> Vec<usize> {
    if board.trim().is_empty() { vec![1, 4] } else { free(board)[..1].to_vec() }
}

fn audit(choices: Choices, seed: u64, options: &str) -> Output {
    let asked = AtomicU64::new(0);
    let bot = Server::board(move |board| {
        let mut hasher = DefaultHasher::new();
        (seed, asked.fetch_add(1, Relaxed)).hash(&mut hasher);
        let cells = choices(board, hasher.finish() % 100);
        with_mark(board, cells[(hasher.finish() / 100) as usize % cells.len()], mover(board))
    });
    referee(&format!("audit {} --timeout 1m {options}", bot.url())).run()
}

/// Saves a new baseline of `old` in each run, and expects `old` to pass it and `worse` to fail.
fn calibrate(name: &str, old: Choices, worse: Choices) {
    let runs: u64 = std::env::var("CALIBRATION_RUNS").map_or(1, |runs| runs.parse().unwrap());
    let (mut false_alarms, mut caught) = (0, 0);
    for run in 0..runs {
        let folder = Folder::new();
        let path = folder.path("baseline.json");
        assert_eq!(
            audit(old, 3 * run, &format!("--save {path}")).expect(0).stderr.find("warning"),
            None
        );
        let compared = format!("--baseline {path}");
        false_alarms += u64::from(audit(old, 3 * run + 1, &compared).code != Some(0));
        caught += u64::from(audit(worse, 3 * run + 2, &compared).code == Some(1));
    }
    println!("{name}: {false_alarms} false alarms and {caught} regressions caught in {runs} runs");
    assert!(false_alarms <= runs / 100 && caught == runs);
}

#[test]
fn random_ties_pass_and_one_occasional_blunder_fails() {
    calibrate("ties", tidy, one_new_blunder);
}

#[test]
fn rare_moves_pass_and_more_of_them_fail() {
    calibrate("rare moves", careless::<2>, careless::<8>);
}

#[test]
fn a_random_first_move_is_noticed() {
    calibrate("first move", two_first_moves, |board, _| {
        free(board).split_off(free(board).len() - 1)
    });
}

#[test]
fn a_bot_that_loses_the_better_of_its_moves_fails() {
    let folder = Folder::new();
    let path = folder.path("baseline.json");
    audit(one_new_blunder, 1, &format!("--save {path}")).expect(0);
    let always: Choices =
        |board, roll| if board == "    X    " { vec![1] } else { tidy(board, roll) };
    let output = audit(always, 2, &format!("--baseline {path} --format markdown"));
    output.expect(1).says(&["....X.... | O | now blunders here in 21 of 21 answers"]);
}

/// A release that asked three times in each position wrote it, without counts.
#[test]
fn a_baseline_of_an_earlier_release_passes_its_own_bot_and_fails_a_worse_one() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/baseline-of-random-bot.json");
    for seed in 2..7 {
        for (bot, code) in [("greedy", 0), ("random", 1)] {
            let audit = format!("audit builtin:{bot} --size 1x7 --k 3 --seed {seed} --baseline");
            referee(&audit).arg(path).run().expect(code).says(&["a new one catches more"]);
        }
    }
}
