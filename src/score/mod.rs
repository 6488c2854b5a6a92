//! Standings, ratings and statistical tests. No I/O.

pub mod summary;
