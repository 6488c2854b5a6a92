//! The ratings of a sweep's bots, against the values that `vary` gave them.

use crate::score::summary::Summary;
use serde::Serialize;

/// The `Sweep` of `web/src/report/plots.js`.
#[derive(Serialize)]
pub struct Sweep<'a> {
    entry: &'a str,
    key: &'a str,
    points: Vec<Point<'a>>,
}

#[derive(Serialize)]
struct Point<'a> {
    value: &'a str,
    /// The values of the entry's other keys. Points that share them are joined.
    series: String,
    elo: f64,
    error: Option<f64>,
}

/// One for each key of each entry.
pub fn of(summary: &Summary) -> Vec<Sweep<'_>> {
    let mut sweeps: Vec<Sweep<'_>> = Vec::new();
    for (name, varied) in &summary.varied {
        let standing = summary.standings.iter().find(|bot| bot.name == *name);
        let Some((elo, error)) = standing.and_then(|it| Some((it.elo?, it.elo_error))) else {
            continue;
        };
        for (key, value) in &varied.values {
            let others = varied.values.iter().filter(|(other, _)| other != key);
            let others: Vec<String> =
                others.map(|(key, value)| format!("{key} = {value}")).collect();
            let point = Point { value, series: others.join(", "), elo, error };
            match sweeps.iter_mut().find(|it| (it.entry, it.key) == (&varied.entry, key)) {
                Some(sweep) => sweep.points.push(point),
                None => sweeps.push(Sweep { entry: &varied.entry, key, points: vec![point] }),
            }
        }
    }
    sweeps
}
