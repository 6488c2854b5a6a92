//! The small values of flags and roster keys. Each error shows a right one.

use crate::game::Cell;
use crate::protocol::Coordinates;
use crate::record::{Clock, Seats, Shard};
use crate::text::quoted;
use std::time::Duration;

const MAX_DURATION: Duration = Duration::from_secs(365 * 24 * 3600);

pub fn duration(text: &str) -> Result<Duration, String> {
    match humantime::parse_duration(&text.trim().to_lowercase()) {
        Ok(duration) if duration <= MAX_DURATION => Ok(duration),
        Ok(_) => Err("a duration may be at most a year; write one like 500ms, 5s or 2m".into()),
        Err(_) => {
            Err(format!("{} is not a duration; give a unit, as in 500ms, 5s or 2m", quoted(text)))
        }
    }
}

/// A duration in which something has to happen.
pub fn time_limit(text: &str) -> Result<Duration, String> {
    match duration(text)? {
        limit if limit.as_micros() == 0 => {
            Err("no bot can answer in no time; try 500ms or 5s".into())
        }
        limit => Ok(limit),
    }
}

/// `10s` or `10s+100ms`; or in seconds with no unit, as other managers write it: `10+0.1`.
pub fn clock(text: &str) -> Result<Clock, String> {
    let (base, increment) = text.split_once('+').unwrap_or((text, "0s"));
    let micros = |time: Result<Duration, String>| match time {
        Ok(time) => Ok(time.as_micros() as u64),
        Err(problem) => Err(format!("{problem}; a clock is written 10s or 10s+100ms")),
    };
    let with_unit = |time: &str| match time.trim().parse::<f64>() {
        Ok(seconds) => format!("{seconds:.6}s"),
        Err(_) => time.into(),
    };
    let (base, increment) = (&with_unit(base), &with_unit(increment));
    Ok(Clock { base_us: micros(time_limit(base))?, increment_us: micros(duration(increment))? })
}

/// `0.55` or `55%`.
pub fn share(text: &str) -> Result<f64, String> {
    let (number, whole) =
        text.trim().strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    let share = number.trim().parse::<f64>().ok().map(|number| number / whole);
    (share.filter(|share| (0.0..=1.0).contains(share)))
        .ok_or_else(|| format!("{} is not a share; write one like 0.55 or 55%", quoted(text)))
}

/// `ELO0,ELO1`.
pub fn hypotheses(text: &str) -> Result<(f64, f64), String> {
    let elo = |text: &str| text.trim().parse::<f64>().ok().filter(|elo| elo.is_finite());
    (text.split_once(',').and_then(|(elo0, elo1)| elo(elo0).zip(elo(elo1)))).ok_or_else(|| {
        "write two Elo differences: 0,5 asks \"is it better\", -5,0 \"is it no worse\"".into()
    })
}

/// `K/N`.
pub fn shard(text: &str) -> Result<Shard, String> {
    let number = |text: &str| text.trim().parse::<u64>().ok();
    let shard = |(index, count)| Some(Shard { index: number(index)?, count: number(count)? });
    (text.split_once('/').and_then(shard).filter(|shard| shard.is_valid()))
        .ok_or_else(|| "write K/N with K from 1 to N and N at most 10000, as in 2/8".into())
}

/// `4,0,8`.
pub fn cells(text: &str) -> Result<Vec<Cell>, String> {
    let numbers = text.split([',', ' ', '\t', ';']).filter(|number| !number.is_empty());
    let cells: Result<_, _> = numbers.map(str::parse).collect();
    cells.map_err(|_| format!("{} is not a list of cells such as 4,0,8", quoted(text)))
}

pub fn coordinates(text: &str) -> Result<Coordinates, String> {
    match text.replace(' ', "").to_lowercase().as_str() {
        "row,col" | "row,column" => Ok(Coordinates::RowCol),
        "col,row" | "column,row" => Ok(Coordinates::ColRow),
        _ => Err(format!("{} is no order of coordinates; write row,col or col,row", quoted(text))),
    }
}

pub fn seats(text: &str) -> Result<Seats, String> {
    match text.trim().to_lowercase().as_str() {
        "x" => Ok(Seats::X),
        "o" => Ok(Seats::O),
        "both" | "xo" | "x,o" => Ok(Seats::Both),
        _ => Err(format!("{} is not a seat; write x, o or both", quoted(text))),
    }
}

/// In bytes.
pub fn memory(text: &str) -> Result<u64, String> {
    let size = text.parse::<bytesize::ByteSize>().ok().filter(|size| size.0 >= 1_000_000);
    size.map(|size| size.0).ok_or("write a size of at least 1MB, such as 512MB or 2GB".into())
}

pub fn flag(text: &str) -> Result<bool, String> {
    text.to_lowercase().parse().map_err(|_| "write true or false".into())
}
