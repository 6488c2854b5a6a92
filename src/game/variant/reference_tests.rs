//! Each rule set, held to what other referees make of the same moves.

use crate::game::{Cell, IllegalMove, Mark, Outcome, Position, Rules, SmallBoard, Variant};
use serde_json::{Value, json};
use std::collections::HashMap;

/// Counting stops before a depth that has more positions than this.
const QUICK: u64 = 60_000;

fn reference(name: &str) -> Value {
    let path = format!("{}/fixtures/reference/{name}.json", env!("CARGO_MANIFEST_DIR"));
    serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn moves(entry: &Value) -> Vec<Cell> {
    serde_json::from_value(entry["moves"].clone()).unwrap()
}

fn rules(variant: Variant) -> Rules {
    Rules::of(variant, None, None, false).unwrap()
}

fn result(position: &Position) -> &'static str {
    match position.outcome() {
        Some(Outcome::Won(Mark::X)) => "first",
        Some(Outcome::Won(Mark::O)) => "second",
        Some(Outcome::Tie) => "draw",
        None => "unfinished",
    }
}

/// The positions at one depth, each with the number of move sequences that reach it.
struct Level(Vec<(Position, u64)>);

impl Level {
    fn deepen(&mut self) {
        let mut next = HashMap::new();
        for (position, sequences) in &self.0 {
            position.for_each_next(|child| {
                next.entry(child.key()).or_insert_with(|| (child.clone(), 0)).1 += sequences;
            });
        }
        self.0 = next.into_values().collect();
    }

    /// All sequences, and those that end in each result.
    fn counts(&self) -> [u64; 4] {
        let [first, second, draw, unfinished] = ["first", "second", "draw", "unfinished"]
            .map(|it| self.0.iter().filter(|(end, _)| result(end) == it).map(|(_, n)| n).sum());
        [first + second + draw + unfinished, first, second, draw]
    }
}

/// The legal moves, once they have been held against `check` for every cell.
fn legal_moves(position: &Position) -> Vec<Cell> {
    let allowed = (0..position.cells().len()).filter(|&cell| position.check(cell).is_ok());
    assert_eq!(position.legal_moves(), allowed.collect::<Vec<_>>());
    position.legal_moves()
}

#[test]
fn ultimate_has_the_move_counts_of_codingame() {
    let (reference, rules) = (reference("ultimate"), rules(Variant::Ultimate));
    let mut level = Level(vec![(Position::new(rules), 1)]);
    for row in &list(&reference["perft"])[1..=4] {
        level.deepen();
        assert_eq!(row["sequences"], level.counts()[0]);
    }
    let deeper = level.0.iter().map(|(end, sequences)| end.legal_moves().len() as u64 * sequences);
    assert_eq!(reference["perft"][5]["sequences"], deeper.sum::<u64>());
    for ending in list(&reference["endgame_perft"]) {
        let mut level = Level(vec![(Position::from_moves(rules, &moves(ending)).unwrap(), 1)]);
        for row in list(&ending["codingame"]) {
            assert_eq!(*row, json!(level.counts()));
            level.deepen();
        }
    }
}

#[test]
fn ultimate_games_end_as_on_codingame() {
    for game in list(&reference("ultimate")["games"]) {
        let mut position = Position::new(rules(Variant::Ultimate));
        for (ply, cell) in moves(game).into_iter().enumerate() {
            assert_eq!(game["legal_counts"][ply], legal_moves(&position).len());
            position.play(cell).unwrap();
        }
        assert_eq!(game["result_codingame"], result(&position));
        let has_line = list(&game["scores"]).contains(&json!(10));
        assert_eq!(position.final_row().len(), if has_line { 9 } else { 0 });
        assert_eq!(position.end_explanation().is_some(), !has_line);
        for (mark, score) in Mark::BOTH.into_iter().zip(list(&game["scores"])) {
            let won = position.small_boards().into_iter().filter(|&it| it == SmallBoard::Won(mark));
            assert!(*score == 10 || *score == won.count(), "{game}");
        }
    }
}

#[test]
fn misere_has_the_counts_and_results_of_openspiel() {
    let (reference, rules) = (reference("misere-3x3"), rules(Variant::Misere));
    let mut level = Level(vec![(Position::new(rules), 1)]);
    for row in &list(&reference["perft"])[1..] {
        level.deepen();
        let expected = ["sequences", "first", "second", "draw"].map(|key| &row[key]);
        assert_eq!(json!(expected), json!(level.counts()));
        assert_eq!(row["positions"], level.0.len());
    }
    assert_eq!(level.0[0].0.moves().len(), 9);
    for game in list(&reference["games"]) {
        let end = Position::from_moves(rules, &moves(game)).unwrap();
        assert_eq!(game["result"], result(&end));
        assert_eq!(game["result"], result(&Position::from_cells(rules, end.cells()).unwrap()));
    }
}

#[test]
fn gravity_has_the_counts_and_results_of_openspiel() {
    let boards =
        [("connect4-7x6", "6x7", 4), ("connect4-4x4", "4x4", 4), ("connect3-5x4", "4x5", 3)];
    for (name, size, k) in boards {
        let reference = reference(name);
        let rules = Rules::of(Variant::Gravity, size.parse().ok(), Some(k), false).unwrap();
        let mut level = Level(vec![(Position::new(rules), 1)]);
        let rows = list(&reference["perft"])[1..].iter();
        for row in rows.take_while(|row| row["positions"].as_u64().is_some_and(|n| n <= QUICK)) {
            level.deepen();
            let expected = ["sequences", "first", "second", "draw"].map(|key| &row[key]);
            assert_eq!(json!(expected), json!(level.counts()), "{name}");
            assert_eq!(row["positions"], level.0.len(), "{name}");
        }
        assert!(level.0[0].0.moves().len() >= 7, "{name}");
        let draws = reference["extra_draws"].as_array().into_iter().flatten();
        for game in list(&reference["games"]).iter().chain(draws) {
            let mut position = Position::new(rules);
            for col in moves(game) {
                let cell = rules.size.cell(position.point_in_column(col as i64)).unwrap();
                assert!(legal_moves(&position).contains(&cell));
                position.play(cell).unwrap();
            }
            assert_eq!(game["result"], result(&position), "{name}");
        }
    }
}

#[test]
fn five_in_a_row_ends_as_gomocups_judge_says() {
    let files = [
        ("renju-games", Variant::Renju, false),
        ("caro-8-games", Variant::Caro, false),
        ("caro-9-games", Variant::Caro, true),
        ("gomoku-exact-games", Variant::Plain, true),
    ];
    for (name, variant, exact) in files {
        let rules = Rules::of(variant, "15x15".parse().ok(), None, exact).unwrap();
        for game in list(&reference(name)["games"]) {
            let moves = moves(game);
            match Position::from_moves(rules, &moves) {
                Ok(end) => {
                    assert_eq!(
                        [&game["result"], &game["reason"]],
                        [result(&end), "line"],
                        "{game}"
                    );
                    assert!(end.final_row().len() >= 5);
                }
                Err(IllegalMove::Forbidden(cell, _)) => {
                    assert_eq!((Some(&cell), &game["reason"]), (moves.last(), &json!("forbidden")));
                }
                Err(error) => panic!("{name}: {error} in {game}"),
            }
        }
    }
}

#[test]
fn renju_forbids_the_points_that_three_judges_do() {
    let (reference, rules) = (reference("renju-forbidden"), rules(Variant::Renju));
    let cell =
        |it: &Value| (it["at"][1].as_u64().unwrap() * 15 + it["at"][0].as_u64().unwrap()) as Cell;
    for entry in list(&reference["positions"]) {
        let position = Position::from_moves(rules, &moves(entry)).unwrap();
        let mut expected: Vec<Cell> = list(&entry["forbidden"]).iter().map(cell).collect();
        expected.sort_unstable();
        assert_eq!(position.forbidden_points(), expected, "{}", entry["rows"]);
    }
    for entry in list(&reference["five_with_overline"]) {
        let position = Position::from_moves(rules, &moves(entry)).unwrap();
        assert_eq!(result(&position.after(cell(entry))), "first");
    }
}

#[test]
fn renju_is_a_tie_with_25_cells_left() {
    let rules = Rules::of(Variant::Renju, "6x6".parse().ok(), None, false).unwrap();
    let moves: Vec<Cell> = (0..11).collect();
    assert_eq!(Position::from_moves(rules, &moves[..10]).unwrap().outcome(), None);
    assert_eq!(Position::from_moves(rules, &moves).unwrap().outcome(), Some(Outcome::Tie));
}
