use super::game_sample::GameSample;
use crate::record::{Fault, GameRecord, GameResult};
use crate::report::test_data;
use std::collections::BTreeMap;

fn sample(records: impl Iterator<Item = GameRecord>) -> GameSample {
    let mut sample = GameSample::new(1);
    for record in records {
        sample.add(&record);
    }
    sample
}

fn contents(sample: &GameSample) -> Vec<(u64, u64)> {
    sample.fairest_first().iter().map(|kept| (kept.record.game, kept.times_played)).collect()
}

/// One of 20,000 distinct games among 40 pairings.
fn numbered(game: u64) -> GameRecord {
    let moves = vec![game as usize % 20_000; 30];
    GameRecord { game, moves, ..test_data::win(&format!("bot-{}", game % 40), "bob") }
}

#[test]
fn equal_games_are_kept_once_under_the_lowest_number() {
    let records = [7, 3, 9].map(|game| GameRecord { game, ..test_data::win("ada", "bob") });
    assert_eq!(contents(&sample(records.into_iter())), [(3, 3)]);
}

#[test]
fn forfeits_with_different_replies_are_not_equal() {
    let records = [(1, "a"), (2, "b"), (3, "a")].map(|(game, reply)| {
        let fault = Fault { reply: Some(reply.into()), ..test_data::overwrite("bob") };
        GameRecord { game, faults: vec![fault], ..test_data::win("ada", "bob") }
    });
    let sample = sample(records.into_iter());
    assert_eq!(BTreeMap::from_iter(contents(&sample)), [(1, 2), (2, 1)].into());
    assert_eq!(sample.equal_games(), [(1, vec![3])].into());
}

#[test]
fn a_full_sample_is_fair_exact_and_the_same_in_any_order() {
    let forwards = contents(&sample((1..=40_000).map(numbered)));
    assert_eq!(forwards, contents(&sample((1..=40_000).rev().map(numbered))));
    assert!((1_000..10_000).contains(&forwards.len()));
    assert!(forwards.iter().all(|&(_, times_played)| times_played == 2));
    let of_pairing = |bot| forwards.iter().filter(|(game, _)| game % 40 == bot).count();
    assert!((0..40).all(|bot| of_pairing(bot) == forwards.len() / 40));
}

#[test]
fn a_rare_result_is_not_crowded_out() {
    let upset = GameRecord { result: GameResult::O, ..numbered(50_000) };
    let kept = contents(&sample((1..=20_000).map(numbered).chain([upset])));
    assert!(kept[..41].contains(&(50_000, 1)));
}

#[test]
fn among_too_many_pairings_a_fault_comes_first() {
    let pairing = |game| GameRecord { game, ..test_data::win(&format!("bot-{game}"), "bob") };
    let forfeit = GameRecord { faults: vec![test_data::overwrite("bob")], ..pairing(30_000) };
    let kept = contents(&sample((1..=20_000).map(pairing).chain([forfeit])));
    assert!(kept.len() < 20_000);
    assert_eq!(kept[0], (30_000, 1));
}
