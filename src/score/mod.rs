//! Standings, ratings and statistical tests. No I/O.

pub mod audit;
mod bot_tally;
mod cholesky;
mod comparison;
mod distinct;
mod elo;
mod gate_tally;
mod gates;
pub mod grades;
pub mod interim;
pub mod knockout;
mod match_samples;
mod pairings;
mod ratings;
mod repeats;
mod sequential;
pub mod skills;
pub mod sprt;
mod standings;
pub mod summary;
mod tally;
#[cfg(test)]
pub mod test_games;
#[cfg(test)]
mod tests;
mod times;

pub use crate::record::Gates;
pub use tally::Tally;
