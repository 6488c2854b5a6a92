use super::scored;
use crate::game::Mark;
use crate::record::GameResult::{self, O, Tie, X};
use crate::record::{FaultKind, GameRecord, Header, Shard, SprtModel};
use crate::score::summary::{LeftOut, Summary, Verdict};
use crate::score::test_games::{forfeit, game, header, test_of};
use crate::score::{Gates, Tally};

/// Games in which a and b take turns as X.
fn swapped(results: &[GameResult]) -> Vec<GameRecord> {
    let seat = |(number, &result): (u64, &GameResult)| match number % 2 {
        1 => game(number, "a", "b", result),
        _ => game(number, "b", "a", result),
    };
    (1..).zip(results).map(seat).collect()
}

/// Game `number` of a test, in which a and b take turns as X. `result` is as if a were X.
fn in_turn(number: u64, moves: u64, result: GameResult) -> GameRecord {
    let played = match (number % 2, result) {
        (1, _) => game(moves, "a", "b", result),
        (_, X) => game(moves, "b", "a", O),
        (_, O) => game(moves, "b", "a", X),
        _ => game(moves, "b", "a", result),
    };
    GameRecord { game: number, ..played }
}

fn tested(elo0: f64, elo1: f64) -> Header {
    Header {
        swap: true,
        sprt: Some(test_of(elo0, elo1, SprtModel::Logistic)),
        ..header(&["a", "b"])
    }
}

/// Plays until the test is over, or for 1,000 games.
fn run(header: &Header, play: impl Fn(u64) -> GameRecord) -> Summary {
    let mut tally = Tally::new(header, Gates::default());
    while !tally.is_decided() && tally.games() < 1_000 {
        tally.add(&play(tally.games() + 1));
    }
    tally.summary()
}

#[test]
fn swapped_games_are_sampled_in_pairs_but_a_shard_has_none() {
    let mut header = Header { swap: true, ..header(&["a", "b"]) };
    let games = swapped(&[X, O, X, X, Tie, Tie, O, Tie, X]);
    assert_eq!(scored(&header, &games).comparison.unwrap().samples, [0, 1, 2, 0, 1]);
    header.shard = Some(Shard { index: 1, count: 2 });
    let odd: Vec<_> = games.into_iter().step_by(2).collect();
    assert_eq!(scored(&header, &odd).comparison.unwrap().samples, [1, 1, 3]);
}

#[test]
fn a_forfeit_is_a_loss_and_a_win_and_a_pair_that_both_forfeit_is_left_out() {
    let header = Header { swap: true, ..header(&["a", "b"]) };
    let mut games = swapped(&[X, O, X, O, X, O]);
    let by_x = forfeit(games[4].clone(), Mark::X, FaultKind::Timeout);
    games[4] = forfeit(by_x, Mark::O, FaultKind::Timeout);
    games[0] = forfeit(games[0].clone(), Mark::O, FaultKind::Timeout);
    games[2] = forfeit(games[2].clone(), Mark::X, FaultKind::Timeout);
    let comparison = scored(&header, &games).comparison.unwrap();
    assert_eq!(comparison.samples, [0, 0, 1, 0, 1]);
    assert_eq!(comparison.left_out, LeftOut { both_forfeited: 1, unpaired: 1, repeats: 0 });
}

#[test]
fn a_broken_opponent_never_passes_a_test() {
    let broken = |number| {
        forfeit(in_turn(number, number, Tie), Mark::BOTH[number as usize % 2], FaultKind::Malformed)
    };
    assert_eq!(run(&tested(0.0, 50.0), broken).verdict(), Verdict::NoEvidence);
    // Nor do its stray forfeits make one repeated win look like many.
    let win = |number| in_turn(number, 0, X);
    let flaky = |number| if number % 7 == 0 { broken(number) } else { win(number) };
    assert_eq!(run(&tested(0.0, 50.0), flaky).verdict(), Verdict::Undecided);
}

#[test]
fn ties_alone_decide_after_about_205_pairs() {
    // Each tied pair adds ln(1 - 2 × 0.007195) to the ratio, which must reach ln(1 / 19).
    for (bounds, verdict) in [((0.0, 5.0), Verdict::Failed), ((-5.0, 0.0), Verdict::Passed)] {
        let summary = run(&tested(bounds.0, bounds.1), |number| in_turn(number, number, Tie));
        assert_eq!(summary.verdict(), verdict);
        assert!((203..=206).contains(&(summary.games / 2)), "{}", summary.games);
    }
}

#[test]
fn repeats_count_once_for_each_opening_and_end_the_test() {
    let from_opening =
        |number: u64| GameRecord { forced: 1, ..in_turn(number, number.div_ceil(2) % 3, X) };
    let summary = run(&tested(0.0, 5.0), from_opening);
    assert_eq!((summary.verdict(), summary.games), (Verdict::Undecided, 206));
    assert_eq!(summary.comparison.unwrap().samples, [0, 0, 0, 0, 3]);
}

#[test]
fn games_that_finish_early_wait_their_turn_and_a_decision_stands() {
    let mut tally = Tally::new(&tested(0.0, 100.0), Gates::default());
    (21..=200).for_each(|number| tally.add(&in_turn(number, number, X)));
    assert!(!tally.is_decided());
    (1..=20).for_each(|number| tally.add(&in_turn(number, number, O)));
    // Each lost pair adds ln(0.36 / 0.5), so the ninth passes ln(1 / 19).
    assert_eq!(tally.summary().comparison.unwrap().samples, [9, 0, 0, 0, 0]);
    assert_eq!(tally.summary().verdict(), Verdict::Failed);
}

#[test]
fn replays_count_once_unless_more_than_a_fifth_of_them_vary() {
    for (one_in, samples) in [(1_000, 1), (20, 1), (6, 1), (5, 200), (2, 200)] {
        let replay = |number: u64| GameRecord {
            game: number,
            ..game(u64::from(number.is_multiple_of(one_in)), "a", "b", X)
        };
        let games: Vec<_> = (1..=200).map(replay).collect();
        assert_eq!(scored(&header(&["a", "b"]), &games).comparison.unwrap().samples[2], samples);
    }
}
