//! Standings, ratings and statistical tests. No I/O.

pub mod audit;
mod cholesky;
mod comparison;
mod distinct;
mod elo;
mod evidence;
mod gates;
mod ratings;
mod samples;
pub mod sprt;
mod standings;
pub mod summary;
mod tally;
#[cfg(test)]
mod test_games;
#[cfg(test)]
mod tests;
mod times;
mod watch;

pub use gates::Gates;
pub use tally::Tally;
