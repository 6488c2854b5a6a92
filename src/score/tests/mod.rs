//! Whole runs through `Tally`.

mod comparison;
mod gates;
mod standings;

use super::summary::Summary;
use super::{Gates, Tally};
use crate::record::{GameRecord, Header};

fn judged(header: &Header, gates: Gates, games: &[GameRecord]) -> Summary {
    let mut tally = Tally::new(header, gates);
    games.iter().for_each(|game| tally.add(game));
    tally.summary()
}

fn scored(header: &Header, games: &[GameRecord]) -> Summary {
    judged(header, Gates::default(), games)
}
