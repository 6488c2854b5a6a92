//! Numbers as people read them. An undefined one is a dash.

use crate::text;
use std::time::Duration;

pub const UNDEFINED: &str = "-";

pub fn or_dash(value: Option<f64>, show: impl FnOnce(f64) -> String) -> String {
    value.filter(|value| value.is_finite()).map_or_else(|| UNDEFINED.into(), show)
}

pub fn milliseconds(time: Option<f64>) -> String {
    let time = time.and_then(|ms| Duration::try_from_secs_f64(ms / 1e3).ok());
    time.map_or_else(|| UNDEFINED.into(), text::duration)
}

/// A share from 0 to 1, as `62.5%`.
pub fn percent(share: Option<f64>) -> String {
    or_dash(share, |share| format!("{:.1}%", share * 100.0))
}

/// `+35`, `-12` or `0`.
pub fn elo(elo: Option<f64>) -> String {
    or_dash(elo, |elo| if elo.abs() <= 0.5 { "0".into() } else { format!("{elo:+.0}") })
}

/// `±12`.
pub fn margin(error: Option<f64>) -> String {
    or_dash(error, |error| format!("±{error:.0}"))
}
