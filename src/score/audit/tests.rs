//! Audits of bots that are plain functions.

use super::*;
use crate::game::notation::board_text;
use crate::game::{Cell, Position, Rules};
use crate::record::{FaultKind, Seats};
use crate::score::Gates;
use crate::score::summary::Verdict;
use crate::score::test_games::fault;
use crate::strategy::solver;
use std::time::Duration;

pub const CLASSIC: Scope = Scope {
    rules: Rules::CLASSIC,
    seats: Seats::Both,
    history: History::Unknown,
    all_positions: false,
    max_positions: usize::MAX,
};

/// `answers` gives every answer of the bot in a position; none at all is a forfeit.
pub fn audit(scope: Scope, answers: impl Fn(&Position) -> Vec<Cell>) -> Audit {
    let mut tree = Tree::new(scope);
    let mut next = 0;
    while let Some(position) = tree.position(next) {
        let cells = answers(&position);
        if cells.is_empty() {
            let fault = fault("bot", position.turn(), FaultKind::Malformed);
            tree.record(&position, Reply::Forfeit(Box::new(fault)));
        }
        for cell in cells {
            tree.record(&position, Reply::Move(cell, Duration::ZERO));
        }
        next += 1;
    }
    Audit { bot: "bot".into(), seed: 0, samples: 3, tree, is_finished: true }
}

fn lowest_best(position: &Position) -> Vec<Cell> {
    solver::best_moves(position)[..1].to_vec()
}

/// Perfect, but for one board.
fn except<'a>(board: &'a str, cells: &'a [Cell]) -> impl Fn(&Position) -> Vec<Cell> + 'a {
    move |position| match board_text(position.cells(), '.') == board {
        true => cells.to_vec(),
        false => lowest_best(position),
    }
}

fn no_blunders() -> Gates {
    Gates { max_blunders: Some(0), ..Gates::default() }
}

#[test]
fn a_bot_that_plays_every_move_is_drawn_into_every_game() {
    let summary = audit(CLASSIC, |position| position.legal_moves()).summary(&no_blunders(), None);
    let as_x = summary.as_x.unwrap();
    let results = as_x.results;
    assert_eq!([results.wins, results.ties, results.losses], [131_184, 46_080, 77_904]);
    assert_eq!((summary.positions, summary.certainty), (4_520, Certainty::Evidence));
    assert_eq!((as_x.shortest_loss_plies, as_x.against_uniform_random), (Some(6), None));
}

#[test]
fn seeing_the_history_adds_questions_and_no_games() {
    let [by_board, by_history] = [History::Unknown, History::Known].map(|history| {
        audit(Scope { history, ..CLASSIC }, lowest_best).summary(&no_blunders(), None)
    });
    assert!(by_history.positions > by_board.positions);
    assert_eq!(by_history.as_o.unwrap().results, by_board.as_o.unwrap().results);
    assert_eq!((by_board.finding, by_board.certainty), (Finding::NoFlaw, Certainty::Proof));
}

#[test]
fn a_seat_that_perfect_play_loses_is_no_flaw() {
    let rules = Rules::new("2x3".parse().unwrap(), Some(2), false).unwrap();
    let summary = audit(Scope { rules, ..CLASSIC }, lowest_best).summary(&no_blunders(), None);
    assert_eq!((summary.finding, summary.verdict()), (Finding::NoFlaw, Verdict::Passed));
    assert!(summary.shortest_loss.is_some() && !summary.conclusion[0].contains("unbeatable"));
}

#[test]
fn a_forfeit_is_a_loss_and_a_blunder() {
    let summary = audit(CLASSIC, except("....X....", &[])).summary(&no_blunders(), None);
    assert_eq!((summary.finding, summary.verdict()), (Finding::Forfeits, Verdict::Failed));
    assert_eq!(summary.as_o.unwrap().against_uniform_random.unwrap().loss.to_string(), "1/9");
    assert_eq!((summary.shortest_loss, summary.shortest_defeat.unwrap().moves), (None, vec![4]));
}

#[test]
fn a_partial_audit_can_fail_a_gate_but_never_pass_one() {
    let scope = Scope { max_positions: 50, ..CLASSIC };
    let summary = audit(scope, lowest_best).summary(&no_blunders(), None);
    assert_eq!((summary.positions, summary.certainty), (50, Certainty::Partial));
    assert_eq!(summary.verdict(), Verdict::Undecided);
    assert_eq!(summary.as_x.unwrap().against_uniform_random, None);
    let flawed = audit(scope, except("....X....", &[1])).summary(&no_blunders(), None);
    assert_eq!(flawed.verdict(), Verdict::Failed);
}

#[test]
fn a_baseline_fails_only_what_has_got_worse() {
    let regressions = |before: &[Cell], now: &[Cell]| -> Vec<(String, String)> {
        let saved = audit(CLASSIC, except("....X....", before)).baseline().to_string();
        let baseline = Baseline::parse(&saved, Rules::CLASSIC).unwrap();
        let summary =
            audit(CLASSIC, except("....X....", now)).summary(&Gates::default(), Some(&baseline));
        assert_eq!(summary.verdict() == Verdict::Passed, summary.regressions.is_empty());
        summary.regressions.into_iter().map(|it| (it.board, it.message)).collect()
    };
    let at_the_centre = |message: &str| vec![("    X    ".to_owned(), message.to_owned())];
    for (before, now) in [(&[0][..], &[8][..]), (&[1], &[3]), (&[1], &[0]), (&[], &[1])] {
        assert_eq!(regressions(before, now), []);
    }
    assert_eq!(
        regressions(&[0], &[1]),
        at_the_centre("now plays 0,1 and leaves a loss, not a tie")
    );
    assert_eq!(regressions(&[1], &[]), at_the_centre("now forfeits here"));
}

#[test]
fn a_baseline_catches_a_defeat_in_a_position_that_it_never_saw() {
    let baseline = audit(CLASSIC, lowest_best).baseline();
    let changed = audit(CLASSIC, |position| match board_text(position.cells(), '.').as_str() {
        "....X...." => vec![8],
        ".X..X...O" => vec![0],
        _ => lowest_best(position),
    });
    let summary = changed.summary(&Gates::default(), Some(&baseline));
    let [regression] = &summary.regressions[..] else { panic!("{:?}", summary.regressions) };
    assert_eq!(regression.message, "can now be beaten from here");
    assert_eq!(summary.gates[0].example.as_ref().unwrap().moves[..4], [4, 8, 1, 0]);
}
