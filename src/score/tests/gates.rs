use super::judged;
use crate::game::Mark;
use crate::record::GameResult::{O, Tie, X};
use crate::record::{FaultKind, GameRecord};
use crate::score::Gates;
use crate::score::summary::Verdict::{Failed, NoEvidence, Passed};
use crate::score::summary::{GateVerdict, Verdict};
use crate::score::test_games::{forfeit, game, header};

fn verdict(gates: Gates, games: &[GameRecord]) -> GateVerdict {
    judged(&header(&["a", "b"]), gates, games).gates.remove(0)
}

fn timed(number: u64, micros: u64) -> GameRecord {
    GameRecord { times_us: vec![micros], ..game(number, "a", "b", Tie) }
}

#[test]
fn no_gate_passes_without_a_game_that_the_opponent_played_out() {
    let lenient = Gates {
        subject: None,
        max_losses: Some(9),
        max_forfeits: Some(9),
        max_blunders: Some(9),
        min_score: Some(0.0),
        max_move_time_us: Some(9_000_000),
    };
    let by_b = forfeit(timed(1, 5), Mark::O, FaultKind::Malformed);
    let by_both = forfeit(by_b.clone(), Mark::X, FaultKind::Unreachable);
    let cases = [(vec![], NoEvidence), (vec![by_b], NoEvidence), (vec![by_both], NoEvidence)];
    for (games, expected) in cases.into_iter().chain([(vec![timed(1, 5)], Passed)]) {
        let gates = judged(&header(&["a", "b"]), lenient.clone(), &games).gates;
        assert_eq!(gates.iter().map(|gate| gate.verdict).collect::<Vec<_>>(), [expected; 5]);
    }
}

#[test]
fn a_forfeit_is_a_loss_and_the_earliest_is_shown() {
    let games = [game(5, "a", "b", O), forfeit(timed(2, 5), Mark::X, FaultKind::Erased)];
    let at_most = |limit| verdict(Gates { max_losses: Some(limit), ..Gates::default() }, &games);
    assert_eq!((at_most(2).verdict, at_most(2).example), (Passed, None));
    assert_eq!(at_most(1).message, "a lost 2 games (forfeits included), 1 over the limit of 1.");
    assert_eq!(at_most(1).example.unwrap().game, 2);
}

#[test]
fn wins_by_forfeit_do_not_raise_the_score() {
    let mut games: Vec<_> =
        (1..=100).map(|n| game(n, "a", "b", if n <= 57 { X } else { O })).collect();
    games.extend((101..=200).map(|n| forfeit(timed(n, 5), Mark::O, FaultKind::Timeout)));
    let at_least = |limit| verdict(Gates { min_score: Some(limit), ..Gates::default() }, &games);
    assert_eq!(at_least(57.0 * 0.01).verdict, Passed);
    assert_eq!(at_least(0.6).message, "a scored 57%, 3% short of the 60% required.");
}

#[test]
fn blunders_are_counted_only_in_moves_that_the_subject_chose() {
    // O's edge loses to the centre. X keeps the win with 0, and throws it away with 5 when 2 would win.
    let blunders = |subject: &str, forced| {
        let played = GameRecord { moves: vec![4, 1, 0, 8, 6, 3, 5, 2, 7], forced, ..timed(1, 5) };
        let gates =
            Gates { subject: Some(subject.into()), max_blunders: Some(0), ..Gates::default() };
        verdict(gates, &[played]).measured
    };
    assert_eq!([blunders("b", 0), blunders("b", 2), blunders("a", 0)], [1.0, 0.0, 1.0].map(Some));
}

#[test]
fn a_timeout_breaks_any_limit_on_move_time() {
    let limit = || Gates { max_move_time_us: Some(10_000), ..Gates::default() };
    assert_eq!(verdict(limit(), &[timed(1, 10_000)]).verdict, Passed);
    assert_eq!(verdict(limit(), &[timed(1, 5), timed(2, 10_001)]).example.unwrap().game, 2);
    let late = forfeit(timed(2, 5), Mark::X, FaultKind::Timeout);
    assert_eq!(verdict(limit(), &[timed(1, 5), late]).verdict, Failed);
}

#[test]
fn a_failure_outweighs_every_other_verdict() {
    assert_eq!(Verdict::worst([]), Passed);
    assert_eq!(Verdict::worst([NoEvidence, Failed, Verdict::Undecided]), Failed);
    assert_eq!(Verdict::worst([Passed, NoEvidence, Verdict::Undecided]), NoEvidence);
}
