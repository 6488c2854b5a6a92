//! A record's games and moves as CSV, for programs that analyse them.

use super::data::{csv_rows, csv_text};
use crate::game::{Cell, Mark};
use crate::record::GameRecord;

const GAMES: [&str; 11] = [
    "game",
    "x",
    "o",
    "result",
    "moves",
    "plies",
    "forced",
    "x_fault",
    "o_fault",
    "x_time_us",
    "o_time_us",
];
const MOVES: [&str; 6] = ["game", "ply", "bot", "cell", "time_us", "message"];

pub fn games_header() -> String {
    GAMES.join(",") + "\n"
}

pub fn moves_header() -> String {
    MOVES.join(",") + "\n"
}

pub fn game_row(game: &GameRecord) -> String {
    let fault = |seat| game.fault(seat).map(|it| it.kind.to_string()).unwrap_or_default();
    let time = |seat| game.times_of(seat).sum::<u64>().to_string();
    let row = [
        game.game.to_string(),
        csv_text(&game.x),
        csv_text(&game.o),
        game.result.to_string(),
        game.moves.iter().map(Cell::to_string).collect::<Vec<_>>().join(" "),
        game.moves.len().to_string(),
        game.forced.to_string(),
        fault(Mark::X),
        fault(Mark::O),
        time(Mark::X),
        time(Mark::O),
    ];
    csv_rows([row])
}

/// A move that the opening forced has no time.
pub fn move_rows(game: &GameRecord) -> String {
    let row = |(ply, cell): (usize, &Cell)| {
        let chosen = ply.checked_sub(game.forced);
        let message = chosen.and_then(|at| game.messages.get(at)).map_or("", String::as_str);
        [
            game.game.to_string(),
            (ply + 1).to_string(),
            csv_text(game.name(Mark::after(ply))),
            cell.to_string(),
            chosen.and_then(|at| game.times_us.get(at)).map(u64::to_string).unwrap_or_default(),
            // A negative evaluation is a number, and no formula.
            if message.parse::<f64>().is_ok() { message.into() } else { csv_text(message) },
        ]
    };
    csv_rows(game.moves.iter().enumerate().map(row))
}
