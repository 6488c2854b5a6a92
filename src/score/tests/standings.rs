use super::{judged, scored};
use crate::game::{Dice, Mark};
use crate::record::GameResult::{self, O, Tie, X};
use crate::record::{FaultKind, GameRecord, Header, RunKind, Schedule, Seats, SprtModel};
use crate::score::Gates;
use crate::score::summary::{RankedBy, Results, Summary};
use crate::score::test_games::{forfeit, game, header, test_of};

/// `"a>b c=d"`: a beats b, and c ties with d.
fn games(results: &str) -> Vec<GameRecord> {
    let read = |(number, text): (u64, &str)| {
        game(number, &text[..1], &text[2..], if &text[1..2] == ">" { X } else { Tie })
    };
    (1..).zip(results.split(' ')).map(read).collect()
}

fn ranks(summary: &Summary) -> String {
    let ranks: Vec<_> = summary.standings.iter().map(|s| format!("{}{}", s.rank, s.name)).collect();
    ranks.join(" ")
}

#[test]
fn each_tie_break_decides_only_when_those_before_it_are_level() {
    let ranked = |results: &str| ranks(&scored(&header(&["a", "b", "c", "d"]), &games(results)));
    // a and b have 2 points. b won their game, though a's opponents scored more.
    assert_eq!(ranked("b>a a>c b>d a>c c>d c=d"), "1b 2a 3c 4d");
    // a and b have 1½ points and tied. b beat c, who has a point; a beat d, who has none.
    assert_eq!(ranked("a=b a>d b>c c>d"), "1b 2a 3c 4d");
    // a and b have 2 points, all from c, whose score is 1. Only b won twice.
    assert_eq!(ranked("a=c a=c a>c b>c b>c"), "1b 2a 3c 4d");
    assert_eq!(ranked("a>b b>c c>a a>d b>d c>d"), "1a 1b 1c 4d");
}

#[test]
fn an_unequal_schedule_ranks_by_share_and_lists_a_bot_without_games_last() {
    let mut header = header(&["idle", "a", "b", "c"]);
    assert_eq!(scored(&header, &[]).ranked_by, RankedBy::Points);
    header.bots[0].seats = Seats::None;
    assert_eq!(scored(&header, &[]).ranked_by, RankedBy::Points);
    header.bots[3].seats = Seats::X;
    let summary = scored(&header, &games("a>b a>b c>a c=b"));
    assert_eq!((summary.ranked_by, ranks(&summary).as_str()), (RankedBy::Share, "1c 2a 3b 4idle"));
    assert_eq!((summary.standings[3].share, summary.standings[3].elo), (None, None));
}

#[test]
fn a_forfeit_scores_for_the_opponent_unless_both_forfeit() {
    let by_b = |number| forfeit(game(number, "a", "b", Tie), Mark::O, FaultKind::Timeout);
    let played = [by_b(3), forfeit(by_b(2), Mark::X, FaultKind::Unreachable), game(1, "a", "b", O)];
    let summary = scored(&header(&["a", "b"]), &played);
    let of = |name: &str| summary.standings.iter().find(|s| s.name == name).unwrap().results;
    assert_eq!(of("a"), Results { games: 3, wins: 1, ties: 0, losses: 1, forfeits: 1 });
    assert_eq!(of("b"), Results { games: 3, wins: 1, ties: 0, losses: 0, forfeits: 2 });
    let timeouts = summary.faults.iter().find(|faults| faults.bot == "b").unwrap();
    assert_eq!((timeouts.count, timeouts.game), (2, 2));
}

#[test]
fn a_repeated_game_is_rated_once() {
    let header = header(&["a", "b", "c"]);
    let once = games("a>b b=c c>a b>a");
    let often: Vec<GameRecord> = (1..=200)
        .zip(once.iter().cycle())
        .map(|(game, it)| GameRecord { game, ..it.clone() })
        .collect();
    let [once, often] = [once, often].map(|games| scored(&header, &games));
    let ratings =
        |s: &Summary| s.standings.iter().map(|s| (s.elo, s.elo_error)).collect::<Vec<_>>();
    assert_eq!(ratings(&often), ratings(&once));
    assert_eq!((often.games, often.distinct_games), (200, 4));
    assert!(often.pairings.iter().all(|p| p.repeats) && !once.pairings.iter().any(|p| p.repeats));
}

#[test]
fn move_times_belong_to_the_seat_that_moved() {
    let times_us = vec![20_000, 7, 1_234_567, 9, 10_000];
    let played = GameRecord { forced: 1, times_us, ..game(1, "a", "b", X) };
    let times = scored(&header(&["a", "b"]), &[played]).move_times;
    assert_eq!((times[0].moves, times[0].slowest_ms), (2, Some(0.009)));
    assert_eq!((times[1].moves, times[1].slowest_ms), (3, Some(1234.567)));
    assert!((times[1].median_ms.unwrap() - 20.0).abs() < 0.2);
}

#[test]
fn the_order_of_the_games_never_shows() {
    let swapped = Header { swap: true, ..header(&["a", "b"]) };
    let tested = Header { sprt: Some(test_of(0.0, 150.0, SprtModel::Logistic)), ..swapped.clone() };
    let tournament = header(&["d", "c", "b", "a"]);
    let lobby = Header { kind: RunKind::Lobby, ..header(&[]) };
    let gates = Gates {
        subject: Some("a".into()),
        max_losses: Some(0),
        max_move_time_us: Some(0),
        ..Gates::default()
    };
    let mut dice = Dice::new(1, &[]);
    let runs = [
        (&swapped, &swapped),
        (&tested, &tested),
        (&tournament, &tournament),
        (&lobby, &tournament),
    ];
    for (header, players) in runs {
        let mut played: Vec<_> = (1..=120).map(|n| random_game(players, n, &mut dice)).collect();
        let json = |games: &[GameRecord]| {
            serde_json::to_string(&judged(header, gates.clone(), games)).unwrap()
        };
        let in_order = json(&played);
        for _ in 0..5 {
            played.sort_by_cached_key(|_| dice.roll());
            assert_eq!(json(&played), in_order);
        }
    }
}

fn random_game(header: &Header, number: u64, dice: &mut Dice) -> GameRecord {
    let names = Schedule::new(header).bots(number).map(|bot| header.bots[bot].name.as_str());
    let result: GameResult = dice.pick(&[X, O, Tie]).unwrap();
    let times_us = vec![dice.below(4) as u64, dice.below(4) as u64];
    let played = GameRecord { times_us, ..game(number, names.x, names.o, result) };
    match Mark::BOTH.get(dice.below(12)) {
        Some(&seat) => forfeit(played, seat, FaultKind::Malformed),
        None => played,
    }
}
