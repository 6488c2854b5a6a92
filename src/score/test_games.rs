//! Runs and games for the tests of this module to score.

use crate::game::{Cell, Dice, Mark, Rules};
use crate::record::{
    Entrant, Fault, FaultKind, GameRecord, GameResult, Header, RunKind, Seats, SprtModel,
    SprtSettings,
};
use serde_json::Value;

/// A match of two bots, or a tournament of more.
pub fn header(names: &[&str]) -> Header {
    let entrant = |name: &&str| Entrant {
        name: name.to_string(),
        address: "builtin:first".into(),
        seats: Seats::Both,
        timeout_us: None,
        margin_us: None,
        clock: None,
        varied: None,
        fingerprint: None,
        edition: 0,
    };
    let kind = if names.len() == 2 { RunKind::Match } else { RunKind::Tournament };
    Header { bots: names.iter().map(entrant).collect(), ..Header::new(kind, Rules::CLASSIC, 0) }
}

/// Its number stands in for its moves, so that no two are alike.
pub fn game(number: u64, x: &str, o: &str, result: GameResult) -> GameRecord {
    GameRecord {
        game: number,
        x: x.into(),
        o: o.into(),
        moves: vec![number as Cell, 0],
        result,
        forced: 0,
        times_us: Vec::new(),
        faults: Vec::new(),
        retries: Vec::new(),
        ..GameRecord::default()
    }
}

pub fn forfeit(mut game: GameRecord, seat: Mark, kind: FaultKind) -> GameRecord {
    game.result = match seat {
        _ if !game.faults.is_empty() => GameResult::None,
        Mark::X => GameResult::O,
        Mark::O => GameResult::X,
    };
    game.faults.push(fault(game.name(seat), seat, kind));
    game
}

pub fn fault(bot: &str, seat: Mark, kind: FaultKind) -> Fault {
    Fault {
        build_output: None,
        bot: bot.into(),
        seat,
        kind,
        ply: 1,
        message: String::new(),
        board: String::new(),
        sent: None,
        reply: None,
        returned: None,
        cell: None,
        stderr: None,
        log: None,
        exit: None,
    }
}

pub fn test_of(elo0: f64, elo1: f64, model: SprtModel) -> SprtSettings {
    SprtSettings { subject: "a".into(), elo0, elo1, alpha: 0.05, beta: 0.05, model }
}

/// An index, with a chance in proportion to its weight.
pub fn draw(dice: &mut Dice, weights: &[f64]) -> usize {
    let mut left = dice.roll() as f64 / u64::MAX as f64 * weights.iter().sum::<f64>();
    let is_drawn = |weight: &f64| {
        left -= weight;
        left <= 0.0
    };
    weights.iter().position(is_drawn).unwrap_or(0)
}

/// The cases under one key of the reference statistics, each with its counts, worst first.
pub fn reference_cases(key: &str) -> Vec<(Value, Vec<u64>)> {
    let reference: Value =
        serde_json::from_str(include_str!("../../fixtures/reference/statistics.json")).unwrap();
    let with_counts = |case: &Value| {
        let games = ["losses", "draws", "wins"].map(|key| case[key].clone()).to_vec();
        let counts = case["pentanomial"].as_array().unwrap_or(&games);
        (case.clone(), counts.iter().map(|count| count.as_u64().unwrap()).collect())
    };
    reference[key].as_array().unwrap().iter().map(with_counts).collect()
}
