//! The small values of flags and roster keys. Each error shows a right one.

use crate::game::Cell;
use crate::protocol::Coordinates;
use crate::record::{Clock, Seats, Shard};
use crate::text::quoted;
use std::time::Duration;

const MAX_DURATION: Duration = Duration::from_secs(365 * 24 * 3600);

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ValueError {
    #[error("{} is not a duration; give a unit, as in 500ms, 5s or 2m", quoted(.0))]
    Duration(String),
    #[error("a duration may be at most a year; write one like 500ms, 5s or 2m")]
    TooLong,
    #[error("no bot can answer in no time; try 500ms or 5s")]
    NoTime,
    #[error("{0}; a clock is written 10s or 10s+100ms")]
    Clock(Box<ValueError>),
    #[error("{} is not a share; write one like 0.55 or 55%", quoted(.0))]
    Share(String),
    #[error("write two Elo differences: 0,5 asks \"is it better\", -5,0 \"is it no worse\"")]
    Hypotheses,
    #[error("write K/N with K from 1 to N and N at most 10000, as in 2/8")]
    Shard,
    #[error("{} is not a list of cells such as 4,0,8", quoted(.0))]
    Cells(String),
    #[error("{} is no order of coordinates; write row,col or col,row", quoted(.0))]
    Coordinates(String),
    #[error("{} is not a seat; write x, o or both", quoted(.0))]
    Seats(String),
    #[error("write a size of at least 1MB, such as 512MB or 2GB")]
    Memory,
    #[error("write true or false")]
    Flag,
}

pub fn duration(text: &str) -> Result<Duration, ValueError> {
    // humantime panics on a sum of just 2^64 seconds, which these bounds keep out of reach.
    let mut numbers = text.split(|c: char| !c.is_ascii_digit() && !c.is_whitespace());
    if text.len() > 200 || numbers.any(|number| number.matches(char::is_numeric).count() > 10) {
        return Err(ValueError::TooLong);
    }
    match humantime::parse_duration(&text.trim().to_lowercase()) {
        Ok(duration) if duration <= MAX_DURATION => Ok(duration),
        Ok(_) => Err(ValueError::TooLong),
        Err(_) => Err(ValueError::Duration(text.into())),
    }
}

/// A duration in which something has to happen.
pub fn time_limit(text: &str) -> Result<Duration, ValueError> {
    match duration(text)? {
        limit if limit.as_micros() == 0 => Err(ValueError::NoTime),
        limit => Ok(limit),
    }
}

/// `10s` or `10s+100ms`; or in seconds with no unit, as other managers write it: `10+0.1`.
pub fn clock(text: &str) -> Result<Clock, ValueError> {
    let (base, increment) = text.split_once('+').unwrap_or((text, "0s"));
    let micros = |time: Result<Duration, ValueError>| match time {
        Ok(time) => Ok(time.as_micros() as u64),
        Err(problem) => Err(ValueError::Clock(Box::new(problem))),
    };
    let with_unit = |time: &str| match time.trim().parse::<f64>() {
        Ok(seconds) => format!("{seconds:.6}s"),
        Err(_) => time.into(),
    };
    let (base, increment) = (&with_unit(base), &with_unit(increment));
    Ok(Clock { base_us: micros(time_limit(base))?, increment_us: micros(duration(increment))? })
}

/// `0.55` or `55%`.
pub fn share(text: &str) -> Result<f64, ValueError> {
    let (number, whole) =
        text.trim().strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    let share = number.trim().parse::<f64>().ok().map(|number| number / whole);
    (share.filter(|share| (0.0..=1.0).contains(share)))
        .ok_or_else(|| ValueError::Share(text.into()))
}

/// `ELO0,ELO1`.
pub fn hypotheses(text: &str) -> Result<(f64, f64), ValueError> {
    let elo = |text: &str| text.trim().parse::<f64>().ok().filter(|elo| elo.is_finite());
    (text.split_once(',').and_then(|(elo0, elo1)| elo(elo0).zip(elo(elo1))))
        .ok_or(ValueError::Hypotheses)
}

/// `K/N`.
pub fn shard(text: &str) -> Result<Shard, ValueError> {
    let number = |text: &str| text.trim().parse::<u64>().ok();
    let shard = |(index, count)| Some(Shard { index: number(index)?, count: number(count)? });
    (text.split_once('/').and_then(shard).filter(|shard| shard.is_valid())).ok_or(ValueError::Shard)
}

/// `4,0,8`.
pub fn cells(text: &str) -> Result<Vec<Cell>, ValueError> {
    let numbers = text.split([',', ' ', '\t', ';']).filter(|number| !number.is_empty());
    let cells: Result<_, _> = numbers.map(str::parse).collect();
    cells.map_err(|_| ValueError::Cells(text.into()))
}

pub fn coordinates(text: &str) -> Result<Coordinates, ValueError> {
    match text.replace(' ', "").to_lowercase().as_str() {
        "row,col" | "row,column" => Ok(Coordinates::RowCol),
        "col,row" | "column,row" => Ok(Coordinates::ColRow),
        _ => Err(ValueError::Coordinates(text.into())),
    }
}

pub fn seats(text: &str) -> Result<Seats, ValueError> {
    match text.trim().to_lowercase().as_str() {
        "x" => Ok(Seats::X),
        "o" => Ok(Seats::O),
        "both" | "xo" | "x,o" => Ok(Seats::Both),
        _ => Err(ValueError::Seats(text.into())),
    }
}

/// In bytes.
pub fn memory(text: &str) -> Result<u64, ValueError> {
    let size = text.parse::<bytesize::ByteSize>().ok().filter(|size| size.0 >= 1_000_000);
    size.map(|size| size.0).ok_or(ValueError::Memory)
}

pub fn flag(text: &str) -> Result<bool, ValueError> {
    text.to_lowercase().parse().map_err(|_| ValueError::Flag)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_duration_at_the_edge_of_overflow_is_too_long() {
        for text in ["18446744073709551615.5s 0.5s", "1844674407 3709551615.5s 0.5s"] {
            assert_eq!(duration(text), Err(ValueError::TooLong));
        }
        assert_eq!(duration("5000000000ns"), Ok(Duration::from_secs(5)));
    }
}
